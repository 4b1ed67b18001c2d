from itertools import combinations

import pytest

import exactfg as fg
from exactfg.algebra.ring import Ring


def complete(count):
    names = [f"x{i}" for i in range(count)]
    return fg.FactorGraph(
        dict.fromkeys(names, (0, 1)), [fg.Factor(p, [[2, 1], [1, 2]]) for p in combinations(names, 2)]
    )


CALLS = [fg.partition, fg.marginals, fg.most_probable, fg.eliminate, fg.junction_tree, fg.cutset_conditioning]


@pytest.mark.parametrize("call", [*CALLS, fg.enumeration, lambda model: fg.query(model, "x0")])
def test_a_complete_graph_on_60_variables_is_refused_before_any_arithmetic(call, monkeypatch):
    model = complete(60)
    monkeypatch.setattr(Ring, "contract", lambda *_: pytest.fail("arithmetic began"))
    with pytest.raises(fg.TooLarge) as caught:
        call(model)
    assert caught.value.estimate > caught.value.limit


def test_the_budget_can_be_lowered_and_raised_for_a_block():
    model = complete(10)
    with fg.budget(memory="10 kB"):
        with pytest.raises(fg.TooLarge, match=r"limit is 10\.0 kB"):
            fg.partition(model)
        with fg.budget(memory=10**8):
            inside = fg.partition(model)
    assert inside == fg.partition(model) == fg.enumeration(model).partition


def test_an_answer_with_too_many_entries_is_refused():
    model = fg.FactorGraph({f"x{i}": [0, 1] for i in range(40)}, [])
    with pytest.raises(fg.TooLarge, match="1,099,511,627,776 entries"):
        fg.query(model, *model.variables)


@pytest.mark.parametrize("limits", [{"memry": 1}, {"memory": "lots"}])
def test_a_misspelt_limit_is_an_error(limits):
    with pytest.raises(fg.ModelError), fg.budget(**limits):
        pass


def test_a_clique_of_many_one_state_variables_is_refused_by_a_run_and_answered_by_a_query():
    names = [f"x{i}" for i in range(70)]
    model = fg.FactorGraph(
        dict.fromkeys(names, (0,)), [fg.Factor(pair, [[1]]) for pair in combinations(names, 2)]
    )
    assert fg.partition(model) == 1
    with pytest.raises(fg.TooLarge, match="70 variables"):
        fg.junction_tree(model)
