"""The ring for rational tables: integers over one denominator, reduced only in the answer."""

from typing import Any

import gmpy2
import numpy as np
import sympy

from exactfg.algebra.entries import Entries
from exactfg.algebra.numbers import rational
from exactfg.algebra.ring import Ring
from exactfg.algebra.table import NATIVE_BITS, Array, Scope, Table

_LONG_BITS = 256
_to_long = np.frompyfunc(gmpy2.mpz, 1, 1)


class Integers(Ring):
    """Non-negative integers: int64 where `Table.bits` proves that they fit, and objects elsewhere."""

    def table(self, scope: Scope, entries: Entries) -> Table:
        assert entries.numerators is not None
        return Table(scope, entries.numerators, gmpy2.mpz(entries.denominator), entries.bits)

    def constant(self, scope: Scope, integers: Array) -> Table:
        return Table(scope, integers, 1, 1)

    def quotient(self, numerator: Any, denominator: Any) -> sympy.Rational:
        return rational(numerator, denominator)

    def compare(self, left: Any, right: Any) -> int:
        return int(left > right) - int(left < right)

    def largest(self, rows: Array) -> Array:
        result: Array = rows.max(axis=1)
        return result

    def matmul(self, left: Array, right: Array, left_bits: int, right_bits: int) -> tuple[Array, int]:
        # A sum of n products of an a-bit and a b-bit number is below n 2^(a + b).
        bits = left_bits + right_bits + (left.shape[2] - 1).bit_length()
        if bits > NATIVE_BITS:
            if bits > _LONG_BITS >= max(left_bits, right_bits):
                left = _to_long(left)
            else:
                left = left.astype(object, copy=False)
        return left @ right, bits
