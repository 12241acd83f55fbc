import numpy as np
from scipy.cluster.vq import vq
from scipy.stats import zscore

from toys import NA, close


def test_clusters_and_their_summary_by_hand(field):
    found = field(a=[10, 1, 3, NA, 12, 20, 22], b=[5e6, 1e6, 1e6, 0, 5e6, 1e6, 1e6]).ask("cluster(a, b, k=3)")
    assert [*found.z[:3], *found.z[4:]] == [2, 1, 1, 2, 3, 3] and np.isnan(found.distance[3])
    assert found.table[0] == [1, "a", 2, 2, 1, 1, 2, 3]
    assert found.distance[0] == close(1 / np.std([10, 1, 3, 12, 20, 22]))
    assert found.figures[0]["series"][0]["y"][0] == [1, 1.5, 2, 2.5, 3]


def test_no_region_would_change_cluster(noisy):
    labels, points = noisy.ask("cluster(a, b, c, k=7)").z, zscore(noisy.cells[["a", "b", "c"]].to_numpy())
    centres = np.array([points[labels == number].mean(axis=0) for number in range(1, 8)])
    assert (vq(points, centres)[0] + 1 == labels).all()


def test_units_and_row_order_change_nothing(noisy):
    labels = noisy.ask("cluster(a, b, c, k=5)").z
    noisy.cells = noisy.cells[::-1]
    assert (noisy.ask("cluster(a, 1000 * b, c, k=5)").z[::-1] == labels).all()


def test_more_clusters_than_different_regions(field):
    assert "k=2" in field(a=[1, 1, 2, 2]).refusal("cluster(a, k=3)", on="grid:500m").fixes[0]
