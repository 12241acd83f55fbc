"""Which spread each amount of a question gets, and the setting in which it moves by that spread."""
