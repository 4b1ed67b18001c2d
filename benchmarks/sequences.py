"""HMM likelihood and Viterbi, and a linear-chain CRF, beside the plain recursions.

Run it with `python -m benchmarks.sequences`. Every answer is checked against its baseline's.
"""

import random
import sys
import tempfile
import time
from fractions import Fraction
from functools import partial
from pathlib import Path

import sympy

import exactfg as fg
from benchmarks.common import best_time, command_time, duration, header, ratio, row

# Li Hang, Statistical Learning Methods, exercise 10.1.
INITIAL = ["0.2", "0.4", "0.4"]
TRANSITION = [["0.5", "0.2", "0.3"], ["0.3", "0.5", "0.2"], ["0.2", "0.3", "0.5"]]
EMISSION = [["0.5", "0.5"], ["0.4", "0.6"], ["0.7", "0.3"]]
OUTPUTS = ["r", "w"]
PATIENCE = 15
"""Seconds after which a baseline is stopped."""


def recursion(first, transition, emissions, combine):
    """The last row of the forward (`sum`) or Viterbi (`max`) trellis, combined. None if it takes too long."""
    deadline, states = time.perf_counter() + PATIENCE, range(len(first))
    trellis = [first[j] * emissions[0][j] for j in states]
    for emission in emissions[1:]:
        trellis = [combine(trellis[i] * transition[i][j] for i in states) * emission[j] for j in states]
        if time.perf_counter() > deadline:
            return None
    return combine(trellis)


def compare(cells, ours, baseline, command):
    """Print one row. `ours` and `baseline` return the same exact number."""
    answers, theirs = [], []
    python = best_time(lambda: answers.append(ours()), runs=3, seconds=2)
    plain = best_time(lambda: theirs.append(baseline()), runs=3, seconds=1)
    if theirs[0] is not None and sympy.expand(answers[0] - theirs[0]) != 0:
        sys.exit(f"The answers differ for {cells}.")
    over = "> " * (theirs[0] is None)
    times = [python, command_time(*command, runs=2)]
    row(
        *cells,
        over + duration(plain),
        *(t for each in times for t in (duration(each), over + ratio(plain / each))),
    )


COLUMNS = "Python", "speed", "command line", "speed"


def hmm_rows(folder):
    hmm, path = fg.HMM([1, 2, 3], OUTPUTS, INITIAL, TRANSITION, EMISSION), folder / "boxes.yaml"
    fg.save(hmm, path)
    first, *transition = ([Fraction(entry) for entry in line] for line in [INITIAL, *TRANSITION])
    emits = {output: [Fraction(line[k]) for line in EMISSION] for k, output in enumerate(OUTPUTS)}
    header("An HMM with 3 states and 2 outputs", "question", "steps", "recursion on `Fraction`", *COLUMNS)
    for name, head, combine, ours in (
        ("likelihood", "Z", sum, lambda seen: fg.forward_backward(hmm, seen).likelihood),
        ("Viterbi", "MPE", max, lambda seen: fg.viterbi(hmm, seen).weight),
    ):
        for steps in (100, 1_000, 10_000):
            seen = random.Random(steps).choices(OUTPUTS, k=steps)
            compare(
                [name, f"{steps:,}"],
                partial(ours, seen),
                partial(recursion, first, transition, [emits[output] for output in seen], combine),
                ["query", path, f"{head}(observe({','.join(seen)}))"],
            )
    print(
        "\nSpeed is the baseline's time over exactfg's. The command line's time includes starting Python and"
        " printing. For Viterbi the baseline finds only the best weight, and exactfg the path too."
    )


def crf_rows():
    crf = fg.example("tagging")
    labels, weights = crf.labels, crf.weights

    def potentials(name):
        return [sympy.exp(weights.get(name.format(y), 0)) for y in labels]

    def expanded_sum(terms):
        return sympy.expand(sympy.Add(*terms))

    header(
        "A linear-chain CRF with 3 labels", "question", "words", "recursion on sympy expressions", *COLUMNS
    )
    for name, head, combine, ours in (
        ("Z(x)", "Z", expanded_sum, lambda x: fg.partition(crf.given(x))),
        ("decoding", "MPE", max, lambda x: fg.viterbi(crf, x).weight),
    ):
        for length in (10, 30):
            x = random.Random(length).choices(["the", "dogs", "cats", "bark", "chase"], k=length)
            emissions = [potentials(f"emission({{}}, {word})") for word in x]
            emissions[-1] = [a * b for a, b in zip(emissions[-1], potentials("end({})"), strict=True)]
            transition = [potentials(f"transition({y}, {{}})") for y in labels]
            compare(
                [name, length],
                partial(uncached, ours, x),
                partial(uncached, recursion, potentials("start({})"), transition, emissions, combine),
                ["query", "tagging", f"{head}(observe({','.join(x)}))"],
            )


def uncached(work, *arguments):
    """sympy would otherwise answer a repeated run from its cache."""
    sympy.core.cache.clear_cache()
    return work(*arguments)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        hmm_rows(Path(scratch))
    crf_rows()
