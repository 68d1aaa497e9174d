"""The teamform command: one module a group, and no logic."""
