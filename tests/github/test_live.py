"""The one test that reads the real GitHub, and its rehearsal against the stand-in. It writes nothing.

PARTOF_LIVE_API_URL=https://api.github.com PARTOF_LIVE_TOKEN=$(gh auth token) pytest -m live
"""

import os
from functools import partial

import pytest

from collector.github import fetch_thread
from collector.reading import linked_refs
from collector.records.definition import Definition
from collector.records.thread import Ref
from tests.support import scenarios
from tests.support.fetching import TOKEN
from tests.support.standin import serve

TRACKER = Ref("huggingface/diffusers", 8384)
# Read now, since every test starts with these variables removed. There is no default host.
API_URL, LIVE_TOKEN = os.environ.get("PARTOF_LIVE_API_URL"), os.environ.get("PARTOF_LIVE_TOKEN")


@pytest.fixture
def pauses():
    """The real GitHub gets its real pauses."""


def facts(thread, detailed, unsaid):
    """What must not depend on the token. Associations do, and so do links made by hand or by a commit."""

    def said(posts):
        return [(post.id, post.author, post.body, post.created_at) for post in posts]

    issue = thread.issue
    found = {"issue": (issue.title, issue.body, issue.state, issue.locked), "comments": said(thread.comments)}
    for pull in thread.pulls:
        if pull.ref in unsaid:
            continue
        found[pull.ref] = (pull.title, pull.author, pull.state, pull.draft, pull.labels, pull.mentioned_at)
        if pull.ref in detailed:
            verdicts = [(r.id, r.state) for r in pull.reviews if r.state != "COMMENTED"]
            closes = TRACKER in pull.closes
            found[pull.ref, "details"] = (sorted(pull.files), said(pull.comments), verdicts, closes)
    return found


def read_both_ways(api_url, token):
    linked = partial(linked_refs, definition=Definition())
    fetch = partial(fetch_thread, TRACKER, api_url=api_url, previous=None, linked=linked, progress=print)
    with_token = fetch(token=token)
    assert with_token.complete, with_token.gaps
    assert all(pull.head_sha for pull in with_token.pulls), "the token was refused"
    assert len(with_token.pulls) >= 17, "too few pull requests"
    without = fetch(token=None)
    # A runner shares its hour's allowance with others, so some details may be unread.
    detailed = {pull.ref for pull in without.pulls if pull.complete}
    assert detailed, without.gaps
    unsaid = {pull.ref for pull in with_token.pulls if pull.linked_by_hand or pull.closes_only_by_commit}
    ours, theirs = (facts(thread, detailed, unsaid) for thread in (with_token, without))
    assert ours == theirs, "the readings differ"


@pytest.mark.live
def test_the_real_tracker_reads_the_same_with_a_token_and_without():
    assert API_URL, "set PARTOF_LIVE_API_URL"
    assert LIVE_TOKEN, "set PARTOF_LIVE_TOKEN"
    read_both_ways(API_URL, LIVE_TOKEN)


def test_the_live_test_passes_on_the_stand_in_and_writes_nothing():
    with serve(scenarios.load("diffusers-8384"), live=False) as github:
        read_both_ways(github.url, TOKEN)
    assert {r.method for r in github.requests if r.path != "/graphql"} == {"GET"}


def test_the_live_test_fails_on_too_few_pull_requests():
    scenario = scenarios.load("diffusers-8384")
    with (
        serve({**scenario, "pulls": scenario["pulls"][:-1]}, live=False) as github,
        pytest.raises(AssertionError, match="too few"),
    ):
        read_both_ways(github.url, TOKEN)


def test_the_live_test_fails_if_the_readings_differ():
    with serve(scenarios.load("diffusers-8384"), live=False) as github:
        github.fault = lambda _index, _method, path: (200, {}, []) if "14546/files" in path else None
        with pytest.raises(AssertionError, match="differ"):
            read_both_ways(github.url, TOKEN)
