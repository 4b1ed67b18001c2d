import pickle

import networkx as nx
import pytest
import sympy
from sympy import Rational as R
from sympy import exp

import exactfg as fg

WEIGHTS = {
    "start": {"N": "0.50"},
    "transition": {"N": {"V": "w"}, "V": [1, -1]},
    "emission": {"N": {"dogs": 2, "bark": 0.3}, "V": {"bark": 1}},
    "end": [0, 0.25],
}
W = sympy.Symbol("w")


def tagger(**changes):
    return fg.CRF.linear_chain(["N", "V"], **WEIGHTS | changes)


def test_a_chain_scores_start_words_moves_and_end():
    graph = tagger().given(["dogs", "bark"])
    assert [factor.name for factor in graph.factors] == ["psi_Y1", "psi_Y1_Y2", "psi_Y2"]
    assert graph.factor("psi_Y1").table.tolist() == [exp(R(5, 2)), 1]
    assert graph.factor("psi_Y1_Y2").table.tolist() == [[1, exp(W)], [exp(1), exp(-1)]]
    assert graph.factor("psi_Y2").table.tolist() == [exp(R(3, 10)), exp(R(5, 4))]


@pytest.mark.parametrize("x", [["bark"], ["dogs", "bark", "bark", "dogs"]])
def test_looking_features_up_equals_calling_them(x):
    chain = tagger()
    assert fg.CRF(chain.labels, chain.features).given(x) == chain.given(x)


def test_potentials_keep_the_feature_values():
    first = tagger().potentials(["dogs", "bark"])[0]
    assert first.values == {("N",): {"start(N)": 1, "emission(N, dogs)": 1}, ("V",): {}}
    assert first.scores == {("N",): R(5, 2), ("V",): 0}


def test_a_chain_compares_pickles_and_prints_as_written():
    crf = tagger()
    assert pickle.loads(pickle.dumps(crf)) == crf == fg.CRF.linear_chain(crf.labels, **crf.tables)
    assert len({crf, tagger(), tagger(end=[0, 1])}) == 2
    assert "start(N)           0.50" in str(crf)


def test_symbols_have_parameters_and_can_be_substituted():
    crf = tagger(parameters={"w": {"value": -2, "range": [-3, 3]}})
    assert crf.substitute() == crf.substitute(w=-2) == tagger(transition={"N": {"V": -2}, "V": [1, -1]})
    assert [list(crf.given(["dogs"] * n).parameters) for n in (1, 2)] == [[], ["w"]]
    with pytest.raises(fg.UnknownName, match="no symbol 'v'"):
        crf.substitute(v=1)


def test_a_word_with_no_weight_gives_a_notice():
    with pytest.warns(fg.Notice, match="no emission weight for 'cats'"):
        assert tagger().given(["dogs", "cats", "bark"]).factor("psi_Y2").table.tolist() == [1, 1]


def test_features_on_one_pair_in_either_order_share_a_factor():
    ahead = fg.Feature("ahead", lambda a, b, x, i, j: a > b, 1, on=[("A", "B")])
    behind = fg.Feature("behind", lambda b, a, x, i, j: b > a, 2, on=lambda x: [("B", "A")])
    (factor,) = fg.CRF({"A": [0, 1], "B": [0, 1, 2]}, [ahead, behind]).given(None).factors
    assert factor.table.tolist() == [[1, exp(2), exp(2)], [exp(1), 1, exp(2)]]


def test_the_graph_may_depend_on_the_input():
    agree = fg.Feature("agree", lambda a, b, x, i, j: a == b, "log(2)", on="edges")
    graph = fg.CRF([0, 1], [agree], lambda x: nx.grid_2d_graph(*x)).given((2, 2))
    assert list(graph.variables) == ["Y0_0", "Y0_1", "Y1_0", "Y1_1"]
    # Around a square, 2 labellings agree on all four edges, 12 on two, and 2 on none.
    assert fg.partition(graph) == 2 * 16 + 12 * 4 + 2


def test_minus_infinity_forbids_a_move():
    crf = fg.CRF.linear_chain(["O", "I"], start={"I": "-inf"}, transition={"O": {"I": float("-inf")}})
    assert fg.partition(crf.given("abc")) == 1


def test_a_question_gives_the_input():
    crf = tagger().substitute(w=0)
    assert fg.ask(crf, "MPE(observe(dogs, bark))").assignment == {"Y1": "N", "Y2": "V"}
    assert fg.ask(crf, "Z(Y1=V, observe(bark))") == exp(R(5, 4))


def test_labels_are_a_list_or_a_dict_by_node_or_variable():
    for y in (["N", "V"], "NV", {1: "V", 0: "N"}, {"Y2": "V", "Y1": "N"}):
        assert tagger().labelling(["dogs", "bark"], y) == {"Y1": "N", "Y2": "V"}


def one(*arguments):
    return 1


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: tagger(start={"X": 1}), "start: .*no state 'X'"),
        (lambda: tagger(transition=[[1, 2]]), "transition: .*each of N, V"),
        (lambda: tagger(emission={"N": [1, 2]}), "by word"),
        (lambda: tagger(end={"N": None}), r"The weight of end\(N\)"),
        (lambda: tagger(end=["1/v", 0]).substitute(v=0), r"end\(N\), at these values: .*zero"),
        (lambda: tagger().given("dogs bark"), "list of words"),
        (lambda: tagger().given([]), "an item for each position"),
        (lambda: tagger().labelling(["dogs", "bark"], ["N"]), "one for each of Y1, Y2"),
        (lambda: fg.ask(tagger(), "P(Y1)"), "needs an input"),
        (lambda: fg.Feature("f", 1, one), "has no function"),
        (lambda: fg.Feature("f", one, 1, on="edge"), "Did you mean edges"),
        (lambda: fg.Feature("f", one, 1, on=["A", "B"]), "list of tuples"),
        (lambda: fg.CRF([0, 1], [fg.Feature("f", one, 1)] * 2), "Two features are called f"),
        (lambda: fg.CRF([0, 1], [fg.Feature("f", one, 1, [(0, 5)])]).given("ab"), r"f is on \(0, 5\)"),
        (lambda: fg.CRF([0, 1], [fg.Feature("f", lambda *_: None, 1)]).given("a"), "The feature f, at"),
        (lambda: fg.CRF([0, 1], [fg.Feature("f", lambda *_: "dogs", 1)]).given("a"), "not text"),
        (lambda: fg.CRF([0, 1], [fg.Feature("f", lambda *_: -1, "-inf")]).given("a"), "0 or more"),
        (lambda: fg.CRF({"A": [0, 1]}, [], [("A", "B")]).given(None), "'B' has no labels"),
        (lambda: fg.CRF({"A": [0], "B": [0]}, [fg.Feature("f", one, 1, "edges")]), "no graph"),
    ],
)
def test_bad_input_says_what_to_do(call, complaint):
    with pytest.raises(fg.ModelError, match=complaint):
        call()


def test_a_chain_with_integer_labels_equals_its_saved_copy(tmp_path):
    crf = fg.CRF.linear_chain([0, 1], transition=[[1, 0], [0, 2]])
    fg.save(crf, tmp_path / "chain.yaml")
    assert fg.load(tmp_path / "chain.yaml") == crf != fg.CRF.linear_chain([0, 1], transition=[[1, 0], [0, 3]])


def test_two_symbols_of_one_name_are_refused():
    with pytest.raises(fg.ModelError, match="Two different symbols are called w"):
        fg.CRF.linear_chain(["N", "V"], start=[W, sympy.Symbol("w", positive=True)])


def test_labels_in_a_set_are_refused():
    with pytest.raises(fg.ModelError, match="A set has no order"):
        tagger().labelling(["dogs", "bark"], {"N", "V"})


def test_any_spelling_of_minus_infinity_forbids_a_label():
    assert fg.partition(fg.CRF.linear_chain([0, 1, 2], start=["−∞", "-Inf", 0]).given(["a"])) == 1
