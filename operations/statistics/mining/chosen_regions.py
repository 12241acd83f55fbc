"""The regions that a user points at: a place by name or coordinates, and training classes from any layer."""

from __future__ import annotations

import numpy as np
import pandas as pd
import shapely

from ....catalog.data.layers import Layer
from ....catalog.geometry import planes
from ....catalog.quantities import quoted
from ....catalog.refusal import Refusal, listed, suggestion
from ...classes import text_of
from ..places import shapes_of
from ..study import Study
from .classes import Label

Place = Label | tuple[float, float]


def row_of(at: Study, place: Place) -> int:
    """The study's row at a place. Coordinates are in the CRS of the first map's own layer."""
    sources = [at.catalog.layer(column) for column in at.call.columns()]
    if isinstance(place, tuple):
        shown, rows = listed(map(text_of, place)), _holding(at, np.array([shapely.Point(place)]), sources[0])[1]
    else:
        shown = text_of(place)
        layer, row = _named(shown, list(dict.fromkeys([at.layer, *sources])))
        if layer is at.layer:
            rows = np.flatnonzero(at.rows == row)
        else:
            rows = _holding(at, shapely.point_on_surface(shapes_of(layer)[[row]]), layer)[1]
    if not len(rows):
        fixes = [f"Coordinates are [x, y], in the CRS of {sources[0].name}."] if isinstance(place, tuple) else []
        raise Refusal("unknown-place", f"{at.layer.name} has no region with values at {shown}.", fixes)
    return int(rows.min())


def _named(name: str, layers: list[Layer]) -> tuple[Layer, int]:
    """The one row that has this as its key, or in a column of text."""
    known: list[str] = []
    for layer in layers:
        columns = [column for _, column in layer.table().items() if pd.api.types.is_string_dtype(column.dropna())]
        columns += [] if layer.key is None else [layer.key]
        texts = [column.dropna().map(text_of).str.strip() for column in columns]
        rows = sorted({row for each in texts for row in each.index[each.str.casefold() == name.casefold()]})
        if len(rows) == 1:
            return layer, rows[0]
        if rows:
            cause = f"{name} fits several regions of {layer.name}: {layer.name_rows(rows)}."
            raise Refusal("unknown-place", cause, ["Give its code, or its coordinates: to=[x, y]"])
        known += [text for each in texts for text in each[:5000]]
    fixes = [suggestion(name, known)] * bool(known) + ["Or give coordinates: to=[x, y]"]
    raise Refusal("unknown-place", f"No region of {listed(layer.name for layer in layers)} is called {name}.", fixes)


def _brought(at: Study, shapes: np.ndarray, layer: Layer) -> np.ndarray:
    return shapes if layer is at.layer else planes.reproject(shapes, layer.require_crs(), at.layer.require_crs())


def _holding(at: Study, points: np.ndarray, layer: Layer) -> np.ndarray:
    """Pairs of one of a layer's points and a row of the study that holds it."""
    return shapely.STRtree(_brought(at, points, layer)).query(at.shapes, "intersects")[::-1]


def training_classes(at: Study, reference: str) -> np.ndarray:
    """For each row its class in a column that may have gaps, or None.

    A feature of another layer gives its class to the regions whose middle it covers, and to the one that holds its
    own middle. A region that is given two classes is no example of either.
    """
    column, *others = at.catalog.matches(quoted(reference)) or at.catalog.find(reference)
    if others or not column.name:
        cause = f"{reference} does not name one column of classes."
        raise Refusal("ambiguous-column", cause, ["Name the column with its layer: training=LAYER.COLUMN"])
    layer, classes = at.catalog.layer(column), at.catalog.datasets[column.dataset].classes(column.name)
    classes[[isinstance(each, str) and not each.strip() for each in classes]] = None
    if layer is at.layer:
        return classes[at.rows]
    shapes = shapes_of(layer)
    given = ~pd.isna(classes) & ~pd.isna(shapes)
    shapes, classes = shapes[given], classes[given]
    covered = shapely.STRtree(shapely.point_on_surface(at.shapes)).query(_brought(at, shapes, layer), "intersects")
    feature, row = np.hstack([covered, _holding(at, shapely.point_on_surface(shapes), layer)])
    pairs = pd.DataFrame({"row": row, "class": classes[feature]}).drop_duplicates().drop_duplicates("row", keep=False)
    found = np.full(len(at), None)
    found[pairs["row"].to_numpy()] = pairs["class"].to_numpy(object)
    return found
