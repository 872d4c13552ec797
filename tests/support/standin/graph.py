"""GraphQL without a schema: a query is walked over dictionaries, whose values may be functions."""

import functools

from graphql import FieldNode, FragmentSpreadNode, parse, value_from_ast_untyped

_ABSTRACT = {"Actor", "IssueOrPullRequest"}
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
            if isinstance(node, FieldNode):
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

    def node(id):
        return found(world.find(*id.split("#")))

    return {"repository": repository, "node": node, "nodes": lambda ids: [node(id) for id in ids]}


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
        "submittedAt": None if post.get("state") == "PENDING" else post["created_at"],
    }


def _timeline(item):
    def rows(itemTypes):
        if itemTypes == ["CROSS_REFERENCED_EVENT"]:
            return item.sources
        assert itemTypes == ["CLOSED_EVENT"], f"the stand-in has no {itemTypes}"
        return [] if item.state == "open" else [item]

    def render(other):
        if other is item:
            closer = {"__typename": "Commit"} if item.raw.get("landed") else None
            return {"__typename": "ClosedEvent", "actor": _actor(item.closed_by), "closer": closer}
        if other.raw.get("hidden"):
            return NodeError("FORBIDDEN", "Resource protected by organization SAML enforcement.")
        return {"__typename": "CrossReferencedEvent", "source": lambda: _item(other)}

    return _connection(rows, render)


def _item(item):
    raw = item.raw
    node = {
        "id": f"{item.repo}#{item.number}",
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
    }
    if not item.is_pull:
        return {**node, "__typename": "Issue", "subIssues": _connection(lambda: item.sub_issues, _item)}
    no_diff = NodeError("UNPROCESSABLE", "There was a problem generating this diff.")
    return {
        **node,
        "__typename": "PullRequest",
        "state": item.state.upper(),
        "isDraft": bool(raw.get("draft")),
        "headRefOid": lambda: item.head_sha,
        "baseRefName": item.base,
        "repository": {"defaultBranchRef": {"name": item.world.default_branch}},
        "files": no_diff
        if raw.get("no_diff")
        else _connection(lambda: item.files, lambda path: {"path": path}),
        "reviews": _connection(lambda: item.reviews, _post),
        "closingIssuesReferences": _connection(lambda: item.closes, _item),
    }
