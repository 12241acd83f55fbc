"""Running a plan, and accounting for every amount."""
