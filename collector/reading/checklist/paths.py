"""Finds the file or folder that each line of the checklist means."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from collector.reading.checklist.blocks import Entry
from collector.reading.text.words import has_extension, squash, without_extension
from collector.records.code import Code

Problem = Literal["misspelt", "moved", "gone"]

_PATH = re.compile(r"[\w.@+\[\]/$()~=,%&'!-]+")
_SIDE_FOLDER = re.compile(r"(?:^|/)(?:tests?|docs?|examples?|benchmarks?|fixtures)/")
_LIKENESS = 0.88
_MOST_NEIGHBOURS = 200


class Location(Struct, frozen=True):
    path: str | None = None
    problem: Problem | None = None
    written: str = ""
    """The path as the line and its groups spell it; empty if the line gives a name, not a path."""
    symbol: str | None = None
    """The function or class in that file."""


class _Tree:
    """Files and folders by the ends of their paths."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files = set(files)
        self.folders: set[str] = set()
        self.children: defaultdict[str, list[str]] = defaultdict(list)
        self.by_name: defaultdict[str, list[str]] = defaultdict(list)
        self._by_tail: dict[str, defaultdict[str, list[str]]] = {}
        for path in sorted(self.files):
            while path:
                folder, _, name = path.rpartition("/")
                self.children[folder].append(name)
                self.by_name[name].append(path)
                if folder in self.folders:
                    break
                self.folders.add(path := folder)
        self.extensions = {name.rpartition(".")[2] for name in self.by_name if "." in name}

    def __contains__(self, path: str) -> bool:
        return bool(path) and (path in self.files or path in self.folders)

    def ending_in(self, tail: str) -> list[str]:
        name = tail.rpartition("/")[2]
        if name not in self._by_tail:
            tails = self._by_tail[name] = defaultdict(list)
            for path in self.by_name.get(name, ()):
                pieces = path.split("/")
                for start in range(len(pieces)):
                    tails["/".join(pieces[start:])].append(path)
        return self._by_tail[name].get(tail, [])


def locate(entries: Sequence[Entry], root: str, code: Code | None, changed: Iterable[str]) -> list[Location]:
    """Where each entry is today. Without the code, the files that pull requests changed stand in for it."""
    finder = _Finder(entries, root, code, changed)
    found = [finder.exact(entry) for entry in entries]
    finder.taken = {location.path for location in found if location and location.path}
    files = [location for entry, location in zip(entries, found, strict=True) if finder.file_name(entry)]
    # A list whose files mostly do not exist is a list of files to write, not of files that have gone.
    finder.expects_files = 2 * sum(location is not None for location in files) >= len(files)
    return [location or finder.search(entry) for entry, location in zip(entries, found, strict=True)]


def _join(*pieces: str) -> str:
    return "/".join(piece for piece in pieces if piece)


def _close_to(name: str, others: Iterable[str], likeness: float) -> list[str]:
    found = process.extract(name, list(others), scorer=Indel.normalized_similarity, score_cutoff=likeness)
    return [other for other, _, _ in found]


def _clean(name: str) -> str:
    name = name.replace("\\", "/").removeprefix("./").removesuffix("/*").removesuffix("/**").strip("/")
    return name if _PATH.fullmatch(name) else ""


class _Finder:
    def __init__(
        self, entries: Sequence[Entry], root: str, code: Code | None, changed: Iterable[str]
    ) -> None:
        self.taken: set[str] = set()
        self.expects_files = True
        self._complete = code is not None
        self._tree = _Tree(code.paths if code else changed)
        self._moves = dict(code.moves) if code else {}
        self._former = _Tree(self._moves)
        self._by_key: dict[str, list[str]] | None = None
        self._root = root
        self._base = root or self._usual_base(entries)

    def file_name(self, entry: Entry) -> str:
        """The name on the line that is spelt like a path, if there is one."""
        line = entry.line
        # Any text is a path if the repository has it.
        for name in () if line.repo else (*line.names[:2], line.loose_path):
            if not _PATH.fullmatch(name) and self._tree.ending_in(path := name.strip("/")):
                return path
        for name in () if line.repo else line.names:
            path = _clean(name.partition("::")[0] if has_extension(name.partition("::")[0]) else name)
            known = path in self._tree.files or ("." in path and path in self._tree.by_name)
            if path and (known or "/" in name or without_extension(path) != path):
                return path
        return ""

    def _spellings(self, entry: Entry, name: str) -> list[str]:
        """The name under all of its groups' folders, then under fewer, then alone."""
        folders = [
            folder
            for group in entry.groups
            if (
                folder := _clean(group)
                or (group.strip("/") if self._tree.ending_in(group.strip("/")) else "")
            )
        ]
        return [_join(*folders[start:], name) for start in range(len(folders) + 1)]

    def _usual_base(self, entries: Sequence[Entry]) -> str:
        """The folder that most lines start from, when the definition does not say."""
        votes: Counter[str] = Counter()
        for entry in entries:
            for tail in self._spellings(entry, name) if (name := self.file_name(entry)) else ():
                if paths := self._tree.ending_in(tail):
                    votes.update(path.removesuffix(tail).rstrip("/") for path in paths[:10])
                    break
        return min(votes, key=lambda base: (-votes[base], len(base), base), default="")

    def exact(self, entry: Entry) -> Location | None:
        name = self.file_name(entry)
        if entry.line.target and (entry.line.target in self._tree or not self._complete):
            return Location(entry.line.target, written=name or entry.line.target)
        spellings = self._spellings(entry, name) if name else []
        for tail in spellings:
            # A bare name under a folder's bullet is not the file of that name at the top.
            if tail == name and "/" not in name and self._under_folder(spellings):
                break
            for path in (_join(self._base, tail), tail):
                if path in self._tree:
                    return Location(path, written=tail)
        return None

    def _under_folder(self, spellings: list[str]) -> bool:
        return any(self._tree.ending_in(tail.rpartition("/")[0]) for tail in spellings[:-1])

    def search(self, entry: Entry) -> Location:
        name, target = self.file_name(entry), entry.line.target
        if target in self._moves:
            return Location(self._moves[target], "moved", name or target)
        if not name:
            return Location() if entry.line.repo else self._named(entry)
        spellings = self._spellings(entry, name)
        if not self._complete:
            return self._assumed(name, spellings)
        in_folder = spellings[:-1] if "/" not in name and self._under_folder(spellings) else spellings
        for tail in in_folder:
            if location := self._elsewhere(tail):
                return location
            if path := self._respelt(tail):
                return Location(path, "misspelt", tail)
        if len(others := self._free(self._tree.ending_in(name.rpartition("/")[2]))) == 1:
            return Location(others[0], "moved", in_folder[-1])
        is_file = name.rpartition(".")[2] in self._tree.extensions and without_extension(name) != name
        gone = is_file and self.expects_files and not entry.line.struck and not self._tree.ending_in(name)
        return Location(None, "gone" if gone else None, in_folder[-1])

    def _free(self, paths: list[str]) -> list[str]:
        return [path for path in paths[:_MOST_NEIGHBOURS] if path not in self.taken]

    def _elsewhere(self, tail: str) -> Location | None:
        former = [path for path in (_join(self._base, tail), tail) if path in self._moves]
        if former and self._moves[former[0]] in self._tree:
            return Location(self._moves[former[0]], "moved", tail)
        paths = self._tree.ending_in(tail)
        if len(paths) > 1:
            paths = [path for path in self._free(paths) if path.startswith(self._base)]
        if len(paths) == 1:
            # Only a stated root makes a deeper path a mistake, and only for a line that gives a folder.
            return Location(paths[0], "moved" if self._root and "/" in tail else None, tail)
        former = [path for path in self._former.ending_in(tail) if path in self._moves]
        return Location(self._moves[former[0]], "moved", tail) if len(former) == 1 and not paths else None

    def _respelt(self, tail: str) -> str | None:
        """The one unlisted file with nearly this name, or with this name in nearly this folder."""
        if not self.expects_files:
            return None
        for path in dict.fromkeys((_join(self._base, tail), tail)):
            folder, _, name = path.rpartition("/")
            near = [_join(folder, child) for child in self._tree.children.get(folder, ())[:5000]]
            near = [p for p in near if p not in self.taken and abs(len(p) - len(path)) <= 2]
            names = {p.rpartition("/")[2].lower(): p for p in near[:_MOST_NEIGHBOURS]}
            close = [names[n] for n in _close_to(name.lower(), names, _LIKENESS)]
            # Two letters that changed places are much of a short name.
            close = close or [
                names[n]
                for n in names
                if sorted(n) == sorted(name.lower()) and OSA.distance(n, name.lower()) == 1
            ]
            close = close or _close_to(path, self._free(self._tree.ending_in(name)), 0.95)
            # `v1` for `v2` is another file, not a slip.
            close = [p for p in close if re.findall(r"\d+", p) == re.findall(r"\d+", path)]
            if len(close) == 1:
                return close[0]
        return None

    def _assumed(self, name: str, spellings: list[str]) -> Location:
        """The likeliest path when the tree is unknown."""
        tail = next((s for s in spellings if s.partition("/")[0].islower()), name)
        if len(paths := self._tree.ending_in(tail)) == 1:
            return Location(paths[0], written=tail)
        if tail.startswith(self._base + "/") or tail.partition("/")[0] in self._tree.children[""]:
            return Location(tail, written=tail)
        return Location(_join(self._base, tail) if self._root or "/" in tail else None, written=tail)

    def _named(self, entry: Entry) -> Location:
        """The one folder, file or module that bears a plain name such as `GPT-Neo` or `package.module`."""
        label = entry.line.label
        if not label or label.count(" ") > 1 or not self._complete:
            return Location()
        for tail in self._spellings(entry, name) if (name := _clean(label)) else ():
            if (self._root or "/" in tail) and (path := _join(self._base, tail)) in self._tree:
                return Location(path)
        if self._by_key is None:
            self._by_key = defaultdict(list)
            for base_name, paths in self._tree.by_name.items():
                self._by_key[squash(without_extension(base_name))] += paths
        paths = [
            p for p in self._by_key.get(squash(label), [])[:_MOST_NEIGHBOURS] if p.startswith(self._root)
        ]
        paths = [path for path in paths if not _SIDE_FOLDER.search(path)] or paths
        paths = [path for path in paths if path in self._tree.folders] or paths
        return Location(paths[0]) if len(paths) == 1 else Location()
