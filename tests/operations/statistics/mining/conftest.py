"""A field of 1 km cells to ask questions of."""

from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from tensity.planner import Refusal, ask
from toys import layer

RATE = "intensive per area"


class Field:
    """Each column is given as rows of cells, from the south. Text is nominal, `pop` an amount, and the rest rates."""

    def __init__(self, **columns):
        grids = {name: np.atleast_2d(np.array(rows, object)) for name, rows in columns.items()}
        y, x = np.indices(next(iter(grids.values())).shape).reshape(2, -1)
        self.cells = layer(
            shapely.box(x, y, x + 1, y + 1), **{name: list(each.ravel()) for name, each in grids.items()}
        )
        kinds = {name: RATE if self.cells[name].dtype.kind in "if" else "nominal" for name in columns}
        self.declare = kinds | ({"pop": "extensive"} if "pop" in columns else {})
        self.others = {}

    def ask(self, want, on=None, **declare):
        sources = {"field": self.cells, **self.others}
        result = ask(f"z = {want}", sources, on=on, declare=self.declare | declare, method="area")
        record = result.attrs["tensity"]
        columns = {name.removeprefix("z_"): result[name].to_numpy() for name in result.filter(regex="^z(_|$)")}
        table = record["tables"][-1]["rows"] if record["tables"] else None
        return SimpleNamespace(**columns, table=table, notes=" ".join(record["notes"]), figures=record["figures"])

    def refusal(self, *question, **options):
        with pytest.raises(Refusal) as raised:
            self.ask(*question, **options)
        return raised.value


@pytest.fixture
def field():
    return Field


@pytest.fixture
def noisy():
    """12 by 12 cells of independent values, of which b goes with a, and a soil for each half."""
    a, b, c = np.random.default_rng(0).normal(10, 2, (3, 12, 12))
    return Field(a=a, b=b + a, c=c, soil=[["clay"] * 5 + ["sand"] * 7] * 12)
