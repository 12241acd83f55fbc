"""What there is: attribute types, supports, data sets, reading files and labelling."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .description import Description, describe

__all__ = ["Description", "describe"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts without pandas."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import description

    return getattr(description, name)
