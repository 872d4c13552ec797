"""An answer with parts missing loses nothing that was known, and never passes for a whole one."""

import pytest
from msgspec.structs import replace

from collector.errors import GitHubError
from collector.github import limits
from tests.support.fetching import TOKEN, both_readers, fetch, start_over
from tests.support.standin import serve
from tests.support.standin.samples import at, comment, pull, tracker

SERVER_ERROR = (500, {}, {"message": "Server Error"})


def busy():
    review = {"id": 7, "author": "maint", "state": "APPROVED", "created_at": at(30)}
    return tracker(
        body="- [ ] #2",
        issues=[{"number": 2, "title": "The parser"}],
        comments=[comment(5, "Mine!")],
        pulls=[
            pull(10, body="Fixes #1", labels=["ready"], comments=[comment(6, "Notice")], reviews=[review]),
            pull(11, "merged", body="For #2", links_to_tracker=False),
        ],
    )


def blank(wanted, error=None):
    """Turn into null whatever `wanted(key, value)` picks, with an error of that type beside it."""

    def tamper(body):
        def walk(value, path):
            for key, inner in list(value.items() if isinstance(value, dict) else enumerate(value)):
                if isinstance(inner, dict) and wanted(key, inner):
                    value[key] = None
                    if error:
                        body.setdefault("errors", []).append(
                            {"type": error, "message": "No", "path": [*path, key]}
                        )
                elif isinstance(inner, dict | list):
                    walk(inner, [*path, key])

        walk(body.get("data", {}) if isinstance(body, dict) else body, [])

    return tamper


def named(name):
    return lambda key, _: key == name


def having(**fields):
    return lambda _, value: fields.items() <= value.items()


def known(thread):
    pulls = tuple(replace(one, complete=True, updated_at=None) for one in thread.pulls)
    return replace(thread, pulls=pulls, complete=True, gaps=(), resume="")


TOKEN_NULLS = {
    "files": named("files"),
    "file": having(path="src/part_11.py"),
    "labels": named("labels"),
    "closing references": named("closes"),
    "reviews": named("reviews"),
    "claim": having(body="Mine!"),
    "notice": having(body="Notice"),
    "pull request": having(url="https://github.com/acme/widgets/pull/10"),
    "event": having(__typename="CrossReferencedEvent"),
    "linked pull request": having(title="Port part 11"),
    "linked issue": having(title="The parser"),
}
REST_NULLS = {
    "file": having(filename="src/part_11.py"),
    "claim": having(body="Mine!"),
    "notice": having(body="Notice"),
    "pull request": having(title="Port part 10"),
    "event": having(event="cross-referenced"),
}


@pytest.mark.parametrize(
    ("token", "wanted"),
    [pytest.param(TOKEN, wanted, id=f"graphql-{name}") for name, wanted in TOKEN_NULLS.items()]
    + [pytest.param(None, wanted, id=f"rest-{name}") for name, wanted in REST_NULLS.items()],
)
def test_a_null_keeps_what_was_known_and_marks_the_thread_incomplete(token, wanted):
    with serve(busy()) as github:
        good = fetch(github, token)
        for one in github.scenario["pulls"]:
            one["updated_at"] = at(500)  # so that they are read again
        github.tamper = blank(wanted)
        short = fetch(github, token, previous=good)
        assert (short.complete, bool(short.gaps), known(short)) == (False, True, known(good))
        github.tamper = None
        mended = fetch(github, token, previous=short)
        assert (mended.complete, mended.gaps, known(mended)) == (True, (), known(good))


@pytest.mark.parametrize(
    ("name", "error", "complete"),
    [
        ("pull request", "FORBIDDEN", True),
        ("linked pull request", "NOT_FOUND", True),
        ("linked issue", "FORBIDDEN", True),
        ("claim", "FORBIDDEN", False),
        ("files", "SERVICE_UNAVAILABLE", False),
    ],
)
def test_a_null_with_a_reason_keeps_what_was_known_and_says_so(name, error, complete):
    with serve(busy(), live=False) as github:
        good = fetch(github, TOKEN)
        github.tamper = blank(TOKEN_NULLS[name], error)
        short = fetch(github, TOKEN, previous=good)
    assert (short.complete, bool(short.gaps), known(short)) == (complete, True, known(good))


@pytest.mark.parametrize("error", [None, "SERVICE_UNAVAILABLE"])
def test_lists_whose_entries_are_null_as_a_whole_keep_what_was_known(error):
    def tamper(body):
        for item in (found["item"] for found in body["data"].values()):
            pulls = [event["source"] for event in item.get("pulls", {"nodes": []})["nodes"]]
            for page in (page for one in (item, *pulls) for page in one.values() if isinstance(page, dict)):
                page.update({"nodes": None} if "pageInfo" in page else {})
        if error:
            body["errors"] = [{"type": error, "path": ["at0", "item", "links", "nodes"]}]

    with serve(busy(), live=False) as github:
        good = fetch(github, TOKEN)
        github.tamper = tamper
        short = fetch(github, TOKEN, previous=good)
    assert (short.complete, known(short)) == (False, known(good))


def test_a_sub_issue_that_the_token_may_no_longer_see_stays_with_its_pull_request():
    with serve({**busy(), "body": "", "sub_issues": [2]}, live=False) as github:
        good = fetch(github, TOKEN)
        github.tamper = blank(having(url=good.issues[0].url), "FORBIDDEN")
        short = fetch(github, TOKEN, previous=good)
    assert (bool(short.gaps), known(short)) == (True, known(good))


def test_a_tracker_that_is_null_for_no_reason_is_not_called_missing():
    with serve(busy(), live=False) as github:
        github.tamper = blank(named("item"))
        with pytest.raises(GitHubError, match="left parts out"):
            fetch(github, TOKEN)
    assert [request.body["variables"]["pulls"] for request in github.requests] == [25, 10, 4, 1]


def test_without_a_token_a_pull_request_never_passes_for_an_issue():
    with serve(busy(), live=False) as github:
        github.tamper = blank(named("pull_request"))
        with pytest.raises(GitHubError, match="cut short"):
            fetch(github, None)


def test_a_null_default_branch_does_not_hide_a_closing_keyword():
    with serve(tracker(pulls=[pull(10, commits=["Fixes #1"])]), live=False) as github:
        github.tamper = blank(named("defaultBranchRef"))
        thread = fetch(github, TOKEN)
    assert thread.pulls[0].closes == (thread.issue.ref,)


def test_a_null_that_passes_costs_one_smaller_request():
    with serve(busy(), live=False) as github:
        good = fetch(github, TOKEN)
        start_over(github)
        github.tamper = lambda body: len(github.requests) == 1 and blank(named("files"))(body)
        assert fetch(github, TOKEN) == good
    assert [request.body["variables"]["pulls"] for request in github.requests[:2]] == [25, 10]


@pytest.mark.parametrize(
    ("wanted", "error", "requests"),
    [
        (named("files"), None, 8),
        (named("files"), "SERVICE_UNAVAILABLE", 8),
        (having(path="src/part_33.py"), None, 14),  # small pages miss it, and so seem to help
    ],
)
def test_nulls_that_last_do_not_multiply_the_requests(wanted, error, requests):
    with serve(tracker(pulls=[pull(number) for number in range(10, 70)]), live=False) as github:
        github.tamper = blank(wanted, error)
        assert len(fetch(github, TOKEN).pulls) == 60
    assert len(github.requests) == requests


def test_a_long_list_that_breaks_off_keeps_its_known_entries():
    with serve(tracker(comments=[comment(id) for id in range(1, 103)]), live=False) as github:
        good = fetch(github, TOKEN)
        github.tamper = blank(lambda key, value: key == "item" and "title" not in value, "NOT_FOUND")
        short = fetch(github, TOKEN, previous=good)
    assert (short.complete, short.comments) == (False, good.comments)


def test_a_token_that_may_not_see_checks_or_commits_still_reads_the_rest():
    with serve(tracker(pulls=[pull(10, checks="SUCCESS")]), live=False) as github:
        github.tamper = blank(lambda key, value: key == "statusCheckRollup" or "commit" in value, "FORBIDDEN")
        thread = fetch(github, TOKEN)
    assert (thread.complete, thread.pulls[0].checks) == (True, None)
    assert ["from this token (No)" in gap for gap in thread.gaps] == [True]


@both_readers
@pytest.mark.parametrize(("state", "complete"), [("open", False), ("merged", True)])
@pytest.mark.parametrize(
    ("trouble", "words"),
    [({"no_diff": True}, "are missing from"), ({"files": list("abcdef")}, "lists only the first 5 files of")],
    ids=["no diff", "too many"],
)
def test_files_that_github_will_not_list_leave_doubt_while_it_is_open(
    token, state, complete, trouble, words, monkeypatch
):
    monkeypatch.setattr(limits, "FILES", 5)
    with serve(tracker(pulls=[pull(10, state, **trouble), pull(11)]), live=False) as github:
        thread = fetch(github, token, previous=fetch(github, token))
    assert (thread.complete, [one.complete for one in thread.pulls]) == (complete, [False, True])
    assert [f"{words} acme/widgets#10" in gap for gap in thread.gaps] == [True]


@pytest.mark.parametrize("changes", [{"files": None, "changedFiles": 0}, {"changedFiles": 2}])
def test_a_diff_that_is_quietly_left_out_or_cut_short_is_named(changes):
    with serve(tracker(pulls=[pull(10, "merged")]), live=False) as github:
        github.tamper = lambda body: body["data"]["at0"]["item"]["pulls"]["nodes"][0]["source"].update(
            changes
        )
        thread = fetch(github, TOKEN)
    assert (thread.gaps, len(github.requests)) == (
        ("Files or comments are missing from acme/widgets#10.",),
        1,
    )


def test_without_a_token_one_pull_requests_error_costs_only_that_pull_request():
    with serve(tracker(pulls=[pull(10), pull(11, comments=[comment(5)])]), live=False) as github:
        github.fault = lambda _index, _method, path: SERVER_ERROR if "11/files" in path else None
        first = fetch(github, None)
        assert (first.complete, [one.complete for one in first.pulls]) == (False, [True, False])
        assert (len(first.pulls[1].comments), "500" in first.gaps[0], len(github.requests)) == (1, True, 8)
        start_over(github)
        assert fetch(github, None, previous=first).complete
    assert len(github.requests) == 4


def test_without_a_token_an_outage_does_not_use_up_the_allowance():
    with serve(tracker(pulls=[pull(number) for number in range(10, 30)]), live=False) as github:
        github.fault = lambda index, *_: SERVER_ERROR if index >= 2 else None
        thread = fetch(github, None)
    assert (thread.complete, len(thread.pulls), len(github.requests)) == (False, 20, 11)
