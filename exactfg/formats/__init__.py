"""Model files, bundled examples, and the models of other libraries."""

from exactfg.formats.opening import example, load

__all__ = ["example", "load"]
