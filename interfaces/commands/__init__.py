"""One module for each command, named as it is typed. Each defines `command` and imports little until it runs."""
