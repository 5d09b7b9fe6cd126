# SPDX-License-Identifier: GPL-2.0-only
"""Exported symbols before and after a series."""

from . import bases, build, tree
from .host import Error
from .source import Source, stock


def symbols(source: Source) -> dict[str, tuple[str, ...]]:
    """Each export's CRC, module, kind and namespace."""
    rows = [line.split("\t") for line in
            (build.kernel(source, "kabi") / "Module.symvers").read_text().splitlines()]
    if not any(int(row[0], 16) for row in rows):
        raise Error(f"{source.base.name} was built without symbol CRCs")
    return {name: (crc, *rest) for crc, name, *rest in rows}


def breaks(before: Source, after: Source) -> list[str]:
    new = symbols(after)
    return [f"{name}: {' '.join(old).strip()} -> {' '.join(new.get(name, ['lost'])).strip()}"
            for name, old in sorted(symbols(before).items()) if new.get(name) != old]


def command() -> int:
    chosen = bases.chosen()
    status = 0
    for base in [base for base in chosen if not base.mainline] or chosen:
        found = breaks(stock(base), tree.patched(base))
        print(*found, f"{base.name}: {len(symbols(stock(base)))} exported symbols, "
                      f"{len(found)} lost or changed", sep="\n")
        status |= bool(found)
    return status
