# SPDX-License-Identifier: GPL-2.0-only
"""A booted kernel on a modelled CPU. Its clock stands still between calls."""

import errno
import os
import re
import socket
import struct
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import build, initrd, tools
from .cpus import Cpu
from .host import Error, option, tail
from .source import Source

# As in ci/guest/init.c
OP_SYSCALL, OP_PARAM, OP_RUN, OP_DONE, OP_STDOUT, OP_STDERR = range(6)
HEADER = struct.Struct("<IIq6Q")
DATA_MAX = 65536 - HEADER.size

SYSCALLS = {"read": 0, "write": 1, "open": 2, "close": 3, "ioctl": 16, "pread64": 17,
            "nanosleep": 35, "setresuid": 117, "sched_setaffinity": 203, "perf_event_open": 298,
            "delete_module": 176, "finit_module": 313}
# The TSC counts virtual nanoseconds, and calibrating against emulated timers is slow.
CMDLINE = ("console=ttyS0 panic=-1 oops=panic tsc_early_khz=1000000 tsc=reliable no_timer_check "
           "kunit.enable=0")
TROUBLE = re.compile(r"^.*(WARNING:|BUG:|Oops|Kernel panic|unchecked MSR access|UBSAN:|"
                     r"general protection fault|detected stall|rcu.*self-detected|"
                     r"suspected memory leak|MODEL VIOLATION).*", re.M)

# Takes OP_STDOUT or OP_STDERR, and what a command wrote there.
Output = Callable[[int, bytes], object]


class GuestError(Error):
    """The guest hung or died, or logged trouble."""


def check_log(log: Path, excused: Sequence[str] = ()) -> None:
    """Trouble is overlooked if its first line has one of the `excused` texts."""
    text = log.read_text(errors="replace")
    for found in TROUBLE.finditer(text):
        if not any(excuse in found[0] for excuse in excused):
            report = "\n".join(text[found.start():].splitlines()[:40])
            raise GuestError(f"the guest logged trouble:\n{report}\n{tail(log, 0)}")


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str


class Model:
    """The model's parameters: model["rapl.core.mw[2]"] = 50000."""

    def __init__(self, guest: "Guest"):
        self.guest = guest

    def __getitem__(self, name: str) -> int:
        reply = self.guest.call(OP_PARAM, data=name.encode() + b"\0")[1].rstrip(b"\0").decode()
        if not reply.isdigit():
            raise Error(f"CPU model: {reply}")
        return int(reply)

    def __setitem__(self, name: str, value: int) -> None:
        self[f"{name}={value:d}"]


class Guest:
    def __init__(self, cpu: Cpu, image: Path, archives: Sequence[Path], log: Path,
                 cmdline: str = "", memory: int = 512, terminal: bool = False):
        """With `terminal`, the guest's ttyS1 is ours."""
        if not re.fullmatch(r"[1-9]\d*|", option("TIMEOUT")):
            raise Error(f"TIMEOUT must be a number of seconds, not '{option('TIMEOUT')}'")
        self.timeout: float | None = int(option("TIMEOUT") or 300)
        self.cpu = cpu
        self.log = log
        self.excused: list[str] = []
        self.model = Model(self)
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text("")
        self.channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs, log.open("a") as out, tempfile.NamedTemporaryFile() as ramdisk:
            for archive in archives:
                ramdisk.write(archive.read_bytes())
            ramdisk.flush()
            # setpriv: a guest does not outlive us, even if we are killed.
            self.qemu = subprocess.Popen(
                ["setpriv", "--pdeathsig=KILL", tools.qemu(), "-nodefaults", "-display", "none",
                 "-no-reboot", "-m", str(memory), *cpu.qemu_args(), "-kernel", image,
                 "-initrd", ramdisk.name, "-append", f"{CMDLINE} {cmdline}",
                 "-chardev", f"file,id=log,append=on,path={str(log).replace(',', ',,')}",
                 "-serial", "chardev:log",
                 *(["-chardev", "stdio,id=tty,signal=off", "-serial", "chardev:tty"] * terminal)],
                env={**os.environ, **cpu.qemu_env(f"channel={theirs.fileno()}")},
                stdin=None if terminal else subprocess.DEVNULL, stdout=None if terminal else out,
                stderr=out, pass_fds=[theirs.fileno()])
            theirs.close()
            try:
                self.model["now"]
            except GuestError as error:
                # No test may take this for the failure that it expects.
                raise Error(f"the kernel did not boot: {error}") from None

    def close(self) -> None:
        self.channel.close()
        self.qemu.terminate()
        try:
            self.qemu.wait(1)
        except subprocess.TimeoutExpired:
            self.qemu.kill()
            self.qemu.wait()

    def flush_console(self) -> None:
        """Newer kernels print from a thread, which needs guest time."""
        size = -1
        while self.qemu.poll() is None and size != (size := self.log.stat().st_size):
            self.sleep(0.1)

    def dmesg(self) -> str:
        self.flush_console()
        return self.log.read_text(errors="replace")

    def check_log(self) -> None:
        self.flush_console()
        check_log(self.log, self.excused)

    def call(self, op: int, value: int = 0, pointers: int = 0, args: Sequence[int] = (),
             data: bytes = b"", output: Output = print) -> tuple[int, bytes]:
        if len(data) > DATA_MAX:
            raise Error(f"a command for the guest can have at most {DATA_MAX} bytes")
        words = [arg % 2**64 for arg in [*args, *[0] * (6 - len(args))]]
        try:
            self.channel.settimeout(self.timeout)
            self.channel.send(HEADER.pack(op, pointers, value, *words) + data)
            while reply := self.channel.recv(65536):
                op, _, value, *_ = HEADER.unpack_from(reply)
                if op == OP_DONE:
                    return value, reply[HEADER.size:]
                output(op, reply[HEADER.size:])
            problem = "stopped"
        except TimeoutError:
            problem = f"gave no answer for {self.timeout} s (TIMEOUT= sets that)"
        except OSError:
            problem = "stopped"
        self.close()
        raise GuestError(f"the guest {problem}. Its log ends:\n{tail(self.log)}")

    def syscall(self, name: str | int, *args: int | str | bytes | bytearray) -> int:
        """Run a system call as PID 1. Texts and buffers go by address; a bytearray comes back."""
        data, words, pointers = b"", [], 0
        for i, arg in enumerate(args):
            words.append(arg if isinstance(arg, int) else len(data))
            if not isinstance(arg, int):
                pointers |= 1 << i
                data += arg.encode() if isinstance(arg, str) else arg
                data += bytes(8 - len(data) % 8)
        number = SYSCALLS[name] if isinstance(name, str) else name
        result, data = self.call(OP_SYSCALL, number, pointers, words, data)
        for arg, offset in zip(args, words):
            if isinstance(arg, bytearray):
                arg[:] = data[offset:offset + len(arg)]
        if -4096 < result < 0:
            raise OSError(-result, os.strerror(-result), args[0] if name == "open" else name)
        return result

    def run(self, command: str, output: Output) -> int:
        return self.call(OP_RUN, data=os.fsencode(command) + b"\0", output=output)[0]

    def sh(self, command: str, check: bool = True) -> Result:
        """Run a bash command. Unless `check` is off, it must succeed."""
        streams = {OP_STDOUT: bytearray(), OP_STDERR: bytearray()}
        status = self.run(command, lambda op, data: streams[op].extend(data))
        result = Result(status, *(data.decode(errors="replace") for data in streams.values()))
        if check and status:
            raise GuestError(f"'{command}' exited with {status}:\n{result.stdout}{result.stderr}")
        return result

    def read(self, path: str) -> str:
        fd = self.syscall("open", path, os.O_RDONLY)
        try:
            text, buffer = b"", bytearray(8192)
            while size := self.syscall("read", fd, buffer, len(buffer)):
                text += buffer[:size]
            return text.decode()
        finally:
            self.syscall("close", fd)

    def write(self, path: str, value: object) -> None:
        fd = self.syscall("open", path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o755)
        try:
            self.syscall("write", fd, str(value), len(str(value).encode()))
        finally:
            self.syscall("close", fd)

    def sleep(self, seconds: float) -> None:
        self.syscall("nanosleep", struct.pack("<qq", *divmod(round(seconds * 1e9), 10**9)), 0)

    def run_ns(self) -> int:
        """The time that all CPUs together have spent running."""
        return sum(self.model[f"cpu.run_ns[{cpu}]"] for cpu in range(len(self.cpu.places)))

    def pin(self, *cpus: int) -> None:
        """Make system calls from these CPUs, or from any. Commands are not affected."""
        mask = sum(1 << cpu for cpu in cpus) or 2**128 - 1
        self.syscall("sched_setaffinity", 0, 16, mask.to_bytes(16, "little"))

    def set_online(self, cpu: int, online: bool) -> None:
        self.write(f"/sys/devices/system/cpu/cpu{cpu}/online", int(online))

    def hotplug_state(self, name: str) -> int:
        states = self.read("/sys/devices/system/cpu/hotplug/states")
        number, = re.findall(rf"(\d+): {name}$", states, re.M)
        return int(number)

    def abort_unplug(self, cpu: int, state: str = "perf:online") -> None:
        """Start to unplug a CPU, and have that fail at the hotplug state of this name."""
        self.write(f"/sys/devices/system/cpu/cpu{cpu}/hotplug/fail", self.hotplug_state(state))
        try:
            self.set_online(cpu, False)
        except BlockingIOError:
            return
        raise Error(f"CPU {cpu} went offline, although {state} was to fail")

    def insmod(self, name: str, params: str = "") -> None:
        fd = self.syscall("open", f"/modules/{name}.ko", os.O_RDONLY)
        try:
            self.syscall("finit_module", fd, params, 0)
        finally:
            self.syscall("close", fd)

    def rmmod(self, name: str) -> None:
        self.syscall("delete_module", name.replace("-", "_"), os.O_NONBLOCK)


def boot(source: Source, cpu: Cpu, log: Path, flavour: str = "kernel",
         perf: Source | None = None, cmdline: str = "", load: bool = True,
         files: Mapping[str, Path] | None = None, terminal: bool = False) -> Guest:
    """Build and boot `source`, with the perf of `perf`, and load the drivers that fit the CPU."""
    kernel = build.kernel(source, flavour)
    modules = sorted(kernel.glob("*.ko"))
    archives = [initrd.system(), *(initrd.perf(perf) if perf else []),
                initrd.files({**{f"/modules/{ko.name}": ko for ko in modules}, **(files or {})})]
    # Nothing needs a PCI device, and scanning for them takes a debug kernel long.
    guest = Guest(cpu, kernel / "bzImage", archives, log, f"pci=off {cmdline}", terminal=terminal)
    for module in modules if load else []:
        try:
            guest.insmod(module.stem)
        except OSError as error:
            if error.errno != errno.ENODEV:
                guest.close()
                raise Error(f"cannot load {module.name}: {error}\n{tail(log)}") from None
    return guest
