"""The names that a tracker spells out. They decide where looking further into git is worth its cost."""

import posixpath
import re
from collections.abc import Collection

from collector.records.thread import Thread

_WORD = re.compile(r"[\w./-]+")
_TASK = re.compile(r"\[[ xX]\]")
_LISTING = re.compile(r"^[ \t>]*(?:[-*+#]|\d+[.)]).*|^.*(?:\||\[[ xX]\]).*", re.M)
# Links, boxes, and paths up to their endings.
_NOT_A_SYMBOL = re.compile(r"://[^\s)>]+|\[[xX]\]|(?<![\w./-])[\w./-]*/(?:[\w-]+\.\w+)?")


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
        lines = "\n".join(line for text in texts for line in _LISTING.findall(text.replace("\\_", "_")))
        words = set(re.findall(r"\w+", _NOT_A_SYMBOL.sub(" ", lines)))
        self.symbols = frozenset(words | {word.strip("_") for word in words})
        """The words that may name a function or a class."""

    def __contains__(self, path: str) -> bool:
        return posixpath.basename(path) in self._names

    def any_missing(self, tree: Collection[str]) -> bool:
        """Whether it names a file, of a kind that the tree has, that is not where it says."""
        kinds = {posixpath.splitext(path)[1] for path in tree}
        present = [f"/{path}" for path in tree if path in self]
        by_name: dict[str, list[str]] = {}
        for path in present:
            by_name.setdefault(posixpath.basename(path), []).append(path)
        return any(
            posixpath.splitext(word)[1] in kinds
            # A word is the end of a path, or a link that ends in one.
            and not any(
                path.endswith(f"/{word}") or ("/blob/" in word and word.endswith(path))
                for path in by_name.get(posixpath.basename(word), ())
            )
            for word in self.paths
        )
