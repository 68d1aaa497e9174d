"""What can be proved or said of a mission without solving it: bounds, and reasons."""
