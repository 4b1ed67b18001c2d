"""Exact marginals on the standard networks, beside the floats of pyAgrum and pgmpy.

    python -m benchmarks.marginals [medium] [large] [huge] [single] [second] [mpe] [--seeds 101 102 ...]

The model is fresh for each run, so nothing is cached. Planning is timed and loading is not, except in the
column that says so. Every result is read as a sympy number. pyAgrum has the better of one and two threads.
A figure is the geometric mean over the evidence seeds of the best of several runs.
"""

import argparse
import contextlib
import gzip
import logging
import multiprocessing
import pickle
import random
import resource
import tempfile
import warnings
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import exactfg as fg
from benchmarks.common import HUGE, LARGE, MEDIUM, best_time, duration, header, network, ratio, row
from benchmarks.evidence import sampled_leaves


class Peers:
    """One network, as each library holds it."""

    def __init__(self, name):
        import pyagrum

        self.path = network(name)
        self.net = fg.load(self.path)
        self.saved = pickle.dumps(self.net)
        self.folder = tempfile.TemporaryDirectory()
        self.plain = Path(self.folder.name, f"{name}.bif")
        self.plain.write_bytes(gzip.decompress(self.path.read_bytes()))
        self.agrum_net = pyagrum.loadBN(str(self.plain))

    def race(self, ours, theirs):
        """The best times of `ours(net)` and of pyAgrum's `theirs(engine)`. They take turns, as clocks drift."""
        import pyagrum

        def with_threads(threads):
            def run(net):
                engine = pyagrum.LazyPropagation(net)
                engine.setNumberOfThreads(threads)
                return theirs(engine)

            return best_time(run, lambda: pyagrum.BayesNet(self.agrum_net), runs=1)

        rounds = []
        while len(rounds) < 2 or (len(rounds) < 9 and sum(map(sum, rounds)) < 1.5):
            own = best_time(ours, lambda: pickle.loads(self.saved), runs=1)
            rounds.append((own, with_threads(1), with_threads(2)))
        own, *threaded = map(min, zip(*rounds, strict=True))
        return own, min(threaded)

    def pgmpy(self, variables, evidence):
        from pgmpy.inference import VariableElimination

        if not hasattr(self, "pgmpy_net"):
            self.pgmpy_net = fg.to_pgmpy(self.net)

        def run():
            engine = VariableElimination(self.pgmpy_net)
            return [engine.query([name], evidence, show_progress=False) for name in variables]

        return best_time(run, runs=3, seconds=0.5)


def all_marginals(net, evidence):
    return [list(table.values()) for table in fg.marginals(net, evidence=evidence).values()]


def agrum_posteriors(variables, evidence, targets=False):
    def work(engine):
        engine.setEvidence(evidence)
        if targets:
            engine.setTargets(set(variables))
        engine.makeInference()
        return [engine.posterior(name) for name in variables]

    return work


def check_agreement(peers, variables, evidence):
    import pyagrum

    engine = pyagrum.LazyPropagation(peers.agrum_net)
    theirs = agrum_posteriors(variables, evidence)(engine)
    for ours, table in zip(all_marginals(peers.net, evidence), theirs, strict=True):
        assert max(abs(float(a) - b) for a, b in zip(ours, table.tolist(), strict=True)) < 1e-4


def _whole_job(name, seed, memory, results):
    warnings.simplefilter("ignore")

    def job():
        net = fg.load(network(name))
        with fg.budget(memory=memory):
            all_marginals(net, sampled_leaves(net, seed))

    try:
        fg.marginals(fg.example("asia"))
        outcome = best_time(job, runs=1)
    except fg.TooLarge as error:
        outcome = str(error).split(". ")[0]
    status = Path("/proc/self/status")
    lines = status.read_text().split("VmHWM:")[1:] if status.exists() else []
    peak = int(lines[0].split()[0]) if lines else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    results.put((outcome, f"{peak / 1024:,.0f} MB"))


def whole_job(name, seed, memory="3 GB"):
    """The time to load and infer, and the peak memory, in a process of its own."""
    context = multiprocessing.get_context("spawn")
    results = context.SimpleQueue()
    process = context.Process(target=_whole_job, args=(name, seed, memory, results))
    process.start()
    process.join()
    assert process.exitcode == 0
    return results.get()


def marginals_table(title, names, seeds, with_pgmpy):
    import pyagrum

    pgmpy_columns = ["pgmpy", "speed"] * with_pgmpy
    header(
        title,
        "network",
        "exactfg",
        "pyAgrum",
        "speed",
        "worst seed",
        *pgmpy_columns,
        "with loading",
        "speed",
        "peak memory",
    )
    speeds = []
    for name in names:
        peers, times = Peers(name), []
        for seed in seeds:
            evidence = sampled_leaves(peers.net, seed)
            variables = [each for each in peers.net.variables if each not in evidence]
            ours, agrum = peers.race(
                partial(all_marginals, evidence=evidence), agrum_posteriors(variables, evidence)
            )
            times.append((ours, agrum, peers.pgmpy(variables, evidence) if with_pgmpy else 1))
        check_agreement(peers, variables, evidence)
        ours, agrum, pgmpy = map(geometric_mean, zip(*times, strict=True))
        loaded = ours + best_time(lambda peers=peers: fg.load(peers.plain), runs=3)
        agrum_loaded = agrum + best_time(lambda peers=peers: pyagrum.loadBN(str(peers.plain)), runs=3)
        speeds.append((agrum / ours, pgmpy / ours, agrum_loaded / loaded))
        row(
            name,
            duration(ours),
            duration(agrum),
            ratio(agrum / ours),
            ratio(min(theirs / own for own, theirs, _ in times)),
            *[duration(pgmpy), ratio(pgmpy / ours)] * with_pgmpy,
            duration(loaded),
            ratio(agrum_loaded / loaded),
            whole_job(name, max(zip(times, seeds, strict=True))[1])[1],
        )
    agrum, pgmpy, loaded = (f"**{geometric_mean(column):.2f}x**" for column in zip(*speeds, strict=True))
    row("geometric mean", "", "", agrum, "", *["", pgmpy] * with_pgmpy, "", loaded, "")


def huge_table(seeds):
    header("The largest networks, with a budget of 12 GB", "network", "loading and inference", "peak memory")
    for name in HUGE:
        outcome, peak = whole_job(name, seeds[0], "12 GB")
        row(name, outcome if isinstance(outcome, str) else duration(outcome), peak)


def single_table(seeds):
    header("One posterior", "network", "exactfg", "pyAgrum", "pgmpy", "speed beside the faster")
    speeds = []
    for name in MEDIUM + LARGE:
        peers, times = Peers(name), []
        for seed in seeds:
            evidence = sampled_leaves(peers.net, seed)
            asked = random.Random(seed).choice([each for each in peers.net.variables if each not in evidence])
            ours, agrum = peers.race(
                lambda net, x=asked, e=evidence: list(fg.query(net, x, evidence=e).values()),
                agrum_posteriors([asked], evidence, targets=True),
            )
            pgmpy = peers.pgmpy([asked], evidence)
            times.append((ours, agrum, pgmpy, min(agrum, pgmpy) / ours))
        *means, speed = map(geometric_mean, zip(*times, strict=True))
        speeds.append(speed)
        row(name, *map(duration, means), ratio(speed))
    row("geometric mean", "", "", "", f"**{ratio(geometric_mean(speeds))}**")


def second_table(seeds):
    header(
        "A second query, as speed beside the same query on a fresh model",
        "network",
        "same leaves, new states",
        "other leaves",
    )
    speeds = []
    for name in MEDIUM:
        net = fg.load(network(name))
        saved, found = pickle.dumps(net), []
        for seed in seeds:
            first = sampled_leaves(net, seed)

            def used(first=first, saved=saved):
                all_marginals(model := pickle.loads(saved), first)
                return model

            pair = []
            for second in (sampled_leaves(net, seed + 1000, list(first)), sampled_leaves(net, seed + 1000)):
                times = [
                    best_time(lambda model, second=second: all_marginals(model, second), prepare, runs=9)
                    for prepare in (lambda saved=saved: pickle.loads(saved), used)
                ]
                pair.append(times[0] / times[1])
            found.append(pair)
        speeds.append([geometric_mean(column) for column in zip(*found, strict=True)])
        row(name, *(f"{speed:.2f}x" for speed in speeds[-1]))
    row("geometric mean", *(f"**{geometric_mean(column):.2f}x**" for column in zip(*speeds, strict=True)))


def mpe_table(seeds):
    """pyAgrum 3.3's `mpe` raises an error on many networks, so its marginals are a second baseline."""
    import pyagrum

    def agrum_mpe(engine, evidence):
        engine.setEvidence(evidence)
        engine.addAllTargets()
        return engine.mpe()

    header(
        "The best assignment", "network", "exactfg", "pyAgrum `mpe`", "speed", "pyAgrum's marginals", "speed"
    )
    for name in MEDIUM:
        peers, times, mpe_speeds = Peers(name), [], []
        for seed in seeds:
            evidence = sampled_leaves(peers.net, seed)
            ours = partial(fg.most_probable, evidence=evidence)
            variables = [each for each in peers.net.variables if each not in evidence]
            times.append(peers.race(ours, agrum_posteriors(variables, evidence)))
            with contextlib.suppress(pyagrum.GumException):
                mpe_speeds.append(peers.race(ours, partial(agrum_mpe, evidence=evidence)))
        mpe = ["raises", ""]
        if mpe_speeds:
            own, theirs = map(geometric_mean, zip(*mpe_speeds, strict=True))
            mpe = [duration(theirs), ratio(theirs / own)]
        own, theirs = map(geometric_mean, zip(*times, strict=True))
        row(name, duration(own), *mpe, duration(theirs), ratio(theirs / own))


TABLES = {
    "medium": lambda seeds: marginals_table("All marginals: medium networks", MEDIUM, seeds, with_pgmpy=True),
    "large": lambda seeds: marginals_table("All marginals: large networks", LARGE, seeds, with_pgmpy=False),
    "huge": huge_table,
    "single": single_table,
    "second": second_table,
    "mpe": mpe_table,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--seeds", nargs="+", type=int, default=[101, 102, 103, 104, 105])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    for table in arguments.tables:
        TABLES[table](arguments.seeds)
