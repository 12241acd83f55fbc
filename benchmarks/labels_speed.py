"""Time to label generated tables, beside pandas' rank correlation of their first 3,000 rows in the same run."""

import time

import numpy as np
import pandas as pd
from labels_data import print_table

from tensity.catalog.labelling.labeller import label_columns

SIZES = [
    (50, 10, ""),
    (3_000, 200, "5 s"),
    (3_000, 500, ""),
    (3_000, 2_000, ""),
    (1_000_000, 20, "30 s"),
    (1_000_000, 100, "30 s"),
]


def census(rows, columns):
    """Codes, a population, and pairs of a count and its rounded percentage, under names that say nothing."""
    random = np.random.default_rng(0)
    population = random.lognormal(8, 1, rows).round() + 50
    table = {"code": pd.Series(np.arange(rows)).map("R{:07}".format), "v": population}
    for at in range(columns // 2 - 1):
        count = (population * random.uniform(0.02, 0.3) * random.lognormal(0, 0.3, rows)).round()
        table |= {f"v{2 * at}": count, f"v{2 * at + 1}": (100 * count / population).round(1)}
    return pd.DataFrame(table), random.lognormal(0, 1, rows)


def timed(function, *arguments, **keywords):
    start = time.perf_counter()
    return function(*arguments, **keywords), time.perf_counter() - start


def main():
    label_columns(*census(5, 4))  # reads the model and the vocabulary
    rows = []
    for regions, columns, target in SIZES:
        table, area = census(regions, columns)
        labels, ours = timed(label_columns, table, area)
        _, peer = timed(table.head(3_000).corr, "spearman", numeric_only=True)
        proven = sum(label.per == "v" and label.per_settled for label in labels.values())
        rows.append(
            [
                f"{regions:,} × {columns}",
                f"{ours:.2f} s",
                target,
                f"{ours / peer:.1f}",
                f"{proven} of {columns // 2 - 1}",
            ]
        )
    print_table("Speed", ["Regions × columns", "Time", "Target", "Ratio to pandas", "Bases proven"], rows)


if __name__ == "__main__":
    main()
