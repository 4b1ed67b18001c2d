"""A formula takes the values that its model takes, whichever tables the question needed."""

import pickle

import pytest
from sympy import Rational

import exactfg as fg

NET = fg.BayesNet(
    {"Ill": ["yes", "no"], "Test": ["pos", "neg"]},
    [fg.Factor(["Ill"], ["p", "1 - p"]), fg.Factor(["Test", "Ill"], [["s", 0.05], ["1 - s", 0.95]])],
)
QUESTIONS = [
    lambda: fg.query(NET, "Ill"),
    lambda: fg.query(NET, "Ill", evidence={"Test": "pos"}),
    lambda: fg.marginals(NET, evidence={"Test": "pos"})["Ill"],
    lambda: fg.eliminate(NET, "Ill", evidence={"Test": "pos"}).marginal("Ill"),
]


@pytest.mark.parametrize("ask", QUESTIONS)
def test_a_percentage_typed_as_a_probability_is_refused(ask):
    answer = pickle.loads(pickle.dumps(ask()))
    for evaluate in (
        lambda: answer.at(p=0.1, s=90),
        lambda: answer.at(s="2*t").at(p=0.1, t=45),
        lambda: NET.substitute(p=0.1, s=90),
    ):
        with pytest.raises(fg.ModelError, match=r"negative") as error:
            evaluate()
        assert "s = 90" in str(error.value) or "t = 45" in str(error.value)


@pytest.mark.parametrize("ask", QUESTIONS)
def test_a_mistyped_symbol_is_named(ask):
    with pytest.raises(fg.UnknownName, match="Did you mean p"):
        ask().at(P=0.1, s=0.9)


def test_a_symbol_that_the_question_does_not_need_may_have_a_value():
    assert fg.query(NET, "Ill").at(s=0.9).at(p=0.1)["yes"] == Rational(1, 10)
