"""PyGithub as partof uses it, for the reader without a token and for the writer."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import requests
from github import Auth, Github, GithubException
from urllib3.exceptions import MaxRetryError, ReadTimeoutError

from collector.errors import GitHubError
from collector.github import failures
from collector.github.access import Api
from collector.github.common import USER_AGENT


def build_client(api_url: str, token: str | None, *, seconds_between_writes: float = 1.0) -> Github:
    """A client that never retries: PyGithub's own retries sleep for up to an hour and repeat a POST.

    It is lazy, so naming a repository or an issue costs no request.
    """
    api = Api.of(api_url, token)
    return Github(
        base_url=api.url,
        auth=Auth.Token(api.token) if api.token else None,
        timeout=math.ceil(api.timeout),
        user_agent=USER_AGENT,
        per_page=100,
        retry=None,
        seconds_between_requests=None,
        seconds_between_writes=seconds_between_writes,
        lazy=True,
    )


@contextmanager
def translate_failures(api_url: str, token: str | None) -> Iterator[None]:
    """Turn what PyGithub raises into a `GitHubError`.

    That is a `failures.Transient` if `retry.Retrier` may try again, and a `failures.Refused`, with the
    status, if GitHub said no.
    """
    api = Api.of(api_url, token)
    try:
        yield
    except GithubException as error:
        raise failures.status_failure(
            api, error.status, error.headers or {}, error.data, time.time()
        ) from None
    except requests.RequestException as error:
        raise _network_failure(api, error) from None
    except ValueError:  # JSON that is cut short
        raise failures.garbled(api) from None
    except RecursionError:
        raise failures.redirect_loop(api) from None
    except (
        RuntimeError,
        AssertionError,
    ) as error:  # how PyGithub refuses a redirect or a link that leads away
        raise failures.led_away(api, str(error)) from None


def _network_failure(api: Api, error: requests.RequestException) -> GitHubError:
    cause = error.args[0] if error.args else None
    if isinstance(error, requests.ConnectTimeout):
        return failures.unreachable(api, error, waited=True)
    if isinstance(error, requests.Timeout) or isinstance(cause, ReadTimeoutError):
        return failures.timed_out(api)
    if isinstance(cause, MaxRetryError):  # urllib3's wrapper for a connection that was never made
        reason = cause.reason and (cause.reason.__cause__ or cause.reason)
        return failures.unreachable(api, reason, waited=False)
    return failures.dropped(api)
