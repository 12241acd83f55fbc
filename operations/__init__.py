"""What can be done: one declaration for each operation, and its numerics."""

# Importing a module registers its operations.
from . import arithmetic, classes, crosswalks, diagram, inputs, maps, margins, medians, points, statistics, weights  # noqa: F401
from .framework.assumptions import Assumption, Doubt
from .framework.declaration import REGISTRY, Operation, Site, Values, operation
from .framework.patterns import COARSE, FINE, HERE, Q, R, S, Slot, extensive, intensive
from .framework.plugins import load_plugins

__all__ = [
    "COARSE",
    "FINE",
    "HERE",
    "REGISTRY",
    "Assumption",
    "Doubt",
    "Operation",
    "Q",
    "R",
    "S",
    "Site",
    "Slot",
    "Values",
    "extensive",
    "intensive",
    "operation",
]

load_plugins()  # last, since a plug-in imports the names above
