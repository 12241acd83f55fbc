"""Crosswalks: tables that say how one set of regions falls into another, in place of their geometry."""

from .crosswalk import Crosswalk
from .zones import Zones

__all__ = ["Crosswalk", "Zones"]
