import numpy as np
import pandas as pd
import pytest

from tensity.catalog.labelling.labeller import label_columns


class Regions:
    """Made-up regions with an area and a population, and columns that behave as amounts or as rates."""

    def __init__(self, rows=200, seed=1):
        self.random, self.rows = np.random.default_rng(seed), rows
        self.area = self.level(3, 0.8)
        self.people = self.level(3000, 0.7).round()

    def level(self, typical, spread=0.3):
        return typical * self.random.lognormal(0, spread, self.rows)

    def count(self, share=0.1):
        return (self.people * self.level(share)).round()

    def label(self, columns, **options):
        return label_columns(pd.DataFrame(columns), self.area, **options)

    def beside_people(self, name, values):
        return self.label({"population": self.people, name: values})[name]


@pytest.fixture
def make_regions():
    return Regions


@pytest.fixture
def regions():
    return Regions()
