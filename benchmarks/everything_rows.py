"""The rows of `everything.py`. A command names its inputs as `everything_inputs.py` does, and writes to `out.*`."""

import re

import numpy as np
from everything_inputs import SIDE

from tensity.operations.prediction.registry import PREDICTORS
from tensity.operations.prediction.terrain import DERIVATIVES
from tensity.operations.weights import METHODS
from tensity.planner.exports import FORMATS
from tensity.planner.pictures.goals import STYLES, styles

REGIONS, SAMPLES, CELLS = (100, 2000, 20_000), (80, 200, 2000), (2500, 40_000, 400_000)
COLUMNS, WANTS, LAYERS = (5, 30, 300), (5, 200, 2000), (2, 5, 50)

DECLARED = "--declare pop=extensive --declare poor=extensive --declare 'rate=intensive per 100 pop' " + " ".join(
    [f"--declare '{name}=intensive per area'" for name in "abc"]
    + [f"--declare {name}=extensive" for name in ("low", "middle", "high")]
    + ["--declare use=nominal --declare soil=nominal --declare 'pop_moe=margin of pop'"]
)
OWN = f"--from tracts.parquet {DECLARED}"
CROSSING = f"{OWN} --on wards.parquet"
MOVED = f"{CROSSING} --method area"
BOTH = f"pop rate {MOVED}"
ZINC = "--from cores.parquet --declare zinc=intensive"
FIELD = f"{ZINC} --from covariates.tif --on parcels.parquet"
CLASSES = "cluster(a, b, c, k=5)"
MEMBERS = f"memberships({CLASSES}, of=pop)"

ON_OWN_REGIONS = f"""
pop + poor; pop - poor; a * b; a / b; pop per km2; rate * pop; share(use, wood); moran(a); local_moran(a); hot_spots(a)
lag(a); neighbour_count(a); autoregression(a); spatial_lag(a, b); spatial_error(a, b); correlogram(a)
proximity(use, town); proximity(a, edge); composite(a, use); clumps(use); coincidence(use, soil); alignment(use, soil)
{CLASSES}; t_test(a, b); f_test(a, by=use); correlation(a, b); local_correlation(a, b); describe(a); of_goal(a, 20)
rescale(a); snv(a); similarity(a, b, to=T000007); classify(a, b, like=use); strata(a, [18, 22]); unusual(a)
level_slice(a, b, low=[18, 18], high=[22, 22]); prescribe(a, [20], [0, 5]); response(a, [15, 30], [0, 200])
regression(a, b, c, within=use); regression_error(a, b); percent_difference(a, b); configuration(a, b)
distances({CLASSES}); typicality({CLASSES}); memberships({CLASSES}); simulated({CLASSES})
"""
ON_WARDS = f"""
sum(pop); mean(pop); rate; poor per pop; majority(use); shares(use, of=pop); margin(pop)
median(low, middle, high, edges=[0, 20, 50]); {MEMBERS}
"""


def wants(text):
    return re.split(r"; |\n", text.strip())


def counts(n, pattern="count_{}", between=" "):
    return between.join(pattern.format(k) for k in range(n))


def declared(n):
    return counts(n, "--declare count_{}=extensive")


def rows():
    """A name, what grows, its three sizes and the command, which may be a function of the size."""

    def each(unit, sizes, commands):
        return [(name, unit, sizes, command) for name, command in commands.items()]

    by_regions = {want: f"run 'x = {want}' {OWN}" for want in wants(ON_OWN_REGIONS)}
    by_regions |= {f"{want} on wards": f"run 'x = {want}' {MOVED}" for want in wants(ON_WARDS)}
    by_regions |= {f"method {name}": f"run pop {CROSSING} --method {name}" for name in METHODS}
    for name in "dasymetric", "fitted", "blend":
        by_regions[f"method {name}"] += " --from blocks.parquet"
    by_regions |= {
        f"on {on}": f"run pop {OWN} --method area --on {on}" for on in ("whole", "by:county", "zones.parquet")
    }
    for form in "grid", "hex":
        by_regions[f"on {form}"] = lambda n, form=form: f"run pop {OWN} --method area --on {form}:{SIDE // n**0.5}m"
    for suffix in "gpkg", "parquet", "geojson", "fgb", "shp", "zip", "csv":
        by_regions[f"write {suffix}"] = f"run pop {OWN} -o out.{suffix}"
    for source in "tracts.gpkg", "tracts.shp", "tracts.geojson", "tracts.fgb", "degrees.parquet":
        by_regions[f"read {source}"] = f"run pop --from {source} --on wards.parquet --method area"
    for source in "table.csv", "table.xlsx":
        by_regions[f"join {source}"] = f"run pop --from {source} --from outlines.parquet"
    by_regions |= {f"export {to}": f"export {BOTH} --to {to} -o out.{to}" for to in FORMATS}
    drawn = {"proportionalSymbols": "pop", "categorical": "use"} | dict.fromkeys(STYLES, MEMBERS)
    for style in *styles(), *STYLES:
        by_regions[f"map {style}"] = f"map '{drawn.get(style, 'rate')}' {OWN} --as {style} -o out.png"
    by_regions |= {
        "average": f"run 'mean(pop)' {OWN} --on by:county --use average",
        "weightedAverage": f"run rate {OWN} --on by:county --use weightedAverage",
        "remainder": "run pop --from counties.parquet --from known.parquet --on outlines.parquet "
        "--declare counties.pop=extensive --declare 'known.pop=same as counties.pop' --method area",
        "profile": f"run 'profile({CLASSES}, of=pop)' {OWN} --on whole",
        "method by back-test": f"run pop rate {CROSSING}",
        "method by back-test, with a second layer": f"run pop rate {CROSSING} --from blocks.parquet",
        "interval": f"run {BOTH} --interval 0.9",
        "same extent": f"run {BOTH} --same-extent",
        "two layers": f"run 'pop per homes' {MOVED} --from blocks.parquet",
        "count(fires)": "run 'count(fires)' --from fires.parquet --on wards.parquet",
        "density(fires)": "run 'density(fires)' --from fires.parquet --on wards.parquet",
        "ripley(fires)": "run 'ripley(fires)' --from fires.parquet --on whole",
        "regionValue": f"run rate {OWN} --on fires.parquet",
        "sampleAverage": f"run zinc {ZINC} --on wards.parquet --method sampleAverage",
        "on h3": lambda n: f"run pop {OWN} --method area --on h3:{round(np.log(n) / np.log(7)) + 1}",
        "on buffer": lambda n: f"run pop {OWN} --method area --on buffer:sites.parquet:{2 * SIDE // n**0.5}m",
        "write tif": lambda n: f"run pop {OWN} --method area --on grid:{SIDE // n**0.5}m -o out.tif",
        "write a crosswalk": f"run {BOTH} --crosswalk out.csv",
        "use a crosswalk": f"run pop rate --from table.csv {DECLARED} --via factors.csv --on by:ward",
        "inspect": "inspect tracts.parquet",
        "operations": "operations --from tracts.parquet",
        "plan": f"plan {BOTH}",
        "run a workflow": "run workflow.json",
        "step": "step workflow.json 1.1 -o out.parquet",
        "explain": f"explain {BOTH}",
        "explain --verify": f"explain {BOTH} --verify",
        "explain --trace": f"explain {BOTH} --trace row:3",
        "explain --methods": f"explain {BOTH} --methods",
        "explain --recipe": f"explain {BOTH} --recipe qgis",
        "check a chain": f"check 'pop -> mereoDiv -> mereoSum' {CROSSING}",
        "check a workflow": "check workflow.json",
        "diagram": f"diagram {BOTH} --steps -o out.svg",
        "map with sources": f"map rate {MOVED} --as isopleth --with-sources -o out.png",
        "map classes with sources": "map use --from districts.parquet --on outlines.parquet --with-sources -o out.png",
        "map as svg": f"map rate {OWN} -o out.svg",
        "report": f"run {BOTH} --report out.html",
        "request": "request request.json",
    }
    by_samples = {name: f"run zinc {FIELD} --method {name}" for name in [*PREDICTORS, "blend", "auto"]}
    by_samples["classKriging"] += " --from land.parquet"
    by_samples |= {
        "variogram(zinc)": f"run 'variogram(zinc)' {ZINC} --on whole",
        "sample_next(zinc)": f"run 'sample_next(zinc)' {ZINC} --from covariates.tif --on covariates.tif",
    }
    heights = "--from heights.tif --declare 'elevation=intensive per area'"
    by_cells = {name: f"run 'x = {name}(elevation)' {heights} --on sites.parquet" for name in DERIVATIVES}
    by_cells["a raster on regions"] = f"run elevation {heights} --on parcels.parquet"
    to_parcels = "--on parcels.parquet --method area"
    by_columns = {
        "inspect, wide": "inspect wide.parquet",
        "one want, wide": "run count_0 --from wide.parquet --on parcels.parquet",
        "all columns": lambda n: f"run {counts(n)} --from wide.parquet {to_parcels}",
        "all columns, by back-test": lambda n: f"run {counts(n)} --from wide.parquet --on parcels.parquet",
        "all ratios": lambda n: f"run {counts(n, 'count_{}/count_total')} --from wide.parquet {to_parcels}",
        "all rates": lambda n: (
            f"run {' '.join(f'pct_count_{k}' for k in range(0, n, 5))} --from wide.parquet {to_parcels}"
        ),
        "plan all columns": lambda n: f"plan {counts(n)} --from wide.parquet {to_parcels} -o out.json",
    }
    by_terms = {"a long sum": lambda n: f"run x={counts(n, between='+')} --from wide.parquet {to_parcels}"}
    by_wants = {
        "declared columns": lambda n: f"run {counts(n)} {declared(n)} --from wide.parquet {to_parcels} -o out.csv"
    }
    by_files = {
        "one want, from a folder": f"run count0_0 --from layers {to_parcels}",
        "one want, from a folder, by back-test": "run count0_0 --from layers --on parcels.parquet",
        "a column that every layer has": f"run pop --from layers --declare pop=extensive {to_parcels}",
        "a want from each layer": lambda n: f"run {counts(n, 'count{}_0')} --from layers {to_parcels}",
        "a want from each table": lambda n: f"run {counts(n, 'count{}_0')} --from tables --from outlines400.parquet",
    }
    return [
        *each("regions", REGIONS, by_regions),
        *each("samples", SAMPLES, by_samples),
        *each("cells", CELLS, by_cells),
        *each("columns", COLUMNS, by_columns),
        *each("wants", WANTS, by_wants),
        *each("terms", LAYERS, by_terms),
        *each("files", LAYERS, by_files),
    ]
