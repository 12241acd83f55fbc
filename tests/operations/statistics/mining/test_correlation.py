import numpy as np
import pytest
import shapely

from tensity.operations.statistics.mining import windows
from toys import NA, close


@pytest.mark.parametrize("setting", ["reach='5km'", "window=25", "window=6"])
def test_each_window_gives_numpys_r(noisy, setting):
    a, b = noisy.cells["a"].to_numpy(), noisy.cells["b"].to_numpy()
    xy = shapely.get_coordinates(noisy.cells.centroid) / 1000
    apart = np.linalg.norm(xy[:, None] - xy, axis=2)
    reach = np.sort(apart)[:, [int(setting[7:]) - 1]] if "window" in setting else 5
    inside = apart <= reach + 1e-9
    assert "window" in setting or inside.sum(axis=1).max() == 81  # Berry's window of five cells' reach.
    expected = [np.corrcoef(a[each], b[each])[0, 1] for each in inside]
    assert list(noisy.ask(f"local_correlation(a, b, {setting})").z) == close(expected)
    assert noisy.ask(f"local_correlation(a, b, {setting})", on="whole").z == close([np.mean(expected)])


def test_a_window_without_variation_has_no_correlation(field):
    maps = field(a=[0.3, 0.1 + 0.2, 0.3, 0.3, 1.3, 2.3], b=[1, 2, 3, 4, 3, 2])
    assert list(maps.ask("local_correlation(a, b, window=3)").z) == close([NA, NA, NA, -0.5, -1, -1])


def test_windows_on_a_fine_grid_span_several_sources(noisy):
    own, cut = noisy.ask("local_correlation(a, b, window=9)"), noisy.ask("local_correlation(a, b)", on="grid:250m")
    assert "Windows hold 144 regions" in cut.notes
    assert cut.z.mean() == pytest.approx(own.z.mean(), abs=0.03)


def test_too_much_work_is_refused(noisy, monkeypatch):
    monkeypatch.setattr(windows, "MOST_PAIRS", 1000)
    assert noisy.refusal("local_correlation(a, b, reach='4km')").code == "too-large"
