"""HMM likelihood and Viterbi, and a linear-chain CRF, beside the plain recursions.

Run it with `python -m benchmarks.sequences`. Every answer is checked against its baseline's.
"""

import random
import sys
import tempfile
import time
from collections import defaultdict
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path

import sympy

import exactfg as fg
from benchmarks.common import best_time, command_time, duration, header, ratio, row

# Li Hang, Statistical Learning Methods, exercise 10.1.
INITIAL = ["0.2", "0.4", "0.4"]
TRANSITION = [["0.5", "0.2", "0.3"], ["0.3", "0.5", "0.2"], ["0.2", "0.3", "0.5"]]
EMISSION = [["0.5", "0.5"], ["0.4", "0.6"], ["0.7", "0.3"]]
OUTPUTS = ["r", "w"]
WORDS = ["the", "dogs", "cats", "bark", "chase"]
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

    header(
        "A linear-chain CRF with 3 labels", "question", "words", "recursion on sympy expressions", *COLUMNS
    )
    for name, head, combine, ours in (
        ("Z(x)", "Z", expanded_sum, lambda x: fg.partition(crf.given(x))),
        ("decoding", "MPE", max, lambda x: fg.viterbi(crf, x).weight),
    ):
        for length in (10, 30):
            x = random.Random(length).choices(WORDS, k=length)
            emissions = [potentials(f"emission({{}}, {word})") for word in x]
            emissions[-1] = [a * b for a, b in zip(emissions[-1], potentials("end({})"), strict=True)]
            transition = [potentials(f"transition({y}, {{}})") for y in labels]
            compare(
                [name, length],
                partial(uncached, ours, x),
                partial(uncached, recursion, potentials("start({})"), transition, emissions, combine),
                ["query", "tagging", f"{head}(observe({','.join(x)}))"],
            )


def gradient_rows():
    crf = fg.example("tagging")
    header(
        f"The gradient of a CRF's log-likelihood, for {len(crf.weights)} features",
        *("words", "recursion on sympy expressions", "`log_likelihood_gradient`", "speed"),
    )
    for length in (3, 30):
        choose = random.Random(length).choices
        x, y = choose(WORDS, k=length), choose(crf.labels, k=length)
        ours = best_time(partial(uncached, fg.log_likelihood_gradient, crf, x, y), runs=3, seconds=2)
        found = []
        plain = best_time(
            lambda x=x, found=found: found.append(uncached(feature_masses, crf, x)), runs=3, seconds=1
        )
        (total, masses), gradient = found[0], fg.log_likelihood_gradient(crf, x, y)
        for name, value in gradient.items():
            if abs((gradient.observed[name] - masses[name] / total - value).evalf(30, maxn=40)) > 1e-25:
                sys.exit(f"The gradients differ for {name} at {length} words.")
        row(length, duration(plain), duration(ours), ratio(plain / ours))
    print(
        "\nThe baseline leaves each numerator as an unexpanded sum of products, which exactfg multiplies out."
    )


def feature_masses(crf, x):
    """Z(x), and Z(x) E[F_k | x] for each feature, by the forward and backward recursions."""
    labels, weights, last = crf.labels, crf.weights, len(x) - 1

    def at(t, y):
        return [f"emission({y}, {x[t]})", *[f"start({y})"] * (t == 0), *[f"end({y})"] * (t == last)]

    def move(t, y, z):
        return [f"transition({y}, {z})", *at(t, z)]

    def psi(names):
        return sympy.exp(sum(weights.get(name, 0) for name in names))

    alpha, beta = [{y: psi(at(0, y)) for y in labels}], [dict.fromkeys(labels, 1)]
    for t in range(1, last + 1):
        alpha.append({z: expanded_sum(alpha[-1][y] * psi(move(t, y, z)) for y in labels) for z in labels})
    for t in range(last, 0, -1):
        beta.insert(0, {y: expanded_sum(psi(move(t, y, z)) * beta[0][z] for z in labels) for y in labels})
    terms = defaultdict(list)
    for y in labels:
        for name in at(0, y):
            terms[name].append(alpha[0][y] * beta[0][y])
        for t, z in product(range(1, last + 1), labels):
            for name in move(t, y, z):
                terms[name].append(alpha[t - 1][y] * psi(move(t, y, z)) * beta[t][z])
    return expanded_sum(alpha[-1].values()), {name: sympy.Add(*terms[name]) for name in weights}


def expanded_sum(terms):
    return sympy.expand(sympy.Add(*terms))


def uncached(work, *arguments):
    """sympy would otherwise answer a repeated run from its cache."""
    sympy.core.cache.clear_cache()
    return work(*arguments)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        hmm_rows(Path(scratch))
    crf_rows()
    gradient_rows()
