"""Configuring pygeoapi and starting it."""

from __future__ import annotations

import importlib
import ipaddress
import json
import logging
import os
import signal
import socket
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import waitress
from pygeoapi.api import processes
from pygeoapi.openapi import get_oas

from ....catalog.refusal import Refusal
from ....planner.requests.actions import ACTIONS, Data
from ....planner.requests.messages import MOST_BYTES
from ...terminal import echo
from ..limits import Limits
from .checks import install_checks
from .jobs import MOST_WAITING, Jobs
from .processes import TensityProcessor, pool_for

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}


def serve(limits: Limits, host: str, port: int, url: str | None) -> None:
    listener = _listen(host, port)
    address, port = ipaddress.ip_address(listener.getsockname()[0]), listener.getsockname()[1]
    name = socket.gethostname() if address.is_unspecified else f"[{host}]" if ":" in host else host
    url = (url or f"http://{name}:{port}").rstrip("/")
    if not url.startswith(("http://", "https://")):
        raise Refusal("bad-option", f"{url} is not an HTTP address.", ["Write: --url https://example.org/tensity"])
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with closing(pool_for(limits)):
        site = _pygeoapi(_configuration(limits, url))
        install_checks(site.APP, site.api_.manager, {*_LOOPBACK, host.lower(), urlsplit(url).hostname or ""})
        if not address.is_loopback:
            echo("There is no log-in: whoever reaches this address can read and write the root folder.", err=True)
        echo(f"Serving {limits.root} at {url}")
        # Each waiting request holds a thread. Far larger bodies than a request's are cut off unread.
        threads = MOST_WAITING + 8
        waitress.serve(
            site.APP,
            sockets=[listener],
            threads=threads,
            connection_limit=4 * threads,
            max_request_body_size=10 * MOST_BYTES,
            ident="tensity",
        )


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = f"The server cannot listen on {host}, port {port}: {error.strerror}."
        raise Refusal("cannot-listen", cause, ["Give another --port, or --port 0 for any free one."]) from error


def _pygeoapi(configuration: Data) -> Any:
    """pygeoapi's Flask module, which reads its configuration from files as it is imported."""
    classes = processes.CONFORMANCE_CLASSES
    classes[:] = [each for each in classes if not each.endswith("/callback")]
    with TemporaryDirectory(prefix="tensity-") as folder:
        files = {"PYGEOAPI_CONFIG": json.dumps(configuration), "PYGEOAPI_OPENAPI": json.dumps(get_oas(configuration))}
        for variable, text in files.items():
            (path := Path(folder, f"{variable}.json")).write_text(text, encoding="utf-8")
            os.environ[variable] = str(path)
        site = importlib.import_module("pygeoapi.flask_app")
    logging.getLogger("pygeoapi").setLevel(logging.CRITICAL)  # It logs a traceback for each mistake of a client.
    return site


def _configuration(limits: Limits, url: str) -> Data:
    processor = {"name": _dotted(TensityProcessor), **vars(limits), "root": str(limits.root)}
    return {
        "server": {
            "url": url,
            "mimetype": "application/json; charset=UTF-8",
            "encoding": "utf-8",
            "languages": ["en-US"],
            "limits": {"default_items": 100, "max_items": 1000},
            "map": {"url": "", "attribution": ""},
            "manager": {"name": _dotted(Jobs), "workers": limits.workers},
        },
        "logging": {"level": "ERROR"},
        "metadata": {
            "identification": {
                "title": "Tensity",
                "description": "Ask for an attribute on the regions you care about.",
                "keywords": ["areal interpolation"],
                "keywords_type": "theme",
                "terms_of_service": url,
                "url": url,
            },
            "license": {"name": "MIT", "url": "https://opensource.org/license/mit"},
            "provider": {"name": "Tensity", "url": url},
            "contact": {"name": "The operator of this server"},
        },
        "resources": {name: {"type": "process", "processor": processor | {"command": name}} for name in ACTIONS},
    }


def _dotted(plugin: type) -> str:
    return f"{plugin.__module__}.{plugin.__name__}"
