# SPDX-License-Identifier: GPL-2.0-only
"""Running the tests in ci/tests with pytest."""

import os
import subprocess
import sys
from pathlib import Path

from . import bases, conf
from .bases import Base
from .host import BUILD, CI, JOBS, option, remove


def results() -> Path:
    """Where this run's reports and guest logs go."""
    return Path(os.environ.get("RIG_RESULTS") or BUILD / "results")


def command(suite: str, only: str) -> list[str]:
    return [sys.executable, "-m", "pytest", "-c", str(CI / "tests/pytest.ini"), str(CI / "tests"),
            f"--suite={suite}", f"--junitxml={results()}/junit.xml",
            "-k", only]


def topic_tests(base: Base, topic: str) -> str:
    """The tests that pass with this topic alone, or '' if they are not listed."""
    return conf.settings(CI / "tests/topic-tests").get(f"{base.name}/{topic}", "")


def run(suite: str) -> int:
    only = option("ONLY")
    if suite == "test" and not only:
        only = topic_tests(bases.one(), option("TOPIC"))
    os.environ.pop("RIG_RESULTS", None)
    remove(results())
    # Workers take seconds to start, which a narrow run does not earn back.
    workers = [] if only else ["-n", str(JOBS)]
    return subprocess.call([*command(suite, only), *workers])
