"""Large neighbourhood search: one ruin-and-recreate search for every kind of mission."""
