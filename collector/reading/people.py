"""Whose comments are read, and who speaks for the project."""

from collector.records.definition import Definition
from collector.records.reading import STATUS_MARKER
from collector.records.thread import GHOST, Comment, Issue, is_bot


class People:
    def __init__(self, issue: Issue, definition: Definition) -> None:
        self._definition = definition
        self._ignored = {ignore.comment for ignore in definition.ignore}
        # The author can edit the list, so has a maintainer's say over it. All deleted accounts share one name.
        self._author = None if issue.author == GHOST or is_bot(issue.author) else issue.author.lower()

    def is_heard(self, comment: Comment) -> bool:
        return not (
            comment.minimized
            or is_bot(comment.author)
            or comment.id in self._ignored
            or comment.body.lstrip().startswith(STATUS_MARKER)
        )

    def maintains(self, comment: Comment) -> bool:
        named = self._definition.is_maintainer(comment.author, comment.association)
        return named or comment.author.lower() == self._author
