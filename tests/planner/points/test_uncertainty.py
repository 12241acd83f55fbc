import numpy as np
import pytest
import shapely

from tensity.planner import ask
from toys import close, layer

FIRES = layer(shapely.points([0.2, 0.4, 1.2, 2.5, 2.6, 2.7], 0.5))
TRACTS = layer([(0, 2), (2, 4)], pop=[400, 1000], pop_moe=[40, 50])
WARDS = layer([(0, 1), (1, 3), (3, 4)])
DECLARE = {"pop": "extensive", "pop_moe": "margin of pop"}


def mixed(want):
    wants = [f"x = {want}", "pop", "fires"]
    return ask(wants, {"fires": FIRES, "tracts": TRACTS}, WARDS, declare=DECLARE, method="area", interval=0.5)


def test_a_rate_of_events_has_the_interval_and_margin_of_its_base():
    found = mixed("1000 * fires per pop")
    assert (found.pop_low < found.pop_high).all()
    assert found.x_low.tolist() == close((1000 * found.fires / found.pop_high).tolist())
    assert found.x_high.tolist() == close((1000 * found.fires / found.pop_low).tolist())
    assert found.x_moe.tolist() == pytest.approx((found.x * found.pop_moe / found["pop"]).tolist(), rel=1e-4)


def test_a_difference_with_events_has_the_interval_of_the_other_amount():
    found = mixed("pop - fires")
    assert found.x_high.tolist() == close((found.pop_high - found.fires).tolist())


@pytest.fixture(scope="module")
def half_mapped(sites):
    places = sites[0].copy()
    places.loc[::2, "height"] = np.nan
    return places


def test_similarity_claims_nothing_where_a_covariate_was_filled_in(cores, half_mapped):
    found = ask("zinc", cores, half_mapped, declare={"zinc": "intensive"}, method="ipsm")
    assert (found.zinc_uncertainty[::2] == 1).all()
    assert found.zinc_uncertainty[1::2].median() < 0.1


def test_the_next_samples_are_not_chosen_by_a_covariate_that_was_filled_in(cores, half_mapped):
    found = ask("next = sample_next(zinc, 10)", cores, half_mapped, declare={"zinc": "intensive"})
    assert found.next[::2].isna().all()
    assert found.next[1::2].notna().any()
    assert (found.next_uncertainty[::2] == 1).all()
