"""Chooses where in a checklist a missing file belongs, and writes its line in the list's own style."""

import posixpath
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from collector.chores import spelling
from collector.chores.lines import split_lines
from collector.chores.outline import Entry, outline
from collector.records.reading import Item
from collector.text import code_span

ATTEMPTS = 4
"""The list's own style, the path from the tracker's root, the full path, and a list of its own."""


class Spot(NamedTuple):
    """A place between two lines. Files with the same spot form one block."""

    comment_id: int | None
    before_line: int
    order: tuple[int, str] = (0, "")
    """Among blocks at one line: lines that continue a list come before new groups, inner groups first."""
    opening: tuple[str, ...] = ()
    closing: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Listed:
    """A line that is already in the list, as a model for new ones."""

    item: Item
    entry: Entry
    base: str | None
    """The part of its path that the line leaves out; None if the line does not spell its path."""
    group: str | None
    """The end of `base` that its bullet or heading names."""

    @property
    def above_group(self) -> str:
        return (self.base or "").removesuffix(self.group or "").rstrip("/")


class Layout:
    """The shape of a tracker's checklist, in the body and in the comments that continue it."""

    def __init__(
        self, texts: Mapping[int | None, str], items: Iterable[Item], root: str, paths: Sequence[str]
    ) -> None:
        self._root = root
        self._lines = {key: [line.text for line in split_lines(text)] for key, text in texts.items()}
        self._outlines = {key: outline(text) for key, text in texts.items()}
        listed = [
            self._describe(item, entry)
            for item in items
            if item.line is not None and (entry := self._outlines[item.comment_id].get(item.line))
        ]
        files = [one for one in listed if one.base is not None]
        models = files or [one for one in listed if not one.item.parent]
        self._last_under = {folder: one for one in models for folder in _folders(one.item.path or "")}
        self._by_folder = {posixpath.dirname(one.item.path or ""): one for one in files}
        self._groups = list({one.base: one for one in files if one.group}.values())
        bare = bool(files) and all(one.base == posixpath.dirname(one.item.path or "") for one in files)
        self._names = Counter(map(posixpath.basename, paths)) if bare else Counter()

    def place(self, wanted: Iterable[tuple[str, int]]) -> dict[Spot, list[tuple[str, str]]]:
        """For each path and the number of its attempt: the spot, with the path and its new line."""
        blocks: dict[Spot, list[tuple[str, str]]] = {}
        numbers: dict[Spot, int | None] = {}
        opened: list[str] = []
        for path, attempt in sorted(wanted):
            if attempt == ATTEMPTS - 1 or not self._last_under:
                spot = Spot(None, len(self._lines[None]), (2, ""), ("", "Also to do:", ""))
                blocks.setdefault(spot, []).append((path, f"- [ ] {code_span(path)}"))
                continue
            spot, model, name = self._choose(path, opened)
            name = (name, relative(path, self._root), path)[attempt]
            block = blocks.setdefault(spot, [])
            if spot not in numbers:
                numbers[spot] = 1 if spot.opening else self._next_number(model.item.comment_id, model.entry)
            first = numbers[spot] if spelling.number_of(model.item.source or "") is not None else None
            write = spelling.row_like if model.entry.run.is_table else spelling.item_like
            block.append((path, write(model.item, name, path, first and first + len(block))))
        return blocks

    def _describe(self, item: Item, entry: Entry) -> _Listed:
        word = spelling.written_path(item) if item.path and not item.problem else None
        if word is None or item.path is None:
            return _Listed(item, entry, None, None)
        base, header = item.path.removesuffix(word).rstrip("/"), entry.run.header
        group = spelling.folder_named(self._lines[item.comment_id][header]) if header is not None else None
        names_base = group and f"/{base}".endswith(f"/{group}") and not entry.run.is_table
        return _Listed(item, entry, base, group if names_base else None)

    def _choose(self, path: str, opened: list[str]) -> tuple[Spot, _Listed, str]:
        """`opened` collects the folders that get a new group, so that numbered ones count on."""
        folder = posixpath.dirname(path)
        if model := self._by_folder.get(folder):
            return self._beside(model), model, relative(path, model.base or "")
        holders = [one for one in self._groups if is_under(path, one.base or "")]
        holder = max(holders, key=lambda one: len(one.base or ""), default=None)
        peers = [one for one in self._groups if is_under(folder, one.above_group)]
        level = max((one.above_group for one in peers), key=len, default=None)
        if holder and (level is None or len(holder.base or "") > len(level)):
            return self._beside(holder), holder, relative(path, holder.base or "")
        if level is not None:
            peers = [one for one in peers if one.above_group == level]
            if folder not in opened:
                opened.append(folder)
            spot, model = self._new_group(folder, level, peers, opened.index(folder))
            return spot, model, posixpath.basename(path)
        model = next(self._last_under[one] for one in _folders(path) if one in self._last_under)
        if self._names[posixpath.basename(path)] == 1 and not model.group:
            return self._beside(model), model, posixpath.basename(path)
        base = model.base if model.base is not None and is_under(path, model.base) else self._root
        return self._beside(model), model, relative(path, base)

    def _beside(self, model: _Listed) -> Spot:
        """After the model's whole group; in a flat list of paths, right after the model."""
        key, entry = model.item.comment_id, model.entry
        # People claim numbered lines by number, so no line is put before one.
        numbered = spelling.number_of(model.item.source or "") is not None
        if numbered or model.base is None or model.base == posixpath.dirname(model.item.path or ""):
            entry = self._outlines[key][entry.run.entries[-1]]
        return Spot(key, entry.end, (-1000 - _indent(model.item.source or ""), ""))

    def _new_group(self, folder: str, level: str, peers: Sequence[_Listed], nth: int) -> tuple[Spot, _Listed]:
        """A bullet or heading like its peers': in alphabetical order if they are, else after the last."""
        name = relative(folder, level)
        earlier = _place_among([one.group or "" for one in peers], name)
        model = peers[max(earlier - 1, 0)]
        key, (at, line) = model.item.comment_id, self._header(model)
        bullet = self._outlines[key].get(at)
        number = self._next_number(key, bullet) if bullet else None
        header = spelling.header_like(line, name, folder, number and number + nth)
        opening = (header,) if self._lines[key][at + 1].strip() else (header, "")
        order = (-_indent(line), f"{nth:09}" if number else name.lower())
        if bullet:  # its siblings include bullets that hold only other groups
            siblings = bullet.run.entries
            names = [spelling.folder_named(self._lines[key][one]) or "" for one in siblings]
            earlier = len(siblings) if number else _place_among(names, name)
            before = self._outlines[key][siblings[earlier - 1]].end if earlier else siblings[0]
            return Spot(key, before, order, opening), model
        if earlier < len(peers):  # before the next heading, so that a section keeps its closing remarks
            follower = peers[earlier]
            return Spot(follower.item.comment_id, self._header(follower)[0], order, opening, ("",)), model
        return Spot(key, self._outlines[key][model.entry.run.entries[-1]].end, order, ("", *opening)), model

    def _header(self, listed: _Listed) -> tuple[int, str]:
        at = listed.entry.run.header or 0
        return at, self._lines[listed.item.comment_id][at]

    def _next_number(self, key: int | None, entry: Entry) -> int | None:
        """One past the list's highest. Numbered tables of one text count on from each other."""
        lines = entry.run.entries
        if entry.run.is_table:
            lines = [at for at, other in self._outlines[key].items() if other.run.is_table]
            lines = [at for at in lines if self._lines[key][at].count("|") == self._columns(key, entry)]
        numbers = [number for at in lines if (number := spelling.number_of(self._lines[key][at])) is not None]
        return max(numbers) + 1 if numbers else None

    def _columns(self, key: int | None, entry: Entry) -> int:
        return self._lines[key][entry.run.entries[0]].count("|")


def is_under(path: str, folder: str) -> bool:
    return path.startswith(f"{folder}/") if folder else bool(path)


def relative(path: str, folder: str) -> str:
    """`path` from `folder`, or all of it if it lies elsewhere."""
    return path.removeprefix(f"{folder}/")


def _place_among(names: Sequence[str], name: str) -> int:
    lowered = [other.lower() for other in names]
    return bisect(lowered, name.lower()) if lowered == sorted(lowered) else len(names)


def _folders(path: str) -> list[str]:
    """Those above `path`, from the nearest to the repository's root, which is the empty string."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]


def _indent(line: str) -> int:
    return len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip(" >"))
