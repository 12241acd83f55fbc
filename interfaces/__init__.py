"""Who asks: these modules parse, call the planner and print."""
