"""The best assignment on each interval of one symbol's range.

The maximisation is run at a sample point, in a ring that notes each difference that it compares. Between the
nearest roots of those differences every comparison comes out the same, and so does the answer. What is left
of the range on either side is treated in the same way.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import sympy

from exactfg.algebra import sparse
from exactfg.algebra.balls import ball, proved_sign
from exactfg.algebra.conditions import domain
from exactfg.algebra.entries import Entries
from exactfg.algebra.generators import Generators
from exactfg.algebra.numbers import Number, as_sympy
from exactfg.algebra.polynomials import Polynomials
from exactfg.algebra.printing import decimal_text, exact_text
from exactfg.algebra.real_roots import Point, Roots, between, interval, point_text
from exactfg.algebra.signs import Signs
from exactfg.algebra.sparse import Polynomial
from exactfg.algebra.table import Scope
from exactfg.errors import ModelError, UndecidedComparison, listing
from exactfg.inference.assignments import assignment_text
from exactfg.inference.best import maximum
from exactfg.inference.pruning import Pruned
from exactfg.model.given import Given
from exactfg.model.variable import State


@dataclass(frozen=True, repr=False)
class Region:
    """An assignment that is best while `symbol` is between `low` and `high`, with its weight there.

    An end is open if it is infinite, an entry is not defined there, or the evidence is impossible there.

    >>> coin = fg.BayesNet({"A": ["heads", "tails"]}, [fg.Factor(["A"], ["p", "1 - p"])])
    >>> first, second = fg.most_probable(coin).regions
    >>> first
    0 ≤ p ≤ 1/2 (0.5): A=tails, weight 1 - p
    >>> second.interval, second.assignment, second.weight
    (Interval(1/2, 1), {'A': 'heads'}, p)
    """

    symbol: sympy.Symbol
    low: sympy.Expr
    high: sympy.Expr
    low_is_open: bool
    high_is_open: bool
    assignment: dict[str, State] = field(hash=False)
    weight: sympy.Expr

    @property
    def interval(self) -> sympy.Set:
        """The values of the symbol, as a sympy interval."""
        return interval(self.low, self.high, self.low_is_open, self.high_is_open)

    def __repr__(self) -> str:
        low, high = _end_text(self.low), _end_text(self.high)
        ends = f"{low} {'≤<'[self.low_is_open]} {self.symbol} {'≤<'[self.high_is_open]} {high}"
        return f"{ends}: {assignment_text(self.assignment)}, weight {exact_text(self.weight)}"


def _end_text(end: sympy.Expr) -> str:
    """A break point in full, with its decimal in brackets."""
    decimal = None if end.is_infinite or end.is_Integer else decimal_text(end)
    return point_text(end) + (f" ({'≈ ' * (not decimal[1])}{decimal[0]})" if decimal else "")


class _Cell(NamedTuple):
    low: Point
    high: Point
    positions: dict[str, int]
    weight: Number
    total: Polynomial


def regions(given: Given, variables: Scope) -> tuple[Region, ...]:
    """The best assignment of `variables` on each interval, lowest first. Neighbours share their break point."""
    tables = Pruned(given, variables).entries
    everything = [factor.entries for factor in (*given.model.factors, *given.soft.values())]
    symbol = _only_symbol(tables, everything)
    values = [as_sympy(e.value) for table in everything if table.symbols for e in table.pool]
    ring = _AtSample(tables, given, symbol)
    own = [value for value in dict.fromkeys(values) if value.free_symbols == {symbol}]
    stretches, holes = valid_stretches(own, ring.signs, symbol)
    found = []
    for stretch in stretches:
        for cell in _merged(_cells(ring, given, variables, *stretch)):
            gaps = [*holes, *ring.roots(cell.total)]
            states = given.states({name: cell.positions[name] for name in variables})
            for low, high in pairwise(cut_at(cell.low, cell.high, gaps)):
                left, right = (is_among(end, gaps) or bool(end.value.is_infinite) for end in (low, high))
                found.append(
                    Region(symbol, low.value, high.value, left, right, states, as_sympy(cell.weight))
                )
    return tuple(found)


class _AtSample(Polynomials):
    """Decides each comparison at `sample`, and notes in `breaks` where it could go the other way."""

    def __init__(self, tables: Sequence[Entries], given: Given, symbol: sympy.Symbol) -> None:
        super().__init__(tables, given.model.parameters)
        self.symbol, self.roots = symbol, Roots(self.signs.declared, symbol)
        self.sample, self.total = sympy.S.Zero, self.generators.one
        self.breaks: dict[Any, Point] = {}

    def compare(self, left: Any, right: Any) -> int:
        # No weight is negative, so what two of them share cannot change their order.
        left, right = self.polynomial(left), self.polynomial(right)
        if not left or not right:
            return bool(left) - bool(right)
        left, right = sparse.cancelled(left, right)
        gap = self.generators.reduced(left - right)
        if not gap:
            return 0
        sign = sign_at(self.generators, gap, self.symbol, self.sample)
        try:
            self.breaks |= {point.key: point for point in self.roots(gap)}
        except UndecidedComparison:
            if self.signs.sign(gap) is None:
                raise
        return sign * sign_at(self.generators, left + right, self.symbol, self.sample)

    def can_divide_by(self, total: Any) -> bool:
        self.total = self.polynomial(total)
        return not self.is_zero(total)


def sign_at(generators: Generators, polynomial: Polynomial, symbol: sympy.Symbol, value: sympy.Expr) -> int:
    """The sign of a polynomial at a value of the symbol that is not one of its roots."""
    sign = proved_sign(lambda: generators.ball(polynomial, {symbol: ball(value)}))
    if sign is None:
        raise UndecidedComparison(
            f"Two weights cannot be told apart. Simplify the entries, or give {symbol} a value."
        )
    return sign


def _only_symbol(tables: Sequence[Entries], everything: Sequence[Entries]) -> sympy.Symbol:
    symbols = set().union(*(t.symbols for t in tables)) or set().union(*(t.symbols for t in everything))
    if not symbols:
        raise ModelError("The model has no symbol, so it has no regions. Use .assignment, or vary an entry.")
    if len(symbols) > 1:
        raise UndecidedComparison(
            f"Regions need just one symbol, and here are {listing(sorted(map(str, symbols)))}. "
            "Give values to all but one, with --set SYMBOL=VALUE or model.substitute(...)."
        )
    return symbols.pop()


def valid_stretches(
    entries: Sequence[sympy.Expr], known: Signs, symbol: sympy.Symbol
) -> tuple[list[tuple[Point, Point]], list[Point]]:
    """The intervals of the range in which no entry is negative, and the points where one is not defined."""
    conditions = [condition for entry in entries for condition in reversed(domain(entry))]
    holes, unsure, points = list[Point](), list[tuple[Generators, Polynomial]](), list[Point]()
    # Each has generators of its own: among those of sqrt(p), p is a square and never negative.
    for value, relation in dict.fromkeys(
        [*((c.lhs, c.rel_op) for c in conditions), *((entry, ">=") for entry in entries)]
    ):
        generators = Generators([value])
        signs = Signs(generators, known.ranges)
        top, bottom = generators.ratio(value)
        if relation != ">=":
            holes += Roots(signs, symbol)(top)
        if relation != "!=" and signs.sign(weight := sparse.product(top, bottom)) not in (0, 1):
            unsure.append((generators, weight))
            points += Roots(signs, symbol)(weight)
    low, high = map(Point.at, known.range(symbol))
    stretches: list[tuple[Point, Point]] = []
    for start, end in pairwise(cut_at(low, high, holes + points) if low < high else ()):
        sample = between(start, end)
        if all(sign_at(generators, weight, symbol, sample) > 0 for generators, weight in unsure):
            joins = stretches and stretches[-1][1] is start and not is_among(start, holes)
            stretches.append((stretches.pop()[0] if joins else start, end))
    if not stretches:
        raise ModelError(
            f"There is no interval of {symbol} in which every entry is 0 or more. Check the entries and its "
            "range, or give it a value."
        )
    return stretches, holes


def _cells(ring: _AtSample, given: Given, variables: Scope, low: Point, high: Point) -> Iterator[_Cell]:
    """The intervals, lowest first, in each of which all comparisons come out the same."""
    waiting: list[_Cell | tuple[Point, Point]] = [(low, high)]
    while waiting:
        item = waiting.pop()
        if isinstance(item, _Cell):
            yield item
            continue
        low, high = item
        ring.sample, ring.breaks = between(low, high), {}
        best = maximum(given, variables, ring)
        positions = next(best.ties()) | given.observed
        sample = Point.at(ring.sample)
        start = max([low, *(point for point in ring.breaks.values() if point < sample)])
        end = min([high, *(point for point in ring.breaks.values() if sample < point)])
        waiting += [(end, high)] * (end is not high)
        waiting += [_Cell(start, end, positions, best.weight, ring.total)]
        waiting += [(low, start)] * (start is not low)


def _merged(cells: Iterator[_Cell]) -> list[_Cell]:
    merged: list[_Cell] = []
    for cell in cells:
        same = merged and merged[-1].total == cell.total
        merged.append(merged.pop()._replace(high=cell.high) if same else cell)
    return merged


def cut_at(low: Point, high: Point, points: Sequence[Point]) -> list[Point]:
    """The ends of an interval, with the distinct points that lie inside it, in order."""
    cuts = [low]
    for point in sorted(point for point in points if low < point < high):
        if cuts[-1] < point:
            cuts.append(point)
    return [*cuts, high]


def is_among(point: Point, points: Sequence[Point]) -> bool:
    """Whether a point is exactly one of some others."""
    return any(point.compare(other) == 0 for other in points)
