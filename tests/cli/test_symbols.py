"""A model with two symbols, each with a nominal value, on the command line."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from exactfg.cli.main import main

MODEL = """
kind: bayes
variables: {Ill: [yes, no], T: [pos, neg]}
factors:
  - {scope: [Ill], table: [p, 1 - p]}
  - {scope: [T, Ill], rows: {yes: [s, 1 - s], no: [0.05, 0.95]}}
parameters:
  p: {value: 0.01, range: [0, 1]}
  s: {value: 0.9, range: [0.5, 1]}
"""
ILL = "P(Ill=yes | T=pos)"
P, S = r"$p = \frac{1}{100}$", r"$s = \frac{9}{10}$"


@pytest.fixture(autouse=True)
def _model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.yaml").write_text(MODEL)


def run(command, *arguments, status=0):
    result = CliRunner().invoke(main, [command, "m.yaml", *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


# The posterior is 18p / (17p + 1) at s = 0.9: it is 1/2 at p = 1/19, and 9/10 at p = 1/3.
@pytest.mark.parametrize(
    ("arguments", "printed", "held"),
    [
        ([ILL, "--vary", "p"], "ranges over [0, 1]", S),
        ([ILL, "--vary", "s"], "ranges over [10/109, 20/119]", P),
        (["P(Ill | T=pos)", "--vary", "p"], "p is in [0, 1/19]", S),
        (["MPE(T=pos)", "--vary", "P(Ill=yes)"], "is in [0, 1/19]", S),
        ([f"{ILL} >= 0.9", "--vary", "p"], "[1/3 ≈ 0.333333, 1]", S),
        ([f"{ILL} >= 0.9"], "[1/3 ≈ 0.333333, 1]", f"{P} and {S}"),
    ],
)
def test_explain_works_a_range_or_a_constraint_and_says_which_symbols_are_held(arguments, printed, held):
    assert printed in run("explain", *arguments, "-o", "out.md").stdout
    (sentence,) = re.findall(r"nominal values?, .*: (.*)\.", Path("out.md").read_text())
    assert sentence == held


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([ILL, "--vary", "q"], "or one of p, s"),
        ([ILL, "--vary", "p", "--vary", "s"], "Give --vary once"),
        ([f"{ILL} >= 0.9", "Z"], "A constraint takes no other question"),
    ],
)
def test_explain_refuses_what_has_no_write_up(arguments, message):
    assert message in run("explain", *arguments, status=2).stderr


def test_a_line_that_does_not_simplify_is_written_once():
    latex = run("explain", ILL, "--vary", "P(Ill=yes)").stdout
    (line,) = (each for each in latex.splitlines() if each.lstrip().startswith("D(t)"))
    assert line.count("=") == 1


@pytest.mark.parametrize(
    "arguments", [("query", "MPE(T=pos)"), ("query", "top(2 | T=pos)"), ("check", "MPE(T=pos)", "Ill=no")]
)
def test_the_advice_on_an_undecided_comparison_can_be_followed(arguments):
    advice = run(*arguments, status=2).stderr
    assert "--set p=VALUE" in advice
    assert "just one symbol without a value" in advice
    run(*arguments, "--set", "p=0.01", "--set", "s=0.9")
    assert "1/19" in run("query", "MPE(T=pos)", "--set", "s=0.9").stdout
