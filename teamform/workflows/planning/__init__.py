"""From a mission to a checked plan: evaluate, replan and explain."""
