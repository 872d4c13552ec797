"""`partof apply`, against a real database and the stand-in."""

import re
import time
from contextlib import ExitStack
from itertools import pairwise

import pytest
from click.testing import CliRunner

from collector.cli import cli
from collector.github import retry, writer
from collector.records.definition import AutoClose
from collector.records.reading import STATUS_MARKER
from tests.support.boards import write_db
from tests.support.chores import WHEN, checked, comment_of, pull_of, scenario_of, serve_with_viewer

ALL = ("--boxes", "--lines", "--comment", "--labels", "--yes")
BODY = "Help!\r\n\r\n- cats\r\n  - [ ] done.py\r\n  - [x] undone.py\n  - [ ] rain_model.py\r\n"
TICKED = "Help!\r\n\r\n- cats\r\n  - [x] done.py\r\n  - [ ] undone.py\n  - [ ] rain_model.py\r\n"
CORRECTED = TICKED.replace("rain_model", "train_model") + "  - [ ] new.py\r\n"
VERDICTS = {
    "cats/done.py": "fixed",
    "cats/undone.py": "old",
    "cats/train_model.py": "old",
    "cats/new.py": "old",
}
ISSUE = "/repos/example/kit/issues/7"
FAULTS = {
    "dropped": "drop",
    "reply-lost": "drop-after",
    "truncated": "truncate",
    "502": (502, {}, "Bad gateway"),
    "html": (200, {}, "<html>Log in</html>"),
    "rate-limit": (403, {"Retry-After": "0"}, {"message": "You have exceeded a secondary rate limit"}),
}


class Tracker:
    """A tracker on the stand-in, with a database that was refreshed when it was made."""

    def __init__(self, github, db):
        self.github, self.db, self.scenario = github, db, github.scenario
        self.refresh()

    def refresh(self):
        options = checked(self.scenario, VERDICTS, auto_close=AutoClose(bypass_label="keep-open"))
        write_db(self.db, self.scenario, **options)

    def apply(self, *flags, token="secret-token", url=None):
        words = ["apply", *flags, "--db", str(self.db), "--api-url", url or self.github.url, "--as-of", WHEN]
        result = CliRunner().invoke(cli, words, env={"GITHUB_TOKEN": token}, catch_exceptions=False)
        assert "secret-token" not in result.output
        return result

    def once(self, method, ending, fault):
        """Meet the first such request with `fault`, which may be a function to call."""
        waiting = [fault]

        def inject(_index, verb, path):
            if waiting and verb == method and path.endswith(ending):
                return waiting.pop()() if callable(fault) else waiting.pop()
            return None

        self.github.fault = inject

    @property
    def actions(self):
        return [write["action"] for write in self.github.writes]

    @property
    def status_comments(self):
        return [one for one in self.scenario["comments"] if one["body"].startswith(STATUS_MARKER)]


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "PAUSE", 0)
    monkeypatch.setattr(retry, "FIRST_PAUSE", 0)
    with ExitStack() as stack:

        def start(body=BODY, **more):
            pulls = [pull_of(20, "cats/undone.py", labels=["python"])]
            scenario = scenario_of(body, files=VERDICTS, pulls=pulls, **{"viewer": "maint-a"} | more)
            return Tracker(stack.enter_context(serve_with_viewer(scenario)), tmp_path / "partof.db")

        yield start


@pytest.mark.parametrize("token", ["secret-token", None], ids=["token", "anonymous"])
def test_without_yes_it_previews_every_kind_and_writes_nothing(start, token):
    tracker = start()
    result = tracker.apply(token=token)
    assert (result.exit_code, tracker.actions) == (0, [])
    for line in (
        "+  - [x] done.py",
        "+  - [ ] new.py",
        f"+{STATUS_MARKER}",
        "+#20 by user-20: Port one script",
    ):
        assert line in result.stdout.splitlines()
    assert " ".join(ALL) in result.stderr


def test_yes_alone_is_a_mistake_that_names_the_flags(start):
    tracker = start()
    result = tracker.apply("--yes")
    assert (result.exit_code, tracker.github.requests) == (2, [])
    assert all(flag in result.stderr for flag in ALL)


@pytest.mark.parametrize(
    ("flag", "action", "body"),
    [
        ("--boxes", "edit", TICKED),
        ("--lines", "edit", BODY.replace("rain_model", "train_model") + "  - [ ] new.py\r\n"),
        ("--comment", "add_comment", BODY),
        ("--labels", "add_labels", BODY),
    ],
    ids=["boxes", "lines", "comment", "labels"],
)
def test_each_flag_makes_its_own_write_and_no_other(start, flag, action, body):
    tracker = start()
    assert tracker.apply(flag, "--yes").exit_code == 0
    assert (tracker.actions, tracker.scenario["body"]) == ([action], body)


@pytest.mark.parametrize("viewer", ["maint-a", "github-actions[bot]"])
@pytest.mark.parametrize("refresh", [False, True], ids=["at-once", "after-a-refresh"])
def test_a_second_run_does_nothing(start, refresh, viewer):
    tracker = start(viewer=viewer)
    tracker.apply(*ALL)
    assert tracker.scenario["body"] == CORRECTED
    assert tracker.scenario["pulls"][0]["labels"] == ["python", "keep-open"]
    assert not any(re.search(r"@\w", write.get("body", "")) for write in tracker.github.writes)
    if refresh:
        tracker.refresh()
    result = tracker.apply(*ALL)
    assert (result.exit_code, result.stdout) == (0, "")
    assert tracker.actions == ["edit", "add_labels", "add_comment"]


def test_posting_the_comment_does_not_revive_its_authors_stale_claim(start):
    claim = comment_of(1, "maint-a", "I'll take train_model.py", "MEMBER")
    tracker = start(comments=[claim | {"created_at": "2026-02-02T00:00:00Z"}])
    tracker.apply("--comment", "--yes")
    tracker.apply("--comment", "--yes")
    assert tracker.actions == ["add_comment"]
    assert "claimed by maint-a, but gone quiet" in tracker.status_comments[0]["body"]


def test_an_edit_since_the_refresh_is_kept_and_not_undone(start):
    tracker = start()
    edited = "News!\n\n" + BODY.replace("[ ] rain_model", "[x] train_model") + "  - [ ] `new.py` (mine)\n"
    tracker.scenario["body"] = edited
    tracker.apply("--boxes", "--lines", "--yes")
    assert tracker.scenario["body"] == edited.replace("[ ] done", "[x] done").replace(
        "[x] undone", "[ ] undone"
    )


def test_the_body_is_read_again_just_before_it_is_written(start):
    tracker = start()
    tracker.once("GET", ISSUE, lambda: tracker.scenario.update(body=f"News!\n\n{BODY}"))
    assert tracker.apply("--boxes", "--yes").exit_code == 0
    assert tracker.scenario["body"] == f"News!\n\n{TICKED}"
    assert [(one.method, one.path) for one in tracker.github.requests[-2:]] == [
        ("GET", ISSUE),
        ("PATCH", ISSUE),
    ]


def test_it_gives_up_on_a_body_that_never_holds_still(start):
    tracker = start()
    tracker.github.fault = lambda index, *_: tracker.scenario.update(body=f"Edit {index}\n\n{BODY}")
    result = tracker.apply("--boxes", "--yes")
    assert (result.exit_code, tracker.actions, "keeps editing" in result.stderr) == (3, [], True)


def test_a_list_continued_in_a_comment_is_edited_there(start):
    more = comment_of(5, "maint-a", "The list continues here:\r\n\r\n- [ ] cats/done.py", "MEMBER")
    tracker = start("- [ ] cats/undone.py", comments=[more])
    tracker.apply("--boxes", "--yes")
    assert tracker.actions == ["edit_comment"]
    assert tracker.scenario["comments"][0]["body"] == more["body"].replace("[ ]", "[x]")


@pytest.mark.parametrize(("spare", "status", "writes"), [(0, 0, 3), (-1, 2, 0)], ids=["fits", "one-over"])
def test_past_the_size_limit_nothing_at_all_is_written(start, spare, status, writes):
    tracker = start("é" * (65_536 - len(CORRECTED) - spare) + BODY)
    result = tracker.apply(*ALL)
    assert (result.exit_code, len(tracker.actions)) == (status, writes)
    assert ("65,537 characters" in result.stderr) == bool(status)


@pytest.mark.parametrize("viewer", ["maint-a", "github-actions[bot]", "an-app[bot]"])
def test_only_our_own_status_comment_is_edited(start, viewer):
    pasted = f"{STATUS_MARKER}\nOut of date."
    others = [comment_of(1, "user-a", pasted), comment_of(2, "maint-b", pasted, "MEMBER")]
    others += [comment_of(3, "other[bot]", pasted), comment_of(4, viewer, f"It starts with {pasted}")]
    tracker = start(viewer=viewer, comments=others)
    assert "maint-b also keeps a status comment" in tracker.apply("--comment", "--yes").stderr
    tracker.scenario["comments"].append(comment_of(59, "user-b", "I'll take train_model.py"))
    tracker.apply("--comment", "--yes")
    assert tracker.actions == ["add_comment", "edit_comment"]
    assert [one["body"] for one in tracker.scenario["comments"][:4]] == [one["body"] for one in others]
    assert "user-b" in tracker.status_comments[-1]["body"]


def test_a_workflow_finds_its_comment_even_if_graphql_will_not_name_it(start):
    bot = "github-actions[bot]"
    tracker = start(viewer=bot, comments=[comment_of(1, bot, f"{STATUS_MARKER}\nOut of date.")])
    refusal, requests = (200, {}, {"errors": [{"type": "FORBIDDEN"}]}), tracker.github.requests
    tracker.github.fault = lambda index, *_: refusal if "{ viewer {" in str(requests[index].body) else None
    tracker.apply("--comment", "--yes")
    assert tracker.actions == ["edit_comment"]


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
@pytest.mark.parametrize(
    ("method", "ending"), [("GET", "/user"), ("GET", ISSUE), ("PATCH", ISSUE), ("POST", "/labels")]
)
def test_one_fault_is_got_past(start, method, ending, fault):
    tracker = start()
    tracker.once(method, ending, fault)
    assert tracker.apply(*ALL).exit_code == 0
    assert (tracker.actions.count("edit"), tracker.scenario["body"]) == (1, CORRECTED)
    assert tracker.scenario["pulls"][0]["labels"] == ["python", "keep-open"]


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_never_doubles_the_comment(start, name):
    tracker = start()
    tracker.once("POST", "/comments", FAULTS[name])
    arrives = name in ("reply-lost", "truncated", "rate-limit")
    assert tracker.apply("--comment", "--yes").exit_code == (0 if arrives else 3)
    assert len(tracker.status_comments) == arrives
    assert tracker.apply("--comment", "--yes").exit_code == 0
    assert len(tracker.status_comments) == 1


def test_it_does_not_sleep_out_a_long_rate_limit(start):
    tracker = start()
    tracker.once("PATCH", ISSUE, (429, {"Retry-After": "1800"}, {"message": "Slow down"}))
    result = tracker.apply(*ALL)
    assert (result.exit_code, tracker.actions, "30 minutes" in result.stderr) == (3, [], True)


def test_writes_are_spaced(start, monkeypatch):
    tracker, times = start(), []
    monkeypatch.setattr(writer, "PAUSE", 0.2)

    def note(_index, method, path):
        if method != "GET" and path != "/graphql":
            times.append(time.monotonic())

    tracker.github.fault = note
    tracker.apply(*ALL)
    assert [later - earlier >= 0.2 for earlier, later in pairwise(times)] == [True, True]


def test_a_pull_request_that_merged_since_the_refresh_gets_no_label(start):
    tracker = start()
    tracker.scenario["pulls"][0].update(state="merged", closed_at=WHEN)
    assert (tracker.apply("--labels", "--yes").exit_code, tracker.actions) == (0, [])


def test_a_token_that_may_not_write_is_told_what_it_needs(start):
    result = start(can_write=False).apply(*ALL)
    assert (result.exit_code, "write access" in result.stderr, "fork" in result.stderr) == (3, True, True)


def test_writing_without_a_token_is_refused_before_any_request(start):
    tracker = start()
    result = tracker.apply(*ALL, token=None)
    assert (result.exit_code, tracker.github.requests, "GITHUB_TOKEN" in result.stderr) == (2, [], True)


def test_a_tracker_that_has_moved_is_not_written_to(start):
    tracker = start()
    tracker.scenario.update(number=8, transferred_from="example/kit#7")
    result = tracker.apply(*ALL)
    assert (result.exit_code, tracker.actions, "partof refresh" in result.stderr) == (3, [], True)


def test_without_github_a_preview_falls_back_on_the_refresh_and_a_write_fails(start):
    tracker, closed = start(), "http://127.0.0.1:9"
    preview = tracker.apply(url=closed)
    assert (preview.exit_code, "+  - [x] done.py" in preview.stdout) == (0, True)
    assert "as they stood at the last refresh" in preview.stderr
    assert tracker.apply(*ALL, url=closed).exit_code == 3


def test_the_diff_cannot_drive_a_terminal(start):
    tracker = start(BODY.replace("done.py\r\n", "done.py \x1b]0;title\x07\x9b2J\u202e\r\n"))
    output = tracker.apply().output
    assert "]0;title" in output
    assert not re.search("[\x00-\x09\x0b-\x1f\x9b\u202e]", output)
