"""Pictures of memberships, and the charts of statistics."""

import numpy as np
import pytest
import shapely
from matplotlib.colors import to_rgb
from scipy.spatial.distance import cdist

from tensity.planner import Refusal, plan
from tensity.planner.pictures.cartogram import cartogram
from tensity.planner.pictures.glyphs import Grid, bars, streams
from tensity.planner.pictures.projection import Projected
from toys import MOSAIC, close, layer, mosaic

KINDS = {"a": "intensive", "b": "intensive", "pop": "extensive"}
FOUR = layer([(0, 1), (1, 2), (2, 3), (3, 4)], a=[1, 9, 10, 10], b=[10, 10, 1, 9], pop=[100, 300, 50, 50])


def test_a_cartogram_evens_out_density_and_keeps_the_map_whole():
    regions = mosaic(25, seed=0)
    people = regions["pop"].to_numpy()
    shapes, _ = cartogram(regions.geometry.to_numpy(), people, np.array([], object), cells=64)
    area = shapely.area(shapes)
    assert np.abs(regions.area / regions.area.sum() - people / people.sum()).sum() > 0.5
    assert np.abs(area / area.sum() - people / people.sum()).sum() < 0.03
    assert shapely.is_valid(shapes).all() and shapely.union_all(shapes).area == close(area.sum(), 1e-4)


def test_a_cell_takes_the_mean_over_its_people():
    grid = Grid.over(Projected(FOUR.geometry.to_numpy(), None), FOUR["pop"].to_numpy(), across=2)
    assert grid.means(np.array([[1.0], [0], [1], [0]])).ravel().tolist() == close([0.25, 0.5])
    assert grid.uneven == close(0.3)


def test_bars_and_streams_are_to_scale():
    [chart] = bars(np.array([[0.8, 0.4, 0.2]]))
    assert [np.ptp(outline, axis=0).tolist() for outline, _ in chart] == [[0.75, 1], close([0.25, 0.5]), [0, 0.25]]
    [chart] = streams(np.array([[[0.2, 0], [0.5, 0.5]]]))
    assert [shapely.Polygon(outline).area for outline, _ in chart] == close([0.35, 0.25])


def test_typicality_is_the_lightness_of_its_class():
    found = plan("typicality(a, b)", FOUR, declare=KINDS)
    [panel] = found.map().panels
    sure_a, unsure_a, sure_b, unsure_b = (to_rgb(panel.key.colours[at]) for at in panel.key.classes_of(panel.values))
    assert max(sum(sure_a), sum(sure_b)) < 1 < 2 < min(sum(unsure_a), sum(unsure_b))
    assert np.argmax(sure_a) == np.argmax(unsure_a) != np.argmax(sure_b) == np.argmax(unsure_b)
    assert found.map("choropleth").panels[0].values.tolist() == close([0.9, 0.1, 0.9, 0.1])


DICHROMACIES = {  # Machado, Oliveira and Fernandes (2009), for linear RGB
    "none": np.eye(3),
    "protanopia": [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
    "deuteranopia": [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
    "tritanopia": [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
}


def oklab(colours, vision):
    rgb = np.array([to_rgb(each) for each in colours])
    linear = np.clip(np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4) @ np.transpose(vision), 0, 1)
    to_cones = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
    to_lab = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
    return np.cbrt(linear @ np.transpose(to_cones)) @ np.transpose(to_lab)


@pytest.mark.parametrize("k", [5, 7])
def test_typicality_shows_the_classes_to_colour_blind_readers(k):
    panel = plan(f"typicality(cluster(rate, pop, k={k}))", mosaic(30, seed=0), declare=MOSAIC).map().panels[0]
    classes = np.array([label.split(",")[0] for label in panel.key.labels])
    assert len(set(classes)) == k
    for vision in DICHROMACIES.values():
        seen = oklab(panel.key.colours, vision)
        assert cdist(seen, seen)[classes[:, None] != classes].min() > 0.05


def test_the_first_alternative_is_the_simulated_map():
    found = plan("s = simulated(cluster(rate, pop), seed=5)", mosaic(30, seed=0), declare=MOSAIC)
    crisp, first, second, _ = (panel.values.tolist() for panel in found.map("alternatives").panels)
    assert first == found.run()["s"].tolist() and crisp != first != second


@pytest.mark.parametrize("on", [None, "whole"])
def test_a_statistic_of_the_whole_map_is_drawn_as_its_chart(on, tmp_path):
    found = plan("moran(a)", FOUR, on, declare=KINDS)
    assert [panel.title for panel in found.map().panels] == ["Moran scatter plot of a"]
    found.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Moran scatter plot of a" in page and "mean neighbours" in page and "<canvas" not in page


@pytest.mark.parametrize(
    ("want", "on", "style", "options", "code"),
    [
        ("a", None, "charts", {}, "wrong-map"),
        ("memberships(a, b)", None, "cartogram", {}, "wrong-map"),
        ("memberships(a, b, scale=absolute)", None, "sweep", {}, "wrong-map"),
        ("memberships(a, b, of=pop)", layer([(0, 2), (2, 4)]), "charts", {}, "wrong-map"),
        ("memberships(a, b)", None, "charts", {"cells": 500}, "bad-option"),
        ("typicality(a, b)", "whole", None, {}, "nothing-to-draw"),
    ],
)
def test_refusals(want, on, style, options, code):
    with pytest.raises(Refusal) as raised:
        plan(want, FOUR, on, declare=KINDS).map(style, **options)
    assert raised.value.code == code


def test_a_report_shows_a_source_once_and_a_ramp_for_each_class(tmp_path):
    kinds = {"a": "intensive per area", "b": "intensive per area"}
    plan(["snv(a)", "rescale(a)"], FOUR, "grid:500m", declare=kinds).report(tmp_path / "a.html")
    assert (tmp_path / "a.html").read_text(encoding="utf-8").count("<b>a on source</b>") == 1
    plan("typicality(a, b)", FOUR, declare=kinds).report(tmp_path / "b.html")
    assert (tmp_path / "b.html").read_text(encoding="utf-8").count("<li><i style") == 2


def test_a_chart_states_its_answer_and_a_map_the_notes_of_its_statistic():
    assert plan("correlation(a, b)", FOUR, declare=KINDS).map().panels[0].subtitle.startswith("correlation = −0.4")
    apart = layer([(0, 1), (1, 2), (5, 6)], a=[1, 2, 3])
    assert "Islands" in plan("lag(a)", apart, declare={"a": "intensive"}).map().notes[0]


@pytest.mark.parametrize("style", ["charts", "sweep", "cartogram"])
def test_regions_that_are_left_out_are_counted_and_named(style):
    gaps = layer([(x, x + 1) for x in range(5)], a=[1, 2, None, 9, 10], b=[9, 10, 5, 1, 2], pop=[10, 20, 30, 40, 50])
    sheet = plan("memberships(cluster(a, b, k=2), of=pop)", gaps, declare=KINDS).map(style, cells=4)
    assert any("1 of 5 regions" in note for note in sheet.notes) and any("row 3" in note for note in sheet.notes)
    hatched = [patch for axes in sheet.figure.axes for patch in axes.patches if patch.get_hatch()]
    assert bool(hatched) == (style != "cartogram")
