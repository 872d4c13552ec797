"""Compares files with a base, so that a change answers only for what it made old."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from collector.checks import Check, Kind, Version
from collector.errors import GitError
from collector.progress import Progress
from collector.records.code import Finding, Note, Verdict
from collector.repo import Checkout, readable
from collector.scan.contents import blob_ids, judge_all, read_all, read_from_disk
from collector.scan.results import Script, Standing
from collector.scan.selection import Selected
from collector.survey.judge import NOT_HELD, UNCOVERED
from collector.survey.renames import pair_renames
from collector.survey.scope import Scope
from collector.text import plain

Tree = Mapping[str, str | None]


class Base(NamedTuple):
    commit: str | None
    """Where the change left the base; None before a repository's first commit."""
    tree: Tree
    others: Sequence[Tree] = ()
    """The base as it is today, and a branch that is being merged. What is old in them is not new either."""


def find_base(repository: Checkout, base: str, head: str | None, progress: Progress) -> Base:
    """`head` is the commit that is scanned; None for the working tree."""
    current = head or repository.find("HEAD")
    if base == "HEAD" and repository.find("HEAD") is None:
        return Base(None, {})
    # A CI checkout has the base branch only under its remote's name.
    tip = repository.find(base) or repository.find(f"origin/{base}") or repository.resolve(base)
    fork = repository.merge_base(tip, current) if current else tip
    if fork is None:
        progress(
            f"No common commit with {base} was found, so files are compared with its newest commit. "
            "In a shallow clone, run `git fetch --unshallow` for an exact answer."
        )
        fork = tip
    merging = None if head else repository.find("MERGE_HEAD")
    others = [repository.tree(commit) for commit in (tip, merging) if commit and commit != fork]
    return Base(fork, repository.tree(fork), others)


def files_in_working_tree(repository: Checkout) -> set[str]:
    """Those that a sparse checkout leaves off the disk have not been removed."""
    names, sparse = repository.work_files()
    root = repository.root or Path()
    return {readable(name) for name in names if name in sparse or os.path.lexists(root / name)}


def compare(
    files: Sequence[Selected],
    base: Base,
    *,
    present: Collection[str],
    repository: Checkout,
    check: Check,
    kind: Kind,
    scope: Scope,
) -> list[Script]:
    """The relevant files that differ from the base, and those named outright.

    `present` holds every path that exists now: a file of the base that is not there may have moved.
    """
    changed = {file for file in files if _differs(file, base.tree)}
    listed = [file for file in files if file in changed or file.named]
    now = judge_all(check, [file.version for file in listed], repository)

    removed = {path: blob for path, blob in base.tree.items() if blob and path not in present}
    added = [file for file in listed if not base.tree.get(file.repo_path)]
    former, unread = _former_paths(removed, added, repository)

    def origin(file: Selected) -> str | None:
        return base.tree.get(former.get(file.repo_path, file.repo_path))

    def versions(file: Selected) -> list[str]:
        """Only a file that may be at fault needs the versions that may excuse it."""
        elsewhere = [tree.get(file.repo_path) for tree in base.others] if now[file.version].relevant else []
        return [blob for blob in (origin(file), *elsewhere) if blob]

    before = judge_all(
        check, [(file.repo_path, blob) for file in changed for blob in versions(file)], repository
    )

    def worsening(file: Selected) -> tuple[Note, ...]:
        """It must be worse than each of its earlier versions."""
        read = dict(read_all([file.content, *versions(file)], repository))
        sources = {content: source for content, source in read.items() if isinstance(source, bytes)}
        if not sources.keys() >= {file.content, *versions(file)}:
            return ()
        today = Version(sources[file.content], now[file.version])
        earlier = [Version(sources[blob], before[file.repo_path, blob]) for blob in versions(file)]
        ways = [kind.worse(version, today) for version in earlier or [Version(b"", UNCOVERED)]]
        return min(ways, key=len)

    scripts = []
    for file in listed:
        moved_from = former.get(file.repo_path)
        finding = scope.ruling(now[file.version], [file.repo_path, moved_from or file.repo_path])
        if file.repo_path not in scope:
            finding = UNCOVERED  # A hook names every changed file, also those that the tracker excludes.
        blobs = versions(file) if finding.verdict is Verdict.OLD else filter(None, [origin(file)])
        earlier = [before[file.repo_path, blob] for blob in blobs] if file in changed else None
        standing = _standing(finding, earlier)
        counts = finding.relevant and finding == now[file.version]  # It is neither exempt nor excluded.
        suspect = counts and standing not in (Standing.NEW, Standing.UNCHANGED)
        unseen = NOT_HELD in (earlier or ()) or (unread and not moved_from and file in added)
        if finding is NOT_HELD or (standing is Standing.NEW and unseen):
            raise GitError(
                f"This partial clone lacks a version that {plain(file.path)} must be compared with. "
                "Clone without --filter, or run `git diff` against the base once to download it."
            )
        if file.named or finding.relevant or standing is Standing.FIXED:
            scripts.append(
                Script(
                    path=file.path,
                    repo_path=file.repo_path,
                    finding=finding,
                    named=file.named,
                    standing=standing,
                    moved_from=moved_from,
                    worse=worsening(file) if suspect else (),
                )
            )
    return scripts


def _differs(file: Selected, tree: Tree) -> bool:
    blob = tree.get(file.repo_path)
    return blob is None or blob not in blob_ids(file.content, like=blob)


def _standing(finding: Finding, earlier: Sequence[Finding] | None) -> Standing:
    if earlier is None:
        return Standing.UNCHANGED
    was_old = any(version.verdict is Verdict.OLD for version in earlier)
    if finding.verdict is Verdict.OLD:
        return Standing.STILL_OLD if was_old else Standing.NEW
    return Standing.FIXED if was_old and finding.verdict is Verdict.FIXED else Standing.CHANGED


def _former_paths(
    removed: Mapping[str, str], added: Sequence[Selected], repository: Checkout
) -> tuple[dict[str, str], bool]:
    """The former path by the new, and whether a partial clone lacked a version that was to be compared."""
    if not removed:
        return {}, False
    on_disk = {f"disk:{file.repo_path}": file.content for file in added if isinstance(file.content, Path)}
    gone = set(removed.values())
    keys = {file.repo_path: _key(file, gone) for file in added}
    unread = False

    def read(wanted: Collection[str]) -> Iterator[tuple[str, bytes | None]]:
        nonlocal unread
        blobs = [key for key in wanted if key not in on_disk]
        unread = len(repository.held(blobs)) < len(blobs)
        yield from repository.read(blobs)
        for key in on_disk.keys() & wanted:
            content = read_from_disk(on_disk[key])
            yield key, content if isinstance(content, bytes) else None

    return pair_renames(removed, keys, read), unread


def _key(file: Selected, gone: set[str]) -> str:
    """A blob's id, if git holds this content; else a name for it on disk."""
    if isinstance(file.content, str):
        return file.content
    return min(blob_ids(file.content, like=next(iter(gone))) & gone, default=f"disk:{file.repo_path}")
