"""The questions that have a sensitivity: those that ask for one probability or one total weight."""

import math
from dataclasses import replace
from itertools import product

from exactfg.errors import ModelError, TooLarge
from exactfg.model.factor_graph import FactorGraph
from exactfg.model.variable import State
from exactfg.questions.grammar import quoted
from exactfg.questions.question import Question

MOST_STATES = 64


def check_one_number(model: FactorGraph, question: Question) -> None:
    """Refuse a question whose answer is not one probability or one total weight."""
    if question.kind not in ("P", "Z"):
        raise ModelError(
            f"{question} does not ask for a probability or a total weight. Ask P(A=a | B=b) or Z(A=a)."
        )
    if question.variables:
        first = model.variable(question.variables[0])
        raise ModelError(
            f"{question} asks for a table, and one number is needed. "
            f"Give each variable a state, as in {quoted(first.name)}={quoted(first.labels[0])}."
        )


def for_each_state(model: FactorGraph, question: Question) -> list[tuple[dict[str, State], Question]]:
    """Each cell of the table that a question asks for, with a question about that cell alone."""
    if question.kind not in ("P", "Z"):
        return [({}, question)]
    if (count := math.prod(model.sizes[name] for name in question.variables)) > MOST_STATES:
        raise TooLarge(
            f"{question} has {count:,} states, and the limit here is {MOST_STATES}. Name one, as in P(A=a).",
            count,
            MOST_STATES,
        )
    rows = product(*(model.variables[name] for name in question.variables))
    cells = [dict(zip(question.variables, row, strict=True)) for row in rows]
    if question.kind == "P":
        return [(cell, replace(question, variables=(), event={**cell, **question.event})) for cell in cells]
    seen = {**question.evidence, **question.do}
    return [
        (cell, replace(question, variables=(), evidence={**cell, **question.evidence}))
        for cell in cells
        if all(seen.get(name, state) == state for name, state in cell.items())
    ]
