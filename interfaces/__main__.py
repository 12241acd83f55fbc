"""`python -m tensity.interfaces` is the `tensity` command."""

from .launch import start

start()
