"""Reads a thread: items first, then who claims them and what covers them."""

from collector.reading.items import read_items
from collector.records.code import Code
from collector.records.definition import Definition
from collector.records.reading import Reading
from collector.records.thread import Thread


def read(thread: Thread, definition: Definition, code: Code | None) -> Reading:
    return Reading(items=tuple(listing.item for listing in read_items(thread, definition, code)))
