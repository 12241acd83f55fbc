"""How wrong an answer may be: intervals for the spreading, and surveys' margins of error."""
