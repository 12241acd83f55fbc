"""Is crime in Columbus clustered, and does that change what income explains?

    python examples/columbus_crime.py [FOLDER]

The picture goes to FOLDER, or to demo/. The 49 neighbourhoods of 1980 ship with libpysal (Anselin, 1988). They have no
CRS, and nothing here needs one.
"""

import sys
from pathlib import Path

from libpysal.examples import get_path

from tensity.planner import plan
from tensity.planner.running.summary import run_text

KINDS = dict.fromkeys(["CRIME", "INC", "HOVAL"], "intensive")
QUESTIONS = [
    "crime = moran(CRIME)",
    "steps = correlogram(CRIME, bands=5)",
    "rho = spatial_lag(CRIME, INC, HOVAL)",
    "lambda = spatial_error(CRIME, INC, HOVAL)",
    "left = moran(spatial_lag(CRIME, INC, HOVAL, give=residual))",
]


def main(folder):
    columbus = get_path("columbus.shp")
    whole = plan(QUESTIONS, columbus, on="whole", declare=KINDS)
    print(run_text(whole, figures := whole.run(), None))

    folder.mkdir(exist_ok=True)
    local = ["clusters = local_moran(CRIME, adjust=none)", "spots = hot_spots(CRIME)", QUESTIONS[1]]
    (sheet := plan(local, columbus, declare=KINDS).map()).save(folder / "columbus.png", overwrite=True, dpi=100)
    return figures, sheet


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "demo"))
