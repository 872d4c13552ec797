"""Globs, as a definition writes them."""

import re
from collections.abc import Callable, Iterable

_GLOB_PART = re.compile(r"(?:\*\*/)+|\*+|\?|\[!?[^\[\]]+\]|\{[^{}]*,[^{}]*\}|.", re.S)


class Globs:
    """`path in globs` says whether one of them names the path, or a folder that it lies in."""

    def __init__(self, globs: Iterable[str]) -> None:
        cleaned = [glob.removeprefix("./").strip("/") for glob in globs]
        named = "|".join(_translate(glob) for glob in cleaned if not glob.endswith("*")) or "(?!)"
        every = "|".join(_translate("**" if glob in ("", ".") else glob) for glob in cleaned) or "(?!)"
        self._expression = re.compile(f"(?P<named>{named})|(?:{every})(?:/.*)?", re.S)

    def __contains__(self, path: str) -> bool:
        return self._expression.fullmatch(path) is not None

    def select(self, path: str, reads: Callable[[str], bool]) -> bool:
        """A glob that names a folder, or ends in `*`, leaves the kind of file to `reads`."""
        match = self._expression.fullmatch(path)
        return match is not None and (match["named"] is not None or reads(path))


def _translate(glob: str) -> str:
    return "".join(_translate_part(part) for part in _GLOB_PART.findall(glob))


def _translate_part(part: str) -> str:
    if part.startswith("*"):
        return "(?:.*/)?" if part.endswith("/") else "[^/]*" if part == "*" else ".*"
    if len(part) == 1:
        return "[^/]" if part == "?" else re.escape(part)
    if part.startswith("{"):
        return f"(?:{'|'.join(_translate(choice) for choice in part[1:-1].split(','))})"
    negated = part.startswith("[!") and len(part) > 3
    members = "".join(
        f"{re.escape(first)}-{re.escape(last)}" if first < last else re.escape(first)
        for first, last in re.findall(r"(.)(?:-(.))?", part[1 + negated : -1], re.S)
    )
    # Folders such as `[id]` are common in web projects, so the brackets also stand for themselves.
    return f"(?:[{'^/' * negated}{members}]|{re.escape(part)})"
