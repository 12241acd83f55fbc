from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from messaging import new_root


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return new_root(tmp_path_factory.mktemp("served"))


@pytest.fixture(scope="module")
def listener():
    """A loopback server of our own, with its `url` and the `visits` that it has had."""

    class Handler(BaseHTTPRequestHandler):
        def handle(self):
            server.visits.append(self.rfile.readline())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.visits, server.url = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
