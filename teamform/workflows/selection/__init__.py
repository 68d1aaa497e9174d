"""The catalogue of plugins, and choosing among them."""
