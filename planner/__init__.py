"""What to do: question, search, ranking, explanation and execution."""
