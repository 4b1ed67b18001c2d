import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactfg as fg
from tests.models import factor_graphs

LOOP = fg.example("misconception")


@given(factor_graphs(most=8, weights=st.just(1)), st.data())
def test_the_cliques_are_those_of_the_triangulated_graph_in_a_junction_tree(model, data):
    tree = fg.junction_tree(model, order=data.draw(st.permutations(list(model.variables)))).tree
    chordal, graph = model.markov_graph(), tree.graph()
    chordal.add_edges_from(tree.fill_in)
    assert nx.is_chordal(chordal)
    assert sorted(map(sorted, tree.cliques.values())) == sorted(map(sorted, nx.find_cliques(chordal)))
    assert nx.is_tree(graph)
    for name in model.variables:
        assert nx.is_connected(graph.subgraph(c for c, scope in tree.cliques.items() if name in scope))
    for factor in model.factors:
        assert set(factor.scope) <= set(tree.cliques[tree.assignment[factor.name]])


@pytest.mark.parametrize(
    "tree",
    [
        [["A", "B", "C"], ["A", "C", "D"]],
        [(["A", "B", "C"], {"A", "C", "D"})],
        nx.Graph([(frozenset("ABC"), frozenset("ACD"))]),
        ["A,B,C", "A,C,D"],
        fg.junction_tree(LOOP, order="B,A,C,D").tree,
    ],
    ids=["cliques", "edges", "graph", "text", "another run's"],
)
def test_the_users_own_tree(tree):
    run = fg.junction_tree(LOOP, tree=tree, root=["D", "C", "A"])
    assert list(run.messages) == [("C1", "C2"), ("C2", "C1")]
    assert run.message("A,B,C", "C2")["0", "0"] == 30 * 100 + 5 * 1
    assert run.partition == 7201840


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        (nx.path_graph([("A", "B"), ("B", "C"), ("C", "D"), ("D", "A")]), r"A is in .* but not in \{B, C\}"),
        (nx.cycle_graph([("A", "B"), ("B", "C"), ("C", "D"), ("D", "A")]), "is a cycle"),
        ([["A", "B", "C"]], "No clique holds D"),
        ([["A", "B", "C"], ["C", "D"]], r"all the variables of f4\(D, A\)"),
        ([["A", "B", "C", "E"]], "no variable 'E'"),
    ],
)
def test_a_wrong_tree_names_the_variable(tree, cause):
    with pytest.raises(fg.ModelError, match=cause):
        fg.junction_tree(LOOP, tree=tree)


def test_a_wrong_root_lists_the_cliques():
    with pytest.raises(fg.UnknownName, match=r"no clique '\{A, C\}'.*\{B, C, D\}"):
        fg.junction_tree(LOOP, root=["A", "C"])
