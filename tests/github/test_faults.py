"""Every fault at every request: the result is right, or the error names the cause and the remedy."""

import socket
import time
from email.utils import formatdate
from itertools import cycle

import pytest
from msgspec.structs import replace

from collector.errors import GitHubError
from collector.github import limits, retry
from collector.github.graphql.queries import PAGE_SIZES
from tests.support.fetching import TOKEN, always_from, both_readers, fetch, once_at, start_over
from tests.support.standin import serve
from tests.support.standin.samples import comment, large, pull, tracker, varied

SECONDARY = {"message": "You have exceeded a secondary rate limit."}


def spent(seconds):
    return {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + seconds}


def errors(data=None, **error):
    return {"data": data, "errors": [error]}


# The fault, and what the message must say if it lasts.
PASSING = {
    "dropped": ("drop", "dropped.*Check the network"),
    "truncated": ("truncate", "dropped.*Check the network"),
    "cut JSON": ((200, {}, '{"data": {"at'), "cut short.*Check the network"),
    "HTML": ((200, {}, "<html>Sign in to this network</html>"), "not GitHub's JSON.*proxy"),
    "other JSON": ((200, {}, {"hello": "world"}), "not GitHub's JSON"),
    "empty": ((200, {}, ""), "not GitHub's JSON"),
    "202": ((202, {}, {}), "not GitHub's JSON"),
    "500": ((500, {}, {"message": "Server Error"}), "500.*Try again"),
    "502": ((502, {}, "<html>Unicorn!</html>"), "502.*Try again"),
}
LIMITED = {
    "secondary 403": ((403, {"Retry-After": 7}, SECONDARY), "secondary rate limit.*Try again in 7 s"),
    "bare 429": ((429, {}, ""), "secondary rate limit.*Try again in 60 s"),
}
GRAPHQL = {
    "error with 200": ((200, {}, errors(message="Something went wrong")), "Something went wrong.*Try again"),
    "partial data": (
        (200, {}, errors({"at": None, "at0": None}, type="INTERNAL", message="Oops", path=["at0"])),
        "Oops.*Try again",
    ),
    "secondary 200": ((200, {"Retry-After": 7}, errors(**SECONDARY)), "secondary rate limit"),
}


def cases(*, rest):
    """The readers share a connection, so a few faults are enough for the second."""
    with_token = [
        pytest.param(TOKEN, *c, id=f"graphql-{n}") for n, c in (PASSING | LIMITED | GRAPHQL).items()
    ]
    return with_token + [pytest.param(None, *PASSING[n], id=f"rest-{n}") for n in rest]


def small():
    """It takes two requests with a token, and five without."""
    return tracker(body="- [ ] #2", issues=[{"number": 2}], pulls=[pull(10, "merged")])


def each_request(github, token):
    """The right result, and the index of each request that it takes."""
    good = fetch(github, token)
    assert len(github.requests) >= 2
    return good, range(len(github.requests))


@both_readers
def test_a_fault_at_any_request_changes_nothing_if_it_passes(token, pauses):
    faults = cycle(fault for fault, _ in (PASSING | LIMITED).values())
    with serve(varied(), live=False) as github:
        good, indexes = each_request(github, token)
        start_over(github, lambda index, *_: None if index % 2 else next(faults))
        said = []
        assert fetch(github, token, progress=said.append) == good
    assert len(indexes) <= len(pauses) == sum(line.endswith(" s.") for line in said)


@pytest.mark.parametrize(("token", "fault", "words"), cases(rest=("dropped", "other JSON", "500")))
def test_a_fault_is_got_past_or_ends_in_a_clear_error(token, fault, words, pauses):
    with serve(small(), live=False, fault=once_at(1, fault)) as github:
        assert fetch(github, token).complete
        assert len(pauses) == 1
        start_over(github, always_from(1, fault))
        with pytest.raises(GitHubError, match=words):
            fetch(github, token)
    assert 3 <= len(github.requests) <= 6
    assert sum(pauses[1:]) <= 60


@pytest.mark.parametrize("fault", ["hang", "trickle"])
def test_a_server_that_never_finishes_gets_three_tries(fault, monkeypatch):
    monkeypatch.setenv("PARTOF_TIMEOUT", "0.1")
    said = []
    with (
        serve(tracker(), fault=always_from(0, fault)) as github,
        pytest.raises(GitHubError, match=r"timed out after 0.1 s.*PARTOF_TIMEOUT"),
    ):
        fetch(github, TOKEN, progress=said.append)
    assert sum("timed out" in line for line in said) == 2


def test_a_retry_is_announced_once_and_not_logged(caplog):
    said = []
    with serve(tracker(), fault=once_at(0, (502, {}, ""))) as github:
        fetch(github, TOKEN, progress=said.append)
    assert (said[1].partition(" ")[2], caplog.records) == ("answered 502. Asking for less in 0.5 s.", [])


@both_readers
def test_a_host_that_cannot_be_reached_fails_at_once(token, pauses):
    with socket.socket() as closed, serve(tracker()) as github:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(
            GitHubError, match=r"Could not reach 127.0.0.1:\d+ \(.*refused\)\. Check the network"
        ):
            fetch(github, token, api_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert sum(pauses) < 1


@pytest.mark.parametrize(
    ("status", "body"),
    [(200, errors(type="RATE_LIMIT")), (200, errors(type="RATE_LIMITED")), (403, {}), (429, {})],
)
def test_a_spent_hour_with_a_token_says_when_to_come_back(status, body, pauses):
    with (
        serve(small(), fault=once_at(1, (status, spent(1790), body))) as github,
        pytest.raises(GitHubError, match=r"hourly rate limit.*in 30 minutes \(\d\d:\d\d UTC\)"),
    ):
        fetch(github, TOKEN)
    assert pauses == []


@pytest.mark.parametrize("headers", [spent(3600), {"Retry-After": 3600}], ids=["hourly", "secondary"])
def test_a_rate_limit_without_a_token_keeps_what_was_read(headers, pauses):
    with serve(small(), live=False) as github:
        good, indexes = each_request(github, None)
        start_over(github, always_from(0, (403, headers, {})))
        with pytest.raises(GitHubError, match=r"rate limit.*Try again in"):
            fetch(github, None)
        for index in indexes[1:]:
            start_over(github, always_from(index, (403, headers, {})))
            part = fetch(github, None)
            assert (part.complete, part.issue) == (False, good.issue)
            start_over(github)
            assert fetch(github, None, previous=part) == good
            start_over(github, always_from(index, (403, headers, {})))
            assert replace(fetch(github, None, previous=good), complete=True, gaps=(), resume="") == good
    assert pauses == []


@pytest.mark.parametrize(
    ("fault", "least", "most"),
    [
        (lambda: (503, {"Retry-After": 12}, ""), 12, 12),
        (lambda: (429, {"Retry-After": formatdate(time.time() + 40, usegmt=True)}, ""), 30, 40),
        (lambda: (403, spent(20), {}), 10, 21),
        (lambda: (403, {}, SECONDARY), 60, 60),
        (lambda: (429, {"Retry-After": "nan"}, ""), 60, 60),
    ],
    ids=["seconds", "date", "the hour is nearly over", "no header", "nonsense"],
)
def test_a_short_wait_that_github_asks_for_is_obeyed(fault, least, most, pauses):
    with serve(tracker(), fault=once_at(0, fault())) as github:
        assert fetch(github, TOKEN).complete
    assert len(pauses) == 1
    assert least <= pauses[0] <= most


def test_the_waits_of_one_refresh_are_bounded(pauses):
    def every_other(index, *_):
        return None if index % 2 else (403, {"Retry-After": 80}, SECONDARY)

    with (
        serve(varied(), fault=every_other, live=False) as github,
        pytest.raises(GitHubError, match="secondary"),
    ):
        fetch(github, TOKEN)
    assert 0 < sum(pauses) <= retry.WAIT_PER_REFRESH


@pytest.mark.parametrize(
    ("refusal", "bearable"),
    [
        ((502, {}, errors(message="This may be the result of a timeout.")), PAGE_SIZES[-1]),
        ((503, {}, ""), PAGE_SIZES[1]),
        ((200, {}, ""), PAGE_SIZES[2]),
        ("truncate", PAGE_SIZES[1]),
        ((200, {}, errors(message="Something went wrong while executing your query.")), PAGE_SIZES[2]),
        ((200, {}, errors({"at0": None}, type="RESOURCE_LIMITS_EXCEEDED", path=["at0"])), PAGE_SIZES[1]),
    ],
    ids=["502", "503", "empty", "cut", "something wrong", "resources"],
)
def test_a_query_that_is_too_heavy_asks_for_less(refusal, bearable):
    with serve(large(3, as_issues=True), live=False) as github:
        good = fetch(github, TOKEN)
        start_over(
            github,
            lambda at, *_: refusal if github.requests[at].body["variables"]["page"] > bearable else None,
        )
        assert fetch(github, TOKEN) == good


def test_a_rate_limit_does_not_shrink_the_query():
    with serve(tracker(), fault=once_at(0, LIMITED["bare 429"][0])) as github:
        fetch(github, TOKEN)
    assert [request.body["variables"]["pulls"] for request in github.requests] == [25, 25]


def test_a_bad_token_is_named_and_not_tried_again():
    with (
        serve(tracker(), token="another") as github,
        pytest.raises(GitHubError, match=r"401.*token is wrong or has expired.*GITHUB_TOKEN"),
    ):
        fetch(github, TOKEN)
    assert len(github.requests) == 1


@pytest.mark.parametrize(
    "refusal",
    [
        (403, {}, {"message": "The owner has an IP allow list"}),
        (200, {}, errors(type="FORBIDDEN", message="The owner has an IP allow list")),
        (
            200,
            {},
            errors({"at0": None}, type="FORBIDDEN", message="The owner has an IP allow list", path=["at0"]),
        ),
    ],
    ids=["403", "no data", "null repository"],
)
def test_a_refused_token_is_set_aside_if_the_tracker_is_public(refusal):
    said = []
    with serve(small()) as github:
        github.fault = lambda index, *_: refusal if github.requests[index].token else None
        assert fetch(github, TOKEN, progress=said.append) == fetch(github, None)
        assert "has an IP allow list). Carrying on with no token" in said[1]
        github.scenario["hidden"] = True
        with pytest.raises(GitHubError, match=r"has an IP allow list.*single sign-on"):
            fetch(github, TOKEN)


@both_readers
def test_a_reply_past_the_size_limit_is_refused(token, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_BYTES", 100)
    with serve(tracker()) as github, pytest.raises(GitHubError, match="is larger than"):
        fetch(github, token)


@both_readers
def test_redirects_in_a_circle_end(token):
    with serve(tracker()) as github:
        github.fault = lambda index, *_: (301, {"Location": f"{github.url}/{index % 2}"}, "")
        with pytest.raises(GitHubError, match="redirects without end"):
            fetch(github, token)
    assert len(github.requests) == limits.REDIRECTS + 1


@both_readers
def test_paging_in_a_circle_ends(token):
    page = {"nodes": [], "pageInfo": {"hasNextPage": True, "endCursor": "again"}}
    with serve(tracker(comments=[comment(id) for id in range(101)])) as github:
        link = {"Link": f'<{github.url}/again>; rel="next"'}
        github.fault = always_from(
            1, (200, link, {"data": {"at0": {"item": {"comments": page}}}} if token else [])
        )
        with pytest.raises(GitHubError, match="repeats itself"):
            fetch(github, token)
    assert len(github.requests) == 3
