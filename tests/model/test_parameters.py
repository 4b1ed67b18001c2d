"""What a model says of its symbols, and the values that are put in their place."""

import pytest
import sympy

import exactfg as fg

COIN = [fg.Factor(["A"], ["p", "1 - p"])]
MODELS = [
    lambda parameters: fg.FactorGraph({"A": [0, 1]}, COIN, parameters),
    lambda parameters: fg.BayesNet({"A": [0, 1]}, COIN, parameters),
    lambda parameters: fg.HMM([0, 1], [0], ["p", "1 - p"], [[1, 0], [0, 1]], [[1], [1]], parameters),
    lambda parameters: fg.CRF.linear_chain([0, 1], start={0: "p"}, parameters=parameters),
]


@pytest.mark.parametrize("make", MODELS)
def test_parameters_and_values_must_name_their_symbols(make):
    for parameters in (["p"], "p", {"p"}, 0.5):
        with pytest.raises(fg.ModelError, match="parameters must be a dict"):
            make(parameters)
    with pytest.raises(fg.UnknownName, match="symbol"):
        make({"q": 0.5})
    with pytest.raises(fg.ModelError, match="Name the symbol"):
        make(None).substitute([0.5])


def test_a_formula_needs_the_name_of_its_symbol():
    with pytest.raises(fg.ModelError, match="Name the symbol"):
        fg.formula(MODELS[0](None), "P(A=0)").at(0)


@pytest.mark.parametrize("low", ["-inf", "−∞", "-Infinity", "-.inf", "-oo", float("-inf"), -sympy.oo])
def test_infinity_has_the_same_spellings_everywhere(low):
    assert fg.Factor.from_log(["A"], [low, 0]).table.tolist() == [0, 1]
    assert MODELS[0]({"p": {"range": [low, "+∞"]}}).parameters["p"].range == (-sympy.oo, sympy.oo)
    with pytest.raises(fg.ModelError, match="holds no number"):
        MODELS[0]({"p": {"range": [low, low]}})
