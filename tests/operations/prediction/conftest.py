import numpy as np
import pytest

from tensity.operations.prediction.samples import Samples


@pytest.fixture(scope="session")
def survey():
    """150 samples of a field with a pattern of its own, a numeric covariate, a class and a covariate of no use."""
    random = np.random.default_rng(1)
    xy = random.random((150, 2)) * 1000
    wet, soil = random.normal(size=150), (xy[:, 1] > 500).astype(int)
    values = 200 + 10 * np.sin(xy[:, 0] / 120) + 6 * wet + 15 * soil + random.normal(size=150)
    return Samples(xy, {"wet": wet, "soil": soil, "noise": random.normal(size=150)}, values=values)
