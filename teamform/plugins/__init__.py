"""The bundled plugins. They use only what a third-party plugin can."""
