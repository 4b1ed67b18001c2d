"""Files that other tools wrote, against the marginals and solutions that came with them."""

import json
import math
import os
from pathlib import Path

import pytest

import exactfg as fg

pytestmark = pytest.mark.filterwarnings("ignore::exactfg.errors.Notice")


def found(pattern):
    if "EXACTFG_CORPUS" not in os.environ:
        return [pytest.param(None, marks=pytest.mark.skip(reason="EXACTFG_CORPUS is not set"))]
    return [
        pytest.param(path, id=path.name) for path in sorted(Path(os.environ["EXACTFG_CORPUS"]).glob(pattern))
    ]


def log10(number):
    return math.log10(number.p) - math.log10(number.q)


@pytest.mark.parametrize("path", found("formats/*/*.expected.json"))
def test_marginals_agree_with_those_expected(path):
    expected = json.loads(path.read_text())
    stem = path.name.removesuffix(".expected.json")
    model = fg.load(next(other for other in path.parent.iterdir() if other.stem == stem))
    ours = {name: {state: float(p) for state, p in d.items()} for name, d in fg.marginals(model).items()}
    assert ours == {name: pytest.approx(theirs, abs=1e-5) for name, theirs in expected["marginals"].items()}
    assert log10(fg.partition(model)) == pytest.approx(expected["log10_Z"], abs=1e-5)


@pytest.mark.parametrize("path", found("formats/uai/*.uai.*R"))
def test_published_solutions_are_reproduced_under_their_evidence(path):
    task, *numbers = path.read_text().split()
    model = fg.load(path.with_suffix(""))
    own = path.with_name(path.name.replace(f".uai.{task}", f"-{task}.uai.evid"))
    evidence = fg.load_evidence(own if own.exists() else path.with_suffix(".evid"))
    if task == "PR":
        assert log10(fg.partition(model, evidence=evidence)) == pytest.approx(float(numbers[-1]), rel=1e-5)
        return
    marginals, ours = fg.marginals(model, evidence=evidence), [len(model.variables)]
    for name, variable in model.variables.items():
        row = (
            [state == evidence[name] for state in variable] if name in evidence else marginals[name].values()
        )
        ours += [len(variable), *map(float, row)]
    assert ours == pytest.approx(list(map(float, numbers[-len(ours) :])), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bif/agrum_carpo.bif", ":2: .*`;`"),
        ("bif/pybn_urn.bif", ":13: group_action declares 2 states and lists 4"),
        ("net/amidst_continuous.net", ":12: 'continuous node GaussianVar0'"),
    ],
)
def test_broken_files_are_refused(corpus, name, cause):
    with pytest.raises(fg.ParseError, match=cause):
        fg.load(corpus / "formats" / name)


def test_a_noisy_or_is_the_table_that_genie_makes_of_it(corpus):
    noisy, full = (fg.load(corpus / f"formats/xdsl/genie_cancer_or2{end}.xdsl") for end in ("", "_cpt"))
    ours, theirs = (model.cpt("LungCancer").table.astype(float) for model in (noisy, full))
    assert ours == pytest.approx(theirs, abs=1e-12)


def test_all_standard_networks_load(corpus):
    nets = {path.name.partition(".")[0]: fg.load(path) for path in corpus.glob("networks/*.bif.gz")}
    assert len(nets) == 24
    # The counts that the bnlearn repository gives.
    assert [(len(nets[n].variables), nets[n].free_parameters) for n in ("alarm", "munin")] == [
        (37, 509),
        (1041, 80592),
    ]
    assert nets["asia"] == fg.example("asia")
