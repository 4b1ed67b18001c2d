"""An entry's own text as LaTeX, sign for sign, so that `0.30` and `1 - p` look as the user typed them."""

import re
from collections.abc import Callable, Iterator

from exactfg.algebra.expressions import FUNCTIONS
from exactfg.derivations.pages.formulas import MINUS, PLUS, TIMES, Tex, flat, fraction

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(rf"{_NUMBER}|[^\W\d]\w*|\*\*|\S")
_SIGNS = {"+": PLUS, "-": MINUS, "*": TIMES, "/": "/", "%": r"\%"}


def power_of_ten(text: str) -> str:
    """A decimal, with any `e-7` as a power of ten."""
    return re.sub(r"[eE]\+?(-?)0*([0-9]+)", r"{\\times}10^{\1\2}", text)


def as_written(text: str, name: Callable[[str], str]) -> tuple[Tex, bool] | None:
    r"""The LaTeX, and whether it needs brackets in a product. None if the text has less common signs.

    >>> flat(as_written("0.50 * exp(-J/T)", str)[0]), as_written("1 - p", str)[1]
    ('0.50 \\cdot e^{-J/T}', True)
    """
    if re.fullmatch(_NUMBER, text):
        return power_of_ten(text), False
    if match := re.fullmatch(r"([0-9]+)\s*/\s*([0-9]+)", text):
        return fraction(match[1], match[2]), False
    if re.search(r"[^\w\s.+*/^()%-]|[²³¹⁰-⁹¼-¾⅐-⅞]|[0-9][eE][-+]?[0-9]", text):
        return None
    try:
        parts = _sequence(iter(_TOKEN.findall(text)), name)
    except (LookupError, StopIteration):
        return None
    return parts, any(part in (PLUS, MINUS, "-", "/") for part in parts)


def _sequence(tokens: Iterator[str], name: Callable[[str], str]) -> tuple[Tex, ...]:
    """Everything up to the closing bracket."""
    parts: list[Tex] = []
    for token in tokens:
        if token == ")":
            break
        if token in ("^", "**"):
            if "^" in flat(parts[-1]):
                raise LookupError(token)
            exponent = _atom(next(tokens), tokens, name)
            inner = exponent[1:-1] if exponent[0] == "(" else exponent
            parts[-1] = f"{{{flat(parts[-1])}}}^{{{flat(inner)}}}"
        elif token in _SIGNS:
            parts.append("-" if token == "-" and not parts else _SIGNS[token])
        else:
            parts.append(_atom(token, tokens, name))
    return tuple(parts)


def _atom(token: str, tokens: Iterator[str], name: Callable[[str], str]) -> Tex:
    if token == "(":
        return "(", *_sequence(tokens, name), ")"
    if token in ("exp", "sqrt") and next(tokens) == "(":
        inner = flat(_sequence(tokens, name))
        return f"e^{{{inner}}}" if token == "exp" else rf"\sqrt{{{inner}}}"
    if re.fullmatch(_NUMBER, token):
        return token
    if token in FUNCTIONS or not token.isidentifier():
        raise LookupError(token)
    return name(token)
