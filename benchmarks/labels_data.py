"""The labelled layers that the labelling benchmarks share, and which of them are related."""

import argparse
from pathlib import Path


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    default = Path(__file__).parents[2] / "shared" / "data" / "attributes"
    arguments.add_argument("folder", nargs="?", type=Path, default=default, help="layers and their labels.csv")
    return arguments


def group_of(layer):
    """Layers that repeat each other's variables are left out of training together."""
    if layer.startswith(("nl_", "br_", "de_")):
        return layer[:2]
    return "us_homicide" if layer.endswith("_homicide") else layer


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
