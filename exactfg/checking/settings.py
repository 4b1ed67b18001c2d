"""Reading an assignment of states: `A=1, B=0` in any order, or the states alone in the order asked."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from exactfg.checking.text import Names, bare, inside, split, tidy, without_label
from exactfg.errors import ExactFGError, ParseError, listing
from exactfg.model.variable import Variable, label

_BETWEEN = r"[,;\n&∧]| and |->|→"
_BEFORE_A_LABELLED_NUMBER = re.compile(
    r"[\s,;:(]{1,4}(?:(?:with|and) )?(?:(?:an?|its) )?"
    r"(?P<label>weight|w(?:\^?\{?(?:\*|\\ast)\}?)?|posterior|(?:(?:joint|posterior) )?probability|prob|p)"
    r"(?:\([^()]{0,500}\))?(?: ?[=:] ?| (?:of |is )?(?=[\d.\\=]|e\^|exp))",
    re.IGNORECASE,
)
_BEFORE_A_NUMBER = re.compile(r"(?:[;:\n] ?|, | \(|(?<=[)\]]) ?= ?)(?=[\d.\\]|e\^|exp)")


def cut_number(text: str) -> tuple[str, str, str] | None:
    """Tidy text without the number at its end, that number's label, and the number.

    >>> cut_number("A=1, B=0 (weight 3/8)"), cut_number("(1, 0): 0.375"), cut_number("1, 0, 1")
    (('A=1, B=0', 'weight', '3/8'), ('(1, 0)', '', '0.375'), None)
    """
    cuts = list(_BEFORE_A_LABELLED_NUMBER.finditer(text)) or list(_BEFORE_A_NUMBER.finditer(text))
    if not cuts:
        return None
    head, number = text[: cuts[-1].start()], text[cuts[-1].end() :].rstrip(". ")
    name = cuts[-1].groupdict().get("label", "").casefold()
    if number.count(")") > number.count("("):
        number = number.removesuffix(")")
    # After bare states, a whole number is more likely one state too many.
    return None if not name and number.isdecimal() and "=" not in head else (head, name, number)


class SettingsReader:
    """Reads a state for each of `variables`. Those in `also`, such as the evidence, may be named too."""

    def __init__(self, variables: Sequence[Variable], also: Sequence[Variable] = ()) -> None:
        self.scope = [variable.name for variable in variables]
        known = {variable.name: variable for variable in (*variables, *also)}
        self._variable = Names.of(known, "variable", "The question")
        self._state = {
            name: Names({state: at for at, state in enumerate(variable.labels)}, "state", name)
            for name, variable in known.items()
        }

    def __call__(self, raw: Any) -> dict[str, int]:
        """The position of the state of each variable that is named."""
        raw = getattr(raw, "assignment", raw)
        if isinstance(raw, Mapping):
            pairs = [(label(name), label(state)) for name, state in raw.items()]
        elif isinstance(raw, list | tuple | np.ndarray):
            pairs = self._pairs(list(map(label, raw)))
        else:
            return self._text(label(raw))
        return self._positions(pairs)

    def _text(self, text: str) -> dict[str, int]:
        if len(self.scope) == 1:
            try:
                return self._positions([(self.scope[0], text)])
            except ExactFGError:
                pass  # It is more than the name of a state.
        text = re.sub("(?i)^assignment ?[=:] ?(?=.*[=,])", "", tidy(text))
        sides = split(text, "=")
        if len(sides) == 2 and all(inside(side) and "=" not in side for side in sides):
            names, states = (split(bare(side), _BETWEEN) for side in sides)
            if len(names) == len(states):
                return self._positions(list(zip(names, states, strict=True)))
        text = bare(without_label(text))
        pieces = split(text, _BETWEEN)
        if len(pieces) == 1 < len(self.scope):
            pieces = split(re.sub(" ?([=:]) ?", r"\1", text), " ")
        if len(pieces) == 1 < len(self.scope) == len(text):
            pieces = list(text)
        return self._positions(self._pairs(pieces))

    def _pairs(self, pieces: list[str]) -> list[tuple[str, str]]:
        settings = [re.fullmatch(r"""("[^"]*"|[^=:<>]+)[=:](.+)""", piece) for piece in pieces]
        if all(settings):
            return [(match[1].strip(), match[2].strip()) for match in settings if match]
        if any(settings) or len(pieces) != len(self.scope):
            raise ParseError(f"Give a state for each of {listing(self.scope)}, written as VARIABLE=STATE.")
        return list(zip(self.scope, pieces, strict=True))

    def _positions(self, pairs: list[tuple[str, str]]) -> dict[str, int]:
        found: dict[str, int] = {}
        for written, state in pairs:
            name = self._variable(written)
            position = self._state[name](state)
            if found.setdefault(name, position) != position:
                raise ParseError(f"{name} is given two states. Keep one.")
        missing = [name for name in self.scope if name not in found]
        if missing:
            raise ParseError(f"No state is given for {listing(missing)}. Add it as VARIABLE=STATE.")
        return found
