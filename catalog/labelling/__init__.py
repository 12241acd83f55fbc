"""Labels for the columns of a table, from their arithmetic, values and names. See docs/labels.md."""

from .labeller import label_columns

__all__ = ["label_columns"]
