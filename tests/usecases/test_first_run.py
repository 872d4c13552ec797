"""A first refresh saves today's verdicts before the history, and no checking is ever lost."""

from pathlib import Path

import pytest

from collector.checks import build_check
from collector.definition import resolve_target
from collector.errors import GitError
from collector.store import findings, load_entries, load_findings, load_tracker
from collector.usecases.refresh import begin_refresh
from dashboard import launcher
from tests.support.boards import code_of, write_db
from tests.support.histories import tracker
from tests.support.project import DEFINITION, ISSUE, partof

VERSIONS = 7
"""Three files today, one at the pull request's head, and three earlier versions."""


@pytest.fixture
def judged(monkeypatch):
    """Each source that the survey asks a verdict for. `.before` runs ahead of it."""

    class Judged(list):
        def before(self):
            pass

    def each(function, sources):
        for key, source in sources:
            seen.before()
            seen.append(source)
            yield key, function(source)

    monkeypatch.setattr("collector.survey.judge.each", each)
    seen = Judged()
    seen.check_id = build_check(resolve_target("t.toml").definition.check).id
    return seen


def stored_code(db):
    return load_tracker(db, resolve_target(ISSUE).ref).tracker.code


def begin(db, **options):
    return begin_refresh(db, resolve_target("t.toml"), api_url=None, **options)


def test_todays_verdicts_are_saved_first_and_the_history_costs_no_request(github, db):
    _, finish = begin(db)
    today, requests = stored_code(db), len(github.requests)
    assert [file.finding.verdict for file in today.files] == ["old", "fixed", "old"]
    assert (today.history_pending, today.history) == (True, ())
    assert finish().code == stored_code(db)
    assert (stored_code(db).history_pending, stored_code(db).history[-1].fixed) == (False, 1)
    assert len(github.requests) == requests
    assert begin(db)[1] is None  # With a history to show, a refresh has one stage.
    Path("t.toml").write_text(DEFINITION.replace("old_call", "new"))
    assert begin(db)[0].code.history_pending  # Another check needs another history.


def test_nothing_is_pending_where_no_history_was_asked_for(github, db):
    today, finish = begin(db, history=False)
    assert (today.code.history_pending, finish) == (False, None)


def test_the_page_opens_between_the_two_stages(github, db, monkeypatch):
    pending = []

    def serve(_settings, *, behind, **_):
        pending.append(stored_code(db).history_pending)
        behind()

    monkeypatch.setattr(launcher, "serve", serve)
    partof("t.toml")
    assert (pending, stored_code(db).history_pending) == ([True], False)


def test_the_second_stage_does_not_undo_what_happened_in_between(github, db):
    _, finish = begin(db)
    partof("forget", ISSUE)
    finish()
    assert load_entries(db) == []


def test_a_failure_in_the_history_keeps_todays_verdicts(github, db, monkeypatch):
    _, finish = begin(db)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GitError):
        finish()
    assert (stored_code(db).history_pending, len(stored_code(db).files)) == (True, 3)


@pytest.mark.parametrize("after", [2, 5], ids=["among today's files", "in the history"])
def test_an_interrupted_run_is_carried_on_without_checking_anything_twice(after, github, db, judged):
    def interrupt():
        if len(judged) == after:
            del judged.before
            raise KeyboardInterrupt

    judged.before = interrupt
    partof("refresh", "t.toml", status=130)
    other = tracker(repo="example/other")
    write_db(db, other, code=code_of(other, {"a.py": "old"}))  # Another tracker's refresh comes between.
    partof("refresh", "t.toml")
    assert len(judged) == len(set(judged)) == VERSIONS
    assert stored_code(db).history_pending is False


def test_findings_reach_the_disk_during_the_run_so_that_a_kill_loses_none(github, db, judged, monkeypatch):
    monkeypatch.setattr(findings, "SECONDS_BETWEEN_SAVES", 0)
    on_disk = []
    judged.before = lambda: on_disk.append(len(load_findings(db, judged.check_id)))
    partof("refresh", "t.toml")
    assert on_disk == list(range(VERSIONS))


def test_the_second_stage_repeats_no_warning(github):
    github.scenario["pulls"][0]["head_sha"] = "f" * 40
    assert partof("refresh", "t.toml").stderr.count("the head commit is not available") == 1


def test_a_check_that_only_the_history_bears_out_is_not_doubted(github):
    Path("t.toml").write_text(DEFINITION.replace('"old_call"', '"b = old"'))
    assert "found nothing" in partof("refresh", "t.toml", "--no-history", "--db", "other.db").stderr
    assert "found nothing" not in partof("refresh", "t.toml").stderr


def test_a_checklist_that_was_deleted_is_remembered(github, db):
    partof("refresh", ISSUE, "--no-code")
    github.scenario["body"] = "Moved elsewhere."
    for _ in range(2):
        partof("refresh", "--no-code")
        assert load_tracker(db, resolve_target(ISSUE).ref).tracker.had_checklist
