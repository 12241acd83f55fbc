"""A plan's pieces as a crosswalk: source id, target id and weights."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...catalog.crosswalks import names
from ...catalog.data.layers import Layer
from ...catalog.files import check_output, write_result
from ...catalog.geometry.pieces import NOISE, PieceTable
from ...catalog.quantities import Column, Weights
from ...catalog.refusal import Refusal, listed
from ...operations import COARSE, Q, S
from ...operations.diagram import split
from ...operations.transfer.ground import Transfer
from ..search.routes import Route
from .output import refuse_input

if TYPE_CHECKING:
    from ..plans import Plan


def crosswalk_of(routes: list[Route]) -> pd.DataFrame:
    """One row for each piece, and one with no target for what a source has outside them all."""
    transfer = _only_transfer(routes)
    source, target, atlas = transfer.layer, transfer.target, transfer.atlas
    pieces, reach = atlas.pieces(source, target), atlas.reach(source, target)
    if pieces.for_copying:
        raise Refusal("no-crosswalk", f"Nothing says how {source.name} is split, so there are no weights to write.")
    km2 = pieces.share * source.area[pieces.source] if source.is_measurable else None
    share, rest = pieces.share, np.where(reach < 1 - NOISE, 1 - reach, 0)
    if transfer.same_extent:
        fuller = atlas.pieces_losing_none(source, target)
        km2 = None if km2 is None else fuller.share * source.area[fuller.source]
        pieces, reach = fuller, np.where(reach > 0, reach, fuller.per_source())
        share, rest = pieces.share / reach[pieces.source], (reach == 0).astype(float)

    outside = np.flatnonzero(rest)
    weights = {
        names.SOURCE_SHARE: np.r_[share, rest[outside]],
        names.TARGET_SHARE: np.r_[pieces.cover, np.full(len(outside), np.nan)],
    }
    if km2 is not None:
        weights[names.KM2] = np.r_[km2, (rest * source.area)[outside]]
    for name, own in _own_shares(routes, pieces):
        left = 1 - pieces.per_source(own * transfer.once[pieces.source])
        weights[names.WEIGHT + name] = np.r_[own, np.maximum(left, 0)[outside]]
    rows = np.r_[pieces.source, outside], np.r_[pieces.target, np.full(len(outside), -1)]
    ids = _ids(names.SOURCE, source, rows[0]) | _ids(names.TARGET, target, rows[1])
    return pd.DataFrame(ids | weights).iloc[np.argsort(rows[0], kind="stable")].reset_index(drop=True)


def _only_transfer(routes: list[Route]) -> Transfer:
    settings = [route.reading.setting for route in routes]
    moved = {
        transfer.layer: transfer
        for setting in settings
        for column in setting.operands.named
        if (transfer := setting.ground.transfers.get(setting.operands.catalog.layer(column).name))
        and transfer.layer is not transfer.target
    }
    if not moved:
        cause = "A crosswalk leads from one set of regions to another, and the question moves nothing between two."
        raise Refusal("no-crosswalk", cause, ["Ask for a column of regions --on other regions, or drop --crosswalk."])
    if len(moved) > 1:
        cause = f"A crosswalk has one layer of sources, and the question moves {listed(each.name for each in moved)}."
        raise Refusal("no-crosswalk", cause, ["Ask for each layer's columns in a run of its own."])
    return next(iter(moved.values()))


def _own_shares(routes: list[Route], pieces: PieceTable) -> Iterator[tuple[str, np.ndarray]]:
    """For each amount that is split by other weights than area, each piece's share of it."""
    for route in routes:
        setting = route.reading.setting
        for step in route.step.walk():
            if step.operation is split and isinstance(step.bound[S], Weights):
                transfer = setting.transfer_at(step.bound[COARSE])
                rows = transfer.pieces.rows_of(pieces.source, pieces.target)
                shares = np.append(setting.shares(step.bound[S], transfer), 0)[rows]
                yield from ((leaf.name, shares) for leaf in step.bound[Q].leaves() if isinstance(leaf, Column))


def _ids(prefix: str, layer: Layer, rows: np.ndarray) -> dict[str, pd.Series]:
    """A layer's key at these rows, blank at −1. A layer with no key is named by its row numbers, from 1."""
    key = layer.key
    ids = pd.Series(np.arange(1, len(layer) + 1), name="row") if key is None else key
    name = f"{prefix}{ids.name}" + "_" * (ids.name == "share")
    return {name: ids.reset_index(drop=True).convert_dtypes().reindex(rows).reset_index(drop=True)}


def write_crosswalk(plan: Plan, table: pd.DataFrame, path: str | os.PathLike[str], *, overwrite: bool) -> None:
    check_crosswalk_path(path, overwrite)
    refuse_input(plan, Path(path))
    write_result(table, Path(path), overwrite=overwrite)  # pyright: ignore[reportArgumentType]


def check_crosswalk_path(path: str | os.PathLike[str], overwrite: bool, result: str | None = None) -> None:
    """Refuse now what would be refused after the work. `result` is where the answer goes."""
    if Path(path).suffix.lower() not in (".csv", ".parquet"):
        raise Refusal("unknown-format", f"A crosswalk is a table, so {path} must end in .csv or .parquet.")
    if result and os.path.realpath(result) == os.path.realpath(path):
        raise Refusal("cannot-write", f"The result and the crosswalk cannot both be {path}.", ["Name another file."])
    check_output(Path(path), overwrite)
