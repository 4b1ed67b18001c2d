"""A check of a picture's geometry that reads its SVG, and shares no code with the layout."""

import re
import xml.etree.ElementTree as ET
from itertools import combinations

import numpy as np

SVG = "{http://www.w3.org/2000/svg}"


def texts(svg):
    return [text.text.replace("\xa0", " ") for text in ET.fromstring(svg).iter(f"{SVG}text")]


def strokes(picture):
    """Points along each path, closer together than any node is wide."""
    for path in ET.fromstring(picture.svg()).iter(f"{SVG}path"):
        here, *rest = (
            complex(float(x), float(y)) for x, y in re.findall(r"([-\d.]+),([-\d.]+)", path.get("d"))
        )
        pieces = (
            zip(rest[::2], rest[1::2], strict=True) if len(rest) > 1 else [((here + rest[0]) / 2, rest[0])]
        )
        points = []
        for pull, end in pieces:
            t = np.linspace(0, 1, int(abs(pull - here) + abs(end - pull)) + 2)
            points.append((1 - t) ** 2 * here + 2 * t * (1 - t) * pull + t**2 * end)
            here = end
        yield np.concatenate(points)


def depth(node, points):
    """How far inside a node's outline the deepest of some points is."""
    apart = points - node.centre
    x = np.maximum(abs(apart.real) - node.width / 2 + node.radius + 1, 0)
    y = np.maximum(abs(apart.imag) - node.height / 2 + node.radius + 1, 0)
    return (node.radius + 1 - np.hypot(x, y)).max()


def faults(picture):
    """Every overlap of nodes or labels, every edge through a node, and everything off the page."""
    found = []
    for a, b in combinations(picture.nodes, 2):
        apart = a.centre - b.centre
        if abs(apart.real) < (a.width + b.width) / 2 and abs(apart.imag) < (a.height + b.height) / 2:
            found.append(f"{a.label.text!r} overlaps {b.label.text!r}")
    boxes = [node for node in picture.nodes if node.border]
    found += [f"{node.name} spills" for node in boxes if node.label.width > node.width - 4]
    for edge, points in zip(picture.edges, strokes(picture), strict=True):
        for node in boxes:
            if depth(node, points) > (0.3 if node.name in (edge.source, edge.target) else 0):
                found.append(f"{edge.source} - {edge.target} runs through {node.name}")
        if min(points.real.min(), points.imag.min(), picture.width - points.real.max()) < 0:
            found.append(f"{edge.source} - {edge.target} leaves the page")
    return found


def crossings(picture):
    """The pairs of edges that cross."""

    def sides(a, b):
        side = (np.diff(a).conjugate()[:, None] * (b - a[:-1, None])).imag > 0
        return side[:, 1:] != side[:, :-1]

    lines = [line for line, edge in zip(strokes(picture), picture.edges, strict=True) if not edge.number]
    return sum((sides(a, b) & sides(b, a).T).any() for a, b in combinations(lines, 2))
