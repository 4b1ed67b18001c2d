"""Loopy belief propagation: the sum-product equations, repeated on a graph that may have cycles."""

from exactfg.limits import check_memory
from exactfg.plans.cost import STEP_BYTES
from exactfg.plans.schedule import Inbox, Schedule
from exactfg.plans.steps import Contract, Outline, Plan, Ref, Step, belief, factor, message, ones
from exactfg.plans.sum_product import factor_graph_of, factor_to_variable, variable_to_factor


def plan_loopy(outline: Outline, rounds: int) -> Plan:
    """In each round every variable sends to its factors, and then every factor to its variables.

    Messages from factors start at 1. The beliefs of each round are listed under its number.
    """
    neighbours = factor_graph_of(outline)
    edges = [(f, x) for f, scope in outline.scopes.items() for x in scope]
    size = 4 * len(edges) + len(outline.sizes)
    check_memory(rounds * size * STEP_BYTES, f"A plan of {rounds:,} rounds")

    def arriving(node: str, but: str | None, turn: int) -> list[Ref]:
        return [message(other, node, turn) for other in neighbours[node] if other != but]

    phases: dict[str, list[Step]] = {
        "start": [Contract(message(f, x, 0), (ones(x),), (x,)) for f, x in edges]
    }
    for turn in range(1, rounds + 1):
        steps = phases[f"round {turn}"] = []
        inbox = Inbox(Schedule(neighbours, (), {}, {}), lambda _, x: (x,), turn - 1)
        for f, x in edges:
            incoming = inbox.all_but(x, f, steps) if turn > 1 else []
            steps.append(variable_to_factor(outline, x, message(x, f, turn), incoming))
        steps += [
            factor_to_variable(factor(f), x, message(f, x, turn), arriving(f, x, turn)) for f, x in edges
        ]
    phases["beliefs"] = [
        variable_to_factor(outline, x, belief(x, turn), arriving(x, None, turn))
        for turn in range(rounds + 1)
        for x in outline.sizes
    ]
    return Plan(phases, marginals={x: belief(x, rounds) for x in outline.sizes}, beliefs=[])
