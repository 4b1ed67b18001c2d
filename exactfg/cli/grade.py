"""`exactfg grade`."""

import json
import os
from pathlib import Path

import click

from exactfg.errors import ParseError

_FLAGS_SHOWN = 20
_PATH = click.Path(path_type=Path)


@click.command("grade", short_help="Grade a class, or one student.")
@click.argument("assignment", type=_PATH)
@click.argument("answers", nargs=-1, type=_PATH)
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    type=_PATH,
    metavar="FILE",
    help="The grade table as .csv or .xlsx, or one student's Gradescope results as .json. Repeatable.",
)
@click.option("--feedback", type=_PATH, metavar="FOLDER", help="Write a text file for each student.")
@click.option("--summary", type=_PATH, metavar="FILE", help="The commonest mistakes, as .csv, .xlsx or .txt.")
@click.option("--gradescope", type=_PATH, metavar="FOLDER", help="Write a results.json for each student.")
@click.option("--solutions", type=_PATH, metavar="FILE", help="The solution sheet: .tex, .md, .html or .pdf.")
@click.option("--worksheet", type=_PATH, metavar="FILE", help="The blank worksheet, in the same formats.")
@click.option("--student", metavar="HEADER", help="The column of names, if it has no usual header.")
def command(
    assignment: Path,
    answers: tuple[Path, ...],
    outputs: tuple[Path, ...],
    feedback: Path | None,
    summary: Path | None,
    gradescope: Path | None,
    solutions: Path | None,
    worksheet: Path | None,
    student: str | None,
) -> None:
    """Grade ANSWERS to the questions in ASSIGNMENT, and print a summary.

    ANSWERS is a CSV or xlsx table with a row for each student, a student's YAML file, or a folder of those
    files. It may be left out with --solutions or --worksheet.
    """
    from exactfg.checking.assignment import Assignment
    from exactfg.checking.grading import grade
    from exactfg.checking.outputs import check_targets, write_all

    sheets = [path for path in (solutions, worksheet) if path]
    if not answers and (outputs or feedback or summary or gradescope or not sheets):
        raise click.UsageError("Give ANSWERS to grade, or ask only for --solutions or --worksheet.")
    if sheets:
        from exactfg.derivations.document import FORMATS
        from exactfg.files import format_of

        for path in sheets:
            format_of(path, FORMATS)
    task = Assignment.load(assignment)
    check_targets([*outputs, *sheets], [*task.sources, *answers])
    if answers:
        try:
            grades = grade(task, answers, student=student)
        except ParseError as error:
            # Without results, Gradescope would tell the student only that the autograder failed.
            if len(answers) == 1 and error.file != str(assignment):
                results = json.dumps({"score": 0, "output": str(error)}, indent=2) + "\n"
                inputs = [*task.sources, *answers[0].glob("*")]
                write_all([(path, results) for path in outputs if path.suffix.lower() == ".json"], inputs)
            raise
        written = list(map(grades.file, outputs))
        written += [grades.summary_file(summary)] if summary else []
        written += grades.feedback_files(feedback) if feedback else []
        written += grades.gradescope_files(gradescope) if gradescope else []
        write_all(written, [*grades.sources, *sheets])
        click.echo(
            grades.feedback(grades.students[0]).rstrip() if len(grades.students) == 1 else grades.summary()
        )
        flags = [
            f"review: {each.name} ({each.place}): {flag}" for each in grades.students for flag in each.flags
        ]
        if len(flags) > _FLAGS_SHOWN:
            flags[_FLAGS_SHOWN:] = [f"review: {len(flags) - _FLAGS_SHOWN:,} more are in the grade table."]
        for flag in flags:
            click.echo(flag, err=True)
    if solutions:
        task.solutions().save(solutions)
    if worksheet:
        task.worksheet().save(worksheet)
    if made := [path for path in (*outputs, summary, feedback, gradescope, *sheets) if path]:
        click.echo(f"Wrote {', '.join(str(path) + os.sep * path.is_dir() for path in made)}.", err=True)
