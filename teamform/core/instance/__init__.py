"""The mission as arrays, built once."""
