"""The writer on its own. tests/chores/test_apply.py drives it through the command."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from collector.errors import GitHubError
from collector.github.writer import Writer
from collector.progress import silent
from collector.records.reading import STATUS_MARKER
from collector.records.thread import Ref
from tests.support.fetching import TOKEN, always_from
from tests.support.standin import serve
from tests.support.standin.samples import REPO, comment, tracker

STATUS = f"{STATUS_MARKER}\nTwo are left."


def put(github, text=STATUS):
    with Writer(Ref(REPO, 1), api_url=github.url, token=TOKEN, progress=silent) as writer:
        writer.put_status_comment(text)


def test_two_runs_that_post_at_once_end_with_one_status_comment():
    both_have_looked = threading.Barrier(2, timeout=30)

    def meet(_index, method, _path):
        if method == "POST":
            both_have_looked.wait()

    with serve(tracker(), fault=meet) as github, ThreadPoolExecutor(2) as pool:
        list(pool.map(put, [github] * 2))
    assert [write["action"] for write in github.writes] == ["add_comment", "add_comment", "delete_comment"]
    assert [one["body"] for one in github.scenario["comments"]] == [STATUS]


@pytest.mark.parametrize("text", [STATUS, None])
def test_only_its_own_later_status_comments_are_removed(text):
    old = f"{STATUS_MARKER}\nOld."
    comments = [comment(1, old, "ann"), comment(2, old, "me"), comment(3, "Hi", "me"), comment(4, old, "me")]
    with serve(tracker(comments=comments, viewer="me")) as github:
        put(github, text)
    assert [(one["id"], one["body"]) for one in github.scenario["comments"]] == [
        (1, old),
        (2, text or old),
        (3, "Hi"),
    ]


def test_a_second_comment_that_the_other_run_has_just_removed_is_no_failure():
    with serve(tracker(comments=[comment(id, STATUS, "me") for id in (1, 2)], viewer="me")) as github:

        def other_run(_index, method, _path):
            if method == "DELETE":
                github.scenario["comments"].pop()

        github.fault = other_run
        put(github, None)
    assert (github.requests[-1].method, github.requests[-1].status) == ("DELETE", 404)


@pytest.mark.parametrize(
    ("status", "body", "reason", "about_access"),
    [
        (403, {"message": "Unable to create comment because issue is locked."}, "issue is locked", False),
        (403, {"message": "Repository was archived so is read-only."}, "was archived", False),
        (
            422,
            {"message": "Validation Failed", "errors": [{"message": "Body is too long"}]},
            "too long",
            False,
        ),
        (422, {"errors": [{"field": "body", "code": "invalid"}]}, "body invalid", False),
        (403, {"message": "Resource not accessible by integration"}, "not accessible by integration", True),
    ],
)
def test_a_refused_write_gives_githubs_own_reason(status, body, reason, about_access):
    with (
        serve(tracker(), fault=always_from(2, (status, {}, body))) as github,
        pytest.raises(GitHubError, match=f"Could not post the status comment: .*{reason}") as caught,
    ):
        put(github)
    assert (len(github.requests), "write access" in str(caught.value)) == (3, about_access)
