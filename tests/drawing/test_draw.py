import pickle
import re
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

import exactfg as fg
from exactfg.cli import draw as command
from exactfg.cli.main import main
from exactfg.drawing import choose
from tests import models, needs
from tests.drawing.geometry import faults

VOTING, ASIA, UMBRELLA = map(fg.example, ["voting", "asia", "umbrella"])


def filled(picture, colour):
    return [node.label.text for node in picture.nodes if node.fill == colour]


@pytest.mark.parametrize("case", models.cases())
def test_nothing_overlaps_in_a_published_case(case):
    model = models.build(case["model"])
    pictures = [fg.draw(model), fg.draw(model, "triangulated"), fg.draw(fg.junction_tree(model))]
    assert [fault for picture in pictures for fault in faults(picture)] == []


@pytest.mark.parametrize("kind", [None, "moral", "triangulated", "factor"])
def test_evidence_is_shaded(kind):
    assert filled(fg.draw(VOTING, kind, evidence={"Favorite": "Trump"}), "shade") == ["Favorite"]


def test_an_intervention_cuts_the_arrows_into_its_variable():
    assert "Party" not in [edge.target for edge in fg.draw(VOTING, do={"Party": "Democrats"}).edges]


def test_messages_are_numbered_in_the_order_of_the_run():
    run = fg.sum_product(VOTING, root="Voting")
    arrows = [edge for edge in fg.draw(run).edges if edge.number]
    assert [(int(edge.number), (edge.source, edge.target)) for edge in arrows] == list(
        enumerate(run.messages, 1)
    )
    assert [edge.colour for edge in arrows] == ["accent"] * 11 + ["warm"] * 11


@pytest.mark.parametrize(("order", "chord"), [("A,B,C,D", {"B", "D"}), ("B,A,C,D", {"A", "C"})])
def test_the_order_decides_the_fill_in(order, chord):
    cycle = fg.example("misconception")
    for picture in (fg.draw(cycle, "triangulated", order=order), fg.draw(fg.eliminate(cycle, order=order))):
        assert [{edge.source, edge.target} for edge in picture.edges if edge.dashed] == [chord]


def test_an_open_path_is_highlighted():
    picture = fg.draw(fg.separated(ASIA, "tub", "lung", given=["xray"]))
    marked = [(edge.source, edge.target) for edge in picture.edges if edge.colour == "accent"]
    assert (sorted(marked), filled(picture, "shade")) == ([("lung", "either"), ("tub", "either")], ["xray"])


def test_a_viterbi_trellis_shows_the_best_weights():
    # 0.5 × 0.9, then × 0.7 × 0.9, then × 0.3 × 0.8.
    picture = fg.draw(UMBRELLA, "trellis", observations=["yes", "yes", "no"])
    assert filled(picture, "tint") == ["0.45", "0.2835", "0.06804"]
    assert picture == fg.draw(fg.viterbi(UMBRELLA, ["yes", "yes", "no"]))


def test_a_trellis_leaves_out_impossible_transitions():
    hmm = fg.HMM(["a", "b"], [0], [1, 0], [[0.5, 0.5], [0, 1]], [[1], [1]], start=0)
    assert len(fg.draw(hmm, "trellis", steps=2).edges) == 6
    assert len(fg.draw(fg.forward_backward(hmm, [0, 0])).edges) == 6


def test_backpointers_are_edges():
    assert len(fg.draw(fg.viterbi(UMBRELLA, ["yes", "yes", "no"]).backpointers).edges) == 4


def test_an_hmm_shades_the_outputs_that_are_seen():
    assert filled(fg.draw(UMBRELLA, observations=["yes", None, "no"], steps=5), "shade") == ["Y_1", "Y_3"]


def test_a_rounded_number_follows_the_sign_for_it():
    model = fg.FactorGraph({"A": [0, 1]}, [fg.Factor(["A"], [1, 3 * 10**5000])])
    labels = ["".join(node.label.text.split()) for node in fg.draw(fg.query(model, "A")).nodes]
    assert {"≈3.333×10^−5001", "≈1.000"} <= set(labels)


def test_a_picture_compares_and_pickles():
    assert pickle.loads(pickle.dumps(fg.draw(VOTING))) == fg.draw(VOTING) != fg.draw(ASIA)


@pytest.mark.parametrize(
    ("thing", "keywords", "message"),
    [
        (VOTING, {"kind": "factr"}, "Did you mean factor"),
        (VOTING, {"kind": "trellis"}, "has no trellis picture"),
        (VOTING, {"labels": {"Partyy": "P"}}, "Did you mean Party"),
        (VOTING, {"evidence": {"Party": "Greens"}}, "no state 'Greens'"),
        (VOTING, {"steps": 3}, "for an HMM"),
        (VOTING, {"order": "min-fill"}, "An order is for"),
        (fg.example("misconception"), {"kind": "bayes"}, "has no bayes picture"),
        (fg.example("tagging"), {}, "Give observations"),
        (UMBRELLA, {"steps": 100_000}, "at most 250"),
        (UMBRELLA, {"kind": "trellis", "steps": 100_000}, "at most 5,000"),
        (fg.query(VOTING, "Party"), {"evidence": {"Age": "Old"}}, "go with a model"),
        (fg.query(fg.FactorGraph({"A": [0, 1]}, [fg.Factor(["A"], ["p", 1])]), "A"), {}, "needs numbers"),
        ("voting.yaml", {}, "open a file with load"),
    ],
)
def test_a_picture_that_makes_no_sense_is_refused(thing, keywords, message):
    with pytest.raises(fg.ExactFGError, match=message):
        fg.draw(thing, **keywords)


def test_a_pdf_is_one_page_the_size_of_the_picture():
    needs.program("pdflatex")
    picture = fg.draw(fg.sum_product(VOTING))
    info = subprocess.check_output([needs.program("pdfinfo"), "-"], input=picture.pdf()).decode()
    size = re.search(r"Pages: +1\n.*Page size: +([\d.]+) x ([\d.]+)", info, re.DOTALL).groups()
    assert list(map(float, size)) == pytest.approx([picture.width, picture.height], abs=2)


def run(*arguments):
    return CliRunner().invoke(main, ["draw", *arguments], catch_exceptions=False)


@pytest.mark.parametrize(
    ("arguments", "picture"),
    [
        (["voting", "-e", "Age=Old"], lambda: fg.draw(VOTING, evidence={"Age": "Old"})),
        (["voting", "--label", "Age=A_0"], lambda: fg.draw(VOTING, labels={"Age": "A_0"})),
        (["voting", "--root", "Party"], lambda: fg.draw(fg.sum_product(VOTING, root="Party"))),
        (["asia", "--method", "junction-tree"], lambda: fg.draw(fg.junction_tree(ASIA))),
        (["voting", "P(Party)"], lambda: fg.draw(fg.query(VOTING, "Party"))),
        (["voting", "--kind", "bars"], lambda: fg.draw(fg.marginals(VOTING))),
        (["asia", "independent(tub, dysp)"], lambda: fg.draw(fg.separated(ASIA, "tub", "dysp"))),
        (["umbrella", "--steps", "3"], lambda: fg.draw(UMBRELLA.unroll(3))),
        (
            ["umbrella", "--kind", "trellis", "-e", "observe(yes, no)"],
            lambda: fg.draw(fg.viterbi(UMBRELLA, ["yes", "no"])),
        ),
    ],
)
def test_the_command_saves_what_python_draws(arguments, picture, tmp_path):
    assert run(*arguments, "-o", str(tmp_path / "a.svg")).exit_code == 0
    assert (tmp_path / "a.svg").read_text(encoding="utf-8") == picture().svg()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["voting", "-o", "a.png"], "must end in one of .svg"),
        (["voting", "Z", "-o", "a.svg"], "has no picture"),
        (["voting", "--label", "Age", "-o", "a.svg"], "NAME=LATEX"),
        (["umbrella", "--kind", "trellis", "-e", "Y1=no", "-o", "a.svg"], "one sequence"),
    ],
)
def test_a_mistake_leaves_the_old_file(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(arguments[-1]).write_text("old")
    result = run(*arguments)
    assert (result.exit_code, message in result.output, Path(arguments[-1]).read_text()) == (2, True, "old")


def test_the_command_offers_every_kind():
    assert command.KINDS == choose.KINDS
