"""Checks the files that open pull requests change, as each one's head leaves them."""

import contextlib
from collections.abc import Mapping

from collector.records.code import HeadCheck
from collector.records.thread import Pull, Thread
from collector.repo import Repository, TreeNotHeld
from collector.survey.burndown import names_of
from collector.survey.judge import Judge
from collector.survey.renames import pair_renames
from collector.survey.scope import Scope
from collector.text import shorten


def check_heads(
    judge: Judge,
    thread: Thread,
    head: str,
    *,
    tree: Mapping[str, str | None],
    scope: Scope,
    moves: tuple[tuple[str, str], ...],
) -> tuple[HeadCheck, ...]:
    """A verdict for each checked file of each open pull request whose head can be had."""
    pulls = {
        pull.number: pull
        for pull in thread.pulls
        if pull.state == "open"
        and pull.ref.repo == thread.issue.ref.repo
        and (not pull.complete or any(path in scope for path in pull.files))
    }
    commits = judge.repository.pull_heads({number: pull.head_sha for number, pull in pulls.items()})
    if lacking := ", ".join(f"#{number}" for number in pulls if number not in commits):
        judge.progress(f"No verdict for {shorten(lacking, 120)}: the head commit is not available")

    latest, names = dict(moves), names_of(moves)
    versions = {}
    for number, commit in commits.items():
        with contextlib.suppress(TreeNotHeld):
            for path, blob in _changed(judge.repository, pulls[number], commit, head, tree).items():
                if (today := latest.get(path, path)) in scope:
                    versions[number, today] = blob
    judge.learn(versions.values())
    return tuple(
        HeadCheck(
            pull=number,
            commit=commits[number],
            path=path,
            finding=scope.ruling(judge.finding(blob), names(path)),
        )
        for (number, path), blob in sorted(versions.items())
        if judge.knows(blob)
    )


def _changed(
    repository: Repository, pull: Pull, commit: str, head: str, tree: Mapping[str, str | None]
) -> dict[str, str]:
    """The blob of each file that `pull` changes. A file that it moves is also given under its former path."""
    listed = set(pull.files)
    blobs = {path: blob for path, blob in repository.tree(commit, listed).items() if blob and path in listed}
    if pull.complete and blobs.keys() <= tree.keys():
        return blobs
    # GitHub's list is missing, or has a path that may be a rename, of which it shows only the new name.
    fork = repository.merge_base(head, commit)
    edits = repository.edits([(fork, commit)]).get(commit, []) if fork else []
    if not pull.complete:
        blobs |= {edit.path: edit.after for edit in edits if edit.after}
    removed = {edit.path: edit.before for edit in edits if edit.before and not edit.after}
    added = {edit.path: blobs[edit.path] for edit in edits if not edit.before and edit.path in blobs}
    return blobs | {old: blobs[new] for new, old in pair_renames(removed, added, repository.read).items()}
