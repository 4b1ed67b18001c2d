"""Ways to place the nodes of a graph. Each is deterministic, and leaves a gap between any two nodes."""

from dataclasses import dataclass, field

from exactfg.drawing.shapes import Point


@dataclass(frozen=True)
class Layout:
    """The centre of each node, points that a long edge may pass, and a count of the edges that must go round."""

    centres: dict[str, Point]
    via: dict[tuple[str, str], list[Point]] = field(default_factory=dict)
    detours: int = 0

    def turned(self) -> "Layout":
        """The layout with x and y exchanged."""
        return Layout(
            {name: turn(point) for name, point in self.centres.items()},
            {edge: list(map(turn, points)) for edge, points in self.via.items()},
        )


def turn(point: Point) -> Point:
    """A point or a size with x and y exchanged."""
    return complex(point.imag, point.real)
