import pytest

from tensity.catalog.data.sources import assume_decimal, open_sources
from tensity.catalog.refusal import Refusal

TABLES = {
    "unsettled": "code;n\nA;1.234\n",
    "also_unsettled": "code;n\nA;1,234\n",
    "settled": "code;n;rate\nA;1,234;0.5\n",
    "commas": "code,n\nA,1.234\n",
}


@pytest.fixture
def read(tmp_path):
    def read(names, *specs):
        for name in names:
            (tmp_path / f"{name}.csv").write_text(TABLES[name])
        layers = {layer.name: layer for layer in open_sources([tmp_path / f"{name}.csv" for name in names])}
        assume_decimal(layers, specs)
        return [layer.numbers("n").values[0] for layer in layers.values()]

    return read


def test_a_table_whose_cells_show_the_mark_is_read_by_them(read):
    assert read(["unsettled", "settled"], ",") == [1234, 1234]
    assert read(["settled"], "settled=,") == [1.234]


def test_each_table_may_have_its_own_mark(read):
    assert read(["unsettled", "also_unsettled"], "unsettled=,", "also_unsettled=.") == [1234, 1234]
    assert read(["unsettled", "also_unsettled"], "unsettled=,", ".") == [1234, 1234]
    with pytest.raises(Refusal, match=r"--decimal also_unsettled=\. to read it as 1234"):
        read(["unsettled", "also_unsettled"], "unsettled=,")


def test_a_comma_meant_for_another_table_does_not_misread_a_comma_separated_one(read):
    assert read(["commas"], ",") == [1234]
    assert read(["unsettled", "commas"], "unsettled=,") == [1234, 1.234]
    with pytest.raises(Refusal, match="--decimal commas="):
        read(["unsettled", "commas"], ",")


@pytest.mark.parametrize(
    ("specs", "message"), [([";"], "not a decimal mark"), ([".", ","], "both"), (["coma=,"], "Did you mean commas")]
)
def test_bad_marks(read, specs, message):
    with pytest.raises(Refusal, match=message):
        read(["commas"], *specs)
