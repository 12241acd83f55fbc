"""Finding, grouping and ranking the chains that give a goal."""
