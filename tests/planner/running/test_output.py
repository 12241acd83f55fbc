import json

import numpy as np
import pandas as pd

from tensity.planner import plan
from tensity.planner.running.output import run_record
from tensity.planner.running.summary import run_text
from toys import layer


def shown(pop, targets, wants="pop", **options):
    source = layer([(0, 1), (1, 2)], pop=pop)
    best = plan(wants, source, on=layer(targets), declare={"pop": "extensive"}, method="area", **options)
    return run_text(best, best.run(), "out.csv")


def test_missing_answers_come_with_their_cause_and_the_way_out():
    text = shown([10, np.nan], [(0, 0.5), (0.5, 2), (5, 6)])
    assert "missing in 2 of 3 rows, 1 for drawing on a missing value; --missing skip" in text


def test_skipping_is_not_offered_where_it_would_not_help():
    assert "missing in 1 of 2 rows\n" in shown([10, 20], [(0, 2), (5, 6)])
    assert "--missing skip" not in shown([10, np.nan], [(0, 1), (1, 2)])


def test_overlapping_targets_are_not_to_be_added_up():
    assert "add up to 45, but together they hold 30" in shown([10, 20], [(0, 1.5), (0.5, 2)])
    assert "overlap" not in shown([10, 20], [(0, 1.5), (1.5, 2)])


def test_columns_left_out_of_the_preview_are_named():
    text = shown([10, 20], [(0, 1), (1, 2)], [f"x{n} = {n} * pop" for n in range(2, 11)])
    assert "Not shown: x10\n" in text
    assert text.endswith("Wrote 2 rows to out.csv")


def test_the_preview_fits_a_terminal():
    wants = [f"{'long' * 10}{n} = {n} * pop" for n in range(2, 7)]
    rows, one_row = (shown([10, 20], targets, wants).split("\n\n")[0] for targets in ([(0, 1), (1, 2)], [(0, 2)]))
    assert len(rows.splitlines()[0]) <= 120 and "Not shown" in rows
    assert [line.split()[1] for line in one_row.splitlines()] == ["60", "90", "120", "150", "180", "1"]


def test_the_noise_of_an_overlay_is_not_printed_in_the_account():
    assert "source.pop 300,000   300,000       0" in shown([1e5, 2e5], [(0, 2 - 2e-6)])


def test_rows_in_json_keep_dates_and_every_digit():
    days, tags = pd.to_datetime(["2020-03-01", None]), [np.array([1, 2]), np.array([3, 4])]
    source = layer([(0, 1), (1, 2)], pop=[1.23456789e-11, np.nan], day=days, tags=tags, odd=[np.inf, 1])
    record = run_record(plan("pop", source, declare={"pop": "extensive"}).run(), None)
    assert json.loads(json.dumps(record["table"], allow_nan=False)) == [
        {"pop": 1.23456789e-11, "day": "2020-03-01T00:00:00", "tags": [1, 2], "odd": None, "coverage": 1},
        {"pop": None, "day": None, "tags": [3, 4], "odd": 1, "coverage": 1},
    ]
