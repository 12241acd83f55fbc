"""Mine a stack of maps: where poverty is in Georgia, what goes with it, and where to act.

    python examples/map_mining.py georgia-mining.png

The counties and their 1990 census figures ship with libpysal, from Fotheringham, Brunsdon and Charlton (2002).
"""

import sys
from pathlib import Path
from tempfile import mkdtemp

import geopandas as gpd
import pandas as pd
from libpysal.examples import get_path

from tensity.planner import ask, plan
from tensity.planner.pictures import map_of

NAMES = {"AreaKey": "fips", "TotPop90": "people", "PctPov": "poverty", "PctBach": "degrees", "PctEld": "elderly"}
counties = gpd.read_file(get_path("G_utm.shp")).set_crs("EPSG:26916").rename(columns=NAMES)
sources = {"counties": counties[[*NAMES.values(), "geometry"]]}
declare = {"people": "extensive"} | dict.fromkeys(["poverty", "degrees", "elderly"], "intensive per 100 people")


def show(want, on=None):
    """Ask one question, print the last of its tables and give its answer."""
    result = ask(f"answer = {want}", sources, on=on, declare=declare, method="area")
    table = result.attrs["tensity"]["tables"][-1]
    rows = pd.DataFrame(table["rows"], columns=table["columns"])
    print(f"\n{table['title']}\n{rows.to_string(index=False, float_format='{:.4g}'.format)}")
    return result


# Describe. `people` is an amount, so the planner clusters by people per km². A zone's rate is weighted by its people.
show("describe(poverty)", on="whole")
zones = show("composite(poverty, cluster(poverty, degrees, people, k=4))")

# Compare. Cutting the counties into cells adds no evidence: `p independent` vanishes, and `p` does not.
by_county = show("correlation(poverty, degrees)", on="whole")
by_cell = show("correlation(poverty, degrees)", on="grid:10km")
show("coincidence(unusual(poverty), unusual(elderly))", on="whole")

# Predict, and fit again within rural and urban counties.
fit = show("regression(poverty, degrees, elderly)", on="whole")
refit = show("regression(poverty, degrees, elderly, within=strata(people per km2, 30))", on="whole")

# Prescribe, and draw it all on a grid.
wants = [
    "Zones = cluster(poverty, degrees, people, k=4)",
    "Like Fulton County = similarity(poverty, degrees, people, to=13121)",
    "Correlation of poverty and degrees = local_correlation(poverty, degrees)",
    "Poverty predicted less found = regression_error(poverty, degrees, elderly)",
    "Km to high poverty = proximity(unusual(poverty), high)",
    "Grant per person = response(poverty, [15, 30], [0, 200])",
]
drawn = map_of(plan(wants, sources, on="grid:10km", declare=declare, method="area"))
path = Path(sys.argv[1] if sys.argv[1:] else Path(mkdtemp(), "georgia-mining.png"))
drawn.save(path, overwrite=True, dpi=90)
print(f"\nWrote {path}")
