"""What can be done: one declaration per tool, and the numerics behind them."""
