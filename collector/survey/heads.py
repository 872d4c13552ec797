"""Checks the files that open pull requests change, as each one's head leaves them."""

import contextlib
from collections.abc import Mapping

from msgspec.structs import replace

from collector.checks.protocol import Version
from collector.records.code import Finding, HeadCheck, Verdict
from collector.records.thread import Pull, Thread
from collector.repo import Edit, Repository, TreeNotHeld
from collector.survey.burndown import names_of
from collector.survey.judge import NOT_HELD, UNCOVERED, Judge
from collector.survey.renames import pair_renames
from collector.survey.scope import Scope
from collector.text import shorten

_REMOVED = Finding(verdict=Verdict.NOT_APPLICABLE, reason="The pull request removes it.")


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
    edits: dict[tuple[int, str], Edit] = {}
    forked = set()
    for number, commit in commits.items():
        with contextlib.suppress(TreeNotHeld):
            if fork := judge.repository.merge_base(head, commit):
                forked.add(number)
            for edit in _changed(judge.repository, pulls[number], fork, commit):
                if (today := latest.get(edit.path, edit.path)) in scope and (edit.after or today in tree):
                    edits[number, today] = edit
    judge.learn((path, blob) for (_, path), edit in edits.items() for blob in (edit.before, edit.after))

    def checked(number: int, path: str, edit: Edit) -> HeadCheck:
        before = judge.finding(path, edit.before) if edit.before else UNCOVERED
        known = number in forked and before is not NOT_HELD
        return HeadCheck(
            pull=number,
            commit=commits[number],
            path=path,
            finding=scope.ruling(_with_losses(judge, scope, path, edit), names(path))
            if edit.after
            else replace(_REMOVED, relevant=before.relevant),
            verdict_before=scope.ruling(before, names(path)).verdict if known else None,
            matches_before=len(before.matches),
        )

    return tuple(
        checked(number, path, edit)
        for (number, path), edit in sorted(edits.items())
        if not edit.after or judge.knows(path, edit.after)
    )


def _with_losses(judge: Judge, scope: Scope, path: str, edit: Edit) -> Finding:
    """A file that stays fixed may still lose something, which only a comparison of the two versions shows."""
    assert edit.after
    now = judge.finding(path, edit.after)
    if not (edit.before and edit.before != edit.after and now.verdict is Verdict.FIXED and now.relevant):
        return now
    was = judge.finding(path, edit.before)
    sources = dict(judge.repository.read([edit.before, edit.after])) if was.verdict is Verdict.FIXED else {}
    before, after = sources.get(edit.before), sources.get(edit.after)
    if before is None or after is None:
        return now
    assert scope.kind
    losses = scope.kind.worse(Version(before, was), Version(after, now))
    return replace(now, notes=tuple(dict.fromkeys((*now.notes, *losses))))


def _changed(repository: Repository, pull: Pull, fork: str | None, commit: str) -> list[Edit]:
    """What `pull` does to each file since `fork`. A file that it moves is given under both its paths."""
    listed = set(pull.files)
    if fork is None:
        blobs = repository.tree(commit, listed)
        return [Edit(path, None, blobs.get(path)) for path in listed]
    edits = {edit.path: edit for edit in repository.edits([(fork, commit)]).get(commit, [])}
    # A branch that is based on another has that one's edits too, which GitHub does not list.
    own = {path: edit for path, edit in edits.items() if path in listed or not pull.complete}
    removed = {path: edit.before for path, edit in edits.items() if edit.before and not edit.after}
    added = {path: edit.after for path, edit in own.items() if edit.after and not edit.before}
    for new, old in pair_renames(removed, added, repository.read).items():
        own |= {path: Edit(path, removed[old], added[new]) for path in (old, new)}
    if same := listed - own.keys():
        blobs = repository.tree(commit, same)
        own |= {path: Edit(path, blobs[path], blobs[path]) for path in same if blobs.get(path)}
    return list(own.values())
