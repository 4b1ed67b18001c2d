import pickle
import warnings

import numpy as np
import pytest
from sympy import Rational as R
from sympy import Symbol

import exactfg as fg

TABLES = {
    "initial": [0.5, 0.5],
    "transition": [["0.70", 0.3], [0.4, 0.6]],
    "emission": [[0.9, 0.1, 0], [0.2, 0.3, 0.5]],
}


def weather(**changes):
    return fg.HMM(["rain", "sun"], ["yes", "no", "hat"], **TABLES | changes)


def test_rows_are_the_current_state():
    hmm = weather()
    assert (hmm.transition["rain", "sun"], hmm.emission["sun", "hat"]) == (R(3, 10), R(1, 2))
    net = hmm.unroll(2)
    assert list(net.variables) == ["X1", "Y1", "X2", "Y2"]
    assert net.cpt("X2")[{"X1": "rain", "X2": "sun"}] == R(3, 10)
    assert net.cpt("Y2")[{"X2": "sun", "Y2": "hat"}] == R(1, 2)


def test_tables_may_be_arrays_or_dicts_that_leave_out_zeros():
    emission = {"sun": {"hat": 0.5, "no": 0.3, "yes": 0.2}, "rain": {"yes": 0.9, "no": 0.1}}
    assert weather(emission=emission, transition=np.array([[0.7, 0.3], [0.4, 0.6]])) == weather()


def test_a_factor_given_as_a_table_is_read_by_its_state_names():
    other = fg.HMM(["sun", "rain"], ["a"], [1, 0], [[0.6, 0.4], [0.3, 0.7]], [[1], [1]])
    assert weather(transition=other.transition) == weather()


def test_it_compares_pickles_and_prints_as_written():
    hmm = weather()
    assert pickle.loads(pickle.dumps(hmm)) == hmm
    assert len({hmm, weather(), weather(initial=[1, 0]), weather(hidden="S"), weather(start=0)}) == 4
    assert "rain        0.70  0.3" in str(hmm)


def test_all_steps_share_one_table():
    net = weather().unroll(50)
    assert len({id(cpt.entries) for cpt in net.factors}) == 3


def test_rows_that_are_nearly_one_give_one_notice():
    third = [0.3333333] * 3
    with pytest.warns(fg.Notice, match="the emission row of rain and 1 more") as caught:
        hmm = weather(emission=[third, third])
    assert len(caught) == 1
    with warnings.catch_warnings(action="error"):
        assert hmm.unroll(3).cpt("Y3")["no", "sun"] == R(1, 3)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"transition": [[0.7, 0.3], [0.7, 0.6]]}, "^The transition row of sun sums to 13/10, not 1"),
        ({"transition": [[0.7, 0.4], [0.3, 0.6]]}, "columns sum to 1, so it may be transposed"),
        ({"transition": {"rain": [1, 0]}}, "The transition table has no row for sun"),
        ({"transition": {"snow": [1, 0]}}, "transition: .*no state 'snow'"),
        ({"transition": [["p", "q"], [0, 1]]}, "for all values of its symbols"),
        ({"initial": [1, 1]}, "^The initial distribution sums to 2"),
        ({"initial": [2, -1]}, "negative"),
        ({"emission": [[1, 0]] * 3}, r"shape \(3, 2\), and needs \(2, 3\)"),
        ({"hidden": "Y"}, "both called Y"),
        ({"hidden": "Y1"}, "cannot take a step's number"),
        ({"start": 2}, "Use 1"),
        ({"parameters": {"p": 1}}, "no symbol 'p'"),
    ],
)
def test_a_bad_model_is_refused_in_its_own_terms(changes, complaint):
    with pytest.raises(fg.ModelError, match=complaint):
        weather(**changes)


def test_symbols_have_parameters_and_can_be_substituted():
    hmm = weather(transition=[["p", "1 - p"], [0.4, 0.6]], parameters={"p": {"value": 0.7, "range": [0, 1]}})
    assert dict(hmm.symbols) == {"p": Symbol("p")}
    assert hmm.substitute() == hmm.substitute(p="7/10") == weather()
    assert (list(hmm.unroll(1).parameters), list(hmm.unroll(2).parameters)) == ([], ["p"])


def test_a_question_unrolls_as_far_as_it_names():
    hmm = weather()
    # P(X1 | yes) = (9/11, 2/11), and two steps on, rain has 0.61 from rain and 0.52 from sun.
    assert fg.ask(hmm, "P(X3=rain | Y1=yes)") == R(9, 11) * R("0.61") + R(2, 11) * R("0.52")
    assert fg.ask(hmm, "P(X3 | observe(yes))") == fg.ask(hmm, "P(X3 | observe(yes, ?, ?, ?))")
    assert fg.ask(hmm, "Z(observe(hat, hat))") == R(1, 2) * R(1, 2) * R(3, 5) * R(1, 2)
    assert fg.ask(hmm, "message(f_X2 -> X2)")["rain"] == R(11, 20)
    assert fg.ask(hmm, "independent(Y1, Y3 | X2)") is True


def test_an_unobserved_output_does_not_distort_the_best_path():
    # State b is likelier, but each of its outputs is less likely than the one output of a.
    hmm = fg.HMM(["a", "b"], ["u", "v", "w"], [1, 0], [[0.4, 0.6], [0, 1]], [[1, 0, 0], [0, 0.5, 0.5]])
    assert fg.most_probable(hmm.unroll(2), evidence={"Y1": "u"}).assignment["X2"] == "a"
    best = fg.ask(hmm, "MPE(observe(u, ?))")
    assert (best.assignment, best.weight) == ({"X1": "a", "X2": "b"}, R(3, 5))


def test_a_state_before_the_first_step_is_there_when_named():
    hmm = weather(start=0, initial=[1, 0])
    assert fg.ask(hmm, "P(X1=rain)") == R(7, 10)
    assert fg.ask(hmm, "P(X0=rain | observe(no))") == 1
    assert list(fg.ask(hmm, "MPE(observe(no))").assignment) == ["X1"]


@pytest.mark.parametrize(
    ("question", "error", "complaint"),
    [
        ("MPE", fg.ModelError, r"no fixed length.*observe\(yes, no\)"),
        ("P(Rain)", fg.ModelError, r"P\(X3 \| Y1=yes\)"),
        ("P(X0)", fg.ModelError, "Steps count from 1"),
        ("P(X1 | observe(yes, hta))", fg.UnknownName, "Observation 2: .*no output 'hta'. Did you mean hat"),
        ("P(X1 | observe(yes), Y1=no)", fg.ModelError, "both yes and no"),
        ("P(X1000000000)", fg.TooLarge, "limit is 250,000"),
        (f"P(X{'9' * 5000})", fg.TooLarge, "limit is 250,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_question_says_what_to_write(question, error, complaint):
    with pytest.raises(error, match=complaint):
        fg.ask(weather(), question)


def test_an_output_may_be_called_like_a_missing_one():
    hmm = fg.HMM(["s"], ["?", "None"], [1], [[1]], [[0.25, 0.75]])
    assert hmm.evidence(["?", None, "None"]) == {"Y1": "?", "Y3": "None"}
