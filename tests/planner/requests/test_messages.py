import base64
import json

import pandas as pd
import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator, ValidationError

from messaging import ANSWER, EXAMPLES, QUESTION, code, populations, published, valid
from tensity.interfaces.cli import main
from tensity.planner.requests.actions import ACTIONS
from tensity.planner.requests.messages import MOST_BYTES, answer, encode
from tensity.planner.requests.schemas import SCHEMAS
from toys import NA, layer

FLAGS = ["--from", "tracts.geojson", "--on", "wards.geojson", "--declare", "population=extensive"]
FIELDS = {"files": {}, "inspect": {"file": "tracts.geojson"}, "check": {"chain": "ERA -> mereoSum"}}


def ask(command, **fields):
    return json.loads(encode(answer({"command": command, **fields})))


def tensity(*arguments, given=None, status=0):
    done = CliRunner().invoke(main, arguments, input=given, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_published_schemas_are_current(name):
    Draft202012Validator.check_schema(published(name))
    assert tensity("schema", name) == published(name), "Run: tensity schema --all -o docs/schemas --overwrite"


@pytest.mark.parametrize("command", ACTIONS)
def test_each_request_and_its_reply_fit_the_schemas(command, root):
    request = valid({"command": command, **FIELDS.get(command, QUESTION)}, "request")
    reply = valid(tensity("request", given=json.dumps(request)), "reply", ACTIONS[command].reply.__name__)
    assert "refusal" not in valid(reply, "reply")


@pytest.mark.parametrize(
    ("arguments", "definition", "status"),
    [
        (["inspect", "tracts.geojson"], "InspectReply", 0),
        (["plan", "population", *FLAGS], "PlanReply", 0),
        (["explain", "population", *FLAGS], "ExplainReply", 0),
        (["check", "population -> choropleth", *FLAGS], "CheckReply", 3),
        (["run", "population", *FLAGS], "RunReply", 0),
        (["run", "population", *FLAGS, "-o", "out.csv"], "RunReply", 0),
        (["run", "cars", *FLAGS], "Refused", 3),
    ],
)
def test_the_command_line_replies_in_the_same_schemas(arguments, definition, status, root):
    reply = valid(tensity(*arguments, "--json", status=status), "reply", definition)
    with pytest.raises(ValidationError):
        valid(reply, "reply", "FilesReply")


def test_the_example_request_gives_the_numbers_worked_out_by_hand(root):
    valid(json.loads((EXAMPLES / "request.json").read_text()), "request")
    reply = tensity("request", str(EXAMPLES / "request.json"))
    assert populations(reply) == ANSWER
    assert reply["table"][0]["share"] == pytest.approx(100 * 550 / 2500)


def test_a_saved_workflow_fits_its_schema_and_runs_by_path_or_inline(root):
    assert ask("plan", **QUESTION, output="w.json")["output"] == "w.json"
    workflow = valid(json.loads((root / "w.json").read_text()), "workflow")
    assert populations(ask("run", workflow="w.json")) == populations(ask("run", workflow=workflow)) == ANSWER
    assert ask("check", workflow="w.json")["ok"]
    assert not ask("check", workflow="w.json", declare={"population": "intensive per area"})["ok"]
    assert code(ask("plan", **QUESTION, output="w.json")) == "output-exists"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"command": "rnu"}, "Did you mean run?"),
        ({"command": None}, "no `command`"),
        ({"want": ["population"]}, "Did you mean wants?"),
        ({"from": ["tracts.geojson"]}, "Did you mean sources?"),
        ({"wants": 7}, "`wants`"),
        ({"sources": [7]}, "`sources`"),
        ({"declare": 5}, "`declare`"),
        ({"missing": "zero"}, "'keep' or 'skip'"),
        ({"rows": -1}, "`rows`"),
        ({"command": "plan", "output": "tracts.py"}, "`output`"),
        ({"workflow": {"format": "tensity-workflow"}}, "`workflow.version`"),
    ],
)
def test_the_schema_and_the_product_refuse_the_same_mistakes(change, named, root):
    request = {"command": "run", **QUESTION} | change
    with pytest.raises(ValidationError):
        valid(request, "request")
    reply = tensity("request", given=json.dumps(request), status=3)
    assert code(reply) == "bad-request"
    assert named in " ".join([reply["refusal"]["cause"], *reply["refusal"]["fixes"]])


def test_a_request_is_a_question_or_a_workflow(root):
    assert "give `wants` and `sources`" in ask("run", wants=["population"])["refusal"]["cause"]
    assert "`missing` has no place" in ask("run", workflow="w.json", missing="skip")["refusal"]["cause"]


def test_what_is_no_request_is_refused_as_data():
    for given in (b"", b"[]", b"\xff{", b"[" * 9999):
        assert code(tensity("request", given=given, status=3)) == "bad-request"
    assert code(tensity("request", given=b" " * (MOST_BYTES + 1), status=3)) == "too-large"


def test_a_byte_order_mark_and_nulls_change_nothing(root):
    request = {"command": "run", **QUESTION, "crs": None, "output": None}
    assert populations(tensity("request", given=json.dumps(request).encode("utf-8-sig"))) == ANSWER


def test_rows_come_as_asked(root):
    assert "table" not in ask("run", **QUESTION, output="a.csv")
    reply = ask("run", **QUESTION, output="b.csv", rows=1)
    assert (reply["rows"], populations(reply)) == (2, ANSWER[:1])
    west = ask("run", **QUESTION, form="geojson")["geojson"]["features"][0]
    assert west["properties"]["population"] == pytest.approx(ANSWER[0])
    assert west["geometry"]["coordinates"][0][0] == pytest.approx([9.7, 51.9], abs=0.1)


def test_geojson_keeps_dates_blanks_and_rows_without_a_shape(root):
    days = pd.to_datetime(["2020-03-01", None])
    layer([(0, 3), None], opened=days, seats=pd.array([3, None], "Int64")).to_parquet(root / "odd.parquet")
    reply = json.loads(encode(ask("run", **QUESTION | {"on": "odd.parquet"}, form="geojson")))
    first, second = reply["geojson"]["features"]
    assert first["properties"]["opened"].startswith("2020-03-01") and first["properties"]["seats"] == 3
    assert second["geometry"] is second["properties"]["opened"] is second["properties"]["seats"] is None


def test_a_crosswalks_targets_are_features_without_a_shape(root):
    (root / "people.csv").write_text("tract,population\nT1,10\nT2,30\n")
    (root / "lookup.csv").write_text("tract,ward\nT1,W1\nT2,W1\n")
    question = {"wants": "population", "sources": "people.csv", "via": "lookup.csv", "declare": "population=extensive"}
    [feature] = ask("run", **question, form="geojson")["geojson"]["features"]
    assert (feature["geometry"], feature["properties"]["population"]) == (None, 40)


def test_a_missing_value_is_null(root):
    layer([(0, 3), (3, 6)], population=[5, NA], poor=[1, 1]).to_file(root / "tracts.geojson")
    assert [row["population"] for row in ask("run", **QUESTION)["table"]] == [pytest.approx(5), None]


def test_every_reply_is_strict_json_in_utf8():
    assert encode({"a": [NA, float("inf")], "name": "café \udce9"}).decode() == '{"a":[null,null],"name":"café ?"}'


def test_files_and_columns_can_be_found(root):
    assert [file["address"] for file in ask("files")["files"]] == ["tracts.geojson", "wards.geojson"]
    assert [each["name"] for each in ask("inspect", file="tracts.geojson", match="POO")["attributes"]] == ["poor"]


def test_a_map_is_in_the_reply_or_in_a_file(root):
    assert base64.b64decode(ask("map", **QUESTION)["png"]).startswith(b"\x89PNG")
    assert ask("map", **QUESTION, output="map.svg")["png"] is None
    assert "<svg" in (root / "map.svg").read_text(encoding="utf-8")
