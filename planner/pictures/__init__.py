"""Plans as diagrams and answers as maps. Diagrams need no extra; maps need the extra `maps`."""

from .diagrams import paper_diagram, steps_diagram
from .maps import Map, map_of
from .sketch import Sketch

__all__ = ["Map", "Sketch", "map_of", "paper_diagram", "steps_diagram"]
