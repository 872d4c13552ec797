"""The readers behind `partof refresh`, with a real database."""

import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from collector.cli import cli
from tests.support import scenarios
from tests.support.fetching import TOKEN, always_from, both_readers, start_over
from tests.support.standin import serve
from tests.support.standin.samples import at, comment, large, pull, tracker, varied


def partof(*arguments, db, token=None):
    environment = {"GITHUB_TOKEN": token, "PARTOF_DB": str(db)}
    return CliRunner().invoke(cli, arguments, env=environment, catch_exceptions=False)


def refresh(github, db, token, issue=None):
    issue = issue or f"{github.scenario['repo']}#{github.scenario['number']}"
    return partof("refresh", issue, "--no-code", "--api-url", github.url, db=db, token=token)


def board(github, db):
    options = ("--json", "--as-of", github.scenario["as_of"])
    status, triage = (json.loads(partof(name, *options, db=db).stdout) for name in ("status", "triage"))
    del status["tracker"]["refreshed_at"]
    del triage["pulls"]  # reviews, whose checks and conflicts only a token tells
    return status | triage


def dump(db):
    with closing(sqlite3.connect(db)) as connection:
        return list(connection.iterdump())


def test_both_readers_give_the_same_board(tmp_path):
    with serve(scenarios.load("diffusers-8384"), live=False) as github:
        assert refresh(github, tmp_path / "token.db", TOKEN).exit_code == 0
        assert refresh(github, tmp_path / "none.db", None).exit_code == 0
        before = len(github.requests)
        assert refresh(github, tmp_path / "none.db", None).exit_code == 0
    assert len(github.requests) == before + 2
    assert {(r.path == "/graphql", r.token) for r in github.requests} == {(True, TOKEN), (False, None)}
    with_token = board(github, tmp_path / "token.db")
    assert any(item["pulls"] for item in with_token["items"])
    assert with_token == board(github, tmp_path / "none.db")
    assert TOKEN.encode() not in (tmp_path / "token.db").read_bytes()


@both_readers
def test_after_a_failed_refresh_the_data_is_whole_and_the_next_run_succeeds(token, tmp_path):
    db = tmp_path / "db"
    with serve(varied(comments=3)) as github:
        refresh(github, db, token)
        before, old_board = dump(db), board(github, db)
        github.scenario["pulls"].append(pull(14, files=["src/part_10.py"]))
        for index, fault in [(1, (500, {}, "")), (2, (401, {}, {"message": "Bad credentials"}))]:
            start_over(github, always_from(index, fault))
            result = refresh(github, db, token)
            assert (result.exit_code, result.stdout) == (3, "")
            assert result.stderr.splitlines()[-1].startswith("Error: ")
            assert dump(db) == before
        start_over(github)
        refresh(github, db, token)
        refresh(github, tmp_path / "cold.db", token)
    assert old_board != board(github, db) == board(github, tmp_path / "cold.db")


def test_an_incomplete_refresh_is_stored_and_finished_by_the_next(tmp_path):
    with serve(large(6), limits={"anonymous": 8}) as github:
        first = refresh(github, tmp_path / "db", None)
        assert (first.exit_code, board(github, tmp_path / "db")["tracker"]["complete"]) == (0, False)
        assert "incomplete" in first.stderr
        start_over(github)
        refresh(github, tmp_path / "db", None)
        refresh(github, tmp_path / "cold.db", TOKEN)
    assert board(github, tmp_path / "db") == board(github, tmp_path / "cold.db")


@both_readers
@pytest.mark.parametrize(("number", "status"), [(10, 2), (999, 3)], ids=["pull request", "missing"])
def test_a_wrong_issue_has_its_exit_status(token, number, status, tmp_path):
    with serve(varied()) as github:
        assert refresh(github, tmp_path / "db", token, f"acme/widgets#{number}").exit_code == status


def triage_of(scenario, db):
    with serve(scenario, live=False) as github:
        refresh(github, db, TOKEN)
    return " ".join(partof("triage", "--as-of", at(10_000), db=db).stdout.split())


@pytest.mark.parametrize(
    ("link", "advice"),
    [
        ({"body": "", "links_to_tracker": False, "closes": [1]}, "unlink #1 under Development"),
        ({"commits": ["Port it. Fixes #1"]}, "out of its commit message"),
    ],
    ids=["sidebar", "commit"],
)
def test_a_pull_request_that_would_close_the_tracker_gets_the_advice_that_fits(link, advice, tmp_path):
    shown = triage_of(tracker(pulls=[pull(10, **link)]), tmp_path / "db")
    assert "1 in review" in shown
    assert advice in shown
    assert "reword" not in shown


@pytest.mark.parametrize(("who", "answered"), [("maint", True), ("di", True), ("cy", True), ("ed", False)])
def test_a_private_member_can_answer_a_claim_if_the_api_proves_their_standing(who, answered, tmp_path):
    review = {"author": "cy", "state": "APPROVED", "can_push": True}
    scenario = tracker(
        association="CONTRIBUTOR",
        comments=[
            comment(100, "Can I take src/part_11.py?"),
            comment(101, "@ann go ahead!", who, association="CONTRIBUTOR"),
        ],
        pulls=[pull(10, "merged", merged_by="di", reviews=[review])],
    )
    shown = triage_of(scenario, tmp_path / "db")
    assert "1 claimed" in shown
    assert ("has no answer" not in shown) == answered


def test_a_second_status_comment_is_removed_though_the_first_is_up_to_date(tmp_path):
    db = tmp_path / "db"
    with serve(tracker()) as github:
        refresh(github, db, TOKEN)
        apply = ("apply", "--comment", "--api-url", github.url)
        partof(*apply, "--yes", db=db, token=TOKEN)
        [first] = github.scenario["comments"]
        github.scenario["comments"].append({**first, "id": first["id"] + 1})
        assert "second status comment is to be removed" in partof(*apply, db=db, token=TOKEN).stderr
        assert partof(*apply, "--yes", db=db, token=TOKEN).exit_code == 0
    assert [write["action"] for write in github.writes] == ["add_comment", "delete_comment"]
    assert github.scenario["comments"] == [first]


@pytest.mark.parametrize(("renamed_at", "writes"), [(at(20), 1), (at(900), 0)], ids=["before", "after"])
def test_apply_sees_a_renaming_after_the_merge_that_a_refresh_without_a_token_could_not(
    renamed_at, writes, tmp_path
):
    merged = pull(10, "merged", title="Port Albert", files=["README.md"])
    merged["renamings"] = [{"by": "bob", "at": renamed_at}]
    with serve(tracker(body="- [ ] Albert\n- [ ] Bert", pulls=[merged])) as github:
        refresh(github, tmp_path / "db", None)
        partof("apply", "--boxes", "--yes", "--api-url", github.url, db=tmp_path / "db", token=TOKEN)
    assert len(github.writes) == writes
