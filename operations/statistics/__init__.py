"""Statistics that a question can call. Importing this declares them; their libraries load only when a step runs."""

from . import moving  # noqa: F401
