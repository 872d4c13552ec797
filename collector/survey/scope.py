"""Which files a definition checks, and which of them it exempts."""

from collections.abc import Collection, Iterable
from functools import cached_property

from collector.checks import Check, build_check, kind_of
from collector.checks.globs import Globs
from collector.records.code import Finding, Verdict
from collector.records.definition import Definition

NO_FILE = (
    "The check selects no file. Look at check.files, check.exclude and the language: "
    "globs start at the repository's root, as in src/**/*.py"
)


class Scope:
    """`path in scope` says whether the definition's check applies to a path from the repository's root."""

    def __init__(self, definition: Definition) -> None:
        self._settings = settings = definition.check
        self.kind = kind_of(settings) if settings else None
        self.counts_matches = self.kind is not None and self.kind.counts_matches
        self._folder = f"{definition.root}/" if definition.root else ""
        self._files = Globs(settings.files) if settings and settings.files else None
        self._excluded = Globs(settings.exclude if settings else ())
        self._exempt = [(entry.path, Globs([entry.path]), entry.reason) for entry in definition.exempt]

    @cached_property
    def check(self) -> Check | None:
        return build_check(self._settings) if self._settings else None

    def __contains__(self, path: str) -> bool:
        if self.check is None or path in self._excluded:
            return False
        if self._files is None:
            selected = path.startswith(self._folder) and self.check.reads(path)
        else:
            selected = self._files.select(path, self.check.reads)
        return (selected or self.check.asks_for(path)) and self.check.for_file(path) is not None

    def warnings(self, checked: Collection[str]) -> list[str]:
        """What is likely to be a mistake in the definition, given all the paths that it selects."""
        if self.check is None:
            return []
        return self.check.idle(checked) if checked else [NO_FILE]

    def exemption(self, names: Iterable[str]) -> str | None:
        """The reason for which the definition exempts a file that has, or has had, one of these paths."""
        for name in names if self._exempt else ():
            for spelling in (name, name.removeprefix(self._folder)):
                for path, glob, reason in self._exempt:
                    if spelling == path or spelling in glob:
                        return reason
        return None

    def ruling(self, finding: Finding, names: Iterable[str]) -> Finding:
        """`finding`, unless the definition exempts the file."""
        reason = self.exemption(names)
        if reason is None:
            return finding
        sentence = f"Exempt: {reason.strip().rstrip('.')}."
        return Finding(verdict=Verdict.NOT_APPLICABLE, reason=sentence, relevant=finding.relevant)
