"""A table with a row for each step of a sequence."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from numbers import Integral
from typing import Any

from exactfg.algebra.printing import exact_text
from exactfg.errors import UnknownName, excerpt
from exactfg.model.distribution import Weights
from exactfg.model.shown import Shown, text_table


class Trellis(Mapping[int, Any], Shown):
    """`trellis[t][state]`, where t is the step's number. A row is worked out when it is read.

    >>> hmm = fg.HMM(["a", "b"], [0, 1], [0.5, 0.5], [[0.5, 0.5], [0, 1]], [[1, 0], [0.5, 0.5]])
    >>> fg.forward_backward(hmm, [0, 0]).alpha
    t  α(a)  α(b)
    -  ----  ----
    1  1/2   1/4
    2  1/4   1/4
    """

    def __init__(self, name: str, steps: range, row: Callable[[int], Any]) -> None:
        self.name, self.steps, self._row = name, steps, row

    def __getitem__(self, t: Any) -> Any:
        return self._row(read_step(t, self.steps))

    def __contains__(self, t: object) -> bool:
        return t in self.steps

    def __iter__(self) -> Iterator[int]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def text(self, whole: bool = True) -> str:
        """The table in exact numbers. Unless `whole`, a long one is cut."""
        if not self.steps:
            return f"{self.name} has no steps"
        (first,) = islice(self.values(), 1)
        rows = ([str(t), *_cells(row)] for t, row in self.items())
        return text_table(
            ["t", *(f"{self.name}({state})" for state in first)], rows, None if whole else len(self)
        )

    def __repr__(self) -> str:
        return self.text(whole=False)


def read_step(t: Any, steps: range) -> int:
    """The number of one of these steps."""
    if not isinstance(t, Integral) or int(t) not in steps:
        advice = f"Choose from {steps[0]} to {steps[-1]}." if steps else "There are none."
        raise UnknownName(f"There is no step {excerpt(t)} here. {advice}")
    return int(t)


def _cells(row: Any) -> list[str]:
    if isinstance(row, Weights):
        return list(map(exact_text, row.numbers))
    return [" or ".join(map(str, states)) or "-" for states in row.values()]
