"""Where the page's data comes from, and how it notices that there is more."""

import os
import time
from datetime import datetime
from pathlib import Path

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError

from collector.board import build_board
from collector.errors import InputError, PartofError, StoreError
from collector.locations import default_database
from collector.usecases.loading import (
    NothingStored,
    load_board,
    snapshot_board,
    snapshot_ref,
    stored_trackers,
)
from dashboard.hosted import PublishedCopy
from dashboard.refresher import Refresher
from dashboard.scene import Scene
from dashboard.settings import VARIABLE, Failure, Settings, read_settings

_AGING_SECONDS = 600
"""Claims go stale and deadlines pass with no new data, so a board is rebuilt this often."""


class Source:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.published = _published(settings.db_url) if settings.db_url else None
        self.refresher = _refresher(settings.failure) if settings.refresh and not self.published else None

    @classmethod
    def configured(cls) -> "Source":
        return cls(read_settings(os.environ, {} if VARIABLE in os.environ else _secrets()))

    @property
    def db(self) -> Path | None:
        """None while a hosted page has no good copy."""
        if self.published:
            return self.published.path
        return Path(self.settings.db) if self.settings.db else default_database()

    def poll(self) -> object:
        """A value that changes whenever the page should be drawn again."""
        if self.published:
            self.published.keep_fresh(time.monotonic())
        return (
            self._version(),
            self.published and self.published.problem,
            self.refresher and (self.refresher.step is None, self.refresher.failure),
        )

    def _version(self) -> tuple[int, ...]:
        period = int(time.time() // _AGING_SECONDS)
        try:
            stat = self.db.stat() if self.db else None
        except OSError:
            stat = None
        return (period, stat.st_ino, stat.st_size, stat.st_mtime_ns) if stat else (period,)

    def trackers(self) -> list[str]:
        """Those on offer, the one to open on first."""
        stored = [str(ref) for ref, _ in stored_trackers(self.db)] if self.db else []
        bundled = str(snapshot_ref())
        first = self.settings.tracker or (stored[0] if stored and bundled not in stored else bundled)
        return [first, *(name for name in stored if name != first)]

    def scene(self, tracker: str) -> Scene | None:
        """None if nothing is stored for it. The snapshot stands in only for its own tracker, and locally."""
        settings = self.settings
        issue = settings.definition if settings.definition and tracker == settings.tracker else tracker
        try:
            return _stored_scene(str(self.db), issue, settings.as_of, self._version()) if self.db else None
        except NothingStored:
            if self.published or tracker != str(snapshot_ref()):
                return None
            return _snapshot_scene(settings.as_of)


def _secrets() -> dict[str, object]:
    try:
        return dict(st.secrets.to_dict()) if st.secrets.load_if_toml_exists() else {}
    except StreamlitSecretNotFoundError:
        raise InputError("The app's secrets are not valid TOML. Correct them.") from None


def verify(file: Path) -> None:
    """Raise unless every tracker in a downloaded file can be shown."""
    try:
        trackers = stored_trackers(file)
        for ref, _ in trackers:
            load_board(file, str(ref))
    except PartofError:
        raise StoreError("it is not a database that this release of partof can read") from None
    if not trackers:
        raise StoreError("it holds no tracker")


@st.cache_resource(show_spinner=False)
def _published(url: str) -> PublishedCopy:
    return PublishedCopy(url, verify=verify)


@st.cache_resource(show_spinner=False, hash_funcs={Failure: repr})
def _refresher(failure: Failure | None) -> Refresher:
    return Refresher(failure)


@st.cache_resource(show_spinner=False, max_entries=8)
def _stored_scene(db: str, issue: str, as_of: datetime | None, version: tuple[int, ...]) -> Scene:
    """`version` is there for the cache's key."""
    return Scene(load_board(Path(db), issue, as_of=as_of))


@st.cache_resource(show_spinner=False)
def _snapshot_scene(as_of: datetime | None) -> Scene:
    board = snapshot_board()
    return Scene(build_board(board.tracker, as_of) if as_of else board)
