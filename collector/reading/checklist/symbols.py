"""Finds the function or class that a line of the checklist names."""

import re
from collections.abc import Sequence

from collector.reading.checklist.blocks import Entry
from collector.reading.checklist.paths import Location
from collector.reading.text.words import has_extension, without_extension
from collector.records.code import Code

_NAME = re.compile(r"([\w$]+(?:(?:\.|::|#)[\w$]+)*)(?:\(\))?")
_RECEIVER = re.compile(r"\(\*?(\w+)\)(?=\.)")
"""Go writes a method as `(*Server).Run`."""
_SEPARATOR = re.compile(r"\.|::|#")


def with_symbols(
    entries: Sequence[Entry], locations: Sequence[Location], code: Code | None
) -> list[Location]:
    """`pkg/a.py::f`, `Class.method` and a bare name each mean a definition, if exactly one fits."""
    defined: dict[str, set[tuple[str, str]]] = {}
    for file in code.files if code else ():
        for symbol in file.symbols:
            defined.setdefault(symbol.name.rpartition(".")[2], set()).add((file.path, symbol.name))
    if not (code and code.counts_matches):
        return list(locations)
    paths = set(code.paths)
    return [
        _narrowed(entry, location, defined, paths) for entry, location in zip(entries, locations, strict=True)
    ]


def _narrowed(
    entry: Entry, location: Location, defined: dict[str, set[tuple[str, str]]], paths: set[str]
) -> Location:
    label = _RECEIVER.sub(r"\1", entry.line.label)
    file, _, rest = label.partition("::")
    in_file = bool(rest) and has_extension(file)
    name = _NAME.fullmatch(rest if in_file else label)
    is_a_file = location.written and location.path in paths and not in_file and not entry.line.target
    if name is None or entry.parent or is_a_file:
        return location
    pieces = _SEPARATOR.split(name[1])
    # A bare name under a file's bullet, or with a link to it, is the one in that file.
    home = location.path if in_file or entry.line.target else None
    fits = [
        (path, symbol)
        for path, symbol in defined.get(pieces[-1], ())
        if home in (None, path) and any(full[-len(pieces) :] == pieces for full in _qualified(path, symbol))
    ]
    under = [fit for fit in fits if any(f"/{fit[0]}".endswith(f"/{group}") for group in entry.groups)]
    fits = under or fits
    fits = [fit for fit in fits if home and fit[1] == ".".join(pieces)] or fits
    if len(fits) == 1:
        return Location(fits[0][0], symbol=fits[0][1])
    if fits and not home:
        return Location(symbol=".".join(pieces))
    # The file is there and the definition is not: the verdict of the whole file would say nothing of it.
    return Location(home, symbol=".".join(pieces)) if in_file and home in paths else location


def _qualified(path: str, symbol: str) -> tuple[list[str], list[str]]:
    """Under its module, as in Python, and under its folder, as in Go."""
    *folders, module = without_extension(path).split("/")
    return [*folders, module, *symbol.split(".")], [*folders, *symbol.split(".")]
