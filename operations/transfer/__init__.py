"""How values move between regions: the operands, their common ground, the arrays and the account."""
