# SPDX-License-Identifier: GPL-2.0-only
"""Kernels and perf, through kbuild.

Each base has work folders in the cache, which are built incrementally. What comes out is kept
under a hash of what went in, so that going back to any earlier state costs nothing.
"""

import contextlib
import functools
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import conf
from .bases import Base
from .host import CACHE, CI, JOBS, ROOT, Args, cached, digest, lock, run, step
from .source import Source
from .tools import ccache


@dataclass(frozen=True)
class Flavour:
    """A kernel: tinyconfig and then `configs`, built in the work folder `folder`."""
    folder: str
    configs: Sequence[Path]
    make_options: Sequence[str] = ()


KUNIT_CONFIG = ROOT / "kunit/.kunitconfig"
KERNEL_CONFIG = CI / "config/kernel.config"
# Sanitizing the other checkers, which run at every lock and allocation, would halve the speed.
UNSANITIZED = [f"{sanitizer}_SANITIZE_{name}.o=n" for sanitizer in ("KASAN", "UBSAN")
               for name in "lockdep spinlock_debug trace_preemptirq kmemleak debugobjects "
               "unwind_frame stacktrace extable kallsyms".split()]
FLAVOURS = {
    "kernel": Flavour("kernel", [KUNIT_CONFIG, KERNEL_CONFIG]),
    # Building the drivers in changes so few objects that it can share a folder.
    "builtin": Flavour("kernel", [KERNEL_CONFIG, KUNIT_CONFIG]),
    "debug": Flavour("debug", [KUNIT_CONFIG, KERNEL_CONFIG, CI / "config/debug.config"],
                     UNSANITIZED),
    "kabi": Flavour("kabi", [KUNIT_CONFIG, KERNEL_CONFIG, CI / "config/kabi.config"]),
}
COMPILERS = ["CC=ccache gcc", "HOSTCC=ccache gcc"]
# The same code, a tenth sooner, without the warnings that must know what came from a macro.
# The per-patch check does not use this.
QUICK = ("KCFLAGS=-ftrack-macro-expansion=0 -Wno-address -Wno-tautological-compare "
         "-Wno-misleading-indentation")
PERF_OPTIONS = [f"PYTHON={sys.executable}", "JEVENTS_ARCH=x86", *(
    f"NO_{name}=1" for name in
    "LIBPYTHON LIBPERL SLANG GTK2 JVMTI LIBBPF LIBUNWIND DWARF LIBDW LIBDW_DWARF_UNWIND LIBBFD "
    "LIBLLVM LIBNUMA LIBAUDIT LIBCRYPTO LIBCAP LIBBABELTRACE BABELTRACE2 LIBDEBUGINFOD LIBPFM4 "
    "LIBZSTD LZMA CAPSTONE DEMANGLE SDT RUST SHELLCHECK PERF_READ_VDSO32 "
    "PERF_READ_VDSOX32".split())]


@dataclass(frozen=True)
class Work:
    """A checkout in `src`, with room for object folders beside it."""
    top: Path

    @property
    def src(self) -> Path:
        return self.top / "src"

    @property
    def obj(self) -> Path:
        return self.top / "obj"

    @property
    def env(self) -> dict[str, str]:
        return {**ccache(self.top), "GIT_CEILING_DIRECTORIES": str(self.top),
                "KBUILD_BUILD_TIMESTAMP": "@0", "KBUILD_BUILD_VERSION": "1",
                "KBUILD_BUILD_USER": "rig", "KBUILD_BUILD_HOST": "rig"}

    def kbuild(self, *args: str, obj: Path | None = None) -> Args:
        return ["make", "-C", self.src, f"O={obj or self.obj}", f"-j{JOBS}", "ARCH=x86_64",
                *COMPILERS, *args]

    def perf(self, *args: str, obj: Path | None = None) -> Args:
        (obj or self.obj).mkdir(exist_ok=True)
        return ["make", "-C", self.src / "tools/perf", "-f", "Makefile.perf", f"-j{JOBS}",
                f"O={obj or self.obj}", "CC=ccache gcc", *PERF_OPTIONS, *args]

    def git(self, source: Source, *args: str) -> None:
        # A cache that was copied has new inodes and ctimes, which must not cost a whole rebuild.
        source.repo("-c", "core.checkStat=minimal", "-c", "core.trustCtime=false",
                    f"--work-tree={self.src}", *args, env={"GIT_INDEX_FILE": f"{self.top}/index"})

    def checkout(self, source: Source) -> None:
        """Touch only the files that differ."""
        self.src.mkdir(parents=True, exist_ok=True)
        (self.top / "index.lock").unlink(missing_ok=True)
        sparse = source.repo.path / "info/sparse-checkout"
        wanted = conf.text(CI / "config/sparse-checkout")
        if not sparse.exists() or sparse.read_text() != wanted:
            sparse.write_text(wanted)
        # An interrupted checkout leaves files that the index does not know: --reset covers them.
        self.git(source, "-c", "core.sparseCheckout=true", "read-tree", "--reset", "-u",
                 source.commit)

    def take(self, source: Source, paths: Sequence[str]) -> None:
        """Like checkout(), but quicker, when only `paths` can differ."""
        self.git(source, "restore", f"--source={source.commit}", "--staged", "--worktree", "--",
                 *paths)

    def configure(self, wanted: str, *args: str, obj: Path | None = None) -> None:
        """tinyconfig plus `wanted`. The configuration is replaced only if it differs."""
        obj = obj or self.obj
        obj.mkdir(exist_ok=True)
        tiny = [self.src / "kernel/configs/tiny.config", self.src / "arch/x86/configs/tiny.config"]
        seed = obj / "seed.config"
        draft = obj / "draft.config"
        seed.write_text(merge("CONFIG_EXPERT=y", *map(conf.text, tiny), wanted))
        run(self.kbuild(*args, f"KCONFIG_CONFIG={draft}", f"KCONFIG_ALLCONFIG={seed}",
                        "allnoconfig", obj=obj), env=self.env)
        config = obj / ".config"
        if not config.exists() or config.read_text() != draft.read_text():
            shutil.copy(draft, config)


def merge(*fragments: str) -> str:
    """Kconfig fragments as one, the last setting of each name winning."""
    found = re.finditer(r"^(?:# )?(CONFIG_\w+)(?:=.*| is not set)$", "\n".join(fragments), re.M)
    return "".join(f"{line}\n" for line in {match[1]: match[0] for match in found}.values())


def fragment(base: Base, flavour: str) -> str:
    return merge(*map(conf.text, FLAVOURS[flavour].configs), *base.pin.get("config", "").split())


@contextlib.contextmanager
def work(source: Source, name: str) -> Iterator[Work]:
    """Lock the base's work folder `name`, with `source` checked out in it."""
    folder = Work(CACHE / "work" / source.base.name / name)
    with lock(folder.top):
        folder.checkout(source)
        yield folder


@functools.cache
def compiler() -> str:
    return run(["gcc", "--version"]).stdout


def inputs(source: Source, unused: str, *tree: str) -> str:
    listing = source.repo("ls-tree", source.commit, *tree).splitlines()
    return "\n".join(line for line in listing if not re.search(unused, line))


@contextlib.contextmanager
def built(source: Source, flavour: str) -> Iterator[Work]:
    """The work folder, with this kernel built in it."""
    with work(source, FLAVOURS[flavour].folder) as w:
        w.configure(fragment(source.base, flavour))
        step(f"build {source.base.name} {flavour}",
             w.kbuild(QUICK, *FLAVOURS[flavour].make_options, "bzImage", "modules"), env=w.env)
        yield w


@functools.cache
def kernel_key(source: Source, flavour: str) -> str:
    return digest(inputs(source, r"\t(tools|Documentation|MAINTAINERS)$"),
                  fragment(source.base, flavour), *FLAVOURS[flavour].make_options, compiler())


def kernel(source: Source, flavour: str = "kernel") -> Path:
    """A folder with bzImage, config, Module.symvers and the modules."""
    def make(out: Path) -> None:
        with built(source, flavour) as w:
            modules = (w.obj / "modules.order").read_text().split()
            for name in ["arch/x86/boot/bzImage", "Module.symvers", *modules]:
                shutil.copy(w.obj / re.sub(r"\.o$", ".ko", name), out)
            shutil.copy(w.obj / ".config", out / "config")

    return cached("kernel", kernel_key(source, flavour), make)


def module(source: Source, flavour: str, name: str) -> Path:
    """A module of ci/guest/modules, for this kernel."""
    code = CI / "guest/modules" / f"{name}.c"

    def make(out: Path) -> None:
        shutil.copy(code, out)
        (out / "Kbuild").write_text(f"obj-m := {name}.o\n")
        with built(source, flavour) as w:
            step(f"build {name}.ko", w.kbuild(f"M={out}", "modules"), env=w.env)

    return cached("module", digest(kernel_key(source, flavour), code), make) / f"{name}.ko"


@functools.cache
def perf(source: Source) -> Path:
    """The perf binary."""
    options = source.base.pin.get("perf-options", "").split()

    def make(out: Path) -> None:
        with work(source, "perf") as w:
            step(f"build {source.base.name} perf", w.perf(*options, "all"),
                 ["strip", "-g", "-o", out / "perf", w.obj / "perf"], env=w.env)

    key = inputs(source, r"\ttools/(testing|perf/Documentation|perf/tests/shell)/", "-r", "tools")
    return cached("perf", digest(key, *PERF_OPTIONS, *options, compiler()), make) / "perf"
