"""Where the page's data comes from, and how it notices that there is more."""

import os
import time
from datetime import datetime
from pathlib import Path

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError

from collector.board import build_board
from collector.definition.addresses import parse_address
from collector.errors import InputError, PartofError, StoreError
from collector.locations import default_database
from collector.records.thread import Ref
from collector.store import Entry, load_entries
from collector.usecases.loading import load_board, load_boards, snapshot_board, snapshot_ref
from dashboard.hosted import PublishedCopy
from dashboard.refresher import Refresher, refresh_arguments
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
        try:
            stored: object = self.entries()
        except PartofError as error:
            stored = str(error)
        return (
            stored,
            _period(),
            self.published and self.published.problem,
            self.refresher and (self.refresher.tracker, dict(self.refresher.failures)),
        )

    def entries(self) -> list[Entry]:
        return load_entries(self.db) if self.db else []

    def trackers(self) -> list[str]:
        """Those on offer, the one to open on first."""
        stored = [str(entry.ref) for entry in self.entries()]
        bundled = str(snapshot_ref())
        first = self.settings.tracker or (stored[0] if stored and bundled not in stored else bundled)
        return [first, *(name for name in stored if name != first)]

    def entry(self, ref: Ref) -> Entry | None:
        return next((entry for entry in self.entries() if ref in (entry.ref, *entry.aliases)), None)

    def find(self, wanted: str) -> str | None:
        """The tracker that an address means: by its URL, by a former name, or in any letter case."""
        if not wanted:
            return self.trackers()[0]
        try:
            address = parse_address(wanted)
        except InputError:
            return None
        if address is None:
            return None
        entry = self.entry(address[0])
        name = str(entry.ref if entry else address[0])
        return name if name in self.trackers() else None

    def scene(self, tracker: str) -> Scene | None:
        """None if nothing is stored for it. The snapshot stands in only for its own tracker, and locally."""
        settings = self.settings
        issue = settings.definition if settings.definition and tracker == settings.tracker else tracker
        if entry := next((entry for entry in self.entries() if str(entry.ref) == tracker), None):
            return _stored_scene(str(self.db), issue, settings.as_of, (entry.saved_ns, _period()))
        if self.published or tracker != str(snapshot_ref()):
            return None
        return _snapshot_scene(settings.as_of)

    def failure(self, tracker: str, scene: Scene | None) -> Failure | None:
        """That of the tracker's latest refresh, unless newer data has arrived since."""
        failure = self.refresher.failures.get(tracker) if self.refresher else None
        return failure if failure and failure.refreshed_at == (scene and scene.stored_at) else None

    def refresh(self, tracker: str, scene: Scene | None, typed: str | None = None) -> None:
        """`typed` is the address of a tracker to follow, which may name another host."""
        if self.refresher and (call := self.settings.refresh):
            arguments = (
                [*call.shared, "--", typed] if typed else refresh_arguments(self.settings, call, tracker)
            )
            stored_at = scene.stored_at if scene else None
            self.refresher.start(arguments, folder=call.folder, tracker=tracker, refreshed_at=stored_at)


def _period() -> int:
    return int(time.time() // _AGING_SECONDS)


def _secrets() -> dict[str, object]:
    try:
        return dict(st.secrets.to_dict()) if st.secrets.load_if_toml_exists() else {}
    except StreamlitSecretNotFoundError:
        raise InputError("The app's secrets are not valid TOML. Correct them.") from None


def verify(file: Path) -> None:
    """Raise unless every tracker in a downloaded file can be shown."""
    try:
        trackers = load_boards(file)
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


@st.cache_resource(show_spinner=False, max_entries=64, ttl=_AGING_SECONDS)
def _stored_scene(db: str, issue: str, as_of: datetime | None, version: tuple[int, ...]) -> Scene:
    """`version` is there for the cache's key."""
    return Scene(load_board(Path(db), issue, as_of=as_of))


@st.cache_resource(show_spinner=False)
def _snapshot_scene(as_of: datetime | None) -> Scene:
    board = snapshot_board()
    return Scene(build_board(board.tracker, as_of) if as_of else board)
