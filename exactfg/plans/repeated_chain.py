"""The total weight of a chain that repeats a few matrices, as an HMM does."""

from collections.abc import Sequence
from functools import cache

from exactfg.plans.steps import PARTITION, Contract, Ref, Restrict, Step

AXES = ("i", "j", "k")
"""Three names are enough for the states at all steps, since a product of two matrices has three indices."""

OUTPUT = "y"

MOST_STATES = 8
"""A product of matrices takes n³ operations where a step of the forward algorithm takes n²."""


def plan_likelihood(outputs: Sequence[int | None]) -> tuple[list[Step], set[Ref]]:
    """Σ_{i,j} initial(i) emission(i, y_1) [M_2 ... M_T](i, j), where M_t(i, j) = transition(i, j) emission(j, y_t).

    The matrices are multiplied as a balanced tree, which keeps most numbers short, and a stretch of outputs
    that comes up again is multiplied once. The total is the table `PARTITION`. The plan starts from the tables
    returned with it: each is `initial`, `transition` or `emission`, with its scope as its names.
    """
    steps: list[Step] = []

    @cache
    def emitted(output: int | None, axis: str) -> tuple[Ref, ...]:
        if output is None:
            return ()
        whole, column = Ref("emission", (axis, OUTPUT)), Ref("column", (axis,), output)
        steps.append(Restrict(column, (whole,), (axis,), ((OUTPUT, output),)))
        return (column,)

    @cache
    def stretch(seen: tuple[int | None, ...], left: str, right: str) -> Ref:
        if len(seen) == 1:
            inputs = (Ref("transition", (left, right)), *emitted(seen[0], right))
        else:
            (middle,) = set(AXES) - {left, right}
            half = 1 << (len(seen) - 1).bit_length() - 1
            inputs = stretch(seen[:half], left, middle), stretch(seen[half:], middle, right)
        product = Ref("stretch", (left, right), len(steps))
        steps.append(Contract(product, inputs, (left, right)))
        return product

    first, last, _ = AXES
    rest = [stretch(tuple(outputs[1:]), first, last)] if len(outputs) > 1 else []
    inputs = (Ref("initial", (first,)), *emitted(outputs[0], first), *rest)
    steps.append(Contract(PARTITION, inputs, ()))
    return steps, {ref for step in steps for ref in step.inputs} - {step.output for step in steps}
