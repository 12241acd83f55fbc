"""The columns of a crosswalk that Tensity writes, by which it knows one again."""

SOURCE, TARGET = "source_", "target_"
"""The first two columns are these, followed by the name of the layer's own key."""
SOURCE_SHARE, TARGET_SHARE, KM2 = "source_share", "target_share", "km2"
WEIGHT = "weight_"
"""Followed by an amount's name: the share of it that was given to each piece, if that was not by area."""


def is_ours(columns: list[str]) -> bool:
    return columns[2:4] == [SOURCE_SHARE, TARGET_SHARE] and all(map(str.startswith, columns, (SOURCE, TARGET)))
