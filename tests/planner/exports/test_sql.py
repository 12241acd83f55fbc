"""Exported SQL on a throw-away PostgreSQL server with PostGIS, against `Plan.run`."""

import io
import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely

from tensity.catalog.labels import Kind
from tensity.catalog.quantities import Quantity, term
from tensity.operations import REGISTRY, Q, R, Slot, extensive, operation
from tensity.operations.framework.functions import FUNCTIONS
from tensity.planner import Refusal, plan
from tensity.planner.exports import export
from tensity.planner.systems import recipe
from toys import MOSAIC, NA, layer, lonlat, mosaic


@pytest.fixture(scope="session")
def psql():
    """The server listens only on a socket in its own folder. PostgreSQL will not run as root."""
    found = sorted(Path("/usr/share/postgresql").glob("*/extension/postgis.control"))
    if not found:
        pytest.skip("needs PostgreSQL with PostGIS: apt-get install postgresql-postgis")
    programs = Path("/usr/lib/postgresql", found[-1].parts[-3], "bin")
    with tempfile.TemporaryDirectory() as folder:
        user = "postgres" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def server(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def client(*arguments):
            command = [programs / "psql", "-Xq", "-h", folder, "-U", "postgres", "-v", "ON_ERROR_STOP=1", *arguments]
            return subprocess.run(command, capture_output=True, text=True)

        server("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        server("pg_ctl", "-w", "-l", "log", "-o", f"-k {folder} -c listen_addresses= -c fsync=off", "start")
        try:
            client("-c", "CREATE EXTENSION postgis").check_returncode()
            yield client
        finally:
            server("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def in_sql(psql, tmp_path, schemas=count()):  # noqa: B008 - one counter for all tests
    def run(made, change="NULL"):
        """The result table, or the server's complaint. `change` is run between loading and the plan."""
        export(made, "sql", tmp_path / "plan.sql", overwrite=True)
        start = "CREATE SCHEMA s{0}; SET search_path = s{0}, public".format(next(schemas))
        scripts = ["-f", tmp_path / "plan.data.sql", "-c", f"DO $$BEGIN {change}; END$$", "-f", tmp_path / "plan.sql"]
        done = psql("-c", start, *scripts, "--csv", "-c", "TABLE plan_result")
        return done.stderr if done.returncode else pd.read_csv(io.StringIO(done.stdout))

    return run


def agree(got, made, rtol=1e-7):
    assert same_table(got, made, rtol)[made.names].notna().any().all()


def same_table(got, made, rtol):
    assert isinstance(got, pd.DataFrame), got
    expected = pd.DataFrame(made.run().drop(columns="geometry")).reset_index(drop=True)
    got = got.iloc[:, 1:-1].set_axis(expected.columns, axis=1)
    added = [name for name in expected if name in made.names or name not in made.situation.target.columns]
    pd.testing.assert_frame_equal(got[added], expected[added], check_dtype=False, rtol=rtol, atol=1e-9)
    return expected


def gappy():
    """A code, a zero base, a missing base and a missing rate."""
    tracts = mosaic(60, seed=1)
    tracts.loc[3, "poor"], tracts.loc[8, ["pop", "poor", "rate"]] = -99999999, [0, 0, NA]
    tracts.loc[20, "pop"], tracts.loc[31, "rate"] = NA, NA
    return tracts.assign(rain=np.arange(60.0), county=np.arange(60) % 4, use=["it's \\ \n\n  odd", "B", "a"] * 20)


def bare(regions, seed, side=10):
    return mosaic(regions, seed, side)[["geometry"]]


def named(frame, name):
    return frame[["pop", "geometry"]].rename(columns={"pop": name})


MANY = [
    "pop",
    "rate",
    "rain",
    "a = 100 * poor / pop",
    "b = pop per ha",
    "c = pop - poor",
    "d = mean(pop)",
    "e = rate * pop",
]
DECLARED = MOSAIC | {"rain": "intensive per area", "use": "nominal", "county": "nominal"}
TALLIES = ["majority(use)", "shares(county, pop)", "100 * share(use, 'B')"]
AMOUNTS = dict.fromkeys(["pop", "kwh", "homes", "cars"], "extensive")
CIRCLES = layer(shapely.buffer(shapely.points([(3, 3), (4, 4), (5, 3), (10, 10), (20, 20)]), 2.5))
TWO = [(0, 1), (1, 4)]
ARCTIC = lonlat([(0, 60, 10, 80), (10, 60, 20, 80)], pop=[1000, 50])
HALVES = lonlat([(0, 60, 15, 70), (0, 70, 30, 80)])
BOW_TIE = shapely.Polygon([(0, 0), (2, 1), (2, 0), (0, 1)])
KEYED = layer([(0, 1), (1, 2.02), (2.02, 3), (3, 4)], pop=[1, 2, 4, 8], code=["011", "012", "021", "022"])
UNDRAWN = layer([(0, 1), None, (2, 3), (3, 4)], pop=[1, 2, 4, 8], code=KEYED["code"])
PARENTS = layer([(0, 2), (2, 4)], code=["01", "02"], use=["farm", "town"])
OWN_PLANE = "+proj=laea +lat_0=52 +lon_0=10 +ellps=GRS80"
HOLED = named(mosaic(25, seed=5), "homes").assign(homes=lambda frame: frame["homes"].mask(frame.index == 4))[:22]
FOREIGN = {"tracts": gappy()[["rate", "geometry"]], "blocks": named(mosaic(150, seed=7), "pop")[:140]}
BASE_WITH_GAP = {"tracts": layer([(0, 2), (2, 4)], rate=[5.0, 9]), "blocks": layer([(0.5, 3)], pop=[70])}
WHOLE_AND_PART = {"all": layer([(0, 4), (4, 6)], pop=[100, 50]), "part": layer([(0, 1)], pop=[70])}
ENERGY = [named(gappy(), "kwh"), HOLED]
SHAPELESS = layer([BOW_TIE, None], pop=[100, 5])
UNPLACED = [each.set_crs(None, allow_override=True) for each in (KEYED, PARENTS)]
ONE_POP = {"pop": "extensive", "part.pop": "same as all.pop"}
STACKED = layer([(0, 3), (0, 3), (2, 4), (4, 5)], pop=[9, 5, 8, NA])
SKIP, CONSERVE, ADD = {"missing": "skip"}, {"same_extent": True}, {"overlap": "add"}

CASES = {
    "gaps and slivers": (MANY, gappy(), bare(40, 2, side=12), DECLARED, {}),
    "missing skipped": (MANY, gappy(), bare(9, 2), DECLARED, SKIP),
    "same extent": (MANY, gappy(), bare(20, 3, side=8), DECLARED, CONSERVE),
    "overlapping targets": (MANY, gappy(), CIRCLES, DECLARED, SKIP),
    "overlapping, same extent": (MANY, gappy(), CIRCLES, DECLARED, SKIP | CONSERVE),
    "own regions": (MANY, gappy(), None, DECLARED, {}),
    "same shapes": (MANY, gappy(), bare(60, 1), DECLARED, {}),
    "groups": (MANY, gappy(), "by:county", DECLARED, SKIP),
    "whole": (MANY, gappy(), "whole", DECLARED, SKIP),
    "hexagons": (MANY[:3], gappy(), "hex:1km", DECLARED, {}),
    "mixed CRSs": (MANY[:5], gappy().to_crs(4326), bare(9, 2).to_crs(25832), DECLARED, SKIP),
    "Web Mercator": (MANY[:5], gappy().to_crs(3857), CIRCLES, DECLARED, SKIP),
    "a CRS without a code": (["pop"], gappy().to_crs(OWN_PLANE), CIRCLES[:2].to_crs(4326), DECLARED, SKIP),
    "the Arctic": (["pop", "pop per km2"], ARCTIC, HALVES, AMOUNTS, {}),
    "the antimeridian": (["pop"], lonlat([(170, 0, -170, 10)], pop=[80]), lonlat([(175, 0, -178, 5)]), AMOUNTS, {}),
    "a bow-tie, no shape": (["pop"], SHAPELESS, layer([(0, 0.5), (0.5, 2), None]), AMOUNTS, {}),
    "a touch": (["pop"], layer(TWO, pop=[10, 30]), layer([(0, 0.5), (2, 3), (4, 6)]), AMOUNTS, {}),
    "first come": (["pop"], layer([(0, 3), (0, 3), (2, 4)], pop=[9, 5, 8]), layer(TWO), AMOUNTS, {"overlap": "first"}),
    "stacked sources": (["pop", "pop per km2"], STACKED, layer([(0, 2), (2, 6)]), AMOUNTS, ADD | SKIP),
    "stacked and nested": (["pop per km2"], STACKED, layer([(0, 6)]), AMOUNTS, ADD | SKIP),
    "a foreign base, same extent": (["rate"], FOREIGN, bare(9, 2, side=7), MOSAIC, SKIP | CONSERVE),
    "nested by key": (["pop", "pop per km2"], KEYED, PARENTS, AMOUNTS, {}),
    "a key without a shape": (["pop", "pop per km2"], UNDRAWN, PARENTS, AMOUNTS, {}),
    "keys without a CRS": (["pop"], *UNPLACED, AMOUNTS, {}),
    "a class by key": (["use"], PARENTS, KEYED, {"use": "nominal"}, {}),
    "a class over a sliver": (["use"], PARENTS, layer([(0, 2.001), (3, 4)]), {"use": "nominal"}, {}),
    "classes tallied": (TALLIES, gappy(), bare(12, 2, side=12), DECLARED, {}),
    "classes tallied in groups": (TALLIES, gappy(), "whole", DECLARED, SKIP),
    "classes of one's own": (TALLIES[:1], gappy(), None, DECLARED, {}),
    "two layers": (["kwh per homes", "kwh + homes"], ENERGY, bare(9, 2), AMOUNTS, {}),
    "two layers, skipped": (["kwh per homes"], ENERGY, bare(9, 2), AMOUNTS, SKIP),
    "two layers, same extent": (["kwh per homes"], ENERGY, bare(9, 2, 8), AMOUNTS, CONSERVE),
    "a base from another layer": (["rate", "rate * pop"], FOREIGN, bare(12, 2), MOSAIC, SKIP),
    "such a base, with a gap": (["rate", "100 - rate"], BASE_WITH_GAP, layer([(0, 1), (1, 3), (3, 4)]), MOSAIC, SKIP),
    "such a base, whole": (["rate"], FOREIGN, "whole", MOSAIC, SKIP),
    "a remainder": (["all.pop"], WHOLE_AND_PART, layer([(0, 2), (2, 5)]), ONE_POP, {}),
}  # fmt: skip


def planned(wants, sources, on, declare, options):
    frames = sources.values() if isinstance(sources, dict) else sources if isinstance(sources, list) else [sources]
    declare = {name: text for name, text in declare.items() if any(name.split(".")[-1] in each for each in frames)}
    return plan(wants, sources, on, declare=declare, method="area", **options)


@pytest.mark.parametrize("case", CASES)
def test_sql_gives_the_same_numbers(in_sql, case):
    made = planned(*CASES[case])
    corrects_scale = case in ("mixed CRSs", "Web Mercator")  # Each side measures the scale of area in its own way.
    agree(in_sql(made), made, rtol=2e-5 if corrects_scale else 1e-7)


def spoilt(frame, random):
    """With gaps between regions, regions whose base is 0, and blanks."""
    frame = frame[random.random(len(frame)) >= random.choice([0, 0.2])].reset_index(drop=True)
    frame.loc[random.random(len(frame)) < 0.15, ["pop", "poor", "rate"]] = [0, 0, random.choice([0, NA])]
    for column in ("pop", "poor", "rate"):
        frame.loc[random.random(len(frame)) < random.choice([0, 0.08]), column] = NA
    return frame


def random_question(seed):
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    def regions(most, side=10):
        return mosaic(random.integers(4, most), random.integers(10**6), side)

    def nudged(frame):
        """Drawn a few metres off, which makes slivers."""
        return frame.geometry.translate(*random.uniform(-8, 8, 2)).to_frame("geometry")

    whole = regions(30)
    whole["county"] = (whole.centroid.x.rank() // 4).astype(int)
    tracts, other = spoilt(whole, random), spoilt(pick(regions(60), regions(12, 8), whole), random)
    counties, parts = whole.dissolve("county"), whole[["geometry"]].overlay(regions(6)[["geometry"]])
    targets = [regions(15, pick(7, 10, 13)), counties, parts, nudged(whole), nudged(counties), nudged(parts), CIRCLES]
    on = pick(*(each[["geometry"]].reset_index(drop=True) for each in targets), "whole", "grid:3km")
    wants, sources = pick(
        (MANY[:2] + MANY[3:], [tracts]),
        (["poor per homes", "pop + homes"], [tracts, named(other, "homes")]),
        (["rate", "100 - rate", "rate * pop"], [tracts[["rate", "geometry"]], named(other, "pop")]),
    )
    options = {"missing": pick("keep", "skip"), "same_extent": pick(False, False, True)}
    return wants, sources, on, MOSAIC | AMOUNTS, options


@pytest.mark.parametrize("seed", range(int(os.environ.get("SQL_SEEDS", "12"))))
def test_sql_gives_the_same_numbers_on_random_layers(in_sql, seed):
    made = planned(*random_question(seed))
    same_table(in_sql(made), made, rtol=1e-6)


@pytest.fixture
def balance(monkeypatch):
    @term
    class Balance(Quantity):
        first: Quantity
        second: Quantity
        kind = Kind.INTENSIVE

        def __str__(self):
            return f"balance({self.first}, {self.second})"

    @operation("balance", takes=[extensive(Q), extensive(R)], gives=Slot(Balance(Q, R)), formula="", algebraic=True)
    def declared(at, a, b):
        return 1 - 2 * -((a - b) / (a + b)) / 4 + 3 / b

    def call(first: Quantity, second: Quantity):
        return Balance(first, second)

    monkeypatch.setitem(FUNCTIONS, "balance", call)
    yield
    REGISTRY.remove(declared)


@pytest.mark.filterwarnings("ignore::FutureWarning")  # tobler's own
def test_a_new_algebraic_operation_needs_no_other_code(in_sql, balance):
    tracts, wards = mosaic(12, seed=1), bare(5, 2)
    made = plan("b = balance(poor, pop)", tracts, wards, declare=MOSAIC, method="area")
    agree(in_sql(made), made)
    written, tables = recipe(made, "tobler"), {"src1": tracts.copy(), "tgt": wards.copy()}
    exec(written["script"], tables)
    assert tables["tgt"][written["answers"][0]["field"]].tolist() == pytest.approx(made.run()["b"].tolist(), rel=1e-5)


def test_every_spelling_of_a_plan_gives_the_same_numbers(in_sql):
    made = plan("rate", gappy(), bare(9, 2), declare=MOSAIC, method="area", missing="skip")
    spellings = made.routes[0].equivalents[:4]
    assert len(spellings) > 1
    for route in spellings:
        agree(in_sql(made.by(route)), made)


def test_names_stay_text_and_tables_join_by_key(in_sql, awkward):
    made = awkward(awkward.odd, "cars per pop", f"{'long' * 20}1 = cars", f"{'long' * 20}2 = poor", "xmin = rate")
    agree(in_sql(made), made, rtol=1e-5)  # PostGIS reprojects with its own PROJ, which may differ by a millimetre.


def test_numbers_in_text_and_keys_that_need_tidying(in_sql):
    table = pd.DataFrame({"code": ["T-B ", "t-a"], "cars": ["1,200.5", "(X)"]})
    sources = {"regions": layer(TWO, code=["T-A", "T-B"]), "table": table}
    made = plan("cars", sources, layer([(0, 2), (2, 4)]), declare={"cars": "extensive"}, method="area")
    agree(in_sql(made), made)


def test_the_sql_computes_from_the_tables(in_sql):
    made = planned(*CASES["nested by key"])
    got = in_sql(made, "UPDATE source SET pop = CASE WHEN pop = 8 THEN -666666666 ELSE pop * 10 END")
    assert got["pop"].tolist() == pytest.approx([30, NA], nan_ok=True)


def test_tables_that_no_longer_fit_the_plan_stop_the_script(in_sql):
    made = plan("pop", layer(TWO, pop=[1, 2]), layer([(0, 4), (5, 6)]), declare={"pop": "extensive"})
    assert "no longer nest" in in_sql(made, "UPDATE target SET geom = ST_Translate(geom, 500, 0)")
    assert "EPSG:3035" in in_sql(made, "UPDATE target SET geom = ST_Transform(geom, 4326)")


def test_other_spreads_and_intervals_are_refused(tmp_path):
    question = ("pop", mosaic(30, seed=1), bare(9, 2))
    with pytest.raises(Refusal, match=r"(?s)step 2 of 'pop': pycnophylactic.*--method area"):
        export(plan(*question, declare=MOSAIC, method="pycnophylactic"), "sql", tmp_path / "plan.sql")
    with pytest.raises(Refusal, match="without --interval"):
        export(plan(*question, declare=MOSAIC, method="area", interval=0.9), "sql", tmp_path / "plan.sql")


def test_margins_that_are_left_out_are_named(tmp_path):
    declare = {"pop": "extensive", "error": "margin of pop"}
    made = plan("pop", layer(TWO, pop=[10, 20], error=[3, 4]), "whole", declare=declare)
    assert "leaves them out: pop_moe" in export(made, "sql", tmp_path / "plan.sql").usage
