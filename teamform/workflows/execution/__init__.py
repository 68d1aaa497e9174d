"""Running jobs in worker processes, which can be ended."""
