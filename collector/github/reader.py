"""Chooses the reader. Their libraries are slow to import, so they load only when they are used."""

from collector.errors import InputError
from collector.github.access import Api
from collector.github.common import Linked, is_possible
from collector.github.failures import Refused
from collector.progress import Progress
from collector.records.thread import Ref, Thread
from collector.text import shorten


def fetch_thread(
    ref: Ref, *, api_url: str, token: str | None, previous: Thread | None, linked: Linked, progress: Progress
) -> Thread:
    """The tracker with everything that refers to it, or a `GitHubError`.

    `linked` names the issues and pull requests on the checklist's lines. `previous` fills in what GitHub
    leaves out, and saves requests without a token. The result's `issue.ref` differs from `ref` when the
    issue has moved.
    """
    if not is_possible(ref):
        raise InputError(f"{shorten(str(ref), 200)} cannot be a GitHub issue. Write it as owner/repo#123.")

    def fetch(api: Api) -> Thread:
        from collector.github import graphql, rest
        from collector.github.connection import Connection

        progress(f"Reading {ref} from {api.host}{'' if api.token else ', without a token'}.")
        with Connection(api) as connection:
            return (graphql.fetch if api.token else rest.fetch)(ref, connection, previous, linked, progress)

    try:
        thread = fetch(Api.of(api_url, token))
    except Refused as refusal:
        if not token or refusal.status != 403:
            raise
        # Single sign-on and IP allow lists turn a token away even from what anyone may read.
        progress(f"{refusal.cause}. Carrying on with no token, as a public tracker needs none.")
        try:
            thread = fetch(Api.of(api_url, None))
        except Refused:
            raise refusal from None
    if thread.issue.ref != ref:
        progress(f"{ref} has moved to {thread.issue.ref}.")
    return thread
