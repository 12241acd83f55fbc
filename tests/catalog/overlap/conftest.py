import numpy as np
import pytest
import shapely

from tensity.catalog.overlap import effort


@pytest.fixture
def kernel(monkeypatch):
    """Use the compiled kernel however small the input."""
    for threshold in ("IF_RUNNING", "IF_CACHED", "IF_UNCOMPILED"):
        monkeypatch.setattr(effort, threshold, 0)


@pytest.fixture(params=["geos", "kernel"])
def either_way(request):
    if request.param == "kernel":
        request.getfixturevalue("kernel")


class Draw:
    """Seeded layers of awkward polygons, within about 100 units of the origin."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def blob(self, points, centre=(50, 50), radius=45):
        """A wiggly ring, which turns either way."""
        angle = np.linspace(0, 2 * np.pi, points, endpoint=False) * self.rng.choice([-1, 1])
        waves = 2 ** np.arange(1, 12)[:, None]
        wiggle = (np.sin(waves * angle + self.rng.uniform(0, 7, waves.shape)) / waves**0.7).sum(axis=0)
        reach = radius * (1 + wiggle / 4)
        return shapely.Polygon(np.column_stack([reach * np.cos(angle), reach * np.sin(angle)]) + centre)

    def blobs(self):
        return np.array([self.blob(self.rng.integers(3, 400), self.rng.uniform(0, 100, 2), 15) for _ in range(20)])

    def cells(self):
        """A tiling, so every border is shared."""
        sites = shapely.multipoints(self.rng.uniform(0, 100, (40, 2)))
        return shapely.clip_by_rect(shapely.get_parts(shapely.voronoi_polygons(sites)), 0, 0, 100, 100)

    def squares(self):
        """Unions of grid squares: holes, islands, touching corners and many vertical borders."""
        x, y = np.mgrid[0:100:5, 0:100:5].reshape(2, -1)
        group = self.rng.choice(4, len(x), p=[0.7, 0.1, 0.1, 0.1])
        return np.array([shapely.union_all(shapely.box(x, y, x + 5, y + 5)[group == k]) for k in range(4)])

    def scribbles(self):
        """Rings through lattice points: mostly invalid, with repeated points and spikes."""
        return shapely.polygons(10.0 * self.rng.integers(0, 11, (25, 6, 2)))

    def slivers(self):
        ends = self.rng.uniform(0, 100, (20, 2, 2))
        return shapely.polygons(np.concatenate([ends, ends[:, 1:] + 1e-3], axis=1))

    def rings(self):
        return np.array([blob.difference(blob.buffer(-3)) for blob in self.blobs()[:6]])


@pytest.fixture
def draw():
    return Draw(5)
