import pytest
import shapely

from tensity.planner import ask, plan
from tensity.planner.explaining.methods import methods_paragraph
from tensity.planner.pictures.words import unit_of
from toys import answer, close, layer, refusal

ZINC, POP = {"zinc": "intensive"}, {"pop": "extensive", "loss": "extensive"}
HALVES, WHOLE = layer([(0, 2), (2, 8)]), layer([(0, 8)])
CITY = {"fires": layer(shapely.points([1, 3, 4], 0.5), loss=[1, 2, 4]), "tracts": HALVES.assign(pop=[10, 100])}


@pytest.mark.parametrize("want", ["zinc", "1.8 * zinc + 32"])
def test_the_block_means_of_a_field_move_on_as_means_over_area(cores, want):
    blocks = ask(f"z = {want}", cores, HALVES, declare=ZINC, method="kriging")
    assert answer("z", blocks, WHOLE, {}) == close([(blocks.z[0] + 3 * blocks.z[1]) / 4])


def test_density_and_slope_carry_their_units(dem):
    for planned, label, legend in (
        (plan("x = density(fires, bandwidth='1km')", CITY, HALVES), "intensive per km2", "count(fires) per km²"),
        (plan("x = slope(elevation)", dem, HALVES), "intensive per area in degrees", "slope (degrees)"),
    ):
        assert planned.run().attrs["tensity"]["labels"]["x"]["is"] == label
        assert unit_of(planned.routes[0].reading.goal.quantity, {}) == legend


@pytest.mark.parametrize(("want", "expected"), [("fires per pop", [0.1, 0.02]), ("loss per pop", [0.1, 0.06])])
def test_with_no_target_events_are_summed_in_the_one_layer_of_regions(want, expected):
    assert answer(want, CITY, None, POP) == close(expected)


def test_with_no_target_a_rate_of_regions_is_still_read_at_the_points():
    assert len(ask(["loss", "pop per km2"], CITY, declare=POP)) == 3


def test_an_amount_of_regions_asked_at_points_names_the_regions():
    assert "--on tracts" in str(refusal("pop", CITY, CITY["fires"], POP))


@pytest.mark.parametrize(
    ("method", "words"), [("kriging", "by ordinary kriging. The variogram"), ("blend", "a weighted mean of")]
)
def test_the_methods_paragraph_tells_of_a_field_in_sentences(cores, method, words):
    text = methods_paragraph(plan("zinc", cores, HALVES, declare=ZINC, method=method))
    assert words in text
    assert "from 60 samples" in text
    assert "root mean square error of" in text
    assert not [part for part in ("Σ", "∫", "Evidence", "Kriging", "taken through") if part in text]
