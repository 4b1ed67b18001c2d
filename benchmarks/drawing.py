"""The time to lay out and write pictures, and to show a model in a notebook."""

import shutil
import tempfile
import warnings
from functools import partial
from pathlib import Path

import networkx as nx

import exactfg as fg
from benchmarks.common import best_time, command_time, duration, header, network, ratio, row

KINDS = ("bayes", "moral", "factor", "junction-tree")


def svg_time(model, kind):
    try:
        time = best_time(lambda: fg.draw(model, kind).svg(), runs=3, seconds=1)
        return f"{duration(time)} ({ratio(time / best_time(lambda: nx.spring_layout(model.dag(), seed=0)))})"
    except fg.TooLarge:
        return "refused"


def main():
    warnings.simplefilter("ignore", fg.Notice)
    header(
        "Layout and SVG, and its time beside networkx's spring layout of the Bayes net",
        "network",
        "variables",
        *KINDS,
        "notebook HTML",
    )
    for name in ("asia", "sachs", "alarm", "hepar2", "andes", "pigs"):
        model = fg.load(network(name))
        times = [svg_time(model, kind) for kind in KINDS]
        row(name, len(model.variables), *times, duration(best_time(model._repr_html_, runs=3)))

    header(
        "exactfg draw voting --root Voting, as a whole process", "output", "time", "beside `exactfg query`"
    )
    bare = command_time("query", "voting", "Z")
    with tempfile.TemporaryDirectory() as folder:
        time = partial(command_time, "draw", "voting", "--root", "Voting", "-o", runs=3)
        for suffix in (".svg", ".pdf") if shutil.which("pdflatex") else (".svg",):
            taken = time(Path(folder, f"voting{suffix}"))
            row(suffix, duration(taken), ratio(taken / bare))


if __name__ == "__main__":
    main()
