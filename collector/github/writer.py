"""Writes to one tracker through PyGithub: spaced out, and never repeated on a guess."""

import time
from typing import Self, TypeVar

import msgspec
from msgspec import Struct

from collector.errors import GitHubError
from collector.github import failures
from collector.github.access import Api
from collector.github.pygithub import build_client, translate_failures
from collector.progress import Progress
from collector.records.thread import Ref, is_bot

PAUSE = 1.0
"""Seconds between writes, and before a retry. GitHub asks for one, against its secondary rate limits."""
TRIES = 3

_LONGEST_WAIT = 60
_PAGE = 100
_MOST_PAGES = 1000
VIEWER_QUERY = "query { viewer { login } }"
_ACTIONS_BOT = "github-actions[bot]"

_Reply = TypeVar("_Reply")


def may_have_arrived(error: GitHubError) -> bool:
    """Whether a write that failed this way could still have been made."""
    return isinstance(error, failures.Transient) and not isinstance(error, failures.RateLimited)


class _User(Struct):
    login: str


class _Text(Struct):
    """An issue or a comment."""

    body: str | None
    user: _User | None = None


class _Label(Struct):
    name: str


class _Viewer(Struct):
    viewer: _User


class _ViewerReply(Struct):
    data: _Viewer


class Writer:
    """A text is named by its comment's id, or by None for the issue's body."""

    def __init__(self, ref: Ref, *, api_url: str, token: str, progress: Progress) -> None:
        self._api, self._progress = Api.of(api_url, token), progress
        self._repo, self._issues = ref.repo, f"/repos/{ref.repo}/issues"
        self._issue = f"{self._issues}/{ref.number}"
        self._last_write: float | None = None
        # PyGithub's own pause would fall between the last read of a text and its write.
        self._github = build_client(api_url, token, seconds_between_writes=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._github.close()

    def fetch_login(self) -> str:
        """The account that the token writes as."""
        try:
            return self._read("/user", _User).login
        except failures.Refused as refusal:
            if refusal.status != 403:
                raise
        # The token of a workflow or an app may not call /user, but GraphQL names its bot.
        try:
            reply = self._read(self._api.graphql_url, _ViewerReply, query=VIEWER_QUERY)
        except GitHubError:
            return _ACTIONS_BOT
        login = reply.data.viewer.login
        return login if is_bot(login) else f"{login}[bot]"

    def fetch_text(self, comment_id: int | None) -> str:
        """The text as it is now. It waits for the next write's turn first, so that one can follow at once."""
        self._wait_for_turn()
        return self._read(self._address(comment_id), _Text).body or ""

    def fetch_comments_by(self, login: str) -> list[str]:
        """The texts of that account's comments, as they are now."""
        self._wait_for_turn()
        found = []
        for number in range(1, _MOST_PAGES + 1):
            page = self._read(f"{self._issue}/comments?per_page={_PAGE}&page={number}", list[_Text])
            found += [c.body or "" for c in page if c.user and c.user.login.lower() == login.lower()]
            if len(page) < _PAGE:
                break
        return found

    def replace_text(self, comment_id: int | None, text: str) -> None:
        """One try only: after a failure or a wait, the text must be read again first."""
        doing = "edit the issue" if comment_id is None else f"edit comment {comment_id}"
        self._write("PATCH", self._address(comment_id), _Text, doing, {"body": text})

    def post_comment(self, text: str) -> None:
        """One try only: a second could post it twice."""
        self._write("POST", f"{self._issue}/comments", _Text, "post the status comment", {"body": text})

    def add_label(self, pull: int, label: str) -> None:
        """One try. It adds, where a PATCH would replace the other labels."""
        url = f"{self._issues}/{pull}/labels"
        self._write("POST", url, list[_Label], f"label #{pull}", {"labels": [label]})

    def recover(self, error: GitHubError, *, tries_left: int) -> None:
        """Wait until another try makes sense, or raise `error` if none does."""
        if not isinstance(error, failures.Transient) or (error.wait or 0) > _LONGEST_WAIT or tries_left <= 0:
            raise error
        wait = max(error.wait or 0, PAUSE)
        self._progress(f"{error.cause}. Carrying on in {wait:.0f} s.")
        time.sleep(wait)

    def _address(self, comment_id: int | None) -> str:
        return self._issue if comment_id is None else f"{self._issues}/comments/{comment_id}"

    def _wait_for_turn(self) -> None:
        if self._last_write is not None:
            time.sleep(max(0.0, self._last_write + PAUSE - time.monotonic()))

    def _write(self, verb: str, url: str, shape: type[object], doing: str, body: object) -> None:
        self._wait_for_turn()
        try:
            self._request(verb, url, shape, body)
        except failures.Refused as refusal:
            if refusal.status not in (403, 404):
                raise GitHubError(f"Could not {doing}: {refusal}") from None
            raise GitHubError(
                f"Could not {doing}: GitHub answered {refusal.status}. The token needs write access to the "
                f"issues and pull requests of {self._repo}. A workflow's own token can write only to the "
                "repository that it runs in, so never from a fork."
            ) from None
        finally:
            self._last_write = time.monotonic()

    def _read(self, url: str, shape: type[_Reply], *, query: str | None = None) -> _Reply:
        verb, body = ("POST", {"query": query, "variables": {}}) if query else ("GET", None)
        tries_left = TRIES
        while True:
            try:
                return self._request(verb, url, shape, body)
            except GitHubError as error:
                tries_left -= 1
                self.recover(error, tries_left=tries_left)

    def _request(self, verb: str, url: str, shape: type[_Reply], body: object) -> _Reply:
        # The reply's shape is checked, since PyGithub takes a proxy's HTML page for a success.
        with translate_failures(self._api.url, self._api.token):
            _headers, data = self._github.requester.requestJsonAndCheck(verb, url, input=body)
        try:
            return msgspec.convert(data, shape)
        except msgspec.ValidationError:
            raise failures.garbled(self._api) from None
