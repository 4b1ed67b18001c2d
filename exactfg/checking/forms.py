"""The forms that an answer takes: numbers, assignments, yes or no, and a set of variables."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from exactfg.algebra.entry import Value
from exactfg.algebra.printing import beside_decimal
from exactfg.checking.comparing import EXACT, PROPORTIONAL, WRONG, Judge, Strictness, is_coarse, value_of
from exactfg.checking.numerals import Numeral, NumeralReader
from exactfg.checking.problem import ASSIGNMENTS, COUNTS, Problem, values_of
from exactfg.checking.settings import SettingsReader
from exactfg.checking.tables import TableReader
from exactfg.checking.text import Names, bare, split, tidy, without_label
from exactfg.errors import ParseError, excerpt, listing
from exactfg.graphs.structure import separated
from exactfg.inference.assignments import Best, assignment_text
from exactfg.inference.queries import partition
from exactfg.model.distribution import Marginals
from exactfg.model.given import Given
from exactfg.model.variable import label

MAX_TIES = 256
"""Tied assignments that are listed. Past this, an answer is judged by its weight."""

_CELLS_SHOWN = 16


class AnyScale(NamedTuple):
    """The result of a slip that gives these values times any positive number."""

    values: list[Value]


class Form(ABC):
    """Reads answers to one problem, and compares them with the truth or with the result of a slip."""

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


class Numbers(Form):
    """One number, a table, or a table for each variable."""

    def __init__(self, problem: Problem, strictness: Strictness, scaled: bool) -> None:
        super().__init__(problem, strictness, scaled)
        soft = [factor.entries.symbols for factor in problem.question.likelihood.values()]
        symbols = {symbol.name: symbol for symbol in sorted(set().union(*soft), key=str)}
        probability = problem.kind in ("P", "marginals") or (problem.kind == "Z" and problem.is_bayes)
        number = NumeralReader({**problem.model.symbols, **symbols}, probability, problem.kind in COUNTS)
        parts = problem.truth.values() if problem.kind == "marginals" else [problem.truth]
        self.tables = [TableReader(getattr(part, "variables", ()), number) for part in parts]
        self._usual = replace(self.judge, strictness=Strictness(exact=problem.kind in COUNTS))

    def read(self, raw: Any) -> list[Numeral]:
        if self.problem.kind != "marginals":
            return self.tables[0](raw)
        if isinstance(raw, str):
            pieces = [split(piece, "[:=]") for piece in split(bare(tidy(raw)), "[,;\n]")]
            pairs = [(parts[0].removeprefix("P("), parts[1]) for parts in pieces if len(parts) == 2]
            pairs = [(name.split("|")[0].strip(") "), table) for name, table in pairs] * (
                len(pairs) == len(pieces)
            )
        else:
            pairs = list(raw.items()) if isinstance(raw, Mapping) else []
        names = Names.of(self.problem.truth, "unobserved variable")
        given = {names(label(name)): table for name, table in pairs}
        if not len(pairs) == len(given) == len(self.tables):
            raise ParseError(
                f"Give one table for each of {listing(self.problem.truth)}, as VARIABLE: [NUMBERS]."
            )
        return [numeral for table in self.tables for numeral in table(given[table.variables[0].name])]

    def target(self, result: Any) -> Any:
        if isinstance(result, Marginals):
            # With less evidence there are more tables than were asked for.
            return [value for name in self.problem.truth for value in values_of(result[name])]
        return result if isinstance(result, AnyScale) else values_of(result)

    def status(self, reading: list[Numeral]) -> str:
        status = self.judge.status(reading, self.truth)
        if status == WRONG and self.scaled and self.judge.proportional(reading, self.truth):
            return PROPORTIONAL
        return status

    def reproduces(self, reading: list[Numeral], target: Any) -> bool:
        if isinstance(target, AnyScale):
            return not self.is_coarse(reading) and self._usual.proportional(reading, target.values)
        if len(target) != len(reading):
            return False
        return self._usual.status(reading, target) != WRONG or (
            self.scaled and self._usual.proportional(reading, target)
        )

    def is_coarse(self, reading: list[Numeral]) -> bool:
        return self.problem.kind not in COUNTS and (
            is_coarse(reading, self.truth) or self._usual.status(reading, self.truth) != WRONG
        )

    def rule(self, reading: list[Numeral]) -> str:
        rule = self.judge.strictness
        decimals = [numeral for numeral in reading if numeral.unit is not None and not numeral.whole]
        if not decimals or self.problem.kind in COUNTS:
            return ""
        if rule.exact:
            return "This question needs an exact answer, such as a fraction, and not a rounded one."
        if rule.tolerance is not None:
            size = beside_decimal(rule.tolerance * (100 if rule.relative else 1)).split()[-1]
            return f"The answer must be within {size}{'%' * rule.relative} of the true value."
        if any(numeral.significant < rule.digits for numeral in decimals):
            return f"A rounded decimal needs at least {rule.digits} significant digits."
        return ""

    def detail(self, reading: list[Numeral]) -> str:
        close = replace(self.judge, strictness=Strictness(tolerance=Fraction(1, 100), relative=True))
        if len(reading) == 1 and reading[0].unit is None and close.status(reading, self.truth) != WRONG:
            return (
                "" if self.problem.kind in COUNTS else "It is close, but a fraction or formula must be exact."
            )
        cells = zip(self._cell_names(), reading, self.truth, strict=True)
        wrong = [name for name, numeral, truth in cells if self.judge.status([numeral], [truth]) == WRONG]
        if not 0 < len(wrong) < len(reading):
            return ""
        return (
            f"Check the entry at {'; and at '.join(wrong)}."
            if len(wrong) < 4
            else f"{len(wrong)} entries differ."
        )

    def _cell_names(self) -> list[str]:
        return [
            table.cell_name(index)
            for table in self.tables
            for index in np.ndindex(*map(len, table.variables))
        ]

    def shown(self) -> str:
        cells = zip(self._cell_names(), self.truth, strict=True)
        texts = [
            f"{name}{': ' * bool(name)}{beside_decimal(value)}" for name, value in islice(cells, _CELLS_SHOWN)
        ]
        return "; ".join(texts + ["and so on"] * (len(self.truth) > _CELLS_SHOWN))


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
        return tuple(self.problem.model.variables[name].index(assignment[name]) for name in self.scope)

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
            if not raw.strip():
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


def form_for(problem: Problem, strictness: Strictness, scaled: bool) -> Form:
    """The form that a problem's answer takes. If `scaled`, a table may be right up to a factor."""
    others: dict[str, Any] = {
        "independent": YesOrNo,
        "blanket": VariableSet,
        **dict.fromkeys(ASSIGNMENTS, Assignments),
    }
    form: Form = others.get(problem.kind, Numbers)(problem, strictness, scaled)
    return form
