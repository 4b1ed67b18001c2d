"""What a step may be when the student carries more digits than they wrote down.

Each written entry stands for an interval. A sum or maximum of products grows with each of its factors, so the
same step worked on the lower ends and on the upper ends bounds every value that it can take.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from exactfg.algebra.entry import Value
from exactfg.checking.comparing import WRONG, Judge, Strictness, is_constant, sign
from exactfg.checking.numerals import Numeral


class Bounds(NamedTuple):
    """The least and the greatest value of each entry of a table."""

    low: Sequence[Value]
    high: Sequence[Value]

    @classmethod
    def behind(cls, numerals: Sequence[Numeral], truths: Sequence[Value]) -> "Bounds":
        """The values that a table may have been rounded from. Among integers, an integer is exact."""
        integers = all(numeral.whole for numeral in numerals) and all(
            isinstance(truth, Fraction) and truth.denominator == 1 for truth in truths
        )
        ends = [(numeral.value,) * 2 if integers else _ends(numeral) for numeral in numerals]
        return cls([low for low, _ in ends], [high for _, high in ends])

    def normalised(self) -> "Bounds":
        """x_i / Σ_j x_j, which is least when x_i is low and the others are high."""

        def shares(own: Sequence[Value], others: Sequence[Value]) -> list[Value]:
            total = sum(others)
            return [x / (x + total - y) if x != 0 else x for x, y in zip(own, others, strict=True)]

        return Bounds(shares(self.low, self.high), shares(self.high, self.low))

    def admit_rescaled(self, numerals: Sequence[Numeral], judge: Judge) -> bool:
        """The same as `admit`, at a scale with a reason: it makes the sum 1, or gives an entry written exactly."""
        numerals = [Numeral(numeral.value) if numeral.whole else numeral for numeral in numerals]
        if self.normalised().admit(numerals, judge):
            return True
        for numeral, low, high in zip(numerals, self.low, self.high, strict=True):
            if numeral.fixes_scale and numeral.value != 0 and low != 0:
                least, most = numeral.value / high, numeral.value / low
                return Bounds([x * least for x in self.low], [x * most for x in self.high]).admit(
                    numerals, judge
                )
        return False

    def admit(self, numerals: Sequence[Numeral], judge: Judge) -> bool:
        """Whether each entry is right for the value within its bounds that is nearest to it."""
        nearest = [_nearest(numeral.value, *ends) for numeral, *ends in zip(numerals, *self, strict=True)]
        return judge.status(numerals, nearest) != WRONG


def _ends(numeral: Numeral) -> tuple[Value, Value]:
    """The values that round to a decimal and, if it has the digits to pass as an answer, are cut to it."""
    digits = Strictness().digits
    if numeral.unit is None or (numeral.whole and numeral.significant < digits):
        return numeral.value, numeral.value
    if numeral.padded and 0 < numeral.significant < digits:
        numeral = numeral.to_digits(digits)
    low, high = numeral.span
    return max(low, Fraction(0)), high if numeral.significant >= digits else 2 * numeral.value - low


def _nearest(value: Value, low: Value, high: Value) -> Value:
    if not all(map(is_constant, (value, low, high))):
        return low
    return low if sign(value - low) < 0 else high if sign(value - high) > 0 else value
