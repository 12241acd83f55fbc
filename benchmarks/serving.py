"""Planning requests through the servers: the first call, warm calls, and requests a second.

    python benchmarks/serving.py SOURCE TARGET COLUMN

COLUMN is an amount. No question is asked twice, so a warm call reuses open layers and overlays, but no plan.
The servers' root is the folder that holds both files.
"""

import asyncio
import itertools
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests
from mcp import Client, StdioServerParameters

from tensity.planner import plan

CALLS, CLIENTS = 200, 8
source, target, column = str(Path(sys.argv[1]).resolve()), str(Path(sys.argv[2]).resolve()), sys.argv[3]
ROOT = os.path.commonpath([Path(source).parent, Path(target).parent])
SERVE = ["-m", "tensity.interfaces", "serve"]
factors = itertools.count(2)


def question():
    wants = [f"answer = {next(factors)} * `{column}` per km2"]
    return {"wants": wants, "sources": [source], "on": target, "declare": {column: "extensive"}}


def milliseconds(call):
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)


def report(name, call, afresh):
    first = milliseconds(call)
    warm = sorted(milliseconds(call) for _ in range(CALLS))
    with ThreadPoolExecutor(CLIENTS) as clients:
        rounds = [milliseconds(lambda: list(clients.map(lambda _: call(), range(CALLS)))) for _ in range(2)]
    median = statistics.median(warm)
    print(
        f"{name}: first call {first:,.0f} ms; warm median {median:.1f} ms ({afresh / median:.0f} times as fast as "
        f"afresh), 95th percentile {warm[CALLS * 95 // 100]:.1f} ms; {1000 * CALLS / rounds[-1]:.0f} requests a second "
        f"from {CLIENTS} clients"
    )


def over_ogc(afresh):
    command = [sys.executable, *SERVE, "ogc", "--root", ROOT, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = f"{server.stdout.readline().split()[-1]}/processes/plan/execution"
            session = requests.Session()
            report("ogc", lambda: session.post(url, json={"inputs": question()}).raise_for_status(), afresh)
        finally:
            server.terminate()


async def over_mcp(afresh):
    async with Client(StdioServerParameters(command=sys.executable, args=[*SERVE, "mcp", "--root", ROOT])) as client:
        loop = asyncio.get_running_loop()

        def call():
            result = asyncio.run_coroutine_threadsafe(client.call_tool("plan", question()), loop).result()
            assert not result.is_error, result.content

        await asyncio.to_thread(report, "mcp", call, afresh)


afresh = min(milliseconds(lambda: plan(**question()).as_dict()) for _ in range(3))
print(f"afresh, in Python with everything imported: {afresh:,.0f} ms")
over_ogc(afresh)
asyncio.run(over_mcp(afresh))
