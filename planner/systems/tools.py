"""The data files beside this module: one for each system, with its tools and the templates of its recipes."""

from __future__ import annotations

import re
import tomllib
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from ...catalog.refusal import Refusal, suggestion


@dataclass(frozen=True)
class Tool:
    """One tool with one `setting` of its parameters. It is `alike` if it has the chain's types but other numerics."""

    system: str
    name: str
    title: str
    chain: str
    setting: str = ""
    note: str = ""
    alike: bool = False

    @property
    def link(self) -> str:
        """How a typed-in chain names it."""
        return f"{self.system}.{self.name}" + (f"({self.setting})" if self.setting else "")

    @property
    def steps(self) -> list[str]:
        return self.chain.split(" → ")

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"link": self.link}


@dataclass(frozen=True)
class System:
    name: str
    title: str
    tools: list[Tool]
    recipe: dict[str, str]


@cache
def systems() -> dict[str, System]:
    found = {}
    for file in sorted(files(__package__ or "").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".toml"):
            name = file.name.removesuffix(".toml")
            data = tomllib.loads(file.read_text(encoding="utf-8"))
            found[name] = System(name, data["title"], [Tool(name, **tool) for tool in data["tool"]], data["recipe"])
    return found


def system_named(name: str) -> System:
    if name.lower() not in systems():
        raise Refusal("unknown-system", f"There is no system {name}.", [suggestion(name, systems())])
    return systems()[name.lower()]


def tools_for(operation: str) -> list[Tool]:
    every = [tool for system in systems().values() for tool in system.tools]
    return [tool for tool in every if operation in re.findall(r"\w+", tool.chain)]


def tool_chain(reference: str, setting: str | None) -> str:
    """What `tobler.area_interpolate` does with the setting `extensive_variables`."""
    system, _, name = reference.partition(".")
    tools = system_named(system).tools
    if not (named := [tool for tool in tools if tool.name.lower() == name.lower()]):
        raise Refusal("unknown-tool", f"There is no tool {reference}.", [suggestion(name, (t.name for t in tools))])
    for tool in named:
        if tool.setting.lower() == (setting or "").replace(" ", "").lower():
            return tool.chain
    cause = f"What {reference} does depends on its setting."
    raise Refusal("unknown-tool", cause, [f"{tool.link} is {tool.chain}" for tool in named])
