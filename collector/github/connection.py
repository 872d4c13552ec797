"""Sends one request with httpx, within bounds of time and size, and only ever to the API's own host."""

import json
import time
from typing import Any, NamedTuple, Self
from urllib.parse import urljoin

import httpx

from collector.errors import GitHubError
from collector.github import failures, limits
from collector.github.access import Api
from collector.github.common import USER_AGENT


class Reply(NamedTuple):
    headers: httpx.Headers
    links: dict[str | None, dict[str, str]]
    body: Any
    """None if it is not JSON."""


class Connection:
    def __init__(self, api: Api) -> None:
        self.api = api
        credentials = {"Authorization": f"Bearer {api.token}"} if api.token else {}
        try:
            self._http = httpx.Client(
                headers={"User-Agent": USER_AGENT, **credentials},
                timeout=httpx.Timeout(api.timeout, connect=api.connect_timeout),
                # Loading certificates is slow, and a plain HTTP API is never left for an HTTPS one.
                verify=api.url.startswith("https:"),
            )
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            raise GitHubError(
                f"Could not set up the connection ({api.quote(error)}). Check HTTPS_PROXY and SSL_CERT_FILE."
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._http.close()

    def send(self, url: str, payload: dict[str, Any] | None = None) -> Reply:
        """One successful reply. httpx's own redirects would go to any host, and turn a POST into a GET."""
        api = self.api
        for _ in range(limits.REDIRECTS + 1):
            if not api.owns(url):
                raise failures.led_away(api, url)
            response, body = self._exchange(url, payload)
            if response.status_code == 200:
                return Reply(response.headers, response.links, body)
            if not response.has_redirect_location:
                raise failures.status_failure(api, response.status_code, response.headers, body, time.time())
            url = urljoin(url, response.headers["location"])
        raise failures.redirect_loop(api)

    def _exchange(self, url: str, payload: dict[str, Any] | None) -> tuple[httpx.Response, Any]:
        api, body = self.api, bytearray()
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
        return response, _parse_json(body)


def _parse_json(body: bytearray) -> Any:
    """The value of a reply's body, or None if it is not JSON."""
    try:
        # Half of a surrogate pair can be written in JSON, but could be neither stored nor printed.
        return json.loads(json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None
