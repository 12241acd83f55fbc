"""Draw the README's picture: a poverty rate moved from Georgia's counties to hexagons.

    python examples/georgia_picture.py docs/images/georgia.png

The counties and their 1990 census figures ship with libpysal, from Fotheringham, Brunsdon and Charlton (2002).
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

import geopandas as gpd
from libpysal.examples import get_path

from tensity.planner import ask, plan
from tensity.planner.pictures import Map, map_of

counties = gpd.read_file(get_path("G_utm.shp")).set_crs("EPSG:26916")
counties = counties.rename(columns={"TotPop90": "people", "PctPov": "poverty"})
sources = {"counties": counties}
per_person = {"people": "extensive", "poverty": "intensive per 100 people"}

cells = ask("people", sources, on="hex:36km", declare=per_person, method="area")
hexagons = cells[["geometry"]].clip(counties.union_all(), keep_geom_type=True)

moved = plan("poverty", sources, on=hexagons, declare=per_person, method="area")
source, answer = map_of(moved, classes=[10, 15, 20, 25, 30], with_sources=True).panels

# The common mistake: to weight the same rate by area, as if it were rainfall.
both = ask("by_area = poverty", sources, on=moved.run(), declare={"poverty": "intensive per area"}, method="area")
as_rates = dict.fromkeys(["poverty", "by_area"], "intensive per area")
[gap] = map_of(plan("by_area - poverty", both, declare=as_rates), classes=[-3, -1, 0, 1, 3]).panels

panels = [
    replace(source, title="A rate by county", subtitle="Poverty in Georgia, 1990"),
    replace(answer, title="On hexagons, weighted by people", subtitle=f"Tensity's plan: {' → '.join(moved.chain)}"),
    replace(
        gap,
        title="What weighting by area would change",
        subtitle="The area-weighted rate minus Tensity's",
        unit="percentage points",
    ),
]
path = Path(sys.argv[1] if sys.argv[1:] else Path(mkdtemp(), "georgia.png"))
Map(panels).save(path, overwrite=True, dpi=120)
print(f"Wrote {path}. The two weightings differ by up to {abs(gap.values).max():.1f} points.")
