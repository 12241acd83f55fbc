"""`tensity serve mcp`, through the `mcp` client on standard input and output."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from anyio.from_thread import start_blocking_portal
from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters

from messaging import ANSWER, EXAMPLES, QUESTION, code, populations, valid
from tensity.planner.requests.actions import ACTIONS
from toys import layer


@pytest.fixture(scope="module")
def session(root):
    arguments = ["-m", "tensity.interfaces", "serve", "mcp", "--workers", "1"]
    client = Client(StdioServerParameters(command=sys.executable, args=arguments, cwd=root))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield portal, client


@pytest.fixture
def call(session):
    portal, client = session
    return lambda tool, **arguments: portal.call(client.call_tool, tool, arguments)


def test_the_tools_describe_themselves(session):
    portal, client = session
    tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}
    assert list(tools) == list(ACTIONS)
    for tool in tools.values():
        Draft202012Validator.check_schema(tool.input_schema)
        assert tool.description
        assert all(field["description"] for field in tool.input_schema["properties"].values())
    Draft202012Validator(tools["run"].input_schema).validate(QUESTION)
    assert tools["inspect"].annotations.read_only_hint
    assert not tools["run"].annotations.read_only_hint


def test_an_agent_can_go_from_the_folder_to_the_answer(call, root):
    steps = [("files", {}), ("inspect", {"file": "tracts.geojson"}), ("plan", QUESTION), ("run", QUESTION)]
    for tool, arguments in steps:
        result = call(tool, **arguments)
        assert not result.is_error
        reply = valid(json.loads(result.content[0].text), "reply", ACTIONS[tool].reply.__name__)
        assert reply == result.structured_content
        assert len(result.content[0].text) < 1500
    assert populations(reply) == ANSWER


def test_an_agent_can_ask_why_and_have_its_own_chain_checked(call):
    explained = valid(call("explain", **QUESTION, trace="West").structured_content, "reply", "ExplainReply")
    assert all(word in explained["text"] for word in ("mereoDiv", "West", "1,500"))
    checked = call("check", chain="rate -> mereoSum", declare={"rate": "intensive per pop"}).structured_content
    assert not valid(checked, "reply", "CheckReply")["ok"]
    assert "pop" in checked["answers"][0]["repaired"]


def test_a_refusal_reaches_the_client_with_its_fix(call):
    result = call("run", **QUESTION | {"wants": ["populaton"]})
    assert result.is_error
    assert json.loads(result.content[0].text)["refusal"]["fixes"] == ["Did you mean population?"]
    assert code(call("run", **QUESTION | {"on": "../outside/wards.geojson"}).structured_content) == "outside-root"
    assert code(call("run", wants=7).structured_content) == code(call("fly").structured_content) == "bad-request"


def test_long_replies_are_cut_and_say_so(call, root):
    reply = call("run", **QUESTION | {"on": "grid:500m", "output": "grid.csv"}).structured_content
    assert len(reply["table"]) == 10 < reply["rows"] == len((root / "grid.csv").read_text().splitlines()) - 1
    layer([(0, 1)], **{f"name{number}": ["a"] for number in range(60)}).to_parquet(root / "wide.parquet")
    reply = call("inspect", file="wide.parquet").structured_content
    assert (len(reply["attributes"]), reply["left_out"]) == (50, "10 more attributes: use `match`")
    reply = call("run", wants="population", sources="tracts.geojson", on="wide.parquet").structured_content
    assert list(reply["table"][0])[-2:] == ["population", "coverage"]
    assert len(reply["table"][0]) < 10 and "more columns" in reply["left_out"]


def test_a_map_comes_as_a_picture(call):
    text, picture = call("map", **QUESTION).content
    assert "population" in text.text
    assert picture.mime_type == "image/png"


def test_calls_at_the_same_time_each_get_their_own_answer(call):
    def times(factor):
        return call("run", **QUESTION | {"wants": [f"x = {factor} * population"]}).structured_content["table"][0]["x"]

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(times, range(1, 9))) == pytest.approx([ANSWER[0] * factor for factor in range(1, 9)])


def test_a_signal_ends_the_server_while_its_input_is_open(root):
    line = [sys.executable, "-m", "tensity.interfaces", "serve", "mcp", "--workers", "1"]
    with subprocess.Popen(line, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert server.stdout.readline()
        server.terminate()
        assert server.wait(30) == 143


def test_the_example_runs():
    printed = subprocess.run([sys.executable, EXAMPLES / "mcp_client.py"], capture_output=True, text=True, check=True)
    assert printed.stdout.endswith("Did you mean population?\nWest 2500\nEast 3500\n")


def test_a_crash_of_the_server_is_no_success(tmp_path):
    script = "from tensity.interfaces.servers import mcp; from tensity.interfaces.cli import main; mcp._listen = None"
    serve = f"main(['serve', 'mcp', '--root', {str(tmp_path)!r}, '--workers', '1'])"
    done = subprocess.run([sys.executable, "-c", f"{script}; {serve}"], stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 1 and b"TypeError" in done.stderr
