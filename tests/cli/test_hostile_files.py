"""Files that ask for unbounded work are refused by the command line, under its default limits and a 4 GB cap."""

import gzip
import json
import subprocess
import sys
from itertools import combinations

import pytest

from tests.formats.test_bad_input import PAST_A_LIMIT, edited

# One process runs them all, since it takes longer to start than to refuse one.
RUNNER = """
import json, resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))
from click.testing import CliRunner
from exactfg.cli.main import main
for path in sys.argv[1:]:
    start = time.process_time()
    result = CliRunner().invoke(main, ["marginals", path], catch_exceptions=False)
    print(json.dumps([result.exit_code, result.stderr, time.process_time() - start]))
"""


def complete_graph(size):
    pairs = [f"2 {a} {b}" for a, b in combinations(range(size), 2)]
    return "\n".join([f"MARKOV {size}", "2 " * size, str(len(pairs)), *pairs, *["4 2 1 1 2"] * len(pairs)])


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory needs Linux.")
def test_each_is_refused_within_seconds_with_exit_status_2(tmp_path):
    files = PAST_A_LIMIT | {
        "exponent": ("yaml", edited("yaml", "0.9", "1e999999999")),
        "five gigabytes": ("bif.gz", gzip.compress(b" " * 2**20) * 5000),
        "complete graph": ("uai", complete_graph(60)),
    }
    paths = [tmp_path / f"{what}.{extension}" for what, (extension, _) in files.items()]
    for path, (_, content) in zip(paths, files.values(), strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    run = subprocess.run(
        [sys.executable, "-c", RUNNER, *paths], capture_output=True, text=True, check=True, timeout=120
    )
    for what, (status, message, seconds) in zip(files, map(json.loads, run.stdout.splitlines()), strict=True):
        assert status == 2, what
        assert "limit" in message or "more than" in message, what
        assert seconds < 5, what
