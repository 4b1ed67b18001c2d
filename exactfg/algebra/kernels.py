"""Exact products of large stacks of matrices of non-negative integers.

A product of two Python integers costs about 50 ns of overhead, whatever their length. Each kernel avoids
most of that in its own way.
"""

import gmpy2
import numpy as np

from exactfg.algebra.table import NATIVE_BITS, Array, objects

FLOAT_BITS = 53
"""A float64 holds every integer of at most this many bits, so sums and products below it are exact."""

_SPARSE = 0.4
_CHUNK_TERMS = 2**20

as_gmp = np.frompyfunc(gmpy2.mpz, 1, 1)


def product(left: Array, right: Array, left_bits: int, right_bits: int) -> tuple[Array, int]:
    """`left @ right` by the kernel that suits it, and a bound on the bits of its entries."""
    _, rows, inner = left.shape
    columns = right.shape[2]
    bits = left_bits + right_bits + (inner - 1).bit_length()
    if bits <= NATIVE_BITS:
        left, right = left.astype(np.int64, copy=False), right.astype(np.int64, copy=False)
        use_blas = bits <= FLOAT_BITS and min(rows, inner, columns) >= 4
        return by_floats(left, right) if use_blas else left @ right, bits
    left_support, right_support = left.astype(bool), right.astype(bool)
    density = np.count_nonzero(left_support) / left.size * np.count_nonzero(right_support) / right.size
    # The share of the plain product's time that packing takes, along the columns or along the rows.
    by_columns = _packing_cost(rows, inner, columns, left_bits, right_bits)
    by_rows = _packing_cost(columns, inner, rows, right_bits, left_bits)
    least = min(1, density / _SPARSE, by_columns, by_rows)
    if least == by_columns:
        return by_packing(left, right, bits), bits
    if least == by_rows:
        return by_packing(right.swapaxes(1, 2), left.swapaxes(1, 2), bits).swapaxes(1, 2), bits
    if least < 1:
        return skipping_zeros(left, right, left_support, right_support), bits
    return left.astype(object, copy=False) @ right, bits


def by_floats(left: Array, right: Array) -> Array:
    """BLAS, for results below 2^53. No term is negative, so no partial sum is larger than the result."""
    result: Array = (left.astype(np.float64) @ right.astype(np.float64)).astype(np.int64)
    return result


def by_packing(left: Array, right: Array, bits: int) -> Array:
    """Kronecker substitution: each row of `right` becomes one integer, with `bits` bits for each entry.

    One product then scales a whole row. No result is longer than `bits`, so none carries into the next.
    """
    stack, inner, columns = right.shape
    packed = objects([gmpy2.pack(row, bits) for row in right.reshape(-1, columns).tolist()])
    flat = []
    for number in (left @ packed.reshape(stack, inner, 1)).ravel().tolist():
        row = gmpy2.unpack(number, bits)
        flat += row
        flat += [0] * (columns - len(row))
    return objects(flat).reshape(stack, -1, columns)


def skipping_zeros(left: Array, right: Array, left_support: Array, right_support: Array) -> Array:
    """Multiply only the pairs in which neither entry is zero, a bounded number at a time."""
    stack, rows, inner = left.shape
    columns = right.shape[2]
    result = np.zeros((stack * rows, columns), object)
    left, left_support = left.reshape(-1, inner), left_support.reshape(-1, 1, inner)
    right_support = right_support.swapaxes(1, 2)
    chunk = max(1, _CHUNK_TERMS // (inner * columns))
    for start in range(0, stack * rows, chunk):
        layer = np.arange(start, min(start + chunk, stack * rows)) // rows
        terms = np.flatnonzero(left_support[start : start + chunk] & right_support[layer])
        if len(terms):
            cell, k = np.divmod(terms, inner)
            row, column = np.divmod(cell, columns)
            products = left[start + row, k].astype(object, copy=False) * right[layer[row], k, column]
            firsts = np.flatnonzero(np.diff(cell, prepend=-1))
            result.ravel()[start * columns + cell[firsts]] = np.add.reduceat(products, firsts)
    return result.reshape(stack, rows, columns)


def _packing_cost(rows: int, inner: int, columns: int, left_bits: int, right_bits: int) -> float:
    ours, theirs = left_bits / 64 + 1, right_bits / 64 + 1
    plain = 50 + ours * theirs / 2
    moved = 30 + 4 * (ours + theirs) + 300 / columns
    return (ours * (ours + theirs) / 2 + 60 / columns + moved / rows + moved / inner) / plain
