"""How an answer moves with an entry: derivatives, tuning, and the ranges over one symbol."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import sympy

from exactfg.derivations.maxima import assignment, regions
from exactfg.derivations.numerals import Numeral, arithmetic, divided, quotient
from exactfg.derivations.opening import describe_evidence, describe_model, meet
from exactfg.derivations.pages.blocks import Line, Paragraph, Side, Step, Text, say
from exactfg.derivations.pages.formulas import (
    ABOUT,
    BLANK,
    EQUALS,
    LONG_BLANK,
    MINUS,
    PLUS,
    THIN,
    Tex,
    fraction,
    words,
)
from exactfg.derivations.questions import Task, method_name, solve
from exactfg.derivations.sheet import Sheet
from exactfg.derivations.statements import wanted
from exactfg.errors import ModelError, counted, excerpt
from exactfg.inference.best import most_probable
from exactfg.model.bayes_net import BayesNet
from exactfg.model.factor_graph import FactorGraph
from exactfg.model.given import Given
from exactfg.questions.question import Question
from exactfg.sensitivity import AnswerRange, Change, Derivatives, StableRange, Tuning
from exactfg.sensitivity.cells import read_cell
from exactfg.sensitivity.constraints import solve_curve
from exactfg.sensitivity.results import SensitivityFunction
from exactfg.sensitivity.scalars import tidied
from exactfg.sensitivity.spans import Span
from exactfg.sensitivity.sweeps import Sweep

_WORKED = 3
"""The entries that are worked through when none is named."""
_RELATIONS = {">=": r" \geq ", "<=": r" \leq ", ">": " > ", "<": " < ", "=": EQUALS}


def explain_sensitivity(sheet: Sheet, result: Any, entries: Sequence[str]) -> None:
    """The write-up of any result of the sensitivity tools. They are the last kind that `explain` tries."""
    writers: dict[type, Callable[[Sheet, Any], None]] = {
        Tuning: tuning,
        AnswerRange: answer_range,
        StableRange: stable_range,
    }
    if isinstance(result, Derivatives):
        derivatives(sheet, result, entries)
    elif type(result) not in writers:
        raise ModelError(
            f"explain takes the result of an algorithm, such as sum_product(model), and {excerpt(repr(result))} "
            "is not one. For a question in text, use write_up(model, 'P(A | B=b)')."
        )
    elif entries:
        raise ModelError(f"A {type(result).__name__} is explained as a whole. Name no entries after it.")
    else:
        writers[type(result)](sheet, result)


def _open(sheet: Sheet, model: FactorGraph, question: Question, template: str, *more: Tex | Text) -> None:
    meet(sheet, model)
    sheet.add(Paragraph(say(template, wanted(sheet, model, question), *more), "Question."))
    describe_model(sheet, model, question.evidence)


def _entry(sheet: Sheet, model: FactorGraph, text: str) -> Tex:
    name, positions = read_cell(model, text)
    factor, given = model.factor(name), Given.of(model)
    return sheet.notation.factor(given, factor, given.states(dict(zip(factor.scope, positions, strict=True))))


def _work_question(sheet: Sheet, model: FactorGraph, question: Question, heading: str) -> None:
    task = Task(question)
    sheet.heading(f"{heading}, by {method_name(model, question, task)}", 1)
    solve(sheet, model, question, task)


def _linear_form(sheet: Sheet, model: FactorGraph, question: Question, sloped: bool) -> str:
    """Say why the answer is a ratio of two linear functions, and return the letter for the entry."""
    t = sheet.notation.free("t", r"\theta", "u")
    follows = " The rest of its row is scaled in proportion, so that the row still sums to 1." * isinstance(
        model, BayesNet
    )
    sheet.say(f"Write {{}} for one entry.{follows} Each joint state uses one entry of each table, so every total "
              "weight is linear in it, and the answer is", t)  # fmt: skip
    function = fraction(f"a{t} + b", f"c{t} + d") if question.kind == "P" else f"a{t} + b"
    slope = fraction("ad - bc", f"(c{t} + d)^{{2}}") if question.kind == "P" else "a"
    sheet.display(Line.of(f"F({t})", function), *[Line.of(f"F'({t})", slope)] * sloped)
    if question.kind == "P":
        sheet.say("The numerator {} is the weight of the event with the evidence, and the denominator {} that of "
                  "the evidence. Two points fix a line, so each is found as above with the entry at 0 and at 1.",
                  *(f"{letter}({t})" for letter in _letters(sheet)))  # fmt: skip
    else:
        sheet.say("Two points fix a line, so it is found as above with the entry at 0 and at 1.")
    return t


def _letters(sheet: Sheet) -> tuple[str, str]:
    """The letters for the numerator and the denominator."""
    return sheet.notation.free("N", r"\mathcal{N}"), sheet.notation.free("D", r"\mathcal{D}")


def _function(sheet: Sheet, question: Question, curve: SensitivityFunction, t: str) -> list[Line]:
    """Each weight as the line through its values at 0 and 1, and then their ratio with nothing cancelled."""
    if question.kind != "P":
        return _through_two_points(sheet, "F", *curve.numerator, t)
    top, bottom = (
        _through_two_points(sheet, letter, *pair, t)
        for letter, pair in zip(_letters(sheet), (curve.numerator, curve.denominator), strict=True)
    )
    above, below = (
        Numeral(x[-1].sides[-1].tex, rounded=x[-1].sides[-1].relation == ABOUT) for x in (top, bottom)
    )
    ratio = above.tex if curve.denominator == (0, 1) else fraction(above.tex, below.tex)
    side = Side(EQUALS, BLANK) if sheet.blank else Numeral(ratio, rounded=above.rounded or below.rounded).side
    return [*top, *bottom, Line(f"F({t})", (side,))]


def _through_two_points(sheet: Sheet, name: str, a: sympy.Expr, b: sympy.Expr, t: str) -> list[Line]:
    """W(0) and W(1), then W(t) = (W(1) - W(0)) t + W(0) = a t + b."""
    if sheet.blank:
        return [Line.of(f"{name}({at})", BLANK) for at in (0, 1, t)]
    at_0, at_1, slope = (sheet.numerals.shown(x) for x in (b, tidied(a + b), a))
    if a == 0:
        return [Line(f"{name}({t})", (Side(EQUALS, f"{name}(0)"), Side(EQUALS, f"{name}(1)"), at_0.side))]
    is_negative = a.is_Rational and a < 0
    line = (slope.tex if is_negative else slope.operand, THIN, t, *(PLUS, at_0.operand) * (b != 0))
    working = Numeral(("(", at_1.tex, MINUS, at_0.operand, ")", THIN, t, PLUS, at_0.operand))
    rough = any(number.rounded or number.left_out for number in (at_0, at_1, slope))
    result = Numeral(line, rounded=at_0.rounded or slope.rounded).side
    return [
        Line(f"{name}(0)", (at_0.side,)),
        Line(f"{name}(1)", (at_1.side,)),
        Line(f"{name}({t})", (result,) if rough or b == 0 else (working.side, result)),
    ]


def _start_entry(sheet: Sheet, model: FactorGraph, curve: SensitivityFunction, t: str) -> None:
    sheet.steps += 1
    nominal = sheet.numerals.shown(curve.nominal).cell
    text = say("Let {}, which is now {}.", (t, EQUALS, _entry(sheet, model, curve.entry)), nominal)
    sheet.add(Step(f"{sheet.steps}.", text))


def derivatives(sheet: Sheet, found: Derivatives, entries: Sequence[str]) -> None:
    """The answer, then its function of each entry and that function's slope. With no `entries`, the steepest."""
    model, question = found.model, found.question
    if entries:
        names = [_entry(sheet, model, entry) for entry in entries]
        _open(
            sheet,
            model,
            question,
            "How does {} change with " + " and ".join(["{}"] * len(names)) + "?",
            *names,
        )
    else:
        _open(sheet, model, question, "To which entries is {} most sensitive?")
    _work_question(sheet, model, question, "The present value")
    sheet.heading("Sensitivity", 1)
    t = _linear_form(sheet, model, question, sloped=True)
    ranked, count = ([], 0) if entries or sheet.blank else found.leading(sheet.extent.rows // 3)
    curves = [found.function(entry) for entry in entries or [entry for entry, _ in ranked[:_WORKED]]]
    for curve in curves:
        _start_entry(sheet, model, curve, t)
        slope = [Side(EQUALS, BLANK)] if sheet.blank else _slope(sheet, question, curve, found[curve.entry])
        sheet.display(
            *_function(sheet, question, curve, t),
            Line(("F'", "(", sheet.numerals.shown(curve.nominal).cell, ")"), tuple(slope)),
        )
    sheet.heading("Answer")
    if ranked:
        head = [words("entry"), words("value"), words("derivative")]
        shown, decimal = sheet.numerals.shown, sheet.numerals.decimal
        sheet.table(
            head,
            [(_entry(sheet, model, x), shown(found.nominal(x)).cell, decimal(d).cell) for x, d in ranked],
        )
        left_out = f", and {count - len(ranked):,} smaller ones are left out" * (count > len(ranked))
        once = " A row of two entries is listed once: the other has the opposite derivative."
        once *= count + found.zeros < len(found)
        sheet.remark(f"Of the {len(found):,} derivatives, {found.zeros:,} are 0{left_out}.{once}")
    lines = [
        Line(
            (r"\partial F/\partial ", _entry(sheet, model, each)),
            tuple(sheet.result(found[each])),
        )
        for each in entries or [entry for entry, _ in ranked[:1]]
    ]
    if lines:
        sheet.display(*lines, boxed=True)
    else:
        sheet.verdict(words("Every derivative is 0."))


def _slope(sheet: Sheet, question: Question, curve: SensitivityFunction, value: Any) -> Sequence[Side]:
    """(ad - bc) / (ct + d)², with the numbers in."""
    a, b, c, d, t = (sheet.numerals.shown(x) for x in (*curve.numerator, *curve.denominator, curve.nominal))
    parts = [arithmetic(terms, False, 4) for terms in ([[a, d]], [[b, c]], [[c, t], [d]])]
    if question.kind != "P" or curve.denominator == (0, 1) or None in parts:
        return sheet.numerals.answer(value)
    ad, bc, below = (part.tex for part in parts if part)
    rounded = any(part and part.relation == ABOUT for part in parts)
    top, bottom = Numeral((ad, MINUS, bc), True, rounded), Numeral((("(", below), ")^{2}"))
    return divided(quotient(top, bottom), sheet.numerals.answer(value))


def _span(sheet: Sheet, span: Span, middle: Tex) -> Tex:
    low, high = (sheet.numerals.shown(end, 60).cell for end in (span.low, span.high))
    if span.low == span.high:
        return middle, EQUALS, low
    return low, " < " if span.low_open else r" \leq ", middle, " < " if span.high_open else r" \leq ", high


def tuning(sheet: Sheet, found: Tuning) -> None:
    """The answer, then the values of single entries or symbols at which the constraint holds."""
    (question, relation, target), sweeps = found.constraint, list(found.sweeps.values())
    model = sweeps[0].model if sweeps else found.model
    meet(sheet, model)
    goal = sheet.numerals.shown(target, 60)
    aim = _RELATIONS[relation], goal.cell

    def name(entry: str) -> Tex:
        return sheet.notation.name(entry) if entry in found.sweeps else _entry(sheet, found.model, entry)

    moving = say(" or ".join(["{}"] * len(found.named)) or "a single entry", *map(name, found.named))
    asked = say("{} gives {}{}?", moving, wanted(sheet, model, question), ("{}", aim[0], goal.tex))
    sheet.add(Paragraph(say("Which value of " if sweeps else "Which change to ") + asked, "Question."))
    describe_model(sheet, model, question.evidence)
    changes = [] if sheet.blank else found[: sheet.extent.rows // 3]
    for sweep in sweeps:
        if sweep is not sweeps[0]:
            meet(sheet, sweep.model)
            describe_model(sheet, sweep.model, question.evidence)
        _tuned_symbol(sheet, found, sweep, aim)
    if len(sweeps) < len(found.named) or not sweeps:
        if sweeps:
            describe_model(sheet, found.model, question.evidence)
        _tuned_entries(sheet, found, [each for each in changes if each.entry not in found.sweeps], aim)
    sheet.heading("Answer")
    spans = [_span(sheet, span, name(change.entry)) for change in changes for span in change.spans]
    if len(changes) > 1 or (changes and not sweeps):
        sheet.say("Each of these is enough alone." + " The smallest change comes first." * (not found.holds))
    elif len(spans) > 1:
        sheet.say("It holds in each of these cases.")
    nothing = "No value makes it hold." if found.named else "No change to a single entry makes it hold."
    sheet.verdict(*spans or [words(nothing)])
    if len(changes) < len(found) and not sheet.blank:
        sheet.remark(f"{counted(len(found) - len(changes), 'other entry', 'other entries')} would do too.")


def _tuned_entries(sheet: Sheet, found: Tuning, changes: Sequence[Change], aim: Tex) -> None:
    model, question = found.model, found.constraint.question
    _work_question(sheet, model, question, "The present value")
    sheet.heading("Changing one entry", 1)
    t, slopes = _linear_form(sheet, model, question, sloped=False), Derivatives(model, question)
    if found.holds and not sheet.blank:
        sheet.say("The constraint holds already. The entries with the least room to move come first.")
    for change in changes[:_WORKED]:
        curve = slopes.function(change.entry)
        _start_entry(sheet, model, curve, t)
        sheet.display(*_function(sheet, question, curve, t))
        solved = say("Solving {} gives {}.", (f"F({t})", aim), _span(sheet, change.span, t))
        nearest = Line(t, tuple(sheet.numerals.answer(change.value))).tex
        sheet.add(Step("", solved if found.holds else solved + say(" Its nearer end is {}.", nearest)))


def _tuned_symbol(sheet: Sheet, found: Tuning, sweep: Sweep, aim: Tex) -> None:
    _work_question(sheet, sweep.model, sweep.question, "The answer as a formula")
    x = sheet.notation.name(sweep.name)
    sheet.heading(say("Solving for {}", x), 1)
    sheet.say("Call that {}. Whether {} can change only where the two sides are equal, or where there is no "
              "answer. Between such points, one value of {} decides it.", f"F({x})", (f"F({x})", aim), x)  # fmt: skip
    if sheet.blank:
        sheet.display(Line.of(x, LONG_BLANK))
        return
    roots = solve_curve(sweep, found.constraint._replace(relation="="))
    if any(span.low != span.high for span in roots):
        sheet.say("The two sides are equal wherever there is an answer.")
    elif roots:
        sheet.say("Among the values that {} can take, the two sides are equal at", x)
        sheet.display(*(Line(x, tuple(sheet.numerals.answer(span.low))) for span in roots))
    else:
        sheet.say("The two sides are equal at no value that {} can take.", x)


def _moving(sheet: Sheet, sweep: Sweep) -> Tex:
    """The symbol, and the entry that it stands for if there is one."""
    symbol = sheet.notation.name(sweep.symbol.name)
    return (
        symbol
        if sweep.name == sweep.symbol.name
        else (symbol, EQUALS, _entry(sheet, sweep.model, sweep.name))
    )


def answer_range(sheet: Sheet, found: AnswerRange) -> None:
    """The answer as a formula, its derivative, and its extremes."""
    sweep, numerals = found.sweep, sheet.numerals
    _open(sheet, sweep.model, sweep.question, "Over what range does {} move with {}?", _moving(sheet, sweep))
    _work_question(sheet, sweep.model, sweep.question, "The answer as a formula")
    sheet.heading("The range", 1)
    t = sheet.notation.name(sweep.symbol.name)
    sheet.say("Call that {}. Its extremes lie at the ends of the interval, where its derivative is 0, or beside a "
              "point where it is not defined.", f"F({t})")  # fmt: skip
    if sheet.blank:
        sheet.display(Line.of(f"F'({t})", LONG_BLANK))
    else:
        lines = [
            Line(f"F'({t})", (numerals.shown(sympy.factor(sympy.diff(found.formula, sweep.symbol))).side,))
        ]
        for at, value, is_open in (
            (found.low_at, found.low, found.span.low_open),
            (found.high_at, found.high, found.span.high_open),
        ):
            place = numerals.shown(at, 60).cell
            left = (f"F({t})", r"\text{ as }", t, r" \to ", place) if is_open else ("F", "(", place, ")")
            first, *rest = numerals.answer(value)
            lines.append(Line(left, (Side(r"\colon\ ", first.tex) if is_open else first, *rest)))
        sheet.display(*lines)
    sheet.heading("Answer")
    sheet.verdict(_span(sheet, found.span, f"F({t})"))


def stable_range(sheet: Sheet, found: StableRange) -> None:
    """The best assignment on each interval, and the interval that holds the symbol's value."""
    sweep, question = found.sweep, found.sweep.question
    names = (*question.variables, *question.event)
    asked = replace(question, kind="MAP" if names else "MPE", variables=names, event={})
    meet(sheet, sweep.model)
    value = sheet.numerals.shown(found.value).cell
    _open(
        sheet,
        sweep.model,
        asked,
        "Consider {}. How far can {} move from {} before it changes?",
        _moving(sheet, sweep),
        value,
    )
    if names:
        _work_question(sheet, sweep.model, replace(asked, kind="Z"), "The weight of each state")
    sheet.heading("Where the best one changes", 1)
    if not names:
        describe_evidence(sheet, Given.of(sweep.model, **question.keywords))
    regions(sheet, most_probable(sweep.model, *names, **question.keywords), boxed=False)
    sheet.heading("Answer")
    span = _span(sheet, found.span, sheet.notation.name(sweep.symbol.name))
    sheet.verdict((assignment(sheet, found.assignment), r"\text{ stays best while }", span))
