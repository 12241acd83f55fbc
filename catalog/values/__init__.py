"""Cells as numbers: number formats, publishers' codes for missing values, and detection limits."""
