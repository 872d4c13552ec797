"""Finds the function or class that a line of the checklist names."""

import re
from collections.abc import Sequence

from collector.reading.checklist.blocks import Entry
from collector.reading.checklist.paths import Location
from collector.reading.text.words import has_extension, without_extension
from collector.records.code import Code

_NAME = re.compile(r"([\w$]+(?:(?:\.|::|#)[\w$]+)*)(?:\(\))?")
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
    checked = {file.path for file in code.files}
    return [
        _narrowed(entry, location, defined, checked)
        for entry, location in zip(entries, locations, strict=True)
    ]


def _narrowed(
    entry: Entry, location: Location, defined: dict[str, set[tuple[str, str]]], checked: set[str]
) -> Location:
    label = entry.line.label
    file, _, rest = label.partition("::")
    in_file = bool(rest) and has_extension(file)
    name = _NAME.fullmatch(rest if in_file else label)
    if name is None or entry.parent or (location.written and not in_file and not entry.line.target):
        return location
    pieces = _SEPARATOR.split(name[1])
    # A bare name under a file's bullet, or with a link to it, is the one in that file.
    home = location.path if in_file or entry.line.target else None
    fits = [
        (path, symbol)
        for path, symbol in defined.get(pieces[-1], ())
        if home in (None, path) and _qualified(path, symbol)[-len(pieces) :] == pieces
    ]
    under = [fit for fit in fits if any(f"/{fit[0]}".endswith(f"/{group}") for group in entry.groups)]
    fits = under or fits
    fits = [fit for fit in fits if home and fit[1] == ".".join(pieces)] or fits
    if len(fits) == 1:
        return Location(fits[0][0], symbol=fits[0][1])
    # The file is there and the definition is not: the verdict of the whole file would say nothing of it.
    return Location(home, symbol=".".join(pieces)) if in_file and home in checked else location


def _qualified(path: str, symbol: str) -> list[str]:
    return [*without_extension(path).split("/"), *symbol.split(".")]
