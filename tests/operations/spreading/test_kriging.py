import numpy as np
import pytest

from tensity.catalog.geometry.atlas import Atlas
from tensity.catalog.refusal import Refusal
from tensity.operations.spreading import Kriging


@pytest.fixture(scope="module")
def brownian(town):
    """Turns white noise into a surface whose variogram is h to the power 1."""
    return np.linalg.cholesky(200 - np.hypot(town.x[:, None] - town.x, town.y[:, None] - town.y))


@pytest.mark.parametrize("form", ["gaussian", "binomial", "poisson"])
def test_estimates_beat_copying_and_standard_errors_fit(town, layer_of, brownian, form):
    random, atlas = np.random.default_rng(0), Atlas()
    surface = brownian @ random.normal(size=1600)
    risk = 0.4 + (surface - surface.mean()) / 60
    values = {"gaussian": surface, "binomial": random.binomial(50, risk), "poisson": random.poisson(50 * risk)}[form]
    blocks, base = layer_of("blocks", town.blocks), 1 if form == "gaussian" else 50
    tables = [atlas.overlay(blocks, layer) for layer in (town.source, town.target)]
    known, truth = (table.per_target(values[table.source]) / table.per_target() / base for table in tables)
    trials = base * tables[0].per_target()

    kriging = (
        Kriging(town.source, known, form) if form == "gaussian" else Kriging(town.source, known * trials, form, trials)
    )
    pieces = atlas.pieces(town.source, town.target)
    estimate, error = kriging.on(atlas, town.target, pieces)
    copied = pieces.per_target(known[pieces.source] * pieces.cover)
    assert np.abs(estimate - truth).mean() < 0.95 * np.abs(copied - truth).mean()
    assert 0.7 < np.std((estimate - truth)[error > 0] / error[error > 0]) < 1.4

    same, none = kriging.on(atlas, town.source, atlas.pieces(town.source, town.source))
    np.testing.assert_allclose(same, known)
    assert not none.any()


def test_what_is_no_count_is_refused(town):
    with pytest.raises(Refusal, match="negative"):
        Kriging(town.source, -town.amounts["pop"], "poisson")
    with pytest.raises(Refusal, match="exceed"):
        Kriging(town.source, town.amounts["pop"], "binomial", town.amounts["men"])
    with pytest.raises(Refusal, match="at least 3"):
        Kriging(town.source, np.full(90, np.nan), "gaussian")
