"""Turns a reply that went wrong into an error that names the cause and the remedy."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from collector.errors import GitHubError, InputError
from collector.github import limits
from collector.github.access import Api
from collector.records.thread import Ref

_GET_A_TOKEN = "set GITHUB_TOKEN or run `gh auth login`"
LEFT_OUT = "GitHub left parts out of its answer"
TRY_LATER = "Try again in a few minutes; githubstatus.com lists outages."
_GIVE_ACCESS = (
    "Give the token access to the repository's issues and pull requests, and check the organisation's single "
    "sign-on and IP allow list."
)
_CHECK_NETWORK = "Check the network, any proxy, and --api-url or GITHUB_API_URL."


class Transient(GitHubError):
    """A failure that another try may get past. `wait` is the pause that GitHub asked for."""

    def __init__(self, cause: str, remedy: str, *, tries: int = 5, wait: float | None = None) -> None:
        super().__init__(f"{cause}. {remedy}")
        self.cause, self.tries, self.wait = cause, tries, wait


class RateLimited(Transient):
    """The hour's allowance is spent, or requests came too fast."""


class Refused(GitHubError):
    """A refusal that another try would meet again."""

    def __init__(self, status: int, cause: str, remedy: str) -> None:
        super().__init__(f"{cause}. {remedy}")
        self.status, self.cause = status, cause


def status_failure(api: Api, status: int, headers: Mapping[str, str], body: Any, now: float) -> GitHubError:
    """The error for a status that is not a success. `headers` are found by their lower-case names."""
    words = api.quote(": ".join(_reasons(body)))
    answer = f"{api.host} answered {status}" + (f" ({words})" if words else "")
    limited = (
        headers.get("x-ratelimit-remaining") == "0"
        or "retry-after" in headers
        or any(phrase in words.lower() for phrase in ("rate limit", "abuse detection"))
    )
    if status == 429 or (status == 403 and limited):
        return rate_limited(api, headers, now, hourly=words.lower().startswith("api rate limit"))
    if status >= 500 or status == 408:
        # Without a token each try costs one of the hour's 60, and none can ask for less.
        return Transient(answer, TRY_LATER, tries=5 if api.token else 3, wait=_retry_after(headers, now))
    if status < 400:
        return garbled(api)
    if not api.token and status in (401, 403):
        return Refused(status, answer, f"It may need a token: {_GET_A_TOKEN}.")
    if status == 401:
        return Refused(
            status,
            f"{answer}: the token is wrong or has expired",
            "Replace GITHUB_TOKEN or GH_TOKEN, or run `gh auth login`. A public tracker needs no token.",
        )
    if status == 403:
        return Refused(status, answer, _GIVE_ACCESS)
    return Refused(status, answer, "Check the issue's address, and --api-url or GITHUB_API_URL.")


def token_refused(words: str) -> Refused:
    return Refused(403, f"GitHub refused the token ({words})", _GIVE_ACCESS)


def rate_limited(api: Api, headers: Mapping[str, str], now: float, *, hourly: bool) -> RateLimited:
    """https://docs.github.com/en/rest/using-the-rest-api/rate-limits-for-the-rest-api"""
    wait = _retry_after(headers, now)
    spent = headers.get("x-ratelimit-remaining") == "0"
    if not (spent or hourly):
        wait = 60.0 if wait is None else wait
        return RateLimited(
            "GitHub's secondary rate limit was hit (too many requests in a short time)",
            f"Try again in {_span(wait)}.",
            wait=wait,
        )
    if wait is None and spent and (reset := _seconds(headers.get("x-ratelimit-reset"))) is not None:
        wait = max(reset - now, 0) + 1
    when = "within the hour"
    if wait is not None and wait < 86400:
        when = f"in {_span(wait)} ({datetime.fromtimestamp(now + wait, UTC):%H:%M} UTC)"
    return RateLimited(
        "GitHub's hourly rate limit is used up",
        f"Try again {when}" + ("." if api.token else f". For a much higher limit, {_GET_A_TOKEN}."),
        wait=math.inf if wait is None else wait,
    )


def unreachable(api: Api, reason: object, *, waited: bool) -> Transient:
    cause = f"Could not reach {api.host} ({'no answer' if waited else api.quote(reason)})"
    return Transient(cause, _CHECK_NETWORK, tries=1 if waited else 2)


def timed_out(api: Api) -> Transient:
    return Transient(
        f"The request to {api.host} timed out after {api.timeout:g} s",
        "Try again later, or allow more seconds with PARTOF_TIMEOUT.",
        tries=3,
    )


def dropped(api: Api) -> Transient:
    return Transient(f"The connection to {api.host} dropped before the reply was whole", _CHECK_NETWORK)


def garbled(api: Api) -> Transient:
    return Transient(f"The reply from {api.host} was cut short, or is not GitHub's JSON", _CHECK_NETWORK)


def oversized(api: Api) -> Transient:
    cause = f"The reply from {api.host} is larger than {limits.REPLY_BYTES >> 20} MiB"
    return Transient(cause, _CHECK_NETWORK, tries=3)


def query_failed(api: Api, words: str) -> Transient:
    cause = f"GitHub could not answer the GraphQL query ({api.quote(words)})"
    return Transient(cause, TRY_LATER)


def led_away(api: Api, url: str) -> GitHubError:
    return GitHubError(
        f"{api.host} redirected to another host ({api.quote(url.partition('?')[0])}), which partof does not "
        "follow. If the API is there now, give its address with --api-url."
    )


def redirect_loop(api: Api) -> GitHubError:
    return GitHubError(f"{api.host} redirects without end. {_CHECK_NETWORK}")


def no_such_issue(api: Api, ref: Ref, status: int) -> Refused:
    if status == 410:
        return Refused(
            status, f"{ref} was deleted, or its repository has turned issues off", "Name another issue."
        )
    access = "use a token that can read it" if api.token else _GET_A_TOKEN
    remedy = f"Check the name and the number; if it is private, {access}."
    return Refused(status, f"{ref} was not found on {api.host}", remedy)


@contextmanager
def looking_for(api: Api, ref: Ref) -> Iterator[None]:
    """Around a request for the tracker, where a 404 or a 410 means that it is not there."""
    try:
        yield
    except Refused as refusal:
        if refusal.status in (404, 410):
            raise no_such_issue(api, ref, refusal.status) from None
        raise


def not_an_issue(ref: Ref) -> InputError:
    return InputError(f"{ref} is a pull request, not an issue. Name the issue that holds the checklist.")


def _reasons(body: Any) -> list[str]:
    """GitHub's own words. "Validation Failed" has its particulars under `errors`."""
    if not isinstance(body, dict):
        return []
    details = body["errors"] if isinstance(body.get("errors"), list) else []
    said = (_reason(one) if isinstance(one, dict) else one for one in (body, *details))
    return list(dict.fromkeys(words for words in said if words and isinstance(words, str)))


def _reason(error: dict[str, Any]) -> Any:
    """Some have only a field and a code, such as "body" and "invalid"."""
    return error.get("message") or " ".join(str(error[key]) for key in ("field", "code") if key in error)


def _retry_after(headers: Mapping[str, str], now: float) -> float | None:
    value = headers.get("retry-after", "")
    if (seconds := _seconds(value)) is not None:
        return seconds
    try:
        return max(parsedate_to_datetime(value).timestamp() - now, 0)
    except (ValueError, OverflowError):
        return None


def _seconds(value: str | None) -> float | None:
    try:
        number = float(value or "")
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None


def _span(seconds: float) -> str:
    return f"{math.ceil(seconds)} s" if seconds <= 90 else f"{math.ceil(seconds / 60)} minutes"
