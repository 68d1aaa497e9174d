"""The compiled core of the construction world."""
