"""Each action as a pygeoapi process."""

from __future__ import annotations

import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pygeoapi.process.base import BaseProcessor, ProcessorExecuteError

from ....catalog.refusal import Refusal
from ....planner.requests.actions import ACTIONS, Data
from ....planner.requests.messages import read_request
from ....planner.requests.schemas import served_schema
from ..limits import Limits
from ..pool import Pool

JSON = "application/json"
OUTPUT = "reply"
_QUALIFIERS = {"value", "mediaType", "encoding", "schema"}

pool_for = cache(Pool)
"""pygeoapi makes a processor for each call, so those with the same limits share their workers."""


class TensityProcessor(BaseProcessor):
    """Configured by `command` and `root`, and optionally `seconds` and `workers`."""

    def __init__(self, processor_def: Data) -> None:
        self.action = ACTIONS[processor_def["command"]]
        limits = {name: processor_def[name] for name in ("seconds", "workers") if name in processor_def}
        self.limits = Limits(Path(processor_def["root"]).resolve(), **limits)
        super().__init__(processor_def, _description(self.action.name))

    def request(self, inputs: Any) -> Data:
        """pygeoapi passes inputs on unchecked."""
        if not isinstance(inputs, dict):
            raise Refusal("bad-request", "`inputs` is an object from names to values.")
        fields = {name: _plain(name, value) for name, value in inputs.items()}
        read_request(self.action, fields)
        return fields | {"command": self.action.name}

    def execute(self, data: Data, outputs: Data | None = None) -> tuple[str, Any]:
        """For pygeoapi's own job managers, which pass on only the text of a refusal."""
        try:
            outcome = pool_for(self.limits).ask(self.request(data))
            if outcome.code:
                raise outcome.refusal()
        except Refusal as refusal:
            raise ProcessorExecuteError(str(refusal)) from None
        return JSON, json.loads(outcome.content)


def _plain(name: str, given: Any) -> Any:
    """The standard wraps an object as {"value": ...}, and gives an input by reference as {"href": ...}."""
    if not isinstance(given, dict) or (name == "declare" and all(isinstance(each, str) for each in given.values())):
        return given
    if "href" in given:
        fixes = ["Give the path of a file under the server's root folder."]
        raise Refusal("not-local", f"The input {name} is a link, and this server follows none.", fixes)
    return given["value"] if "value" in given and given.keys() <= _QUALIFIERS else given


@cache
def _description(command: str) -> Data:
    action = ACTIONS[command]
    schema = served_schema(action)
    inputs = {
        name: {
            "title": name,
            "description": field.pop("description"),
            "schema": field,
            "minOccurs": int(name in schema["required"]),
            "maxOccurs": 1,
        }
        for name, field in schema["properties"].items()
    }
    about = f"A {action.reply.__name__}, as `tensity schema reply` describes it."
    return {
        "id": command,
        "version": version("tensity"),
        "title": command.capitalize(),
        "description": action.description,
        "jobControlOptions": ["sync-execute", "async-execute"],
        "inputs": inputs,
        "outputs": {OUTPUT: {"title": "Reply", "description": about, "schema": {"type": "object"}}},
    }
