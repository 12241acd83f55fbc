import io
import sys

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from tensity.planner import Refusal, plan
from tensity.planner.pictures import map_of
from tensity.planner.pictures.projection import EQUAL_EARTH, project
from toys import MOSAIC, NA, close, layer, lonlat, mosaic

KINDS = MOSAIC | {"use": "nominal", "income": "order_statistic", "code": "identifier", "kwh": "extensive in kWh"}
TRACTS = layer(
    [(0, 1), (1, 3), (3, 4)],
    pop=[100, 400, NA],
    poor=[10, 100, 5],
    rate=[10, 25, NA],
    use=["farm", "town", None],
    income=[1, 2, 3],
    code=[7, 8, 9],
    kwh=[5, -20, 0],
)


def drawn(want, style=None, on=None, source=TRACTS, **options):
    return map_of(plan(want, {"tracts": source}, on, declare=KINDS, method="area"), style, **options)


def painted(sheet):
    """A function from a point of the first map to the colours of the pixels about it."""
    sheet.figure.savefig(png := io.BytesIO(), format="png", dpi=sheet.figure.dpi)
    pixels = imread(io.BytesIO(png.getvalue()))[::-1, :, :3]

    def about(point):
        x, y = sheet.figure.axes[1].transData.transform(point).astype(int)
        return pixels[y - 3 : y + 4, x - 3 : x + 4].reshape(-1, 3)

    return about


@pytest.mark.parametrize(
    ("want", "style", "unit"),
    [
        ("pop", "proportionalSymbols", "pop"),
        ("kwh", "proportionalSymbols", "kwh (kWh)"),
        ("rate", "choropleth", "% of pop"),
        ("100 * poor / pop", "choropleth", "poor as % of pop"),
        ("poor per 1000 pop", "choropleth", "poor per 1,000 pop"),
        ("kwh per ha", "choropleth", "kwh (kWh) per ha"),
        ("income", "choropleth", "income"),
        ("use", "categorical", "use"),
    ],
)
def test_the_type_picks_the_style_and_the_unit(want, style, unit):
    [panel] = drawn(want).panels
    assert (panel.style, panel.unit) == (style, unit)


@pytest.mark.parametrize("style", ["choropleth", "isopleth"])
def test_a_count_is_intensified_and_the_map_says_so(style):
    sheet = drawn("pop", style)
    assert sheet.panels[0].values.tolist() == close([100, 200, NA])
    assert sheet.panels[0].unit == "pop per km²"
    assert f"It is drawn per km² (intensify → {style})" in repr(sheet)


def test_a_density_is_of_the_covered_ground():
    sheet = drawn("poor", "choropleth", on=layer([(-9, 1)]))
    assert sheet.panels[0].values.tolist() == close([10])
    assert "Partly covered" in sheet.notes[-1]


@pytest.mark.parametrize(
    ("want", "style", "options", "code"),
    [
        ("rate", "symbols", {}, "wrong-map"),
        ("use", "choropleth", {}, "wrong-map"),
        ("pop", "categorical", {}, "wrong-map"),
        ("code", None, {}, "unmappable"),
        ("pop", "chloropleth", {}, "unknown-map"),
        ("pop", "choropleth", {"source": TRACTS.set_crs(None, allow_override=True)}, "no-crs"),
        ("pop", "choropleth", {"source": TRACTS.set_geometry(TRACTS.centroid)}, "wrong-map"),
        ("rate", None, {"source": TRACTS.set_geometry([None] * 3)}, "nothing-to-draw"),
        ("rate", None, {"classes": 10}, "bad-option"),
        ("rate", None, {"classes": [1, NA]}, "bad-option"),
        ("rate", None, {"scheme": "jenks"}, "bad-option"),
    ],
)
def test_a_map_that_would_mean_nothing_is_refused(want, style, options, code):
    with pytest.raises(Refusal) as raised:
        drawn(want, style, **options)
    assert raised.value.code == code


def test_a_map_shows_the_numbers_of_the_plan_it_is_asked_of():
    fine = layer([(0, 1), (1, 2)], pop=[90, 10])
    sources = {"fine": fine, "all": layer([(0, 2)], pop=[100])}
    best = plan("pop", sources, layer([(0, 0.5)]), declare={"pop": "extensive"}, method="area")
    shown = [map_of(each, "choropleth").panels[0].values[0] for each in (best, best.alternatives[-1])]
    assert shown == close([90, 50])


@pytest.mark.parametrize("style", ["choropleth", "isopleth"])
def test_regions_have_their_colour_holes_are_open_and_the_missing_are_hatched(style):
    ring = shapely.Polygon(shapely.box(0, 0, 3, 3).exterior, [shapely.box(1, 1, 2, 2).exterior])
    source = layer([ring, shapely.box(3, 0, 6, 3), shapely.box(6, 0, 9, 3)], rate=[1, 9, NA], pop=[1, 1, 1])
    sheet = map_of(plan("rate", source, declare={"rate": "intensive per area"}), style)
    [panel], about = sheet.panels, painted(sheet)
    for anchor, colour in zip(panel.projected.anchors[:2], panel.key.colours, strict=True):
        assert np.abs(about(anchor) - to_rgb(colour)).max() < 0.01
    assert about(source.centroid[0].coords[0]).min() == 1
    assert about(panel.projected.anchors[2]).std() > 0.05
    assert "No value (1)" in [text.get_text() for text in sheet.figure.axes[0].texts]


def test_circles_have_areas_in_proportion_and_losses_another_colour():
    sheet = drawn("kwh")
    [panel], about = sheet.panels, painted(sheet)
    gain, loss, _ = panel.projected.anchors
    radius = panel.key.radius
    assert panel.key.radii(panel.values).tolist() == close([radius / 2, radius, 0])
    places = [gain, *(np.add(loss, [out * radius, 0]) for out in (0.8, 1.2))]
    redder = [np.subtract(*about(at).mean(axis=0)[[0, 2]]) for at in places]
    assert redder[0] < -0.2 < 0 < redder[2] < 0.2 < redder[1]


def test_sources_are_drawn_beside_the_answer_with_one_key():
    source = mosaic(20, 1)
    before, after = drawn(
        "poor per pop", on="whole", source=source.assign(**dict.fromkeys(list(KINDS)[3:], 1)), with_sources=True
    ).panels
    assert before.values.tolist() == close((source["poor"] / source["pop"]).tolist())
    assert before.key is after.key


def test_sources_on_several_layers_are_drawn_column_by_column():
    sources = {"a": layer([(0, 2)], kwh=[8]), "b": layer([(0, 1), (1, 2)], homes=[1, 3]).to_crs(4326)}
    asked = plan("kwh per homes", sources, "whole", declare=dict.fromkeys(["kwh", "homes"], "extensive"))
    panels = map_of(asked, with_sources=True).panels
    assert [panel.title for panel in panels] == ["kwh on a", "homes on b", "kwh per homes on whole"]
    assert panels[1].projected.bounds == pytest.approx(panels[0].projected.bounds)


def test_a_table_moved_by_a_crosswalk_is_drawn_if_the_target_has_shapes():
    table, via = pd.DataFrame({"tract": ["a", "b"], "pop": [1, 2]}), pd.DataFrame({"tract": ["a", "b"], "ward": "w"})
    options = {"via": via, "declare": {"pop": "extensive"}}
    [panel] = map_of(plan("pop", table, layer([(0, 1)], ward=["w"]), **options), with_sources=True).panels
    assert panel.values.tolist() == [3]
    with pytest.raises(Refusal, match="no shapes"):
        map_of(plan("pop", table, **options))


def test_ordered_categories_keep_their_order():
    source = layer([(0, 1), (1, 2)], risk=pd.Categorical(["high", "low"], ["low", "high"], ordered=True))
    assert map_of(plan("risk", source, declare={"risk": "ordinal"})).panels[0].key.labels == ["low", "high"]


@pytest.mark.parametrize("crs", [4326, 3857])
def test_degrees_and_mercator_are_drawn_with_true_areas(crs):
    projected = project(lonlat([(10, 59.5, 11, 60.5)]).to_crs(crs).geometry)
    assert (projected.bounds[2:] - projected.bounds[:2]) / 1000 == pytest.approx([56.6, 111.4], rel=0.01)


def test_the_antimeridian_is_crossed_and_the_world_is_whole():
    across = gpd.GeoSeries([shapely.Polygon([(179, 0), (-179, 0), (-179, 1), (179, 1)])], crs=4326)
    assert np.ptp(project(across).bounds.reshape(2, 2), axis=0) / 1000 == pytest.approx([222.6, 110.6], rel=0.01)
    assert project(lonlat([(-180, -60, 180, 80)]).geometry).crs == EQUAL_EARTH


@pytest.mark.parametrize("shapes", [TRACTS.centroid, TRACTS.boundary, [TRACTS.geometry[0], None, shapely.Polygon()]])
@pytest.mark.parametrize(("want", "style"), [("pop", None), ("rate", None), ("rate", "isopleth")])
def test_points_lines_and_absent_shapes_are_drawn(shapes, want, style):
    sheet = drawn(want, style, source=TRACTS.set_geometry(list(shapes), crs=TRACTS.crs))
    assert painted(sheet)(sheet.panels[0].projected.anchors[0]).min() < 0.9


@pytest.mark.parametrize(("name", "start"), [("m.PNG", b"\x89PNG"), ("m.svg", b"<?xml"), ("m.pdf", b"%PDF")])
def test_it_is_saved_by_extension_and_a_title_is_never_read_as_tex(tmp_path, name, start):
    sheet = drawn("rate", title="$\\nonsense{$ --> <b>\x00")
    sheet.save(tmp_path / name, dpi=40)
    assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(Refusal, match="already exists"):
        sheet.save(tmp_path / name)


def test_without_matplotlib_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(Refusal, match="extra `maps`"):
        drawn("rate")


def test_a_map_carries_the_run_s_notes():
    coded = layer([(0, 1), (1, 2), (2, 3)], pop=[5, -666666666, 7])
    assert any("read as missing" in note for note in plan("pop", coded, declare={"pop": "extensive"}).map().notes)


def test_few_values_are_keyed_one_by_one_and_strata_in_words():
    strips = layer([(x, x + 1) for x in range(7)], dose=[5, 20, 100, 5, 20, 100, NA])
    wants = ["dose", "strata(dose, [10, 50])"]
    doses, strata = plan(wants, strips, declare={"dose": "intensive"}).map().panels
    assert doses.key.labels == ["5", "20", "100"] and strata.key.labels == ["under 10", "10 to 50", "50 or more"]
    for panel in (doses, strata):
        assert panel.key.classes_of(panel.values).tolist() == [0, 1, 2, 0, 1, 2, -1]


def test_aspect_is_refused_with_questions_that_can_be_drawn(tmp_path):
    grid = {"height": 8, "width": 8, "crs": 28992, "transform": rasterio.Affine(40, 0, 180_000, 0, -40, 330_000)}
    with rasterio.open(dem := tmp_path / "dem.tif", "w", count=1, dtype="float64", **grid) as file:
        file.write(np.random.default_rng(0).random((8, 8)), 1)
    with pytest.raises(Refusal) as raised:
        plan("aspect(dem)", dem).map()
    assert len(plan(raised.value.fixes[0].split("'")[1::2], dem).map().panels) == 2
