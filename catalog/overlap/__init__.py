"""The areas that the polygons of two layers share."""

from .pairs import shared_areas
from .polygons import Polygons
from .three import shared_by_three

__all__ = ["Polygons", "shared_areas", "shared_by_three"]
