"""How far an answer moves as each entry in turn falls and rises: the bars of a tornado chart."""

from typing import TYPE_CHECKING, Any, NamedTuple

import sympy

from exactfg.sensitivity.cells import cell_names, listed_cells
from exactfg.sensitivity.scalars import alike, exported, ordering, sign
from exactfg.sensitivity.varying import needs_values

if TYPE_CHECKING:
    from exactfg.sensitivity.results import Derivatives


class Swing(NamedTuple):
    """The answer once an entry has fallen, and once it has risen."""

    entry: str
    lowered: sympy.Expr
    raised: sympy.Expr


def swings(found: "Derivatives", spread: sympy.Expr) -> list[Swing]:
    """The entries that move the answer, widest swing first.

    A probability moves by `spread`, within [0, 1], and a factor's weight by that share of itself. The
    second entry of a row of two is left out, since it mirrors the first.
    """
    slopes, bars, widths = found.slopes, [], []
    if symbols := slopes.symbols:
        raise needs_values(symbols, "A tornado chart")
    for factor in filter(slopes.bears_on, found.model.factors):
        pairs = list(zip(cell_names(found.model, factor), slopes.lines(factor), strict=True))
        for entry, line in pairs[: listed_cells(found.model, factor)]:
            step, nominal, a, b, c, d = alike(spread, *line)
            # Where the evidence can become impossible the answer is constant, so no 0 is divided by below.
            if sign(a * d - b * c):
                step *= 1 if slopes.conditional else nominal
                low, high = (
                    _clipped(nominal - step, slopes.conditional),
                    _clipped(nominal + step, slopes.conditional),
                )
                lowered, raised = ((a * t + b) / (c * t + d) for t in (low, high))
                if sign(raised - lowered):
                    bars.append(Swing(entry, exported(lowered), exported(raised)))
                    widths.append(raised - lowered)
    keys = ordering(widths, by_size=True)
    return [bars[at] for at in sorted(range(len(bars)), key=keys.__getitem__, reverse=True)]


def _clipped(value: Any, is_probability: bool) -> Any:
    return 0 if sign(value) < 0 else 1 if is_probability and sign(value - 1) > 0 else value
