"""Which files a definition checks, and which of them it exempts."""

import re
from collections.abc import Iterable

from collector.checks.languages import SUFFIXES, language_of
from collector.records.code import Finding, Verdict
from collector.records.definition import Definition

# A regular expression with no globs reads every file. These would be downloaded only to be found binary.
_BINARY = re.compile(
    r"\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|xz|bz2|tar|jar|whl|mp[34]|wav|woff2?|ttf|otf|bin|so|dll|exe"
    r"|pt|npy|npz|parquet|safetensors)\Z",
    re.I,
)
_GLOB_PART = re.compile(r"(?:\*\*/)+|\*+|\?|\[!?[^\[\]]+\]|\{[^{}]*,[^{}]*\}|.", re.S)


class Scope:
    """`path in scope` says whether the definition's check applies to a path from the repository's root."""

    def __init__(self, definition: Definition) -> None:
        settings = definition.check
        self._checked = settings is not None
        self._folder = f"{definition.root}/" if definition.root else ""
        self._files = _globs(settings.files) if settings and settings.files else None
        self._excluded = _globs(settings.exclude if settings else ())
        self._suffixes: tuple[str, ...] | None = None
        if settings and settings.kind == "scheduler":
            self._suffixes = (".py",)
        elif settings and (language := language_of(settings)):
            self._suffixes = SUFFIXES[language]
        self._exempt = [(entry.path, _globs([entry.path]), entry.reason) for entry in definition.exempt]

    def __contains__(self, path: str) -> bool:
        if not self._checked or self._excluded.fullmatch(path):
            return False
        if self._files is None:
            return path.startswith(self._folder) and self.can_read(path)
        match = self._files.fullmatch(path)
        # A glob that names a folder, or ends in `*`, leaves the kind of file to the check.
        return match is not None and (self.can_read(path) or match["named"] is not None)

    def can_read(self, path: str) -> bool:
        """Whether the name is of the kind of file that the check understands."""
        return path.endswith(self._suffixes) if self._suffixes else not _BINARY.search(path)

    def exemption(self, names: Iterable[str]) -> str | None:
        """The reason for which the definition exempts a file that has, or has had, one of these paths."""
        for name in names if self._exempt else ():
            for spelling in (name, name.removeprefix(self._folder)):
                for path, glob, reason in self._exempt:
                    if spelling == path or glob.fullmatch(spelling):
                        return reason
        return None

    def ruling(self, finding: Finding, names: Iterable[str]) -> Finding:
        """`finding`, unless the definition exempts the file."""
        reason = self.exemption(names)
        if reason is None:
            return finding
        sentence = f"Exempt: {reason.strip().rstrip('.')}."
        return Finding(verdict=Verdict.NOT_APPLICABLE, reason=sentence, relevant=finding.relevant)


def _globs(globs: Iterable[str]) -> re.Pattern[str]:
    """Matches a path that a glob names, or that lies in a folder which one names.

    The group `named` takes part when the glob spells out how the file's name ends.
    """
    cleaned = [glob.removeprefix("./").strip("/") for glob in globs]
    named = "|".join(_translate(glob) for glob in cleaned if not glob.endswith("*")) or "(?!)"
    every = "|".join(_translate("**" if glob in ("", ".") else glob) for glob in cleaned) or "(?!)"
    return re.compile(f"(?P<named>{named})|(?:{every})(?:/.*)?", re.S)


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
