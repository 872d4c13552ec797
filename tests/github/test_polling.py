"""What a refresh costs, and that saving requests never changes the result."""

import random
import subprocess
import sys

import pytest
from msgspec.structs import replace

from tests.support import scenarios
from tests.support.fetching import TOKEN, fetch, start_over, tokenless
from tests.support.standin import serve
from tests.support.standin.samples import comment, large, pull, tracker, varied

PLENTY = {"anonymous": 5000}


def test_both_readers_fill_the_same_records_for_diffusers_within_their_requests():
    scenario = scenarios.load("diffusers-8384")
    with serve(scenario, live=False) as github:

        def read(token, requests, previous=None):
            start_over(github)
            thread = fetch(github, token, previous=previous)
            assert len(github.requests) == requests
            return thread

        thread = read(TOKEN, 1)
        assert read(TOKEN, 1, thread) == thread
        assert read(None, 28) == read(None, 2, thread) == tokenless(thread)
    given = scenarios.thread_of(scenario)
    assert [c.body for c in thread.comments] == [c.body for c in given.comments]
    assert [(p.ref, p.state, p.files) for p in thread.pulls] == [
        (p.ref, p.state, p.files) for p in given.pulls
    ]


def test_500_pull_requests_take_at_most_40_requests():
    """Each is for an issue of its own, which takes more requests than a list of files does."""
    with serve(large(500, as_issues=True), live=False) as github:
        thread = fetch(github, TOKEN)
    assert (len(thread.comments), len(thread.pulls), len(thread.issues)) == (2000, 500, 500)
    assert len(github.requests) <= 40
    assert max(request.body["query"].count("...pull ") for request in github.requests) == 25


def test_only_a_pull_request_that_changed_is_read_again():
    with serve(tracker(pulls=[pull(10), pull(11)])) as github:
        first = fetch(github, None)
        github.scenario["pulls"][1]["files"] = ["pushed.py"]
        start_over(github)
        assert fetch(github, None, previous=first).pulls[1].files == ("pushed.py",)
    assert {r.path.split("/")[5] for r in github.requests} == {"1", "11"}


def test_what_the_first_release_read_of_an_open_pull_request_is_read_again():
    with serve(tracker(pulls=[pull(10, commits=["Fixes #1"])]), live=False) as github:
        whole = fetch(github, None)
        old = replace(whole.pulls[0], mentioned_at=None, closes=(), closes_by_commit=())
        assert fetch(github, None, previous=replace(whole, pulls=(old,))) == whole


def change_something(scenario, chance, ids):
    some = chance.choice(scenario["pulls"])
    comments = chance.choice([scenario["comments"], some["comments"]])
    match chance.randrange(12):
        case 0:
            comments.append(comment(next(ids)))
        case 1 if comments:
            chance.choice(comments)["body"] = f"Edited {next(ids)}"
        case 2 if comments:
            comments.remove(chance.choice(comments))
        case 3:
            some["state"] = "merged"
        case 4 if some["state"] != "merged":
            some["state"] = "closed" if some["state"] == "open" else "open"
        case 5:
            some["labels"] = chance.sample(["bug", "stale", "no-issue-needed"], chance.randrange(3))
        case 6:
            some.update(head_sha=f"{next(ids):040x}", files=[f"src/pushed_{next(ids)}.py"])
        case 7:
            some["body"] = chance.choice(["Fixes #1", "Part of #1", "The fix #13", ""])
        case 8:
            some["base"] = chance.choice(["main", "release"])
        case 9:
            some["reviews"].append({"id": next(ids), "author": "maint", "state": "CHANGES_REQUESTED"})
        case 10:
            scenario["pulls"].append(pull(next(ids), body="For #2", links_to_tracker=chance.random() < 0.5))
        case 11:
            some["commits"] = [chance.choice(["Fixes #1", "Tidy up"])]
        case _:
            scenario["body"] = chance.choice(["- [ ] #2", "- [ ] the docs, in #13", "- [ ] a.py"])
            scenario["sub_issues"] = chance.choice([[], [2]])


def test_an_incremental_refresh_ends_equal_to_a_cold_one():
    chance, ids = random.Random(0), iter(range(1000, 9999))
    with serve(varied(comments=3), limits=PLENTY) as github:
        thread = fetch(github, None)
        for _ in range(6):
            for _ in range(chance.randint(3, 8)):
                change_something(github.scenario, chance, ids)
            with_token = fetch(github, TOKEN, previous=thread)
            thread = fetch(github, None, previous=chance.choice([thread, thread, with_token]))
            assert tokenless(thread) == tokenless(with_token)


def hourly_runs(github, previous=None, most=40):
    """Each run's thread, up to the first complete one."""
    for _ in range(most):
        start_over(github)
        previous = fetch(github, None, previous=previous)
        yield previous
        if previous.complete:
            return
    pytest.fail(f"still incomplete after {most} runs")


def test_a_tracker_too_large_for_one_hour_finishes_in_the_next():
    said = []
    with serve(large(10), limits={"anonymous": 12}) as github:
        first = fetch(github, None, progress=said.append)
        assert [request.status for request in github.requests] == [200] * 12
        assert (first.complete, len(first.comments), len(first.pulls)) == (False, 40, 10)
        assert all(p.complete for p in first.pulls if p.state == "open")
        assert not all(p.complete for p in first.pulls)
        assert "hourly rate limit is used up" in first.gaps[0]
        assert "GITHUB_TOKEN" in said[-1]

        del github.scenario["comments"][3]
        assert list(hourly_runs(github, first)) == [tokenless(fetch(github, TOKEN))]


@pytest.mark.parametrize(
    ("scenario", "allowance"),
    [
        (tracker(comments=[comment(id) for id in range(1, 220)], pulls=[pull(800)]), 2),
        (tracker(pulls=[pull(10, files=[f"f{n}" for n in range(320)])]), 2),
        (varied(), 4),
    ],
    ids=["long timeline", "long pull request", "everything"],
)
def test_every_run_makes_progress_whatever_passes_the_allowance(scenario, allowance):
    with serve(scenario, limits={"anonymous": allowance}, live=False) as github:
        *earlier, last = hourly_runs(github)
        assert earlier
        assert last == tokenless(fetch(github, TOKEN))


def test_a_deletion_between_two_hours_loses_no_other_comment():
    with serve(tracker(comments=[comment(id) for id in range(1, 450)]), limits={"anonymous": 4}) as github:
        first = fetch(github, None)
        del github.scenario["comments"][0]
        *_, last = hourly_runs(github, first)
    assert {c.id for c in last.comments} >= set(range(2, 450))


def test_stored_data_stays_until_a_reading_is_complete():
    with serve(varied(comments=3), live=False) as github:
        whole = fetch(github, None)
        github.limits["anonymous"] = 2
        for thread in hourly_runs(github, whole):
            assert replace(thread, complete=True, gaps=(), resume="") == whole


@pytest.mark.parametrize("resume", ["{", '{"version": 99}'])
def test_notes_that_cannot_be_read_are_passed_over(resume):
    with serve(varied(comments=3), live=False) as github:
        whole = fetch(github, None)
        assert fetch(github, None, previous=replace(whole, complete=False, resume=resume)) == whole


def test_reading_does_not_wait_for_pygithub_to_load():
    program = "import sys, collector.github.graphql, collector.github.rest; sys.exit('github' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
