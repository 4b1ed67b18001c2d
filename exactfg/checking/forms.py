"""The form that an answer takes, and the two simplest: yes or no, and a set of variables."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

from exactfg.checking.comparing import EXACT, WRONG, Judge, Strictness
from exactfg.checking.problem import COUNTS, Problem
from exactfg.checking.text import Names, bare, split, tidy, without_label
from exactfg.errors import ParseError, excerpt
from exactfg.graphs.structure import separated
from exactfg.model.variable import label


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
