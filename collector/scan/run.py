"""Decides what a call to `partof scan` means, and carries it out."""

import os
from collections.abc import Sequence
from pathlib import Path

from collector.checks import build_check
from collector.errors import InputError
from collector.progress import Progress
from collector.records.definition import CheckSettings, Definition
from collector.repo import Checkout, open_local
from collector.scan.contents import judge_all
from collector.scan.guard import compare, files_in_working_tree, find_base
from collector.scan.results import Scan, Script
from collector.scan.selection import Selected, in_commit, on_disk
from collector.survey.scope import Scope
from collector.text import shorten

_SCHEDULER = CheckSettings(kind="scheduler")


def scan(
    paths: Sequence[str],
    *,
    repo: Path | None,
    ref: str | None,
    base: str | None,
    definition: Definition | None,
    progress: Progress,
) -> Scan:
    """Judge files on disk, or in the commit `ref`, by the definition's check; by default, the scheduler's."""
    definition = definition or Definition(check=_SCHEDULER)
    check, scope = build_check(definition.check or _SCHEDULER), Scope(definition)
    repository = None
    if repo is not None or ref is not None or base is not None:
        repository = open_local(repo or (Path() if ref is not None else _folder_of(paths)))
        if ref is None and repository.root is None:
            ref = "HEAD"  # A bare repository has no files on disk.

    head = repository.resolve(ref) if repository and ref is not None else None
    tree = repository.tree(head) if repository and head else {}

    def select(paths: Sequence[str]) -> list[Selected]:
        if repository and ref is not None:
            return in_commit(repository, tree, paths, ref=ref, scope=scope)
        return on_disk(paths, checkout=repository, scope=scope)

    if repository and base is not None:
        start = find_base(repository, base, head, progress)
        present = tree.keys() if head else files_in_working_tree(repository)
        # `git diff --name-only` also names the files that a change removes.
        removed = start.tree.keys() - present
        remaining = [path for path in paths if path not in removed or (not head and os.path.lexists(path))]
        files = select(remaining) if remaining or not paths else []
        _require_inside(files, repository)
        scripts = compare(files, start, present=present, repository=repository, check=check, scope=scope)
        return Scan(scripts=tuple(scripts), read=len(files), base=base, base_commit=start.commit)

    files = select(paths)
    findings = judge_all(check, [file.content for file in files], repository)
    scripts = [
        Script(path=file.path, repo_path=file.repo_path, finding=finding, named=file.named)
        for file in files
        if (finding := scope.ruling(findings[file.content], [file.repo_path])).relevant or file.named
    ]
    return Scan(scripts=tuple(scripts), read=len(files))


def _folder_of(paths: Sequence[str]) -> Path:
    """Where to look for the repository when none is named: at the first path, if that exists."""
    first = Path(paths[0] if paths else "")
    return next((folder for folder in (first, first.parent) if os.path.isdir(folder)), Path())  # noqa: PTH112


def _require_inside(files: Sequence[Selected], repository: Checkout) -> None:
    for file in files:
        if isinstance(file.content, Path) and repository.locate(file.content) is None:
            raise InputError(
                f"{shorten(file.path, 200)} is outside the repository, so it has no base. "
                "Scan it without --base, or name its repository with --repo."
            )
