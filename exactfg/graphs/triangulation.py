"""What eliminating variables does to an undirected graph."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias

Neighbours: TypeAlias = dict[str, set[str]]
"""An undirected graph. The order of its keys breaks ties, so that no result depends on hashing."""


class Removal(NamedTuple):
    """One elimination: the variable, its neighbours at that time, and the edges added between them."""

    variable: str
    neighbours: tuple[str, ...]
    fill_in: tuple[tuple[str, str], ...]


def neighbours_in(scopes: Iterable[Sequence[str]], variables: Iterable[str] = ()) -> Neighbours:
    """The graph that joins variables which share a scope."""
    graph: Neighbours = {name: set() for name in variables}
    for scope in scopes:
        for name in scope:
            if name in graph:
                graph[name].update(scope)
            else:
                graph[name] = set(scope)
    for name, others in graph.items():
        others.discard(name)
    return graph


def triangulate(graph: Neighbours, order: Iterable[str]) -> list[Removal]:
    """Remove each variable in turn, after joining its neighbours to one another."""
    rank = {name: position for position, name in enumerate(graph)}
    graph = {name: set(others) for name, others in graph.items()}
    removals = []
    for variable in order:
        around = tuple(sorted(graph.pop(variable), key=rank.__getitem__))
        fill_in = tuple([(a, b) for a, b in combinations(around, 2) if b not in graph[a]])
        for a, b in fill_in:
            graph[a].add(b)
            graph[b].add(a)
        for name in around:
            graph[name].remove(variable)
        removals.append(Removal(variable, around, fill_in))
    return removals
