"""Who is whose neighbour: the setting `neighbours`, and the sparse matrix that it stands for."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Annotated

import numpy as np
import pandas as pd
from pydantic import AfterValidator

from ...catalog.data.layers import Layer
from ...catalog.files import key_text
from ...catalog.refusal import Refusal, listed, suggestion
from ...catalog.targets.forms import metres
from .contiguity import bordering, touching
from .study import Study

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

MOST_LINKS = 10_000_000
_FORMS = r"queen|rook|bishop|distance|nearest:[1-9][0-9]{0,5}|(distance|block|table):.+"


def _rule(text: str) -> str:
    if not re.fullmatch(_FORMS, text):
        raise ValueError("Write queen, rook, bishop, 'nearest:6', 'distance:5km', 'block:COLUMN' or 'table:SOURCE'")
    if text.startswith("distance:"):
        km_of(text.removeprefix("distance:"))
    return text


Neighbours = Annotated[str, AfterValidator(_rule)]


def km_of(distance: str) -> float:
    return metres(distance) / 1000


def links(at: Study, rule: str) -> csr_matrix:
    """1 where the column's region is a neighbour of the row's. Regions without any are reported."""
    form, _, rest = rule.partition(":")
    find = {"distance": _within, "nearest": _nearest, "block": _blocks, "table": _listed}.get(form)
    matrix = matrix_of(len(at), *(find(at, rest) if find else _contiguous(at, form)))
    fix = "Give every region some: neighbours='nearest:6'"
    if not matrix.nnz:
        raise Refusal("no-neighbours", f"By {rule}, no region of {at.layer.name} has a neighbour.", [fix])
    if len(islands := np.sort(at.rows[counts(matrix) == 0])):
        at.note(f"Islands, with no neighbour by {rule}: {at.layer.name_rows(islands)}. {fix}")
    return matrix


def matrix_of(regions: int, rows: np.ndarray, columns: np.ndarray) -> csr_matrix:
    from scipy.sparse import csr_matrix

    other = rows != columns
    matrix = csr_matrix((np.ones(other.sum()), (rows[other], columns[other])), (regions,) * 2)
    matrix.data[:] = 1
    return matrix


def with_self(matrix: csr_matrix) -> csr_matrix:
    from scipy.sparse import identity

    return matrix + identity(len(counts(matrix)), format="csr")


def counts(matrix: csr_matrix) -> np.ndarray:
    return np.diff(matrix.indptr)


def row_standardised(matrix: csr_matrix) -> csr_matrix:
    """Each row sums to 1, and an island's to 0."""
    matrix, each = matrix.copy(), counts(matrix)
    matrix.data /= np.repeat(each, each)
    return matrix


def both_ways(pairs: np.ndarray) -> np.ndarray:
    return np.hstack([pairs, pairs[::-1]])


def _among(at: Study, pairs: np.ndarray) -> np.ndarray:
    """Pairs of the layer's rows, as pairs of the study's."""
    place = np.full(len(at.layer), -1)
    place[at.rows] = np.arange(len(at))
    pairs = place[pairs]
    return pairs[:, (pairs >= 0).all(axis=0)]


def _require_few(at: Study, count: float) -> None:
    if count > MOST_LINKS:
        cause = f"{at.layer.name} would have {count:,.0f} links between neighbours, and the limit is {MOST_LINKS:,}."
        raise Refusal("too-large", cause, ["Choose fewer neighbours, or larger regions."])


def _contiguous(at: Study, form: str) -> np.ndarray:
    if at.layer.has_geometry and not at.layer.is_regions:
        cause = f"{at.layer.name} holds points or lines, which have no {form} neighbours."
        raise Refusal("not-regions", cause, ["Write neighbours='nearest:6' or neighbours='distance:5km'"])
    pairs = touching(at.layer)
    return both_ways(_among(at, pairs if form == "queen" else pairs[:, bordering(at.layer) == (form == "rook")]))


def _within(at: Study, distance: str) -> np.ndarray:
    """With no distance given, the least that leaves no island."""
    places = at.places
    if distance:
        km = km_of(distance)
    else:
        km = float(places.over_ground(places.distances_to_nearest(places.points).max()))
        at.note(f"Neighbours lie within {km:.4g} km, the least that leaves no island.")
    reach = places.reach(km)
    _require_few(at, len(at) * (places.mean_count(reach) - 1))
    return both_ways(places.tree.query_pairs(reach, output_type="ndarray").T)


def _nearest(at: Study, number: str) -> np.ndarray:
    """Ties go by the order of the study's rows, which is that of their places."""
    count = int(number)
    at.require(count + 1)
    _require_few(at, len(at) * count)
    found = at.places.nearest(at.places.points, count + 1, at.places.tolerance)
    rows = np.arange(len(at))
    is_dropped = found == rows[:, None]
    is_dropped[:, -1] |= ~is_dropped.any(axis=1)  # Among many points on one spot, a point may not have found itself.
    return np.array([np.repeat(rows, count), found[~is_dropped]])


def _blocks(at: Study, name: str) -> np.ndarray:
    from scipy.sparse import csr_matrix

    if name in at.layer.columns:
        values = at.layer.column(name).to_numpy()
    elif found := [column for column in at.catalog.matches(name) if at.catalog.layer(column) is at.layer]:
        values = at.catalog.datasets[found[0].dataset].classes(found[0].name)
    else:
        raise Refusal("unknown-column", f"{at.layer.name} has no column {name}.", [suggestion(name, at.layer.columns)])
    block = pd.factorize(values[at.rows])[0]
    members = np.flatnonzero(block >= 0)
    sizes = np.bincount(block[members])
    _require_few(at, (sizes * (sizes - 1.0)).sum())
    held = csr_matrix((np.ones(len(members)), (members, block[members])), (len(at), len(at)))
    return np.array((held @ held.T).nonzero())


def _listed(at: Study, name: str) -> np.ndarray:
    if name not in at.catalog.datasets:
        fixes = ["Add the table: --from FILE", suggestion(name, at.catalog.datasets)]
        raise Refusal("bad-neighbours", f"No source is named {name}.", fixes)
    table, layer = at.catalog.datasets[name].rows, at.layer
    if len(table.columns) != 2:
        cause = f"A table of neighbours has two columns of ids, and {name} has {listed(table.columns)}."
        raise Refusal("bad-neighbours", cause)
    named = pd.Index(pd.concat([key_text(table.column(column)) for column in table.columns]))
    ids = _ids(layer, table, named)
    pairs = ids.get_indexer(named).reshape(2, -1)
    if (pairs < 0).any():
        cause = (
            f"{name} names ids that are not in {ids.name} of {layer.name}: {listed(named[pairs.ravel() < 0].unique())}."
        )
        raise Refusal("bad-neighbours", cause, ["Remove those pairs, or name its first column as the right one."])
    if set(table.columns) <= set(ids):
        raise Refusal("bad-neighbours", f"The first line of {name} is a pair.", [f"Add a header: {ids.name},neighbour"])
    first, second = pairs[:, pairs[0] != pairs[1]]
    if not np.isin(first * len(ids) + second, second * len(ids) + first).any():
        at.note(f"{name} lists each pair once, and it is taken both ways.")
        pairs = both_ways(pairs)
    return _among(at, pairs)


def _ids(layer: Layer, table: Layer, named: pd.Index) -> pd.Index:
    """The layer's column that is named as the table's first, or else the only one that holds all its ids."""
    is_named = table.columns[0] in layer.columns
    columns = (layer.column(name) for name in (table.columns[:1] if is_named else layer.columns))
    keys = (pd.Index(key_text(column)) for column in columns if column.dtype.kind in "iufOU")
    fitting = [key for key in keys if key.is_unique and (is_named or named.isin(key).all())]
    if fitting and all(key.equals(fitting[0]) for key in fitting):
        return fitting[0]
    which = f"each of {listed(key.name for key in fitting)}" if fitting else "no column"
    cause = f"The ids in {table.name} fit {which} of {layer.name}, with one row for each id."
    raise Refusal("bad-neighbours", cause, [f"Name the first column of {table.name} as the one that holds them."])
