"""Sends queries with httpx, and tells an answer from the many ways in which one can fail."""

import re
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urljoin

import httpx
import msgspec

from collector.errors import GitHubError
from collector.github import failures, limits
from collector.github.access import Api
from collector.github.common import USER_AGENT, ItemUrl, ref_at
from collector.github.graphql.queries import Query
from collector.github.retry import Retrier
from collector.progress import Progress
from collector.records.thread import Ref

T = TypeVar("T")

PAGE_SIZES = (100, 40, 16, 6, 2)
"""Each query that is too heavy moves one step down."""
_SUCCESSES_PER_STEP_UP = 20
_FORBIDDEN = ("FORBIDDEN", "INSUFFICIENT_SCOPES")
_HEAVY = re.compile(r"NODE_LIMIT|RESOURCE_LIMIT|time.?out|timed.?out|in time|too (complex|large|heavy)", re.I)


class NoSubIssues(GitHubError):
    """An Enterprise Server whose schema is older than sub-issues."""


class _Reply(NamedTuple):
    headers: httpx.Headers
    body: Any


class _Error(msgspec.Struct):
    message: str = ""
    type: str | None = None
    path: list[str | int] | None = None


class _Answer(msgspec.Struct):
    data: dict[str, Any] | None = None
    errors: list[_Error] | None = None


class _Moved(msgspec.Struct):
    html_url: ItemUrl


class Client:
    """One refresh's connection. `hidden` is GitHub's reason, if it kept any node from the token."""

    def __init__(self, api: Api, progress: Progress) -> None:
        self.hidden: str | None = None
        self._api = api
        self._retrier = Retrier(progress)
        self._step = self._successes = 0
        try:
            self._http = httpx.Client(
                headers={"Authorization": f"Bearer {api.token}", "User-Agent": USER_AGENT},
                timeout=httpx.Timeout(api.timeout, connect=api.connect_timeout),
                # Loading certificates is slow, and a plain HTTP API is never left for an HTTPS one.
                verify=api.url.startswith("https:"),
            )
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            raise GitHubError(
                f"Could not set up the connection ({api.quote(error)}). Check HTTPS_PROXY and SSL_CERT_FILE."
            ) from None

    def close(self) -> None:
        self._http.close()

    def ask(self, build: Callable[[int], Query], parse: Callable[[dict[str, Any]], T]) -> T:
        """Send the query that `build` makes for a page size, and check its data with `parse`."""
        result = self._retrier.run(lambda: self._ask_once(build, parse), self._ask_for_less)
        self._successes += 1
        if self._successes % _SUCCESSES_PER_STEP_UP == 0:
            self._step = max(0, self._step - 1)
        return result

    def find_moved(self, ref: Ref) -> Ref:
        """Where an issue went. GraphQL cannot tell a transferred one from a missing one; REST redirects."""
        url = f"{self._api.url}/repos/{ref.repo}/issues/{ref.number}"
        try:
            return ref_at(msgspec.convert(self._retrier.run(lambda: self._send(url)).body, _Moved).html_url)
        except msgspec.ValidationError:
            raise failures.garbled(self._api) from None
        except failures.Refused as refusal:
            if refusal.status in (404, 410):
                raise failures.no_such_issue(self._api, ref, refusal.status) from None
            raise

    def _ask_for_less(self) -> bool:
        before, self._successes = self._step, 0
        self._step = min(before + 1, len(PAGE_SIZES) - 1)
        return self._step > before

    def _ask_once(self, build: Callable[[int], Query], parse: Callable[[dict[str, Any]], T]) -> T:
        query = build(PAGE_SIZES[self._step])
        reply = self._send(self._api.graphql_url, {"query": query.text, "variables": query.variables})
        try:
            answer = msgspec.convert(reply.body, _Answer)
        except msgspec.ValidationError:
            raise failures.garbled(self._api) from None
        errors = answer.errors or []
        for error in errors:
            self._judge(error, reply.headers, partial=answer.data is not None)
        try:
            result = parse(answer.data or {})
        except msgspec.ValidationError:
            if errors:
                raise failures.query_failed(self._api, errors[0].message, heavy=False) from None
            raise failures.garbled(self._api) from None
        self.hidden = next((self._api.quote(e.message) for e in errors if e.type in _FORBIDDEN), self.hidden)
        return result

    def _judge(self, error: _Error, headers: httpx.Headers, *, partial: bool) -> None:
        """Raise, unless the error only explains a null that the reader expects."""
        api, kind, words = self._api, error.type or "", error.message
        path = error.path if partial and error.path else []
        if kind.startswith("RATE_LIMIT") or "rate limit" in words.lower():
            raise failures.rate_limited(api, headers, time.time(), hourly="secondary" not in words.lower())
        if kind == "NOT_FOUND" and partial:
            return
        if kind == "UNPROCESSABLE" and path[-1:] == ["files"]:  # a diff that GitHub cannot make
            return
        if kind in _FORBIDDEN:
            # An entry of a list or a linked issue may be kept from the token; the tracker may not.
            if not any(isinstance(step, int) or re.fullmatch(r"at\d+", step) for step in path):
                raise failures.forbidden(f"GitHub refused the token ({api.quote(words)})")
            return
        if re.search(r"[Ff]ield 'subIssues'", words):
            raise NoSubIssues(f"{api.host} has no sub-issues.")
        raise failures.query_failed(api, words or kind, heavy=bool(_HEAVY.search(f"{kind} {words}")))

    def _send(self, url: str, payload: dict[str, Any] | None = None) -> _Reply:
        """One successful reply. Redirects are followed here, so that the token stays with its host."""
        api = self._api
        for _ in range(limits.REDIRECTS + 1):
            response, body = self._exchange(url, payload)
            if response.status_code == 200:
                return _Reply(response.headers, body)
            if not response.has_redirect_location:
                raise failures.status_failure(api, response.status_code, response.headers, body, time.time())
            url = urljoin(url, response.headers["location"])
            if not api.owns(url):
                raise failures.led_away(api, url)
        raise failures.redirect_loop(api)

    def _exchange(self, url: str, payload: dict[str, Any] | None) -> tuple[httpx.Response, Any]:
        api, body = self._api, bytearray()
        deadline = time.monotonic() + api.timeout
        try:
            with self._http.stream("POST" if payload else "GET", url, json=payload) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > limits.REPLY_BYTES:
                        raise failures.oversized(api)
                    if time.monotonic() > deadline:  # httpx times each read, so a trickle would never end
                        raise failures.timed_out(api)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise failures.unreachable(api, error, waited=isinstance(error, httpx.ConnectTimeout)) from None
        except httpx.TimeoutException:
            raise failures.timed_out(api) from None
        except (httpx.HTTPError, httpx.InvalidURL):
            raise failures.dropped(api) from None
        return response, failures.parse_json(bytes(body))
