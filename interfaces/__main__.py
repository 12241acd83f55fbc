"""`python -m tensity.interfaces` is the `tensity` command."""

from .cli import main

main(prog_name="tensity")
