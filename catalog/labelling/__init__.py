"""Labels for columns: inferred from their arithmetic, values and names, or saved earlier. See docs/labels.md."""
