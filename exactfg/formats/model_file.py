"""Reading the model file, in YAML or JSON."""

from exactfg.algebra.entries import Entries
from exactfg.algebra.entry import read_entry
from exactfg.files import PathLike
from exactfg.formats import tree
from exactfg.formats.draft import Draft, child_first, row_number
from exactfg.formats.tree import Node
from exactfg.model.bayes_net import BayesNet
from exactfg.model.factor_graph import FactorGraph


def read(path: PathLike) -> FactorGraph:
    return model_from_node(tree.read(path))


def model_from_node(root: Node) -> FactorGraph:
    """The model that a parsed mapping describes, such as one that stands inside another file."""
    fields = root.fields("The model", ["kind", "variables", "factors"], ["format", "parameters"])
    kind = fields["kind"].text("The kind").casefold()
    draft = Draft(read=read_entry)
    for name, states in fields["variables"].mapping("The variables").items():
        with states.located():
            draft.declare(name, states.texts(f"The states of {name}"), states.line)
    for node in fields["factors"].items("The factors"):
        with node.located():
            factor = node.fields("A factor", ["scope"], ["name", "table", "rows"])
            scope = draft.scope(factor["scope"].texts("The scope"))
            if "table" in factor:
                level = [factor["table"]]
                for variable in scope:
                    level = [item for each in level for item in each.items("The table")]
                pool, codes = draft.encode([c.text("An entry") for c in level], lambda at: level[at].line)
                codes = codes.reshape([len(v) for v in scope])
            else:
                rows = {
                    row_number(scope[1:], [s.strip() for s in key.split(",")]): row
                    for key, row in factor["rows"].mapping("The rows").items()
                }
                level = [c for n in sorted(rows) for c in rows[n].items("A row")]
                pool, codes = draft.encode([c.text("An entry") for c in level], lambda at: level[at].line)
                codes = child_first(codes, scope)
            draft.add(
                scope,
                Entries(pool, codes),
                node.line,
                None,
                factor["name"].text("The name") if "name" in factor else None,
            )
    with root.located():
        return draft.build(
            BayesNet if kind == "bayes" else FactorGraph,
            fields["parameters"].plain() if "parameters" in fields else None,
        )
