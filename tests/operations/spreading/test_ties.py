import numpy as np
import pytest

from tensity.operations.spreading.families import Family, families
from tensity.operations.spreading.reconciling import reconciled


def test_parts_join_their_whole_and_areas_do_not(town):
    area, random = town.source.area, np.random.default_rng(0)
    amounts = town.amounts | {"land_m2": area * 1e6, "land_km2": area}
    found = families(amounts, area)
    assert found["poor"] == Family("pop", ("men", "poor", "women"))
    assert found["land_m2"].lead != "pop" != found["land_km2"].lead

    jobs = random.permutation(town.amounts["pop"])
    assert families({"pop": town.amounts["pop"], "jobs": jobs}, area)["jobs"] == Family("jobs", ())


def test_a_balance_joins_its_terms(town):
    born, died = np.random.default_rng(0).lognormal(3, 1.5, (2, 90))
    found = families({"born": born, "died": died, "growth": born - died}, town.source.area)
    assert len(set(found.values())) == 1


def test_a_small_column_does_not_tie_hectares_to_people(town):
    area, random = town.source.area, np.random.default_rng(0)
    water = random.uniform(0, 20, 90)
    amounts = {"land": 100 * area - water, "water": water, "ground": 100 * area}
    found = families(town.amounts | amounts | {"schools": town.amounts["pop"] / 20}, area)
    assert found["land"] == Family("ground", ("land", "water"))
    assert found["pop"].lead == "pop"


def test_a_larger_amount_in_another_unit_does_not_lead(town):
    assert families(town.amounts | {"income": 30_000 * town.amounts["pop"]}, town.source.area)["income"].lead == "pop"


def test_wild_shares_are_brought_to_keep_crossing_sums():
    random = np.random.default_rng(0)
    table = random.poisson(random.lognormal(2, 2, (60, 2, 2))).astype(float)
    values = np.column_stack([table.sum(axis=(1, 2)), table.sum(axis=1), table.sum(axis=2), table[:, 0, 0]])
    source = np.repeat(np.arange(60), 5)
    shares = random.dirichlet(np.ones(5), (60, 6)).transpose(0, 2, 1).reshape(300, 6)
    agreed = reconciled(source, values, shares)
    pop, young, old, men, women, young_men = (agreed * values[source]).T
    np.testing.assert_allclose([young + old, men + women], [pop, pop], rtol=1e-9)
    assert (young_men <= np.minimum(young, men) + 1e-9).all()
    np.testing.assert_allclose(agreed.reshape(60, 5, 6).sum(axis=1), 1)
    np.testing.assert_allclose(agreed[:, 0], shares[:, 0])
    assert np.abs(agreed[:, 1] - shares[:, 0]).mean() > 0.005


@pytest.mark.parametrize(
    "other",
    [
        lambda area, pop, random: 1e6 * area * np.where(np.arange(90) % 5, 1, 0.3),
        lambda area, pop, random: 1e6 * area * random.uniform(0.1, 0.9, 90),
        lambda area, pop, random: random.gamma(2, 1e7, 90),
        lambda area, pop, random: random.uniform(1, 3, 90) * 40 * pop.mean(),
        lambda area, pop, random: pop * random.lognormal(10, 0.2, 90),
    ],
    ids=["land", "farmland", "subsidy", "megawatt hours", "income"],
)
def test_a_larger_column_does_not_take_over(town, other):
    pop, random = town.amounts["pop"].astype(float), np.random.default_rng(0)
    amounts = {"pop": pop, "other": other(town.source.area, pop, random)}
    assert families(amounts, town.source.area)["pop"].lead == "pop"
    found = families(amounts | {"deaths": random.poisson(pop / 5000).astype(float)}, town.source.area)
    assert found["pop"].lead == found["deaths"].lead == "pop"


def test_people_are_no_part_of_hectares(town):
    area = town.source.area
    pop = area * np.random.default_rng(0).uniform(5, 60, 90)
    assert families({"pop": pop, "hectares": 100 * area}, area)["pop"] == Family("pop", ())
