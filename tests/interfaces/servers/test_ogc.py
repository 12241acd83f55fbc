"""`tensity serve ogc`, through OWSLib on loopback."""

import json
import runpy
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
import requests
from click.testing import CliRunner
from owslib.ogcapi.processes import Processes
from pygeoapi.process.base import JobNotFoundError, ProcessorExecuteError
from pygeoapi.util import RequestedProcessExecutionMode

from messaging import ANSWER, EXAMPLES, QUESTION, code, populations
from tensity.interfaces.cli import main
from tensity.interfaces.servers.ogc import jobs, processes
from tensity.interfaces.servers.pool import Outcome
from tensity.planner import Refusal
from tensity.planner.requests.actions import ACTIONS
from tensity.planner.requests.schemas import served_schema


@pytest.fixture(scope="module")
def url(root):
    command = [sys.executable, "-m", "tensity.interfaces", "serve", "ogc", "--port", "0", "--workers", "1"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()
    assert server.returncode == 0


def post(url, **body):
    return requests.post(f"{url}/processes/run/execution", json=body, timeout=60)


def finished_job(url, inputs):
    client = Processes(url)
    assert client.execute("run", inputs, response="raw", async_=True)["status"] == "accepted"
    job, deadline = client.response_headers["Location"], time.monotonic() + 60
    while (status := requests.get(job).json())["status"] in ("accepted", "running") and time.monotonic() < deadline:
        time.sleep(0.02)
    return job, status


def test_the_processes_describe_their_inputs(url):
    assert url.startswith("http://127.0.0.1:")
    client = Processes(url)
    assert [process["id"] for process in client.processes()] == list(ACTIONS)
    assert list(client.process("run")["inputs"]) == list(served_schema(ACTIONS["run"])["properties"])
    assert "/processes/run/execution" in client.api()["paths"]
    assert not any("callback" in each for each in client.conformance()["conformsTo"])


def test_a_synchronous_job_answers_raw_or_as_a_document(url):
    client = Processes(url)
    assert populations(client.execute("run", QUESTION, response="raw")) == ANSWER
    qualified = QUESTION | {"declare": {"value": QUESTION["declare"]}, "on": {"value": "wards.geojson"}}
    assert populations(client.execute("run", qualified)["reply"]["value"]) == ANSWER


def test_an_asynchronous_job_is_polled_fetched_and_dismissed(url):
    job, status = finished_job(url, QUESTION)
    assert status["status"] == "successful"
    assert populations(requests.get(f"{job}/results", headers={"Accept": "text/html"}).json()) == ANSWER
    assert requests.get(f"{url}/jobs").json()["jobs"][0]["jobID"] == status["jobID"]
    assert requests.delete(job).json()["status"] == "dismissed"
    assert requests.get(f"{job}/results").status_code == 404


def test_a_refusal_keeps_its_fix_either_way(url):
    mistake = QUESTION | {"wants": ["populaton"]}
    with pytest.raises(RuntimeError) as raised:
        Processes(url).execute("run", mistake)
    job, status = finished_job(url, mistake)
    assert status["status"] == "failed"
    for reply in (json.loads(str(raised.value)), requests.get(f"{job}/results").json()):
        assert (code(reply), reply["refusal"]["fixes"]) == ("unknown-column", ["Did you mean population?"])


def test_no_link_is_followed(url, listener):
    assert code(post(url, inputs=QUESTION | {"on": {"href": listener.url}}).json()) == "not-local"
    assert code(post(url, inputs=QUESTION, subscriber={"successUri": listener.url}).json()) == "not-local"
    assert listener.visits == []


def test_a_web_page_cannot_use_the_server(url):
    assert requests.get(f"{url}/jobs", headers={"Host": "other.test"}).status_code == 403
    form = requests.post(f"{url}/processes/run/execution", data=json.dumps({"inputs": QUESTION}))
    assert form.status_code == 415


def test_bad_requests_among_good_ones_harm_nothing(url):
    cases = [
        ({"inputs": QUESTION}, 200),
        ({"inputs": []}, 400),
        ({"inputs": QUESTION | {"wants": 7}}, 400),
        ({"inputs": QUESTION | {"command": "files"}}, 400),
        ({"inputs": QUESTION, "response": []}, 400),
        ({"inputs": QUESTION, "outputs": {"other": {}}}, 400),
        ({"inputs": QUESTION | {"on": "../outside/wards.geojson"}}, 403),
        ({"inputs": QUESTION | {"on": "x" * 1_100_000}}, 413),
    ] * 3
    with ThreadPoolExecutor(12) as threads:
        responses = list(threads.map(lambda case: post(url, **case[0]), cases))
    assert [response.status_code for response in responses] == [status for _, status in cases]
    assert all(populations(each.json()) == ANSWER if each.ok else code(each.json()) for each in responses)
    for body in (b"[1]", b"{", b"\xff"):
        response = requests.post(f"{url}/processes/run/execution", body, headers={"Content-Type": "application/json"})
        assert code(response.json()) == "bad-request"


def test_a_port_in_use_is_refused(url):
    done = CliRunner().invoke(main, ["serve", "ogc", "--port", url.rpartition(":")[2]])
    assert (done.exit_code, "--port 0" in done.stderr) == (3, True)


def test_the_example_runs(url, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["ogc_client.py", url])
    runpy.run_path(str(EXAMPLES / "ogc_client.py"))
    assert capsys.readouterr().out.endswith("West 2500\nEast 3500\n")


class Held:
    """Stands in for the workers: it answers once it is let go."""

    def __init__(self, outcome):
        self.outcome, self.free = outcome, Event()

    def ask(self, *request):
        self.free.wait(10)
        return self.outcome


def test_only_so_many_jobs_wait_and_only_so_many_are_kept(root, monkeypatch):
    workers = Held(Outcome(None, b"{}"))
    for name, value in {"pool_for": lambda _: workers, "MOST_WAITING": 2, "MOST_KEPT": 3}.items():
        monkeypatch.setattr(jobs, name, value)
    processor = {"name": f"{processes.__name__}.TensityProcessor", "command": "files", "root": root}
    manager = jobs.Jobs({"name": "jobs", "workers": 1, "processes": {"files": {"processor": processor}}})
    first, _ = (manager.execute_process("files", {}, RequestedProcessExecutionMode.respond_async)[0] for _ in "12")
    with pytest.raises(Refusal, match="too much work"):
        manager.execute_process("files", {})
    workers.free.set()
    manager._queue.shutdown()
    for _ in range(3):
        manager.execute_process("files", {})
    assert manager.get_jobs()["numberMatched"] == 3
    with pytest.raises(JobNotFoundError):
        manager.get_job(first)


def test_under_another_job_manager_a_refusal_is_text(root, monkeypatch):
    workers = Held(Outcome(None, b'{"files": []}'))
    workers.free.set()
    monkeypatch.setattr(processes, "pool_for", lambda _: workers)
    processor = processes.TensityProcessor({"name": "files", "command": "files", "root": root})
    assert processor.execute({}) == ("application/json", {"files": []})
    workers.outcome = Outcome.of(Refusal("a-code", "A cause.", ["A fix."]))
    with pytest.raises(ProcessorExecuteError, match="A fix"):
        processor.execute({})
