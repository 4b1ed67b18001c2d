import pickle
import warnings

import networkx as nx
import pytest
import sympy
from hypothesis import given
from sympy import Rational

import exactfg as fg
from tests.models import bayes_nets, factor_graphs

BINARY = {"A": [0, 1], "B": [0, 1]}
PRIOR = fg.Factor(["A"], [0.5, 0.5])


def net_with(table):
    return fg.BayesNet(BINARY, [PRIOR, fg.Factor(["B", "A"], table)])


@given(factor_graphs() | bayes_nets())
def test_a_model_pickles_compares_and_prints(model):
    copy = pickle.loads(pickle.dumps(model))
    assert (copy, hash(copy), str(copy)) == (model, hash(model), str(model))


def test_unnamed_factors_get_names_that_are_free():
    model = fg.FactorGraph({"f1": [0, 1], "A": [0, 1]}, [PRIOR, PRIOR, PRIOR.named("f2")])
    assert list(model.factors_by_name) == ["f1_", "f2_", "f2"]
    assert list(net_with([[1, 0], [0, 1]]).factors_by_name) == ["f_A", "f_B"]


def test_the_graph_views():
    net = fg.example("voting")
    assert set(net.dag().pred["Voting"]) == {"Party", "COVID"}
    assert net.moral_graph().has_edge("Party", "COVID")
    assert nx.is_tree(net.factor_graph())
    assert net.factor_graph().nodes["f_Age"]["kind"] == "factor"
    assert net.free_parameters == 2 + 1 + 1 + 6 + 2 + 8


def test_rows_near_one_are_rescaled_exactly_with_one_notice():
    third = [0.3333333] * 3
    with pytest.warns(fg.Notice, match=r"P\(A\) and 3 more") as notices:
        net = fg.BayesNet(
            {"A": range(3), "B": range(3)}, [fg.Factor(["A"], third), fg.Factor(["B", "A"], [third] * 3)]
        )
    assert [notice.filename for notice in notices] == [__file__]
    assert set(net.cpt("B").table.flat) == {Rational(1, 3)}
    with warnings.catch_warnings(action="error"):
        fg.query(pickle.loads(pickle.dumps(net)), "B", do={"A": 0})


def test_the_tolerance_is_one_in_100000():
    with pytest.warns(fg.Notice):
        assert net_with([["0.5", 1], ["0.50001", 0]]).cpt("B")[0, 0] == Rational(50000, 100001)
    with pytest.raises(fg.ModelError, match=r"P\(B \| A=0\) sums to 1000011/1000000") as caught:
        net_with([["0.5", 1], ["0.500011", 0]])
    assert "transposed" not in str(caught.value)


def test_a_transposed_table_is_recognised():
    with pytest.raises(fg.ModelError, match="transposed: the child, B, comes first"):
        net_with([[0.9, 0.1], [0.4, 0.6]])


def test_a_symbolic_row_must_sum_to_one_identically():
    assert list(net_with([["p", "p/(1 + q)"], ["1 - p", "(1 + q - p)/(1 + q)"]]).symbols) == ["p", "q"]
    with pytest.raises(fg.ModelError, match="for all values"):
        net_with([["p", 1], ["q", 0]])


@pytest.mark.parametrize(
    ("factors", "cause"),
    [
        ([PRIOR], "B has no table"),
        ([PRIOR, PRIOR], "A is the child in both"),
        ([fg.Factor(s, [[1, 0], [0, 1]]) for s in (["A", "B"], ["B", "A"])], "cycle: A -> B -> A"),
        ([PRIOR, fg.Factor(["C"], [1, 0])], "no variable 'C'"),
        ([PRIOR, fg.Factor(["B"], [1, 0, 0])], "3 entries along the axis of B"),
        ([PRIOR, fg.Factor(["B"], [1, 0], name="A")], "same name as a variable"),
        ([PRIOR, (["B"], [1, 0])], "not a Factor"),
    ],
)
def test_a_bad_net_is_refused(factors, cause):
    with pytest.raises(fg.ModelError, match=cause):
        fg.BayesNet(BINARY, factors)


@pytest.mark.parametrize("states", [[], ["a", "a"], [1, "1"], "ab", {"a", "b"}, 2])
def test_bad_states_are_refused(states):
    with pytest.raises(fg.ModelError, match="A"):
        fg.Variable("A", states)


def test_states_are_names_and_never_positions():
    net = fg.BayesNet(
        {"A": [1, 0], "É": ["x", "y"]}, [fg.Factor(["A"], [0.2, 0.8]), fg.Factor(["É"], [1, 0])]
    )
    assert fg.query(net, "A")[0] == fg.query(net, "A")["0"] == Rational(4, 5)
    assert fg.query(net, "E\u0301")["x"] == 1
    with pytest.raises(fg.UnknownName, match="Choose from x, y"):
        fg.query(net, "A", evidence={"É": 0})


def test_a_change_gives_a_new_model_and_leaves_the_old():
    net = fg.example("voting")
    changed = net.replace("f_COVID", [0.5, 0.5])
    assert (fg.query(changed, "COVID")["Positive"], fg.query(net, "COVID")["Positive"]) == (
        Rational(1, 2),
        Rational(3, 10),
    )
    assert net.replace("COVID", fg.example("voting_loop").cpt("COVID")) == fg.example("voting_loop")
    smaller = net.remove("f_Favorite")
    assert "Favorite" not in smaller.variables
    assert smaller.add(net.cpt("Favorite"), variables=[net.variable("Favorite")]) == net
    with pytest.raises(fg.ModelError, match="Party would lose a parent"):
        net.remove("f_Age")
    assert fg.partition(net.as_factor_graph().remove("f_Age")) == 2


def test_parameters_give_nominal_values_and_ranges():
    factors = [fg.Factor(["A"], ["p", "1 - p"])]
    net = fg.BayesNet({"A": [0, 1]}, factors, {"p": {"value": 0.25, "range": [0, 1]}})
    assert fg.query(net.substitute(), "A")[1] == Rational(3, 4)
    for parameters in (
        {"q": 0.5},
        {"p": {"value": 2, "range": [0, 1]}},
        {"p": {"range": [1, 0]}},
        {"p": {"valu": 1}},
    ):
        with pytest.raises(fg.ModelError):
            fg.BayesNet({"A": [0, 1]}, factors, parameters)
    with pytest.raises(fg.ModelError, match="negative"):
        net.substitute(p=2)


def test_two_symbols_may_not_share_a_name():
    with pytest.raises(fg.ModelError, match="Two different symbols are called p"):
        fg.FactorGraph({"A": [0, 1]}, [fg.Factor(["A"], ["p", sympy.Symbol("p", positive=True)])])
