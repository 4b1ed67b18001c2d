"""The oracle says that two formulas are equal, or that they differ, only where it has a proof."""

import pytest
from sympy import Abs, Function, Rational, Symbol, cos, cosh, exp, floor, log, sin, sqrt

import exactfg as fg
from exactfg.oracle.symbolic import equal

p, q, n = Symbol("p", real=True), Symbol("q", real=True), Symbol("n", integer=True)
f, tiny = Function("f"), Rational(1, 10**200)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (cosh(q * log(12)), (12**q + 12**-q) / 2, True),
        ((1 + sqrt(1 - p)) ** 2, 2 - p + 2 * sqrt(1 - p), True),
        (cosh(q * log(12)), 12**q, False),
        (exp(tiny) + exp(-tiny), Rational(2), False),
        (Abs(p), p, False),
        (floor(p), p, False),
        (f(p), f(q), False),
    ],
)
def test_what_can_be_proved_is_answered(a, b, expected):
    assert equal(a, b) is expected


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (sin(p) ** 2, 1 - cos(p) ** 2),
        (log(p * q), log(p) + log(q)),
        (sqrt(3 + 2 * sqrt(2)), 1 + sqrt(2)),
        (f(sin(p) ** 2), f(1 - cos(p) ** 2)),
        (Abs(n * (n - 1)), n**2 - n),
    ],
)
def test_an_identity_that_is_not_proved_is_not_called_a_difference(a, b):
    with pytest.raises(fg.UndecidedComparison):
        equal(a, b)


def test_verify_agrees_on_a_hyperbolic_function_of_a_logarithm():
    table = [["cosh(q*log(12))", 1], ["12**q", 2]]
    assert fg.verify(
        fg.sum_product(fg.FactorGraph({"A": [0, 1], "B": [0, 1]}, [fg.Factor(["A", "B"], table)]))
    )
