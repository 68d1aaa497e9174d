"""The compiled part of the search. It allocates nothing: all it uses is in a `State`."""
