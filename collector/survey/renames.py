"""Tells which added files are removed files under a new name.

Git can do this only between commits, and downloads blobs one by one to do it. The guard needs the same answer
for files that are not committed.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from collector.repo import Edit, Repository
from collector.text import unformatted

Reader = Callable[[Collection[str]], Iterable[tuple[str, bytes | None]]]

_ALIKE = 0.5  # Git's own threshold.
_ALIKE_WITH_SAME_NAME = 0.25
_MAX_PAIRS = 10_000
_SCRIPTS = (".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx")
"""A file often changes from one of these endings to another as it moves."""


def pair_renames(removed: Mapping[str, str], added: Mapping[str, str], read: Reader) -> dict[str, str]:
    """The former path of each added file that has one. Both mappings give a path's blob."""
    former = _identical(removed, added)
    pairs = _candidates(removed.keys() - former.values(), added.keys() - former.keys())
    if not pairs:
        return former
    blobs = {removed[old] for old, _ in pairs} | {added[new] for _, new in pairs}
    lines = {blob: _weighed_lines(content) for blob, content in read(blobs) if content}
    ranked = []
    for old, new in pairs:
        likeness = _likeness(lines.get(removed[old], Counter()), lines.get(added[new], Counter()))
        same_name = _stem(old) == _stem(new)
        if likeness >= (_ALIKE_WITH_SAME_NAME if same_name else _ALIKE):
            # Scripts are often near copies of each other, so a kept name outweighs a small difference.
            ranked.append((-likeness - 0.2 * same_name, -_shared_ending(old, new), old, new))
    taken = set(former.values())
    for _, _, old, new in sorted(ranked):
        if old not in taken and new not in former:
            former[new] = old
            taken.add(old)
    return former


def renames_in(
    repository: Repository, commits: Mapping[str, list[Edit]], watched: Callable[[str], bool]
) -> dict[str, dict[str, str]]:
    """For each commit that moved a watched file, the former path by the new. Blobs come in one download."""
    sides = {}
    for commit, edits in commits.items():
        removed = {edit.path: edit.before for edit in edits if edit.before and not edit.after}
        removed = {path: blob for path, blob in removed.items() if watched(path)}
        if removed:
            sides[commit] = (
                removed,
                {edit.path: edit.after for edit in edits if edit.after and not edit.before},
            )

    wanted: set[str] = set()

    def note(blobs: Collection[str]) -> Iterable[tuple[str, bytes | None]]:
        wanted.update(blobs)
        return ()

    for removed, added in sides.values():
        pair_renames(removed, added, note)
    repository.obtain(wanted)
    return {
        commit: pair_renames(removed, added, repository.read) for commit, (removed, added) in sides.items()
    }


def _identical(removed: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """Equal files are paired by as much of their paths' endings as they share: `a/x/y.py` with `b/x/y.py`."""
    former: dict[str, str] = {}
    for depth in (4, 3, 2, 1, 0):
        taken = set(former.values())
        waiting = defaultdict(list)
        for old in sorted(removed.keys() - taken, reverse=True):
            waiting[removed[old], _ending(old, depth)].append(old)
        for new in sorted(added.keys() - former.keys()):
            if olds := waiting.get((added[new], _ending(new, depth))):
                former[new] = olds.pop()
    return former


def _candidates(removed: Collection[str], added: Collection[str]) -> list[tuple[str, str]]:
    """The pairs worth comparing. The larger a reshuffle, the more of its path a file must have kept."""
    if len(removed) * len(added) <= _MAX_PAIRS:
        return [
            (old, new)
            for old in removed
            for new in added
            if _stem(old) == _stem(new) or _kind(old) == _kind(new)
        ]
    for depth in (1, 2, 3):
        by_ending = defaultdict(list)
        for new in added:
            by_ending[_ending(posixpath.splitext(new)[0], depth)].append(new)
        groups = [(old, by_ending[_ending(posixpath.splitext(old)[0], depth)]) for old in removed]
        if sum(len(news) for _, news in groups) <= max(_MAX_PAIRS, 2 * len(removed)):
            return [(old, new) for old, news in groups for new in news]
    return []


def _weighed_lines(content: bytes) -> Counter[str]:
    counted = Counter(unformatted(content.decode("latin-1")))
    return Counter({line: times * len(line) for line, times in counted.items()})


def _likeness(one: Counter[str], other: Counter[str]) -> float:
    shared = sum(min(one[line], other[line]) for line in one.keys() & other.keys())
    return shared / max(one.total(), other.total(), 1)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _kind(path: str) -> str:
    return _SCRIPTS[0] if path.endswith(_SCRIPTS) else posixpath.splitext(path)[1]


def _ending(path: str, depth: int) -> tuple[str, ...]:
    return tuple(path.split("/")[::-1][:depth])


def _shared_ending(one: str, other: str) -> int:
    from rapidfuzz.distance import Postfix

    return Postfix.similarity(one, other)
