"""Servers. Each translates a protocol to the requests of `planner/requests`, which confined workers answer."""
