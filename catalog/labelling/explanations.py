"""Why a column got its label, in a few sentences."""

from __future__ import annotations

from ..labels import Kind
from .clues import Clues
from .shape import Features

# The first sentence that applies in each row is shown.
_ABOUT_VALUES = [
    {
        "text_distinct": "it is text, and nearly every row has its own",
        "text_few": "it is text with few different values",
        "text": "it is text",
        "constant": "every row has the same value",
        "years": "its values look like years",
        "binary": "it has only two values",
        "numbered": "its values number the rows",
        "never_repeats": "its values are close together but never repeat, like codes",
        "levels_from_one": "its values are a few classes numbered from 1",
        "whole": "its values are whole numbers",
        "fraction": "its values lie between 0 and 1",
        "fractional_to_100": "its values have decimals and lie between 0 and 100",
        "centred": "its values are centred on zero",
        "fractional_size": "its values have decimals",
    },
    {
        "is_area": "it is proportional to the regions' area",
        "is_outline": "it grows with the square root of area, like a perimeter",
        "inverse_of_area": "it falls as area grows, like a density",
    },
]


def explain(clues: Clues, at: int, kind: Kind, features: Features, size: int | None) -> list[str]:
    """Arithmetic first, then the name, then the values. Clues against the label are shown too."""
    sample, name = clues.sample, clues.columns[at]
    sentences = []
    if kind is Kind.EXTENSIVE and max(features.get("numerator", 0), features.get("denominator", 0)) > 0.4:
        ratios = [ratio for ratio in clues.ratios_with[at] if ratio.result != at]
        sentences.append(max(ratios, key=lambda r: (not sample.whole[r.result], r.strength)).sentence(sample))
    sentences += [found.sentence(sample) for found in clues.sums_with[at][:1]]
    if at in clues.logarithms:
        sentences.append(f"it is the logarithm of {sample.quoted(clues.logarithms[at])}")
    if name in clues.margins:
        sentences.append(f"its name pairs it with `{clues.margins[name]}`, as a margin of error")
    else:
        sentences += [sentence for cue, sentence in clues.readings[name].cues.items() if cue != "threshold"][:2]
    for choices in _ABOUT_VALUES:
        sentences += [sentence for key, sentence in choices.items() if features.get(key, 0) > 0.3][:1]
    if size is not None and kind in (Kind.EXTENSIVE, Kind.INTENSIVE):
        if features.get("steadied_by_size", 0) > 0.2:
            sentences.append(f"it grows in step with {sample.quoted(size)}")
        elif features.get("unsteadied_by_size", 0) > 0.5:
            sentences.append(f"it does not grow in step with {sample.quoted(size)}")
    return sentences or ["neither its name nor its values say much"]
