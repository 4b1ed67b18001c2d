"""What the benchmarks share: the corpus, timing, and the table that they print."""

import compileall
import gc
import os
import subprocess
import sys
import time
from pathlib import Path

MEDIUM = "asia sachs alarm insurance hailfinder hepar2 win95pts pathfinder andes pigs water".split()  # noqa: SIM905
LARGE = ["mildew", "barley", "munin", "munin2", "munin3", "munin4"]
HUGE = ["link", "diabetes", "munin1"]


def network(name):
    """The path of one of the standard networks."""
    if "EXACTFG_CORPUS" not in os.environ:
        sys.exit("Skipped: set EXACTFG_CORPUS to the folder that holds networks/.")
    return Path(os.environ["EXACTFG_CORPUS"], "networks", f"{name}.bif.gz")


def best_time(work, prepare=None, runs=5, seconds=3.0):
    """The best time of `work(prepare())` in up to `runs` runs, which stop once they have taken `seconds`."""
    times = []
    while len(times) < runs and sum(times) < seconds:
        arguments = [prepare()] if prepare else []
        gc.collect()
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def command_time(*arguments, runs=5):
    """The best time of `exactfg ARGUMENTS` as a whole process."""
    # An installed package has its bytecode, as the libraries that it is compared with do.
    compileall.compile_dir(Path(__file__).parent.parent / "exactfg", quiet=1)
    return process_time("-m", "exactfg", *arguments, runs=runs)


def process_time(*arguments, runs=5):
    """The best time of `python ARGUMENTS`."""
    command = [sys.executable, *map(str, arguments)]
    return best_time(lambda: subprocess.run(command, check=True, capture_output=True), runs=runs, seconds=10)


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def ratio(value):
    return f"{value:,.0f}x" if value >= 100 else f"{value:.2g}x" if value < 1 else f"{value:.1f}x"


def header(title, *columns):
    """Start a Markdown table."""
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
