"""Goals whose layers are points: samples of a field, and events. Importing this declares their operations."""

from . import analyses, lookup, predictions  # noqa: F401
