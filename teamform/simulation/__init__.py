"""The construction world, its controllers and their validation."""
