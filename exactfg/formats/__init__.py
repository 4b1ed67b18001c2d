"""Model files, bundled examples, and the models of other libraries.

Each format has a module with `read(path)`, which gives a model, and `write(model)`, which gives text.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
