"""From paths to patches, and from patches to edited files."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from collector.checks import Check
from collector.errors import InputError
from collector.patches import unified_diff
from collector.records.code import Finding, Repair, Verdict
from collector.records.definition import Definition
from collector.repo import Checkout, open_local
from collector.scan.contents import Content, judge_all, read_all
from collector.scan.selection import Selected, in_commit, on_disk
from collector.survey.scope import Scope
from collector.workers import each


class Outcome(StrEnum):
    PATCHED = "patched"
    REFUSED = "refused"
    NOTHING_TO_FIX = "nothing_to_fix"


class Fix(NamedTuple):
    file: Selected
    outcome: Outcome
    reason: str
    line: int | None = None
    diff: bytes | None = None


def select(
    paths: Sequence[str], *, repo: Path | None, ref: str | None, scope: Scope
) -> tuple[list[Selected], Checkout | None]:
    """Files on disk, or in a commit if one is named or the repository is bare."""
    repository = open_local(repo or Path()) if repo is not None or ref is not None else None
    if repository and (ref is not None or repository.root is None):
        ref = "HEAD" if ref is None else ref
        tree = repository.tree(repository.resolve(ref))
        return in_commit(repository, tree, paths, ref=ref, scope=scope), repository
    return on_disk(paths, checkout=repository, scope=scope), repository


def fix_files(
    paths: Sequence[str], *, repo: Path | None, ref: str | None, definition: Definition, write: bool
) -> list[Fix]:
    """One answer for each file that is named, or that lies in a folder and concerns the check."""
    scope = Scope(definition)
    assert scope.check
    files, repository = select(paths, repo=repo, ref=ref, scope=scope)
    if write and any(not isinstance(file.content, Path) for file in files):
        raise InputError("--write edits files on disk, not in a commit. Run it in a checkout, without --ref.")
    findings = judge_all(scope.check, [file.version for file in files], repository)
    fixes: dict[Selected, Fix] = {}
    due: dict[Check, list[Selected]] = {}
    for file in files:
        found = findings[file.version]
        finding = scope.ruling(found, [file.repo_path])
        if finding.relevant or file.named:
            fixes[file] = _unchanged(file, finding)
        if finding.relevant and finding == found and (part := scope.check.for_file(file.repo_path)):
            due.setdefault(part, []).append(file)
    for part, group in due.items():
        read = read_all({file.content for file in group}, repository)
        sources: dict[Content, bytes] = {key: source for key, source in read if isinstance(source, bytes)}
        readable = ((file, sources[file.content]) for file in group if file.content in sources)
        for file, repair in each(part.repair, readable):
            fixes[file] = _mended(file, sources[file.content], repair, write=write)
    return list(fixes.values())


def _unchanged(file: Selected, finding: Finding) -> Fix:
    sound = finding.verdict in (Verdict.FIXED, Verdict.NOT_APPLICABLE)
    return Fix(file, Outcome.NOTHING_TO_FIX if sound else Outcome.REFUSED, finding.reason, finding.line)


def _mended(file: Selected, source: bytes, repair: Repair, *, write: bool) -> Fix:
    if repair.patched is None:
        return Fix(file, Outcome.REFUSED, repair.located, repair.line)
    if repair.patched == source:
        return Fix(file, Outcome.NOTHING_TO_FIX, repair.reason, repair.line)
    if write:
        try:
            _save(Path(file.content), repair.patched)
        except OSError as error:
            return Fix(file, Outcome.REFUSED, f"It could not be written: {error.strerror}.")
    # git applies no patch to a place outside the current folder.
    path = PurePosixPath(file.repo_path)
    name = path.name if os.path.isabs(path) or ".." in path.parts else str(path)  # noqa: PTH117
    return Fix(file, Outcome.PATCHED, repair.reason, repair.line, unified_diff(name, source, repair.patched))


def _save(file: Path, content: bytes) -> None:
    """Whole or not at all, through a link and with the file's permissions."""
    file = file.resolve()
    file.open("ab").close()  # A rename would replace even a file that is read-only.
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".partof-") as folder:
        draft = Path(folder, file.name)
        draft.write_bytes(content)
        shutil.copymode(file, draft)
        draft.replace(file)
