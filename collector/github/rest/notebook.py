"""Remembers the pages that a reading has fetched, so that it can go on in a later hour."""

from collections.abc import Collection
from typing import Any, Literal

import msgspec

from collector.github import limits
from collector.github.failures import RateLimited, Refused
from collector.github.rest.client import Client


class Listing(msgspec.Struct):
    """What has been read at one address, cut down to the fields that are used."""

    rows: list[Any] = []
    pages: int = 0
    done: bool = False
    refused: int | None = None


class Notes(msgspec.Struct):
    """`Thread.resume`, while the thread is incomplete."""

    version: Literal[1] = 1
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

    When the allowance runs out, `stopped` says why, and each list is as much of it as was read.
    """

    def __init__(self, client: Client, notes: Notes) -> None:
        self.notes = notes
        self.stopped: RateLimited | None = None
        self._client = client

    def read(
        self,
        shelf: dict[str, Listing],
        path: str,
        shape: Any,
        *,
        single: bool = False,
        events: Collection[str] | None = None,
        version: str = "",
    ) -> list[Any]:
        """The rows at `path`, as `shape`; they may repeat. `Refused` is raised again from the notes too.

        `single` is for an address that gives one object, and `events` picks from a timeline.
        Pages noted under another `version` are not used.
        """

        def parse(body: Any) -> list[Any]:
            found = msgspec.convert([body] if single else body, list[dict[str, Any] | None])
            wanted = [row for row in found if row is not None and (not events or row.get("event") in events)]
            if single and not wanted:
                raise msgspec.ValidationError("an empty reply")
            return msgspec.convert(wanted, list[shape])

        listing = shelf.setdefault(path + version, Listing())
        try:
            listing.rows = msgspec.convert(listing.rows, list[shape], from_attributes=True)
        except msgspec.ValidationError:
            listing = shelf[path + version] = Listing()
        if listing.refused:
            raise Refused(listing.refused, f"GitHub answered {listing.refused} for {path}. Try again later.")
        if listing.done or self.stopped:
            return listing.rows
        # Comments deleted since the last run pull later entries forward, so its last page is read again.
        page = listing.pages if listing.pages and self._client.remaining > 1 else listing.pages + 1
        url: str | None = path if single else f"{path}?per_page=100&page={page}"
        seen = set()
        try:
            while url:
                if url in seen or page > limits.PAGES:
                    raise limits.endless_list()
                seen.add(url)
                rows, url = self._client.get(url, parse)
                listing.rows += rows
                listing.pages, page = page, page + 1
            listing.done = True
        except RateLimited as limit:
            self.stopped = limit
        except Refused as refusal:
            listing.pages, listing.refused = 1, refusal.status
            raise
        return listing.rows
