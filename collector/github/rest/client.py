"""Sends GET requests through PyGithub's requester, and keeps track of the hour's allowance.

PyGithub's object model is passed over: reading an attribute there can cost a hidden request.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import parse_qs, urljoin, urlsplit

import msgspec
import requests
from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass

from collector.github import failures, limits
from collector.github.access import Api
from collector.github.pygithub import build_client, translate_failures
from collector.github.retry import Retrier
from collector.progress import Progress

T = TypeVar("T")

HOURLY_ALLOWANCE = 60


class Reply(NamedTuple, Generic[T]):
    value: T
    next_url: str | None


class Client:
    """One refresh's connection. `remaining` is what GitHub last said is left of the allowance."""

    def __init__(self, api: Api, progress: Progress) -> None:
        self.remaining = HOURLY_ALLOWANCE
        self._api = api
        self._retrier = Retrier(progress)
        self._requester = build_client(api.url, None).requester
        self._headers: dict[str, str] = {}
        self._redirects = 0
        # A connection of our own, for a short time to connect and a look at each reply as it arrives.
        parts = urlsplit(api.url)
        kind = HTTPSRequestsConnectionClass if parts.scheme == "https" else HTTPRequestsConnectionClass
        timeouts: Any = (api.connect_timeout, api.timeout)
        host = parts.netloc.removesuffix(f":{parts.port}")
        self._connection = kind(host, parts.port, timeout=timeouts)
        self._connection.session.hooks["response"].append(self._receive)

    def close(self) -> None:
        self._connection.close()

    def get(self, url: str, parse: Callable[[Any], T]) -> Reply[T]:
        """One page, checked by `parse`. `url` is a path under the API, or an earlier reply's `next_url`."""
        return self._retrier.run(lambda: self._get_once(url, parse))

    def _get_once(self, url: str, parse: Callable[[Any], T]) -> Reply[T]:
        api, self._redirects = self._api, 0
        if self._headers.get("x-ratelimit-remaining") == "0":
            # GitHub would refuse this one. Should the hour end within the wait, the next try asks.
            spent, self._headers = self._headers, {}
            raise failures.rate_limited(api, spent, time.time(), hourly=True)
        self._headers = {}
        with translate_failures(api.url, None):
            status, headers, text = self._requester.requestJson("GET", url, cnx=self._connection)
        body = failures.parse_json(text)
        if status != 200:
            raise failures.status_failure(api, status, headers, body, time.time())
        self._headers = headers
        with suppress(KeyError, ValueError):
            self.remaining = int(headers["x-ratelimit-remaining"])
        try:
            return Reply(parse(body), self._next_url(headers.get("link", "")))
        except msgspec.ValidationError:
            raise failures.garbled(api) from None

    def _next_url(self, header: str) -> str | None:
        links = {link.get("rel"): link["url"] for link in requests.utils.parse_header_links(header)}
        for url in links.values():
            if not self._api.owns(url):
                raise failures.led_away(self._api, url)
        last = parse_qs(urlsplit(links.get("last", "")).query).get("page", [""])[0]
        if last.isdecimal() and float(last) > limits.PAGES:
            raise limits.endless_list()
        return links.get("next")

    def _receive(self, response: requests.Response, **_: Any) -> None:
        """Bound what PyGithub does not: redirects, a 202 that it polls for ever, and a trickling body."""
        api = self._api
        try:
            if response.is_redirect:
                self._check_redirect(response)
            if response.status_code == 202:
                raise failures.garbled(api)
            size = response.headers.get("content-length", "")
            if size.isdecimal() and float(size) > limits.REPLY_BYTES:
                raise failures.oversized(api)
            _download(response, api)
            if len(response.content) > limits.REPLY_BYTES:  # it was chunked or compressed
                raise failures.oversized(api)
        except BaseException:
            response.close()
            raise

    def _check_redirect(self, response: requests.Response) -> None:
        url = urljoin(response.url, response.headers["location"])
        self._redirects += 1
        if not self._api.owns(url):
            raise failures.led_away(self._api, url)
        if self._redirects > limits.REDIRECTS or url == response.url:
            raise failures.redirect_loop(self._api)
        # PyGithub follows only an absolute 301, while GitHub may also send a 302 or a 307.
        response.status_code, response.headers["location"] = 301, url


def _download(response: requests.Response, api: Api) -> None:
    """Read the body within the timeout. requests times each read, so a trickle would never end."""
    late = threading.Event()

    def interrupt() -> None:
        late.set()
        with suppress(OSError, RuntimeError, ValueError):  # it ended in the same instant
            response.raw.shutdown()

    timer = threading.Timer(api.timeout, interrupt)
    timer.start()
    try:
        _ = response.content
    except requests.RequestException:
        if not late.is_set():
            raise
    finally:
        timer.cancel()
    if late.is_set():
        raise failures.timed_out(api)
