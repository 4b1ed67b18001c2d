"""The ring for rational tables: integers over one denominator, reduced only in the answer."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import gmpy2
import numpy as np
import sympy

from exactfg.algebra import kernels
from exactfg.algebra.entries import Entries
from exactfg.algebra.numbers import rational
from exactfg.algebra.ring import Ring
from exactfg.algebra.table import NATIVE_BITS, Array, Scope, Table

LARGE_TERMS = 1000
"""From this many products in a step, it pays to look at the numbers before multiplying them."""

_LONG_BITS = 256
_SAMPLE = 16


class Integers(Ring):
    """Non-negative integers: int64 where `Table.bits` proves that they fit, and objects elsewhere.

    With `cancel`, a factor common to a table moves into its denominator, which may then be a fraction.
    Textbook plans do without, since `divide` and `add` need the denominators as they are.
    """

    has_fixed_size = True

    def __init__(self, cancel: bool = False) -> None:
        self._cancel = cancel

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

    def _pair(self, left: Table, right: Table, keep: Collection[str]) -> Table:
        if (
            left.array.size * right.array.size >= LARGE_TERMS
            and left.bits + right.bits > kernels.FLOAT_BITS - 10
        ):
            own = [
                size
                for name, size in zip(right.scope, right.array.shape, strict=True)
                if name not in left.scope
            ]
            terms = left.array.size * math.prod(own)
            if terms >= LARGE_TERMS:
                self._tighten(left, terms)
                self._tighten(right, terms)
        return super()._pair(left, right, keep)

    def matmul(self, left: Array, right: Array, left_bits: int, right_bits: int) -> tuple[Array, int]:
        if left.size * right.shape[2] >= LARGE_TERMS:
            return kernels.product(left, right, left_bits, right_bits)
        # A sum of n products of an a-bit and a b-bit number is below n 2^(a + b).
        bits = left_bits + right_bits + (left.shape[2] - 1).bit_length()
        if bits > NATIVE_BITS:
            left = (
                kernels.as_gmp(left)
                if bits > _LONG_BITS >= max(left_bits, right_bits)
                else left.astype(object, copy=False)
            )
        return left @ right, bits

    def _tighten(self, table: Table, terms: int) -> None:
        """Before a step of so many terms, shorten a table's numbers if that pays. Its values stay the same."""
        array, native = table.array, table.array.dtype != object
        if not native and 3 * array.size > terms:
            return
        if self._cancel and table.bits > 16:
            sample: Sequence[int] = array.flat[:: array.size // _SAMPLE | 1].tolist()
            common = gmpy2.gcd(*sample)
            if 4 * common.bit_length() > max(sample).bit_length() or not common:
                common = int(np.gcd.reduce(array, None)) if native else gmpy2.gcd(common, *array.flat)
                if common > 1:
                    array = np.asarray(array // common, array.dtype)
                    table.denominator = gmpy2.mpq(table.denominator, common)
        table.bits = int(array.max()).bit_length()
        table.array = array.astype(np.int64, copy=False) if table.bits <= NATIVE_BITS else array
