"""What a model says about one of its symbols."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import sympy

from exactfg.algebra.entry import read_entry
from exactfg.algebra.numbers import as_sympy
from exactfg.errors import ModelError, UnknownName


class Parameter(NamedTuple):
    """A symbol's nominal value and its closed range. Either may be unknown."""

    value: sympy.Expr | None = None
    range: tuple[sympy.Expr, sympy.Expr] | None = None

    @classmethod
    def read(cls, name: str, raw: Any) -> "Parameter":
        """Read `{"value": 0.25, "range": [0, 1]}`, or a value alone. An end of the range may be `inf`."""
        if isinstance(raw, Parameter):
            return raw
        given = raw if isinstance(raw, Mapping) else {"value": raw}
        for key in given:
            if key not in cls._fields:
                raise UnknownName.among(key, cls._fields, "key", f"The parameter {name}")
        value, ends = given.get("value"), given.get("range")
        if value is not None:
            value = _constant(name, value)
        if ends is None:
            return cls(value)
        if isinstance(ends, str) or not isinstance(ends, Sequence) or len(ends) != 2:
            raise ModelError(f"The range of {name} must be its two ends, as in [0, 1].")
        low, high = (_INFINITE.get(str(end)) or _constant(name, end) for end in ends)
        if low > high:
            raise ModelError(f"The range of {name} runs from {low} down to {high}. Put the lower end first.")
        if value is not None and not low <= value <= high:
            raise ModelError(f"The value of {name}, {value}, is outside its range [{low}, {high}].")
        return cls(value, (low, high))


_INFINITE = {"inf": sympy.oo, "oo": sympy.oo, "-inf": -sympy.oo, "-oo": -sympy.oo}


def _constant(name: str, raw: Any) -> sympy.Expr:
    value = as_sympy(read_entry(raw).value)
    if value.free_symbols:
        raise ModelError(f"The value and range of {name} must be numbers, and {value} is not one.")
    return value
