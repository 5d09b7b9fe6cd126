# SPDX-License-Identifier: GPL-2.0-only
"""Which tests run, on which bases, and which of them must fail there."""

import functools
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

import pytest
from xdist.scheduler import LoadScopeScheduling

from rig import bases, conf, series
from rig.guest import GuestError
from rig.host import Error, flag


@dataclass(frozen=True)
class Target:
    base: bases.Base
    stock: bool

    def __str__(self):
        return self.base.name + "-stock" * self.stock


def pytest_addoption(parser):
    parser.addoption("--suite", default="test")


def pytest_generate_tests(metafunc):
    if "target" not in metafunc.fixturenames:
        return
    mark = metafunc.definition.get_closest_marker
    kinds = [flag("STOCK")]
    if flag("FULL") and not (flag("STOCK") or mark("stress") or mark("bench")):
        kinds.append(True)
    metafunc.parametrize("target", [Target(base, stock) for base in bases.chosen()
                                    for stock in kinds], ids=str)


def target_of(item):
    return item.callspec.params.get("target") if hasattr(item, "callspec") else None


def fits(item, target):
    mark = item.get_closest_marker
    base = target.base
    if target.stock and (mark("patched_only") or "source" not in item.fixturenames):
        return False
    if mark("lts" if base.mainline else "mainline") or (mark("one_base") and base != bases.one()):
        return False
    return all(set(m.args) <= set(base.features) for m in item.iter_markers("needs")) and \
        all(set(m.args) & set(series.topics(base)) for m in item.iter_markers("topic"))


def in_suite(item, suite):
    mark = item.get_closest_marker
    if stress := mark("stress"):
        if not stress.kwargs.get("short"):
            return suite == "stress"
        return suite == "test" and target_of(item) == Target(bases.Base(bases.DEFAULT), False)
    if suite in ("bench", "stress", "mutants"):
        return mark(suite)
    if mark("bench"):
        return False
    if (mark("full") or mark("mutants")) and not flag("FULL"):
        return False
    return suite == "test" or mark("check")


@functools.cache
def known_failures(folder):
    """Lines of 'targets test reason'. Targets are separated by commas; both may have * in them."""
    rows = []
    path = folder / "known-failures"
    for where, line in conf.lines(path) if path.exists() else []:
        row = line.split(maxsplit=2)
        if len(row) < 3:
            raise pytest.UsageError(f"{where}: expected 'targets test reason'")
        rows.append(row)
    return rows


def known_failure(item, target):
    """The test's name is matched bare, and with its parameters after a colon."""
    params = item.callspec.id.replace(str(target), "", 1).strip("-")
    for targets, test, reason in known_failures(item.path.parent):
        if any(fnmatchcase(str(target), pattern) for pattern in targets.split(",")) and \
                any(fnmatchcase(item.originalname + end, test) for end in ("", f":{params}")):
            return reason
    return None


def share(nodeid):
    """A test file on one kernel. Neighbours differ in their base, whose builds have one lock."""
    path, _, name = nodeid.partition("::")
    return path, "".join(re.findall(r"(?<=[\[-])\d+\.\d+(?:-stock)?", name)[:1])


class Scheduler(LoadScopeScheduling):
    """A worker takes a whole share, so that its tests can use the same guests."""

    def _split_scope(self, nodeid):
        return " ".join(share(nodeid))


def pytest_xdist_make_scheduler(config, log):
    return Scheduler(config, log)


def pytest_collection_modifyitems(config, items):
    try:
        items[:] = [item for item in items if in_suite(item, config.option.suite) and
                    (not target_of(item) or fits(item, target_of(item)))]
    except Error as error:
        raise pytest.UsageError(error) from None
    # Checks first, and last what takes a work folder far from the patched tree.
    items.sort(key=lambda item: (not item.get_closest_marker("check"),
                                 item.path.stem in ("test_topics", "test_mutants"),
                                 share(item.nodeid)))
    for item in items:
        if target_of(item) and (reason := known_failure(item, target_of(item))):
            # A build that breaks is not the failure that was meant.
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True, raises=(
                AssertionError, OSError, GuestError, pytest.fail.Exception)))
