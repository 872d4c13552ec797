"""Every GraphQL query. Names, numbers and cursors travel as variables, never in a query's text.

`$page` sizes plain lists and `$pulls` lists of whole pull requests; both shrink when a query is too heavy.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from collector.records.thread import Ref


class Query(NamedTuple):
    text: str
    variables: dict[str, Any]


class Rest(NamedTuple):
    """What is left of a list: the node that has it, its name in `LISTS`, and where it goes on."""

    node_id: str
    name: str
    cursor: str


class _List(NamedTuple):
    owner: str
    field: str
    arguments: str
    node: str
    total: str = ""

    def text(self, cursor: str = "") -> str:
        after = f", after: {cursor}" if cursor else ""
        paging = f"{self.total} pageInfo {{ hasNextPage endCursor }}"
        return f"{self.field}({self.arguments}{after}) {{ {paging} nodes {{ {self.node} }} }}"


_REFERENCES = "itemTypes: [CROSS_REFERENCED_EVENT]"
LISTS = {
    "comments": _List("Issue", "comments", "first: $page", "...comment", "totalCount"),
    "pulls": _List(
        "Issue",
        "timelineItems",
        f"first: $pulls, {_REFERENCES}",
        "... on CrossReferencedEvent { source { __typename ...pull } }",
        "filteredCount",
    ),
    "links": _List(
        "Issue",
        "timelineItems",
        f"first: $page, {_REFERENCES}",
        "... on CrossReferencedEvent { source { __typename ... on PullRequest { id url } } }",
    ),
    "sub_issues": _List("Issue", "subIssues", "first: $page", "url"),
    "labels": _List("PullRequest", "labels", "first: $page", "name"),
    "files": _List("PullRequest", "files", "first: $page", "path"),
    "closes": _List("PullRequest", "closingIssuesReferences", "first: $page", "url"),
    "talk": _List("PullRequest", "comments", "first: $page", "...comment"),
    "reviews": _List(
        "PullRequest",
        "reviews",
        "first: $page",
        "fullDatabaseId author { ...actor } authorAssociation state url submittedAt",
    ),
}


def _lists(*names: str) -> str:
    return " ".join(f"{name}: {LISTS[name].text()}" for name in names)


_POST = "author { ...actor } authorAssociation body url createdAt updatedAt"
_FRAGMENTS = {
    "actor": "on Actor { __typename login }",
    "comment": f"on IssueComment {{ fullDatabaseId {_POST} isMinimized }}",
    "issue": f"on Issue {{ id title {_POST} closed assignees(first: 100) {{ nodes {{ login }} }} }}",
    "pull": f"""on PullRequest {{
        id title {_POST} state isDraft closedAt headRefOid baseRefName
        repository {{ defaultBranchRef {{ name }} }}
        {_lists("labels", "files", "closes", "talk", "reviews")}
        closings: timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {{
            nodes {{ ... on ClosedEvent {{ actor {{ ...actor }} closer {{ __typename }} }} }}
        }}
    }}""",
    "linked": f"""on IssueOrPullRequest {{
        __typename ... on PullRequest {{ id url }} ... on Issue {{ ...issue {_lists("links")} }}
    }}""",
}
_VARIABLE_TYPES = {
    "owner": "String!",
    "name": "String!",
    "number": "Int!",
    "id": "ID!",
    "ids": "[ID!]!",
    "after": "String!",
    "page": "Int!",
    "pulls": "Int!",
}


def pulls_per_page(page: int) -> int:
    return max(1, page // 2)


def tracker(ref: Ref, page: int, *, sub_issues: bool) -> Query:
    """The issue with the first page of each list: for most trackers, the whole refresh."""
    lists = _lists("comments", "pulls", *["sub_issues"] * sub_issues)
    selection = f"__typename ... on Issue {{ ...issue {lists} }}"
    return _query("Tracker", [_lookup("", selection)], _ref_variables("", ref), page)


def linked(refs: Sequence[Ref], page: int) -> Query:
    """Issues with the pull requests on their timelines, and pull requests, the latter only by id."""
    variables = {key: value for at, ref in enumerate(refs) for key, value in _ref_variables(at, ref).items()}
    return _query("Linked", [_lookup(at, "...linked") for at in range(len(refs))], variables, page)


def pulls(ids: Sequence[str], page: int) -> Query:
    return _query("Pulls", ["nodes(ids: $ids) { __typename ...pull }"], {"ids": list(ids)}, page)


def next_pages(rests: Sequence[Rest], page: int) -> Query:
    """One more page of each list, whoever it belongs to."""
    fields = []
    variables: dict[str, Any] = {}
    for at, rest in enumerate(rests):
        kind = LISTS[rest.name]
        fields.append(
            f"at{at}: node(id: $id{at}) {{ ... on {kind.owner} {{ page: {kind.text(f'$after{at}')} }} }}"
        )
        variables |= {f"id{at}": rest.node_id, f"after{at}": rest.cursor}
    return _query("NextPages", fields, variables, page)


def _lookup(at: int | str, selection: str) -> str:
    item = f"item: issueOrPullRequest(number: $number{at}) {{ {selection} }}"
    return f"at{at}: repository(owner: $owner{at}, name: $name{at}) {{ {item} }}"


def _ref_variables(at: int | str, ref: Ref) -> dict[str, Any]:
    owner, name = ref.repo.split("/")
    return {f"owner{at}": owner, f"name{at}": name, f"number{at}": ref.number}


def _query(name: str, fields: Sequence[str], variables: dict[str, Any], page: int) -> Query:
    """A document with just the fragments and variables that it uses, as GraphQL demands."""
    text = "{ " + " ".join(fields) + " }"
    for fragment in reversed(_FRAGMENTS):  # a fragment uses only those above it
        if f"...{fragment} " in text:
            text += f" fragment {fragment} {_FRAGMENTS[fragment]}"
    known = {"page": page, "pulls": pulls_per_page(page), **variables}
    used = {key: known[key] for key in re.findall(r"\$(\w+)", text)}
    declared = ", ".join(f"${key}: {_VARIABLE_TYPES[key.rstrip('0123456789')]}" for key in used)
    return Query(" ".join(f"query {name}({declared}) {text}".split()), used)
