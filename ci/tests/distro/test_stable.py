# SPDX-License-Identifier: GPL-2.0-only
"""kABI, drift, and the manual's steps for Debian's source package."""

import re

import pytest

from rig import bases, debian, drift, export, host, kabi, series, tree
from rig.host import ROOT, run, step
from rig.source import Source, from_path, stock

pytestmark = pytest.mark.full


@pytest.mark.lts
def test_kabi_is_kept(base, figure):
    assert kabi.breaks(stock(base), tree.patched(base)) == []
    figure("exported symbols compared", len(kabi.symbols(stock(base))))


def test_kabi_catches_a_new_member_in_struct_pmu():
    before = stock(bases.one())
    path = "include/linux/perf_event.h"
    after = series.edit(before, path, before.read(path).replace("\nstruct pmu {\n",
                                                                "\nstruct pmu { int planted;\n"))
    assert any(line.startswith("perf_pmu_register: ") for line in kabi.breaks(before, after))


def test_drift(base):
    assert drift.drift(*drift.newest_stable(base))


def test_debian_source_package_takes_the_export(tmp_path, monkeypatch):
    """The export is made against the package's own tree, as with KERNEL=."""
    base = bases.one()
    page = (ROOT / "MAINTAINERS-notes/distributions.md").read_text()
    steps = re.search(r"(?s)## Debian's kernel package.*?```sh\n(.*?)```", page)[1]
    linux = tmp_path / "linux"
    debian.download(base.pin["suite"], base.pin["package"], tmp_path)
    step("unpack Debian's source package", ["dpkg-source", "-x", *tmp_path.glob("*.dsc"), linux])
    monkeypatch.setattr(host, "CACHE", tmp_path / "cache")
    patches = export.export(Source.tip(base, from_path(linux)), tmp_path / "export")
    run(["sh", "-ec", steps], cwd=linux, env={"EXPORT": str(tmp_path / "export")})
    assert (linux / ".pc/applied-patches").read_text().endswith(f"{patches[-1].name}\n")
    assert "power_core" in (linux / "arch/x86/events/rapl.c").read_text()
    run(["rm", "-r", linux, tmp_path / "cache"])
