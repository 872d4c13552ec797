"""Writes to one tracker through PyGithub: spaced out, and never repeated on a guess."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Self, TypeVar

import msgspec
import requests
from github import Auth, BadAttributeException, Github, GithubException
from github.Issue import Issue
from github.IssueComment import IssueComment

from collector.errors import GitHubError
from collector.github import failures
from collector.github.access import Api
from collector.github.common import USER_AGENT, login_of
from collector.github.connection import Connection
from collector.github.graphql.queries import VIEWER
from collector.github.retry import Retrier
from collector.progress import Progress
from collector.records.reading import is_status_comment
from collector.records.thread import Ref

PAUSE = 1.0
"""Seconds between writes. GitHub asks for one, against its secondary rate limits."""

T = TypeVar("T")


class _Text(msgspec.Struct):
    body: str | None


class Writer:
    """A text is named by its comment's id, or by None for the issue's body.

    PyGithub takes a proxy's HTML page for a success, so each write checks what it has done.
    """

    def __init__(self, ref: Ref, *, api_url: str, token: str, progress: Progress) -> None:
        self._ref, self._api, self._progress = ref, Api.of(api_url, token), progress
        self._retrier = Retrier(progress)
        self._login: str | None = None
        self._last_write = -math.inf
        self._github = Github(
            base_url=self._api.url,
            auth=Auth.Token(self._api.token or ""),
            timeout=math.ceil(self._api.timeout),
            user_agent=USER_AGENT,
            per_page=100,
            lazy=True,  # so that naming an issue costs no request
            retry=None,  # its own retries sleep for up to an hour, and repeat a POST
            seconds_between_requests=None,
            seconds_between_writes=None,  # it would fall between the last read of a text and its write
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._github.close()

    def fetch_login(self) -> str:
        """The account that the token writes as."""
        if self._login is None:
            try:
                self._login = self._try(lambda: msgspec.convert(self._github.get_user().login, str))
            except failures.Refused as refusal:
                if refusal.status != 403:
                    raise
                self._login = self._fetch_bot_login()
        return self._login

    def swap_text(self, comment_id: int | None, before: str, after: str) -> str:
        """Replace the text if it still is `before`. Returns it as it now is: `after`, or someone else's edit.

        An edit replaces the whole text and GitHub has no lock, so each try starts with a fresh read.
        """

        def swap() -> str:
            self._wait_for_turn()
            text = msgspec.convert(self._text(comment_id).raw_data, _Text).body or ""
            if text != before:
                return text
            self._edit(comment_id, after)
            return after

        return self._try(swap)

    def add_label(self, pull: int, label: str) -> None:
        def add() -> None:
            issue = self._issue(pull)
            with self._writing(f"label #{pull}"):
                issue.add_to_labels(label)
            if label.lower() not in (found.name.lower() for found in issue.get_labels()):
                raise failures.garbled(self._api)

        self._try(add)

    def put_status_comment(self, text: str | None) -> None:
        """Leave this account with one status comment, which says `text`. None keeps its words.

        Two runs at once may both post. Each looks again afterwards, and both keep the oldest.
        """
        own = self._fetch_status_comments()
        if text and not own:
            own = self._post(text)
            self._progress("Posted the status comment.")
        elif text:
            self._try(lambda: self._edit(own[0], text))
            self._progress("Updated the status comment.")
        for extra in own[1:]:
            self._try(partial(self._delete, extra))
            self._progress("Removed a second status comment.")

    def _fetch_bot_login(self) -> str:
        """The token of a workflow or an app may not call /user, but GraphQL names its bot."""
        with Connection(self._api) as connection:
            try:
                reply = self._try(lambda: connection.send(self._api.graphql_url, {"query": VIEWER}))
                return login_of(reply.body["data"]["viewer"]["login"], "Bot")
            except (failures.Refused, KeyError, TypeError):
                return "github-actions[bot]"

    def _fetch_status_comments(self) -> list[int]:
        """This account's, oldest first."""
        login = self.fetch_login().lower()
        self._wait_for_turn()
        return self._try(
            lambda: sorted(
                {
                    comment.id
                    for comment in self._issue(self._ref.number).get_comments()
                    if comment.user
                    and comment.user.login.lower() == login
                    and is_status_comment(comment.body)
                }
            )
        )

    def _post(self, text: str) -> list[int]:
        """The status comments once it is posted."""

        def post() -> failures.Transient | None:
            try:
                with self._writing("post the status comment"):
                    self._issue(self._ref.number).create_comment(text)
            except failures.RateLimited:
                raise
            except failures.Transient as lost:  # GitHub may yet post it, so it is not sent again
                return lost
            return None

        lost = self._try(post)
        if own := self._fetch_status_comments():
            return own
        raise GitHubError(f"The status comment may not be posted; run this again. {lost or ''}".strip())

    def _edit(self, comment_id: int | None, text: str) -> None:
        edited = self._text(comment_id)
        with self._writing("edit the issue" if comment_id is None else f"edit comment {comment_id}"):
            edited.edit(body=text)
        if edited.body is None:
            raise failures.garbled(self._api)

    def _delete(self, comment_id: int) -> None:
        with self._writing(f"remove a second status comment, {comment_id}"):
            try:
                self._issue(self._ref.number).get_comment(comment_id).delete()
            except GithubException as error:
                if error.status != 404:  # the other run was quicker
                    raise

    def _issue(self, number: int) -> Issue:
        """A new object each time, which remembers no earlier reply."""
        return self._github.get_repo(self._ref.repo).get_issue(number)

    def _text(self, comment_id: int | None) -> Issue | IssueComment:
        issue = self._issue(self._ref.number)
        return issue if comment_id is None else issue.get_comment(comment_id)

    def _try(self, step: Callable[[], T]) -> T:
        def attempt() -> T:
            with _translated(self._api):
                return step()

        return self._retrier.run(attempt)

    def _wait_for_turn(self) -> None:
        time.sleep(max(0.0, self._last_write + PAUSE - time.monotonic()))

    @contextmanager
    def _writing(self, doing: str) -> Iterator[None]:
        self._wait_for_turn()
        try:
            with _translated(self._api):
                yield
        except failures.Refused as refusal:
            if refusal.status == 401:
                raise
            advice = (
                f" The token needs write access to the issues and pull requests of {self._ref.repo}. A "
                "workflow's own token can write only to the repository that it runs in, so never from a fork."
            )
            lacks_access = refusal.status == 404 or any(
                words in refusal.cause for words in ("not accessible", "Must have", "permission")
            )
            raise GitHubError(f"Could not {doing}: {refusal.cause}.{advice * lacks_access}") from None
        finally:
            self._last_write = time.monotonic()


@contextmanager
def _translated(api: Api) -> Iterator[None]:
    """Turn what PyGithub raises into the failures that the readers have."""
    try:
        yield
    except GithubException as error:
        raise failures.status_failure(
            api, error.status, error.headers or {}, error.data, time.time()
        ) from None
    except requests.Timeout:
        raise failures.timed_out(api) from None
    except requests.RequestException:
        raise failures.dropped(api) from None
    except (ValueError, TypeError, AttributeError, BadAttributeException, msgspec.ValidationError):
        raise failures.garbled(api) from None  # PyGithub trusts the shape of a reply
    except RecursionError:
        raise failures.redirect_loop(api) from None
    except (RuntimeError, AssertionError) as error:  # how it refuses a redirect or a link that leads away
        raise failures.led_away(api, str(error)) from None
