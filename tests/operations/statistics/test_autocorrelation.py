"""Moran's I, hot spots and the correlogram, against esda and against every arrangement of a small map."""

from itertools import combinations, permutations

import esda
import geopandas as gpd
import numpy as np
import pytest
import shapely
from libpysal import examples, weights
from scipy.stats import false_discovery_control

from tensity.planner import ask
from toys import answer, close, layer, refusal

X = {"x": "intensive"}


def row_of(*values):
    return layer([(at, at + 1) for at in range(len(values))], x=values)


def board(values):
    return layer([shapely.box(x, y, x + 1, y + 1) for y, x in np.ndindex(values.shape)], x=values.ravel())


@pytest.fixture(scope="module")
def columbus():
    frame = gpd.read_file(examples.get_path("columbus.shp")).rename(columns={"CRIME": "x"})
    return frame, weights.Queen.from_dataframe(frame, use_index=False)


def test_moran_by_hand():
    """Deviations -1.5, -0.5, 0.5, 1.5: the products over three borders sum to 1.25, and the squares to 5."""
    assert answer("moran(x, weights=binary)", row_of(1, 2, 3, 4), "whole", X) == close([4 / 6 * 2.5 / 5])
    assert answer("moran(x)", row_of(1, 2, 3, 4), "whole", X) == close([(0.75 + 0.25 + 0.25 + 0.75) / 5])
    assert answer("moran(x, neighbours=rook)", board(np.indices((4, 4)).sum(axis=0) % 2), "whole", X) == close([-1])


def test_counts_that_only_follow_area_show_no_pattern():
    edges = np.cumsum(np.arange(21))
    strips = layer(
        list(zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True)), x=np.diff(edges) * ([100, 102] * 10)
    )
    assert answer("moran(x)", strips, "whole", X)[0] > 0.9
    assert answer("moran(x)", strips, "whole", {"x": "extensive"}) == close([-1])


def test_the_p_value_is_that_of_all_arrangements():
    values = np.array([1.0, 4, 2, 7, 9, 8])
    matrix = np.eye(6, k=1) + np.eye(6, k=-1)
    sums = np.array([each @ matrix @ each for each in np.array(list(permutations(values - values.mean())))])
    result = ask("i = moran(x, weights=binary, permutations=99999)", row_of(*values), "whole", declare=X)
    assert result["i_p"][0] == pytest.approx(2 * np.mean(sums >= sums[0] - 1e-9), abs=0.005)


@pytest.mark.parametrize("name", ["local_moran", "hot_spots"])
def test_local_p_values_are_those_of_all_sets_of_neighbours(name):
    values, expected = np.array([1.0, 4, 2, 2, 7, 9, 8]), []
    for at in range(7):
        near = [each for each in range(7) if abs(each - at) == 1 or (each == at and name == "hot_spots")]
        pool = values if name == "hot_spots" else np.delete(values, at)
        gaps = np.sum(list(combinations(pool, len(near))), axis=1) - values[near].sum()
        expected.append(min(2 * np.mean(gaps >= 0), 2 * np.mean(gaps <= 0), 1))
    assert ask(f"a = {name}(x)", row_of(*values), declare=X)["a_p"].tolist() == pytest.approx(expected, abs=0.03)


def test_local_moran_is_esdas(columbus):
    frame, queen = columbus
    theirs = esda.Moran_Local(frame["x"], queen, permutations=0)
    result = ask("a = local_moran(x, adjust=none)", frame, declare=X)
    assert result["a_i"].tolist() == close(theirs.Is)
    quadrants = np.array(["High-High", "Low-High", "Low-Low", "High-Low"])[theirs.q - 1]
    assert result["a"].tolist() == np.where(result["a_p"] <= 0.05, quadrants, "Not significant").tolist()
    assert {"High-High", "Low-Low"} < set(result["a"])
    [plot] = result.attrs["tensity"]["figures"]
    assert sum(len(each["x"]) for each in plot["series"][:-1]) == 49 and plot["series"][-1]["label"] == "slope 0.500"


def test_hot_spots_are_esdas_and_allow_negative_values(columbus):
    frame, queen = columbus
    queen.transform = "b"
    theirs = esda.G_Local(frame["x"], queen, transform="B", star=True, permutations=0)
    result = ask("a = hot_spots(x - 100)", frame, declare=X)
    assert result["a_z"].tolist() == close(theirs.Zs)
    sure = false_discovery_control(result["a_p"]) <= 0.05
    assert ((result["a"] == "Hot spot") == (sure & (theirs.Zs > 0))).all() and sure.sum() > 5


def test_noise_has_no_clusters_unless_the_many_tests_are_ignored():
    noise = board(np.random.default_rng(0).lognormal(size=(30, 30)))
    result = ask(["a = local_moran(x)", "b = hot_spots(x)", "c = local_moran(x, adjust=none)"], noise, declare=X)
    assert (result[["a", "b"]] == "Not significant").all(axis=None)
    assert (result["c"] != "Not significant").mean() == pytest.approx(0.05, abs=0.025)


def test_the_seed_decides_the_draws(columbus):
    wants = [f"{name} = local_moran(x, permutations=99, seed={seed})" for name, seed in zip("abc", "112", strict=True)]
    result = ask(wants, columbus[0], declare=X)
    assert result["a_p"].equals(result["b_p"]) and not result["a_p"].equals(result["c_p"])


def test_an_island_has_its_own_class():
    regions = layer([(0, 1), (1, 2), (2, 3), (3, 4), (9, 10)], x=[1, 2, 3, 4, 5])
    assert answer("local_moran(x)", regions, declare=X)[-1] == "No neighbours"


def test_the_correlogram_by_steps_is_esdas_on_higher_orders(columbus):
    frame, queen = columbus
    result = ask("a = correlogram(x, bands=3)", frame, "whole", declare=X)
    theirs = [esda.Moran(frame["x"], weights.higher_order(queen, k), permutations=0).I for k in (1, 2, 3)]
    assert [row[4] for row in result.attrs["tensity"]["tables"][0]["rows"]] == close(theirs)
    assert result["a"][0] == close(2 + (theirs[1] + 1 / 48) / (theirs[1] - theirs[2]))


def test_likeness_in_a_wave_reaches_a_quarter_of_its_length():
    wave = row_of(*np.sin(np.arange(400) * 2 * np.pi / 42))
    assert answer("correlogram(x, width=1km, bands=15)", wave, "whole", X)[0] == pytest.approx(10.5, abs=1)
    assert answer("correlogram(x)", wave, "whole", X)[0] == pytest.approx(10.5, abs=2)


def test_splitting_noise_into_cells_makes_no_pattern_significant():
    noise = board(np.random.default_rng(0).lognormal(size=(12, 12)))
    wants = ["i = moran(x)", "a = local_moran(x)", "b = hot_spots(x)"]
    result = ask(wants, noise, on="grid:300m", declare={"x": "intensive per area"}, method="area")
    assert result["i"][0] > 0.5 and result["i_p"][0] > 0.05 and abs(result["i_z"][0]) < 2
    assert (result[["a", "b"]] == "Not significant").all(axis=None)
    assert any("comes from the 144 values" in note for note in result.attrs["tensity"]["notes"])


def test_a_surface_through_noisy_samples_has_no_significant_pattern():
    random = np.random.default_rng(0)
    samples = layer(shapely.points(10 * random.random((80, 2))), x=random.normal(size=80))
    result = ask(["i = moran(x)", "b = hot_spots(x)"], samples, on="grid:500m", declare=X, method="idw")
    assert result["i"][0] > 0.5 and result["i_p"][0] > 0.05 and (result["b"] == "Not significant").all()


def test_a_real_pattern_is_still_found_after_splitting():
    rows, columns = np.indices((12, 12))
    hill = board(np.exp(-((rows - 4) ** 2 + (columns - 4) ** 2) / 12))
    wants = ["i = moran(x)", "b = hot_spots(x, neighbours='distance:1.5km')"]
    result = ask(wants, hill, on="grid:700m", declare={"x": "intensive per area"}, method="area")
    assert result["i_p"][0] < 0.01 and (result["b"] == "Hot spot").sum() > 20


def test_refusals():
    assert refusal("moran(x)", row_of(3, 3, 3, 3), declare=X).code == "no-variation"
    assert refusal("moran(x)", row_of(1, 2, 3), declare=X).code == "too-few-regions"
    assert refusal("moran(x)", row_of(1, 2, 3, 4), declare={"x": "ordinal"}).code == "meaningless"
    points = layer(shapely.points(np.eye(4)[:, :2]), x=[1, 2, 3, 4])
    assert refusal("moran(x, neighbours='nearest:2')", points, declare={"x": "extensive"}).code == "no-area"
