"""How models and results print in a terminal and display in a notebook."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from itertools import islice

_MOST_ROWS = 64


class Shown:
    """A base for everything that displays in a notebook."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        # The one import that points down the layers: display draws models and typesets their numbers.
        html: str | None = import_module("exactfg.display").html(self)
        return html


class Text(str):
    """Text that shows as itself at a prompt, with no quotes."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def text_table(header: Sequence[str], rows: Iterable[Sequence[str]], count: int | None = None) -> str:
    """Aligned columns under a rule. Given the `count` of rows, a long table is cut and says so."""
    lines = [header, *islice(rows, None if count is None else _MOST_ROWS)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * min(width, 100) for width in widths])
    text = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    if count is not None and count > _MOST_ROWS:
        text.append(f"... and {count - _MOST_ROWS:,} more rows")
    return "\n".join(text)
