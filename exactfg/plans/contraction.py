"""A product of tables as a binary tree of contractions, which can be run forwards and backwards."""

from collections.abc import Collection, Iterable, Mapping
from heapq import heapify, heappop, heappush
from math import prod

from exactfg.algebra.table import Scope
from exactfg.plans.steps import Contract


class Node:
    """A table in the tree: the product of the two below it, summed down to `scope`.

    `key` names the table, and is None if it is a constant that may be left out. The table may lack
    variables of `scope` on which it does not depend; `held` lists those it has. `heads` is not None for a
    product of conditional tables, and then holds the variables over which it sums to a constant.
    """

    __slots__ = ("above", "below", "bits", "cells", "heads", "held", "key", "outside", "scope")

    def __init__(
        self, key: int | None, scope: Scope, cells: int, bits: int, heads: Scope | None = None
    ) -> None:
        self.key, self.scope, self.held, self.cells, self.bits, self.heads = (
            key,
            scope,
            scope,
            cells,
            bits,
            heads,
        )
        self.below: tuple[Node, ...] = ()
        self.above: Node | None = None
        self.outside: tuple[int | None, Scope, int] | None = None


class Steps:
    """A growing list of steps on numbered tables, from which those that nothing needs are dropped."""

    def __init__(self, first_key: int) -> None:
        self.first_key = first_key
        self.steps: list[Contract] = []

    def add(self, inputs: tuple[int, ...], keep: Scope, maximise: bool = False) -> int:
        """Add a step, and return the key of its table."""
        key = self.first_key + len(self.steps)
        self.steps.append(Contract(key, inputs, keep, maximise))
        return key

    def needed_for(self, targets: Iterable[int]) -> list[Contract]:
        """The steps that lead to the targets, in order."""
        needed, found = set(targets), []
        for step in reversed(self.steps):
            if step.output in needed:
                needed.update(step.inputs)
                found.append(step)
        return found[::-1]


class ContractionTree:
    """Variable elimination, two tables at a time. It adds its steps to `steps`.

    `roots` are what is left: one node for each piece of the graph, and those over variables in `keep`.
    """

    def __init__(
        self,
        steps: Steps,
        leaves: list[Node],
        sizes: Mapping[str, int],
        order: Iterable[str],
        keep: Collection[str] = (),
        maximised: Collection[str] = (),
    ) -> None:
        self.steps, self.sizes, self.nodes = steps, sizes, list(leaves)
        self.summed_at: dict[str, Node] = {}
        holders: dict[str, list[Node]] = {}
        for leaf in leaves:
            for name in leaf.scope:
                holders.setdefault(name, []).append(leaf)
        self.holders = holders
        # A variable goes as soon as no other table uses it. One that is kept, or that waits for its turn to
        # be maximised, counts as used once more.
        self._uses = {
            name: len(nodes) + (name in keep or name in maximised) for name, nodes in holders.items()
        }
        for name in order:
            if name not in self.summed_at:
                self._eliminate(name, name in maximised)
        self.roots = [node for node in self.nodes if node.above is None]

    def _eliminate(self, name: str, maximise: bool) -> None:
        bucket = [node for node in self.holders[name] if node.above is None]
        if len(bucket) > 2:
            bucket = self.down_to_two(bucket)
        self._uses[name] -= maximise
        self.join(bucket, maximise)

    def down_to_two(self, nodes: list[Node]) -> list[Node]:
        """Join the smallest first, which also keeps the product at a hub balanced."""
        heap = [(node.cells, node.bits, rank, node) for rank, node in enumerate(nodes)]
        heapify(heap)
        while len(heap) > 2:
            *_, rank, first = heappop(heap)
            node = self.join([first, heappop(heap)[3]])
            heappush(heap, (node.cells, node.bits, rank, node))
        return [item[3] for item in heap]

    def product(self) -> Node:
        """The product of all the roots."""
        nodes = self.down_to_two(self.roots)
        self.roots = nodes if len(nodes) == 1 else [self.join(nodes)]
        return self.roots[0]

    def join(self, nodes: list[Node], maximise: bool = False) -> Node:
        """Multiply up to two nodes, and remove the variables that no other node uses."""
        uses, sizes = self._uses, self.sizes
        met: dict[str, int] = {}
        for node in nodes:
            for name in node.scope:
                met[name] = met.get(name, 0) + 1
        scope = tuple([name for name, count in met.items() if uses[name] > count])
        joined = Node(None, scope, prod([sizes[name] for name in scope]), 0)
        for name, count in met.items():
            if uses[name] > count:
                uses[name] -= count - 1
                self.holders[name].append(joined)
            else:
                self.summed_at[name] = joined
        joined.below = tuple(nodes)
        self.nodes.append(joined)
        heads: Scope | None = ()
        for node in nodes:
            node.above = joined
            heads = None if heads is None or node.heads is None else heads + node.heads
        if heads is not None and nodes:
            joined.heads = tuple([name for name in heads if name in scope])
            if not joined.heads:
                joined.held = ()
                return joined
        tables = [(node.key, node.held, node.bits) for node in nodes if node.key is not None]
        joined.key, joined.held, joined.bits = self._contract(tables, scope, maximise)
        return joined

    def _contract(
        self, tables: list[tuple[int, Scope, int]], scope: Scope, maximise: bool = False
    ) -> tuple[int, Scope, int]:
        present = tables[0][1] + tables[-1][1] if tables else ()
        held = tuple([name for name in scope if name in present])
        if len(tables) == 1 and len(held) == len(tables[0][1]):
            return tables[0]
        key = self.steps.add(tuple([table[0] for table in tables]), held, maximise)
        return key, held, sum([table[2] for table in tables])

    def outside(self, node: Node) -> tuple[int | None, Scope, int]:
        """The key, variables and bits of the product of all the other leaves, summed down to a node's scope.

        This is the derivative of the root's total by the node's table. Its key is None if it is constant.
        """
        path = []
        while node.outside is None and node.above is not None:
            path.append(node)
            node = node.above
        found = node.outside or (None, (), 0)
        for node in reversed(path):
            tables = [] if found[0] is None else [found]
            for other in node.above.below if node.above else ():
                if other is not node and other.key is not None:
                    heads = other.heads
                    if heads is None or any([name in node.scope or name in found[1] for name in heads]):
                        tables.append((other.key, other.held, other.bits))
            node.outside = found = self._contract(tables, node.scope) if tables else (None, (), 0)  # type: ignore[arg-type]
        return found

    def marginal(self, name: str) -> int:
        """The key of a variable's marginal, up to a constant: a node's table times what is outside it."""
        top = self.summed_at[name]
        best, least = top, None
        for node in self.holders[name]:
            if name in node.held and node.above is not None:
                ready = node.outside is not None
                if ready or node.above is top or node.above.outside is not None:
                    cost = node.cells if ready else node.cells + node.above.cells * self.sizes[name]
                    if least is None or cost < least:
                        best, least = node, cost
        if least is None:
            best = next(node for node in self.holders[name] if name in node.held)
        outside = self.outside(best)
        tables = [(best.key, best.held, best.bits), *([outside] if outside[0] is not None else [])]
        return self._contract(tables, (name,))[0]  # type: ignore[arg-type]
