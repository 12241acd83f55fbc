from pathlib import Path

from tensity.planner.explaining.advice import advice
from tensity.planner.explaining.reference import reference_page
from toys import layer

DECLARE = {"pop": "extensive", "rate": "intensive per pop", "loose": "intensive per cars", "income": "order_statistic"}
TRACTS = layer([(0, 1), (1, 2)], pop=[1, 2], rate=[0.1, 0.2], loose=[0.1, 0.2], income=[5, 6], code=[1, 2])


def test_the_reference_page_is_current():
    page = (Path(__file__).parents[3] / "docs" / "operations.md").read_text(encoding="utf-8")
    assert page == reference_page() + "\n", "Run: tensity operations --markdown > docs/operations.md"


def suited(operation):
    return [each["column"] for each in advice(TRACTS, operation, declare=DECLARE | {"code": "identifier"})["columns"]]


def test_an_operation_is_offered_the_columns_of_its_type():
    assert suited("mereosum") == suited("proportionalSymbols") == ["pop"]
    assert suited("weightedAverage") == ["rate"]
    assert suited("add") == ["pop", "rate", "loose"]
    assert suited("choropleth") == ["rate", "loose", "income"]


def test_a_column_is_offered_its_operations_and_maps():
    columns = {each["column"]: each for each in advice(TRACTS, declare=DECLARE | {"code": "identifier"})["columns"]}
    assert columns["pop"]["maps"] == ["proportionalSymbols"] and "extensify" not in columns["pop"]["operations"]
    assert "base" in columns["loose"]["note"]
    assert not {"mereoSum", "interpolate", "add", "margin"} & {*columns["code"]["operations"]}
