"""The areas that the polygons of two layers share."""

from .pairs import shared_areas
from .polygons import Polygons

__all__ = ["Polygons", "shared_areas"]
