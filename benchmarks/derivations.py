"""Write-ups of small and large models: `python -m benchmarks.derivations`."""

import shutil
import tempfile
import warnings
from pathlib import Path

import exactfg as fg
from benchmarks.common import best_time, command_time, duration, header, network, row

POSTAL = "P(Voting | Favorite=Trump)"


def cases():
    """A name, and a way to make its write-up from the model."""
    voting, asia, alarm = fg.example("voting"), fg.example("asia"), fg.load(network("alarm"))
    pathfinder, symbolic = fg.load(network("pathfinder")), fg.vary(voting, "P(COVID=Positive)")
    hmm = fg.HMM(
        ["rain", "sun"], ["yes", "no"], [0.5, 0.5], [[0.7, 0.3], [0.4, 0.6]], [[0.9, 0.1], [0.2, 0.8]]
    )
    return {
        "voting, sum-product": lambda: fg.write_up(voting, POSTAL),
        "voting, symbolic": lambda: fg.write_up(symbolic, POSTAL),
        "asia, junction tree": lambda: fg.write_up(asia, "P(lung | xray=yes, dysp=yes)"),
        "alarm, junction tree": lambda: fg.write_up(alarm, "P(LVFAILURE | HRBP=HIGH, BP=LOW)"),
        "pathfinder, junction tree": lambda: fg.write_up(pathfinder, "P(Fault)"),
        "HMM of 1,000 steps, Viterbi": lambda: fg.explain(fg.viterbi(hmm, ["yes", "no"] * 500)),
    }


def main():
    warnings.simplefilter("ignore", fg.Notice)
    header("Write-ups", "model", "steps", "derive", "LaTeX", "HTML", "size of the LaTeX", "PDF")
    for name, make in cases().items():
        document = make()
        times = [
            duration(best_time(work, runs=3, seconds=2)) for work in (make, document.latex, document.html)
        ]
        pdf = duration(best_time(document.pdf, runs=1)) if shutil.which("pdflatex") else "no pdflatex"
        row(name, f"{document.steps:,}", *times, f"{len(document.latex()) / 1000:,.0f} kB", pdf)
    header("The explain command, from start to exit", "output", "time")
    with tempfile.TemporaryDirectory() as folder:
        for file in ("solution.tex", "solution.html"):
            row(file, duration(command_time("explain", "voting", POSTAL, "-o", Path(folder, file), runs=3)))


if __name__ == "__main__":
    main()
