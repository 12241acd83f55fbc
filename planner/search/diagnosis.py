"""Why a goal has no plan: the type that stands in the way, and what would open a path."""

from __future__ import annotations

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.geometry.pieces import SLIVER
from ...catalog.labelling.unsettled import declare_flag
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Absent, Column, quoted
from ...catalog.refusal import Refusal, listed, suggestion
from ...catalog.types import Relation, Type
from ...operations.transfer.ground import Ground, Transfer
from ...operations.transfer.operands import CLASSES
from ...operations.transfer.setting import Setting

_STRAYS = 0.02
"""Two drawings of one area may differ in this share of their regions, such as islets."""


def never_meet(ground: Ground) -> Refusal:
    layers = [*(transfer.layer for transfer in ground.transfers.values()), ground.target]
    places = [
        f"{layer.name} spans {', '.join(f'{edge:.6g}' for edge in layer.total_bounds)} in {layer.crs.name}"
        for layer in layers
        if layer.crs and len(layer)
    ]
    cause = f"{listed(layer.name for layer in layers[:-1])} and {ground.target.name} have no ground in common."
    return Refusal("no-overlap", cause, [*places, "If a CRS is wrong, name the right one: --crs LAYER=EPSG:CODE"])


def refuse_adjoining(setting: Setting, *, anywhere: bool) -> None:
    """One layer is read for each quantity, so another that holds it for neighbouring ground would silently be lost.

    That matters where the target reaches this ground, or `anywhere` if the target is drawn around the source.
    """
    catalog, target = setting.operands.catalog, setting.operands.target
    for column, other in ((column, other) for column, others in setting.others.items() for other in others):
        mine, theirs = catalog.layer(column), catalog.layer(other)
        if not all(layer.is_regions and layer.is_measurable for layer in (mine, theirs, target)):
            continue
        beyond = catalog.atlas.reach(theirs, mine) < SLIVER
        if beyond.mean() < _STRAYS or (catalog.atlas.reach(mine, theirs) < SLIVER).mean() < _STRAYS:
            continue
        pieces = catalog.atlas.pieces(theirs, target)
        if anywhere or beyond[pieces.source[~pieces.slivers]].any():
            cause = f"{column} and {other} each cover ground that the other lacks, and only one layer is read."
            fixes = [f"Append {mine.name} and {theirs.name} into one file, and ask of that.", "Or give only one."]
            raise Refusal("adjoining-sources", cause, fixes)


def no_path(goal: Type, setting: Setting) -> Refusal:
    operands, catalog = setting.operands, setting.operands.catalog
    for column in operands.named:
        transfer, name = operands.transfer(column), catalog.short(column)
        mixed = transfer.relation not in (Relation.SAME, Relation.COARSER)
        if isinstance(base := operands.bases.get(column), Absent) and mixed:
            return _no_base(column, base, transfer, catalog)
        if column.kind in CLASSES and mixed:
            cause = f"{name} is {column.kind}, so it is never summed or averaged, and {_mixing(transfer)}."
            return Refusal(
                "classes-mixed",
                cause,
                [
                    f"Ask for majority({name}) or shares({name}), by area, or by an amount: shares({name}, of=pop)",
                    _if_mislabelled(name),
                ],
            )
        if column.kind is Kind.ORDER_STATISTIC and transfer.relation is not Relation.SAME:
            cause = f"{name} is a median or other order statistic, which says nothing of other regions than its own."
            fixes = [
                "Rebuild it from the counts in its bins: median(low, middle, high, edges=[0, 20, 50])",
                _if_mislabelled(name),
            ]
            return Refusal("median-moved", cause, fixes)
        if column.kind in (Kind.IDENTIFIER, Kind.COORDINATE, Kind.OTHER) and transfer.relation is not Relation.SAME:
            cause = f"{name} is of the kind `{column.kind}`, which does not move between regions."
            fixes = [_if_mislabelled(name), f"To copy it down as a class: {declare_flag(name, 'nominal')}"]
            return Refusal("immovable", cause, fixes)
    if AREA in goal.quantity.walk():
        for transfer in setting.ground.transfers.values():
            transfer.layer.require_crs()
    return Refusal("no-path", f"No chain of operations gives {goal}.", ["`tensity operations` lists what there is."])


def _if_mislabelled(name: str) -> str:
    return (
        f"If it is a count or a rate: {declare_flag(name, 'extensive')} or {declare_flag(name, 'intensive per BASE')}"
    )


def _mixing(transfer: Transfer) -> str:
    real = transfer.pieces.per_target(~transfer.pieces.slivers)
    rows = np.flatnonzero(real > 1) if (real > 1).any() else np.flatnonzero(transfer.pieces.pieces_in_target > 1)
    verb = "region of {} overlaps" if len(rows) == 1 else "regions of {} overlap"
    return f"{len(rows):,} {verb.format(transfer.target.name)} several regions of {transfer.layer.name}"


def _no_base(rate: Column, base: Absent, transfer: Transfer, catalog: Catalog) -> Refusal:
    name, label = catalog.short(rate), catalog.label(rate)
    lack = f"no source has its base, {base.word}" if base.word else "its base is not known"
    cause = f"{name} is a rate, and {lack}. It must be weighted, since {_mixing(transfer)}."
    per = "intensive per " + (f"{label.scale:g} " if label.scale not in (None, 1) and label.per != "area" else "")
    candidates = _amounts(catalog, rate)
    fixes = [f"Add a layer that holds {base.word}: --from FILE"] if base.word else []
    if base.word and (near := suggestion(base.word, candidates)).startswith("Did"):
        fixes.append(near)
    if candidates:
        likeliest = quoted(label.per) if label.per and quoted(label.per) in candidates else candidates[0]
        choice = f"Name its base, one of {listed(candidates, 12)}" if candidates[1:] else f"If its base is {likeliest}"
        fixes.append(f"{choice}: {declare_flag(name, per + likeliest)}")
    fixes.append(f"If it is a density or a mean over land: {declare_flag(name, 'intensive per area')}")
    return Refusal("no-base", cause, fixes)


def _amounts(catalog: Catalog, rate: Column) -> list[str]:
    """The columns that could be a base: those beside the rate, largest first, and then other layers' stated ones."""
    own = catalog.datasets[rate.dataset]
    beside = [Column(own.name, name) for name, label in own.inferred.items() if label.kind is Kind.EXTENSIVE]
    table = own.decoded(column.name for column in beside).select_dtypes("number")
    beside = [Column(own.name, str(name)) for name in table.sum().sort_values(ascending=False, kind="stable").index]
    others = [
        Column(dataset.name, name)
        for dataset in catalog.datasets.values()
        for name, label in dataset.declared.items()
        if dataset is not own and label.kind is Kind.EXTENSIVE
    ]
    return [catalog.short(column) for column in [*beside, *others]]
