"""How large a tracker may be. docs/github.md states the same numbers."""

from collector.errors import GitHubError, InputError
from collector.records.thread import Ref

COMMENTS = 50_000
REFERENCES = 20_000
"""Issues and pull requests that refer to the tracker, or to the issues on its lines."""
LINKED = 10_000
"""Issues and pull requests that the checklist's lines name."""
PAGES = 1_000
"""Of a hundred entries each, in any one list. It also ends paging that goes in circles."""
FILES = 3_000
"""Of one pull request. REST lists no more, so GraphQL stops there too."""
REPLY_BYTES = 64 * 2**20
REDIRECTS = 5


def check_size(tracker: Ref, found: int, limit: int, what: str) -> None:
    if found > limit:
        raise InputError(
            f"{tracker} has {found:,} {what}, and partof reads at most {limit:,}. "
            "Split the tracker into smaller issues."
        )


def endless_list() -> GitHubError:
    return GitHubError(
        f"GitHub sent a list that repeats itself or passes {PAGES * 100:,} entries, which is all that partof "
        "reads. Try again later, or split the tracker into smaller issues."
    )
