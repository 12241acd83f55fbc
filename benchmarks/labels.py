"""How often the labeller is right on groups of layers that it was not trained on, and how well it knows that."""

import numpy as np
import pandas as pd
from labels_data import group_of, parser, print_table

from tensity.catalog.labelling.examples import read_examples, read_labels
from tensity.catalog.labelling.labeller import label_clues
from tensity.catalog.labelling.training import fit, lessons_from
from tensity.catalog.labels import Kind

# The vocabulary, features and threshold were chosen without looking at these layers' columns.
SET_ASIDE = ("cl_", "co_", "fr_", "ie_", "jp_", "np_", "pl_", "uk_glasgow", "us_nyc_subboroughs")


def predictions(folder, folds):
    truth = read_labels(folder).set_index(["layer", "column"])
    lessons = {example.name: lessons_from(example) for example in read_examples(folder)}
    groups = sorted({group_of(layer) for layer in lessons})
    rows = []
    for left_out in (groups[start::folds] for start in range(min(folds, len(groups)))):
        model = fit([lesson for layer in lessons if group_of(layer) not in left_out for lesson in lessons[layer]])
        for layer in (layer for layer in lessons if group_of(layer) in left_out):
            real = lessons[layer][0]
            labels = label_clues(real.clues, model, {}, area_is_km2=True)
            for name, kind in real.kinds.items():
                per = truth.loc[(layer, name)].get("per", "")
                rows.append(
                    vars(labels[name])
                    | {"layer": layer, "true_kind": kind, "true_per": per, "right": labels[name].kind is kind}
                    | {"same_base": same_base(real.clues, labels[name].per, per)}
                )
    return pd.DataFrame(rows)


def same_base(clues, ours, theirs):
    """A copy of the labelled base is that base. So is a layer's own land area where the label says just `area`."""
    table = clues.sample.table
    if ours in table and theirs in table:
        return table[ours].equals(table[theirs])
    return ours == theirs or (theirs == "area" and ours in table and "area" in clues.readings[ours].cues)


def scores(rows):
    two = rows[rows.true_kind.isin([Kind.EXTENSIVE, Kind.INTENSIVE])]
    settled, bases = rows[rows.settled], rows[rows.per_settled & (rows.true_per != "")]
    return {
        "Labelled columns": len(rows),
        "Balanced accuracy, extensive against intensive (any other kind is wrong)": two.groupby("true_kind")
        .right.mean()
        .mean(),
        "Accuracy, all eight kinds": rows.right.mean(),
        "Settled": rows.settled.mean(),
        "Settled, mean over groups": rows.groupby(rows.layer.map(group_of)).settled.mean().mean(),
        "Right among settled": f"{settled.right.mean():.1%} ({settled.right.sum():,} of {len(settled):,})",
        "Base settled, of intensive columns": rows[rows.true_kind == Kind.INTENSIVE].per_settled.mean(),
        "Right among settled bases": f"{bases.same_base.mean():.1%} ({bases.same_base.sum()} of {len(bases)})",
        "The same, spelled exactly as labelled": (bases.per == bases.true_per).mean(),
    }


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--folds", type=int, default=10, help="how many parts the groups are dealt into")
    options = arguments.parse_args()
    rows = predictions(options.folder, options.folds)
    aside = rows.layer.str.startswith(SET_ASIDE)
    parts = {name: scores(part) for name, part in {"All layers": rows, "Set aside": rows[aside]}.items() if len(part)}
    print_table(
        "Accuracy", ["", *parts], [[key, *(part[key] for part in parts.values())] for key in parts["All layers"]]
    )
    print_table(
        "By kind",
        ["Kind", "Columns", "Right", "Settled"],
        [[kind, len(part), part.right.mean(), part.settled.mean()] for kind, part in rows.groupby("true_kind")],
    )
    bands = rows.groupby(pd.cut(rows.confidence, [0, 0.6, 0.8, 0.9295, 0.98, 1]), observed=True)
    print_table(
        "Calibration",
        ["Confidence", "Columns", "Mean confidence", "Right"],
        [[band, len(part), part.confidence.mean(), part.right.mean()] for band, part in bands],
    )
    error = np.sum([abs(part.confidence.sum() - part.right.sum()) for _, part in bands]) / len(rows)
    print(f"\nExpected calibration error: {error:.1%}")
    wrong = rows[(rows.settled & ~rows.right) | (rows.per_settled & (rows.true_per != "") & ~rows.same_base)]
    shown = ["layer", "name", "kind", "per", "true_kind", "true_per"]
    print_table("Settled, and not as labelled", shown, wrong[shown].fillna("").to_numpy().tolist())


if __name__ == "__main__":
    main()
