import pickle

import numpy as np
import pytest
import sympy
from sympy import Rational

import exactfg as fg

F = fg.Factor(["A", "B"], [[1, 2, 0], [3, 4, 0]], name="F")
G = fg.Factor(["C", "B"], [["1/2", 5, 0], [7, "0.10", 0]])


def test_a_product_aligns_axes_by_name():
    product = F * G
    assert product.scope == ("A", "B", "C")
    assert product[1, 0, 1] == 3 * 7
    assert product[{"C": 1, "A": 0, "B": 1}] == Rational(2, 10)
    assert product == G * F


def test_sums_maxima_and_slices():
    assert F.sum_out("A").table.tolist() == [4, 6, 0]
    assert F.max_out("B").table.tolist() == [2, 4]
    assert F.restrict({"B": 1}).table.tolist() == [2, 4]
    assert F.sum_out("A", "B")[()] == F.restrict(A=1, B=1)[()] + 6


def test_normalising_over_some_variables_gives_a_conditional():
    assert F.normalise()[1, 1] == Rational(4, 10)
    assert F.normalise("B")[1, 1] == Rational(4, 7)
    with pytest.raises(fg.ModelError, match="sum to 0"):
        F.normalise("A")


def test_division_undoes_multiplication_with_zero_over_zero_as_zero():
    assert (F * G / G).restrict(C=0) == F
    with pytest.raises(fg.ModelError, match="0/0"):
        fg.Factor(["B"], [1, 1, 1]) / G


def test_numbers_multiply_from_either_side():
    assert (2 * F)[1, 1] == (F * "2")[1, 1] == (np.int64(2) * F)[1, 1] == (Rational(2) * F)[1, 1] == 8
    assert (F / 2)[1, 1] == 2


def test_the_algebra_works_on_symbols():
    p = sympy.Symbol("p")
    coin = fg.Factor(["A"], ["p", "1 - p"])
    assert sympy.expand((coin * F).sum_out("A")[0]) == 3 - 2 * p
    assert coin.sum_out("A") == fg.Factor([], 1)
    assert coin.substitute({"p": 0.25}).table.tolist() == [Rational(1, 4), Rational(3, 4)]


def test_states_align_by_name_too():
    forwards = fg.Factor([fg.Variable("R", ["yes", "no"])], [1, 2])
    backwards = fg.Factor([fg.Variable("R", ["no", "yes"])], [10, 100])
    assert dict((forwards * backwards).items()) == {("yes",): 100, ("no",): 20}
    with pytest.raises(fg.ModelError, match="same states"):
        forwards * fg.Factor([fg.Variable("R", ["up", "down"])], [1, 1])


def test_entries_print_as_they_were_written():
    assert "0.10" in str(G)
    assert eval(repr(G), {"Factor": fg.Factor}) == G == pickle.loads(pickle.dumps(G))


def test_a_factor_does_not_follow_later_changes_to_its_array():
    array = np.array([1, 2])
    factor = fg.Factor(["A"], array)
    array[0] = 9
    factor.table[0] = 9
    assert factor[0] == 1


@pytest.mark.parametrize(
    ("scope", "table", "cause"),
    [
        (["A", "A"], [[1, 1], [1, 1]], "twice"),
        (["A", "B"], [1, 2, 3, 4], "nested 1 deep"),
        (["A", "B"], [[1, 2], [3]], "not rectangular"),
        (["A", "B"], [[1, 2], 3], "not rectangular"),
        (["A"], [], "empty"),
        (["A"], [1, "-0.5"], "-0.5 is negative"),
        (["A"], [1, "1 - sqrt(2)"], "negative"),
        ({"A", "B"}, [[1, 1], [1, 1]], "must be a list"),
        ([fg.Variable("A", [0, 1, 2])], [1, 1], "2 entries along the axis of A"),
    ],
)
def test_a_bad_table_is_refused(scope, table, cause):
    with pytest.raises(fg.ModelError, match=cause):
        fg.Factor(scope, table)


def test_sizes_must_agree():
    with pytest.raises(fg.ModelError, match="B has 3 states"):
        F * fg.Factor(["B"], [1, 1])
