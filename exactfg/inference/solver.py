"""Running a fast plan on a pruned model."""

from collections.abc import Collection, Iterable, Sequence

from exactfg import limits
from exactfg.algebra.ring import Ring
from exactfg.algebra.rings import ring_for
from exactfg.algebra.table import Table
from exactfg.inference.evaluator import check_budget, evaluate
from exactfg.inference.pruning import Pruned
from exactfg.plans.contraction import Network, Steps
from exactfg.plans.cost import STEP_BYTES, table_bytes
from exactfg.plans.fast import plan_tree

_MARGIN = 16


class Solver:
    """The ring and tables for some of a pruned model's tables, and the steps planned on them so far."""

    def __init__(self, pruned: Pruned, used: Sequence[int] | None = None, ring: Ring | None = None) -> None:
        scopes, entries = pruned.scopes, pruned.entries
        self.used = range(len(scopes)) if used is None else used
        self.ring = ring or ring_for([entries[at] for at in self.used], pruned.given.model.parameters)
        self.tables = {at: self.ring.table(scopes[at], entries[at]) for at in self.used}
        bits = [0] * len(scopes)
        for at, table in self.tables.items():
            bits[at] = table.bits
        self.network = Network(tuple(scopes), bits, dict(pruned.sizes))
        self.steps = Steps(self.network)

    def plan_product(
        self, tables: Sequence[int], keep: Collection[str] = (), maximised: Collection[str] = ()
    ) -> int:
        """Plan the product of some tables, summed down to `keep`, and return its key."""
        key = plan_tree(self.steps, self.network, tables, keep, maximised).product().key
        if key is None:
            self.tables[key := -1] = self.ring.contract([], ())
        return key

    def run(self, targets: Iterable[int], also_retain: Iterable[int] = ()) -> list[Table]:
        """The tables with these keys. The budget is checked before any arithmetic."""
        keys = list(targets)
        steps, retain = self.steps.needed_for(keys), {*keys, *also_retain}
        if self._is_small(len(steps)):
            evaluate(steps, self.tables, self.ring)
        else:
            sources = {at: (table.scope, table.bits) for at, table in self.tables.items()}
            check_budget(steps, sources, self.network.sizes, retain)
            evaluate(steps, self.tables, self.ring, retain)
        return [self.tables[key] for key in keys]

    def _is_small(self, steps: int) -> bool:
        """Whether the budget holds every term of every step at full length, with room to spare."""
        bits, limit = _MARGIN * sum(self.network.bits), limits.current()
        return (
            bits < limit.digits
            and steps * STEP_BYTES + table_bytes(self.steps.terms, bits) < limit.memory // _MARGIN
        )
