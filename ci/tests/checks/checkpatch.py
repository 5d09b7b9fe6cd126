# SPDX-License-Identifier: GPL-2.0-only
"""A kernel's own checkpatch.pl."""


def checkpatch(source, folder):
    """Put it into `folder`, and give the command that starts it."""
    source.extract(folder, "scripts/checkpatch.pl", "scripts/spelling.txt",
                   "scripts/const_structs.checkpatch")
    return ["perl", folder / "scripts/checkpatch.pl", "--no-tree", "--show-types"]
