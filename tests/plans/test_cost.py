"""Operation counts, against runs of the plans on numbers that count what is done to them."""

from collections import Counter
from functools import reduce
from itertools import product
from operator import add, mul, truediv
from typing import ClassVar

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactfg as fg
from exactfg.inference.evaluator import evaluate
from exactfg.plans.steps import PARTITION
from tests.models import factor_graphs, with_keywords


class Scalar:
    done: ClassVar = Counter()

    def _count(self, operation):
        self.done[operation] += 1
        return self

    def __mul__(self, other):
        return self._count("multiplications")

    def __add__(self, other):
        return self._count("additions")

    def __truediv__(self, other):
        return self._count("divisions")

    def __gt__(self, other):
        return self._count("comparisons")


class Cells:
    """A table of scalars. One of ones is left out of products."""

    def __init__(self, scope, is_ones=False):
        self.scope, self.is_ones = tuple(scope), is_ones

    def restrict(self, positions):
        return Cells(name for name in self.scope if name not in positions)


class ByHand:
    """A ring that works each equation out term by term."""

    def __init__(self, sizes, initial):
        self.sizes, self.start = sizes, [Scalar()] * initial

    def cells(self, scope):
        return list(product(*(range(self.sizes[name]) for name in scope)))

    def contract(self, tables, keep, maximise):
        summed = self.cells({name for table in tables for name in table.scope} - set(keep))
        operands = self.start + [Scalar() for table in tables if not table.is_ones]
        for _ in self.cells(keep):
            terms = [reduce(mul, operands or [Scalar()]) for _ in summed]
            terms = self.start * (len(terms) > 1) + terms
            max(terms) if maximise else reduce(add, terms)
        return Cells(keep)

    def pair(self, left, right, keep):
        return self.contract([left, right], keep, maximise=False)

    def divide(self, top, bottom):
        for _ in self.cells(top.scope):
            truediv(Scalar(), Scalar())
        return top

    def add(self, tables):
        for _ in self.cells(tables[0].scope):
            reduce(add, self.start + [Scalar() for _ in tables])
        return tables[0]


def counted(run, initial):
    if run.maximised or run.method == "elimination":
        targets = [run.reading(run.keep)]
    else:
        targets = [run.plan.marginals[name] for name in run.given.unobserved]
    steps = run.plan.needed_for(targets)
    sources = {ref for step in steps for ref in step.inputs if ref not in run.plan.position}
    Scalar.done.clear()
    tables = {ref: Cells(run.workings.scope(ref), ref.role == "ones") for ref in sources}
    evaluate(steps, tables, ByHand(run.model.sizes, initial))
    return +Scalar.done


@pytest.mark.parametrize("initial", [False, True])
@given(case=with_keywords(factor_graphs(weights=st.just(1))), tree=with_keywords(factor_graphs(forest=True)))
def test_the_counts_are_those_of_working_the_plan_by_hand(initial, case, tree):
    (model, keywords), (forest, seen) = case, tree
    runs = [
        fg.sum_product(forest, **seen),
        fg.max_product(forest, **seen),
        fg.eliminate(model, **keywords),
        fg.junction_tree(model, **keywords),
        fg.junction_tree(model, calibration="hugin", **keywords),
        fg.cutset_conditioning(model, **keywords),
    ]
    assert runs[2].reading(()) == PARTITION
    for run in runs:
        cost = run.count(initial=initial)
        names = ("multiplications", "additions", "comparisons", "divisions")
        assert +Counter({name: getattr(cost, name) for name in names}) == counted(run, initial)


def test_enumeration_of_the_voting_model_under_both_conventions():
    run = fg.sum_product(fg.example("voting"))
    plain, initial = run.cost.enumeration, run.count(initial=True).enumeration
    assert (plain.multiplications, plain.additions) == (4320, 850)
    assert (initial.multiplications, initial.additions) == (5184, 864)


def test_one_marginal_of_the_voting_model_by_hand():
    # f_Party -> Party: 12 terms of 3 numbers into 2 sums. f_Favorite -> Party: 4 terms of 2 into 2.
    # f_Voting -> Party: 12 terms of 3 into 2. The belief: 2 products of 3.
    cost = fg.sum_product(fg.example("voting")).count("Party")
    assert (cost.multiplications, cost.additions) == (24 + 4 + 24 + 4, 10 + 2 + 10)


def test_a_joint_by_clamping_costs_one_run_for_each_clamped_state():
    net = fg.example("voting")
    once = fg.sum_product(net, evidence={"State": "Texas"}).count("Favorite")
    assert fg.sum_product(net).count(["State", "Favorite"]).multiplications == 3 * once.multiplications


def test_enumeration_of_a_best_assignment_compares_and_does_not_add():
    cost = fg.max_product(fg.example("voting")).cost.enumeration
    assert (cost.multiplications, cost.additions, cost.comparisons) == (144 * 5, 0, 143)
