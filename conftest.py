"""Settings that the tests and the examples in docstrings share."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import exactfg

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _package_in_examples(doctest_namespace):
    doctest_namespace["fg"] = exactfg


@pytest.fixture(scope="session")
def corpus():
    """The folder of third-party networks, format samples and cases."""
    if "EXACTFG_CORPUS" not in os.environ:
        pytest.skip("EXACTFG_CORPUS is not set to the folder of third-party model files")
    return Path(os.environ["EXACTFG_CORPUS"])
