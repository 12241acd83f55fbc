"""What to do: from a question to ranked plans, and from a plan to its result."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..catalog.refusal import Refusal
from .plans import Plan, ask, plan

if TYPE_CHECKING:
    from .stepwise import Stepwise
    from .workflows.loading import load

__all__ = ["Plan", "Refusal", "Stepwise", "ask", "load", "plan"]
_ON_FIRST_USE = {"Stepwise": ".stepwise", "load": ".workflows.loading"}


def __getattr__(name: str) -> Any:
    """A plain run needs no workflow format, and starts sooner without it."""
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_ON_FIRST_USE[name], __name__), name)
