"""The building blocks of the bundled plugins, which any plugin may use.

The names are listed in `__init__.pyi`, and each is imported when it is first used. Most bring in
numpy, so import them from the module that runs, and not from the one that holds the descriptor.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
