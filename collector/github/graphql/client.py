"""Sends queries, and tells an answer from the many ways in which one can fail or fall short."""

import re
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import msgspec

from collector.errors import GitHubError
from collector.github import failures, limits
from collector.github.connection import Connection, Reply
from collector.github.graphql.queries import LISTS, PAGE_SIZES, Query
from collector.github.retry import Retrier

T = TypeVar("T")
Path = tuple[str | int, ...]

_SUCCESSES_PER_STEP_UP = 10
_TRIES_FOR_A_WHOLE_ANSWER = 4
"""Down to one pull request a page. Once that has failed, the reading is incomplete whatever else comes."""
_FORBIDDEN = ("FORBIDDEN", "INSUFFICIENT_SCOPES")
_NEVER_NULL = {*LISTS, "item", "source", "nodes"}


class NoSubIssues(GitHubError):
    """An Enterprise Server whose schema is older than sub-issues."""


class _Partial(failures.Transient):
    """An answer with parts missing. It is used if no further try brings a whole one."""

    def __init__(self, cause: str, result: Any, *, tries: int) -> None:
        super().__init__(cause, "", tries=tries)
        self.result = result


class _Error(msgspec.Struct):
    message: str = ""
    type: str | None = None
    path: Path | None = None


class _Answer(msgspec.Struct):
    data: dict[str, Any] | None = None
    errors: list[_Error] | None = None


class Client:
    """`hidden` is GitHub's reason if it kept anything from the token. `lacking` tells of any other gap."""

    def __init__(self, connection: Connection, retrier: Retrier) -> None:
        self.hidden: str | None = None
        self.lacking: str | None = None
        self._connection, self._api, self._retrier = connection, connection.api, retrier
        self._step = self._successes = 0

    def ask(self, build: Callable[[int], Query], parse: Callable[[dict[str, Any]], T]) -> T:
        """Send the query that `build` makes for a page size, and check its data with `parse`."""
        try:
            result = self._retrier.run(lambda: self._ask_once(build, parse), self._ask_for_less)
        except _Partial as partial:
            if not self.lacking:  # Smaller pages did not help, and would multiply the requests that are left.
                self._step = 0
            self.lacking, result = partial.cause, partial.result
        self._successes += 1
        if self._successes % _SUCCESSES_PER_STEP_UP == 0:
            self._step = max(0, self._step - 1)
        return result

    def _ask_for_less(self) -> bool:
        before, self._successes = self._step, 0
        self._step = min(before + 1, len(PAGE_SIZES) - 1)
        return self._step > before

    def _ask_once(self, build: Callable[[int], Query], parse: Callable[[dict[str, Any]], T]) -> T:
        api, query = self._api, build(PAGE_SIZES[self._step])
        reply = self._connection.send(api.graphql_url, {"query": query.text, "variables": query.variables})
        errors: list[_Error] = []
        try:
            answer = msgspec.convert(reply.body, _Answer)
            errors = answer.errors or []
            faults = [error for error in errors if not self._explains(error, reply, answer)]
            nulls = list(_nulls(answer.data or {}, ()))
            result = parse(answer.data or {})
        except msgspec.ValidationError:
            raise failures.query_failed(api, errors[0].message) if errors else failures.garbled(api) from None
        self.hidden = next((api.quote(e.message) for e in errors if e.type in _FORBIDDEN), self.hidden)
        explained = {error.path[:end] for error in errors if error.path for end in range(len(error.path) + 1)}
        # No reason makes up for a comment on the tracker: it may be a claim.
        if faults or any(path not in explained or "comments" in path for path in nulls):
            cause = failures.query_failed(api, faults[0].message).cause if faults else failures.LEFT_OUT
            raise _Partial(cause, result, tries=1 if self.lacking else _TRIES_FOR_A_WHOLE_ANSWER)
        return result

    def _explains(self, error: _Error, reply: Reply, answer: _Answer) -> bool:
        """Whether it gives a lasting reason for a null. It is raised if it spoils the whole answer."""
        api, kind, words = self._api, error.type or "", error.message
        path = (error.path or ()) if answer.data is not None else ()
        if kind.startswith("RATE_LIMIT") or "rate limit" in words.lower():
            raise failures.rate_limited(
                api, reply.headers, time.time(), hourly="secondary" not in words.lower()
            )
        if path and (kind in ("NOT_FOUND", *_FORBIDDEN) or (kind, path[-1]) == ("UNPROCESSABLE", "files")):
            return True
        if kind in _FORBIDDEN:
            raise failures.token_refused(api.quote(words))
        if re.search(r"[Ff]ield 'subIssues'", words):
            raise NoSubIssues(f"{api.host} has no sub-issues.")
        if len(path) <= 2:  # no deeper than the issue that was asked for
            raise failures.query_failed(api, words or kind)
        return False


def _nulls(value: Any, path: Path) -> Iterator[Path]:
    """Where a list, an entry of one, an issue or a pull request should be.

    A null list of entries is made a list with one null entry, so that both are read alike.
    """
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(inner, dict | list):
            yield from _nulls(inner, (*path, key))
        elif inner is None and (not path or isinstance(key, int) or key in _NEVER_NULL):
            if key == "nodes":
                value[key] = [None]
            # A diff too large to make has no files, no error, and is said to change nothing.
            too_large = key == "files" and not 0 < value.get("changedFiles", 1) < limits.FILES
            yield from () if too_large else [(*path, key)]
