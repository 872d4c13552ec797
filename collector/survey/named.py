"""The names that a tracker spells out. They decide where looking further into git is worth its cost."""

import posixpath
import re
from collections.abc import Collection, Iterator

from collector.records.definition import Definition
from collector.records.thread import Thread

_WORD = re.compile(r"[\w./-]+")
_TASK = re.compile(r"\[[ xX]\]")
_LAST_NAME = re.compile(r"(?:\S+::|[^\s/]*[.#$]|)(\w+)(?:\(\))?")


class Named:
    """`path in named` says whether the tracker's checklist may mean this file. It errs towards yes."""

    def __init__(self, thread: Thread) -> None:
        texts = [
            thread.issue.body,
            *(comment.body for comment in thread.comments if _TASK.search(comment.body)),
        ]
        words = {word.strip("./") for text in texts for word in _WORD.findall(text.replace("\\_", "_"))}
        self.paths = sorted(word for word in words if posixpath.splitext(word)[1])
        self._names = {posixpath.basename(path) for path in self.paths}

    def __contains__(self, path: str) -> bool:
        return posixpath.basename(path) in self._names

    def any_missing(self, tree: Collection[str]) -> bool:
        """Whether it names a file, of a kind that the tree has, that is not where it says."""
        kinds = {posixpath.splitext(path)[1] for path in tree}
        return any(posixpath.splitext(word)[1] in kinds and not exact for word, exact, _ in self._fits(tree))

    def meant(self, tree: Collection[str]) -> set[str]:
        """The files that it spells out. A path that leads nowhere may mean any file of that name."""
        return {path for _, exact, namesakes in self._fits(tree) for path in exact or namesakes}

    def _fits(self, tree: Collection[str]) -> Iterator[tuple[str, list[str], list[str]]]:
        by_name: dict[str, list[str]] = {}
        for path in filter(self.__contains__, tree):
            by_name.setdefault(posixpath.basename(path), []).append(path)
        for word in self.paths:
            namesakes = by_name.get(posixpath.basename(word), [])
            # A word is the end of a path, or a link that ends in one.
            exact = [
                path
                for path in namesakes
                if f"/{path}".endswith(f"/{word}") or ("/blob/" in word and word.endswith(f"/{path}"))
            ]
            yield word, exact, namesakes


def symbol_names(thread: Thread, definition: Definition, tree: Collection[str]) -> frozenset[str]:
    """The own name of each function or class that a line of the checklist may mean."""
    from collector.reading.checklist.lists import read_checklist

    labels = {entry.line.label for entry in read_checklist(thread, definition)}
    labels -= {name for name in map(posixpath.basename, tree) if "." in name}
    return frozenset(name[1] for name in map(_LAST_NAME.fullmatch, labels) if name)
