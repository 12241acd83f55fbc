"""How often the labeller is right on groups of layers that it was not trained on, and how well it knows that."""

from pathlib import Path

import numpy as np
import pandas as pd
from labels_data import group_of, parser, print_table

from tensity.catalog.labelling.clues import Clues
from tensity.catalog.labelling.examples import read_examples, read_labels
from tensity.catalog.labelling.labeller import label_clues
from tensity.catalog.labelling.model import load_model
from tensity.catalog.labelling.synthesis import coded, misnamed
from tensity.catalog.labelling.training import fit, lessons_from
from tensity.catalog.labels import Kind

PUBLISHED = "As published"


def predictions(example, model, trial, bases):
    clues = Clues(example.table, example.area, example.descriptions)
    labels = label_clues(clues, model, {}, area_is_km2=True)
    for name, kind in example.kinds.items():
        per = bases.get((example.name, name), "")
        yield vars(labels[name]) | {
            "trial": trial,
            "layer": example.name,
            "true_kind": kind,
            "true_per": per,
            "right": labels[name].kind is kind,
            "same_base": same_base(clues, labels[name].per, per),
        }


def cross_validated(folder, folds):
    bases = read_labels(folder).set_index(["layer", "column"]).get("per", {})
    examples, random = list(read_examples(folder)), np.random.default_rng(0)
    lessons = {example.name: lessons_from(example) for example in examples}
    groups = sorted({group_of(layer) for layer in lessons})
    for left_out in (groups[start::folds] for start in range(min(folds, len(groups)))):
        model = fit([lesson for layer in lessons if group_of(layer) not in left_out for lesson in lessons[layer]])
        for example in (example for example in examples if group_of(example.name) in left_out):
            yield from predictions(example, model, PUBLISHED, bases)
            yield from predictions(coded(example), model, "Names hidden", {})
            yield from predictions(misnamed(example, 0.1, random), model, "A tenth misnamed", {})


def same_base(clues, ours, theirs):
    """A copy of the labelled base is that base. So is a layer's own land area where the label says just `area`."""
    table = clues.sample.table
    if ours in table and theirs in table:
        return table[ours].equals(table[theirs])
    return ours == theirs or (theirs == "area" and ours in table and "area" in clues.readings[ours].cues)


def share(right):
    return f"{right.mean():.1%} ({right.sum():,} of {len(right):,})" if len(right) else ""


def scores(rows):
    two = rows[rows.true_kind.isin([Kind.EXTENSIVE, Kind.INTENSIVE])]
    bases = rows[rows.per_settled & (rows.true_per != "")]
    bands = rows.groupby(band(rows), observed=True)
    return {
        "Balanced accuracy, extensive against intensive": two.groupby("true_kind").right.mean().mean(),
        "Accuracy, all eight kinds": rows.right.mean(),
        "Settled": rows.settled.mean(),
        "Settled, mean over groups": rows.groupby(rows.layer.map(group_of)).settled.mean().mean(),
        "Right among settled": share(rows[rows.settled].right),
        "Base settled, of intensive columns": rows[rows.true_kind == Kind.INTENSIVE].per_settled.mean(),
        "Right among settled bases": share(bases.same_base),
        "The same, spelled as labelled": share(bases.per == bases.true_per),
        "Expected calibration error": (bands.confidence.sum() - bands.right.sum()).abs().sum() / len(rows),
    }


def band(rows):
    return pd.cut(rows.confidence, [0, 0.6, 0.8, 0.9295, 0.98, 1])


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--folds", type=int, default=10, help="how many parts the groups are dealt into")
    arguments.add_argument("--also", type=Path, nargs="+", default=[], help="folders to try the shipped model on")
    options = arguments.parse_args()
    found = list(cross_validated(options.folder, options.folds))
    for folder in options.also:
        found += [row for each in read_examples(folder) for row in predictions(each, load_model(None), folder.name, {})]
    trials = dict(list(pd.DataFrame(found).groupby("trial", sort=False)))
    table = pd.DataFrame({trial: scores(rows) for trial, rows in trials.items()}, dtype=object)
    print_table("Accuracy", ["", *trials], table.reset_index().to_numpy().tolist())

    rows = trials[PUBLISHED]
    kinds = [[kind, len(part), part.right.mean(), part.settled.mean()] for kind, part in rows.groupby("true_kind")]
    print_table("By kind", ["Kind", "Columns", "Right", "Settled"], kinds)
    bands = rows.groupby(band(rows), observed=True)
    calibration = [[span, len(part), part.confidence.mean(), part.right.mean()] for span, part in bands]
    print_table("Calibration", ["Confidence", "Columns", "Mean confidence", "Right"], calibration)
    wrong = rows[(rows.settled & ~rows.right) | (rows.per_settled & (rows.true_per != "") & ~rows.same_base)]
    shown = ["layer", "name", "kind", "per", "true_kind", "true_per"]
    print_table("Settled, and not as labelled", shown, wrong[shown].fillna("").to_numpy().tolist())


if __name__ == "__main__":
    main()
