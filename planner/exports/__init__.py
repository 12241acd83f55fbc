"""A plan in the forms that other tools speak. Each format walks the plan's steps and reads their declarations."""

from __future__ import annotations

import importlib
import os
from pathlib import Path

from ...catalog.refusal import Refusal, optional, suggestion
from ..plans import Plan
from .bundle import Bundle

FORMATS = ("python", "notebook", "cwl", "snakemake", "sql", "rdf", "ape")


def export(plan: Plan, to: str, path: str | os.PathLike[str], *, overwrite: bool = False) -> Bundle:
    """Write the plan in one of `FORMATS`, with any files that it needs beside it."""
    if to not in FORMATS:
        raise Refusal("unknown-format", f"There is no export to {to}.", [suggestion(to, FORMATS)])
    if to == "rdf":
        optional("rdflib", "rdf")
    bundle = Bundle(plan, Path(path), overwrite)
    importlib.import_module(f".{to}", __name__).fill(bundle)
    bundle.write()
    return bundle
