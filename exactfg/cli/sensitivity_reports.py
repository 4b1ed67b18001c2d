"""What `exactfg sensitivity` prints for each kind of question, as text and as JSON."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from exactfg.algebra.printing import exact_text
from exactfg.cli.output import as_json, as_text
from exactfg.errors import ModelError, TooLarge, UndecidedComparison, listing, notify
from exactfg.model.factor_graph import FactorGraph
from exactfg.questions.answers import answer
from exactfg.questions.question import Question
from exactfg.questions.reading import read_question
from exactfg.sensitivity import AnswerRange, Derivatives, StableRange, tune, vary
from exactfg.sensitivity.cells import cell_name, read_cell
from exactfg.sensitivity.ranges import range_over
from exactfg.sensitivity.spans import Span, number_text
from exactfg.sensitivity.stability import stable_over
from exactfg.sensitivity.sweeps import Sweep
from exactfg.sensitivity.targets import for_each_state
from exactfg.sensitivity.tuning import split_constraint
from exactfg.sensitivity.varying import at_nominal, with_symbols

Report: TypeAlias = tuple[str, Callable[[], dict[str, Any]]]
"""The text, and a way to make the JSON."""


class Request(NamedTuple):
    """The command's options."""

    entries: tuple[str, ...]
    between: tuple[str, str] | None
    top: int
    exact: bool
    plot: str | None
    spread: str


def report(model: Any, text: str, request: Request) -> Report:
    """The report on a question or a constraint. Any plot is saved on the way."""
    if request.between and len(request.entries) != 1:
        raise ModelError("--between is the interval of one entry. Give --vary once.")
    if split_constraint(text):
        return _tuning(model, text, request)
    if request.plot is not None:
        from exactfg.sensitivity.plots import format_of

        format_of(request.plot)
    graph, question = read_question(model, text)
    if request.entries:
        return _formula(graph, question, request)
    if question.kind in ("MPE", "MAP"):
        raise ModelError(f"{question} has no derivative. Add --vary ENTRY to see where it stays the same.")
    return _derivatives(*_at_nominal(graph, question), request)


def _derivatives(model: FactorGraph, question: Question, request: Request) -> Report:
    questions = (
        [question] if request.plot is not None else [each for _, each in for_each_state(model, question)]
    )
    results, top = [Derivatives(model, each) for each in questions], request.top or None
    if request.plot is not None:
        results[0].plot(request.plot, request.top or len(results[0]), request.spread)

    def data(found: Derivatives) -> dict[str, Any]:
        items, moving = found.leading(top)
        rows = [{"entry": e, "value": as_json(found.nominal(e)), "derivative": as_json(d)} for e, d in items]
        counts = {"entries": len(found), "not_zero": moving}
        return {
            "question": str(found.question),
            "answer": as_json(found.answer),
            **counts,
            "derivatives": rows,
        }

    text = "\n\n".join(found.text(top, request.exact) for found in results)
    if question.variables:
        return text, lambda: {"question": str(question), "states": list(map(data, results))}
    return text, lambda: data(results[0])


def _tuning(model: Any, constraint: str, request: Request) -> Report:
    if request.plot is not None or request.between:
        raise ModelError("A constraint has no plot and no --between. For those, give the question alone.")
    for name in sorted(model.symbols.keys() & request.entries):
        raise ModelError(
            f"Tuning changes one entry, and {name} is a symbol. For the answer as a formula in {name}, "
            "give the question without the constraint."
        )
    found, top = tune(model, constraint), request.top or None
    if model.symbols:
        notify(f"Tuning uses the nominal values of {listing(model.symbols)}.")
    if request.entries:
        names = [cell_name(found.model, read_cell(found.model, entry)) for entry in request.entries]
        found = replace(found, changes=tuple(change for change in found if change.entry in names))
    text = found.text(top, request.exact)
    if request.entries and not found:
        text = f"{text.splitlines()[0]}\nNo change to {' or '.join(names)} alone makes it hold."

    def data() -> dict[str, Any]:
        rows = [
            {"entry": c.entry, "value": as_json(c.nominal), "change": as_json(c.change), **_span(c.span)}
            for c in found[:top]
        ]
        state = {"answer": as_json(found.answer), "holds": found.holds, "count": len(found)}
        return {"constraint": str(found.constraint), **state, "changes": rows}

    return text, data


def _formula(model: FactorGraph, question: Question, request: Request) -> Report:
    if question.kind not in ("P", "Z", "MPE", "MAP"):
        raise ModelError(f"Sensitivity is for P, Z, MPE and MAP questions, not {question.kind}.")
    if request.plot is not None and len(request.entries) > 1:
        raise ModelError(
            "A plot shows one varied entry. Give --vary once, or not at all for a tornado chart."
        )
    own = [name.strip() for name in request.entries if "(" not in name]
    for name in own:
        if name not in model.symbols:
            symbols = f", or one of {listing(model.symbols)}" * bool(model.symbols)
            raise ModelError(f"{name} is not an entry. Give one such as P(A=a | B=b) or f1(A=a){symbols}.")
    model, question = _at_nominal(model, question, own)
    entries = [cell_name(model, read_cell(model, text)) for text in request.entries if "(" in text]
    named = {symbol.name: entry for entry, symbol in with_symbols(model, entries, None)}
    model = vary(model, entries, list(named))
    sweeps = [Sweep.of(model, question, name, request.between) for name in dict.fromkeys([*named, *own])]

    found = answer(model, question) if question.kind in ("P", "Z") else None
    lines = [as_text(str(question), found)] if found is not None else []
    for sweep in sweeps:
        facts = [named[sweep.name]] if sweep.name in named else []
        facts += [f"nominally {number_text(sweep.nominal)}"] if sweep.nominal is not None else []
        lines += [f"{sweep.name} is {', '.join(facts)}"] * bool(facts)
    analyses = [_analyses(sweep, required=found is None) for sweep in sweeps]
    for sweep, results in zip(sweeps, analyses, strict=True):
        alone = [f"As {sweep.name} moves, with the others at their nominal values:"] * (len(sweeps) > 1)
        lines += ["", *alone, *(result.text(request.exact) for result in results)] * bool(results)
    if request.plot is not None:
        from exactfg.sensitivity.plots import curves

        (sweep,), (results,) = sweeps, analyses
        title = f"{sweep.name} = {named[sweep.name]}" if named else sweep.name
        if results and isinstance(results[-1], StableRange):
            replace(results[-1], sweep=replace(sweep, name=title)).plot(request.plot)
        else:
            curves(replace(sweep, name=title), request.plot)

    def data() -> dict[str, Any]:
        varied = [
            _varied(sweep, named.get(sweep.name), each) for sweep, each in zip(sweeps, analyses, strict=True)
        ]
        return {
            "question": str(question),
            "answer": None if found is None else as_json(found),
            "varied": varied,
        }

    return "\n".join(lines).strip(), data


def _analyses(sweep: Sweep, required: bool) -> list[AnswerRange | StableRange]:
    """The range of each state, then that of the likeliest. If one cannot be had, a formula is still worth printing."""
    question, results = sweep.question, list[AnswerRange | StableRange]()
    try:
        if question.kind in ("P", "Z"):
            results += [
                range_over(replace(sweep, question=q)) for _, q in for_each_state(sweep.model, question)
            ]
        if required or (question.kind == "P" and question.variables and not question.event):
            results.append(stable_over(sweep))
    except (UndecidedComparison, ModelError, TooLarge) as error:
        if required:
            raise
        notify(f"A range in {sweep.name} is left out. {error}")
    return results


def _varied(sweep: Sweep, entry: str | None, results: list[AnswerRange | StableRange]) -> dict[str, Any]:
    def labelled(assignment: dict[str, Any] | None) -> dict[str, str] | None:
        return None if assignment is None else {name: str(state) for name, state in assignment.items()}

    nominal = None if sweep.nominal is None else as_json(sweep.nominal)
    data: dict[str, Any] = {"symbol": sweep.name, "entry": entry, "nominal": nominal, "ranges": []}
    for found in results:
        if isinstance(found, AnswerRange):
            places = {"low_at": _number(found.low_at), "high_at": _number(found.high_at)}
            data["ranges"].append({"question": str(found.sweep.question), **_span(found.span), **places})
        else:
            sides = {side: labelled(getattr(found, side)) for side in ("assignment", "below", "above")}
            data["stable"] = {**sides, **_span(found.span)}
    return data


def _number(number: Any) -> dict[str, Any]:
    return {"exact": str(number), "decimal": None} if number.is_infinite else as_json(number)


def _span(span: Span) -> dict[str, Any]:
    return {**span._asdict(), "low": _number(span.low), "high": _number(span.high)}


def _at_nominal(model: FactorGraph, question: Question, keep: Any = ()) -> tuple[FactorGraph, Question]:
    used = {name: p.value for name, p in model.parameters.items() if p.value is not None and name not in keep}
    if used:
        notify(f"Using the nominal values {listing(f'{n} = {exact_text(v)}' for n, v in used.items())}.")
    return at_nominal(model, question, keep)
