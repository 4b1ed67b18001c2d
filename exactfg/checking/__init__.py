"""Checking one answer, a student's worked steps, or a whole class."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
