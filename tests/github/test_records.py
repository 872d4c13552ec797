"""What the two readers make of a tracker."""

from datetime import datetime

import pytest

from collector.errors import GitHubError, InputError
from collector.github import limits
from collector.records.thread import Ref
from tests.support.fetching import TOKEN, both_readers, fetch, once_at
from tests.support.standin import serve
from tests.support.standin.samples import REPO, at, comment, large, pull, tracker, varied


def ref(number):
    return Ref(REPO, number)


def read(scenario, token, **options):
    with serve(scenario, limits={"anonymous": 5000}, live=False) as github:
        return fetch(github, token, **options)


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
    many = range(1000, 1102)
    busy = pull(
        10,
        files=[f"f{n}" for n in many],
        labels=[f"l{n}" for n in many],
        commits=["Tidy up"] * 101 + ["Fixes #1"],
        comments=[comment(n) for n in many],
        reviews=[{"id": n, "author": "ann", "state": "COMMENTED", "created_at": at(n)} for n in many],
    )
    numbers = range(20, 122 if token else 24)  # Without a token, references share the comments' list.
    others = [pull(n, "merged", body="See #2", links_to_tracker=n % 2 == 0) for n in numbers]
    scenario = tracker(body="- [ ] #2", issues=[{"number": 2}], pulls=[busy, *others])
    first, *rest = read(scenario, token).pulls
    assert [len(found) for found in (first.files, first.labels, first.comments, first.reviews)] == [102] * 4
    assert first.closes_by_commit == (ref(1),)
    assert [(p.number, ref(2) in p.mentions) for p in rest] == [(n, True) for n in numbers]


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
    own, other = read(
        tracker(pulls=[elsewhere, pull(10)], issues=[{"repo": "Other/Tools", "number": 7}]), token
    ).pulls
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
    thread = read(scenario, token)
    assert ([p.number for p in thread.pulls], thread.issues, thread.complete) == ([11], (), True)
    assert ["from this token (Resource protected" in gap for gap in thread.gaps] == [True] * bool(token)


@both_readers
def test_a_keyword_closes_nothing_from_another_base_branch(token):
    pulls = [
        pull(10, body="Fixes #1", commits=["Fixes #1"], base="release"),
        pull(11, "closed", body="Fixes #1"),
    ]
    assert [p.closes for p in read(tracker(pulls=pulls), token).pulls] == [(), (ref(1),)]


@both_readers
@pytest.mark.parametrize("state", ["open", "closed", "merged"])
def test_a_keyword_before_a_pull_request_or_nothing_closes_nothing(token, state):
    body = "Part of #1. Ports the fix #8, fixes #11, fixes #404 and closes #9"
    pulls = [pull(8, "merged", body="", links_to_tracker=False), pull(10, state, body=body), pull(11)]
    assert read(tracker(pulls=pulls, issues=[{"number": 9}]), token).pulls[0].closes == (ref(9),)


@both_readers
def test_a_keyword_in_a_commit_message_closes_the_tracker_but_makes_no_link(token):
    commits = ["Start", "Port it\n\nLike the fix #11. `Fixes #1`"]
    pulls = [pull(10, commits=commits), pull(11, body="Fixes #1", commits=commits), pull(12, body="Fixes #1")]
    one = (ref(1),)
    assert [
        (p.closes, p.closes_by_commit, p.linked_issues) for p in read(tracker(pulls=pulls), token).pulls
    ] == [
        (one, one, ()),
        (one, one, one),
        (one, (), one),
    ]


@both_readers
def test_a_keyword_in_the_title_closes_as_a_commit_message_does(token):
    (found,) = read(tracker(pulls=[pull(10, title="Fix #1 for one part", commits=["Port it"])]), token).pulls
    assert (found.closes, found.closes_by_commit, found.linked_issues) == ((ref(1),), (ref(1),), ())


def test_a_pull_request_that_closes_the_tracker_only_by_a_commit_is_found_with_a_token():
    unsaid = {"body": "", "links_to_tracker": False}
    pulls = [
        pull(10, commits=["Port it\n\nFixes #1"], **unsaid),
        pull(11, commits=["See #1"], **unsaid),
        pull(12, commits=[f"Fixes {REPO}#1"], repo="bob/widgets", **unsaid),
    ]
    (found,) = read(tracker(pulls=pulls), TOKEN).pulls
    assert (found.number, found.mentions, found.closes_only_by_commit) == (10, (ref(1),), (ref(1),))


def test_a_pull_request_linked_only_in_the_sidebar_is_found_with_a_token():
    unsaid = {"body": "", "links_to_tracker": False}
    pulls = [pull(10, closes=[1], mentioned_at=at(70), **unsaid), pull(11, "merged", closes=[2], **unsaid)]
    with serve(tracker(pulls=pulls, issues=[{"number": 2}], sub_issues=[2])) as github:
        thread = fetch(github, TOKEN)
        assert [(p.mentions, p.closes, p.linked_by_hand) for p in thread.pulls] == [
            ((ref(n),),) * 3 for n in (1, 2)
        ]
        assert thread.pulls[0].mentioned_at == datetime.fromisoformat(at(70))

        without = fetch(github, None, previous=thread)
        assert (without.pulls, without.complete) == (thread.pulls, True)
        assert "Development sidebar" in without.gaps[-1]

        # Unlinked again: the events stay.
        github.tamper = lambda body: body["data"]["at0"]["item"].get("closers", {}).update(nodes=[])
        assert [p.number for p in fetch(github, TOKEN, previous=thread).pulls] == []


@pytest.mark.parametrize(("state", "complete"), [("open", False), ("closed", True)])
def test_without_a_token_a_sidebar_link_that_must_be_unseen_leaves_an_open_issue_in_doubt(state, complete):
    unseen = pull(10, body="", links_to_tracker=False, closes=[2])
    thread = read(tracker(pulls=[unseen], issues=[{"number": 2, "state": state}], sub_issues=[2]), None)
    assert (thread.complete, thread.pulls) == (complete, ())
    assert ["sidebar of acme/widgets#2" in gap for gap in thread.gaps] == [True]


def test_an_edit_of_the_description_or_its_authors_new_title_has_its_time():
    pulls = [
        pull(10, "merged", edited_at=at(900)),
        pull(11, "merged", edited_at=at(12), renamings=[{"by": "bob", "at": at(900)}]),
        pull(12, "merged", renamings=[{"by": "bob", "at": at(900)}, {"by": "maint", "at": at(901)}]),
    ]
    late = datetime.fromisoformat(at(900))
    assert [one.edited_at for one in read(tracker(pulls=pulls), TOKEN).pulls] == [late, late, None]


def test_without_a_token_new_words_on_a_merged_pull_request_are_noticed_and_remembered():
    with serve(tracker(pulls=[pull(10, "merged"), pull(11, "merged")])) as github:
        thread, (renamed, _) = fetch(github, None), github.scenario["pulls"]
        renamed["title"] = "Port every part"
        for label in ("one", "two"):
            for one in github.scenario["pulls"]:
                one["labels"] = [label]
            thread = fetch(github, None, previous=thread)
            assert [bool(one.edited_at and one.edited_at > one.closed_at) for one in thread.pulls] == [
                True,
                False,
            ]


@both_readers
def test_a_keyword_added_after_the_merge_is_late_though_the_first_mention_was_not(token):
    pulls = [pull(10, "merged"), pull(11, "merged")]
    with serve(tracker(pulls=pulls, issues=[{"number": 2, "created_at": at(2)}], sub_issues=[2])) as github:
        github.scenario["pulls"][0]["body"] += ". Closes #2"
        github.scenario["pulls"][1]["comments"].append(comment(500, "The rest is in #2"))
        assert [one.mentioned_at > one.closed_at for one in fetch(github, token).pulls] == [True, False]


@both_readers
def test_a_closing_commit_proves_a_landing_only_if_the_author_could_not_have_made_it_alone(token):
    pulls = [
        pull(10, "closed", landed=True, closed_by="maint"),
        pull(11, "closed", landed=True, closed_by="bob", association="COLLABORATOR"),
        pull(12, "closed", landed=True, closed_by="bob"),
        pull(13, "closed", landed="bob/widgets", closed_by="maint"),
        pull(14, "closed", closed_by="maint"),
    ]
    found = read(tracker(pulls=pulls), token).pulls
    assert [p.landed for p in found] == [True, True, False, False, False]
    assert [p.closed_by for p in found] == [one["closed_by"] for one in pulls]


@both_readers
def test_a_closed_or_locked_issue_says_when_why_and_by_whom(token):
    closed = {"state": "closed", "closed_at": at(50), "closed_by": "ann"}
    issues = [
        {"number": 2, **closed, "state_reason": "not_planned"},
        {"number": 3, "state_reason": "reopened"},
    ]
    thread = read(tracker(issues=issues, sub_issues=[2, 3], locked=True, **closed), token)
    when = datetime.fromisoformat(at(50))
    assert [(i.locked, i.closed_at, i.closed_by, i.state_reason) for i in (thread.issue, *thread.issues)] == [
        (True, when, "ann", "completed"),
        (False, when, "ann", "not_planned"),
        (False, None, None, None),
    ]


@both_readers
def test_who_merged_or_can_push_in_the_trackers_repository_is_known(token):
    reviews = [
        {"author": "cy", "state": "APPROVED", "can_push": True},
        {"author": "ann", "state": "APPROVED"},
    ]
    pulls = [
        pull(10, "merged", merged_by="di", reviews=reviews),
        pull(11, "merged", repo="bob/widgets", merged_by="bob", reviews=[{**reviews[1], "can_push": True}]),
    ]
    assert read(tracker(pulls=pulls), token).pushers == (("cy", "di") if token else ("di",))


@both_readers
def test_the_default_branch_is_known(token):
    assert read(tracker(pulls=[pull(10)], default_branch="trunk"), token).default_branch == "trunk"


def test_checks_and_conflicts_are_fresh_with_a_token_and_unknown_without():
    states = [("SUCCESS", False), ("ERROR", True), ("PENDING", None), (None, None)]
    pulls = [pull(10 + n, checks=checks, conflicts=conflicts) for n, (checks, conflicts) in enumerate(states)]
    with serve(tracker(pulls=pulls), live=False) as github:
        first = fetch(github, TOKEN)
        found = [(p.checks, p.conflicts) for p in first.pulls]
        assert found == [("passing", False), ("failing", True), ("pending", None), (None, None)]
        github.scenario["pulls"][2]["checks"] = "FAILURE"
        finished = fetch(github, TOKEN, previous=first).pulls[2]
        assert (finished.checks, finished.updated_at) == ("failing", first.pulls[2].updated_at)
        assert len(github.requests) == 2
        assert {(p.checks, p.conflicts) for p in fetch(github, None, previous=first).pulls} == {(None, None)}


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
    with serve(varied(comments=3), live=False) as github:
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
        serve(large(21, as_issues=limit == "LINKED"), live=False) as github,
        pytest.raises(InputError, match="at most 20"),
    ):
        fetch(github, token)
    assert len(github.requests) <= most_requests
