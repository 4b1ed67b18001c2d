import struct
import sys

import pytest

import exactfg as fg
from tests import needs

ASIA = fg.example("asia")


@pytest.fixture(autouse=True)
def _matplotlib():
    needs.package("matplotlib")


def test_the_curve_is_the_formula_with_a_dot_at_the_nominal_value():
    curve, dot, _ = fg.answer_range(ASIA, "P(bronc=yes)", "P(smoke=yes)").plot().axes[0].lines
    xs, ys = curve.get_xydata()[:-1].T
    assert (xs[0], xs[-1], ys) == (0, 1, pytest.approx(0.3 * (xs + 1)))
    assert dot.get_xydata()[0] == pytest.approx([0.5, 0.45])


def test_the_bars_of_a_tornado_are_exact_swings_widest_first():
    axes = fg.derivatives(ASIA, "P(bronc=yes)").plot(spread="0.5").axes[0]
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert names == ["P(bronc=yes | smoke=yes)", "P(bronc=yes | smoke=no)", "P(smoke=yes)"]
    assert [bar.get_width() for bar in axes.patches] == pytest.approx([-0.25, -0.15, -0.15, 0.2, 0.25, 0.15])


def test_names_stay_text_and_a_plot_is_the_same_file_each_time(tmp_path):
    name = r"_$\nosuch$"
    net = fg.BayesNet({name: ["a", "b"]}, [fg.Factor([name], [0.25, 0.75])])
    stable = fg.stable_range(net, f"P({name})", f"P({name}=a)")
    assert stable.plot(tmp_path / "one.svg").legends[0].get_texts()[0].get_text() == f"{name}=a"
    stable.plot(tmp_path / "two.svg")
    assert (tmp_path / "one.svg").read_bytes() == (tmp_path / "two.svg").read_bytes()
    fg.derivatives(net, f"P({name}=a)").plot(tmp_path / "bars.png")
    assert (tmp_path / "bars.png").read_bytes().startswith(b"\x89PNG")


def test_an_unknown_ending_leaves_the_file_alone(tmp_path):
    (path := tmp_path / "model.yaml").write_text("mine")
    with pytest.raises(fg.ExactFGError, match=r"\.png"):
        fg.derivatives(ASIA, "P(bronc=yes)").plot(path)
    assert path.read_text() == "mine"


def test_without_matplotlib_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "exactfg.sensitivity.plots", raising=False)
    with pytest.raises(fg.ExactFGError, match="pip install matplotlib"):
        fg.derivatives(ASIA, "P(bronc=yes)").plot()


def test_of_many_assignments_only_those_that_are_ever_best_are_drawn():
    found = fg.stable_range(fg.example("voting"), "MPE(Voting=Postal, Favorite=Trump)", "P(COVID=Positive)")
    labels = [text.get_text() for text in found.plot().legends[0].get_texts()]
    assert labels[:3] == ["COVID=Negative", "COVID=Positive", "nominal: 0.3"]


def test_a_plot_fits_a_notebook_cell():
    for found in (fg.derivatives(ASIA, "P(dysp=yes)"), fg.answer_range(ASIA, "P(bronc=yes)", "P(smoke=yes)")):
        width, height = struct.unpack(">II", found.plot()._repr_png_()[16:24])
        assert max(width, height) <= 700
