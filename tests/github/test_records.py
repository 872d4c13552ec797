"""What the two readers make of a tracker."""

import pytest

from collector.errors import GitHubError, InputError
from collector.github import limits
from collector.records.thread import Ref
from tests.support import scenarios
from tests.support.fetching import TOKEN, both_readers, fetch, once_at, without_heads
from tests.support.standin import serve
from tests.support.standin.samples import REPO, at, comment, large, pull, tracker, varied


def ref(number):
    return Ref(REPO, number)


def read(scenario, token, **options):
    with serve(scenario, limits={"anonymous": 5000}) as github:
        return fetch(github, token, **options)


@pytest.mark.parametrize("name", scenarios.names())
def test_both_readers_fill_the_same_records(name):
    scenario = scenarios.load(name)
    thread = read(scenario, TOKEN)
    assert without_heads(thread) == read(scenario, None)
    assert [c.body for c in thread.comments] == [c.body for c in scenarios.thread_of(scenario).comments]
    assert [(p.ref, p.state, p.files) for p in thread.pulls] == [
        (p.ref, p.state, p.files) for p in scenarios.thread_of(scenario).pulls
    ]


@both_readers
def test_a_tracker_is_read_with_all_that_it_links_to(token):
    said = []
    thread = read(varied(), token, progress=said.append)
    opened, landed, on_sub_issue, on_line = thread.pulls

    assert thread.clone_url == "https://github.com/acme/widgets.git"
    assert (thread.complete, thread.resume, len(thread.comments)) == (True, "", 105)
    assert thread.sub_issues == (ref(2),)
    assert [(issue.title, issue.assignees) for issue in thread.issues] == [("Port the parser", ("bob", "cy"))]
    assert (opened.closes, opened.mentions, opened.closed_by) == ((ref(1),), (ref(1),), None)
    assert [(r.id, r.state, r.association) for r in opened.reviews] == [(2**33, "APPROVED", "MEMBER")]
    assert (opened.head_sha is None) == (token is None)
    assert (landed.state, landed.landed, landed.closed_by) == ("closed", True, "lander[bot]")
    assert (landed.closed_at.isoformat(), [c.id for c in landed.comments]) == (
        "2026-01-01T01:11:00+00:00",
        [21],
    )
    assert (on_sub_issue.mentions, on_sub_issue.closes) == ((ref(2),), (ref(2),))
    assert (on_line.mentions, len(on_line.files)) == ((), 101)
    assert any("Skipped acme/widgets#404" in line for line in said)


@both_readers
def test_every_list_is_read_to_its_end(token):
    many = range(1000, 1230)
    busy = pull(
        10,
        files=[f"f{n}" for n in many],
        labels=[f"l{n}" for n in many],
        comments=[comment(n) for n in many],
        reviews=[{"id": n, "author": "ann", "state": "COMMENTED", "created_at": at(n)} for n in many],
    )
    others = [pull(n, "merged", body="See #2", links_to_tracker=n % 2 == 0) for n in range(20, 140)]
    scenario = tracker(body="- [ ] #2", issues=[{"number": 2}], pulls=[busy, *others])
    first, *rest = read(scenario, token).pulls
    assert [len(found) for found in (first.files, first.labels, first.comments, first.reviews)] == [230] * 4
    assert [(p.number, ref(2) in p.mentions) for p in rest] == [(n, True) for n in range(20, 140)]


@both_readers
def test_sub_issues_keep_the_trackers_order(token):
    thread = read(tracker(issues=[{"number": 2}, {"number": 3, "state": "closed"}], sub_issues=[3, 2]), token)
    assert thread.sub_issues == (ref(3), ref(2))
    assert [issue.state for issue in thread.issues] == ["open", "closed"]


@both_readers
def test_a_merged_pull_request_has_no_discussion(token):
    [merged] = read(tracker(pulls=[pull(10, "merged", comments=[comment(5)])]), token).pulls
    assert (merged.state, merged.comments, merged.closed_by, merged.landed) == ("merged", (), None, False)


@both_readers
def test_the_same_number_in_another_repository_is_another_pull_request(token):
    elsewhere = pull(10, repo="Other/Tools", body="Fixes #7, fixes acme/widgets#1", files=["tool.py"])
    own, other = read(tracker(pulls=[elsewhere, pull(10)]), token).pulls
    assert (own.repo, own.files) == (REPO, ("src/part_10.py",))
    assert (other.repo, other.files, other.closes) == (
        "Other/Tools",
        ("tool.py",),
        (ref(1), Ref("other/tools", 7)),
    )


@both_readers
def test_deleted_accounts_bots_and_hidden_comments_have_one_spelling(token):
    comments = [comment(1, author=None), comment(2, author="github-actions[bot]", minimized=True)]
    pending = {"author": "ann", "state": "PENDING"}
    closed = pull(10, "closed", author=None, closed_by=None, body=None, reviews=[pending])
    thread = read(tracker(author=None, comments=comments, pulls=[closed]), token)
    assert thread.issue.author == "ghost"
    assert [(c.author, c.minimized) for c in thread.comments] == [
        ("ghost", False),
        ("github-actions[bot]", True),
    ]
    assert [(p.author, p.closed_by, p.body, p.reviews) for p in thread.pulls] == [("ghost", "ghost", "", ())]


@both_readers
def test_half_a_surrogate_pair_does_not_stop_the_reading(token):
    thread = read(tracker(comments=[comment(1, "a \ud83d b 😀")]), token)
    assert thread.comments[0].body == "a ? b 😀"


@both_readers
def test_private_references_are_left_out(token):
    scenario = tracker(
        body="- [ ] #2", issues=[{"number": 2, "hidden": True}], pulls=[pull(10, hidden=True), pull(11)]
    )
    said = []
    thread = read(scenario, token, progress=said.append)
    assert ([p.number for p in thread.pulls], thread.issues) == ([11], ())
    assert any("hidden from this token" in line for line in said) == bool(token)


@both_readers
def test_a_keyword_closes_nothing_from_another_base_branch(token):
    pulls = [pull(10, body="Fixes #1", base="release"), pull(11, "closed", body="Fixes #1")]
    assert [p.closes for p in read(tracker(pulls=pulls), token).pulls] == [(), (ref(1),)]


def test_a_token_also_sees_a_closing_link_made_by_hand():
    assert read(tracker(pulls=[pull(10, closes=[1])]), TOKEN).pulls[0].closes == (ref(1),)


@both_readers
def test_a_diff_that_github_cannot_make_is_asked_for_again_next_time(token):
    with serve(tracker(pulls=[pull(10, no_diff=True), pull(11)])) as github:
        said = []
        first = fetch(github, token, progress=said.append)
        github.scenario["pulls"][0]["no_diff"] = False
        second = fetch(github, token, previous=first)
    assert [p.complete for p in first.pulls] == [False, True]
    assert any("acme/widgets#10; the next refresh asks again" in line for line in said)
    assert (second.pulls[0].complete, second.pulls[0].files) == (True, ("src/part_10.py",))


@both_readers
@pytest.mark.parametrize(
    ("key", "value", "asked"),
    [
        ("renamed_from", "old/name", Ref("old/name", 1)),
        ("transferred_from", "old/home#77", Ref("old/home", 77)),
    ],
)
def test_an_issue_that_moved_is_followed(token, key, value, asked):
    said = []
    thread = read(tracker(pulls=[pull(10)], **{key: value}), token, ref=asked, progress=said.append)
    assert thread == read(tracker(pulls=[pull(10)]), token)
    assert f"{asked} has moved to acme/widgets#1." in said


@both_readers
@pytest.mark.parametrize(
    ("changes", "asked", "error", "words"),
    [
        ({}, ref(999), GitHubError, "not found.*Check the name and the number; if it is private"),
        ({"hidden": True}, ref(1), GitHubError, "if it is private"),
        ({"deleted": True}, ref(1), GitHubError, "was deleted"),
        ({}, ref(10), InputError, "is a pull request, not an issue"),
        ({}, ref(2**31), InputError, "cannot be a GitHub issue"),
        ({}, Ref("../user", 1), InputError, "cannot be a GitHub issue"),
    ],
    ids=["missing", "private", "deleted", "pull request", "huge number", "path"],
)
def test_a_wrong_issue_is_named_as_such(token, changes, asked, error, words, pauses):
    with pytest.raises(error, match=words):
        read(tracker(pulls=[pull(10)], **changes), token, ref=asked)
    assert pauses == []


@both_readers
def test_an_enterprise_server_is_asked_under_its_own_paths(token):
    with serve(varied()) as github:
        assert len(fetch(github, token, api_url=github.url + "/api/v3/").pulls) == 4
    assert all(r.path.startswith("/api/graphql" if token else "/api/v3/repos/") for r in github.requests)


def test_a_server_without_sub_issues_is_asked_without_them():
    refusal = (200, {}, {"errors": [{"message": "Field 'subIssues' doesn't exist on type 'Issue'"}]})
    with serve(tracker(pulls=[pull(10)]), fault=once_at(0, refusal)) as github:
        assert len(fetch(github, TOKEN).pulls) == 1
    assert ["subIssues" in r.body["query"] for r in github.requests] == [True, False]


@both_readers
@pytest.mark.parametrize(("limit", "most_requests"), [("COMMENTS", 1), ("REFERENCES", 3), ("LINKED", 3)])
def test_a_tracker_past_a_size_limit_is_refused_early(token, limit, most_requests, monkeypatch):
    monkeypatch.setattr(limits, limit, 20)
    with (
        serve(large(30, as_issues=limit == "LINKED")) as github,
        pytest.raises(InputError, match="at most 20"),
    ):
        fetch(github, token)
    assert len(github.requests) <= most_requests
