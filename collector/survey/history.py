"""Reads from git what the burn-down replays: the main line since the tracker opened, and earlier fixes.

The replay always starts afresh, so it cannot drift from a first run. Findings are cached by blob, so it
parses only the versions that it has not seen.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from collector.records.code import Verdict
from collector.repo import Edit, Repository, TreeNotHeld
from collector.survey.burndown import EarlierFix, Past, Step, opening_index, replay
from collector.survey.credit import Credits
from collector.survey.judge import Judge
from collector.survey.named import Named
from collector.survey.renames import renames_in
from collector.survey.scope import Scope
from collector.text import day

_EARLIER_COMMITS = 10_000
"""How far before the tracker a fix is sought."""
_EARLIER_VERSIONS = 4000
"""How many versions from before the tracker may be read, shared among the files whose fix is sought."""


def read_history(
    judge: Judge, head: str, *, opened: datetime, scope: Scope, named: Named, credits: Credits
) -> tuple[Past, bool]:
    """The past up to `head`, and whether the repository held all of it."""
    repository = judge.repository
    mainline = repository.mainline(head)
    line = [commit for commit, _ in mainline]
    start = opening_index([date for _, date in mainline], opened)
    partial = False
    try:
        steps = read_steps(repository, line[start:], lambda path: path in scope or path in named)
    except TreeNotHeld:
        start, steps, partial = len(line) - 1, [], True

    def checked_files(commit: str) -> dict[str, str]:
        return {path: blob for path, blob in repository.tree(commit).items() if blob and path in scope}

    blobs = checked_files(line[start])
    versions = [(edit.path, edit.after) for step in steps for edit in step.edits if edit.path in scope]
    judge.learn([*blobs.items(), *versions], "earlier version")

    # A partial clone that was given may lack old versions: start where it has them all.
    gaps = [
        index
        for index, step in enumerate(steps)
        if any(blob and path in scope and not judge.knows(path, blob) for path, blob, _ in step.edits)
    ]
    if gaps:
        start, partial = line.index(steps[gaps[-1]].commit.id), True
        steps, blobs = steps[gaps[-1] + 1 :], checked_files(line[start])
    first = repository.commits([line[start]])[line[start]]
    shallow = repository.is_shallow()
    if partial or (shallow and first.date > opened):
        judge.progress(
            f"The history starts on {day(first.date)}: the repository that was given is a "
            f"{'partial' if partial else 'shallow'} clone. Leave out --repo for all of it."
        )

    at_start = {path: judge.finding(path, blob) for path, blob in blobs.items()}
    meant = named.meant(blobs)
    sought = {
        path: finding.relevant
        for path, finding in at_start.items()
        if finding.verdict is Verdict.FIXED and (finding.relevant or path in meant)
    }
    earlier, all_held = _earlier_fixes(judge, line[: start + 1][-_EARLIER_COMMITS:], sought)
    past = replay(
        first, blobs, steps, earlier=earlier, finding_of=judge.finding, scope=scope, credits=credits
    )
    return past, all_held and not partial and not shallow


def read_steps(repository: Repository, line: Sequence[str], watched: Callable[[str], bool]) -> list[Step]:
    """The commits after the first of `line` that changed a watched file, with those changes only."""
    edits = repository.edits(list(itertools.pairwise(line)))
    arrived: set[str] = set()  # A watched file that moves is watched at its new path too.

    def followed(path: str) -> bool:
        return path in arrived or watched(path)

    renames = renames_in(repository, edits, followed)
    while fresh := {new for moved in renames.values() for new in moved if not followed(new)}:
        arrived.update(fresh)
        renames = renames_in(repository, edits, followed)
    kept = {
        commit: own
        for commit, all_edits in edits.items()
        if (own := [edit for edit in all_edits if followed(edit.path)])
    }
    commits = repository.commits(kept)
    return [Step(commits[commit], own, renames.get(commit, {})) for commit, own in kept.items()]


def _earlier_fixes(
    judge: Judge, line: Sequence[str], sought: Mapping[str, bool]
) -> tuple[dict[str, EarlierFix], bool]:
    """The commit that fixed each of these files, which are fixed at the end of `line`.

    `sought` says whether each is relevant as it stands. The flag returned is false if a version was lacking.
    """
    if not sought:
        return {}, True
    depth = min(max(_EARLIER_VERSIONS // len(sought), 5), 200)
    try:
        trails = _trails(judge.repository, line, {path: path for path in sought}, depth)
    except TreeNotHeld:
        return {}, False
    judge.obtain((path, edit.before) for path, trail in trails.items() for _, edit in trail)
    found: dict[str, tuple[str, str, Verdict]] = {}
    all_held = True
    for back in range(depth):
        trails = {path: trail for path, trail in trails.items() if back < len(trail)}
        judge.learn(((path, trail[back][1].before) for path, trail in trails.items()), "earlier version")
        for path, trail in list(trails.items()):
            commit, edit = trail[back]
            if edit.before is None or not judge.knows(path, edit.before):
                all_held &= edit.before is None
                del trails[path]
            elif (verdict := judge.finding(path, edit.before).verdict) is not Verdict.FIXED:
                if verdict is Verdict.OLD or (verdict is Verdict.UNKNOWN and sought[path]):
                    found[path] = commit, edit.path, verdict
                del trails[path]
    commits = judge.repository.commits({commit for commit, _, _ in found.values()})
    fixes = {
        path: EarlierFix(commits[commit], name, before) for path, (commit, name, before) in found.items()
    }
    return fixes, all_held


def _trails(
    repository: Repository, line: Sequence[str], files: Mapping[str, str], depth: int
) -> dict[str, list[tuple[str, Edit]]]:
    """Each file's last `depth` edits, newest first and through renames. `files` gives a key by the path."""
    trails: dict[str, list[tuple[str, Edit]]] = {key: [] for key in files.values()}
    place = {commit: index for index, commit in enumerate(line)}
    searches = [(len(line), dict(files))]
    while searches:
        end, following = searches.pop()
        births: dict[str, list[tuple[str, Edit]]] = {}
        newest_first = list(itertools.pairwise(line[:end]))[::-1]
        for commit, edits in repository.edits(newest_first, following).items():
            for edit in edits:
                if (key := following.get(edit.path)) is None or len(trails[key]) >= depth:
                    continue
                if edit.before:
                    trails[key].append((commit, edit))
                else:
                    births.setdefault(commit, []).append((following.pop(edit.path), edit))
        whole = repository.edits([(line[place[commit] - 1], commit) for commit in births])
        for commit, renames in renames_in(repository, whole, lambda _: True).items():
            blob_before = {edit.path: edit.before for edit in whole[commit]}
            moved = {renames[edit.path]: (key, edit) for key, edit in births[commit] if edit.path in renames}
            for former, (key, edit) in moved.items():
                trails[key].append((commit, edit._replace(before=blob_before[former])))
            if moved:
                searches.append((place[commit], {former: key for former, (key, _) in moved.items()}))
    return trails
