"""The database: the catalogue of plugins and the history of runs."""
