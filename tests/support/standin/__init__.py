"""A small GitHub on loopback, which serves a scenario over GraphQL and REST.

    with serve(scenario) as github:
        github.url       the API's address
        github.requests  what it was asked: .method .path .status .token .body
        github.writes    the writes that it accepted: {"action", "number", "body" or "labels", ...}
        github.scenario  its own copy of the scenario; edit it, and timestamps and timelines follow
        github.tamper    a function to set, which may change each JSON reply in place

A scenario is as in tests/cases/. It may also have:
    at the top  issues, sub_issues (numbers), assignees, default_branch, renamed_from, transferred_from
                ("owner/repo#N"), deleted, viewer, can_write
    in a pull   repo, base, closes (numbers linked by hand), links_to_tracker, head_sha, merged_by, edited_at,
                mentioned_at, commits (messages), checks ("SUCCESS"...), conflicts, no_diff (GitHub cannot
                list its files), landed (a commit closed it: True, or the repository that has the commit),
                renamings ({"by", "at"})
    in an issue or a pull request   hidden (private to others), closed_by, locked, state_reason
    in a review    can_push
    in a comment   updated_at, minimized
An author of None is a deleted account.
"""

from tests.support.standin.server import Request, StandIn, serve

__all__ = ["Request", "StandIn", "serve"]
