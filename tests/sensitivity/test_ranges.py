import pickle

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Interval, Rational, oo, sqrt

import exactfg as fg

VOTING, COVID = fg.example("voting"), "P(COVID=Positive)"
EVIDENCE = "Voting=Postal, Favorite=Trump"


def weighted(*entries, **parameters):
    return fg.FactorGraph({"A": range(len(entries))}, [fg.Factor(["A"], list(entries))], parameters)


def test_the_range_of_the_published_formula():
    found = fg.answer_range(fg.vary(VOTING, COVID), f"P(Party=Democrats | {EVIDENCE})")
    assert (found.low, found.low_at, found.high, found.high_at) == (
        Rational(67 * 9, 2715),
        1,
        Rational(268, 796),
        0,
    )
    part = fg.answer_range(VOTING, f"P(Party=Democrats | {EVIDENCE})", COVID, ("0.2", "0.4"))
    assert part.interval == Interval(Rational(67 * 30, 7818), Rational(67 * 25, 5899))
    assert pickle.loads(pickle.dumps(part)) == part != found


@pytest.mark.parametrize(
    ("entries", "question", "interval", "expected"),
    [
        (["p*(1 - p)", 0], "Z", None, Interval(0, Rational(1, 4))),
        (["p - p**3", 0], "Z", (0, 1), Interval(0, 2 * sqrt(3) / 9)),
        (["p**2", "p"], "P(A=0)", (0, 1), Interval.Lopen(0, Rational(1, 2))),
        (["p**4", "p**2"], "P(A=0)", (-1, 1), Interval.Lopen(0, Rational(1, 2))),
        (["p", 1], "P(A=0)", None, Interval.Ropen(0, 1)),
        (["1/p**2", 1], "Z", (-1, 2), Interval.Ropen(Rational(5, 4), oo)),
        (["exp(w)", "1 + exp(2*w)"], "P(A=0)", None, Interval.Lopen(0, Rational(1, 3))),
        (["exp(-1/T)", 1], "P(A=0)", (0, "inf"), Interval.open(0, Rational(1, 2))),
        (["sqrt(p)", "1 - p"], "Z", None, Interval(1, Rational(5, 4))),
        (["p", "2*p"], "P(A=0)", (0, 1), sympy.FiniteSet(Rational(1, 3))),
        (["p*exp(-p)", 0], "Z", None, Interval(0, sympy.exp(-1))),
    ],
)
def test_extremes_at_turns_gaps_and_infinity(entries, question, interval, expected):
    assert fg.answer_range(weighted(*entries), question, interval=interval).interval == expected


def test_equal_extremes_at_roots_without_radicals_are_seen_to_be_equal():
    found = fg.answer_range(weighted("p**8 + p**4 - p**2 + 1", 0), "Z", interval=(-1, 1))
    assert found.high == 2
    assert abs(found.low.n(30) - found.formula.subs("p", found.low_at.n(40))) < 1e-25
    assert abs(found.formula.diff().subs("p", found.low_at.n(40))) < 1e-25


@settings(max_examples=15)
@given(st.lists(st.integers(0, 4), min_size=8, max_size=8).filter(any))
def test_a_symbol_in_several_tables_stays_in_the_range_and_reaches_its_ends(numbers):
    coins = [fg.Factor([name], ["p", "1 - p"]) for name in "ABC"]
    rows = sympy.Array([[Rational(n, 4) for n in numbers], [1 - Rational(n, 4) for n in numbers]])
    table = fg.Factor(list("DABC"), rows.reshape(2, 2, 2, 2).tolist())
    found = fg.answer_range(fg.BayesNet({name: [0, 1] for name in "ABCD"}, [*coins, table]), "P(D=0)")
    p = sympy.Symbol("p")
    curve = sum(
        Rational(n, 4) * (1 - p) ** k.bit_count() * p ** (3 - k.bit_count()) for k, n in enumerate(numbers)
    )
    assert all(found.low <= curve.subs(p, Rational(k, 16)) <= found.high for k in range(17))
    for value, place in ((found.low, found.low_at), (found.high, found.high_at)):
        assert 0 <= place <= 1
        assert sympy.expand(curve.subs(p, place) - value) == 0


def test_the_best_assignment_of_the_voting_model_switches_at_one_fifth():
    found = fg.stable_range(VOTING, f"MPE({EVIDENCE})", COVID)
    assert found.interval == Interval(Rational(1, 5), 1)
    assert (found.assignment["COVID"], found.below["COVID"], found.above) == ("Positive", "Negative", None)
    assert fg.stable_range(VOTING, f"MPE({EVIDENCE})", COVID, "0.1").interval == Interval(0, Rational(1, 5))
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_state_can_be_likeliest_between_two_others():
    model = weighted("(1 - p)**2", "2*p*(1 - p)", "p**2", p={"value": "1/2", "range": [0, 1]})
    found = fg.stable_range(model, "P(A)")
    assert (found.below, found.assignment, found.above) == ({"A": 0}, {"A": 1}, {"A": 2})
    assert found.interval == Interval(Rational(1, 3), Rational(2, 3))


def test_an_entry_that_does_not_bear_on_the_answer_can_take_any_value():
    entry = "P(Favorite=Trump | Party=Democrats)"
    assert fg.stable_range(VOTING, "P(Party)", entry).interval == Interval(0, 1)
    assert fg.answer_range(VOTING, "P(Age=Old)", entry).interval == sympy.FiniteSet(Rational(2, 5))
    assert fg.stable_range(VOTING, "P(Party | COVID=Positive)", COVID).interval == Interval.Lopen(0, 1)


def test_other_symbols_take_their_nominal_values():
    both = fg.vary(VOTING, {COVID: "c", "P(Age=Old)": "a"})
    alone = fg.answer_range(VOTING, "P(Voting=Postal)", COVID)
    assert fg.answer_range(both, "P(Voting=Postal)", "c").interval == alone.interval


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: fg.answer_range(VOTING, "P(Age=Old)"), "no symbol"),
        (lambda: fg.answer_range(VOTING, "P(Age=Old)", COVID, (0, 2)), "not within"),
        (lambda: fg.answer_range(VOTING, "P(Age=Old)", COVID, (1, 0)), "lower end first"),
        (lambda: fg.answer_range(VOTING, "P(Age=Old)", COVID, (1, 1)), "different ends"),
        (lambda: fg.answer_range(weighted("p", "q"), "P(A=0)", "p"), "value for q"),
        (lambda: fg.stable_range(weighted("p", 1), "P(A)"), "no nominal value"),
        (lambda: fg.stable_range(VOTING, "P(Age)", COVID, 2), "outside its range"),
        (lambda: fg.stable_range(VOTING, "Z", COVID), "no likeliest state"),
    ],
)
def test_a_bad_request_says_what_to_do(call, complaint):
    with pytest.raises(fg.ModelError, match=complaint):
        call()


def test_a_symbol_in_eighty_tables_has_its_extremes_found_and_printed():
    # P(A=0) = p⁷⁹ / (p⁷⁹ + 1 + p + p⁸⁰), whose slope is 0 where 79 + 78 p = p⁸⁰.
    tables = [[1, "1 + p + p**80"], *[["p", 1]] * 79]
    found = fg.answer_range(fg.FactorGraph({"A": [0, 1]}, [fg.Factor(["A"], t) for t in tables]), "P(A=0)")
    x = sympy.Symbol("x")
    assert found.high_at == sympy.CRootOf(x**80 - 78 * x - 79, 1)
    at = float(found.high_at)
    assert at**80 == pytest.approx(79 + 78 * at)
    assert float(found.high) == pytest.approx(at**79 / (at**79 + 1 + at + at**80))
    assert f"when p is ≈ 1.06567, exactly {found.high_at}" in found.text()


@pytest.mark.parametrize("weight", ["exp(t)", "2**t"])
def test_the_limits_of_a_high_degree_in_an_exponential(weight):
    factors = [fg.Factor(["A"], [f"{k + 1}*{weight} + {k}", f"{k}*{weight} + {k + 1}"]) for k in range(1, 41)]
    found = fg.answer_range(fg.FactorGraph({"A": [0, 1]}, factors), "P(A=0)")
    assert found.interval == sympy.Interval.open(sympy.Rational(1, 42), sympy.Rational(41, 42))


def test_the_decimal_of_terms_that_all_but_cancel_is_right():
    # 2 cosh(x) - 2 = x² + ...
    factor = fg.Factor(["A"], ["exp(1e-200) + exp(-1e-200) - 2", "p"])
    found = fg.answer_range(fg.FactorGraph({"A": [0, 1]}, [factor]), "P(A=0)", interval=(1, 2))
    assert "[≈ 5.00000e-401, ≈ 1.00000e-400]" in repr(found)
