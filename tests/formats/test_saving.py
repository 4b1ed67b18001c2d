"""What is saved loads again as the same model, or the difference is said."""

from fractions import Fraction

import pytest
import sympy
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import exactfg as fg
from exactfg.cli.main import main
from exactfg.model.variable import label
from tests.formats.samples import EXPECTED, NET, TEXTS
from tests.models import bayes_nets, factor_graphs

pytestmark = pytest.mark.filterwarnings("ignore::exactfg.errors.Notice")

NAMED = ["bif", "xml", "net", "xdsl"]
ODD = [
    "yes",
    "null",
    "01",
    "a, b",
    " a",
    "a: b",
    "#",
    "- x",
    '"',
    "\\",
    "//",
    "/*",
    "%",
    "<&>",
    "😀",
    "|",
    "\x85",
]
NAMES = st.one_of(
    st.sampled_from([*ODD, "table", "node", "variable", "x" * 1100]), st.text(min_size=1, max_size=4)
)


@st.composite
def oddly_named(draw):
    a, b, c, name, *states = draw(st.lists(NAMES, min_size=7, max_size=7, unique_by=label))
    variables = {a: states[:2], b: states, c: states[1:]}
    tables = [f.entries for f in NET.factors]
    return fg.BayesNet(variables, map(fg.Factor, [[a], [b], [c, a, b]], tables, [None, None, name]))


def same_tables(ours, theirs, tolerance):
    """Whether the factors agree to within a relative tolerance, with variables matched by position."""
    names = dict(zip(ours.variables, theirs.variables, strict=True))
    return list(ours.sizes.values()) == list(theirs.sizes.values()) and all(
        tuple(map(names.get, f.scope)) == g.scope and abs(x - y) <= tolerance * x
        for f, g in zip(ours.factors, theirs.factors, strict=False)
        for x, y in zip(f.entries.values().flat, g.entries.values().flat, strict=True)
    )


@settings(max_examples=30)
@given(model=st.one_of(factor_graphs(), bayes_nets(), oddly_named()))
@pytest.mark.parametrize("extension", ["yaml", "json"])
def test_the_model_file_holds_any_model(reloaded, extension, model):
    again = reloaded(model, extension)
    assert again == model
    assert list(again.variables) == list(model.variables)


@settings(max_examples=15)
@given(net=bayes_nets(5))
@pytest.mark.parametrize("extension", NAMED)
def test_a_bayes_net_comes_back_to_17_digits(reloaded, extension, net):
    again = reloaded(net, extension)
    assert again.variables == net.variables
    assert same_tables(
        net, fg.BayesNet(net.variables, map(again.cpt, (f.scope[0] for f in net.factors))), 2e-16
    )


@settings(max_examples=25)
@given(model=st.one_of(factor_graphs(), bayes_nets(5)))
@pytest.mark.parametrize("extension", ["uai", "fg"])
def test_a_numbered_format_keeps_the_tables_and_the_total_weight(reloaded, extension, model):
    again = reloaded(model, extension)
    assert same_tables(model, again, 2e-16)
    assert abs(fg.partition(again) - fg.partition(model)) <= fg.partition(model) / 10**15


@settings(max_examples=30)
@given(net=oddly_named())
@pytest.mark.parametrize("extension", NAMED)
def test_an_odd_name_is_kept_or_refused(reloaded, extension, net):
    try:
        outcome = reloaded(net, extension).variables
    except fg.ModelError as error:
        outcome = "cannot spell" in str(error) and net.variables
    assert outcome == net.variables


@pytest.mark.parametrize("extension", [*TEXTS, "bif.gz"])
def test_decimals_come_back_exactly(reloaded, extension):
    assert reloaded(NET, extension) == EXPECTED.get(extension, NET)


@pytest.mark.parametrize("extension", ["yaml", "json"])
def test_symbols_keep_their_names_assumptions_and_parameters(reloaded, extension):
    t, odd, word = sympy.Symbol("t", positive=True), sympy.Symbol(r"\theta_{1, 2}"), sympy.Symbol("exp")
    entries = ["1 − p", "0.30", "E*pi", t / (1 + t), odd * word, sympy.E + sympy.pi, sympy.sqrt(2), 10**5000]
    parameters = {"p": {"value": "1/3", "range": [0, 1]}, "t": {"range": [0, "inf"]}, odd: "sqrt(2)", "E": {}}
    model = fg.FactorGraph({"A": range(8)}, [fg.Factor(["A"], entries)], parameters)
    again = reloaded(model, extension)
    assert (again, again.symbols) == (model, model.symbols)
    assert [again.factors[0].entries[at,].text for at in (0, 1)] == ["1 − p", "0.30"]


def test_a_formula_that_sympy_rearranges_comes_back(reloaded):
    p, q = sympy.symbols("p q")
    model = fg.FactorGraph({"A": [0]}, [fg.Factor(["A"], [(p + q) / (p + 1) / 2])])
    assert reloaded(model, "yaml") == model


@pytest.mark.parametrize(
    ("entry", "cause"), [(sympy.Dummy("d"), "dummy"), (sympy.gamma(sympy.Symbol("p")), "cannot be written")]
)
def test_an_entry_that_no_formula_spells_is_refused(reloaded, entry, cause):
    with pytest.raises(fg.ModelError, match=cause):
        reloaded(fg.FactorGraph({"A": [0]}, [fg.Factor(["A"], [entry])]), "yaml")


def test_a_repeating_decimal_is_written_to_17_digits_with_a_notice(tmp_path):
    net = fg.BayesNet({"A": ["a", "b"]}, [fg.Factor(["A"], [Fraction(1, 3), Fraction(2, 3)])])
    with pytest.warns(fg.Notice, match="rounded to 17 digits"):
        fg.save(net, tmp_path / "net.bif")
    assert "table 0.33333333333333333, 0.66666666666666667;" in (tmp_path / "net.bif").read_text()


@pytest.mark.parametrize("extension", ["uai", "fg"])
def test_a_notice_says_that_variables_are_numbered(reloaded, extension):
    with pytest.warns(fg.Notice, match="numbered from 0"):
        reloaded(fg.example("misconception"), extension)


@pytest.mark.parametrize(
    ("extension", "model", "reason"),
    [
        *(
            (extension, NET.replace("A", ["p", "1 - p"]), "the symbols p")
            for extension in [*NAMED, "uai", "fg"]
        ),
        *((extension, NET.as_factor_graph(), "Bayes nets only") for extension in NAMED),
        ("net", fg.BayesNet({"a b": [0]}, [fg.Factor(["a b"], [1])]), "cannot spell the variable 'a b'"),
        ("xdsl", fg.BayesNet({"a": ["<5"]}, [fg.Factor(["a"], [1])]), "cannot spell the state '<5' of a"),
        ("yaml", fg.FactorGraph({"\ud800": [0]}, []), "half of a character"),
        ("yaml", "model.yaml", "not a model"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_and_the_old_file_stays(tmp_path, extension, model, reason):
    path = tmp_path / f"old.{extension}"
    path.write_text("old")
    with pytest.raises(fg.ModelError, match=reason):
        fg.save(model, path)
    assert path.read_text() == "old"


def convert(*arguments):
    return CliRunner().invoke(main, ["convert", *map(str, arguments)], catch_exceptions=False)


def test_convert_writes_an_example_and_can_be_run_again(tmp_path):
    assert [convert("asia", tmp_path / "asia.net").exit_code for _ in range(2)] == [0, 0]
    assert fg.load(tmp_path / "asia.net") == fg.example("asia")


def test_convert_replaces_another_file_only_by_force(tmp_path):
    path = tmp_path / "typed.yaml"
    path.write_text(TEXTS["yaml"])
    assert (convert("asia", path).exit_code, path.read_text()) == (2, TEXTS["yaml"])
    assert (convert("asia", path, "--force").exit_code, fg.load(path)) == (0, fg.example("asia"))


def test_convert_sets_symbols_for_a_format_that_has_none(tmp_path):
    source, target = tmp_path / "p.yaml", tmp_path / "p.bif"
    fg.save(NET.replace("A", ["p", "1 - p"]), source)
    refused = convert(source, target)
    assert (refused.exit_code, "--set" in refused.stderr) == (2, True)
    assert (convert(source, target, "--set", "p=0.2").exit_code, fg.load(target)) == (0, NET)


@pytest.mark.parametrize("options", [["--steps", "2"], ["-e", "observe(yes, no)"]])
def test_convert_unrolls_an_hmm(tmp_path, options):
    result = convert("umbrella", tmp_path / "hmm.bif", *options)
    assert ("Y1=yes, Y2=no" in result.stderr) == ("-e" in options)
    # Russell and Norvig, section 15.2.
    assert fg.ask(fg.load(tmp_path / "hmm.bif"), "P(X2=rain | Y1=yes, Y2=yes)") == Fraction(621, 703)


def test_convert_gives_a_crf_its_input(tmp_path):
    fg.save(fg.CRF.linear_chain(["N", "V"], emission={"N": {"dogs": "log(3)"}}), tmp_path / "crf.yaml")
    assert convert(tmp_path / "crf.yaml", tmp_path / "crf.uai", "-e", "observe(dogs, dogs)").exit_code == 0
    assert fg.partition(fg.load(tmp_path / "crf.uai")) == (3 + 1) ** 2


@pytest.mark.parametrize(
    ("model", "extension", "options", "advice"),
    [
        ("umbrella", "bif", [], "--steps 3"),
        ("tagging", "uai", [], "-e 'observe("),
        ("tagging", "bif", [], "Use .uai"),
        ("tagging", "uai", ["--steps", "2"], "--steps is for an HMM"),
        ("umbrella", "bif", ["-e", "Y1=yes"], "one sequence"),
        ("asia", "bif", ["-e", "smoke=yes"], "no evidence"),
    ],
)
def test_convert_says_which_option_fits_the_model(tmp_path, model, extension, options, advice):
    result = convert(model, tmp_path / f"out.{extension}", *options)
    assert (result.exit_code, advice in result.stderr, list(tmp_path.iterdir())) == (2, True, [])
