"""The commands, end to end: a stand-in GitHub, a real repository and a real database."""

import csv
import io
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from collector.cli import cli
from collector.records.thread import Ref
from collector.store.save import save_board
from collector.usecases.loading import choose_target
from tests.support.boards import board_of, write_db
from tests.support.histories import ALPHA, BETA, comment, pull, tracker
from tests.support.repos import Repo
from tests.support.scenarios import load
from tests.support.standin import serve

ISSUE = "example/project#7"
DEFINITION = f'issue = "{ISSUE}"\n[check]\nfiles = ["src/*.py"]\nregex = "old_call"\n'
PARTOF = [sys.executable, "-m", "collector"]


@pytest.fixture(autouse=True)
def db(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PARTOF_DB", str(tmp_path / "store/partof.db"))
    monkeypatch.setenv("GITHUB_TOKEN", "ghp_secret_for_tests")
    return tmp_path / "store/partof.db"


@pytest.fixture
def github(tmp_path, monkeypatch):
    repo = Repo(tmp_path / "project")
    repo.commit(dict.fromkeys([ALPHA, BETA], "old_call()\n"), on="2025-12-01")
    repo.commit({BETA: "new_call()\n"}, "Move beta (#9)", on="2026-01-03", login="user-b")
    repo.commit({"src/gamma.py": "x = old_call()\n"}, "Add gamma (#11)", on="2026-01-04")
    head = repo.pull(20, {ALPHA: "new_call()\n"})
    scenario = tracker(
        comment(1, "user-a", f"I'll take {ALPHA}."), pull(2, "user-a", body="Fixes #7", head_sha=head)
    )
    Path("t.toml").write_text(DEFINITION)
    with serve(scenario, clone_url=repo.url) as server:
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        yield server


def partof(*arguments, status=0):
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def printed(*arguments):
    return json.loads(partof(*arguments, "--json", "--as-of", "2026-01-10").stdout)


def test_a_refresh_compares_the_box_the_pull_requests_and_the_code(github, db):
    result = partof("refresh", "t.toml")
    assert result.stdout == ""
    assert "2 files are still old" in result.stderr
    status = printed("status")
    assert [(i["path"], i["listed"], i["checked"], i["verdict"], i["status"]) for i in status["items"]] == [
        (ALPHA, True, False, "old", "in_review"),
        (BETA, True, False, "fixed", "done"),
        ("src/gamma.py", False, None, "old", "free"),
    ]
    alpha, beta, _ = status["items"]
    assert [(c["login"], c["at"], c["stale"]) for c in alpha["claims"]] == [
        ("user-a", "2026-01-02T00:00:00Z", False)
    ]
    assert [(p["number"], p["closes_tracker"], p["verdict"]) for p in alpha["pulls"]] == [(20, True, "fixed")]
    assert [(p["number"], p["state"], p["author"]) for p in beta["pulls"]] == [(9, "merged", "user-b")]
    assert [(point["old"], point["fixed"]) for point in status["history"]] == [(2, 0), (1, 1), (2, 1)]
    assert [(i["path"], i["ask_first"]) for i in printed("next")["items"]] == [("src/gamma.py", True)]
    assert [a["kind"] for a in printed("triage")["actions"]] == [
        "closes_tracker",
        "review",
        "tick_box",
        "add_item",
    ]
    assert b"ghp_secret" not in db.read_bytes() + result.stderr_bytes

    item = status["items"][0]
    for found, keys in [
        (status["tracker"], "repo number title url state refreshed_at commit"),
        (item, "label source path listed checked verdict notes status reason claims pulls"),
        (item["claims"][0], "login at url acknowledged stale"),
        (item["pulls"][0], "number state author url closes_tracker verdict notes"),
        (status["history"][0], "date commit old fixed"),
        (printed("triage")["actions"][0], "kind text url label path pull due"),
        (printed("trackers")["trackers"][0], "repo number title url items left urgent refreshed_at"),
    ]:
        assert set(keys.split()) <= set(found)
    assert "user-a; #20 fixes it" in partof("status", "--as-of", "2026-01-10").stdout
    assert "I would like to take `src/gamma.py`" in partof("next").stdout
    assert "Would close the whole tracker (1)" in partof("triage").stdout
    assert f"Not ready.\nIt fixes {ALPHA}." in partof("review", "20", status=1).stdout


def test_a_refresh_without_the_code_keeps_the_verdicts_but_for_a_head_that_was_replaced(github):
    def alpha():
        partof("refresh", "--no-code")
        item = printed("status")["items"][0]
        return item["verdict"], item["claims"], item["pulls"][0]["verdict"]

    partof("refresh", "t.toml")
    github.scenario["comments"].clear()
    assert alpha() == ("old", [], "fixed")
    github.scenario["pulls"][0]["head_sha"] = "f" * 40
    assert alpha() == ("old", [], None)


def test_a_definition_is_remembered_and_its_edits_need_no_download(github):
    partof("refresh", "t.toml")
    Path("t.toml").write_text("claim_days = 2\n" + DEFINITION)
    requests = len(github.requests)
    assert printed("status", "t.toml")["items"][0]["claims"][0]["stale"]
    assert not printed("status")["items"][0]["claims"][0]["stale"]
    assert len(github.requests) == requests
    partof("refresh", ISSUE)
    assert printed("status")["items"][0]["claims"][0]["stale"]


def test_a_failure_of_git_loses_nothing(github, db):
    partof("refresh", "t.toml")
    before = db.read_bytes()
    partof("refresh", "--repo", "http://127.0.0.1:9/closed.git", status=3)
    assert db.read_bytes() == before


def test_a_tracker_with_no_check_is_read_even_if_git_fails(monkeypatch):
    with serve(tracker()) as server:
        result = partof("refresh", ISSUE, "--api-url", server.url)
    assert "without the repository's file list" in result.stderr
    assert len(printed("status")["items"]) == 2


def test_two_refreshes_at_once_both_succeed_while_a_reader_sees_whole_data(github):
    partof("refresh", "t.toml")
    expected = printed("status")["items"]
    both = [subprocess.Popen([*PARTOF, "refresh"], stderr=subprocess.DEVNULL) for _ in range(2)]
    for process in both:
        while process.poll() is None:
            assert printed("status")["items"] == expected
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.3)
    assert [process.returncode for process in both] == [0, 0]


def test_watching_outlives_a_failure(github, monkeypatch):
    steps = iter(
        [lambda: github.scenario.update(deleted=True), lambda: github.scenario.update(deleted=False)]
    )

    def pause(seconds):
        assert seconds == 120
        next(steps, lambda: sys.exit(0))()

    monkeypatch.setattr("collector.cli.refresh.sleep", pause)
    messages = partof("refresh", ISSUE, "--no-code", "--watch", "--every", "2").stderr
    assert [line.split()[0] for line in messages.splitlines() if line.startswith(("Refreshed", "Error"))] == [
        "Refreshed",
        "Error:",
        "Refreshed",
    ]


def test_an_issue_with_no_checklist_says_so(db):
    db.parent.mkdir()
    write_db(db, tracker(body="It crashes."))
    assert "has no checklist" in partof("status").stderr
    assert printed("next") == {"items": []}


def test_a_root_that_is_not_a_folder_is_pointed_out(db):
    db.parent.mkdir()
    write_db(db, tracker())
    Path("t.toml").write_text('root = "SRC"')
    assert (
        "`root`, 'SRC', is not a folder of the repository. Did you mean 'src'?"
        in partof("status", "t.toml").stderr
    )
    Path("t.toml").write_text('root = "src"')
    assert partof("status", "t.toml").stderr == ""


def test_hostile_text_stays_text_in_the_terminal_and_in_csv(db):
    db.parent.mkdir()
    said = comment(1, "user-a", "I'll take this \x1b]0;owned\x07 one\n::error::x")
    write_db(db, tracker(said, title="A\x1b[2J\n::stop", body="- [ ] =cmd(1) \x1b[31m\u202e\n"))
    for command in ("status", "next", "triage", "changes", "trackers"):
        output = CliRunner().invoke(cli, [command], color=True).stdout
        assert "=cmd" in output or "::stop" in output
        assert not any(mark in output for mark in ("\x1b[2J", "\x1b]", "\x1b[31m", "\u202e", "\n::"))
    (row,) = csv.DictReader(io.StringIO(partof("status", "--csv").stdout))
    assert row["label"].startswith("'=cmd")


def test_init_writes_a_definition_and_never_overwrites_one():
    assert partof("init", "https://github.com/example/project/issues/7").stdout == "project-7.toml\n"
    Path("project-7.toml").write_text("# mine")
    assert "already exists" in partof("init", ISSUE, status=2).stderr
    assert Path("project-7.toml").read_text() == "# mine"
    assert 'kind = "scheduler"' in partof("init", "huggingface/diffusers#8384", "-o", "-").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["status"], "Run `partof refresh` first"),
        (["stauts"], "Did you mean 'status'?"),
        (["--db", "x.db", "status"], "Put the command first"),
        (["status", "--as-of", "yesterday"], "not a time"),
        (["status", "--json", "--csv"], "not both"),
        (["refresh", "missing.toml"], "neither an issue nor a definition"),
        (["refresh", "--every", "5"], "goes with --watch"),
        (["refresh", "--watch", "--every", "nan"], "a number of minutes"),
        (["init", "8384"], "not an issue"),
    ],
)
def test_a_mistake_in_the_call_gets_a_message_and_status_2(arguments, message):
    assert message in partof(*arguments, status=2).stderr


def test_reading_commands_import_no_heavy_library(db):
    db.parent.mkdir()
    write_db(db, load("diffusers-8384"))
    program = """
import sys
from collector.cli import cli
for words in ("status", "next", "triage", "review 14542", "changes", "trackers", "--help"):
    cli(words.split(), standalone_mode=False)
print(*sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    imported = set(done.stdout.splitlines()[-1].split())
    assert "collector.cli.terminal.trackers" in imported
    heavy = {
        "streamlit",
        "pandas",
        "github",
        "httpx",
        "sqlite_utils",
        "markdown_it",
        "rich.console",
        "rapidfuzz",
    }
    assert not imported & heavy


@pytest.mark.parametrize("command", ["status", "status --csv", "status --json", "next", "triage", "apply"])
def test_no_output_holds_a_workflow_command(command, db):
    db.parent.mkdir()
    body = f"## ::warning::heading\n- [ ] ::error::label\n- [ ] {ALPHA}\n\n::error::context\n"
    scenario = tracker(pull(1, "user-a", state="merged", closed=2), title="##[error]title", body=body)
    write_db(db, scenario)
    with serve(scenario) as server:
        output = CliRunner().invoke(cli, command.split(), env={"GITHUB_API_URL": server.url}).stdout
    assert "error" in output
    assert "##[" not in output
    assert not [line for line in output.splitlines() if line.lstrip().startswith("::")]
    assert printed("status")["tracker"]["title"] == "##[error]title"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_output_to_a_full_disk_gets_a_message_and_status_3():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*PARTOF, "init", ISSUE, "-o", "-"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 3
    (message,) = done.stderr.splitlines()
    assert "No space left" in message


def test_a_closed_pipe_ends_quietly_and_is_not_taken_for_a_finding():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PARTOF, "init", ISSUE, "-o", "-"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_tilde_in_the_databases_path_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write_db(tmp_path / "mine.db", tracker())
    assert len(printed("status", "--db=~/mine.db")["items"]) == 2


def test_a_database_behind_a_loop_of_links_or_without_a_column_is_refused(github):
    Path("loop.db").symlink_to("loop.db")
    assert "another --db" in partof("refresh", ISSUE, "--db", "loop.db", status=2).stderr
    write_db(Path("cut.db"), github.scenario)
    with closing(sqlite3.connect("cut.db")) as connection:
        connection.execute("alter table comments rename column pull to other")
    assert "corrupt" in partof("status", "--db", "cut.db", status=2).stderr


def test_every_command_warns_when_a_merge_has_overtaken_the_verdicts(github):
    assert "out of date" not in partof("refresh", "t.toml").stderr
    github.scenario["pulls"][0].update(state="merged", closed_at="2026-01-09T00:00:00Z")
    for command in ("refresh --no-code", "status", "apply --boxes", "export reports"):
        assert "out of date: #20 merged" in partof(*command.split()).stderr


def test_a_definition_file_that_is_gone_or_now_for_another_tracker_is_not_used(github):
    partof("refresh", "t.toml")
    expected = printed("status")["items"]
    Path("t.toml").write_text('issue = "example/other#1"\n')
    assert "now defines example/other#1" in partof("refresh", ISSUE).stderr
    Path("t.toml").unlink()
    assert "t.toml is gone" in partof("refresh").stderr
    assert printed("status")["items"] == expected


def test_a_trackers_former_name_leads_to_the_same_host(db):
    db.parent.mkdir()
    whole = board_of(tracker())
    thread = whole.tracker.thread
    issue = replace(thread.issue, url="https://git.example/example/project/issues/7")
    board = replace(whole, tracker=replace(whole.tracker, thread=replace(thread, issue=issue)))
    save_board(db, board, rules=0, asked_as=Ref("example/former", 7))
    assert choose_target(db, "example/former#7").host == "git.example"


@pytest.mark.parametrize(
    ("override", "warning"),
    [
        ("[[ignore]]\ncomment = 6", "`ignore[1]` does nothing: the tracker has no comment 6"),
        ("[[ignore]]\ncomment = 5", None),
        ('[[place]]\npull = 20\nitems = ["nothing.py"]', "`place[1]` does nothing: #20 covers no item"),
        (f'[[place]]\npull = 20\nitems = ["{BETA}"]', None),
        (f'[[exempt]]\npath = "{BETA}"\nreason = "Kept."', "`exempt` does nothing without a [check]"),
    ],
)
def test_an_override_that_does_nothing_is_pointed_out(override, warning, db):
    db.parent.mkdir()
    write_db(db, tracker(comment(1, "user-a", "Hello.") | {"id": 5}, pull(1, "user-a", files=["README"])))
    Path("t.toml").write_text(override)
    messages = partof("status", "t.toml").stderr
    assert warning in messages if warning else messages == ""


def test_a_branch_named_like_a_command_is_a_branch():
    assert "neither an issue nor a definition" in partof("missing.toml", "--ref", "next", status=2).stderr


@pytest.mark.parametrize(("path", "warns"), [("alpha.py", True), (ALPHA, False), ("src/a*", False)])
def test_an_exemption_that_matches_no_file_is_pointed_out(path, warns, db):
    db.parent.mkdir()
    write_db(db, tracker(files=[ALPHA, BETA]))
    Path("t.toml").write_text(f'{DEFINITION}[[exempt]]\npath = "{path}"\nreason = "Kept."')
    hint = f"no file matches {path!r}. Did you mean {ALPHA!r}?"
    assert (hint in partof("status", "t.toml").stderr) is warns


@pytest.mark.parametrize("issue", [ISSUE, "https://github.com/example/project/issues/7"])
def test_an_issue_is_not_taken_for_the_folder_to_export_to(issue):
    assert "The folder comes first" in partof("export", issue, status=2).stderr
    assert list(Path().iterdir()) == []
