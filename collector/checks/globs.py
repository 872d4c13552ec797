"""Globs, as a definition writes them."""

import re
from collections.abc import Callable, Collection, Iterable

_GLOB_PART = re.compile(r"(?:\*\*/)+|\*+|\?|\[!?[^\[\]]+\]|\{[^{}]*,[^{}]*\}|.", re.S)


class Globs:
    """`path in globs` says whether one of them names the path, or a folder that it lies in.

    A glob that starts with `!` takes its paths away from the others.
    """

    def __init__(self, globs: Collection[str]) -> None:
        wanted = [_cleaned(glob) for glob in globs if not glob.startswith("!")]
        spared = _either(_cleaned(glob[1:]) for glob in globs if glob.startswith("!"))
        named = _either(glob for glob in wanted if not glob.endswith("*"))
        self._expression = re.compile(
            rf"(?!{spared}(?:/|\Z))(?:(?P<named>{named})|{_either(wanted)}(?:/.*)?)", re.S
        )

    def __contains__(self, path: str) -> bool:
        return self._expression.fullmatch(path) is not None

    def select(self, path: str, reads: Callable[[str], bool]) -> bool:
        """A glob that names a folder, or ends in `*`, leaves the kind of file to `reads`."""
        match = self._expression.fullmatch(path)
        return match is not None and (match["named"] is not None or reads(path))


def _cleaned(glob: str) -> str:
    path = glob.strip().replace("\\", "/").removeprefix("./").strip("/")
    return "**" if path in ("", ".") else path


def _either(globs: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(_translate, globs)) or '(?!)'})"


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
