"""Operations from other packages, which name a module under the entry point group `tensity.operations`."""

from __future__ import annotations

import logging
import os
from importlib.metadata import EntryPoint, entry_points

from .declaration import REGISTRY
from .functions import FUNCTIONS

GROUP = "tensity.operations"


def load_plugins() -> None:
    """Import each plug-in, in the order of their names. One that fails is named, and nothing of it is kept."""
    if os.environ.get("TENSITY_PLUGINS", "").lower() == "off":
        return
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: (entry.name, entry.value)):
        operations, functions = list(REGISTRY), dict(FUNCTIONS)
        try:
            entry.load()
            taken = {new.name for new in REGISTRY[len(operations) :]} & {old.name for old in operations}
            taken |= {name for name, meaning in functions.items() if FUNCTIONS.get(name) is not meaning}
            if taken:
                raise ValueError(f"it declares {', '.join(sorted(taken))}, which there already is")
        except (Exception, SystemExit) as error:
            REGISTRY[:] = operations
            FUNCTIONS.clear()
            FUNCTIONS.update(functions)
            logging.getLogger("tensity").warning(_left_out(entry, error))


def _left_out(entry: EntryPoint, error: BaseException) -> str:
    package = entry.dist.name if entry.dist else entry.module
    return (
        f"The plug-in {entry.name}, from the package {package}, is left out: {type(error).__name__}: {error}\n"
        f"  - Upgrade it, or remove it: pip uninstall {package}"
    )
