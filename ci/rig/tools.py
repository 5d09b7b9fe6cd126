# SPDX-License-Identifier: GPL-2.0-only
"""Programs that are built for the rig itself: QEMU, sparse, the model and guest programs."""

import functools
import shutil
from pathlib import Path

from . import conf, fetch
from .host import CACHE, CI, JOBS, cached, digest, lock, remove, run, step

QEMU_OPTIONS = ["--target-list=x86_64-softmmu", "--without-default-features", "--enable-tcg",
                "--without-default-devices", "--with-devices-x86_64=rig",
                "--enable-fdt=system", "--enable-trace-backends=nop", "--extra-cflags=-O1",
                "--disable-debug-info", "--disable-werror", "--with-git-submodules=ignore",
                "--meson=meson", "--cc=ccache gcc"]
QEMU_DEVICES = "CONFIG_I440FX=y\nCONFIG_GENERIC_LOADER=y\n"
CFLAGS = ["-O2", "-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror", f"-I{CI}/model"]


def ccache(top: Path) -> dict[str, str]:
    """An environment in which the same source hits the cache wherever `top` is."""
    return {"CCACHE_DIR": str(CACHE / "ccache"), "CCACHE_BASEDIR": str(top),
            "CCACHE_DEPEND": "1", "CCACHE_NOHASHDIR": "1",
            "CCACHE_SLOPPINESS": "include_file_mtime,include_file_ctime"}


def unpack(tarball: Path, into: Path) -> list[str | Path]:
    return ["tar", "-xf", tarball, "-C", into, "--strip-components=1", "--no-same-owner"]


@functools.cache
def qemu() -> Path:
    pin = CI / "qemu/pin"
    patch = CI / "qemu/hook.patch"
    glue = [*sorted(CI.glob("qemu/model-glue.*")), CI / "model/hook.h"]

    def build(out: Path) -> None:
        tarball = fetch.from_debian(conf.settings(pin))
        src = CACHE / "work/qemu"
        with lock(src):
            remove(src)
            src.mkdir()
            run(unpack(tarball, src))
            (src / "configs/devices/x86_64-softmmu/rig.mak").write_text(QEMU_DEVICES)
            for file in glue:
                shutil.copy(file, src / "target/i386/tcg")
            step("build QEMU", ["patch", "-p1", "-F0", "-i", patch],
                 ["./configure", *QEMU_OPTIONS],
                 ["ninja", "-C", "build", f"-j{JOBS}", "qemu-system-x86_64"],
                 cwd=src, env=ccache(src))
            shutil.copy(src / "build/qemu-system-x86_64", out)
            remove(src)

    return cached("qemu", digest(pin, patch, *glue, QEMU_DEVICES, *QEMU_OPTIONS),
                  build) / "qemu-system-x86_64"


@functools.cache
def sparse() -> Path:
    pin = conf.settings(CI / "config/sparse.pin")

    def build(out: Path) -> None:
        src = out / "src"
        src.mkdir()
        step("build sparse", unpack(fetch.from_debian(pin), src),
             ["make", f"-j{JOBS}", "CC=gcc", "sparse"], cwd=src)
        shutil.copy(src / "sparse", out)
        remove(src)

    return cached("sparse", pin["sha256"], build) / "sparse"


def program(name: str, sources: list[Path], *flags: str) -> Path:
    """Compile our own C, which may include any header of the model or the guest."""
    headers = sorted([*CI.glob("model/**/*.h"), *CI.glob("guest/*.h")])
    return cached("programs", digest(name, *sources, *headers, *CFLAGS, *flags),
                  lambda out: run(["gcc", *CFLAGS, "-o", out / name, *sources, *flags])) / name


@functools.cache
def model() -> Path:
    return program("model.so", sorted(CI.glob("model/*.c")), "-shared", "-fPIC")
