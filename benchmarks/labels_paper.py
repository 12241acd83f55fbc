"""The three tables of Scheider and Huisjes (2019), scored only on groups of layers left out of training."""

import numpy as np
import shapely
from labels_data import group_of, parser, print_table
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold

from tensity.catalog.data.layers import Layer
from tensity.catalog.labelling.examples import layer_file, read_examples
from tensity.catalog.labelling.paper import FEATURES, PaperFeatures, classifiers
from tensity.catalog.labelling.sample import floats, is_number
from tensity.catalog.labels import Kind

FOLDS = 10


def measure(folder):
    rows = []
    for example in read_examples(folder):
        shapes = Layer.open(layer_file(folder, example.name)).geometry.to_numpy()
        centres = shapely.centroid(shapes)
        features = PaperFeatures(example.area, np.column_stack([shapely.get_x(centres), shapely.get_y(centres)]))
        rows += [
            (features.of(floats(example.table[name])), kind is Kind.EXTENSIVE, group_of(example.name))
            for name, kind in example.kinds.items()
            if kind in (Kind.EXTENSIVE, Kind.INTENSIVE) and is_number(example.table[name])
        ]
    return [np.array(part) for part in zip(*rows, strict=True)]


def held_out(model, features, extensive, groups):
    """Balanced and plain accuracy. As in the paper, training is on equally many attributes of each class."""
    random, predicted = np.random.default_rng(0), np.empty(len(extensive), dtype=bool)
    for train, test in GroupKFold(min(FOLDS, len(set(groups)))).split(features, extensive, groups):
        classes = [random.permutation(train[extensive[train] == side]) for side in (False, True)]
        train = np.concatenate([rows[: min(map(len, classes))] for rows in classes])
        predicted[test] = clone(model).fit(features[train], extensive[train]).predict(features[test])
    return float(balanced_accuracy_score(extensive, predicted)), float((predicted == extensive).mean())


def main():
    features, extensive, groups = measure(parser(__doc__).parse_args().folder)
    naive = max(extensive.mean(), 1 - extensive.mean())
    print(f"{len(extensive):,} attributes in {len(set(groups))} groups; the commoner class is {naive:.1%} of them.")
    scores = {name: held_out(model, features, extensive, groups) for name, model in classifiers().items()}
    print_table(
        "Table 1. Nine classifiers",
        ["Classifier", "Balanced accuracy", "Accuracy", "Balanced, against naive", "Plain, against naive"],
        [
            [name, fair, plain, f"{fair / 0.5 - 1:+.1%}", f"{plain / naive - 1:+.1%}"]
            for name, (fair, plain) in scores.items()
        ],
    )
    for title, alone in (("Table 2. RBF SVM without one feature", False), ("Table 3. RBF SVM on one feature", True)):
        rows = []
        for at, name in enumerate(FEATURES):
            kept = features[:, (np.arange(len(FEATURES)) == at) == alone]
            fair, _ = held_out(classifiers()["RBF SVM"], kept, extensive, groups)
            rows.append([name, fair, f"{fair / 0.5 - 1:+.1%}"])
        print_table(title, ["Feature", "Balanced accuracy", "Against naive"], sorted(rows, key=lambda row: -row[1]))


if __name__ == "__main__":
    main()
