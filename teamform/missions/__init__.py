"""Reading, writing, importing and generating missions."""
