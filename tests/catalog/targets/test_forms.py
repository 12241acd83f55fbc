import numpy as np
import pytest
import shapely

from tensity.planner import ask
from toys import NA, POP, close, layer

SAME = POP | {"city.pop": "same as county.pop"}
CITY, COUNTY = layer([(0, 1)], pop=[700]), layer([(0, 4)], pop=[1000])


@pytest.mark.parametrize("on", ["whole", "grid:1km", "hex:1km", "h3:8"])
def test_a_derived_target_covers_the_widest_holder(on):
    assert ask("pop", {"city": CITY, "county": COUNTY}, on=on, declare=SAME)["pop"].sum() == close(1000, rel=1e-4)


def test_a_city_does_not_pass_for_a_county_with_a_gap():
    county = layer([(0, 3), (3, 4)], pop=[900, NA])
    assert ask("pop", {"city": CITY, "county": county}, on="whole", declare=SAME)["pop"].tolist() == close([NA])


def test_a_careless_border_does_not_send_all_regions_through_a_union(monkeypatch):
    cells = [shapely.box(x, y, x + 1, y + 1) for x in range(40) for y in range(40)]
    cells[0] = shapely.box(0, 0, 1.01, 1)
    sizes, union_all = [], shapely.union_all
    monkeypatch.setattr(shapely, "union_all", lambda shapes: sizes.append(len(shapes)) or union_all(shapes))
    whole = ask("pop", layer(cells, pop=np.ones(1600)), on="whole", declare=POP).geometry[0]
    assert whole.equals(layer([shapely.box(0, 0, 40, 40)]).geometry[0])
    assert sum(sizes) < 400
