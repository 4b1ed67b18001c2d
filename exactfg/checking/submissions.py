"""Students' answers, from a table with a row for each student or from one student's YAML."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from exactfg import files
from exactfg.checking.assignment import Item, label_key
from exactfg.checking.spreadsheets import DELIMITERS, Row, csv_rows, xlsx_sheets
from exactfg.errors import ParseError, UnknownName, excerpt, listing, notify
from exactfg.formats import tree

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")
SINGLES = (".yaml", ".yml", ".json")

_ROWS_ABOVE_HEADER = 50
_NOT_A_NAME = re.compile(
    r"(?i)((grand )?totals?|sum|mean|average|count|points( possible)?|(answer )?key)?\W*"
)
_IDENTITIES = {
    "name": r"(your|full|student'?s?)?name|student",
    "first name": r"(first|given)name|forename",
    "last name": r"(last|family)name|surname",
    "id": r"(student|user|sis|sisuser)?id(number)?|sid|student(number|no)",
    "email": r"(student|your)?email(address)?",
    "username": r"username|login|netid",
}


@dataclass
class Submission:
    """One student's answers by label. `identity` holds their name, id and so on, and `place` the file and row.

    `flags` says what a person should look at. `fault` is set if the file could not be read at all.
    """

    identity: dict[str, str]
    answers: dict[str, Any]
    place: str
    flags: list[str] = field(default_factory=list)
    fault: ParseError | None = None

    @property
    def name(self) -> str:
        """The student's name or, failing that, whatever else tells who they are."""
        parts = [self.identity.get(key, "") for key in ("first name", "last name")]
        choices = [self.identity.get("name"), " ".join(parts).strip(), *self.identity.values()]
        return next(filter(None, choices), self.place)


def read_submissions(path: Path, items: Sequence[Item], student: str | None = None) -> list[Submission]:
    """Everyone in a file. `student` is the header of the column of names, if it is not a usual one."""
    extension = path.suffix.lower()
    if extension in SINGLES:
        return [_single(path, items)]
    if extension not in TABLES:
        raise ParseError(f"The extension picks the format. Use one of {listing(TABLES + SINGLES)}.").at(path)
    finder = _HeaderFinder(items, student)
    if extension.startswith(".xls"):
        sheets = xlsx_sheets(path)
    else:
        text = files.read_text(path)
        delimiter = max(DELIMITERS, key=lambda each: finder.best(csv_rows(text, each)).score)
        sheets = {"": list(csv_rows(text, delimiter))}
    if not any(sheets.values()):
        raise ParseError("The file is empty. Check that it was saved.").at(path)
    headers = {title: finder.best(rows) for title, rows in sheets.items()}
    whole = {title: header for title, header in headers.items() if len(header.questions) == len(items)}
    if not whole:
        raise finder.fault(max(headers.values(), key=lambda header: header.score)).at(path)
    for title in (title for title, rows in sheets.items() if rows and title not in whole):
        notify(f"{path}: the sheet {excerpt(title)} lacks a column for some question, and was not graded.")
    found: list[Submission] = []
    for title, header in whole.items():
        place = f"{path.name} {title}" if len(whole) > 1 else path.name
        try:
            found += finder.submissions(header, sheets[title], place, ragged=extension.startswith(".xls"))
        except ParseError as error:
            raise error.at(path, header.row.number) from None
    return found


def submission_of(name: object, answers: Mapping[Any, Any], items: Sequence[Item], place: str) -> Submission:
    """A submission from a mapping whose keys are labels or questions."""
    labels = _labels(items)
    found = Submission({"name": _printable(name)}, {}, place)
    for key, answer in answers.items():
        label = labels.get(label_key(str(key)))
        if label is None:
            found.flags.append(f"There is no question {excerpt(key)}, so its answer was not graded.")
        elif label in found.answers:
            found.flags.append(f"{label} is answered twice, and the first answer was graded.")
        else:
            found.answers[label] = answer
    return found


def _single(path: Path, items: Sequence[Item]) -> Submission:
    try:
        fields = dict(tree.read(path).mapping("The answers"))
        for key in [key for key in fields if key.casefold() == "answers"]:
            node = fields.pop(key)
            listed = isinstance(node.value, list) and len(node.value) == len(items)
            labelled = zip((item.label for item in items), node.value, strict=False)
            more: dict[str, Any] = dict(labelled) if listed else node.mapping("The answers")
            for twice in sorted(more.keys() & fields.keys()):
                raise fields[twice].error(f"{excerpt(twice)} is also under answers. Keep one of them.")
            fields |= more
        labels = _labels(items)
        kinds = {key: _identity_of(key) for key in fields if label_key(key) not in labels}
        identity = {kind: _printable(fields.pop(key).text(key)) for key, kind in kinds.items() if kind}
        if not any(label_key(key) in labels for key in fields):
            raise ParseError(
                f"No answer is labelled {listing(item.label for item in items)}. Write lines such as "
                f"`{items[0].label}: ...`."
            ).at(path)
    except ParseError as error:
        flag = f"The file could not be read: {error}"
        return Submission({"name": _printable(path.stem)}, {}, path.name, [flag], error)
    answers = {key: node.plain() for key, node in fields.items() if key != "format"}
    found = submission_of(path.stem, answers, items, path.name)
    if any(identity.values()):
        found.identity = identity
    return found


class _Header(NamedTuple):
    """A row, with the columns that may hold each question and each kind of identity."""

    row: Row
    questions: dict[str, list[int]]
    identities: dict[str, int]

    @property
    def score(self) -> tuple[int, int]:
        return len(self.questions), len(self.identities)


class _HeaderFinder:
    def __init__(self, items: Sequence[Item], student: str | None) -> None:
        self.items, self.labels, self.student = items, _labels(items), student

    def best(self, rows: Iterable[Row]) -> _Header:
        """The row near the top that names the most questions."""
        headers = map(self._header, islice(rows, _ROWS_ABOVE_HEADER))
        return max(headers, key=lambda header: header.score, default=_Header(Row(1, []), {}, {}))

    def _header(self, row: Row) -> _Header:
        exact, loose, identities = dict[str, list[int]](), dict[str, list[int]](), dict[str, int]()
        for column, text in enumerate(map(str, row.cells)):
            # Form tools write `Q1: P(Party)` or `Q1 (2 points)`, and put `Q1 [Score]` beside it.
            starts = [text[: match.start()] for match in re.finditer(r"[\s:(]", text[:80])]
            named = [self.labels[key] for key in map(label_key, starts) if key in self.labels]
            if label_key(text) in self.labels:
                exact.setdefault(self.labels[label_key(text)], []).append(column)
            elif self.student is not None and label_key(text) == label_key(self.student):
                identities["name"] = column
            elif named and not re.search(r"\[(score|feedback)\]$", text, re.IGNORECASE):
                loose.setdefault(named[-1], []).append(column)
            elif (kind := _identity_of(text)) and not (kind == "name" and self.student):
                identities.setdefault(kind, column)
        return _Header(row, loose | exact, identities)

    def fault(self, header: _Header) -> ParseError:
        """The error for a table that lacks a question."""
        missing = listing(item.label for item in self.items if item.label not in header.questions)
        return ParseError(
            f"No column is headed {missing}. Head each column of answers with its question's label.",
            line=header.row.number if header.questions else None,
        )

    def submissions(self, header: _Header, rows: list[Row], place: str, ragged: bool) -> Iterator[Submission]:
        """A submission for each row below the header. Unless `ragged`, all rows should be equally long."""
        titles = list(map(str, header.row.cells))
        for label, columns in header.questions.items():
            if len(columns) > 1:
                raise ParseError(
                    f"{listing(excerpt(titles[at]) for at in columns)} could each hold the answers to {label}. "
                    f"Head only one column {label}."
                )
        answers = {label: columns[0] for label, columns in header.questions.items()}
        identities = self._identities(header, titles, set(answers.values()))
        lengths = Counter(len(row.cells) for row in rows if row.number >= header.row.number)
        usual = max(lengths, key=lengths.__getitem__)
        for row in rows:
            if row.number <= header.row.number or row.cells == header.row.cells:
                continue
            cells = row.cells + [""] * (len(titles) - len(row.cells))
            identity = {kind: _printable(cells[at]) for kind, at in identities.items()}
            found = Submission(
                identity, {label: cells[at] for label, at in answers.items()}, f"{place} row {row.number}"
            )
            if row.fault:
                found.flags.append(row.fault)
            # Some tools end every row with a separator. One row that does so has more likely been shifted.
            too_long = len(row.cells) > len(titles) and (any(cells[len(titles) :]) or len(row.cells) != usual)
            if not ragged and (too_long or len(row.cells) <= max(answers.values())):
                found.flags.append(
                    f"The row has {len(row.cells)} cells and the header has {len(titles)}, so answers may be "
                    "in the wrong columns. Put quotes around an answer that holds a comma."
                )
            if not any(identity.values()):
                found.flags.append("The row has no name.")
            elif _NOT_A_NAME.fullmatch(found.name):
                found.flags.append("The row may not be a student's. If it is not, delete it.")
            yield found

    def _identities(self, header: _Header, titles: list[str], taken: set[int]) -> dict[str, int]:
        if self.student is not None and "name" not in header.identities:
            raise ParseError(UnknownName.among(self.student, filter(None, titles), "column").message)
        if header.identities:
            return header.identities
        others = [
            at
            for at, title in enumerate(titles)
            if at not in taken and not re.search("(?i)time|date|zeit", title)
        ]
        if not others:
            raise ParseError("No column holds the students' names. Add one headed Name.")
        notify(
            f"Names are taken from the column {excerpt(titles[others[0]])}. To choose another, use --student."
        )
        return {"name": others[0]}


def _labels(items: Sequence[Item]) -> dict[str, str]:
    """The label that each spelling of a label, or of a question, stands for."""
    by_question = {label_key(item.question): item.label for item in items}
    return by_question | {label_key(item.label): item.label for item in items}


def _identity_of(title: str) -> str | None:
    key = re.sub(r"[-\s_.:*]", "", title.casefold())
    return next((kind for kind, pattern in _IDENTITIES.items() if re.fullmatch(pattern, key)), None)


def _printable(name: object) -> str:
    """A name on one line, with nothing in it that a terminal would act on."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]", " ", str(name)).split())
