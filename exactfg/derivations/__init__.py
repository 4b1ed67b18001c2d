"""Worked solutions. A derivation is a plan with its tables kept, told step by step."""

from exactfg.derivations.document import Document
from exactfg.derivations.writing import explain, write_up

__all__ = ["Document", "explain", "write_up"]
