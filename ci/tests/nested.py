# SPDX-License-Identifier: GPL-2.0-only
"""A test run inside a test, on a tree other than the fully patched one."""

from xml.etree import ElementTree

from rig import suite
from rig.host import run


def run_tests(name, only, **options):
    """Stop at the first failure. Gives the finished process, and its JUnit report."""
    results = suite.results() / name
    options = {"FULL": "", "STOCK": "", "TOPIC": "", "RESULTS": str(results), **options}
    done = run([*suite.command("test", only), "-x", f"--junitxml={results}/junit.xml"],
               check=False, env={f"RIG_{key}": value for key, value in options.items()})
    return done, ElementTree.parse(results / "junit.xml")
