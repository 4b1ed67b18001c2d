"""Running a fast plan on a pruned model."""

from collections.abc import Collection, Iterable, Sequence

from exactfg.algebra.ring import Ring
from exactfg.algebra.rings import ring_for
from exactfg.algebra.table import Table
from exactfg.inference.evaluator import check_budget, evaluate
from exactfg.inference.pruning import Pruned
from exactfg.plans.contraction import Steps
from exactfg.plans.fast import Network, plan_tree
from exactfg.plans.steps import Contract


class Solver:
    """The ring and tables for some of a pruned model's tables, and the steps planned on them so far."""

    def __init__(self, pruned: Pruned, used: Sequence[int] | None = None, ring: Ring | None = None) -> None:
        scopes, entries = pruned.scopes, pruned.entries
        self.used = range(len(scopes)) if used is None else used
        self.ring = ring or ring_for([entries[at] for at in self.used], pruned.given.model.parameters)
        self.tables = {at: self.ring.table(scopes[at], entries[at]) for at in self.used}
        bits = [self.tables[at].bits if at in self.tables else 0 for at in range(len(scopes))]
        self.network = Network(list(scopes), bits, dict(pruned.sizes))
        self.steps = Steps(len(scopes))

    def plan_product(
        self, tables: Sequence[int], keep: Collection[str] = (), maximised: Collection[str] = ()
    ) -> int:
        """Plan the product of some tables, summed down to `keep`, and return its key."""
        key = plan_tree(self.steps, self.network, tables, keep, maximised).product().key
        assert key is not None
        return key

    def run(self, targets: Iterable[int], also_retain: Iterable[int] = ()) -> list[Table]:
        """The tables with these keys. The budget is checked before any arithmetic."""
        keys = list(targets)
        steps: list[Contract] = self.steps.needed_for(keys)
        retain = {*keys, *also_retain}
        sources = {at: (table.scope, table.bits) for at, table in self.tables.items()}
        check_budget(steps, sources, self.network.sizes, retain)
        evaluate(steps, self.tables, self.ring, retain)
        return [self.tables[key] for key in keys]
