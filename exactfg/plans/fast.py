"""The planner behind `query`, `marginals` and `most_probable`, which is free to take any route."""

from collections.abc import Collection, Mapping, Sequence
from math import prod
from typing import NamedTuple

from exactfg.algebra.table import Scope
from exactfg.graphs.greedy import greedy_order
from exactfg.graphs.triangulation import neighbours_in
from exactfg.plans.contraction import ContractionTree, Node, Steps


class Network(NamedTuple):
    """Numbered tables: the scope of each, and the bits in its numbers."""

    scopes: Sequence[Scope]
    bits: Sequence[int]
    sizes: Mapping[str, int]


def plan_tree(
    steps: Steps,
    network: Network,
    tables: Sequence[int],
    keep: Collection[str] = (),
    maximised: Collection[str] = (),
    barren: Mapping[int, str] | None = None,
) -> ContractionTree:
    """Eliminate every variable of some tables that is not kept: first the sums, then the maxima."""
    scopes, bits, sizes = network
    graph = neighbours_in([scopes[at] for at in tables])
    stages = [[name for name in graph if name not in keep and name not in maximised]]
    if maximised:
        stages.append([name for name in graph if name in maximised])
    order = greedy_order(graph, sizes, stages, lambda fill, degree, weight: (fill, weight))
    leaves = [
        Node(
            at,
            scopes[at],
            prod([sizes[name] for name in scopes[at]]),
            bits[at],
            (barren[at],) if barren and at in barren else None,
        )
        for at in tables
    ]
    return ContractionTree(steps, leaves, sizes, order, keep, maximised)


def plan_marginals(
    steps: Steps, network: Network, barren: Mapping[int, str]
) -> tuple[dict[str, int], list[int]]:
    """The key of each variable's marginal, up to a constant, and the keys of the totals that must not be 0.

    `barren` gives the child of each conditional table that no evidence depends on, parents first.
    """
    scopes = network.scopes
    table_of = {name: at for at, name in barren.items() if name in network.sizes}
    core = [at for at in range(len(scopes)) if at not in barren]

    # The marginal of a barren variable whose parents are independent follows from theirs alone.
    sources = _pieces([scopes[at] for at in core])
    entangled = []
    for name, at in table_of.items():
        mask = overlap = 0
        for parent in scopes[at][1:]:
            overlap |= mask & sources[parent]
            mask |= sources[parent]
        sources[name] = mask or 1 << len(sources) % _SOURCES
        if overlap:
            entangled.append(name)

    wanted = set(entangled)
    for name, at in reversed(table_of.items()):
        if name in wanted:
            wanted.update(scopes[at])
    needed = {at: name for name, at in table_of.items() if name in wanted}
    tree = plan_tree(steps, network, core + list(needed), barren=needed)
    from_tree = sources.keys() - table_of.keys() | set(entangled)
    keys = {name: tree.marginal(name) for name in tree.summed_at if name in from_tree}
    for name, at in table_of.items():
        if name not in keys:
            key, scope = at, scopes[at]
            while len(scope) > 1:
                key, scope = steps.add((key, keys[scope[-1]]), scope[:-1]), scope[:-1]
            keys[name] = key
    return keys, [root.key for root in tree.roots if root.key is not None]


_SOURCES = 4096
"""Sources of randomness are told apart by a bit each. Beyond this many they share bits, which is safe."""


def _pieces(scopes: list[Scope]) -> dict[str, int]:
    """For each variable, a bit that stands for its connected piece."""
    graph, found = neighbours_in(scopes), dict[str, int]()
    for start in graph:
        if start not in found:
            found[start] = bit = 1 << len(found) % _SOURCES
            stack = [start]
            while stack:
                for name in graph[stack.pop()]:
                    if name not in found:
                        found[name] = bit
                        stack.append(name)
    return found
