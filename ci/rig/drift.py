# SPDX-License-Identifier: GPL-2.0-only
"""The series on newer kernels than its pin, and moving the pin."""

import re
import shutil
import tempfile
from pathlib import Path

from . import bases, build, compilers, conf, debian, fetch, series, source
from .bases import Base
from .host import Error, option, run, shown
from .source import Source


def newest_stable(base: Base) -> tuple[str, Source]:
    """Debian's linux-source package, with Debian's own patches in it."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        debian.download(base.pin.get("stable-suite", base.pin["suite"]),
                        f"linux-source-{base.name}", folder, source=False)
        deb = next(folder.glob("*.deb"))

        def tarball() -> Path:
            run(["dpkg-deb", "-x", deb, folder])
            return folder / f"usr/src/linux-source-{base.name}.tar.xz"

        return deb.stem.removesuffix("_all"), \
            Source.tip(base, source.from_tarball(fetch.sha256(deb), tarball))


def try_series(kernel: Source) -> tuple[Source, list[tuple[str, str]]]:
    """Apply what applies. Return the result, and each patch's name and fate."""
    fates = []
    for entry in series.entries(kernel.base):
        patch = entry.patch
        try:
            before, kernel = kernel, series.apply(kernel, entry.topic, patch)
            fate = "already there" if kernel == before else "applies"
        except Error as error:
            fate = "conflicts: " + str(error).splitlines()[0]
        fates.append((f"{entry.topic}/{entry.path.name}", fate))
    return kernel, fates


def drift(name: str, kernel: Source) -> bool:
    """Report on one kernel. Return whether all is well."""
    patched, fates = try_series(kernel)
    print(f"{kernel.base.name} on {name}", *(f"  {patch}: {fate}" for patch, fate in fates),
          sep="\n", flush=True)
    if any(fate.startswith("conflicts") for _, fate in fates):
        return False
    warnings, = compilers.new_warnings(compilers.GATE, [kernel, patched])
    build.perf(patched)
    print(f"  the patched kernel files and perf compile, with {len(warnings)} new warnings",
          *warnings, sep="\n")
    return not warnings


def command() -> int:
    if option("KERNEL"):
        return not drift(option("KERNEL"), source.stock(bases.one()))
    return not all([drift(*newest_stable(base)) for base in bases.chosen()])


def move_pin(base: Base) -> None:
    """To VERSION= of Debian's source package, or the newest, in SUITE= or the pin's own."""
    suite = option("SUITE") or base.pin["suite"]
    if not re.fullmatch(r"[\w.~+:-]+", suite + option("VERSION")):
        raise Error("SUITE and VERSION must be Debian's, such as trixie and 6.12.107-1")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        debian.download(suite, f"linux={option('VERSION')}".rstrip("="), folder)
        tarball = next(folder.glob("*.orig.tar.xz"))
        package = next(folder.glob("*.dsc")).stem.replace("_", "=")
        version = tarball.name.removeprefix("linux_").removesuffix(".orig.tar.xz")
        if not f"{version}.".startswith(f"{base.name}."):
            raise Error(f"{package} in {suite} is not a {base.name} kernel")
        sha256 = fetch.sha256(tarball)
        kept = fetch.verified(sha256, lambda into: Path(shutil.move(tarball, into)))
    series.assemble(Source.tip(base, source.from_tarball(sha256, lambda: kept)))

    pin = base.folder / "pin"
    text = conf.text(pin)
    for key, value in dict(version=version, package=package, suite=suite, sha256=sha256).items():
        text = re.sub(rf"(?m)^(\s*{key}\s*=\s*)\S+", rf"\g<1>{value}", text)
    pin.write_text(text)
    print(f"{shown(pin)} is now {package}; the series applies. Next: make test BASE={base.name}")
