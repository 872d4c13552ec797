"""Verdicts at the heads of open pull requests."""

import pytest

from collector.records.definition import CheckSettings, Definition
from tests.support import training
from tests.support.surveys import pull_of, script


def verdicts(code):
    return [(head.pull, head.path, head.finding.verdict) for head in code.heads]


@pytest.fixture(params=["remote", "local"])
def either(request, survey, cloned):
    return survey if request.param == "local" else cloned


def test_open_pull_requests_are_checked_with_or_without_a_known_head(repo, either):
    head = repo.pull(7, {"src/a.py": script("a", "new()"), "README": "old()"})
    repo.pull(8, {"src/b.py": script("b", "old()  # tidied"), "src/a.py": None})
    pulls = [
        pull_of(7, ["README", "src/a.py"], head_sha=head),
        pull_of(8, ["src/a.py", "src/b.py"]),
        pull_of(7, ["src/b.py"], repo="acme/other"),
        pull_of(9, ["src/a.py"], state="closed", head_sha=head),
    ]
    code = either(pulls=pulls)
    assert verdicts(code) == [
        (7, "src/a.py", "fixed"),
        (8, "src/a.py", "not_applicable"),
        (8, "src/b.py", "old"),
    ]
    assert code.heads[0].commit == head


def test_a_head_that_cannot_be_had_gives_no_verdict_and_spoils_no_other(repo, either):
    repo.pull(7, {"src/a.py": ""})
    repo.pull(8, {"src/a.py": ""})
    heads = {7: None, 8: "f" * 40, 9: None, 10: "--upload-pack=true"}
    code = either(pulls=[pull_of(number, ["src/a.py"], head_sha=sha) for number, sha in heads.items()])
    assert verdicts(code) == [(7, "src/a.py", "fixed")]
    assert "No verdict for #8, #9, #10: the head commit is not available" in either.messages


def test_a_force_push_changes_the_verdict_and_a_deleted_ref_ends_it(repo, either):
    pulls = [pull_of(7, ["src/a.py"])]
    repo.pull(7, {"src/a.py": ""})
    assert verdicts(either(pulls=pulls)) == [(7, "src/a.py", "fixed")]
    repo.pull(7, {"src/a.py": "old()"})
    assert verdicts(either(pulls=pulls)) == [(7, "src/a.py", "old")]
    repo.git("update-ref", "-d", "refs/pull/7/head")
    assert verdicts(either(pulls=pulls)) == []


def test_a_head_without_a_ref_is_fetched_by_its_id(repo, cloned):
    head = repo.pull(7, {"src/a.py": ""})
    repo.git("update-ref", "-d", "refs/pull/7/head")
    assert len(cloned(pulls=[pull_of(7, ["src/a.py"], head_sha=head)], history=False).heads) == 1


def test_git_supplies_the_files_that_github_has_not_listed_yet(repo, cloned):
    repo.pull(7, {"src/a.py": ""})
    repo.commit({"src/b.py": ""})
    assert verdicts(cloned(pulls=[pull_of(7, [], complete=False)])) == [(7, "src/a.py", "fixed")]


def test_a_verdict_is_filed_under_the_path_that_the_file_has_today(repo, survey):
    repo.pull(7, {"src/a.py": script("a", "new()")})
    repo.pull(8, {"src/b.py": None, "src/second.py": script("b", "new()")})
    repo.commit({"src/a.py": None, "src/first.py": script("a")})
    code = survey(pulls=[pull_of(7, ["src/a.py"]), pull_of(8, ["src/second.py"])])
    assert verdicts(code) == [
        (7, "src/first.py", "fixed"),
        (8, "src/b.py", "fixed"),
        (8, "src/second.py", "fixed"),
    ]


def test_a_head_is_compared_with_where_its_branch_began(repo, survey):
    repo.pull(7, {"src/a.py": script("a", "old(), old()"), "src/c.py": "old()"})
    repo.commit({"src/a.py": script("a", "new()")})
    heads = survey(pulls=[pull_of(7, ["src/a.py", "src/c.py"])]).heads
    assert [(head.verdict_before, head.matches_before) for head in heads] == [
        ("old", 1),
        ("not_applicable", 0),
    ]


def test_a_file_that_stays_fixed_is_told_what_it_has_lost(repo, survey):
    repo.commit({"train.py": training.script()})
    repo.pull(7, {"train.py": training.edit(training.script(), "args.warmup * scale", "0")})
    definition = Definition(check=CheckSettings(kind="scheduler"))
    (head,) = survey(definition=definition, pulls=[pull_of(7, ["train.py"])], history=False).heads
    assert (head.finding.verdict, [note.code for note in head.finding.notes]) == ("fixed", ["warmup_lost"])
