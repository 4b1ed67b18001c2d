"""The exact range of an answer while one symbol moves in an interval.

The extremes of a smooth function lie at the ends, where its derivative is 0, or beside a point where it is
not defined. All of those are found exactly, and the values there are compared exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import sympy

from exactfg.algebra import forms, sparse
from exactfg.algebra.balls import ball, refined
from exactfg.algebra.generators import Generators
from exactfg.algebra.printing import exact_text
from exactfg.algebra.real_roots import Point, Roots
from exactfg.algebra.signs import Signs
from exactfg.algebra.sparse import Polynomial
from exactfg.errors import UndecidedComparison
from exactfg.inference.regions import is_among
from exactfg.questions.question import Question
from exactfg.sensitivity.scalars import tidied
from exactfg.sensitivity.spans import Span, Spanning, number_text
from exactfg.sensitivity.sweeps import Curve, Sweep
from exactfg.sensitivity.targets import check_one_number

_RESULTANT_DEGREE = 24


@dataclass(frozen=True, repr=False)
class AnswerRange(Spanning):
    """`formula` is least, `low`, where the symbol is `low_at`, and greatest, `high`, where it is `high_at`.

    An end of `interval` is open if the answer only comes arbitrarily near to it.

    >>> found = fg.answer_range(fg.example("asia"), "P(bronc=yes)", "P(smoke=yes)")
    >>> found.interval, found.low_at, found.high_at
    (Interval(3/10, 3/5), 0, 1)
    """

    sweep: Sweep = field(hash=False)
    formula: sympy.Expr
    span: Span
    low_at: sympy.Expr
    high_at: sympy.Expr

    def text(self, exact: bool = True) -> str:
        """The range in words. Unless `exact`, a long number is shown as its decimal."""
        show, name, span = partial(number_text, exact=exact), self.sweep.name, self.span
        if span.low == span.high:
            return f"{self.sweep.question} is {show(span.low)} whatever the value of {name}"
        lines = [f"{self.sweep.question} ranges over {span.text(exact)}"]
        for word, value, at, is_open in (
            ("least", span.low, self.low_at, span.low_open),
            ("greatest", span.high, self.high_at, span.high_open),
        ):
            place = f"as {name} tends to" if is_open else f"when {name} is"
            lines.append(f"  {word} {show(value)}, {place} {show(at)}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.text(exact=False)

    def plot(self, path: Any = None) -> Any:
        """The curve with its nominal point as a matplotlib figure, saved to `path` if one is given."""
        from exactfg.sensitivity.plots import curves

        return curves(self.sweep, path)


def answer_range(
    model: Any, question: str | Question, symbol: Any = None, interval: Any = None
) -> AnswerRange:
    """The least and greatest answer while a symbol, or an entry as in `vary`, moves in `interval`.

    The interval is `(low, high)`, and by default the symbol's range. Other symbols take their nominal values.
    Points at which an entry is negative or the evidence is impossible do not count.

    >>> coins = fg.BayesNet({"A": "H T".split(), "B": "H T".split()}, [fg.Factor([x], ["p", "1 - p"]) for x in "AB"])
    >>> answer_range(coins, "P(A=H, B=T)", interval=("0.1", "0.8"))
    P(A=H, B=T) ranges over [9/100, 1/4]
      least 9/100 = 0.09, when p is 1/10 = 0.1
      greatest 1/4 = 0.25, when p is 1/2 = 0.5
    """
    return range_over(Sweep.of(model, question, symbol, interval))


def range_over(sweep: Sweep) -> AnswerRange:
    """The range of the answer to a sweep's question."""
    check_one_number(sweep.model, sweep.question)
    curve = _Extremes(sweep)
    # Of equal values `min` and `max` take the first, which should be one that is reached.
    found = sorted(curve.candidates(), key=lambda each: not each.reached)
    low, high = min(found, key=lambda each: each.value), max(found, key=lambda each: each.value)
    moves = curve.formula.has(sweep.symbol)
    span = Span(low.value.value, high.value.value, moves and not low.reached, moves and not high.reached)
    return AnswerRange(sweep, curve.formula, span, low.place.value, high.place.value)


class _Candidate(NamedTuple):
    place: Point
    value: Point
    reached: bool


class _Extremes(Curve):
    def candidates(self) -> Iterator[_Candidate]:
        """The ends of each stretch, and inside it each turning point and each side of a gap."""
        stretches, undefined = self.sweep.stretches()
        singular = [*undefined, *self.roots(self.bottom)]
        gaps = [*undefined, *self.impossible()]
        turns = self._turning_points(self.roots)
        for low, high in stretches:
            inside = [point for point in (*gaps, *turns) if low < point < high]
            for place, sides in [(low, "+"), *((point, "+-") for point in inside), (high, "-")]:
                is_end = place is low or place is high
                if (is_end and place.value.is_infinite) or is_among(place, singular):
                    yield from (_Candidate(place, self._limit(place, side), False) for side in sides)
                else:
                    value = self._at_turn(place) if is_among(place, turns) else self._at(place)
                    yield _Candidate(place, value, not is_among(place, gaps))

    @cached_property
    def _generator(self) -> int | None:
        """The position of g, if the answer is a ratio of polynomials in g alone, and g is x or exp(c x), c > 0."""
        used = sparse.used(self.top, self.bottom)
        if len(used) != 1:
            return None
        base, exponent = self.generators.powers[used[0]]
        is_plain = self.generators.values[used[0]] == self.x or (base.is_number and exponent == self.x)
        return used[0] if is_plain else None

    def _turning_points(self, roots: Roots) -> list[Point]:
        """The points where the slope is 0 or not defined."""
        if self._generator is not None:
            return [*roots(_slope(self.top, self.bottom, self._generator)), *roots(self.bottom)]
        slope = sympy.diff(self.formula, self.x)
        generators = Generators([self.x, slope])
        roots = Roots(self.sweep.signs(generators), self.x)
        return [point for part in sparse.cancelled(*generators.ratio(slope)) for point in roots(part)]

    def _at(self, place: Point) -> Point:
        def express() -> sympy.Expr:
            return tidied(self.formula.xreplace({self.x: place.value}))

        return Point(("at", place.key), lambda: ball(self.formula, {self.x: place.ball()}), express)

    def _at_turn(self, place: Point) -> Point:
        """The value as the root of a polynomial, where there is one, so that equal values are seen to be."""
        value = self._at(place)
        tries = refined(lambda: [y for y in self._turning_values if y.ball().overlaps(value.ball())], 2048)
        return next((near[0] for near in tries if len(near) == 1), value)

    @cached_property
    def _turning_values(self) -> list[Point]:
        """The values at turning points are among the roots in y of Res(top - y bottom, the slope's top)."""
        top, bottom = self.top, self.bottom
        if self._generator is None or max(top.total_degree(), bottom.total_degree()) > _RESULTANT_DEGREE:
            return []
        y = sympy.Symbol("y")
        plane = Generators([sympy.Symbol("x"), y])
        across, up = plane.context.gens()
        top, bottom = (
            p.compose(*[across] * len(self.generators.powers), ctx=plane.context) for p in (top, bottom)
        )
        return Roots(Signs(plane, {}), y)((top - up * bottom).resultant(_slope(top, bottom, 0), 0))

    def _limit(self, place: Point, side: str) -> Point:
        formula = self.formula
        if self._generator is not None and place.value.is_infinite:
            # One term of each polynomial outweighs the rest: the lowest if the generator tends to 0.
            vanishes = place.value < 0 and self.generators.powers[self._generator].is_exponential
            top, bottom = (
                each.context().from_dict(dict([sparse.terms(each)[-1 if vanishes else 0]]))
                for each in (self.top, self.bottom)
            )
            formula = forms.expression(self.generators, top, bottom)
        try:
            limit = sympy.limit(formula, self.x, place.value, side)
        except NotImplementedError:
            limit = sympy.nan
        if not (limit.is_number and limit.is_extended_real) or limit.has(sympy.AccumBounds, sympy.Limit):
            raise UndecidedComparison(
                f"The limit of the answer as {self.sweep.name} tends to {exact_text(place.value)} is not known. "
                "Give an interval that leaves that point out."
            )
        return Point.at(limit)


def _slope(top: Polynomial, bottom: Polynomial, at: int) -> Polynomial:
    """The numerator of the derivative of top/bottom by one generator."""
    return sparse.product(top.derivative(at), bottom) - sparse.product(top, bottom.derivative(at))
