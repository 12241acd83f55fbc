"""Classify Georgia's counties, and see how much of the classification to believe.

    python examples/georgia_classes.py [FOLDER]

The pictures go to FOLDER, or to demo/. The 1990 census figures ship with libpysal (Fotheringham, Brunsdon and
Charlton, 2002).
"""

import sys
from pathlib import Path

import geopandas as gpd
from libpysal.examples import get_path

from tensity.planner import ask, plan
from tensity.planner.running.summary import run_text

SHARES = ["PctRural", "PctBach", "PctEld", "PctFB", "PctPov", "PctBlack"]
KINDS = {"TotPop90": "extensive"} | dict.fromkeys(SHARES, "intensive per 100 TotPop90")
CLASSES = f"cluster({', '.join(SHARES)}, k=5)"
MEMBERSHIPS = f"member = memberships({CLASSES}, of=TotPop90, m=1.5)"


def main(folder):
    georgia = {"georgia": gpd.read_file(get_path("G_utm.shp")).set_crs(26916)}

    profile = plan(f"largest = profile({CLASSES}, of=TotPop90, m=1.5)", georgia, on="whole", declare=KINDS)
    print(run_text(profile, totals := profile.run(), None))

    moved = ask(MEMBERSHIPS, georgia, on="hex:200km", declare=KINDS, method="area")
    print("\nMemberships on hexagons, weighted by population")
    print(moved.filter(like="member").round(2).to_string())

    folder.mkdir(exist_ok=True)
    typicality = plan(f"typicality = typicality({CLASSES})", georgia, declare=KINDS)
    sheets = {"typicality": typicality.map(), "profile": profile.map()}
    memberships = plan(MEMBERSHIPS, georgia, declare=KINDS)
    sheets |= {style: memberships.map(style) for style in ("charts", "cartogram", "sweep", "alternatives")}
    for name, sheet in sheets.items():
        sheet.save(folder / f"georgia_{name}.png", overwrite=True, dpi=100)
    return totals, moved, sheets


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "demo"))
