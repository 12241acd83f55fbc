import libpysal.examples
import pytest

from tensity.catalog import describe


@pytest.mark.parametrize(
    ("file", "column", "expected"),
    [
        ("sids2.shp", "BIR74", ("extensive", None, None)),
        ("sids2.shp", "SIDR74", ("intensive", "BIR74", 1000)),
        ("stl_hom.shp", "HR8488", ("intensive", "PO8488", 100_000)),
        ("G_utm.shp", "PctPov", ("intensive", None, 100)),
    ],
)
def test_libpysal_examples(file, column, expected):
    found = next(each for each in describe(libpysal.examples.get_path(file)).attributes if each.name == column)
    assert found.settled
    assert (found.kind, found.per if found.per_settled else None, found.scale) == expected
