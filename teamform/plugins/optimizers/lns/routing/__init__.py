"""The neighbourhood for routes that never meet, in which each task is one agent's stop."""
