"""Loading against pgmpy's BIF reader, and how each format's time grows with the size of the file."""

import gzip
import importlib.util
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np

import exactfg as fg
from benchmarks.common import best_time, duration, header, network, ratio, row

EXTENSIONS = ["yaml", "json", "bif", "xml", "net", "xdsl", "uai", "fg"]
GROWTH = 8


def against_pgmpy(folder):
    if not importlib.util.find_spec("pgmpy"):
        print("Skipped the comparison: pgmpy is not installed.")
        return
    from pgmpy.readwrite import BIFReader

    def their_load(path):
        return BIFReader(str(path)).get_model()

    # The first call imports more of pgmpy, which is no part of reading a file.
    fg.save(fg.example("asia"), folder / "asia.bif")
    their_load(folder / "asia.bif")
    header("Loading a BIF file", "network", "size", "exactfg", "pgmpy", "speed-up")
    for name in ("alarm", "hepar2", "munin"):
        path = folder / f"{name}.bif"
        path.write_bytes(gzip.decompress(network(name).read_bytes()))
        ours = best_time(partial(fg.load, path), runs=20, seconds=1)
        theirs = best_time(partial(their_load, path), runs=20, seconds=4)
        row(name, size(path), duration(ours), duration(theirs), ratio(theirs / ours))


def random_net(sizes, parents):
    """A net in which each variable depends on those just before it, with rows of random 4-digit decimals."""
    generator, factors = np.random.default_rng(0), []
    names = [f"x{number}" for number in range(len(sizes))]
    for at, count in enumerate(sizes):
        before = slice(max(at - parents, 0), at)
        rows = generator.multinomial(10_000, [1 / count] * count, sizes[before])
        factors.append(fg.Factor([names[at], *names[before]], np.moveaxis(rows, -1, 0) / 10_000))
    states = {name: [f"s{k}" for k in range(count)] for name, count in zip(names, sizes, strict=True)}
    return fg.BayesNet(states, factors)


def growth(title, folder, small, large):
    """A time per byte that stays level, a ratio near 1, is linear growth."""
    header(title, "format", "small", "load", "large", "load", "save", "load time per byte, large / small")
    for extension in EXTENSIONS:
        paths = [folder / f"{name}.{extension}" for name in ("small", "large")]
        fg.save(small, paths[0])
        saving = best_time(partial(fg.save, large, paths[1]), runs=2, seconds=0.5)
        times = [best_time(partial(fg.load, path), runs=3, seconds=1) for path in paths]
        first, second = (time / path.stat().st_size for time, path in zip(times, paths, strict=True))
        cells = size(paths[0]), duration(times[0]), size(paths[1]), duration(times[1]), duration(saving)
        row(f".{extension}", *cells, f"{second / first:.2f}")


def size(path):
    return f"{path.stat().st_size / 1000:,.0f} kB"


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        many = (random_net([3] * count, 2) for count in (400, 400 * GROWTH))
        growth("Files with more tables", folder, *many)
        wide = (random_net([4] * 6 + [count], 6) for count in (4, 4 * GROWTH))
        growth("Files with larger tables", folder, *wide)
        # Last, since pgmpy's many objects would slow every garbage collection above.
        against_pgmpy(folder)


if __name__ == "__main__":
    main()
