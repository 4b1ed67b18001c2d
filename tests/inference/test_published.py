"""The published cases and the standard networks, exactly."""

import json

import pytest
import sympy

import exactfg as fg
from tests.models import build, cases

NETWORKS = (
    "asia sachs child alarm insurance hailfinder hepar2 win95pts pathfinder andes pigs water mildew munin2"
)


def exact(text):
    return fg.Factor([], text)[()]


def same(found, expected):
    found = list(found.values()) if hasattr(found, "values") else [found]
    expected = [expected] if isinstance(expected, str) else expected
    return len(found) == len(expected) and all(
        sympy.simplify(value - exact(text)) == 0 for value, text in zip(found, expected, strict=True)
    )


def summing_runs(model, scope, keywords):
    yield fg.eliminate(model, *scope, **keywords)
    yield fg.junction_tree(model, **keywords)
    yield fg.junction_tree(model, calibration="hugin", **keywords)
    yield fg.cutset_conditioning(model, **keywords)
    try:
        yield fg.sum_product(model, **keywords)
    except fg.NotATree:
        return


@pytest.mark.parametrize("case", cases())
def test_each_question_of_a_case_by_each_method(case):
    for question in case["questions"]:
        model, scope, expected = build(case["model"]), question["vars"], question["exact"]
        keywords = {key: question.get(key) for key in ("evidence", "likelihood", "do")}
        if "replace" in question:
            model = model.replace(question["replace"]["scope"][0], question["replace"]["table"])
        runs = list(summing_runs(model, scope, keywords))
        match question["ask"]:
            case "marginal":
                answers = [fg.query(model, *scope, **keywords), *(run.marginal(*scope) for run in runs)]
            case "joint":
                settings = [f"{name}={state}" for name, state in question["evidence"].items()]
                answers = [fg.ask(model, f"Z({', '.join(scope + settings)})")]
                answers += [run.weights(*scope) for run in runs]
            case "partition":
                answers = [fg.partition(model, **keywords), *(run.partition for run in runs)]
            case "message":
                answers = [fg.sum_product(model, **keywords).message(question["from"], question["to"])]
            case "max_marginal":
                answers = [fg.max_product(model, **keywords).max_marginal(*scope)]
            case "map" | "marginal_map":
                found = [
                    fg.most_probable(model, *scope, **keywords),
                    fg.eliminate(model, maximise=scope, **keywords).best,
                ]
                for best in found:
                    assert sorted(best.ties, key=str) == sorted(expected["assignments"], key=str)
                answers, expected = [best.weight for best in found], expected["weight"]
            case "solve":
                first = next(iter(fg.query(model, *scope, **keywords).values()))
                answers = sympy.solve(first - exact(question["target"]))
            case "impossible":
                with pytest.raises(fg.ImpossibleEvidence):
                    fg.query(model, *scope, **keywords)
                for run in runs:
                    with pytest.raises(fg.ImpossibleEvidence):
                        run.marginal(*scope)
                answers = [fg.partition(model, **keywords)]
        assert answers
        assert all(same(answer, expected) for answer in answers), question


@pytest.mark.filterwarnings("ignore::exactfg.errors.Notice")
@pytest.mark.parametrize("name", NETWORKS.split())
def test_posteriors_of_a_standard_network(name, corpus):
    expected = json.loads((corpus / "networks/expected.json").read_text())[name]
    net = fg.load(corpus / f"networks/{name}.bif.gz")
    everything = fg.marginals(net, evidence=expected["evidence"])
    for variable, posterior in expected["posteriors"].items():
        assert list(everything[variable].values()) == list(map(exact, posterior))
        assert fg.query(net, variable, evidence=expected["evidence"]) == everything[variable]
