"""Answers that are numbers: one, a table, or a table for each variable."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from exactfg.algebra.entry import Value
from exactfg.algebra.printing import beside_decimal, decimal_text
from exactfg.checking.comparing import PROPORTIONAL, WRONG, Strictness, is_coarse
from exactfg.checking.forms import Form
from exactfg.checking.numerals import Numeral, NumeralReader
from exactfg.checking.problem import COUNTS, Problem, values_of
from exactfg.checking.tables import TableReader
from exactfg.checking.text import Names, bare, split, tidy
from exactfg.errors import ParseError, listing
from exactfg.model.distribution import Marginals
from exactfg.model.variable import label

_CELLS_SHOWN = 16
_CHARACTERS_SHOWN = 200


class AnyScale(NamedTuple):
    """The result of a slip that gives these values times any positive number."""

    values: list[Value]


class Numbers(Form):
    """One number, a table, or a table for each variable."""

    def __init__(self, problem: Problem, strictness: Strictness, scaled: bool) -> None:
        super().__init__(problem, strictness, scaled)
        probability = problem.kind in ("P", "marginals") or (problem.kind == "Z" and problem.is_bayes)
        number = NumeralReader(problem.symbols, probability, problem.kind in COUNTS)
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
        texts = [f"{name}{': ' * bool(name)}{brief(value)}" for name, value in islice(cells, _CELLS_SHOWN)]
        return "; ".join(texts + ["and so on"] * (len(self.truth) > _CELLS_SHOWN))


def brief(value: Value) -> str:
    """A value beside its decimal, or the decimal alone where the value would fill the page."""
    text, decimal = beside_decimal(value), decimal_text(value)
    return f"about {decimal[0]}" if decimal and len(text) > _CHARACTERS_SHOWN else text
