"""From the text of a question to what it means for a model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Unpack

from exactfg.errors import ModelError, ParseError, UnknownName, excerpt
from exactfg.model.factor_graph import FactorGraph
from exactfg.model.given import Given, Keywords, unary_factor
from exactfg.model.variable import State
from exactfg.questions.grammar import Call, Edge, Group, Setting, parse
from exactfg.questions.question import KINDS, Question

_HEADS = {kind.lower(): kind for kind in KINDS} | {"pr": "P", "prob": "P", "separated": "independent"}

_LOGIC = re.compile(r"!=|[~¬≠∧∨]|&&| & |\b(and|or|not) ")

_FORMS = {
    "P": "P(A, B | C=c) or P(A=a | C=c); the likelihood of a sequence is Z(observe(a, b))",
    "Z": "Z, Z(A=a) or Z(A, B=b)",
    "MPE": "MPE or MPE(A=a); to name the variables, use MAP(A, B | C=c)",
    "MAP": "MAP(A, B | C=c)",
    "top": "top(3 | C=c)",
    "marginals": "marginals or marginals(C=c)",
    "max_marginal": "max_marginal(A | C=c)",
    "message": "message(f -> A | C=c) or message({A, B} -> {B, C})",
    "max_message": "max_message(f -> A | C=c)",
    "eliminate": "eliminate(A, B | C=c)",
    "width": "width(A, B, C)",
    "multiplications": "multiplications(P(A | C=c)) or multiplications(marginals)",
    "additions": "additions(P(A | C=c)) or additions(marginals)",
    "independent": "independent(A, B | C, D) or independent({A, B}, C)",
    "blanket": "blanket(A)",
    "parameters": "parameters",
}


def read_question(
    model: Any, question: str | Question, **more: Unpack[Keywords]
) -> tuple[FactorGraph, Question]:
    """The factor graph that a question is about, and the question.

    An HMM is unrolled, and a CRF conditioned, by the question's `observe(...)` and the variables it names.
    `more` adds to its conditions.
    """
    if more:
        graph, read = read_question(model, question)
        return graph, _with_more(read, Given.of(graph, **more))
    if isinstance(question, Question):
        return model, question
    call = parse(question)
    counted = call.left[0] if len(call.left) == 1 and isinstance(call.left[0], Call) else call
    graph, seen = _as_graph(model, [*call.left, *call.right, *counted.left, *counted.right])
    try:
        return graph, _Reader(graph, seen, question).question(call)
    except UnknownName:
        if _LOGIC.search(question):
            raise ParseError(
                f"Cannot read {excerpt(question)}. Put commas between conditions that all hold. There is no "
                "'or' and no 'not': ask for the distribution, as in P(A, B), and add up its entries."
            ) from None
        raise


def read_conditions(model: Any, texts: Iterable[str]) -> tuple[FactorGraph, Keywords]:
    """The factor graph and the keywords for texts such as `A=1, do(B=0)`."""
    items = [item for text in texts for item in parse(text, "conditions")]
    graph, seen = _as_graph(model, items)
    return graph, _Reader(graph, seen, "the evidence").conditioned(Question("marginals"), items).keywords


def _with_more(question: Question, more: Given) -> Question:
    if question.inner is not None:
        return replace(question, inner=_with_more(question.inner, more))
    if question.kind in ("independent", "blanket", "parameters") and (more.observed or more.soft):
        raise ModelError(f"This question is about the graph, and takes no evidence: {_FORMS[question.kind]}.")
    for name in sorted(
        {*question.evidence, *question.do, *question.likelihood} & {*more.observed, *more.soft}
    ):
        raise ModelError(f"{name} is given both in the question and by keyword. Keep one.")
    return replace(
        question,
        evidence={**question.evidence, **more.evidence},
        do={**question.do, **more.do},
        likelihood={**question.likelihood, **more.soft},
    )


def _as_graph(model: Any, items: Sequence[Any]) -> tuple[FactorGraph, dict[str, State]]:
    sequences = [item.left for item in items if isinstance(item, Call) and item.head.lower() == "observe"]
    if not hasattr(model, "as_graph"):
        if sequences:
            raise ModelError("observe(...) is for an HMM or a CRF. Here, give evidence as VARIABLE=STATE.")
        return Given.of(model).model, {}
    if len(set(sequences)) > 1 or not all(
        isinstance(each, str) for sequence in sequences for each in sequence
    ):
        raise ParseError("Give one sequence, as in observe(a, b, a).")
    found: tuple[FactorGraph, dict[str, State]] = model.as_graph(
        list(sequences[0]) if sequences else None, list(_names(items))
    )
    return found


def _names(items: Iterable[Any]) -> Iterator[str]:
    for item in items:
        if isinstance(item, str):
            yield item
        elif isinstance(item, Setting):
            yield item.variable
        elif isinstance(item, Edge):
            yield from _names(item)
        elif isinstance(item, Group):
            yield from item.names
        elif item.head.lower() in ("do", "likelihood"):
            yield from _names(
                each
                for each in item.left[: None if item.head.lower() == "do" else 1]
                if not isinstance(each, Call)
            )


class _Reader:
    def __init__(self, model: FactorGraph, seen: dict[str, State], text: str) -> None:
        self.model, self.seen, self.text = model, seen, text

    def question(self, call: Call) -> Question:
        kind = _HEADS.get(call.head.lower().replace("-", "_"))
        if kind is None:
            if call.head in self.model.variables:
                raise ParseError(f"{call.head} is a variable. For its distribution, ask P({call.head}).")
            raise UnknownName.among(call.head, KINDS, "kind of question")
        left, right = list(call.left), list(call.right)
        misfit = ParseError(f"Cannot read {excerpt(self.text)}. Write it like {_FORMS[kind]}.")
        if kind in ("multiplications", "additions"):
            inner = left[0] if left else "marginals"
            inner = Call(inner) if isinstance(inner, str) else inner
            if (
                len(left) > 1
                or not isinstance(inner, Call)
                or inner.head.lower() in ("multiplications", "additions")
            ):
                raise misfit
            return Question(kind, inner=self.question(inner._replace(right=(*inner.right, *right))))
        if kind == "independent":
            if len(left) != 2 or not all(isinstance(item, str | Group) for item in left + right):
                raise misfit
            return Question(
                kind, nodes=tuple(self.scope(_names(side)) for side in (left[:1], left[1:], right))
            )

        question = Question(kind)
        if kind in ("message", "max_message"):
            if len(left) != 1 or not isinstance(left[0], Edge):
                raise misfit
            ends = tuple(end if isinstance(end, str) else self.scope(end.names) for end in left.pop())
            question = replace(question, nodes=ends)
        elif kind == "top":
            if not left or not (isinstance(left[0], str) and left[0].isdecimal() and len(left[0]) < 10):
                raise misfit
            question = replace(question, count=int(left.pop(0)))
        names = [item for item in left if isinstance(item, str)]
        rest = [item for item in left if not isinstance(item, str)]
        question = replace(question, variables=self.scope(names))
        if kind == "P":
            if not left or not all(isinstance(item, Setting) for item in rest):
                raise misfit
            question = replace(question, event=self.assignment(rest, {}))
            self.scope([*question.variables, *question.event])
        elif kind in ("Z", "MPE", "marginals"):
            right = rest + right
        elif rest:
            raise misfit
        needs_names = kind in ("MAP", "max_marginal", "eliminate", "width", "blanket")
        if (needs_names and not names) or (names and kind in ("MPE", "marginals", "parameters")):
            raise misfit
        if (kind == "blanket" and len(names) > 1) or (kind in ("blanket", "parameters") and right):
            raise misfit
        return self.conditioned(question, right)

    def conditioned(self, question: Question, items: Iterable[Any]) -> Question:
        evidence, do, likelihood = dict(self.seen), dict[str, State](), {}
        for item in items:
            head = item.head.lower() if isinstance(item, Call) and not item.right else None
            if isinstance(item, Setting):
                self.assignment([item], evidence)
            elif head == "do" and item.left and all(isinstance(each, Setting) for each in item.left):
                self.assignment(item.left, do)
            elif head == "likelihood" and item.left and all(isinstance(each, str) for each in item.left):
                variable = self.model.variable(item.left[0])
                if variable.name in likelihood:
                    raise ModelError(f"{variable.name} has two likelihoods. Multiply them into one.")
                likelihood[variable.name] = unary_factor(variable, list(item.left[1:]), "likelihood")
            elif isinstance(item, str):
                variable = self.model.variable(item)
                raise ParseError(f"The condition {item} needs a state, as in {item}={variable.labels[0]}.")
            elif head != "observe":
                raise ParseError(
                    f"Cannot read the conditions in {excerpt(self.text)}. Each is A=a, do(A=a), "
                    "likelihood(A, 0.8, 0.1) or observe(a, b)."
                )
        return replace(question, evidence=evidence, do=do, likelihood=likelihood)

    def assignment(self, settings: Iterable[Setting], found: dict[str, State]) -> dict[str, State]:
        for name, text in settings:
            variable = self.model.variable(name)
            state = variable.states[variable.index(text)]
            if found.setdefault(variable.name, state) != state:
                raise ModelError(f"{name} is given as both {found[variable.name]} and {state}. Keep one.")
        return found

    def scope(self, names: Iterable[str]) -> tuple[str, ...]:
        return Given.of(self.model).scope(names)
