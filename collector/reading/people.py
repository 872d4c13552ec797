"""Whose comments are read."""

from collections.abc import Iterable

from collector.records.definition import Definition
from collector.records.reading import is_status_comment
from collector.records.thread import Comment, is_bot


def heard(comments: Iterable[Comment], definition: Definition) -> list[Comment]:
    """Without those that are hidden, a bot's, our own, or ignored by the definition."""
    ignored = {ignore.comment for ignore in definition.ignore}
    return [
        one
        for one in comments
        if not (one.minimized or is_bot(one.author) or one.id in ignored or is_status_comment(one.body))
    ]
