"""Decides what a call to `partof scan` means, and carries it out."""

import os
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from collector.checks import DEFAULT_CHECK, build_check, kind_of
from collector.errors import InputError
from collector.progress import Progress
from collector.records.definition import Definition
from collector.repo import Checkout, open_local
from collector.scan.contents import judge_all
from collector.scan.guard import compare, files_in_working_tree, find_base
from collector.scan.results import Scan, Script
from collector.scan.selection import Selected, in_commit, on_disk
from collector.survey.scope import NO_FILE, Scope
from collector.text import shorten


def scan(
    paths: Sequence[str],
    *,
    repo: Path | None,
    ref: str | None,
    base: str | None,
    definition: Definition | None,
    progress: Progress,
    strict: bool = False,
) -> Scan:
    """Judge files on disk, or in the commit `ref`, by the definition's check; by default, the scheduler's."""
    definition = definition or Definition(check=DEFAULT_CHECK)
    settings, scope = definition.check or DEFAULT_CHECK, Scope(definition)
    check, kind = scope.check or build_check(settings), kind_of(settings)
    result = partial(Scan, kind=kind, strict=strict)

    def warn_of_gaps(checked: Collection[str], *, whole: bool) -> None:
        if strict and not checked:
            raise InputError(NO_FILE)
        for warning in scope.warnings(checked) if whole or not checked else ():
            progress(f"Warning: {warning}")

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
        warn_of_gaps([path for path in present if path in scope], whole=True)
        # `git diff --name-only` also names the files that a change removes.
        removed = start.tree.keys() - present
        remaining = [path for path in paths if path not in removed or (not head and os.path.lexists(path))]
        files = select(remaining) if remaining or not paths else []
        _require_inside(files, repository)
        scripts = compare(
            files, start, present=present, repository=repository, check=check, kind=kind, scope=scope
        )
        return result(scripts=tuple(scripts), read=len(files), base=base, base_commit=start.commit)

    files = select(paths)
    warn_of_gaps([file.repo_path for file in files], whole=not paths)
    findings = judge_all(check, [file.version for file in files], repository)
    if not paths:
        for warning in check.unmatched({file.repo_path: findings[file.version] for file in files}):
            progress(f"Warning: {warning}")
    scripts = [
        Script(path=file.path, repo_path=file.repo_path, finding=finding, named=file.named)
        for file in files
        if (finding := scope.ruling(findings[file.version], [file.repo_path])).relevant or file.named
    ]
    return result(scripts=tuple(scripts), read=len(files))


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
