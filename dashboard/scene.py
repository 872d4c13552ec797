"""A board with what the views derive from it, each part worked out once and shared by all visitors."""

import posixpath
import re
from collections import Counter
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from collector.board import Offer, Standing, Summary, offers, standing, summary
from collector.board.why import rows_named
from collector.checks import kind_of
from collector.chores.checklist import Corrected, correct, corrections_due
from collector.records.board import Board, Row
from collector.records.definition import CheckSettings
from collector.records.thread import Ref
from collector.text import plain

_REFERENCE = re.compile(r"[\w./-]*#\d+")
_PATH = re.compile(r"[\w.@-]+(?:/[\w.@-]+)+")


class Folder(NamedTuple):
    name: str
    total: int
    left: list[Row]


def _noun(check: CheckSettings | None, rows: list[Row]) -> str:
    """Items are called files only if each of them is one, or was until it was deleted."""
    if check is None or any(row.file and row.file.path != row.item.path for row in rows):
        return "item"
    items = (row.item for row in rows if row.item.problem != "gone")
    return kind_of(check).noun if all(item.path and not item.symbol for item in items) else "item"


class Scene:
    def __init__(self, board: Board) -> None:
        self.board = board
        self.tracker = board.tracker
        self.ref = str(board.tracker.thread.issue.ref)
        self.rows = [row for row in board.rows if not row.item.parent]
        check = board.tracker.definition.check
        self.noun = _noun(check, self.rows)
        self.a_noun = f"an {self.noun}" if self.noun == "item" else f"a {self.noun}"

    @property
    def stored_at(self) -> datetime | None:
        return None if self.tracker.snapshot else self.tracker.refreshed_at

    @cached_property
    def summary(self) -> Summary:
        return summary(self.board)

    @cached_property
    def offers(self) -> dict[str, Offer]:
        """By item key, best first."""
        return {offer.row.item.key: offer for offer in offers(self.board)}

    def standing(self, row: Row) -> Standing:
        return standing(self.board, row)

    def lacks_code(self, row: Row) -> bool:
        """It is left, and the check has no verdict on it: its file is gone, or it names none."""
        return self.board.has_check and row.is_left and row.verdict is None

    @cached_property
    def corrected(self) -> Corrected:
        return correct(self.tracker, corrections_due(self.board))

    @cached_property
    def by_name(self) -> dict[str, Row]:
        """Each row by the name that stands for it in the URL: its own, unless others have that too."""
        uses = Counter(plain(row.name) for row in self.rows)
        return {plain(row.name if uses[plain(row.name)] == 1 else row.item.key): row for row in self.rows}

    @cached_property
    def names(self) -> dict[str, str]:
        """Those names by item key."""
        return {row.item.key: name for name, row in self.by_name.items()}

    def name(self, row: Row) -> str:
        return self.names[row.item.key]

    def full_name(self, row: Row) -> str:
        """An item that is just an issue's number gets that issue's title too."""
        title = self._issue_titles.get(row.item.issue, "") if _REFERENCE.fullmatch(row.name) else ""
        return plain(f"{self.name(row)} {title}".rstrip())

    def short_name(self, row: Row) -> str:
        """For lists, where the folders that all items share would only take room."""
        return self.full_name(row).removeprefix(self._shared_folder)

    def name_and_folder(self, row: Row) -> tuple[str, str]:
        """For tables: a file's own name, and where it is."""
        name = self.short_name(row)
        if self.name(row) != row.item.path:
            return name, ""
        folder, _, file = name.rpartition("/")
        return file, folder

    def rows_named(self, name: str) -> list[Row]:
        """The one with that name in the URL, or else all that it could mean."""
        return [self.by_name[name]] if name in self.by_name else rows_named(self.rows, name)

    @cached_property
    def _issue_titles(self) -> dict[Ref | None, str]:
        return {issue.ref: issue.title for issue in self.tracker.thread.issues}

    def abridged(self, sentence: str) -> str:
        """With short names for the paths in it."""
        return f" {sentence}".replace(f" {self._shared_folder}", " ")[1:]

    @cached_property
    def _shared_folder(self) -> str:
        folders = [posixpath.dirname(row.item.path).strip("/") for row in self.rows if row.item.path]
        shared = posixpath.commonpath(folders) if folders else ""
        return f"{shared}/" if shared else ""

    @property
    def grouping(self) -> str:
        return "folder" if self.board.has_check else "group"

    def folder(self, row: Row) -> str:
        """Unlisted files have no heading, so a tracker with a check is arranged by path."""
        deleted = row.name if _PATH.fullmatch(row.name) else None
        if self.board.has_check and (path := row.item.path or deleted):
            first, slash, _ = path.removeprefix(self._shared_folder).partition("/")
            return plain(first if slash else self._shared_folder.rstrip("/") or "(top level)")
        return plain(row.item.group) or "Checklist"

    @cached_property
    def folders(self) -> list[Folder]:
        """Those with most left come first."""
        members: dict[str, list[Row]] = {}
        for row in self.rows:
            members.setdefault(self.folder(row), []).append(row)
        found = [
            Folder(name, len(rows), [row for row in rows if row.is_left]) for name, rows in members.items()
        ]
        return sorted(found, key=lambda folder: -len(folder.left))
