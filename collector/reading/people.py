"""Whose comments are read, and who speaks for the project."""

from collections.abc import Iterable

from collector.records.definition import Definition
from collector.records.reading import is_status_comment
from collector.records.thread import GHOST, Comment, Issue, is_bot


class People:
    def __init__(self, issue: Issue, definition: Definition) -> None:
        self._definition = definition
        self._ignored = {ignore.comment for ignore in definition.ignore}
        # The author can edit the list, so has a maintainer's say. Deleted accounts all share one name.
        self._author = None if issue.author == GHOST or is_bot(issue.author) else issue.author.lower()

    def is_heard(self, comment: Comment) -> bool:
        return not (
            comment.minimized
            or is_bot(comment.author)
            or comment.id in self._ignored
            or is_status_comment(comment.body)
        )

    def maintains(self, comment: Comment) -> bool:
        named = self._definition.is_maintainer(comment.author, comment.association)
        return named or comment.author.lower() == self._author

    def maintainers(self, comments: Iterable[Comment]) -> set[str]:
        """The logins, in lower case, of all who are known to be maintainers."""
        known = {comment.author for comment in comments if self.maintains(comment)}
        return {login.lower() for login in (*known, *self._definition.maintainers, self._author) if login}
