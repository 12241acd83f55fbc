"""A result on its way out: to a file, or as plain data."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import geopandas as gpd
import numpy as np
import pandas as pd
from pydantic_core import to_json

from ...catalog.files import write_result
from ...catalog.inputs import check_not_input
from ...catalog.labelling.saved_labels import carry_beside

if TYPE_CHECKING:
    from ..plans import Plan


def refuse_input(plan: Plan, path: str | os.PathLike[str]) -> None:
    layers = [*plan.situation.layers, *filter(None, [plan.situation.given])]
    check_not_input([layer.file.path for layer in layers if layer.file], path)


def write(plan: Plan, result: gpd.GeoDataFrame, path: str | os.PathLike[str], *, overwrite: bool) -> None:
    """The record of the run goes into the file or, where its format has no room, the types go beside it."""
    refuse_input(plan, path := Path(path))
    record = result.attrs["tensity"]
    if not write_result(result, path, overwrite=overwrite, metadata=json.dumps(record)):
        carry_beside(path, record)


def run_record(result: gpd.GeoDataFrame, written: str | None) -> dict[str, Any]:
    """The record of a run, with the rows themselves unless they were written to a file."""
    record = {"rows": len(result), "output": written} | result.attrs["tensity"]
    if written is None:
        cells = without_geometry(result).astype(object)
        rows = cells.where(cells.notna(), None).to_dict("records")
        record["table"] = json.loads(to_json(rows, bytes_mode="hex", inf_nan_mode="null", fallback=_plain))
    return record


def _plain(cell: object) -> object:
    return cell.tolist() if isinstance(cell, np.ndarray | np.generic) else str(cell)


def without_geometry(result: gpd.GeoDataFrame) -> pd.DataFrame:
    return pd.DataFrame(result.select_dtypes(exclude="geometry"))
