"""Pictures of models and results, and users' names as LaTeX."""

from exactfg.drawing.charts import bar_chart, trellis
from exactfg.drawing.choose import draw
from exactfg.drawing.graphs import bayes_net, factor_graph, junction_tree, markov_net
from exactfg.drawing.picture import Picture

__all__ = [
    "Picture",
    "bar_chart",
    "bayes_net",
    "draw",
    "factor_graph",
    "junction_tree",
    "markov_net",
    "trellis",
]
