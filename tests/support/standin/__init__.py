"""A small GitHub on loopback, which serves a scenario over GraphQL and REST.

    with serve(scenario) as github:
        github.url       the API's address
        github.requests  what it was asked: .method .path .status .token .body
        github.writes    the writes that it accepted: {"action", "number", "body" or "labels", ...}
        github.scenario  its own copy of the scenario; edit it, and timestamps and timelines follow

A scenario is as in tests/cases/. It may also have:
    at the top  issues, sub_issues (numbers), assignees, default_branch, renamed_from, transferred_from
                ("owner/repo#N"), deleted, viewer, can_write
    in a pull   repo, base, closes (numbers linked by hand), closed_by, landed, links_to_tracker, head_sha,
                no_diff (GitHub cannot list its files)
    in an issue or a pull request   hidden (private to others)
    in a comment   updated_at, minimized
An author of None is a deleted account.
"""

from tests.support.standin.server import Request, StandIn, serve

__all__ = ["Request", "StandIn", "serve"]
