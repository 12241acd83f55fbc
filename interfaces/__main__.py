"""`python -m tensity.interfaces` is the `tensity` command."""

from .cli import start

start()
