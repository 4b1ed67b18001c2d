"""The punctuation around an answer: LaTeX, brackets, quotes and separators."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from exactfg.algebra.tokens import PLAIN_SIGNS
from exactfg.errors import UnknownName

T = TypeVar("T")

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\\\|\r\n?", "\n"),
        (r"\\begin\{\w*matrix\}|\\langle|[⟨〈]", "["),
        (r"\\end\{\w*matrix\}|\\rangle|[⟩〉]", "]"),
        (r"\\approx|\\simeq|\\propto|~=?|[≈≃≅∝＝]|==|\b(?:approx(?:imately|\.)?|about|ca\.) ", "="),
        (r"[$`]|\\[()\[\]]|\\(?:left|right|displaystyle)(?![a-zA-Z])", ""),
        (r"\\(?:text|mathrm|mathbf|textbf)\{([^{}]*)\}", r"\1"),
        (r"\\boxed(?=\{)", ""),
        (r"\\([%{}_])", r"\1"),
        (r"\{,\}", ","),
        (r"[“”„]", '"'),
        (r"[‘’]", "'"),
        (r"\\[,;:! ]|\\q?quad|[^\S\n]+", " "),
        (r" {2,}", " "),
    )
]


def tidy(text: str) -> str:
    r"""An answer without its layout, and with `=` for every sign that introduces a value.

    >>> tidy(r"$\approx 25{,}7\,\%$")
    '= 25,7 %'
    """
    text = unicodedata.normalize("NFC", text).translate(PLAIN_SIGNS)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


def split(text: str, separator: str) -> list[str]:
    """The pieces between matches of a pattern that stand outside all brackets and double quotes."""
    pieces, start, depth = [], 0, 0
    for match in re.finditer(rf'"[^"]*"|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<cut>{separator})', text):
        depth += (match.lastgroup == "open") - (match.lastgroup == "close")
        if match.lastgroup == "cut" and depth == 0:
            pieces.append(text[start : match.start()])
            start = match.end()
    return [piece.strip() for piece in (*pieces, text[start:]) if piece.strip()]


def inside(text: str) -> str | None:
    """What a pair of brackets around the whole text holds. None if there is no such pair."""
    if text[:1] + text[-1:] == "<>" or (
        text[:1] + text[-1:] in ("()", "[]", "{}") and len(split(text, r"(?<=[)\]}])")) == 1
    ):
        return text[1:-1].strip()
    return None


def bare(text: str) -> str:
    """The text without a pair of brackets around it."""
    held = inside(text)
    return text if held is None else held


def without_label(text: str) -> str:
    """The list in `P(A | B=b) = [0.2, 0.8]`, or else the text."""
    parts = split(text, "[=:]")
    labelled = len(parts) == 2 and inside(parts[1]) is not None and len(split(parts[0], "[,;\n]")) == 1
    return parts[1] if labelled else text.lstrip("= ")


class Names(Generic[T]):
    """Finds a name as it is written or, where only one name fits, in another case or in LaTeX."""

    def __init__(self, meanings: Mapping[str, T], kind: str, owner: str | None = None) -> None:
        self._meanings, self._kind, self._owner = meanings, kind, owner
        self._loose: dict[str, list[T]] = {}
        for name, meaning in meanings.items():
            self._loose.setdefault(_loosely(name), []).append(meaning)

    @classmethod
    def of(cls, names: Iterable[str], kind: str, owner: str | None = None) -> "Names[str]":
        """Names that stand for themselves."""
        return Names({name: name for name in names}, kind, owner)

    def __call__(self, text: str) -> T:
        for spelling in (text, text.strip("\"' ")):
            if spelling in self._meanings:
                return self._meanings[spelling]
        found = self._loose.get(_loosely(text), [])
        if len(found) != 1:
            raise UnknownName.among(text, self._meanings, self._kind, self._owner)
        return found[0]


def _loosely(name: str) -> str:
    return re.sub(r"""[\s_{}"'\\]""", "", unicodedata.normalize("NFKC", tidy(name))).casefold().rstrip(".*")
