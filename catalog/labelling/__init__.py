"""Labels for the columns of a table, from their arithmetic, values and names. See docs/labels.md."""

from .labeller import label_columns
from .nesting import label_nested

__all__ = ["label_columns", "label_nested"]
