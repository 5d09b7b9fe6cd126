# SPDX-License-Identifier: GPL-2.0-only
"""The fixtures. A test that uses `base`, `source` or `boot` runs once for each base."""

import random
import re

import pytest

from rig import build, guest, mutants, series, suite, tree
from rig.cpus import Cpu
from rig.host import option
from rig.source import reference, stock

pytest_plugins = ["selection", "verdicts"]
pytest.register_assert_rewrite("rapl.machine")

SHARED_GUESTS = 6


@pytest.fixture
def base(target):
    return target.base


@pytest.fixture
def source(target):
    """The kernel tree under test: patched, unless the test's id says -stock."""
    if target.stock:
        return stock(target.base)
    if option("MUTANT"):
        return mutants.named(option("MUTANT")).apply(target.base)
    if option("TOPIC"):
        return series.assemble(stock(target.base), option("TOPIC"))
    return tree.patched(target.base)


@pytest.fixture
def mainline():
    """The unpatched mainline tree, for boot(source=...)."""
    return reference()


@pytest.fixture(scope="session")
def shared_guests():
    guests = {}
    yield guests
    for g in guests.values():
        g.close()


@pytest.fixture
def boot(request, source, shared_guests):
    """boot(cpu, **settings) gives a rig.guest.Guest, whose log must stay clean.

    perf=True puts the tree's perf in the guest, and perf=<a source> another one's.
    shared=True reuses a guest that was booted the same way: leave it as you found it.
    modules=[...] puts modules of ci/guest/modules where Guest.insmod() finds them.
    """
    node = request.node
    node.guests = []
    default = "debug" if node.get_closest_marker("stress") else "kernel"

    def start(cpu, *, source=source, perf=False, flavour=default, cmdline="", load=True,
              files=None, modules=(), shared=False, **settings):
        if flavour == "debug":
            # At the usual speed, it would spend most of its time in the timer tick.
            settings.setdefault("icount_shift", 0)
        key = repr((cpu, source, perf, flavour, cmdline, load, files, modules, settings))
        g = shared_guests.pop(key, None) if shared else None
        if not g:
            name = re.sub(r"[^\w.-]+", "_", f"{node.path.stem}.{node.name}")[:150]
            extra = {f"/modules/{m}.ko": build.module(source, flavour, m) for m in modules}
            g = guest.boot(source, Cpu(cpu, settings),
                           suite.results() / "guests" / f"{name}{len(node.guests)}.log", flavour,
                           source if perf is True else perf or None, cmdline, load,
                           {**extra, **(files or {})})
        node.guests.append((g, key if shared else None))
        return g

    yield start
    for g, key in node.guests:
        if key and getattr(node, "clean", False):
            shared_guests[key] = g
        else:
            g.close()
    while len(shared_guests) > SHARED_GUESTS:
        shared_guests.pop(next(iter(shared_guests))).close()


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item):
    """Runs after the test's body, if that passed."""
    for g, _ in getattr(item, "guests", []):
        g.check_log()
    item.clean = True


@pytest.fixture
def rng(request):
    """Random numbers that depend only on SEED= and the test."""
    return random.Random(f"{option('SEED') or 1} {request.node.name}")


@pytest.fixture
def figure(request):
    """figure(name, value) reports a measurement at the end of the run."""
    return lambda name, value: request.node.user_properties.append((name, str(value)))
