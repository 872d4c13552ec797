"""What a thread means: its items, who has claimed each, and which pull requests cover them.

Everything here is pure. The rules load on first use, so that `version` can be imported without a parser.
"""

from collections.abc import Sequence

from collector.records.code import Code
from collector.records.definition import Definition
from collector.records.reading import Reading
from collector.records.thread import Comment, Issue, Ref, Thread

__all__ = ["linked_refs", "read_thread"]


def read_thread(thread: Thread, definition: Definition, code: Code | None) -> Reading:
    """Read a tracker. The same arguments always give the same reading."""
    from collector.reading.thread import read

    return read(thread, definition, code)


def linked_refs(issue: Issue, comments: Sequence[Comment], definition: Definition) -> frozenset[Ref]:
    """The issues and pull requests that bear on the items, which a refresh must fetch too."""
    from collector.reading.thread import linked

    return linked(Thread(issue=issue, comments=tuple(comments), clone_url=""), definition)
