"""A question whose names have been checked against a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from exactfg.algebra.printing import entry_text
from exactfg.algebra.table import Scope
from exactfg.model.factor import Factor
from exactfg.model.given import Keywords
from exactfg.model.variable import State
from exactfg.questions.grammar import quoted

KINDS = {
    "P": "a distribution, or with every state given a probability",
    "Z": "the total weight, as a table over any variables without a state",
    "MPE": "the best assignment of all unobserved variables",
    "MAP": "the best assignment of some variables, with the rest summed out",
    "top": "the best few assignments",
    "marginals": "the distribution of each unobserved variable",
    "max_marginal": "the best weight for each state",
    "message": "a sum-product message, or one between cliques",
    "max_message": "a max-product message",
    "eliminate": "the new factor after eliminating these variables in this order",
    "width": "the induced width of an order",
    "multiplications": "the operations that another question takes",
    "additions": "the operations that another question takes",
    "independent": "whether the graph separates two sets of variables",
    "blanket": "the Markov blanket",
    "parameters": "the number of free parameters",
}


@dataclass(frozen=True)
class Question:
    """`kind(variables, event | evidence)`, where `kind` is a key of `KINDS`.

    `nodes` holds the two ends of a message (a clique is a tuple), or the three sets of `independent`.
    `inner` is the question whose operations are counted, and `count` the k of `top`.
    """

    kind: str
    variables: Scope = ()
    event: Mapping[str, State] = field(default_factory=dict)
    evidence: Mapping[str, State] = field(default_factory=dict)
    do: Mapping[str, State] = field(default_factory=dict)
    likelihood: Mapping[str, Factor] = field(default_factory=dict)
    nodes: tuple[Any, ...] = ()
    inner: "Question | None" = None
    count: int = 0

    @classmethod
    def given(cls, kind: str, keywords: Keywords) -> "Question":
        """A question about the whole model, under checked keywords."""
        evidence, do, likelihood = (keywords.get(key) or {} for key in ("evidence", "do", "likelihood"))
        return cls(kind, evidence=evidence, do=do, likelihood=likelihood)  # type: ignore[arg-type]

    @property
    def keywords(self) -> Keywords:
        """What the question takes as given, as the keywords of a query."""
        return {"evidence": self.evidence, "likelihood": self.likelihood, "do": self.do}

    def __hash__(self) -> int:
        return hash((self.kind, self.variables, self.nodes))

    def __str__(self) -> str:
        """The question in a spelling that reads back as itself."""
        left = [*map(quoted, self.variables), *_settings(self.event)]
        right = [*_settings(self.evidence), *(f"do({setting})" for setting in _settings(self.do))]
        for name, factor in self.likelihood.items():
            right.append(f"likelihood({', '.join(map(quoted, [name, *factor.entries.array(entry_text)]))})")
        if self.kind == "independent":
            left = [_node(side[0] if len(side) == 1 else side) for side in self.nodes[:2]]
            right = list(map(quoted, self.nodes[2]))
        elif self.nodes:
            left = [" -> ".join(map(_node, self.nodes))]
        elif self.inner or self.kind == "top":
            left = [str(self.inner or self.count), *left]
        if self.kind in ("Z", "MPE", "marginals") and not self.do and not self.likelihood:
            left, right = left + right, []
        inside = " | ".join(", ".join(side) for side in (left, right) if side)
        return f"{self.kind}({inside})" if inside else self.kind


def _settings(assignment: Mapping[str, State]) -> list[str]:
    return [f"{quoted(name)}={quoted(state)}" for name, state in assignment.items()]


def _node(node: Any) -> str:
    return quoted(node) if isinstance(node, str) else "{" + ", ".join(map(quoted, node)) + "}"
