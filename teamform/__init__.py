"""teamform decides which robots should work together on which task."""
