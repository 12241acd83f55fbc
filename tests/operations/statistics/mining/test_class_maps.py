import numpy as np

from toys import NA, close


def test_coincidence_by_area_and_by_people(field):
    maps = field(a=list("xxxyy"), b=list("xxyyz"), pop=[1, 1, 1, 1, 6])
    found = maps.ask("coincidence(a, b)")
    assert list(found.z) == [100, 100, 0, 100, 0]
    assert [row[0] for row in found.table] == ["x", "y", "% same"]
    assert np.array([row[1:] for row in found.table]) == close(
        np.array([[2, 1, 0, 200 / 3], [0, 1, 1, 50], [100, 50, 0, 60]])
    )
    assert maps.ask("coincidence(a, b)", on="whole").z == close([60])
    assert maps.ask("coincidence(a, b, of=pop)", on="whole").z == close([30])


def test_a_number_and_its_text_are_one_class(field):
    maps = field(a=[1.0, 2.0, 2.0], b=["1", "2", "1"])
    assert list(maps.ask("coincidence(a, b)", a="nominal").z) == [100, 100, 0]


def test_proximal_alignment(field):
    maps = field(a=list("xxyyyy"), b=list("yxxxyz"))
    found = maps.ask("alignment(a, b)")
    assert list(found.z) == close([2, 0, 1, 2, 0, NA], rel=1e-5) and "has no z" in found.notes
    assert list(maps.ask("alignment(a, b, x)").z) == close([NA, 0, 1, 2, NA, NA], rel=1e-5)
    whole = maps.ask("alignment(a, b, x)", on="whole")
    assert [*whole.z, *whole.agreeing, *whole.farthest] == close([1, 100 / 3, 2], rel=1e-5)
    assert maps.refusal("alignment(a, b, z)").code == "unknown-class"
