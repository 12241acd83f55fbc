import geopandas as gpd
import numpy as np
import pytest
import shapely

from tensity.catalog.data.layers import Layer
from tensity.catalog.geometry.atlas import Atlas
from tensity.operations.spreading import Ancillary, Chooser

CORNER = np.array([500_000, 5_000_000])


def layer_of(name, shapes, **columns):
    """From coordinates in km."""
    shapes = shapely.transform(np.array(shapes), lambda xy: 1000 * xy + CORNER)
    return Layer(name, gpd.GeoDataFrame(columns, geometry=shapes, crs=32631))


class Town:
    """A square of 40 × 40 blocks whose people are known, and zonings of it."""

    def __init__(self):
        random = np.random.default_rng(1)
        self.x, self.y = np.mgrid[:40, :40].reshape(2, -1)
        self.blocks = shapely.box(self.x, self.y, self.x + 1, self.y + 1)
        hills = np.exp(2 * np.sin(self.x / 6) * np.cos(self.y / 7))
        self.homes = random.poisson(40 * hills * random.lognormal(0, 0.5, 1600)).astype(float)
        pop = random.poisson(2.3 * self.homes)
        poor = random.binomial(pop, 1 / (1 + np.exp(4 * np.sin(self.x / 8 + self.y / 9))))
        men = random.binomial(pop, 0.3 + self.x / 100)
        self.people = {"pop": pop, "poor": poor, "men": men, "women": pop - men}
        self.source, self.amounts = self.zoning("tracts", 90, seed=2)
        self.target, self.truth = self.zoning("wards", 130, seed=3)
        self.by_homes = Ancillary("blocks", layer_of("blocks", self.blocks), {"homes": self.homes})

    def zoning(self, name, count, seed):
        seeds = np.random.default_rng(seed).choice(1600, count, replace=False)
        zone = np.hypot(self.x[:, None] - self.x[seeds], self.y[:, None] - self.y[seeds]).argmin(axis=1)
        shapes = [shapely.coverage_union_all(self.blocks[zone == at]) for at in range(count)]
        return layer_of(name, shapes), {key: np.bincount(zone, values) for key, values in self.people.items()}

    def chooser(self, *ancillaries, **amounts):
        return Chooser(Atlas(), self.source, self.amounts | amounts, ancillaries)

    def error(self, chooser, method="auto", column="pop"):
        return np.abs(move(chooser, column, self.target, method) - self.truth[column]).sum() / self.truth[column].sum()


def move(chooser, column, target, method="auto"):
    pieces = chooser.atlas.pieces(chooser.layer, target)
    spread = chooser.spread(column, chooser.choose(column, method).parameters)
    return pieces.per_target(chooser.amounts[column][pieces.source] * spread.shares(chooser.atlas, target, pieces))


@pytest.fixture(scope="session")
def town():
    return Town()


@pytest.fixture(name="layer_of")
def layer_of_fixture():
    return layer_of


@pytest.fixture(name="move")
def move_fixture():
    return move
