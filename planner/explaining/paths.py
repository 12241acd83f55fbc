"""The paths between two states of the computational diagram, grouped by what they compute. It needs no data."""

from __future__ import annotations

from typing import Any

from ...catalog.refusal import Refusal
from ...operations import S
from ...operations.framework.assumptions import sentences
from ..checking.resolving import follow_without_data
from ..checking.syntax import Typed, TypedChain, declared, takes
from ..proofs.comparison import Side, compare
from ..search.states import state_graph
from ..search.steps import Step

_SYNONYMS = {"extensive": "era", "intensive": "ira"}


def state_named(text: str) -> str | None:
    """`coarse ERA`, `ERA coarse` and `coarse-extensive` are one state."""
    words = {_SYNONYMS.get(word, word) for word in text.lower().replace("-", " ").replace("_", " ").split()}
    return next((state for state in state_graph() if set(state.lower().split()) == words), None)


def paths_between(start: str, end: str) -> dict[str, Any]:
    """Every path that visits no state twice, for one size `s`. In a group, each is proved equal to the first."""
    import networkx as nx

    graph, states = state_graph(), [state_named(start), state_named(end)]
    if states[0] is None or states[1] is None:
        cause = f"There is no state {end if states[0] else start}."
        raise Refusal("unknown-state", cause, [f"Choose from: {', '.join(graph)}"])
    walks: list[Any] = sorted(nx.all_simple_edge_paths(graph, states[0], states[1]), key=len)
    groups: list[tuple[Step, list[dict[str, Any]]]] = []
    for walk in filter(None, walks):
        names = [edge[-1] for edge in walk]
        if (step := _step(walk)) is None:
            continue
        for first, members in groups:
            if proof := compare(Side(first), Side(step))["proof"]:
                members.append({"chain": names, "laws": sorted({line["law"] for line in proof["lines"]})})
                break
        else:
            groups.append((step, [{"chain": names, "laws": []}]))
    records = [{"paths": members, "assumptions": sentences(first.assumed), "note": None} for first, members in groups]
    return {
        "from": states[0],
        "to": states[1],
        "groups": records + _variants([walk for walk in walks if len(walk) == 1]),
    }


def _step(walk: list[Any]) -> Step | None:
    links = [Typed(name, "s" if takes(name, S) else None, end.split()[-1]) for _, end, name in walk]
    kind, level = walk[0][0].split()
    start, label = ("x", "extensive") if kind == "ERA" else ("r", "intensive per s")
    try:
        [chain] = follow_without_data([TypedChain(start, links)], {start: label}, level)
        return None if chain.errors else chain.step()
    except Refusal:  # The operation needs more than a size.
        return None


def _variants(walks: list[list[Any]]) -> list[dict[str, Any]]:
    """Further declarations of one operation, which compute something else from further inputs."""
    return [
        {"paths": [{"chain": [name], "laws": []}], "assumptions": [], "note": f"{operation.formula}. {operation.doc}"}
        for [(_, _, name)] in walks
        for operation in declared(name)[1:]
    ]
