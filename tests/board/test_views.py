"""Every view tells the same story: the commands, their JSON, the report and the status comment."""

import json
import re
import tomllib

import pytest
from click.testing import CliRunner
from msgspec.structs import replace
from rich.cells import cell_len

from collector.chores.status_comment import status_comment
from collector.cli import cli
from collector.records.code import Finding, HistoryPoint, Match, Verdict
from collector.records.reading import Caution, Unplaced
from collector.reports import badge, report
from tests.support.boards import altered, board_of, code_of
from tests.support.histories import ALPHA, BETA, comment, on, pull, tracker


@pytest.fixture
def run(monkeypatch):
    """Runs a command on a board, with no database."""

    def run(board, words, status=0):
        monkeypatch.setattr("collector.usecases.loading.load_board", lambda *_, **__: board)
        monkeypatch.setattr("collector.usecases.loading.load_boards", lambda *_, **__: [board])
        result = CliRunner().invoke(cli, words.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    return run


def checked(verdicts, *events, code=None, **options):
    scenario = tracker(*events, **options)
    return board_of(scenario, code=code_of(scenario, verdicts, **code or {}))


@pytest.mark.parametrize(("issue", "word"), [({"state": "closed"}, "closed"), ({"locked": True}, "locked")])
def test_a_closed_or_locked_tracker_is_said_everywhere_and_invites_no_claim(issue, word, run):
    board = altered(board_of(tracker(pull(1, "user-a"))), issue=issue)
    commands = ["status", "next", "triage", "changes", "review 20"]
    for text in (*(run(board, words) for words in commands), report(board), status_comment(board)):
        assert re.search(f"The tracker (was|is) {word}", text)
        assert not re.search("like to take|Free to take|1 free", text)
    assert all(word in run(board, f"{words} --json")["notice"] for words in commands)
    assert run(board, "next --json")["items"] == []
    assert run(board, "status --json")["items"][1]["standing"] == "on_hold"
    assert run(board, "status --csv").endswith(",on_hold\n")
    assert run(board, "triage --json")["actions"][0]["kind"] == f"tracker_{word}"
    assert all(word in text for text in (run(board, "trackers"), run(board, "status --csv"), badge(board)))


def test_a_hint_is_shown_with_its_source_and_makes_the_item_ask_first(run):
    board, url = board_of(tracker()), "https://github.com/example/project/issues/7#issuecomment-5"
    hint = Caution(item=board.rows[0].item.key, login="user-a", at=on(9), url=url, text="Hm", comment_id=5)
    board = altered(board, reading={"cautions": (hint,)})
    for text in (run(board, "status"), run(board, "next"), report(board), status_comment(board)):
        assert "user-a may have taken it" in text
        assert url in text
    assert all("“Hm”" in run(board, words) for words in ("status", "next", "triage"))
    assert [item["ask_first"] for item in run(board, "status --json")["items"]] == [True, False]


def test_a_claim_that_names_no_item_comes_with_lines_that_settle_it(run):
    board = board_of(tracker())
    claim = Unplaced(login="user-a", at=on(9), url="u", comment_id=5, text="Mine!", reason="No item.")
    board = altered(board, reading={"unplaced": (claim,)})
    for text in (run(board, "triage"), report(board)):
        lines = re.search(r"# If it is.*comment = 5", text, re.DOTALL)[0]
        assert tomllib.loads(lines) == {
            "place": [{"comment": 5, "items": ["NAME"]}],
            "ignore": [{"comment": 5}],
        }


def test_a_check_that_has_never_matched_is_not_taken_for_a_finished_one(run):
    clean = Finding(verdict=Verdict.FIXED, reason="No match.", relevant=False)
    board = checked({ALPHA: clean}, code={"history": (HistoryPoint(date=on(0), commit="c", old=0, fixed=0),)})
    for text in (run(board, "triage"), report(board)):
        assert "never matched anything" in text
        assert not re.search("still old|still in|No old file", text)


def test_a_name_to_copy_into_a_claim_holds_no_invisible_character():
    board = board_of(tracker(body="- [ ] `io::copy`"))
    assert all("`io::copy`" in view(board) for view in (report, status_comment))


def test_what_github_left_out_is_said(run):
    gap = "GitHub lists only 3,000 of the files of a pull request."
    board = altered(board_of(tracker()), thread={"gaps": (gap,)})
    assert all(gap in text for text in (run(board, "triage"), report(board), status_comment(board)))
    assert run(board, "status --json")["tracker"]["gaps"] == [gap]


def test_items_folders_the_headline_and_the_burn_down_give_matches(run):
    def old(*lines):
        return Finding(verdict=Verdict.OLD, reason="Old.", matches=tuple(Match(n, "r") for n in lines))

    history = tuple(HistoryPoint(date=on(n), commit="c", old=3, fixed=0, match_count=9 - n) for n in (0, 4))
    board = checked(
        {ALPHA: old(4, 9), "lib/a.py": old(1, 2), "lib/b.py": old(7)},
        body=f"- [ ] {ALPHA}\n- [ ] `lib/`\n- [ ] lib/b.py",
        code={"counts_matches": True, "history": history},
    )
    board = replace(
        board, rows=tuple(replace(r, matches=n) for r, n in zip(board.rows, (2, 3, 1), strict=True))
    )
    for text in (run(board, "status"), run(board, "next"), report(board)):
        assert all(
            words in text for words in ("5 matches", "2 matches, at lines 4 and 9", "3 matches in 2 files")
        )
    assert "Checklist (5 matches)" in run(board, "status")
    assert re.search(r"2026-01-05 \|.* 3 \| 0 \| 5 \|", report(board))
    assert all(
        "matches from 9 to 5" in text
        for text in (run(board, "changes"), report(board).partition("What moved")[2])
    )
    status = run(board, "status --json")
    assert [(item["matches"], item["match_lines"]) for item in status["items"]] == [
        (2, [4, 9]),
        (3, []),
        (1, [7]),
    ]
    assert [point["matches"] for point in status["history"]] == [9, 5]


def test_beside_its_item_a_pull_request_says_that_it_waits_for_its_author(run):
    board = altered(board_of(tracker(pull(1, "user-a"))), pull={"conflicts": True})
    assert "#20 waiting for its author" in run(board, "status")
    assert "(waiting for its author)" in report(board).partition("## Who has what")[2]


def test_a_script_that_crashes_is_marked(run):
    board = checked({ALPHA: Finding(verdict=Verdict.OLD, reason="Old.", crashes=True)})
    for text in (run(board, "status"), run(board, "next"), report(board), status_comment(board)):
        assert re.search(r"alpha\.py.*crashes today", text)


def test_many_boxes_are_one_entry_and_each_omitted_path_is_listed_once(run):
    done = {f"src/done_{n}.py": "fixed" for n in range(67)}
    omitted = {f"src/new_{n}.py": "old" for n in range(48)}
    board = checked(done | omitted, body="\n".join(f"- [ ] {path}" for path in done))
    for text in (run(board, "triage"), report(board)):
        assert "67 items are done, but not ticked." in text
        assert "partof apply example/project#7 --boxes" in text
        assert "Tick its box" not in text
        assert {re.sub(r"\(http\S+", "", text).count(path) for path in omitted} == {1}
    assert len(run(board, "triage --json")["actions"]) == 67 + 48


def test_the_report_and_the_status_comment_give_the_steps_and_the_warning():
    board = board_of(tracker())
    unassigned = altered(board, definition=replace(board.tracker.definition, claims_need_approval=False))
    for view in (report, status_comment):
        assert all(words in view(board) for words in ("`Part of #7`", "Never write `Fixes #7`", "2. Wait"))
        assert "Wait for" not in view(unassigned)


def test_lines_to_copy_are_shown_as_they_are(run):
    board = checked({ALPHA: "fixed"})
    lines = '[[place]]\ncomment = 5\nitems = ["a_*b* ```"]'
    board = replace(board, actions=(replace(board.actions[0], lines=lines),))
    assert run(board, "triage --json")["actions"][0]["lines"] == lines
    for text in (run(board, "triage"), report(board)):
        assert lines in re.sub(r"(?m)^ +", "", text)
    assert "````toml" in report(board)


@pytest.mark.parametrize(
    "name", ["20", "#20", "Example/Project#20", "https://github.com/example/project/pull/20/files"]
)
def test_review_takes_a_pull_request_however_it_is_written(name, run):
    found = run(board_of(tracker(pull(1, "user-a", draft=True))), f"review {name} --json", status=1)
    assert (found["pull"], found["ready"]) == (20, False)
    assert found["findings"][0] == {
        "kind": "draft",
        "blocks": True,
        "text": "It is a draft.",
        "url": found["url"],
    }


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("review 21", "Open ones: #20."),
        ("review other/project#20", "was not an open pull request"),
        ("review twenty", "is not a pull request"),
        ("review example/project#7", "is the tracker"),
        ("changes --since lately", "7d"),
    ],
)
def test_a_mistake_in_the_call_gets_a_message(words, message, run):
    assert message in run(board_of(tracker(pull(1, "user-a"))), words, status=2)


@pytest.mark.parametrize(("since", "found"), [("", 1), ("--since 2w", 2), ("--since 2026-01-07", 0)])
def test_changes_take_a_time_or_an_age(since, found, run):
    board = board_of(tracker(comment(1, "user-a", f"I'll take {ALPHA}."), pull(5, "user-a")))
    assert len(run(board, f"changes {since} --json")["changes"]) == found


def test_trackers_gives_progress_and_urgent_actions(run):
    board = board_of(
        tracker(pull(1, "user-a", body="Fixes #7"), body=f"- [ ] {ALPHA}\n- [ ] {BETA}\n- [x] c")
    )
    (found,) = run(board, "trackers --json")["trackers"]
    assert (found["number"], found["items"], found["left"], found["urgent"]) == (7, 3, 2, 1)
    assert re.search(r"1 of 3 +1 +just now +example/project#7 +Move", run(board, "trackers"))


def test_next_with_a_login_starts_with_their_deadline(run):
    board = board_of(tracker(comment(1, "user-a", f"I'll take {ALPHA}.")))
    assert "Deadline 2026-01-23" in run(board, "next --login @User-A")
    assert run(board, "next --login user-a --json")["work"][0]["due"] == "2026-01-23T00:00:00Z"
    assert f"How to take {BETA}" in run(board, "next --login user-b")


def test_columns_line_up_when_piped_and_fit_a_terminal(run, monkeypatch):
    pulls = [pull(1, "user-a", number) for number in range(20, 30)]
    board = board_of(tracker(*pulls, body=f"- [ ] {ALPHA}\n- [ ] `文档[bold]` @user-b\n", title="word " * 30))
    *_, first, second, _, _ = run(board, "status").splitlines()
    assert cell_len(first.partition("#20")[0]) == cell_len(second.rpartition("user-b")[0])
    monkeypatch.setattr("collector.cli.terminal.layout.terminal_width", lambda: 60)
    text = run(board, "status")
    assert max(map(cell_len, text.splitlines())) <= 60
    assert all(words in text for words in (ALPHA, "[bold]", "#29"))


def test_a_narrow_terminal_keeps_a_name_whole_and_puts_its_holders_under_it(run, monkeypatch):
    name = "train_dreambooth_lora_flux2_klein_img2img_sdxl.py"
    board = checked({f"a/{name}": "old"}, pull(1, "user-a", files=[f"a/{name}"], draft=True))
    monkeypatch.setattr("collector.cli.terminal.layout.terminal_width", lambda: 80)
    assert re.search(f"{name}\n +#20 waiting for its author\n", run(board, "status"))


def test_steps_that_a_persons_pull_requests_share_are_given_once(run):
    pulls = [pull(1, "user-a", n, files=[path], body="Fixes #7") for n, path in ((20, ALPHA), (21, BETA))]
    text = run(board_of(tracker(*pulls)), "next --login user-a")
    assert (text.count("reword its description"), text.count("waits for you")) == (1, 2)
    assert f"The same goes for {BETA}." in text


def test_a_task_in_prose_is_quoted_and_cut_short_inside_a_sentence(run):
    task = "Find out why the parser is slow on long lines, and then make it at least twice as fast."
    text = run(board_of(tracker(body=f"- [ ] {task}")), "next")
    assert f"How to take “{task[:59]}…”" in text
