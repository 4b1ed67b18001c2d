"""Questions whose answer is read from a table: probabilities, weights, max-marginals and messages."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from exactfg.algebra.table import Scope
from exactfg.derivations.ending import state_check, state_conditions, state_cost
from exactfg.derivations.methods import case_heading, derive, tell_all
from exactfg.derivations.notation import INPUT, probability
from exactfg.derivations.numerals import Numeral, arithmetic, chain, quotient
from exactfg.derivations.pages.blocks import Line, Step, Text, counted, listed, say
from exactfg.derivations.pages.formulas import (
    BLANK,
    DOTS,
    Tex,
    call,
    flat,
    fraction,
    width,
    words,
)
from exactfg.derivations.sheet import Sheet
from exactfg.derivations.steps import Narrator
from exactfg.derivations.tables import PlanTables, Positions
from exactfg.drawing.charts import bar_chart
from exactfg.inference.run import Run, node_name
from exactfg.model.bayes_net import BayesNet
from exactfg.model.distribution import Weights
from exactfg.oracle.enumeration import Enumeration
from exactfg.plans import steps as plan
from exactfg.plans.steps import PARTITION, Contract, Ref, message

_MOST_BARS = 12


def reading(narrator: Narrator, scope: Scope, whole: bool) -> Ref:
    """The table that holds the weights of `scope`. Unless `whole`, it may lack the weight of other pieces."""
    tables = narrator.tables
    assert tables.run is not None
    found = tables.run.reading(scope)
    assert found is not None
    ref = found if isinstance(found, Ref) else found.inputs[0]
    outside = tables.run.plan.outside.get(ref) if whole else None
    if set(tables.scope(ref)) == set(scope) and outside is None:
        return ref
    inputs = (ref, outside) if outside else (ref,)
    return tables.extend(
        Contract(Ref("marginal", scope, f"from {len(inputs)}"), inputs, scope, tables.maximises)
    )


def finish(narrator: Narrator, steps: Sequence[plan.Step]) -> None:
    """The steps after the passes."""
    tables = narrator.tables
    if steps and tables.method != "elimination":
        beliefs = (
            "Calibrated tables"
            if tables.tree
            else "Belief" + "s" * (sum(s.output.role == "belief" for s in steps) > 1)
        )
        has_belief = any(step.output.role == "belief" for step in steps)
        narrator.sheet.heading(
            beliefs
            if has_belief
            else "Over all cases"
            if tables.method == "cutset"
            else "Best weight"
            if tables.maximises
            else "Total weight"
        )
    tell_all(narrator, steps)


def is_impossible(narrator: Narrator) -> bool:
    """Whether the total weight is 0. If so, show that and conclude. A worksheet must not give it away."""
    tables, sheet = narrator.tables, narrator.sheet
    assert tables.run is not None
    if sheet.blank or not tables.is_zero(PARTITION, {}):
        return False
    tables.normalise = False
    finish(narrator, derive(narrator, [PARTITION]))
    sheet.heading("Answer")
    if tables.given.observed or tables.given.soft:
        sheet.say("Every assignment that fits the evidence has weight 0, so there is nothing to normalise.")
        sheet.verdict(words("Undefined: the evidence is impossible."))
    else:
        sheet.verdict(words("Undefined: every assignment has weight 0."))
    state_check(sheet, tables.given, lambda whole: [(0, whole.partition)], tables.run)
    return True


def posteriors(
    narrator: Narrator, scopes: Sequence[Scope], event: Mapping[str, Any], cliques: bool = False
) -> None:
    """P(scope | evidence) for each scope, where the `event` holds. With `cliques`, show every calibrated table."""
    tables, sheet, run = narrator.tables, narrator.sheet, narrator.tables.run
    assert run is not None
    if is_impossible(narrator):
        return
    fixed = {name: run.model.variable(name).index(state) for name, state in event.items()}
    if run.clamping(scopes[0]):
        weights = _by_clamping(narrator, scopes[0])
        sheet.heading("Normalisation")
        total = _sum_of(narrator, weights)
        name = call(tables.joint_letter, tables.notation.names(scopes[0]))
        _normalise(
            narrator,
            scopes[0],
            (name, tables.notation.total_under(run.given)),
            lambda at: _numeral(sheet, weights, at),
            total,
            fixed,
            True,
        )
    else:
        tables.normalise = sheet.options.normalise and run.method != "cutset"
        refs = [reading(narrator, scope, whole=False) for scope in scopes]
        shared = not tables.normalise and not run.plan.outside
        sums = [
            tables.extend(Contract(Ref("sum", scope), (ref,), ()))
            for scope, ref in zip(scopes[: 1 if shared else None], refs, strict=False)
        ]
        finish(narrator, derive(narrator, [*refs, *run.plan.beliefs * cliques]))
        if run.plan.outside and not sheet.blank:
            sheet.say("The other pieces of the graph multiply every entry alike, so their weight cancels.")
        sheet.heading("Normalisation")
        gap = sheet.gap("marginal")
        for turn in sheet.some(range(len(scopes)), sheet.extent.steps, gap):
            ref, summed = refs[turn], sums[0 if shared else turn]
            if not (shared and turn):
                narrator.plan_for([summed])
                tell_all(narrator, [tables.workings.plan.step(summed)])
            read = _reader(tables, ref)
            total = tables.numeral(summed, {})
            _normalise(
                narrator,
                scopes[turn],
                (tables.name(ref), tables.name(summed)),
                read,
                total,
                fixed,
                len(scopes) == 1,
            )
    state_cost(sheet, run.count(*scopes), normalises=True)

    def pairs(whole: Enumeration) -> Iterator[tuple[Any, Any]]:
        for scope in scopes:
            yield from zip(run.marginal(*scope).numbers, whole.marginal(*scope).numbers, strict=True)

    state_check(sheet, run.given, pairs, run)


def _reader(tables: PlanTables, ref: Ref) -> Callable[[Positions], Numeral]:
    return lambda at: tables.numeral(ref, at)


def _numeral(sheet: Sheet, weights: Weights, at: Positions) -> Numeral:
    return sheet.numerals.shown(_number(weights, at))


def _number(weights: Weights, at: Positions) -> Any:
    return weights.number(tuple(variable.states[at[variable.name]] for variable in weights.variables))


def _normalise(
    narrator: Narrator,
    scope: Scope,
    names: tuple[Tex, Tex],
    weight: Callable[[Positions], Numeral],
    total: Numeral,
    fixed: Positions,
    alone: bool,
) -> None:
    """The general formula, and in the box each weight over the total."""
    tables, sheet, notation = narrator.tables, narrator.sheet, narrator.tables.notation
    assert tables.run is not None
    condition = notation.condition(tables.given)
    needless = flat(total.tex) == "1" and not sheet.blank
    general = Line.of(probability(notation.names(scope), condition), fraction(*names))
    if needless and alone:
        sheet.say("The weights already sum to 1, so they are the probabilities.")
    elif not needless:
        sheet.add(Step("", say("Divide each weight by {}.", names[1])))
        sheet.display(general, leads=True)
    marginal = None if sheet.blank else tables.run.marginal(*scope)
    worked, lines, cells = [], [], _listed_cells(narrator, scope, fixed)
    for at in cells:
        left = probability(notation.settings(tables.given.states(at)), condition)
        results = sheet.result(lambda: _number(marginal, at))  # type: ignore[arg-type]  # noqa: B023
        division = None if sheet.blank or needless else quotient(weight(at), total)
        if division and (
            division.relation != results[0].relation or width(Line(left, (division, *results)).tex) > 42
        ):
            worked.append(Line(left, (division,)))
        lines.append((left, division, results))
    if worked:
        sheet.display(*(Line(left, (division,)) for left, division, _ in lines if division))
    sheet.display(
        *(Line(left, chain(None if worked else step, *ends)) for left, step, ends in lines), boxed=True
    )
    _note_rest(narrator, scope, fixed, len(cells))
    if marginal is not None:
        state_conditions(sheet, marginal.numbers)
        constant = not any(getattr(number, "symbols", None) for number in marginal.numbers)
        if alone and constant and not fixed and 2 < len(marginal) <= _MOST_BARS and sheet.extent.numbers:
            sheet.add(*sheet.figure(Text(), lambda: bar_chart(marginal)))


def _listed_cells(narrator: Narrator, scope: Scope, fixed: Positions) -> list[dict[str, int]]:
    return list(islice(narrator.cells(scope, fixed), narrator.extent.rows))


def _note_rest(narrator: Narrator, scope: Scope, fixed: Positions, shown: int) -> None:
    rest = narrator.tables.size(name for name in scope if name not in fixed) - shown
    if rest:
        narrator.sheet.remark(f"The other {counted(rest, 'entry', 'entries')} of the answer are left out.")


def _by_clamping(narrator: Narrator, scope: Scope) -> Weights:
    """The weights of variables that share no belief: some are fixed, case by case, and the rest read off."""
    tables, sheet, run, notation = (
        narrator.tables,
        narrator.sheet,
        narrator.tables.run,
        narrator.tables.notation,
    )
    assert run is not None
    clamp = run.clamping(scope)
    rest = scope[len(clamp) :]
    derive(narrator, [])
    sheet.say(
        "No one table holds {} together. So we clamp {} to each state in turn, as if that were evidence.",
        listed(notation.names(scope)),
        listed(notation.names(clamp)),
    )
    cases = list(narrator.cells(clamp, run.given.observed))
    for at in sheet.some(cases, sheet.extent.cases, sheet.gap("case")):
        states = run.given.states(at)
        case_heading(sheet, "Clamping", states)
        case = Narrator(PlanTables.of(sheet, run.clamped(states)))
        case.tables.logs = tables.logs
        tell_all(case, derive(case, [reading(case, rest, whole=True)], introduce=False, headings=False))
    return run.weights(*scope)


def _sum_of(narrator: Narrator, weights: Weights) -> Numeral:
    """Gather the clamped cases in one table, and add it up."""
    tables, sheet, scope = narrator.tables, narrator.sheet, weights.scope
    assert tables.run is not None
    letter, names = tables.joint_letter, tables.notation.names(scope)
    sheet.say("Together the cases give the table {}.", call(letter, names))
    cells = _listed_cells(narrator, scope, {})
    numerals = [Numeral(BLANK) if sheet.blank else _numeral(sheet, weights, at) for at in cells]
    rows = [(*tables.states(at), each.cell) for at, each in zip(cells, numerals, strict=True)]
    sheet.table([*names, letter], rows, len(scope))
    _note_rest(narrator, scope, {}, len(cells))
    total = Numeral(BLANK) if sheet.blank else sheet.numerals.shown(tables.number(PARTITION, {}))
    terms = [[each] for each in numerals] + [[Numeral(DOTS)]] * (len(cells) < len(weights))
    working = None if sheet.blank else arithmetic(terms, False, len(terms))
    general = Line.of(
        tables.notation.total_under(tables.given), (narrator.over(r"\sum", scope), call(letter, names))
    )
    sheet.display(Line(general.left, general.sides + chain(working, total.side)))
    return total


def weights(narrator: Narrator, scopes: Sequence[Scope]) -> None:
    """The total weight, or the weight at each state of each scope. If the run maximises, the best weight."""
    tables, sheet, run, notation = (
        narrator.tables,
        narrator.sheet,
        narrator.tables.run,
        narrator.tables.notation,
    )
    assert run is not None
    if run.clamping(scopes[0]):
        _by_clamping(narrator, scopes[0])
    else:
        finish(narrator, derive(narrator, [reading(narrator, scope, whole=True) for scope in scopes]))
    sheet.heading("Answer")
    conditions = [each for each in notation.condition(run.given) if each != INPUT]
    for scope in sheet.some(scopes, sheet.extent.steps, sheet.gap("table")):

        def left(at: Positions) -> Tex:
            settings = notation.settings(run.given.states(at))
            if tables.maximises:
                return call(tables.joint_letter, settings)
            plain_net = (
                isinstance(run.model, BayesNet) and (settings or conditions) and not run.given.intervened
            )
            if plain_net and not run.given.soft:
                return call("P", [*settings, *conditions])
            return call(tables.joint_letter, [*settings, *conditions]) if settings else tables.name(PARTITION)

        box_table(narrator, scope, lambda scope=scope: run.weights(*scope), left)  # type: ignore[misc]
    state_cost(sheet, run.count(*scopes))

    def pairs(whole: Enumeration) -> Iterator[tuple[Any, Any]]:
        for scope in scopes:
            yield from zip(
                run.weights(*scope).numbers, whole.joint.weights(scope, run.maximised).numbers, strict=True
            )

    state_check(sheet, run.given, pairs, run)


def box_table(
    narrator: Narrator, scope: Scope, table: Callable[[], Weights], left: Callable[[Positions], Tex]
) -> None:
    """An answer with a line for each entry of a table."""
    sheet, cells = narrator.sheet, _listed_cells(narrator, scope, {})
    found = table()
    if narrator.tables.logs and not sheet.blank:
        lines = [Line(left(at), tuple(sheet.numerals.log_answer(_number(found, at)))) for at in cells]
    else:
        lines = [Line(left(at), tuple(sheet.result(lambda: _number(found, at)))) for at in cells]  # noqa: B023
    sheet.display(*lines, boxed=True)
    _note_rest(narrator, scope, {}, len(cells))
    state_conditions(sheet, found.numbers)


def one_table(narrator: Narrator, ref: Ref) -> None:
    """A message, or the new factor of an elimination."""
    tables, sheet, run = narrator.tables, narrator.sheet, narrator.tables.run
    assert run is not None
    tell_all(narrator, derive(narrator, [ref]))
    sheet.heading("Answer")

    def left(at: Positions) -> Tex:
        return call(tables.letter(ref), tables.notation.settings(run.given.states(at)))

    box_table(narrator, tables.scope(ref), lambda: run.table(ref), left)
    state_check(sheet, run.given, lambda _: (), run)


def message_between(run: Run, source: Any, target: Any) -> Ref:
    """The table of a message whose ends a question names."""
    run.message(source, target)
    return message(
        *(run.tree.find(end) if run.tree else node_name(run.model, end) for end in (source, target))
    )
