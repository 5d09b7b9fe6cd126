# SPDX-License-Identifier: GPL-2.0-only
"""`perf stat` in a guest."""


def rows(guest, args, perf="perf"):
    """The fields of each line that `perf stat -x` prints. Event names may have commas."""
    guest.sh(f"{perf} stat -x ';' -o /tmp/stat.csv {args}")
    return [line.split(";") for line in guest.read("/tmp/stat.csv").splitlines()
            if line and not line.startswith("#")]
