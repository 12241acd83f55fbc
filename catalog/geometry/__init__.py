"""Measuring layers against each other: planes, keys, and the table of pieces."""
