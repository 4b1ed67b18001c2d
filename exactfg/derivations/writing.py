"""The two ways to ask for a write-up: from a result, and from questions in text."""

from dataclasses import replace
from typing import Any, Unpack

from exactfg.derivations import structure
from exactfg.derivations.document import Document
from exactfg.derivations.loopy import loopy
from exactfg.derivations.opening import describe_evidence, describe_model, meet
from exactfg.derivations.options import Keywords, Options
from exactfg.derivations.pages.blocks import Paragraph, Text, plain
from exactfg.derivations.questions import GRAPH_ONLY, Task, method_name, solve, solve_by, statement
from exactfg.derivations.sentences import NAMES
from exactfg.derivations.sheet import Sheet
from exactfg.errors import ExactFGError, ModelError, excerpt
from exactfg.graphs.structure import Separation
from exactfg.inference.loopy import Approximation
from exactfg.inference.run import MaxSum, Run
from exactfg.model.factor_graph import FactorGraph
from exactfg.model.given import Given
from exactfg.questions.question import Question
from exactfg.questions.reading import read_question


def explain(result: Any, *variables: Any, **options: Unpack[Keywords]) -> Document:
    """The working behind a result, as a `Document`.

    For a run, `variables` are those whose joint marginal (or max-marginal) is wanted. With none it gives every
    marginal, or what an elimination keeps, or the best assignment. `write_up` lists the options.

    >>> run = fg.sum_product(fg.example("voting"), root="Voting", evidence={"Favorite": "Trump"})
    >>> r"\\\\frac{13717}{59500}" in explain(run, "Voting").latex()
    True
    """
    sheet = Sheet(Options.read(options))
    if isinstance(result, Run | MaxSum):
        logs = isinstance(result, MaxSum)
        run = result.run if logs else result
        question = _question_of(run, variables)
        _open(sheet, run.given.original, question, "max-sum" if logs else NAMES[run.method])
        describe_evidence(sheet, run.given)
        solve_by(sheet, run, question, logs, cliques=run.tree is not None)
    elif isinstance(result, Approximation):
        given, scope = result.given, result.given.scope(variables)
        question = replace(
            Question.given("P" if len(scope) == 1 else "marginals", given.keywords), variables=scope
        )
        _open(sheet, given.original, question, NAMES["loopy"])
        describe_evidence(sheet, given)
        loopy(sheet, result, scope or given.unobserved)
    elif isinstance(result, Separation):
        _open(
            sheet,
            result.model,
            Question("independent", nodes=(result.left, result.right, result.given)),
            None,
        )
        structure.separation(sheet, result)
    else:
        raise ModelError(
            f"explain takes the result of an algorithm, such as sum_product(model), and {excerpt(repr(result))} is "
            "not one. For a question in text, use write_up(model, 'P(A | B=b)')."
        )
    return sheet.finish()


def _question_of(run: Run, variables: tuple[Any, ...]) -> Question:
    scope = run.given.scope(variables) or run.keep
    if not run.maximised:
        kind = "P" if scope else "Z" if run.method == "elimination" else "marginals"
    elif scope:
        kind = "max_marginal"
    elif len(run.maximised) < len(run.model.variables):
        kind, scope = "MAP", run.maximised
    else:
        kind = "MPE"
    return replace(Question.given(kind, run.given.keywords), variables=scope)


def _open(sheet: Sheet, model: FactorGraph, question: Question, method: str | None) -> None:
    """The question, the model, and the heading of the solution."""
    meet(sheet, model)
    sheet.add(Paragraph(statement(sheet, model, question), "Question."))
    shaded = Given.of(model, **question.keywords).evidence
    describe_model(
        sheet, model, shaded, question.kind not in GRAPH_ONLY, picture=question.kind != "independent"
    )
    sheet.heading(f"Solution by {method}" if method else "Solution", 1)


def write_up(
    model: Any,
    *questions: Any,
    method: str | None = None,
    order: Any = None,
    root: Any = None,
    rounds: int = 5,
    **options: Unpack[Keywords],
) -> Document:
    """One solution sheet for some questions, which refers back to what it has already derived.

    A question is text, or a dict with `question` and any of `label`, `points`, `method`, `order`, `root` and
    `rounds`. Besides the exact methods, `method` may be max-sum, enumeration or loopy. The options are:

        title       the heading of the document
        detail      "brief" (no numbers substituted), "normal", or "full" (far less is abridged)
        notation    the letter for messages: "mu", "m", "nu", your own LaTeX, or a pair such as "q,r"
        names       LaTeX math for variables, factors and symbols, by name
        normalise   divide each message by its sum, where the answer does not need their scale
        fragment    no preamble and no title, to go inside a document of your own
        worksheet   leave every result blank
        figures     False leaves out the pictures
        check       check against enumeration: None if that is quick, True always, False never

    >>> write_up(fg.example("voting"), "P(Party)", {"question": "MPE", "points": 3}, title="Homework 2")
    <Document: Homework 2, ... steps>
    """
    sheet = Sheet(Options.read(options))
    raw = [each for item in questions for each in (item if isinstance(item, list | tuple) else [item])]
    if not raw:
        raise ModelError("There is no question to write up. Give one, as in write_up(model, 'P(A | B=b)').")
    tasks = [Task.read(each, method=method, order=order, root=root, rounds=rounds) for each in raw]
    asked = [read_question(model, task.question) for task in tasks]
    if len(tasks) == 1 and tasks[0].label is None and tasks[0].points is None:
        _open(sheet, *asked[0], method_name(*asked[0], tasks[0]))
        solve(sheet, *asked[0], tasks[0])
        return sheet.finish()
    meet(sheet, asked[0][0])
    describe_model(sheet, asked[0][0], (), any(question.kind not in GRAPH_ONLY for _, question in asked))
    for number, (task, (graph, question)) in enumerate(zip(tasks, asked, strict=True), 1):
        try:
            sheet.heading(_heading(number, task), 1)
            way = method_name(graph, question, task)
            sheet.add(Paragraph(statement(sheet, graph, question) + f" Use {way}." * bool(way)))
            solve(sheet, graph, question, task)
        except ExactFGError as error:
            raise error.within(f"Question {task.label or number}") from None
    return sheet.finish()


def _heading(number: int, task: Task) -> Text:
    label = str(number if task.label is None else task.label)
    points = "" if task.points is None else f" ({task.points} point{'s' * (task.points not in (1, '1'))})"
    return plain((f"Question {label}" if label[:1].isdigit() or len(label) < 2 else label) + points)
