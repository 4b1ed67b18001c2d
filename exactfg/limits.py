"""The limits past which input and work are refused, and the way to raise them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields, replace
from fractions import Fraction

from exactfg.errors import ModelError, TooLarge, UnknownName, excerpt

MAX_NESTING = 100
"""Brackets inside brackets, in a formula or a file."""

MAX_EXPONENT = 10_000
"""The power of ten in a number such as 1e-300."""

MAX_SCOPE = 48
"""Variables in one factor. numpy arrays have at most 64 axes."""


@dataclass(frozen=True)
class Limits:
    """The limits that `budget` can change."""

    memory: int = 3 * 2**30
    """Bytes that the tables of one computation may take."""
    joint_states: int = 2**22
    """Assignments that enumeration may visit."""
    table_cells: int = 2**24
    """Entries in one table that is read or returned."""
    file_size: int = 2**27
    """Bytes in a file, after unpacking."""
    digits: int = 3 * 10**6
    """Digits in one number."""
    terms: int = 2 * 10**6
    """Terms in one polynomial."""


_DEFAULTS = Limits()
_current: ContextVar[Limits] = ContextVar("limits", default=_DEFAULTS)
current = _current.get


@contextmanager
def budget(**limits: int | str) -> Iterator[Limits]:
    """Change limits inside a `with` block.

    The names are `memory` and `file_size` (bytes, or text such as `"8 GB"`), `joint_states`,
    `table_cells`, `digits` and `terms`.

    >>> with fg.budget(memory="8 GB") as limits:
    ...     limits.memory
    8589934592
    """
    names = [field.name for field in fields(Limits)]
    for name in limits:
        if name not in names:
            raise UnknownName.among(name, names, "limit")
    token = _current.set(replace(current(), **{name: _amount(value) for name, value in limits.items()}))
    try:
        yield current()
    finally:
        _current.reset(token)


def _amount(value: int | str) -> int:
    if not isinstance(value, str):
        return int(value)
    match = re.fullmatch(r"\s*(\d{1,30}(?:\.\d{1,9})?)\s*([KMGT]?)I?B?\s*", value.upper())
    if not match:
        raise ModelError(f"{excerpt(value)} is not an amount. Write a number, or a size such as 8GB.")
    return int(Fraction(match[1]) * 1024 ** " KMGT".index(match[2] or " "))


def count_text(count: int) -> str:
    """A count in full, or its order of magnitude when it is astronomical."""
    return f"{count:,}" if count < 10**15 else f"about 10^{int(count.bit_length() * 0.30103)}"


def size_text(size: int) -> str:
    """A number of bytes in a unit that suits it."""
    for power, unit in ((40, "TB"), (30, "GB"), (20, "MB"), (10, "kB")):
        if 2**power <= size < 2**50:
            return f"{size / 2**power:.1f} {unit}"
    return f"{count_text(size)} bytes"


def check_cells(cells: int, what: str) -> None:
    """Refuse a table with more entries than the limit."""
    limit = current().table_cells
    if cells > limit:
        raise TooLarge(
            f"{what} would have {count_text(cells)} entries, and the limit is {limit:,}. "
            "Use fewer variables or states, or raise the limit with budget(table_cells=...) "
            "or --limit table_cells=N.",
            cells,
            limit,
        )


def check_memory(estimate: int, what: str = "This computation") -> None:
    """Refuse work that would take more memory than the limit."""
    limit = current().memory
    if estimate > limit:
        raise TooLarge(
            f"{what} would need {size_text(estimate)} of memory, and the limit is {size_text(limit)}. "
            'Ask about fewer variables, or raise the limit with budget(memory="8GB") or --limit memory=8GB.',
            estimate,
            limit,
        )
