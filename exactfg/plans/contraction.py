"""A product of tables as a binary tree of contractions, which can be run forwards and backwards."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple, TypeAlias

from exactfg.algebra.table import Scope
from exactfg.plans.steps import Contract

Held: TypeAlias = tuple[int | None, Scope]
"""The key of a table and its variables. The key is None for a constant that may be left out."""

CONSTANT: Held = (None, ())


class Network(NamedTuple):
    """Numbered tables: the scope of each, and the bits in its numbers."""

    scopes: Sequence[Scope]
    bits: Sequence[int]
    sizes: Mapping[str, int]


class Steps:
    """A growing list of steps on numbered tables. `terms` counts the products in all their sums."""

    def __init__(self, network: Network) -> None:
        self._first_key, self._sizes = len(network.scopes), network.sizes
        self.steps: list[Contract] = []
        self.terms = 0

    def contract(self, first: Held, second: Held, scope: Scope, maximise: bool = False) -> Held:
        """Add the step that takes the product of two tables down to those variables of `scope` that they have."""
        (key, ours), (other, theirs) = (second, first) if first[0] is None else (first, second)
        if key is None:
            return CONSTANT
        sizes, terms, keep = self._sizes, 1, []
        for name in ours:
            terms *= sizes[name]
            if name in scope:
                keep.append(name)
        if other is None and len(keep) == len(ours):
            return key, ours
        for name in theirs:
            if name not in ours:
                terms *= sizes[name]
                if name in scope:
                    keep.append(name)
        self.terms += terms
        output, kept = self._first_key + len(self.steps), tuple(keep)
        self.steps.append(Contract(output, (key,) if other is None else (key, other), kept, maximise))
        return output, kept

    def needed_for(self, targets: Iterable[int]) -> list[Contract]:
        """The steps that lead to the targets, in order."""
        needed, found = set(targets), []
        for step in reversed(self.steps):
            if step.output in needed:
                needed.update(step.inputs)
                found.append(step)
        return found[::-1]


class Node:
    """A table in the tree: the product of the two below it, summed down to `scope`.

    `table` may lack variables of `scope` on which it does not depend. `heads` is not None for a product of
    conditional tables, and then holds the variables over which it sums to a constant. `terms` counts the
    products in its sum.
    """

    __slots__ = ("above", "beside", "cells", "heads", "outside", "scope", "table", "terms")

    def __init__(self, table: Held, scope: Scope, cells: int, heads: Scope | None, terms: int = 0) -> None:
        self.table, self.scope, self.cells, self.heads, self.terms = table, scope, cells, heads, terms
        self.above: Node | None = None
        self.beside: Node | None = None
        self.outside: Held | None = None

    @property
    def key(self) -> int | None:
        return self.table[0]


class ContractionTree:
    """Variable elimination, two tables at a time. It adds its steps to `steps`.

    `nodes` starts with the leaves. `roots` are what is left: one node for each piece of the graph, and those
    over variables in `keep`. `barren` gives the child of each conditional table whose sum may be left out.
    """

    def __init__(
        self,
        steps: Steps,
        network: Network,
        tables: Iterable[int],
        order: Iterable[str],
        keep: Collection[str] = (),
        maximised: Collection[str] = (),
        barren: Mapping[int, str] | None = None,
    ) -> None:
        self._steps, self._sizes = steps, network.sizes
        self._summed_at: dict[str, Node] = {}
        self._holders: dict[str, list[Node]] = {}
        self.nodes: list[Node] = []
        scopes, sizes, holders = network.scopes, network.sizes, self._holders
        for at in tables:
            scope = scopes[at]
            leaf = Node((at, scope), scope, 1, (barren[at],) if barren and at in barren else None)
            self.nodes.append(leaf)
            for name in scope:
                leaf.cells *= sizes[name]
                holders.setdefault(name, []).append(leaf)
        # A variable goes as soon as no other table uses it. One that is kept, or that waits for its turn to
        # be maximised, counts as used once more.
        self._uses = {
            name: len(nodes) + (name in keep or name in maximised) for name, nodes in holders.items()
        }
        for name in order:
            if name not in self._summed_at:
                bucket = [node for node in holders[name] if node.above is None]
                first, second = self._down_to_two(bucket)
                if name in maximised:
                    self._uses[name] -= 1
                self._join(first, second, name in maximised)
        self.roots = [node for node in self.nodes if node.above is None]

    def product(self) -> Node:
        """The product of all the roots."""
        if len(self.roots) > 1:
            self.roots = [self._join(*self._down_to_two(self.roots))]
        return self.roots[0] if self.roots else Node(CONSTANT, (), 1, None)

    def _down_to_two(self, nodes: list[Node]) -> tuple[Node, Node | None]:
        """Join the smallest first, and among equals the oldest, which keeps the product at a hub balanced."""
        if len(nodes) < 3:
            return nodes[0], nodes[1] if len(nodes) == 2 else None
        heap = [(node.cells, age, node) for age, node in enumerate(nodes)]
        heapify(heap)
        for age in range(len(nodes), 2 * len(nodes) - 2):
            node = self._join(heappop(heap)[2], heappop(heap)[2])
            heappush(heap, (node.cells, age, node))
        return heap[0][2], heap[1][2]

    def _join(self, first: Node, second: Node | None, maximise: bool = False) -> Node:
        """Multiply two nodes, or take one alone, and remove the variables that no other node uses."""
        uses, sizes, holders = self._uses, self._sizes, self._holders
        joined = first.above = Node(CONSTANT, (), 1, None)
        names, heads = first.scope, first.heads
        if second is not None:
            second.above, second.beside, first.beside = joined, first, second
            heads = None if heads is None or second.heads is None else heads + second.heads
            for name in second.scope:
                if name in first.scope:
                    uses[name] -= 1
                else:
                    names += (name,)
        scope, cells, summed = [], 1, 1
        for name in names:
            if uses[name] > 1:
                scope.append(name)
                cells *= sizes[name]
                holders[name].append(joined)
            else:
                summed *= sizes[name]
                self._summed_at[name] = joined
        joined.scope, joined.cells, joined.terms = tuple(scope), cells, cells * summed
        self.nodes.append(joined)
        if heads is not None:
            joined.heads = heads = tuple([name for name in heads if name in scope])
        if heads is None or heads:
            other = CONSTANT if second is None else second.table
            joined.table = self._steps.contract(first.table, other, joined.scope, maximise)
        return joined

    def outside(self, node: Node) -> Held:
        """The product of all the other leaves under a node's root, summed down to the node's scope.

        This is the derivative of the root's total by the node's table.
        """
        path = []
        while node.outside is None and node.above is not None:
            path.append(node)
            node = node.above
        found = node.outside = node.outside or CONSTANT
        for node in reversed(path):
            beside, table = node.beside, CONSTANT
            if beside is not None:
                # Conditional tables whose children are all summed out here add up to a constant.
                heads = beside.heads
                if heads is None or (heads and not set(heads).isdisjoint(node.scope + found[1])):
                    table = beside.table
            found = node.outside = self._steps.contract(found, table, node.scope)
        return found

    def marginals(self, names: Collection[str]) -> dict[str, Held]:
        """Each variable's marginal, up to a constant: a node's table times what is outside it, summed down."""
        for name in names:
            self.outside(self._summed_at[name])
        found = {}
        for name in names:
            # The terms that it takes to reach each node that has the variable, from the top down.
            reach: dict[Node | None, int] = {self._summed_at[name]: 0}
            best, least = self._summed_at[name], -1
            for node in reversed(self._holders[name]):
                cost = reach[node] = 0 if node.outside else reach[node.above] + _STEP_TERMS + node.above.terms  # type: ignore[union-attr]
                if (least < 0 or cost + node.cells < least) and name in node.table[1]:
                    best, least = node, cost + node.cells
            found[name] = self._steps.contract(best.table, self.outside(best), (name,))
        return found


_STEP_TERMS = 100
"""The overhead of one step, in products."""
