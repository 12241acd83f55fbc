"""Questions from other programs: one set of request and reply models, which every server and `tensity request` use."""
