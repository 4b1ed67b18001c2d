"""Trees: hung from a root, or strung along their longest path."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import networkx as nx

from exactfg.drawing.layouts import Layout
from exactfg.drawing.shapes import PAGE_WIDTH, Point, bounds

Outline = list[tuple[float, float]]
"""The left and right ends of a subtree at each depth."""


def hung(tree: "nx.Graph[str]", root: str, sizes: Mapping[str, Point], gap: Point) -> Layout:
    """Each parent above the middle of its children, and subtrees as close as their outlines allow.

    This is the rule of Reingold and Tilford. `gap` holds the room between siblings and between levels.
    """
    children = dict(nx.bfs_successors(tree, root))
    depths = nx.single_source_shortest_path_length(tree, root)
    outlines: dict[str, Outline] = {}
    offsets: dict[str, float] = {}
    for node in reversed(depths):
        below: Outline = []
        family = children.get(node, [])
        for child in family:
            outline = outlines.pop(child)
            clear = (ours[1] + gap.real - theirs[0] for ours, theirs in zip(below, outline, strict=False))
            shift = offsets[child] = max(clear, default=0)
            below[: len(outline)] = [
                (below[depth][0] if depth < len(below) else left + shift, right + shift)
                for depth, (left, right) in enumerate(outline)
            ]
        middle = (
            (offsets[family[len(family) // 2]] + offsets[family[~(len(family) // 2)]]) / 2 if family else 0
        )
        for child in family:
            offsets[child] -= middle
        half = sizes[node].real / 2
        outlines[node] = [(-half, half), *((left - middle, right - middle) for left, right in below)]

    heights = [0.0] * len(outlines[root])
    drops = [gap.imag] * len(heights)
    for node, depth in depths.items():
        heights[depth] = max(heights[depth], sizes[node].imag)
        if depth:  # A wide fan needs more height, or its outer edges would graze the inner children.
            drops[depth - 1] = max(drops[depth - 1], abs(offsets[node]) * gap.imag / 80)
    tops = [0, *accumulate(map(sum, zip(heights, drops, strict=True)))]
    xs = {root: 0.0}
    for parent, family in children.items():
        xs |= {child: xs[parent] + offsets[child] for child in family}
    return Layout({n: complex(xs[n], tops[d] + (heights[d] - heights[0]) / 2) for n, d in depths.items()})


def strung(tree: "nx.Graph[str]", spine: Sequence[str], sizes: Mapping[str, Point], gap: Point) -> Layout:
    """A path from left to right, with the branches hung below it. It snakes if it is too long."""
    branches = tree.copy()
    branches.remove_edges_from(nx.utils.pairwise(spine))
    centres: dict[str, Point] = {}
    row: list[tuple[Point, Point]] = []
    at, heading, floor, detours = 0j, 1, 0.0, 0
    for index, node in enumerate(spine):
        branch = hung(branches, node, sizes, gap).centres
        low, high = extent(branch, sizes)
        if row:
            before = spine[index - 1]
            room = (
                row[-1][1].real - at.real - low.real if heading > 0 else at.real - row[-1][0].real + high.real
            )
            at += heading * max(room + gap.real, (sizes[before] + sizes[node]).real / 2 + gap.imag)
            if abs(at.real - (row[0][0] if heading > 0 else row[0][1]).real) + high.real > PAGE_WIDTH:
                detours += len(branches[before])
                tallest = max(sizes[each].imag for each in spine[index:])
                at, heading, row = complex(centres[before].real, floor + gap.imag + tallest / 2), -heading, []
        centres |= {name: at + centre for name, centre in branch.items()}
        row.append((at + low, at + high))
        floor = max(floor, (at + high).imag)
    return Layout(centres, detours=detours)


def longest_path(tree: "nx.Graph[str]") -> list[str]:
    """A longest path, from the end that the tree lists first."""
    end = next(reversed(nx.single_source_shortest_path_length(tree, next(iter(tree)))))
    other = next(reversed(nx.single_source_shortest_path_length(tree, end)))
    order = list(tree)
    path: list[str] = nx.shortest_path(tree, *sorted([end, other], key=order.index))
    return path


def extent(centres: Mapping[str, Point], sizes: Mapping[str, Point]) -> tuple[Point, Point]:
    """The corners of the box around some nodes."""
    return bounds([centre + side * sizes[name] / 2 for name, centre in centres.items() for side in (-1, 1)])


def side_by_side(pieces: Sequence[Layout], sizes: Mapping[str, Point]) -> Layout:
    """The pieces of a graph in rows, like words on a page."""
    boxes = [extent(piece.centres, sizes) for piece in pieces]
    area = sum(((high - low).real + 24) * ((high - low).imag + 24) for low, high in boxes)
    width = max([PAGE_WIDTH, area**0.5, *((high - low).real for low, high in boxes)])
    whole, at, floor = Layout({}), 0j, 0.0
    for piece, (low, high) in zip(pieces, boxes, strict=True):
        if at.real and (at + high - low).real > width:
            at = complex(0, floor + 24)
        whole.centres.update({name: centre + at - low for name, centre in piece.centres.items()})
        whole.via.update({edge: [point + at - low for point in points] for edge, points in piece.via.items()})
        floor = max(floor, (at + high - low).imag)
        at += (high - low).real + 24
    return whole
