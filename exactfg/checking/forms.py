"""The form that an answer takes, and those that are not numbers: assignments, yes or no, and a set."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from exactfg.algebra.entry import Value
from exactfg.checking.comparing import EXACT, WRONG, Judge, Strictness, value_of
from exactfg.checking.problem import COUNTS, Problem
from exactfg.checking.settings import SettingsReader
from exactfg.checking.text import Names, bare, split, tidy, without_label
from exactfg.errors import ParseError, excerpt
from exactfg.graphs.structure import separated
from exactfg.inference.assignments import Best, assignment_text
from exactfg.inference.queries import partition
from exactfg.model.given import Given
from exactfg.model.variable import label

MAX_TIES = 256
"""Tied assignments that are listed. Past this, an answer is judged by its weight."""


class Form(ABC):
    """Reads answers to one problem, and compares them with the truth or with the result of a slip.

    If `scaled`, a table may be right up to a factor.
    """

    def __init__(self, problem: Problem, strictness: Strictness, scaled: bool) -> None:
        self.problem, self.scaled = problem, scaled
        self.judge = Judge(
            Strictness(exact=True) if problem.kind in COUNTS else strictness, problem.model.parameters
        )

    @abstractmethod
    def read(self, raw: Any) -> Any:
        """What an answer says. It is an `ExactFGError` if that is unclear."""

    @abstractmethod
    def shown(self) -> str:
        """The right answer as text."""

    def target(self, result: Any) -> Any:
        """A result in the shape in which readings are compared with it."""
        return result

    @cached_property
    def truth(self) -> Any:
        return self.target(self.problem.truth)

    def status(self, reading: Any) -> str:
        """Whether a reading is right, and in what way."""
        return EXACT if self.reproduces(reading, self.truth) else WRONG

    def reproduces(self, reading: Any, target: Any) -> bool:
        """Whether the result of a slip gives this reading."""
        return bool(reading == target)

    def is_coarse(self, reading: Any) -> bool:
        """Whether a wrong reading has no fault but its precision."""
        return False

    def rule(self, reading: Any) -> str:
        """The rule of precision that a wrong reading breaks by its form alone, whatever the truth is."""
        return ""

    def detail(self, reading: Any) -> str:
        """More about a wrong reading, for a student who may see the right answer."""
        return ""


class Assignments(Form):
    """The best assignment, or the best few in order. A reading holds the positions of the states in each."""

    def __init__(self, problem: Problem, strictness: Strictness, scaled: bool) -> None:
        super().__init__(problem, strictness, scaled)
        self.given = Given.of(problem.model, **problem.question.keywords)
        self.scope = problem.question.variables or tuple(self.given.unobserved)
        self.best = problem.truth if problem.kind == "top" else [problem.truth]
        variables = problem.model.variables
        self._reader = SettingsReader(
            [variables[x] for x in self.scope], [variables[x] for x in self.given.observed]
        )
        self.truth  # noqa: B018  With symbols the best may be open, which is a fault of the question.

    def read(self, raw: Any) -> list[dict[str, int]]:
        if self.problem.kind != "top":
            return [self._reader(raw)]
        if isinstance(raw, str):
            lines = split(without_label(tidy(raw)), "[;\n]")
            raw = lines if len(lines) == len(self.best) else split(bare(tidy(raw)), "[,;\n]")
        if not isinstance(raw, Sequence) or len(raw) != len(self.best):
            raise ParseError(
                "Give the assignments that are asked for, best first, with semicolons between them."
            )
        return list(map(self._reader, raw))

    def target(self, result: Any) -> set[tuple[tuple[int, ...], ...]]:
        """The readings that a result allows. A result is a `Best`, a ranking, or an iterator of ties."""
        if isinstance(result, list):
            return {tuple(self._index(each.assignment) for each in result)}
        ties = result.ties if isinstance(result, Best) else result
        return {(self._index(tie),) for tie in islice(ties, MAX_TIES)}

    def _index(self, assignment: Mapping[str, Any]) -> tuple[int, ...]:
        states = {**self.given.states(self.given.observed), **assignment}
        return tuple(self.problem.model.variables[name].index(states[name]) for name in self.scope)

    def reproduces(self, reading: list[dict[str, int]], target: Any) -> bool:
        return tuple(tuple(each[name] for name in self.scope) for each in reading) in target

    def status(self, reading: list[dict[str, int]]) -> str:
        if any(each.get(name, at) != at for each in reading for name, at in self.given.observed.items()):
            return WRONG
        if self.reproduces(reading, self.truth):
            return EXACT
        if self.problem.kind != "top" and len(self.truth) < MAX_TIES:
            return WRONG
        distinct = len({tuple(each[name] for name in self.scope) for each in reading}) == len(reading)
        pairs = zip(reading, self.best, strict=True)
        tied = all(self.judge.equal(self._weight(each), value_of(best.weight)) for each, best in pairs)
        return EXACT if distinct and tied else WRONG

    def _weight(self, positions: dict[str, int]) -> Value:
        keywords = self.given.keywords
        keywords["evidence"] = self.given.states(self.given.observed | positions)
        return value_of(partition(self.problem.model, **keywords))

    def shown(self) -> str:
        text = "; ".join(assignment_text(each.assignment) for each in self.best)
        return text + ", or one that ties with it" * (len(self.truth) > 1)


class YesOrNo(Form):
    """Whether the graph separates two sets."""

    _YES = (
        "yes",
        "y",
        "true",
        "t",
        "1",
        "independent",
        "separated",
        "d-separated",
        "conditionally independent",
    )
    _NO = ("no", "n", "false", "f", "0", "dependent", "connected", "d-connected")

    def read(self, raw: Any) -> bool:
        text = str(bool(raw)) if hasattr(raw, "open_path") else str(raw)
        meanings = set()
        for part in split(tidy(text).casefold().strip(".!\"'"), "[,;]"):
            word = part.removeprefix("they are ")
            plain = word.removeprefix("not ")
            meanings.add((plain in self._YES) == (plain == word) if plain in self._YES + self._NO else None)
        if meanings not in ({True}, {False}):
            raise ParseError(f"{excerpt(text)} is not yes or no. Write one of the two.")
        return meanings == {True}

    def shown(self) -> str:
        return "yes" if self.truth else "no"

    def detail(self, reading: bool) -> str:
        path = separated(self.problem.model, *self.problem.question.nodes).open_path
        return f"The path {path}." if path else "Every path between them is blocked."


class VariableSet(Form):
    """A Markov blanket."""

    def read(self, raw: Any) -> frozenset[str]:
        find = Names.of(self.problem.model.variables, "variable")
        if isinstance(raw, str):
            text = bare(without_label(tidy(raw)))
            if not raw.strip("= \n,;"):
                raise ParseError("There is no answer here. List the variables, or write none.")
            if (
                text.casefold() in ("none", "empty", "∅", "\\emptyset")
                and text not in self.problem.model.variables
            ):
                return frozenset()
            raw = split(text, "[,;\n&]| and ")
            if len(raw) == 1 and set(text.split()) <= self.problem.model.variables.keys():
                raw = text.split()
        if not isinstance(raw, list | tuple | set | frozenset):
            raise ParseError("List the variables with commas between them, or write none.")
        return frozenset(map(find, sorted(map(label, raw))))

    def target(self, result: Any) -> frozenset[str]:
        return frozenset(result)

    def shown(self) -> str:
        return ", ".join(self.problem.truth) or "none"
