"""Which API to ask, and the token that belongs to it."""

import math
import os
import re
import subprocess
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from collector.errors import InputError
from collector.text import shorten

DEFAULT_API_URL = "https://api.github.com"
DEFAULT_TIMEOUT = 15.0
"""Seconds for one request. GitHub itself gives up after ten."""

_TOKEN_NAMES = ("GITHUB_TOKEN", "GH_TOKEN")
_ENTERPRISE_TOKEN_NAMES = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_HOST = re.compile(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?(?::\d{1,5})?|\[[0-9a-f:.]+\](?::\d{1,5})?", re.A | re.I)
_ENTERPRISE_URL = re.compile(r"https://(?:[^/]+/api/v3|api\.[^/]+\.ghe\.com)")


class _ChosenUrl(str):
    """An address that the user gave as the API's, as opposed to one worked out from an issue's URL.

    The mark is on the trusted kind, so that losing it withholds a token and never leaks one.
    """


def resolve_api_url(given: str | None, web_host: str | None) -> str:
    """The API's address: the one given, else `GITHUB_API_URL`, else that of the issue's host."""
    if given := given or os.environ.get("GITHUB_API_URL"):
        return _ChosenUrl(_checked_url(given))
    host = (web_host or "github.com").lower()
    if host in ("github.com", "www.github.com"):
        return DEFAULT_API_URL
    return _checked_url(f"https://api.{host}" if host.endswith(".ghe.com") else f"https://{host}/api/v3")


def find_token(api_url: str) -> str | None:
    """The user's token for this API. A host that only an issue's URL named never gets github.com's."""
    url = _checked_url(api_url)
    if url == DEFAULT_API_URL:
        return _from_environment(_TOKEN_NAMES) or _from_gh("github.com")
    host = urlsplit(url).netloc.lower()
    if host.endswith(".ghe.com"):
        host = host.removeprefix("api.")
    chosen = (
        isinstance(api_url, _ChosenUrl)
        or url == os.environ.get("GITHUB_API_URL", "").rstrip("/")
        or not _ENTERPRISE_URL.fullmatch(url)
    )
    names: tuple[str, ...] = _TOKEN_NAMES if chosen else ()
    # An issue's URL can name any host, so it gets the Enterprise token only if GH_HOST vouches for it.
    if (os.environ.get("GH_HOST") or (host if chosen else "")).lower() == host:
        names += _ENTERPRISE_TOKEN_NAMES
    return _from_environment(names) or _from_gh(host)


@dataclass(frozen=True)
class Api:
    """A checked address, with the token and the patience that go with it."""

    url: str
    token: str | None = field(repr=False)
    timeout: float

    @classmethod
    def of(cls, api_url: str, token: str | None) -> "Api":
        return cls(_checked_url(api_url), _checked_token(token or "", "The token"), _timeout())

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def connect_timeout(self) -> float:
        """Short, because the page waits for it before it falls back on stored data."""
        return min(self.timeout, max(4.0, self.timeout / 4))

    @property
    def graphql_url(self) -> str:
        """Enterprise Server has `/api/graphql` beside `/api/v3`."""
        return self.url.removesuffix("/v3") + "/graphql"

    def owns(self, url: str) -> bool:
        """Whether a redirect or a `Link` header stays on this API's scheme, host and port."""
        try:
            return _origin(url) == _origin(self.url)
        except ValueError:
            return False

    def quote(self, text: object) -> str:
        """Someone else's words, fit for a message: one short line without the token."""
        return shorten(str(text).replace(self.token, "***") if self.token else str(text), 240).rstrip(".")


def _origin(url: str) -> tuple[str, str | None, str | None, int]:
    parts = urlsplit(url)
    return (
        parts.scheme,
        parts.username,
        parts.hostname,
        parts.port or (443 if parts.scheme == "https" else 80),
    )


def _checked_url(url: str) -> str:
    url = url.strip().rstrip("/")
    match = re.fullmatch(r"https?://([^/]+)(?:/[\w.~%/-]*)?", url, re.A)
    try:
        valid = match and _HOST.fullmatch(match[1]) and _origin(url)
    except ValueError:
        valid = None
    if not valid:
        # The address is not repeated: a common mistake is to put a token in it.
        raise InputError(
            f"The API address (--api-url or GITHUB_API_URL) must look like {DEFAULT_API_URL} or "
            "https://HOST/api/v3, with no user name, password or query."
        )
    return url


def _checked_token(token: str, source: str) -> str | None:
    # HTTP libraries print a header that they refuse, so such a token must not reach them.
    if not re.fullmatch(r"[!-~]*", token := token.strip()):
        raise InputError(f"{source} holds a space or a character that no token has. Copy the token again.")
    return token or None


def _from_environment(names: tuple[str, ...]) -> str | None:
    return next(filter(None, (_checked_token(os.environ.get(name, ""), name) for name in names)), None)


def _from_gh(host: str) -> str | None:
    # gh would hand back a token from the environment, whichever host that is meant for.
    hidden = _TOKEN_NAMES + _ENTERPRISE_TOKEN_NAMES
    try:
        done = subprocess.run(
            ["gh", "auth", "token", "--hostname", host],
            env={name: value for name, value in os.environ.items() if name not in hidden},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=5,
            check=True,
        )
        return _checked_token(done.stdout.decode(errors="replace"), "gh")
    except (OSError, subprocess.SubprocessError, InputError):
        return None


def _timeout() -> float:
    try:
        seconds = float(os.environ.get("PARTOF_TIMEOUT") or DEFAULT_TIMEOUT)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 3600:
        raise InputError("PARTOF_TIMEOUT must be a number of seconds, above 0 and at most 3600, such as 30.")
    return seconds
