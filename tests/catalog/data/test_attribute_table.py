import pandas as pd
import pytest

from tensity.catalog.data.attribute_table import AttributeTable

NUMBERS = {"kids1_5": [1, 2], "width": [3, 4], "economy": [5, 6]}


@pytest.mark.parametrize(
    ("columns", "naming"),
    [
        (NUMBERS, None),
        ({"place": ["a", "b"]} | NUMBERS, "place"),
        (NUMBERS | {"tractID": [7, 8]}, "tractID"),
        (NUMBERS | {"state_name": ["a", "a"], "id": [1, 2], "GEOID10": ["01", "02"]}, "GEOID10"),
        (NUMBERS | {"LSOA11CD": ["E1", "E2"], "LSOA11NM": ["a", "b"]}, "LSOA11NM"),
        (NUMBERS | {"names": [["a"], ["b"]], "wijknaam": ["a", "b"]}, "wijknaam"),
    ],
)
def test_the_column_that_names_rows(columns, naming):
    assert AttributeTable("t", pd.DataFrame(columns)).naming_column == naming
