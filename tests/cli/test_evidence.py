"""Evidence given with -e means what it does inside a question, on every kind of model."""

import json
import re

import pytest
from click.testing import CliRunner

import exactfg as fg
from exactfg.cli.main import main

CASES = [
    ("voting", "Party", ["Favorite=Trump"]),
    ("voting", "Party", ["Favorite=Trump", "do(COVID=Positive), likelihood(Age, 1/2, 1)"]),
    ("umbrella", "X2", ["observe(yes, yes)"]),
    ("umbrella", "X2", ["observe(yes, ?, ?)"]),
    ("umbrella", "X2", ["Y1=yes"]),
    ("umbrella", "X2", ["Y4=no", "observe(yes)", "do(X1=rain)"]),
    ("tagging", "Y2", ["observe(dogs, bark)"]),
    ("tagging", "Y2", ["observe(dogs, bark)", f"Y1={fg.example('tagging').labels[0]}"]),
]
every_case = pytest.mark.parametrize(("model", "name", "conditions"), CASES)


def run(*arguments, evidence=(), status=0):
    options = [word for each in evidence for word in ("-e", each)]
    result = CliRunner().invoke(main, [*map(str, arguments), *options], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@every_case
def test_query(model, name, conditions):
    given = ", ".join(conditions)
    pairs = {
        f"P({name})": f"P({name} | {given})",
        f"MAP({name})": f"MAP({name} | {given})",
        f"additions(P({name}))": f"additions(P({name} | {given}))",
        "top(2)": f"top(2 | {given})",
        **{kind: f"{kind}({given})" for kind in ("Z", "MPE", "marginals")},
    }
    for more in ([], ["--json"]):
        outside = run("query", model, *pairs, *more, evidence=conditions)
        assert outside.stdout == run("query", model, *pairs.values(), *more).stdout


def test_a_sequence_gives_the_published_posterior():
    # Russell and Norvig's umbrella: 0.883 after two days.
    found = run("query", "umbrella", "P(X2=rain)", evidence=["observe(yes, yes)"]).stdout
    assert found == "P(X2=rain | observe(yes, yes)) = 621/703 ≈ 0.883357\n"


@every_case
def test_marginals_and_verify(model, name, conditions):
    (inside,) = json.loads(run("query", model, f"marginals({', '.join(conditions)})", "--json").stdout)
    outside = json.loads(run("marginals", model, "--json", evidence=conditions).stdout)
    assert outside["marginals"] == inside["marginals"]
    checked = run("verify", model, "-v", evidence=conditions).stdout
    assert all(each in checked for each in inside["marginals"])


@every_case
def test_draw(model, name, conditions, tmp_path):
    given, one, other = ", ".join(conditions), tmp_path / "a.svg", tmp_path / "b.svg"
    for outside, inside in (
        ([f"P({name})"], f"P({name} | {given})"),
        (["--kind", "bars"], f"marginals({given})"),
    ):
        run("draw", model, *outside, "-o", one, evidence=conditions)
        run("draw", model, inside, "-o", other)
        assert one.read_text() == other.read_text()


@pytest.mark.parametrize("extension", ["bif", "net", "xml", "xdsl", "yaml", "uai", "fg"])
def test_a_converted_hmm_gives_the_same_likelihood_under_the_evidence_in_the_notice(extension, tmp_path):
    out, sequence = tmp_path / f"h.{extension}", f"observe(no, ?, {'yes, ' * 12}no)"
    notice = run("convert", "umbrella", out, evidence=[sequence]).stderr
    given = re.search(r"Ask it given (.*?)\.", notice)[1]
    assert fg.ask(fg.load(out), f"Z({given})") == fg.ask(fg.example("umbrella"), f"Z({sequence})")
    assert ("X2 is 2, Y2 is 3" in notice) == (extension in ("uai", "fg"))


def test_a_converted_crf_keeps_its_input(tmp_path):
    run("convert", "tagging", tmp_path / "t.yaml", evidence=["observe(dogs, bark)"])
    assert fg.ask(fg.load(tmp_path / "t.yaml"), "Z") == fg.ask(
        fg.example("tagging"), "Z(observe(dogs, bark))"
    )


def test_a_format_says_truly_why_it_cannot_hold_an_hmm(tmp_path):
    assert "BIF cannot hold an HMM" in run("convert", "umbrella", tmp_path / "h.bif", status=2).stderr


@pytest.mark.parametrize(
    ("model", "question", "evidence", "message"),
    [
        ("voting", "P(Age | Party=Democrats)", ["Party=Republicans"], "Party is given as both"),
        ("voting", "P(Age)", ["observe(yes)"], "is for an HMM or a CRF"),
        ("umbrella", "Z(observe(no))", ["observe(yes)"], "Give one sequence"),
        ("umbrella", "Z(obseve(yes))", [], "Did you mean observe?"),
        ("tagging", "MPE", ["obseve(dogs)"], "Did you mean observe?"),
        ("umbrella", "marginls", [], "Did you mean marginals"),
        ("umbrella", "P(x2)", [], "no variable 'x2'"),
        ("umbrella", "top(2)", [], "no fixed length"),
        ("asia", "P(bronc=yes) >= 1/2", [], "is a constraint"),
    ],
)
def test_a_fault_is_named(model, question, evidence, message):
    assert message in run("query", model, question, evidence=evidence, status=2).stderr
