from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactfg.algebra.printing import beside_decimal, decimal_text, exact_text, terminating_text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Fraction(9, 35), "9/35 ≈ 0.257143"),
        (Fraction(4061, 10000), "4061/10000 = 0.4061"),
        (Fraction(-1, 8), "-1/8 = -0.125"),
        (Fraction(9999999, 10000000), "9999999/10000000 ≈ 1.00000"),
        (Fraction(1, 3 * 10**9), "1/3000000000 ≈ 3.33333e-10"),
        (Fraction(7201840), "7201840"),
        (Fraction(10**70, 3), f"≈ 3.33333e69, exactly {10**70}/3"),
        (Fraction(1, 10**70), f"1e-70, exactly 1/{10**70}"),
        (sympy.exp(1), "exp(1) ≈ 2.71828"),
        (1 - sympy.Symbol("p"), "1 - p"),
    ],
)
def test_only_an_exact_decimal_follows_an_equals_sign(value, text):
    assert beside_decimal(value) == text


@given(st.fractions(), st.integers(1, 20))
def test_rounding_agrees_with_the_decimal_module(value, digits):
    text, exact = decimal_text(value, digits)
    assert Decimal(text) == Context(digits, ROUND_HALF_UP).divide(value.numerator, value.denominator)
    assert exact == (Fraction(text) == value)


def test_numbers_past_4300_digits_print():
    assert exact_text(sympy.Rational(1, 10**5000)) == "1/1" + "0" * 5000
    assert terminating_text(sympy.Rational(1, 10**5000)) == "0." + "0" * 4999 + "1"
    assert decimal_text(sympy.Rational(1, 3 * 10**5000)) == ("3.33333e-5001", False)


def test_a_decimal_keeps_its_digits_when_terms_all_but_cancel():
    tiny = sympy.Rational(1, 10**200)
    assert decimal_text(sympy.exp(tiny) + sympy.exp(-tiny) - 2) == ("1.00000e-400", False)
