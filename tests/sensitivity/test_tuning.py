import operator
import pickle

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Interval, Rational

import exactfg as fg
from tests.sensitivity.reference import entries, questions, t, weights

ASIA = fg.example("asia")
RELATIONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}


@settings(max_examples=80)
@given(questions(), st.sampled_from(list(RELATIONS)), st.sampled_from(["1/2", "0", "1", "1/3", "now"]))
def test_an_interval_holds_just_the_values_that_meet_the_constraint(case, relation, target):
    model, text, event, keywords = case
    above, below = weights(model, event, keywords)
    assume(below != 0)
    target, conditional = (
        above / below if target == "now" else Rational(target),
        isinstance(model, fg.BayesNet),
    )
    found = fg.tune(model, f"{text} {relation} {target}")
    assert found.holds == bool(RELATIONS[relation](above / below, target))
    assert [abs(each.change) for each in found] == sorted(abs(each.change) for each in found)
    movable = [each for each in entries(model) if not conditional or each[1].shape[0] > 1]
    for name, factor, index in movable[:: len(movable) // 6 + 1]:
        above, below = weights(model, event, keywords, factor, index)
        gap = above - target * below
        root = -gap.subs(t, 0) / gap.diff(t) if gap.has(t) else Rational(1, 2)
        low, high, low_open, high_open = found[name].span if name in found else (1, 0, True, True)
        for point in map(sympy.S, (0, 1, root, root - Rational(1, 10**200), root + Rational(1, 10**200))):
            possible = point >= 0 and (point <= 1 or not conditional) and below.subs(t, point) > 0
            meets = possible and RELATIONS[relation](gap.subs(t, point), 0)
            inside = (low < point if low_open else low <= point) and (
                point < high if high_open else point <= high
            )
            assert bool(inside) == bool(meets)
        if name in found:
            nominal = factor.table[index]
            assert found[name].value == nominal + found[name].change == min(max(nominal, low), high)


@pytest.mark.parametrize(
    ("relation", "expected"),
    [
        (">=", Interval(Rational(2, 3), 1)),
        ("≥", Interval(Rational(2, 3), 1)),
        (">", Interval.Lopen(Rational(2, 3), 1)),
        ("<=", Interval(0, Rational(2, 3))),
        ("<", Interval.Ropen(0, Rational(2, 3))),
        ("==", sympy.FiniteSet(Rational(2, 3))),
    ],
)
def test_each_relation(relation, expected):
    assert fg.tune(ASIA, f"P(bronc=yes){relation}50%")["P(smoke=yes)"].interval == expected


def test_a_value_that_makes_the_evidence_impossible_is_left_out():
    found = fg.tune(ASIA, "P(bronc=yes | smoke=yes) >= 1/2")
    assert found.holds
    assert found["P(smoke=yes)"].interval == Interval.Lopen(0, 1)
    assert found["P(asia=yes)"].interval == Interval(0, 1)
    assert found[0].entry == "P(bronc=yes | smoke=yes)"


def test_an_irrational_target_gives_an_exact_end():
    found = fg.tune(ASIA, "P(bronc=yes) >= exp(-2/3)")["P(smoke=yes)"]
    assert sympy.expand(3 * (found.value + 1) / 10) == sympy.exp(Rational(-2, 3))


def test_a_weight_can_be_tuned_without_an_upper_end():
    model = fg.FactorGraph({"A": [">=1", "<1"]}, [fg.Factor(["A"], [1, "sqrt(2)"])])
    found = fg.tune(model, "P(A=>=1) >= 1/2")
    assert [each.interval for each in found] == [Interval(sympy.sqrt(2), sympy.oo), Interval(0, 1)]


def test_symbols_take_their_nominal_values():
    assert fg.tune(fg.vary(ASIA, "P(smoke=yes)"), "P(bronc=yes) > 1/2") == fg.tune(ASIA, "P(bronc=yes) > 1/2")
    with pytest.raises(fg.ModelError, match="value for p"):
        fg.tune(ASIA.replace("smoke", ["p", "1 - p"]), "P(bronc=yes) > 1/2")


def test_results_compare_pickle_and_print():
    found = fg.tune(ASIA, "P(bronc=yes) >= 1/2")
    assert pickle.loads(pickle.dumps(found)) == found != fg.tune(ASIA, "P(bronc=yes) > 1/2")
    assert fg.tune(ASIA, "P(bronc=yes) > 1") == []
    assert "No change" in repr(fg.tune(ASIA, "P(bronc=yes) > 1"))


@pytest.mark.parametrize(
    "text",
    [
        "P(bronc=yes)",
        "P(bronc=yes) != 1",
        "P(bronc=yes) >=",
        "P(bronc=yes) > x",
        "1/2 < P(bronc=yes)",
        "P(bronc) > 1",
    ],
)
def test_a_bad_constraint_is_refused(text):
    with pytest.raises((fg.ParseError, fg.ModelError), match=r"Write it like|End it with|a number|a state"):
        fg.tune(ASIA, text)
