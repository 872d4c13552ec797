"""Chooses the reader. Each one's HTTP library is slow to import, so it loads only when it is used."""

from collector.errors import InputError
from collector.github.access import Api
from collector.github.common import Linked, is_possible
from collector.progress import Progress
from collector.records.thread import Ref, Thread
from collector.text import shorten


def fetch_thread(
    ref: Ref, *, api_url: str, token: str | None, previous: Thread | None, linked: Linked, progress: Progress
) -> Thread:
    """The tracker with everything that refers to it, or a `GitHubError`.

    `linked` names the issues and pull requests on the checklist's lines. `previous` saves requests
    without a token. The result's `issue.ref` differs from `ref` when the issue has moved.
    """
    if not is_possible(ref):
        raise InputError(f"{shorten(str(ref), 200)} cannot be a GitHub issue. Write it as owner/repo#123.")
    api = Api.of(api_url, token)
    if api.token:
        from collector.github.graphql import fetch_with_token

        progress(f"Reading {ref} from {api.host}.")
        thread = fetch_with_token(ref, api, linked, progress)
    else:
        from collector.github.rest import fetch_without_token

        progress(f"Reading {ref} from {api.host}, without a token.")
        thread = fetch_without_token(ref, api, previous, linked, progress)
    if thread.issue.ref != ref:
        progress(f"{ref} has moved to {thread.issue.ref}.")
    return thread
