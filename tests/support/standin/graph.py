"""GraphQL without a schema: a query is walked over dictionaries, whose values may be functions."""

import functools

from graphql import FieldNode, FragmentSpreadNode, parse, value_from_ast_untyped

from tests.support.standin.world import WEB

_ABSTRACT = {"Actor"}
_parse = functools.lru_cache(maxsize=64)(functools.partial(parse, no_location=True))


class NodeError(Exception):
    """An error beside a null, with GitHub's type for it."""


def execute(world, query, variables):
    operation, *fragments = _parse(query).definitions
    fragments = {fragment.name.value: fragment for fragment in fragments}
    errors = []

    def select(value, selections, path):
        if isinstance(value, list):
            return [select(entry, selections, [*path, at]) for at, entry in enumerate(value)]
        if isinstance(value, NodeError):
            errors.append({"type": value.args[0], "message": value.args[1], "path": path})
            return None
        if value is None or selections is None:
            return value
        result = {}
        for node in selections.selections:
            if type(node) is FieldNode:
                key, found = (node.alias or node.name).value, value[node.name.value]
                if callable(found):
                    given = node.arguments or ()
                    found = found(**{a.name.value: value_from_ast_untyped(a.value, variables) for a in given})
                result[key] = select(found, node.selection_set, [*path, key])
                continue
            fragment = fragments[node.name.value] if isinstance(node, FragmentSpreadNode) else node
            if fragment.type_condition.name.value in (*_ABSTRACT, value["__typename"]):
                result |= select(value, fragment.selection_set, path)
        return result

    data = select(_root(world), operation.selection_set, [])
    return {"data": data, "errors": errors} if errors else {"data": data}


def _root(world):
    def found(item):
        return _item(item) if item else NodeError("NOT_FOUND", "Could not resolve to a node.")

    def repository(owner, name):
        return {"issueOrPullRequest": lambda number: found(world.find(f"{owner}/{name}", number))}

    return {"repository": repository, "viewer": {"login": world.viewer.removesuffix("[bot]")}}


def _connection(rows, render):
    """`rows` is a function, so that a list that nobody asks for costs nothing."""

    def page(first=None, last=None, after=None, **filters):
        if not 0 < (first or last or 0) <= 100:
            return NodeError("EXCESSIVE_PAGINATION", "A page holds 1 to 100 records.")
        found = rows(**filters)
        start = max(0, len(found) - last) if last else int(after or 0)
        stop = start + (first or last)
        return {
            "nodes": [render(row) for row in found[start:stop]],
            "totalCount": len(found),
            "filteredCount": len(found) - start,
            "pageInfo": {"hasNextPage": stop < len(found), "endCursor": str(stop)},
        }

    return page


def _actor(login):
    if login in (None, "ghost"):
        return None
    return {"__typename": "Bot" if login.endswith("[bot]") else "User", "login": login.removesuffix("[bot]")}


def _post(post):
    return {
        "__typename": "PullRequestReview" if "state" in post else "IssueComment",
        "fullDatabaseId": str(post["id"]),
        "author": _actor(post["author"]),
        "authorAssociation": post["association"],
        "body": post["body"],
        "url": post["url"],
        "createdAt": post["created_at"],
        "updatedAt": post["updated_at"],
        "isMinimized": bool(post.get("minimized")),
        "state": post.get("state"),
        "authorCanPushToRepository": bool(post.get("can_push")),
        "submittedAt": None if post.get("state") == "PENDING" else post["created_at"],
    }


def _timeline(item):
    def rows(itemTypes):
        events = {
            "CROSS_REFERENCED_EVENT": lambda: [(referenced, other) for other in item.sources],
            "CONNECTED_EVENT": lambda: [(connected, other) for other in item.connected],
            "REFERENCED_EVENT": lambda: [(cited, one) for one in item.world.citations[item.key]],
            "CLOSED_EVENT": lambda: [] if item.state == "open" else [(closed, item)],
            "RENAMED_TITLE_EVENT": lambda: [(renamed, one) for one in item.raw.get("renamings", [])],
        }
        return [event for kind in itemTypes for event in events[kind]()]

    def referenced(other):
        if other.raw.get("hidden"):
            return NodeError("FORBIDDEN", "Resource protected by organization SAML enforcement.")
        at = other.mentioned_at(item)
        return {"__typename": "CrossReferencedEvent", "createdAt": at, "source": _item(other)}

    def connected(other):
        ends = {"source": _item(item), "subject": _item(other)}
        return {"__typename": "ConnectedEvent", "createdAt": other.mentioned_at(item), **ends}

    def cited(one):
        pull, message = one
        commit = {"message": message, "associatedPullRequests": _connection(lambda: [pull], _item)}
        return {"__typename": "ReferencedEvent", "createdAt": pull.created_at, "commit": commit}

    def renamed(one):
        return {"__typename": "RenamedTitleEvent", "actor": _actor(one["by"]), "createdAt": one["at"]}

    def closed(_):
        commit = item.closing_commit
        closer = {"__typename": "Commit", "url": "{}/{}/commit/{}".format(WEB, *commit)} if commit else None
        return {"__typename": "ClosedEvent", "actor": _actor(item.closed_by), "closer": closer}

    return _connection(rows, lambda event: event[0](event[1]))


def _item(item):
    raw = item.raw
    node = {
        "url": item.url,
        "title": raw.get("title", ""),
        "body": item.body,
        "author": _actor(raw.get("author")),
        "authorAssociation": item.association,
        "createdAt": item.created_at,
        "updatedAt": lambda: item.updated_at,
        "closed": item.state != "open",
        "closedAt": item.closed_at,
        "comments": _connection(lambda: item.comments, _post),
        "labels": _connection(lambda: raw.get("labels", []), lambda name: {"name": name}),
        "assignees": _connection(lambda: raw.get("assignees", []), _actor),
        "timelineItems": _timeline(item),
        "repository": {"defaultBranchRef": {"name": item.world.default_branch}},
    }
    if not item.is_pull:
        return {
            **node,
            "__typename": "Issue",
            "locked": bool(raw.get("locked")),
            "stateReason": item.state_reason and item.state_reason.upper(),
            "subIssues": _connection(lambda: item.sub_issues, _item),
            "closedByPullRequestsReferences": _connection(lambda includeClosedPrs: item.closers, _item),
        }

    def closes(userLinkedOnly=False):
        return [issue for issue in item.closes if not userLinkedOnly or issue.key in item.by_hand]

    no_diff = NodeError("UNPROCESSABLE", "There was a problem generating this diff.")
    return {
        **node,
        "__typename": "PullRequest",
        "state": item.state.upper(),
        "isDraft": bool(raw.get("draft")),
        "lastEditedAt": raw.get("edited_at"),
        "mergeable": {True: "CONFLICTING", False: "MERGEABLE", None: "UNKNOWN"}[raw.get("conflicts")],
        "statusCheckRollup": raw.get("checks") and {"state": raw["checks"]},
        "mergedBy": _actor(raw.get("merged_by")),
        "changedFiles": lambda: len(item.files),
        "commits": _connection(lambda: item.commits, lambda message: {"commit": {"message": message}}),
        "headRefOid": lambda: item.head_sha,
        "baseRefName": item.base,
        "files": no_diff
        if raw.get("no_diff")
        else _connection(lambda: item.files[:3000], lambda path: {"path": path}),
        "reviews": _connection(lambda: item.reviews, _post),
        "closingIssuesReferences": _connection(closes, _item),
    }
