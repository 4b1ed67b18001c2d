"""What the textbooks print is accepted, but for the values that are listed here with the reason."""

from dataclasses import replace
from itertools import product

import pytest

import exactfg as fg
from exactfg.questions.question import Question
from tests.models import build, cases

REFUSED = {
    # The source has dropped constant factors that come to 12. The weight is 2304.
    "192": "wrong",
    # A student's solution that sums, 1 + 10, where it should maximise.
    "['11', '11']": "wrong",
}
KINDS = {"marginal": "P", "joint": "Z", "partition": "Z", "max_marginal": "max_marginal"}


def published(model, asked):
    """Each question that the source answers, with what it prints."""
    printed, scope = asked["published"], tuple(asked["vars"])
    keywords = {key: asked.get(key) for key in ("evidence", "do")}
    keywords["likelihood"] = {
        x: fg.Factor([x], weights) for x, weights in asked.get("likelihood", {}).items()
    }
    base = Question.given("Z", keywords)
    if asked["ask"] == "message":
        yield replace(base, kind="message", nodes=(asked["from"], asked["to"])), printed
    elif asked["ask"] in ("map", "marginal_map"):
        # Where a tie leaves a variable free, the source does not print it.
        whole = asked["exact"]["assignments"][0] | printed["assignment"]
        yield replace(base, kind="MAP", variables=scope), whole
        if "weight" in printed:
            yield replace(base, evidence=base.evidence | whole), printed["weight"]
    elif isinstance(printed, list) and None in printed:
        for states, value in zip(product(*(model.variables[x] for x in scope)), printed, strict=True):
            if value is not None:
                yield replace(base, kind="P", event=dict(zip(scope, states, strict=True))), value
    else:
        yield replace(base, kind=KINDS[asked["ask"]], variables=scope), printed


@pytest.mark.parametrize("case", cases())
def test_published_values_are_accepted(case):
    model = build(case["model"])
    for asked in case["questions"]:
        if asked.get("published") is not None and asked["ask"] != "solve":
            for question, printed in published(model, asked):
                verdict = fg.check(model, question, printed)
                assert (None if verdict.accepted else verdict.status) == REFUSED.get(str(printed)), question
