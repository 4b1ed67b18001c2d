"""The changes to a single entry that make a constraint hold (Chan and Darwiche's parameter tuning)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Unpack

import sympy

from exactfg.algebra.numbers import as_sympy
from exactfg.algebra.printing import exact_text
from exactfg.errors import ExactFGError, ParseError, UnknownName, excerpt
from exactfg.model.factor_graph import FactorGraph
from exactfg.model.given import Keywords
from exactfg.model.shown import Shown, text_table
from exactfg.questions.grammar import parse
from exactfg.questions.question import Question
from exactfg.questions.reading import read_question
from exactfg.sensitivity.cells import cell_name, cell_names, read_cell
from exactfg.sensitivity.results import ROWS_SHOWN
from exactfg.sensitivity.scalars import alike, constant, difference, exported, ordering, sign, tidied
from exactfg.sensitivity.slopes import Line, Slopes
from exactfg.sensitivity.spans import Span, Spanning, number_text
from exactfg.sensitivity.varying import at_nominal, needs_values

_SIGNS = {">=": (0, 1), "<=": (-1, 0), ">": (1,), "<": (-1,), "=": (0,)}
_SPELLINGS = {"≥": ">=", "≤": "<=", "==": "="}
_PARTS = re.compile(r"(.*[^<>=≥≤!])([<>=≥≤!]+)([^<>=≥≤!]*)", re.DOTALL)


class Constraint(NamedTuple):
    """`question relation target`, where the relation is one of >=, <=, >, < and =."""

    question: Question
    relation: str
    target: sympy.Expr

    def __str__(self) -> str:
        return f"{self.question} {self.relation} {exact_text(self.target)}"


@dataclass(frozen=True, repr=False)
class Change(Spanning):
    """The values of one entry at which a constraint holds. `value` is the nearest to `nominal`.

    If `interval` is open there, `value` itself falls just short. `change` is `value - nominal`.

    >>> change = fg.tune(fg.example("asia"), "P(bronc=yes) >= 1/2")["P(smoke=yes)"]
    >>> change.nominal, change.interval, change.value, change.change
    (1/2, Interval(2/3, 1), 2/3, 1/6)
    """

    entry: str
    nominal: sympy.Expr
    value: sympy.Expr
    change: sympy.Expr
    span: Span

    def __repr__(self) -> str:
        return f"<{self.entry}: from {number_text(self.nominal)} to {self.span.text(exact=False)}>"


@dataclass(frozen=True, repr=False, eq=False)
class Tuning(Sequence[Change], Shown):
    """A `Change` for each entry that can meet `constraint` alone, smallest first. Index it by rank or entry.

    `answer` is the present answer, and `holds` says whether it meets the constraint already.

    >>> found = fg.tune(fg.example("asia"), "P(bronc=yes) > 0.99")
    >>> found.answer, found.holds, len(found)
    (9/20, False, 0)
    """

    model: FactorGraph
    constraint: Constraint
    answer: sympy.Expr
    holds: bool
    changes: tuple[Change, ...]

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return list(self.changes[key]) if isinstance(key, slice) else self.changes[key]
        entry = cell_name(self.model, read_cell(self.model, key))
        for change in self.changes:
            if change.entry == entry:
                return change
        raise UnknownName(f"No value of {entry} alone makes {self.constraint} hold.")

    def __contains__(self, item: object) -> bool:
        try:
            return bool(self[item]) if isinstance(item, str) else item in self.changes
        except ExactFGError:
            return False

    def __len__(self) -> int:
        return len(self.changes)

    def __eq__(self, other: object) -> bool:
        return self.changes == tuple(other) if isinstance(other, Tuning | list | tuple) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.changes)

    def text(self, top: int | None = None, exact: bool = True) -> str:
        """The changes as a table. Unless `exact`, a long number is shown as its decimal."""
        show = partial(number_text, exact=exact)
        verdict = "holds already" if self.holds else "does not hold"
        lines = [f"{self.constraint} {verdict}: the answer is {show(self.answer)}."]
        if not self:
            return f"{lines[0]}\nNo change to a single entry makes it hold."
        header = ["entry", "value", "holds on", "change"][: 4 - self.holds]
        rows = [
            [each.entry, number_text(each.nominal, alone=True), each.span.text(exact), show(each.change)][
                : len(header)
            ]
            for each in self.changes[:top]
        ]
        more = [f"... and {len(self) - len(rows):,} more"] * (len(self) > len(rows))
        return "\n".join([*lines, text_table(header, rows), *more])

    def __repr__(self) -> str:
        return self.text(ROWS_SHOWN, exact=False)


def tune(net: Any, constraint: str, **keywords: Unpack[Keywords]) -> Tuning:
    """Each single-entry change that meets a constraint such as `"P(A=a | B=b) >= 1/2"`, smallest first.

    The rest of a row follows as in `vary`, and symbols take their nominal values. If the constraint holds
    already, every change is 0, and the entries with the least room come first.

    >>> tune(fg.example("asia"), "P(bronc=yes) >= 1/2")[0]
    <P(bronc=yes | smoke=yes): from 3/5 = 0.6 to [7/10, 1]>
    """
    parts = split_constraint(constraint)
    if parts is None:
        raise ParseError(f"{excerpt(constraint)} is not a constraint. Write it like P(A=a | B=b) >= 1/2.")
    model, question = at_nominal(*read_question(net, parts[0], **keywords))
    wanted = Constraint(question, parts[1], constant(parts[2], "The right side of a constraint"))
    slopes = Slopes(model, question)
    if symbols := slopes.symbols:
        raise needs_values(symbols, "Tuning")
    answer = as_sympy(slopes.weights()[2])
    holds = sign(answer - wanted.target) in _SIGNS[wanted.relation]
    upper = sympy.S.One if slopes.conditional else sympy.oo
    changes = []
    for factor in model.factors:
        fixed = slopes.conditional and factor.shape[0] == 1
        if not fixed and (holds or slopes.bears_on(factor)):
            for entry, line in zip(cell_names(model, factor), slopes.lines(factor), strict=True):
                if span := _solve(line, wanted, upper):
                    changes.append(_nearest(entry, exported(line.nominal), span, holds))
    keys = _room(changes, upper) if holds else ordering([each.change for each in changes], by_size=True)
    ranked = tuple(changes[at] for at in sorted(range(len(changes)), key=keys.__getitem__))
    return Tuning(model, wanted, answer, holds, ranked)


def split_constraint(text: str) -> tuple[str, str, str] | None:
    """The question, relation and target in a text. None if it compares nothing."""
    match = _PARTS.fullmatch(text) if isinstance(text, str) else None
    # A state may hold these signs too, so the text before them must be a whole question.
    if not match or not match[1].rstrip().endswith((")", "Z", "z")) or _parses(text):
        return None
    if not _parses(match[1]):
        if ")" in match[3] and match[3].count(")") > match[3].count("("):
            return None
        parse(match[1])
    relation = _SPELLINGS.get(match[2], match[2])
    if relation not in _SIGNS or not match[3].strip():
        raise ParseError(f"Cannot read {excerpt(text)}. End it with >=, <=, >, < or =, and then a number.")
    return match[1].strip(), relation, match[3].strip()


def _parses(text: str) -> bool:
    try:
        call = parse(text)
    except ParseError:
        return False
    return bool(call.left or call.right) or not re.search("[<>≥≤!]", call.head)


def _solve(line: Line, wanted: Constraint, upper: sympy.Expr) -> Span | None:
    """The t from 0 to `upper` at which (a t + b) - target × (c t + d) has a wanted sign, and c t + d > 0."""
    (target, a, b, c, d), signs = alike(wanted.target, *line[1:]), _SIGNS[wanted.relation]
    # The weight of the evidence is linear and never negative, so it can be 0 only at an end.
    low, high, low_open, high_open = sympy.S.Zero, upper, not sign(d), upper != 1 or not sign(c + d)
    slope, start = a - target * c, b - target * d
    if not (rising := sign(slope)):
        return Span(low, high, low_open, high_open) if sign(start) in signs else None
    root, strict = -start / slope, 0 not in signs
    from_low, from_high = sign(root), sign(root - 1) if upper == 1 else -1
    if -rising not in signs and from_low >= 0:
        if from_high > 0 or (from_high == 0 and (strict or high_open)):
            return None
        low, low_open = tidied(exported(root)), strict or (from_low == 0 and low_open)
    if rising not in signs and from_high <= 0:
        if from_low < 0 or (from_low == 0 and (strict or not sign(d))):
            return None
        high, high_open = tidied(exported(root)), strict or (from_high == 0 and high_open)
    return Span(low, high, low_open, high_open)


def _nearest(entry: str, nominal: sympy.Expr, span: Span, holds: bool) -> Change:
    if holds:
        return Change(entry, nominal, nominal, sympy.S.Zero, span)
    value = span.low if sign(difference(span.low, nominal)) >= 0 else span.high
    return Change(entry, nominal, value, difference(value, nominal), span)


def _room(changes: list[Change], upper: sympy.Expr) -> list[tuple[bool, Any]]:
    """Keys by how far each entry can move before the constraint fails. Those with no such point come last."""
    rooms = []
    for each in changes:
        ends = [each.span.low] * (each.span.low != 0 or each.span.low_open)
        ends += [each.span.high] * (each.span.high != upper or (each.span.high_open and upper == 1))
        gaps = [difference(end, each.nominal) for end in ends if not each.nominal.free_symbols]
        sizes = ordering(gaps, by_size=True)
        rooms.append(gaps[sizes.index(min(sizes))] if gaps else None)
    keys = ordering([sympy.S.Zero if room is None else room for room in rooms], by_size=True)
    return [(room is None, key) for room, key in zip(rooms, keys, strict=True)]
