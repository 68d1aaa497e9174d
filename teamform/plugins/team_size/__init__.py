"""Methods that find how many robots a task needs."""
