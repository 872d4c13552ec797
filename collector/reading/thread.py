"""Reads a thread: items first, then what covers them and who claims them."""

from collector.reading.checklist.items import read_items
from collector.reading.claims.claims import read_claims
from collector.reading.names.index import Names
from collector.reading.overrides import Overrides
from collector.reading.pulls.coverage import Coverage
from collector.records.code import Code
from collector.records.definition import Definition
from collector.records.reading import Reading
from collector.records.thread import Thread


def read(thread: Thread, definition: Definition, code: Code | None) -> Reading:
    listings = read_items(thread, definition, code)
    if not listings:
        return Reading()
    names = Names(listings, thread, code)
    overrides = Overrides(definition, names)
    # Each helps the other: a person's pull request shows which item their vague claim meant, and their claim
    # shows which item in a shared file their pull request is for.
    coverage = Coverage(thread, code, names, overrides)
    ledger = read_claims(thread, definition, names, overrides, coverage.worked_on)
    return Reading(
        items=tuple(listing.item for listing in listings),
        claims=ledger.claims(),
        covers=coverage.covers(ledger),
        unplaced=ledger.unplaced(),
        cautions=ledger.cautions(),
    )
