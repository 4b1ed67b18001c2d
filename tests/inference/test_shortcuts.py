"""Each shortcut of the fast path, forced on small models, against enumeration. Each test sees that it was taken."""

import math
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactfg as fg
from exactfg.algebra import integers, kernels
from exactfg.inference import solver
from exactfg.inference.pruning import Pruned
from exactfg.plans import all_marginals, contraction, fast
from tests.models import factor_graphs, with_keywords


def tangled_net(seed):
    """Hypothesis favours small graphs, and the shortcuts need variables with several related parents."""
    chance, variables, factors = random.Random(seed), {}, []
    for child in "ABCDEFGHI":
        scope = [child, *chance.sample(list(variables), min(len(variables), chance.choice([0, 1, 2, 2, 3])))]
        variables[child] = range(chance.choice([2, 2, 3]))
        shape = [len(variables[name]) for name in scope]
        table = np.reshape(chance.choices([0, 0, 1, 2, 7, 997, 10**9], k=math.prod(shape)), shape) * Fraction(
            1
        )
        table[:1] += table.sum(axis=0, keepdims=True) == 0
        factors.append(fg.Factor(scope, table / table.sum(axis=0, keepdims=True)))
    seen = chance.sample(list(variables), chance.randint(0, 2))
    return fg.BayesNet(variables, factors), {
        "evidence": {name: chance.choice(variables[name]) for name in seen}
    }


TANGLED = st.integers().map(tangled_net)
MODELS = with_keywords(factor_graphs(most=7)) | TANGLED


@pytest.fixture
def taken(monkeypatch):
    """Count the calls of a function, or those for which `when(result, *arguments)` holds."""
    counts = Counter()

    def watch(owner, name, when=lambda *_: True):
        original = getattr(owner, name)

        def watched(*arguments, **keywords):
            result = original(*arguments, **keywords)
            counts[name] += bool(when(result, *arguments))
            return result

        monkeypatch.setattr(owner, name, watched)
        return counts

    return watch


def agree_with_enumeration(models=MODELS):
    @settings(max_examples=60)
    @given(models)
    def check(case):
        model, keywords = case
        oracle = fg.enumeration(model, **keywords)
        assert fg.partition(model, **keywords) == oracle.partition
        if oracle.partition == 0:
            with pytest.raises(fg.ImpossibleEvidence):
                fg.marginals(model, **keywords)
            return
        for name, marginal in fg.marginals(model, **keywords).items():
            state = next(iter(marginal))
            assert marginal == oracle.marginal(name)
            assert fg.probability(model, {name: state}, **keywords) == marginal[state]
        top = fg.top_k(model, 3, **keywords)
        weights = oracle.weights(*top[0].assignment)
        assert [weights[each.assignment] for each in top] == [each.weight for each in top]
        assert [each.weight for each in top] == sorted(filter(None, weights.values()), reverse=True)[:3]

    check()


def test_dropping_states_that_zeros_rule_out(taken):
    counts = taken(Pruned, "_narrow", lambda _, pruned, name, left: len(left) > 1)
    agree_with_enumeration(TANGLED)
    assert counts["_narrow"] >= 3


def test_the_kernels_for_large_steps(taken, monkeypatch):
    monkeypatch.setattr(integers, "LARGE_TERMS", 1)
    monkeypatch.setattr(kernels, "_SPARSE", 0.6)
    counts = taken(kernels, "skipping_zeros")
    agree_with_enumeration()
    assert counts["skipping_zeros"] >= 3


def test_blas_on_short_integers(taken):
    counts, chance = taken(kernels, "by_floats"), np.random.default_rng(0)
    factors = [fg.Factor(list(pair), chance.integers(0, 2**14, (16, 16))) for pair in ("AB", "BC", "CA")]
    model = fg.FactorGraph(dict.fromkeys("ABC", range(16)), factors)
    assert fg.marginals(model)["A"] == fg.enumeration(model).marginal("A")
    assert counts["by_floats"] >= 1


def test_one_tree_for_each_set_of_ancestors_and_several_orders(taken, monkeypatch):
    for module in (fast, all_marginals):
        monkeypatch.setattr(module, "PLANNING_TERMS", 0)
    whole = all_marginals._Planner.tree

    def costly_at_first(planner, *arguments):
        planner.steps.terms += 0 if hasattr(planner, "tried") else 10**9
        planner.tried = True
        return whole(planner, *arguments)

    monkeypatch.setattr(all_marginals._Planner, "tree", costly_at_first)
    taken(fast, "greedy_order", lambda found, graph, sizes, stages, score: score is not fast._SCORES[0])
    counts = taken(all_marginals._Planner, "groups", lambda groups, *_: len(groups) > 1)
    agree_with_enumeration(TANGLED)
    assert min(counts["groups"], counts["greedy_order"]) >= 3


def test_leaving_out_conditional_tables_that_sum_to_one(taken):
    counts = taken(contraction.ContractionTree, "_join", lambda node, *_: node.key is None)
    agree_with_enumeration(TANGLED)
    assert counts["_join"] >= 3


def test_sources_that_share_a_bit(monkeypatch):
    monkeypatch.setattr(all_marginals, "_SOURCES", 2)
    agree_with_enumeration(TANGLED)


def test_balancing_a_long_product(taken, monkeypatch):
    monkeypatch.setattr(fast, "_LONG_BITS", 0)
    monkeypatch.setattr(fast, "_BLOCK", 2)
    counts = taken(fast, "_balanced", lambda balanced, graph, sizes, order, bits: balanced != order)
    agree_with_enumeration()
    assert counts["_balanced"] >= 3


def test_dropping_tables_after_their_last_use(taken, monkeypatch):
    monkeypatch.setattr(solver, "_MARGIN", 10**12)
    counts = taken(solver, "check_budget")
    agree_with_enumeration()
    assert counts["check_budget"] >= 3


def test_a_plan_serves_again_for_new_states_and_few_are_kept(taken):
    net, counts = fg.example("voting"), taken(solver, "plan_marginals")
    for state in net.variable("State"):
        oracle = fg.enumeration(net, evidence={"State": state})
        assert fg.marginals(net, evidence={"State": state})["Voting"] == oracle.marginal("Voting")
    assert counts["plan_marginals"] == 1
    for name in net.variables:
        fg.query(net, name)
        fg.most_probable(net, name)
    assert len(net.plans) == solver.PLANS_KEPT
