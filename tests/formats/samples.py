"""One asymmetric net, typed out in every format.

P(A) = .2 .8, P(B) = .1 .3 .6, and P(c0 | A, B) = .1 .2 .3 .4 .5 .6 with B fastest. P(c0) is 49/100, and
reading the parents in reverse would give 45/100.
"""

import exactfg as fg

TABLES = (
    ["0.2", "0.8"],
    ["0.1", "0.3", "0.6"],
    [[["0.1", "0.2", "0.3"], ["0.4", "0.5", "0.6"]], [["0.9", "0.8", "0.7"], ["0.6", "0.5", "0.4"]]],
)


def build(kind, variables):
    a, b, c = variables
    return kind(variables, map(fg.Factor, [[a], [b], [c, a, b]], TABLES))


NET = build(fg.BayesNet, {"A": ["a0", "a1"], "B": ["b0", "b1", "b2"], "C": ["c0", "c1"]})
COUNTS = {"0": range(2), "1": range(3), "2": range(2)}
EXPECTED = {"uai": build(fg.BayesNet, COUNTS), "fg": build(fg.FactorGraph, COUNTS)}

TEXTS = {
    "yaml": """\
kind: bayes
variables:
  A: [a0, a1]
  B: [b0, b1, b2]
  C: [c0, c1]
factors:
  - scope: [A]
    table: [0.2, 0.8]
  - scope: [B]
    table: [0.1, 0.3, 0.6]
  - scope: [C, A, B]
    rows:
      a0, b0: [0.1, 0.9]
      a1, b0: [0.4, 0.6]
      a0, b1: [0.2, 0.8]
      a1, b1: [0.5, 0.5]
      a0, b2: [0.3, 0.7]
      a1, b2: [0.6, 0.4]
""",
    "json": """\
{
  "kind": "bayes",
  "variables": {"A": ["a0", "a1"], "B": ["b0", "b1", "b2"], "C": ["c0", "c1"]},
  "factors": [
    {"scope": ["A"], "table": [0.2, 0.8]},
    {"scope": ["B"], "table": [0.1, 0.3, 0.6]},
    {"scope": ["C", "A", "B"],
     "table": [[[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]],
               [[0.9, 0.8, 0.7], [0.6, 0.5, 0.4]]]}
  ]
}
""",
    "bif": """\
network sample { property author "a; b"; }
variable A { type discrete [ 2 ] { a0, a1 }; }
variable B { type discrete [ 3 ] { b0, b1, b2 }; }
variable C { type discrete [ 2 ] { c0, c1 }; } // the child
probability ( A ) { table 0.2, 0.8; }
probability ( B ) { table 0.1, 0.3, 0.6; }
probability ( C | A, B ) {
  (a0, b0) 0.1, 0.9;
  (a1, b0) 0.4, 0.6;
  (a0, b1) 0.2, 0.8;
  (a1, b1) 0.5, 0.5;
  (a0, b2) 0.3, 0.7;
  (a1, b2) 0.6, 0.4;
}
""",
    "xml": """\
<?xml version="1.0"?>
<BIF VERSION="0.3"><NETWORK>
<VARIABLE TYPE="nature"><NAME>A</NAME><OUTCOME>a0</OUTCOME><OUTCOME>a1</OUTCOME></VARIABLE>
<VARIABLE><NAME>B</NAME><OUTCOME>b0</OUTCOME><OUTCOME>b1</OUTCOME><OUTCOME>b2</OUTCOME></VARIABLE>
<VARIABLE><NAME>C</NAME><OUTCOME>c0</OUTCOME><OUTCOME>c1</OUTCOME></VARIABLE>
<DEFINITION><FOR>A</FOR><TABLE>0.2 0.8</TABLE></DEFINITION>
<DEFINITION><FOR>B</FOR><TABLE>0.1 0.3 0.6</TABLE></DEFINITION>
<DEFINITION><FOR>C</FOR><GIVEN>A</GIVEN><GIVEN>B</GIVEN><TABLE>
  0.1 0.9 0.2 0.8 0.3 0.7<!-- a0,
  then a1 -->0.4 0.6
  0.5 0.5 0.6 0.4
</TABLE></DEFINITION>
</NETWORK></BIF>
""",
    "net": """\
net { name = "100% made up"; node_size = (80 40); }
node A { states = ("a0" "a1"); label = "The first (of three);"; }
discrete node B { states = (b0 b1 b2); }
node C { states = ("c0" "c1"); }
potential ( A | ) { data = (0.2 0.8); }
potential ( B ) { data = (0.1 0.3 0.6); experience = 10; }
potential ( C | A B ) {
  data = (((0.1 0.9) (0.2 0.8) (0.3 0.7))  % a0
          ((0.4 0.6) (0.5 0.5) (0.6 0.4)));
}
""",
    "xdsl": """\
<?xml version="1.0" encoding="UTF-8"?>
<smile version="1.0" id="sample"><nodes>
<cpt id="A"><state id="a0"/><state id="a1"/><probabilities>0.2 0.8</probabilities></cpt>
<cpt id="B"><state id="b0"/><state id="b1"/><state id="b2"/><probabilities>0.1 0.3 0.6</probabilities></cpt>
<cpt id="C"><state id="c0"/><state id="c1"/><parents>A B</parents>
<probabilities>0.1 0.9 0.2 0.8 0.3 0.7 0.4 0.6 0.5 0.5 0.6 0.4</probabilities></cpt>
</nodes></smile>
""",
    "uai": """\
BAYES  # child last
3
2 3 2
3
1 0
1 1
3 0 1 2

2 0.2 0.8
3 0.1 0.3 0.6
12
0.1 0.9 0.2 0.8 0.3 0.7
0.4 0.6 0.5 0.5 0.6 0.4
""",
    "fg": """\
# first variable fastest
3

1
0
2
2
0 0.2
1 0.8

1
1
3
3
0 0.1  1 0.3  2 0.6

3
2 0 1
2 2 3
12
0 0.1  1 0.9  2 0.4  3 0.6  4 0.2  5 0.8
6 0.5  7 0.5  8 0.3  9 0.7  10 0.6  11 0.4
""",
}

NOISY = """\
<smile><nodes>
<cpt id="A"><state id="on"/><state id="off"/><probabilities>0.2 0.8</probabilities></cpt>
<cpt id="B"><state id="b0"/><state id="b1"/><state id="b2"/><probabilities>0.1 0.3 0.6</probabilities></cpt>
<noisymax id="N"><state id="high"/><state id="low"/><state id="none"/><parents>A B</parents>
<strengths>0 1 1 2 0</strengths>
<parameters>0.5 0.3 0.2  0 0 1   0.4 0.1 0.5  0.2 0.2 0.6  0 0 1   0.1 0.1 0.8</parameters></noisymax>
<deterministic id="D"><state id="x"/><state id="y"/><parents>A B</parents>
<resultingstates>x x y y y x</resultingstates></deterministic>
</nodes></smile>
"""


def edited(extension, *changes):
    """A sample with each `old, new` pair replaced once."""
    text = TEXTS[extension]
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text
