"""Random pairs of type-correct chains: proved ones agree on random data, and different ones disagree on some."""

import random
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest

from tensity.planner import plan
from tensity.planner.checking.typed_in import follow
from tensity.planner.proofs.comparison import Side, compare
from tensity.planner.running.execution import evaluate
from toys import MOSAIC, mosaic

SIZES = ["area", "pop", "homes"]
DECLARE = MOSAIC | {"homes": "extensive"}


def random_chain(rng, moves):
    """A walk through the diagram that makes the given moves, and now and then changes kind."""
    start = rng.choice(["poor", "rate"])
    base, links, moves = "pop" if start == "rate" else None, [], list(moves)
    while moves or rng.random() < 0.4:
        size = rng.choice(SIZES)
        move = moves.pop(0) if moves and rng.random() < 0.6 else None
        if move == "split":
            links.append("interpolate" if base else f"mereoDiv({size})")
        elif move == "merge" and base:
            links.append(f"weightedAverage({base})")
        elif move == "merge":
            base = rng.choice([None, size])
            links.append(f"average({size})" if base else "mereoSum")
        else:
            links.append(f"extensify({base})" if base else f"intensify({size})")
            base = None if base else size
    return " -> ".join([start, *links])


def world(seed, moves):
    """The source has people, and a third layer has homes. The moves decide how the target lies."""
    source, homes = mosaic(9, seed), mosaic(25, seed + 100)[["pop", "geometry"]].rename(columns={"pop": "homes"})
    target = mosaic(4, seed + 200)[["geometry"]]
    if moves == ["merge"]:
        target = source.assign(group=np.arange(9) % 3).dissolve("group")[["geometry"]]
    if moves == ["split"]:
        target = source[["geometry"]].overlay(target, keep_geom_type=True)
    return {"source": source, "third": homes}, target


@pytest.mark.parametrize("moves", [["split", "merge"], ["merge"], ["split"]], ids=["crossing", "finer", "coarser"])
def test_verdicts_hold_on_random_data(moves):
    rng = random.Random(4)
    texts = list(dict.fromkeys(random_chain(rng, moves) for _ in range(80)))
    results, by_type = defaultdict(list), defaultdict(list)
    for seed in (1, 2):
        chains = follow(texts, *world(seed, moves), {"declare": DECLARE})[0]
        assert not any(chain.errors for chain in chains)
        steps = {text: chain.step() for text, chain in zip(texts, chains, strict=True)}
        for chain, (text, step) in zip(chains, steps.items(), strict=True):
            results[text].append(evaluate(step, chain.scope)[step])
    for text, step in steps.items():
        by_type[step.type].append(text)
    pairs = [pair for same in by_type.values() for pair in combinations(same, 2)]
    pairs = rng.sample(pairs, min(len(pairs), 200)) + [rng.sample(texts, 2) for _ in range(20)]

    verdicts = Counter()
    for first, second in pairs:
        found = compare(Side(steps[first]), Side(steps[second]))
        one, other = np.concatenate(results[first]), np.concatenate(results[second])
        assert np.isfinite(one).all()
        verdicts[found["verdict"]] += 1
        if found["verdict"] == "equivalent":
            assert one == pytest.approx(other, rel=1e-9), (first, second)
        else:
            assert found["differences"], (first, second)
            assert one != pytest.approx(other, rel=1e-4), (first, second)
    assert verdicts["equivalent"] >= 20 and verdicts["different"] >= 10 and not verdicts["unproved"]


@pytest.mark.parametrize("moves", [["split", "merge"], ["merge"], ["split"]], ids=["crossing", "finer", "coarser"])
@pytest.mark.parametrize("want", ["pop", "rate", "100 * poor / pop", "(pop - poor) per km2", "rate * pop", "mean(pop)"])
def test_every_spelling_that_the_search_lists_has_a_proof(want, moves):
    sources, target = world(1, moves)
    best = plan(want, sources, target, declare=DECLARE, method="area").routes[0]
    assert best.equivalents
    for other in best.equivalents:
        found = compare(Side(best.step, best), Side(other.step, other), verify=True)
        assert found["verdict"] == "equivalent" and found["verified"]["agree"], found["chains"]
