"""A directed acyclic graph in layers, by Sugiyama's method: rank, order each layer, then place."""

import math
import random
from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean, median

import networkx as nx

from exactfg.drawing.layouts import Layout
from exactfg.drawing.shapes import Point

Rows = list[list[int]]


class Layers:
    """The rows of a graph. Nodes are numbered, and a long edge has a stand-in node in each row it crosses."""

    def __init__(self, dag: "nx.DiGraph[str]") -> None:
        self.names = list(dag)
        number = {name: at for at, name in enumerate(self.names)}
        ranks = _ranks(dag)
        self.rank = [ranks[name] for name in self.names]
        self.above: dict[int, list[int]] = defaultdict(list)
        self.below: dict[int, list[int]] = defaultdict(list)
        self.stand_ins: dict[tuple[str, str], range] = {}
        for parent, child in dag.edges:
            first = len(self.rank)
            self.rank += range(ranks[parent] + 1, ranks[child])
            between = self.stand_ins[parent, child] = range(first, len(self.rank))
            for upper, lower in pairwise([number[parent], *between, number[child]]):
                self.below[upper].append(lower)
                self.above[lower].append(upper)
        self.rows = self._ordered()

    def _ordered(self) -> Rows:
        """The order with the fewest crossings that sweeps from several starts find."""
        chance = random.Random(0)
        best: Rows = []
        fewest = math.inf
        for attempt in range(max(2, min(30, 2000 // len(self.rank)))):
            rows = self._walked(chance if attempt else None)
            for sweep in range(5):
                if (crossings := self._crossings(rows)) < fewest:
                    best, fewest = [row[:] for row in rows], crossings
                if not fewest:
                    return best
                self._sweep(rows, downward=sweep % 2 == 0)
        return best

    def _walked(self, chance: random.Random | None) -> Rows:
        """The rows in the order that a depth-first walk meets them, which suits a tree."""
        rows: Rows = [[] for _ in range(max(self.rank) + 1)]
        waiting, seen = [int(chance.random() * len(self.names)) if chance else 0], set()
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                rows[self.rank[node]].append(node)
                near = self.above[node] + self.below[node]
                waiting += sorted(near, key=lambda _: chance.random()) if chance else reversed(near)
        return rows

    def _sweep(self, rows: Rows, downward: bool) -> None:
        """Sort each row by the mean place of its neighbours, then swap pairs that cross less that way."""
        place = {node: at for row in rows for at, node in enumerate(row)}
        fixed = self.above if downward else self.below
        for row in rows if downward else reversed(rows):
            free = iter(
                sorted((n for n in row if fixed[n]), key=lambda n: fmean([place[m] for m in fixed[n]]))
            )
            row[:] = [next(free) if fixed[node] else node for node in row]
            place.update({node: at for at, node in enumerate(row)})
        for row in rows * 3:
            for at in range(len(row) - 1):
                left, right = row[at], row[at + 1]
                gain = sum(
                    (place[a] > place[b]) - (place[a] < place[b])
                    for side in (self.above, self.below)
                    for a in side[left]
                    for b in side[right]
                )
                if gain > 0 or (gain == 0 and not downward):
                    row[at], row[at + 1], place[left], place[right] = right, left, at + 1, at

    def _crossings(self, rows: Rows) -> int:
        count = 0
        for upper, lower in pairwise(rows):
            place = {node: at for at, node in enumerate(lower)}
            seen: list[int] = []
            for node in upper:
                for end in sorted(place[child] for child in self.below[node]):
                    count += len(seen) - bisect(seen, end)
                    insort(seen, end)
        return count

    def placed(self, sizes: Mapping[str, Point], gap: Point) -> Layout:
        """Each node as near to its neighbours as its row allows. `gap` is the room across and down."""
        size = [sizes[name] for name in self.names] + [0j] * (len(self.rank) - len(self.names))
        packed = [
            [0, *accumulate((size[a] + size[b]).real / 2 + gap.real * (1 if size[a] and size[b] else 0.8)
                            for a, b in pairwise(row))]
            for row in self.rows
        ]  # fmt: skip
        x = {
            n: at - xs[-1] / 2
            for row, xs in zip(self.rows, packed, strict=True)
            for n, at in zip(row, xs, strict=True)
        }
        widest = max(xs[-1] for xs in packed) / 2 + 30
        rows = list(zip(self.rows, packed, strict=True))
        for sweep in range(24):
            for row, xs in rows if sweep % 2 else reversed(rows):
                middle = fmean if sweep < 16 else median
                wanted = [middle([x[m] for m in self.above[n] + self.below[n]] or [x[n]]) for n in row]
                shifts = _ascending([want - at for want, at in zip(wanted, xs, strict=True)])
                for node, at, shift in zip(row, xs, shifts, strict=True):
                    x[node] = at + min(max(shift, -widest), widest - xs[-1])
        ys, top = [], 0.0
        for row in self.rows:
            height = max(size[node].imag for node in row)
            reach = max((abs(x[node] - x[child]) for node in row for child in self.below[node]), default=0)
            ys.append(top + height / 2)
            top += height + min(max(gap.imag, reach / 5), 5 * gap.imag)
        centre = [complex(x[node], ys[rank]) for node, rank in enumerate(self.rank)]
        return Layout(
            dict(zip(self.names, centre, strict=False)),
            {edge: [centre[node] for node in between] for edge, between in self.stand_ins.items()},
        )


def _ranks(dag: "nx.DiGraph[str]") -> dict[str, int]:
    """The rows that put children below their parents with the least total length of edges.

    That linear program is the dual of a minimum-cost flow, and an edge that carries flow spans one row.
    """
    network: nx.DiGraph[str] = nx.DiGraph()
    network.add_nodes_from((node, {"demand": len(dag.pred[node]) - len(dag[node])}) for node in dag)
    network.add_edges_from(dag.edges, weight=-1)
    flow = nx.min_cost_flow(network)
    network.add_edges_from([(child, parent) for parent, child in dag.edges if flow[parent][child]], weight=1)
    network.add_edges_from([("", node) for node in dag], weight=0)
    heights = nx.single_source_bellman_ford_path_length(network, "")
    return {node: -int(heights[node]) for node in dag}


def _ascending(values: Sequence[float]) -> list[float]:
    """The ascending sequence that is nearest in least squares, by pooling neighbours that are out of order."""
    pools: list[tuple[float, int]] = []
    for total in values:
        count = 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            earlier, more = pools.pop()
            total, count = total + earlier, count + more
        pools.append((total, count))
    return [total / count for total, count in pools for _ in range(count)]
