"""Remembers the pages that a reading has fetched, so that it can go on in a later hour."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, TypeVar
from urllib.parse import parse_qs, urlsplit

import msgspec

from collector.github import failures, limits
from collector.github.connection import Connection
from collector.github.failures import RateLimited, Refused, Transient
from collector.github.retry import Retrier
from collector.progress import Progress, meter

T = TypeVar("T")

HOURLY_ALLOWANCE = 60
_LASTING = (403, 404, 410, 422, 451)
"""Forbidden, missing or private, deleted, a diff that GitHub cannot make, and blocked."""
_FAULTS_IN_A_ROW = 3
"""Then it is GitHub that is down, and not one address."""


class Listing(msgspec.Struct):
    """What has been read at one address, cut down to the fields that are used."""

    rows: list[Any] = []
    pages: int = 0
    done: bool = False
    holes: bool = False
    refused: int | None = None

    @property
    def whole(self) -> bool:
        return self.done and not self.holes


class Notes(msgspec.Struct):
    """`Thread.resume`, while the thread is incomplete."""

    version: Literal[2] = 2
    outline: dict[str, Listing] = {}
    """Timelines and linked issues: all that says which pull requests there are."""
    details: dict[str, Listing] = {}
    """The lists of the one pull request that was being read."""

    @classmethod
    def parse(cls, text: str) -> "Notes":
        try:
            return msgspec.json.decode(text, type=cls)
        except msgspec.DecodeError:  # none, or another release's: reading starts again
            return cls()

    def dump(self) -> str:
        return msgspec.json.encode(self).decode()

    @property
    def outline_cost(self) -> int:
        """The requests that it would take to read the outline again."""
        return sum(listing.pages for listing in self.outline.values())


class Notebook:
    """Reads lists, taking from the notes whatever they hold.

    A list that fails is as much of it as was read, and `fault` says why. Once it is no use to go on, as when
    the allowance has run out, the reading has `stopped`. `remaining` is what is left of the allowance.
    """

    def __init__(self, connection: Connection, progress: Progress) -> None:
        self.notes = Notes()
        self.remaining = HOURLY_ALLOWANCE
        self.fault: Transient | None = None
        self.stopped = False
        self._connection, self._retrier, self._progress = connection, Retrier(progress), progress
        self._spent: RateLimited | None = None
        self._faults = 0

    def metered(self, items: Sequence[T], label: str) -> Iterator[T]:
        """Pass `items` on, and show how far the reading has come until it stops."""
        with meter(label, self._progress) as advance:
            for done, item in enumerate(items, 1):
                if not self.stopped:
                    advance(done / len(items))
                yield item

    def get(self, url: str, parse: Callable[[Any], T]) -> tuple[T, str | None]:
        """One page, checked by `parse`, and the address of the next."""
        return self._retrier.run(lambda: self._get_once(url, parse))

    def read(
        self,
        shelf: dict[str, Listing],
        path: str,
        shape: Any,
        *,
        single: bool = False,
        events: Collection[str] | None = None,
        version: str = "",
    ) -> Listing:
        """The rows at `path`, as `shape`; they may repeat.

        `single` is for an address that gives one object, and `events` picks from a timeline.
        Pages noted under another `version` are not used.
        """

        def parse(body: Any) -> list[Any]:
            found = msgspec.convert([body or {}] if single else body, list[dict[str, Any] | None])
            wanted = [row for row in found if row is None or not events or row.get("event") in events]
            return msgspec.convert(wanted, list[shape | None])

        if self.stopped and path + version not in shelf:
            return Listing()
        listing = shelf.setdefault(path + version, Listing())
        try:
            listing.rows = msgspec.convert(listing.rows, list[shape], from_attributes=True)
        except msgspec.ValidationError:
            listing = shelf[path + version] = Listing()
        if listing.done or listing.refused or self.stopped:
            return listing
        # Comments deleted since the last run pull later entries forward, so its last page is read again.
        page = listing.pages if listing.pages and self.remaining > 1 else listing.pages + 1
        url: str | None = self._connection.api.url + (path if single else f"{path}?per_page=100&page={page}")
        seen = set()
        try:
            while url:
                if url in seen or page > limits.PAGES:
                    raise limits.endless_list()
                seen.add(url)
                rows, url = self.get(url, parse)
                listing.rows += [row for row in rows if row is not None]
                listing.holes |= None in rows
                listing.pages, page = page, page + 1
            listing.done, self._faults = True, 0
        except Transient as fault:
            self.fault, self._faults = fault, self._faults + 1
            self.stopped = isinstance(fault, RateLimited) or self._faults >= _FAULTS_IN_A_ROW
        except Refused as refusal:
            if refusal.status not in _LASTING:
                raise
            listing.pages, listing.refused = 1, refusal.status
        return listing

    def _get_once(self, url: str, parse: Callable[[Any], T]) -> tuple[T, str | None]:
        api, spent, self._spent = self._connection.api, self._spent, None
        if spent:  # GitHub would refuse this one. Should the hour end within the wait, the next try asks.
            raise spent
        reply = self._connection.send(url)
        with suppress(KeyError, ValueError):
            self.remaining = int(reply.headers["x-ratelimit-remaining"])
            if self.remaining == 0:
                self._spent = failures.rate_limited(api, reply.headers, time.time(), hourly=True)
        last = parse_qs(urlsplit(reply.links.get("last", {}).get("url", "")).query).get("page", [""])[0]
        if last.isdecimal() and float(last) > limits.PAGES:
            raise limits.endless_list()
        try:
            return parse(reply.body), reply.links.get("next", {}).get("url")
        except msgspec.ValidationError:
            raise failures.garbled(api) from None
