"""Marking every answer of a class."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import sympy

from exactfg.algebra.numbers import as_sympy
from exactfg.algebra.printing import exact_text
from exactfg.checking.assignment import Assignment, Item
from exactfg.checking.checker import Checker
from exactfg.checking.comparing import UNREADABLE, WRONG
from exactfg.checking.grades import BLANK, Grades, Mark, Student
from exactfg.checking.numeric import Numbers
from exactfg.checking.spreadsheets import DateCell
from exactfg.checking.submissions import SINGLES, Submission, read_submissions, submission_of
from exactfg.checking.verdict import Verdict
from exactfg.errors import ExactFGError, ModelError, ParseError, excerpt, listing, notify
from exactfg.files import PathLike
from exactfg.progress import track

_MONTH = r"[^\W\d_]{3,9}\.?"
_DATE = re.compile(
    rf"\d\d?([-/.])\d\d?\1(\d\d|\d{{4}})( [\d:]+)?|\d{{4}}([-/.])\d\d?\4\d\d?([ T][\d:]+)?"
    rf"|\d\d?(-|\. ?| ){_MONTH}([- ]\d+)?|{_MONTH}[- ]\d+"
)


def grade(assignment: PathLike | Assignment, answers: Any, *, student: str | None = None) -> Grades:
    """Mark a class. Each question, and each slip, is computed once for all students.

    `answers` is a CSV or xlsx table, a student's YAML file, a folder or list of those, or
    `{student: {label: answer}}`. `student` is the header of the column of names, if it is not a usual one.

    >>> path = getfixture("tmp_path") / "homework.yaml"
    >>> _ = path.write_text("model: voting\\nquestions: [P(Party=Democrats), P(Voting=Postal)]")
    >>> grades = grade(path, {"s1": {"Q1": "0.67", "Q2": "43 %"}, "s2": {"Q1": "0.33"}})
    >>> [(each.name, each.score) for each in grades.students]
    [('s1', 2), ('s2', 0)]
    """
    task = assignment if isinstance(assignment, Assignment) else Assignment.load(assignment)
    markers = [_Marker(item, checker) for item, checker in zip(task.items, task.checkers(), strict=True)]
    paths = [] if isinstance(answers, Mapping) else answer_files(answers, task)
    submissions = [each for path in paths for each in read_submissions(path, task.items, student)]
    for number, (name, given) in enumerate(answers.items() if isinstance(answers, Mapping) else (), 1):
        if not isinstance(given, Mapping):
            raise ModelError("Give the answers as {student: {label: answer}}, or give the path of a file.")
        submissions.append(submission_of(name, given, task.items, f"entry {number}"))
    if not submissions:
        raise ParseError("There are no students. Check that the answers were saved.").at(
            next(iter(paths), None)
        )
    faults = [each.fault for each in submissions if each.fault]
    if len(faults) == len(submissions):
        raise faults[0]
    _flag_repeats(submissions)
    students = [_student(each, markers) for each in track(submissions, "Grading")]
    return Grades(task, tuple(students), (*task.sources, *paths))


def answer_files(answers: Any, assignment: Assignment) -> list[Path]:
    """The files that a path, a folder or a list of those stands for."""
    given = [answers] if isinstance(answers, str | os.PathLike) else answers
    if not isinstance(given, Sequence) or not all(isinstance(each, str | os.PathLike) for each in given):
        raise ModelError("Give the answers as {student: {label: answer}}, or give the path of a file.")
    own, found = {source.resolve() for source in assignment.sources}, []
    for path in map(Path, given):
        if not path.is_dir():
            found.append(path)
            continue
        members = [
            each for each in sorted(path.iterdir()) if each.name[0] not in ".~" and each.resolve() not in own
        ]
        readable = [each for each in members if each.suffix.lower() in SINGLES and each.is_file()]
        found += readable
        if left := [each.name for each in members if each not in readable]:
            notify(f"{path}: only the YAML and JSON files of a folder are graded, so not {listing(left)}.")
    return list(dict.fromkeys(found))


class _Marker:
    """Marks one question, and each distinct answer to it once."""

    def __init__(self, item: Item, checker: Checker) -> None:
        self.item, self.checker = item, checker
        self._marks: dict[tuple[type, Any], Mark] = {}

    def __call__(self, answer: Any) -> Mark:
        if not isinstance(answer, str | float):
            return self._mark(answer)
        key = type(answer), answer
        if key not in self._marks:
            self._marks[key] = self._mark(answer)
        return self._marks[key]

    def _mark(self, answer: Any) -> Mark:
        text = _as_text(answer)
        if not text.strip():
            return Mark("", Verdict(BLANK, "No answer was given."), as_sympy(0))
        verdict = None if isinstance(answer, DateCell) else self.checker(answer)
        flag = ""
        if verdict is None or (
            not verdict and isinstance(self.checker.form, Numbers) and _DATE.fullmatch(text)
        ):
            flag = f"{excerpt(text)} is a date. A spreadsheet may have made it from a fraction: ask what was typed."
            verdict = Verdict(
                UNREADABLE, "The answer arrived as a date. A spreadsheet may have changed a fraction."
            )
        elif verdict.status == UNREADABLE:
            flag = f"{excerpt(text)} could not be read."
        elif verdict.status == WRONG and self._lost_zeros(answer):
            flag = f"{excerpt(text)} is right if a spreadsheet dropped zeros from its end."
        return Mark(text, verdict, as_sympy(self.item.points if verdict.accepted else Fraction(0)), flag)

    def _lost_zeros(self, answer: Any) -> bool:
        """Whether 0.5 would pass as 0.50."""
        form = self.checker.form
        if isinstance(answer, str) and isinstance(form, Numbers) and len(form.truth) == 1:
            with suppress(ExactFGError):
                (numeral,) = self.checker.read(answer)
                return form.status([replace(numeral, padded=True)]) != WRONG
        return False


def _as_text(answer: Any) -> str:
    if isinstance(answer, list | tuple):
        return f"[{', '.join(map(_as_text, answer))}]"
    if isinstance(answer, dict):
        return ", ".join(f"{key}: {_as_text(value)}" for key, value in answer.items())
    if isinstance(answer, int | Fraction | sympy.Expr) and not isinstance(answer, bool):
        return exact_text(answer)
    return "" if answer is None else str(answer)


def _student(submission: Submission, markers: list[_Marker]) -> Student:
    marks = {marker.item.label: marker(submission.answers.get(marker.item.label)) for marker in markers}
    flags = [*submission.flags, *(f"{label}: {mark.flag}" for label, mark in marks.items() if mark.flag)]
    return Student(submission.name, submission.identity, submission.place, marks, tuple(flags))


def _flag_repeats(submissions: list[Submission]) -> None:
    """Flag those who share a name, an id, an email address or a user name. Each keeps a row of their own."""
    groups: dict[tuple[str, str], list[Submission]] = defaultdict(list)
    for each in submissions:
        for kind, value in (each.identity | {"name": each.name}).items():
            if value and kind not in ("first name", "last name"):
                groups[kind, unicodedata.normalize("NFKC", value).casefold()].append(each)
    flagged = set()
    for (kind, _), group in groups.items():
        for each in group if len(group) > 1 else ():
            if id(each) not in flagged:
                flagged.add(id(each))
                others = listing((other.place for other in group if other is not each), 3)
                each.flags.append(f"Repeated: the same {kind} is in {others}. Each is graded on its own.")
