import numpy as np
import pandas as pd
import pytest
import shapely

from tensity.planner import ask, load, plan
from toys import NA, answer, close, layer, refusal

LOSS = {"loss": "extensive"}
WARDS = layer([(0, 2), (2, 3), (3, 4)])


def events(*x, **columns):
    return {"fires": layer(shapely.points(x, 0.5), **columns)}


def test_events_are_counted_and_summed_and_accounted_for():
    result = ask(
        ["fires", "loss", "density = fires per km2"], events(0.5, 1, 2.5, 9, loss=[1, 2, 4, 8]), WARDS, declare=LOSS
    )
    assert close(np.array([[2, 1, 0], [3, 4, 0], [1, 1, 0]])) == result[["fires", "loss", "density"]].to_numpy().T
    lines = {
        line["column"]: (line["total"], line["allocated"], line["outside"])
        for line in result.attrs["tensity"]["account"]
    }
    assert lines == {"count(fires)": (4, 3, 1), "fires.loss": (15, 7, 8)}
    assert result.attrs["tensity"]["answers"]["loss"]["exact"]


def test_an_event_on_a_border_counts_once_and_in_each_of_two_overlapping_targets():
    assert sum(answer("fires", events(0, 2, 3, 4), WARDS, {})) == 4
    assert answer("count(fires)", events(1.5), layer([(0, 2), (1, 3)]), {}) == [1, 1]


def test_a_missing_amount_stays_missing():
    fires = events(0.5, 1, 2.5, loss=[1, NA, 4])
    assert answer("loss", fires, WARDS, LOSS) == close([NA, 4, 0])
    skipped = ask("loss", fires, WARDS, declare=LOSS, missing="skip")
    assert (skipped.loss.tolist(), skipped.loss_known.tolist()) == ([1, 4, 0], [0.5, 1, 1])


def test_a_rate_takes_only_the_events_where_its_base_is_known(tmp_path):
    sources = events(0.5, 0.6, 1.5, 2.5) | {"tracts": layer([(0, 1), (2, 4)], pop=[100, 1000])}
    planned = plan("rate = fires per pop", sources, WARDS, declare={"pop": "extensive"}, method="area")
    planned.save(tmp_path / "rate.json")
    assert load(tmp_path / "rate.json").run().rate.tolist() == close([2 / 100, 1 / 500, 0])
    assert planned.run().coverage.tolist() == close([0.5, 1, 1])


def test_a_rate_at_points_is_weighted_by_its_own_base():
    schools = events(0.5, 1, 2.5, 2.6, passed=[50, 90, 70, NA], pupils=[300, 100, 10, 0])
    assert answer("passed", schools, WARDS, {"passed": "intensive per 100 pupils"}) == close([60, 70, NA])


def test_classes_of_events_are_tallied():
    fires = events(0.5, 1, 1.5, cause=["arson", "arson", "stove"])
    assert answer("share(cause, arson, of=fires)", fires, WARDS, {"cause": "nominal"}) == close([2 / 3, NA, NA])
    assert "majority(cause, of=fires)" in str(refusal("cause", fires, WARDS, {"cause": "nominal"}))


def test_amounts_at_points_are_never_interpolated():
    fires = events(0.5, 1, 2.5, loss=[1, 2, 4])
    assert refusal("loss", fires, events(2)["fires"], LOSS).code == "events-interpolated"
    assert refusal("loss", fires, WARDS, LOSS, method="kriging").code == "events-interpolated"


def test_a_grid_over_events_holds_them_all():
    fires = {"fires": layer(shapely.points(np.random.default_rng(0).random((200, 2)) * 5)).to_crs(4326)}
    assert sum(answer("fires", fires, "grid:1km", {})) == 200
    cells = answer("fires", fires, "h3:7", {})
    assert (sum(cells), len(cells) < 20) == (200, True)


def test_density_is_per_km2_and_keeps_the_total():
    fires, want = events(0, loss=[3.0]), "density(loss, bandwidth='500m')"
    assert answer(want, fires, events(0)["fires"], LOSS) == close([3 / (2 * np.pi * 0.25)], rel=1e-3)
    assert answer(want, fires, layer([shapely.box(0, -5, 10, 5)]), LOSS) == close([1.5 / 100], rel=0.01)


@pytest.mark.parametrize(("spread", "pattern"), [(0.05, "clustered"), (None, "random")])
def test_ripley_tells_clusters_from_chance(spread, pattern):
    random = np.random.default_rng(2)
    xy = (
        random.random((150, 2)) * 5
        if spread is None
        else random.normal(random.random((15, 2)).repeat(10, 0) * 5, spread)
    )
    result = ask("k = ripley(fires)", {"fires": layer(shapely.points(xy))}, layer([shapely.box(0, 0, 5, 5)]))
    assert result.k_pattern[0] == pattern
    assert len(result.attrs["tensity"]["tables"][0]["rows"]) == 20


def test_events_along_a_line_have_no_window_of_their_own():
    fires = {"fires": layer(shapely.points(np.random.default_rng(0).random((30, 1)) * [1, 0.7]))}
    assert "along one line" in str(refusal("ripley(fires)", fires, "whole", {}))


def test_in_count_a_layer_wins_over_a_column_of_its_name():
    assert answer("count(fires)", events(0.5, 1, 2.5, fires=[5, 6, 7]), WARDS, {}) == [2, 1, 0]


@pytest.mark.parametrize("place", [(NA, NA), (20.06, 208.06)])
def test_a_row_of_totals_is_no_event(place):
    rows = [(f"F{at}", 5 + at / 100, 52 + at / 100, at + 1) for at in range(4)]
    fires = pd.DataFrame([*rows, ("Total", *place, 10)], columns=["name", "lon", "lat", "loss"])
    assert sum(answer("loss", fires, "grid:5km", LOSS)) == 10
    assert "Total (row 5)" in str(refusal("loss", fires, "whole", LOSS))
