"""The burn-down, and who is credited with each change."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from collector.checks.pattern.check import PatternCheck
from collector.records.definition import CheckSettings, Definition, Exempt
from collector.repo import Commit
from collector.survey.burndown import opening_index
from collector.survey.credit import Credits
from tests.support.surveys import DEFINITION, OPENED, Surveyor, pull_of, script, thread_for


def counts(code):
    return [(point.old, point.fixed) for point in code.history]


def changes(code):
    return [(change.path, change.before, change.after, change.pull) for change in code.changes]


def cold(repo, **options):
    return Surveyor("", None)(repo=repo.path, **options)


def test_there_is_a_point_at_every_commit_that_changed_a_relevant_file(repo, survey):
    commits = [repo.git("rev-parse", "HEAD"), repo.commit({"src/a.py": script("a", "new()")}, "Fix a (#5)")]
    repo.commit({"README": "old()", "src/plain.py": "pass"})
    commits.append(repo.commit({"src/b.py": script("b", "old()  # soon")}))
    commits.append(repo.commit({"src/c.py": script("c")}, "Add c (#6)"))
    commits.append(repo.commit({"src/b.py": None}))
    commits.append(repo.commit({"src/a.py": script("a")}, 'Revert "Fix a (#5)"'))
    code = survey()
    assert [point.commit for point in code.history] == commits
    assert counts(code) == [(2, 0), (1, 1), (1, 1), (2, 1), (1, 1), (2, 0)]
    assert changes(code) == [
        ("src/a.py", "old", "fixed", 5),
        ("src/c.py", None, "old", 6),
        ("src/b.py", "old", None, None),
        ("src/a.py", "fixed", "old", None),
    ]


def test_a_file_that_was_old_stays_relevant_once_it_is_fixed(repo, survey):
    repo.commit({"src/a.py": script("a", "new()")})
    assert [(file.finding.relevant, file.excerpt) for file in survey().files] == [
        (True, ()),
        (True, ((9, "old()"),)),
        (False, ()),
    ]
    assert sum(finding.relevant for finding in survey.findings[DEFINITION.check].values()) == 2


def test_renames_are_followed_also_with_edits(repo, survey):
    repo.commit({"src/a.py": script("a", "new()")}, "Fix a (#5)")
    repo.commit({"src/a.py": None, "src/x/a.py": script("a", "new()")})
    repo.commit({"src/x/a.py": None, "src/y/first.py": script("a", "new(1)")})
    repo.commit({"src/b.py": None, "src/y/b.py": script("b", "new()"), "src/c.py": script("c")}, "More (#6)")
    code = survey()
    assert dict(code.moves) == {
        "src/a.py": "src/y/first.py",
        "src/x/a.py": "src/y/first.py",
        "src/b.py": "src/y/b.py",
    }
    assert changes(code) == [
        ("src/y/first.py", "old", "fixed", 5),
        ("src/c.py", None, "old", 6),
        ("src/y/b.py", "old", "fixed", 6),
    ]
    assert counts(code)[-1] == (1, 2)


def test_a_file_that_leaves_the_checked_folder_is_followed_but_not_counted(repo, survey):
    repo.commit({"src/a.py": None, "attic/gone.py": script("a")})
    repo.commit({"attic/gone.py": None, "attic/older.py": script("a")})
    code = survey()
    assert dict(code.moves)["src/a.py"] == "attic/older.py"
    assert counts(code) == [(2, 0), (1, 0)]


def test_a_listed_file_that_moved_is_found_without_a_check(repo, survey, cloned):
    options = {"definition": Definition(), "body": "- [ ] `src/a.py`\n- [ ] b.py"}
    assert survey(**options).moves == ()
    repo.commit({"src/a.py": None, "lib/first.py": script("a", "new()")})
    repo.commit({"README": ""})
    assert cloned(**options).moves == (("src/a.py", "lib/first.py"),)
    repo.commit({"lib/first.py": None, "lib/second.py": script("a", "new()")})
    assert dict(survey(**options).moves)["src/a.py"] == "lib/second.py"


def test_a_listed_file_that_was_fixed_before_the_tracker_opened_is_credited(repo, cloned):
    repo.commit({"src/a.py": script("a", "new()")}, "Fix a (#3)", on="2024-05-10", login="octocat")
    repo.commit({"src/a.py": script("a", "new(1)")})
    repo.commit({"src/a.py": None, "src/first.py": script("a", "new(2)")})
    start = repo.commit({"README": ""})
    code = cloned(body="- [x] first.py\n- [ ] plain.py")
    assert changes(code) == [("src/first.py", "old", "fixed", 3)]
    assert (code.changes[0].author, code.history[0].commit, counts(code)) == ("octocat", start, [(1, 1)])


@pytest.mark.parametrize(
    ("message", "pull"),
    [
        ("Fix a, as in (#4) (#12)", 12),
        ("Fix a\n\nPull Request resolved: https://example.invalid/acme/widgets/pull/12", 12),
        ("Fix a\n\nPR-URL: https://example.invalid/acme/other/pull/12", None),
        ("Fix a for #12", None),
        ("Fix a (#1)", None),
    ],
    ids=["squash", "landed", "another repository", "mention", "the tracker"],
)
def test_the_pull_request_is_read_from_the_message(message, pull):
    commit = Commit(id="", parents=(), date=OPENED, email="1+hubot@users.noreply.github.com", message=message)
    assert Credits(thread_for("")).of(commit, "src/a.py") == (pull, "hubot")


def test_a_merge_is_one_point_and_is_credited_to_the_branch(repo, survey):
    repo.pull(8, {"src/a.py": "old()"})
    head = repo.pull(8, {"src/a.py": ""}, base="refs/pull/8/head")
    merge = repo.merge(head, "Merge pull request #8 from hubot/fix")
    (change,) = survey().changes
    assert (change.commit, change.pull, change.author, len(survey.code.history)) == (merge, 8, "hubot", 2)


def test_a_rebased_pull_request_is_known_by_its_head_or_by_when_it_merged(repo, survey):
    head = repo.commit({"src/a.py": ""})
    repo.commit({"src/b.py": ""})
    assert [change.pull for change in survey().changes] == [None, None]
    pulls = [
        pull_of(7, ["src/a.py"], state="merged", head_sha=head),
        pull_of(8, ["src/b.py"], state="merged", closed_at=repo.now + timedelta(seconds=1), author="hubot"),
        pull_of(9, ["README"], state="merged", closed_at=repo.now),
    ]
    assert [(change.pull, change.author) for change in survey(pulls=pulls).changes] == [
        (7, "octocat"),
        (8, "hubot"),
    ]


def test_an_exempt_file_is_not_applicable_and_out_of_the_counts_even_after_it_moves(repo, survey):
    repo.commit({"src/a.py": None, "src/x/a.py": script("a")})
    code = survey(
        definition=replace(DEFINITION, exempt=(Exempt(path="src/a.py", reason="Kept as an example"),))
    )
    finding = code.files[-1].finding
    assert (finding.verdict, finding.reason) == ("not_applicable", "Exempt: Kept as an example.")
    assert counts(code) == [(1, 0)]


@pytest.mark.parametrize(
    ("days", "index"),
    [([-3, -2, 1, 2], 1), ([1, 2], 0), ([-2, -1], 1), ([-4, 900, -2, -1, 1], 3), ([-1, 1, 2, -900, 3], 0)],
    ids=["plain", "all later", "all earlier", "a clock ahead", "a clock behind"],
)
def test_the_history_starts_where_the_tracker_opened(days, index):
    assert opening_index([OPENED + timedelta(days=day) for day in days], OPENED) == index


def test_a_later_refresh_parses_only_what_is_new(repo, survey, monkeypatch):
    seen = []
    judge = PatternCheck.judge
    monkeypatch.setattr(
        PatternCheck, "judge", lambda self, source: seen.append(source) or judge(self, source)
    )
    monkeypatch.setattr(PatternCheck, "runs", lambda _, source: seen.append(source) or ())
    repo.commit({"src/a.py": "new()"})
    first = survey()
    seen.clear()
    assert (survey(), seen) == (first, [])
    repo.commit({"src/b.py": "newer()"})
    assert (survey().history[:-1], seen) == (first.history, [b"newer()"])


def test_without_history_the_stored_one_is_kept_while_it_is_true(repo, survey):
    assert survey(history=False).history == ()
    repo.commit({"src/a.py": ""})
    full = survey()
    repo.commit({"src/b.py": ""})
    kept = survey(history=False)
    assert (kept.history, kept.changes, kept.files[0]) == (full.history, full.changes, full.files[0])
    assert survey() == cold(repo)
    repo.git("reset", "--hard", "HEAD~2")
    assert survey(history=False).history == ()


def test_every_refresh_equals_a_first_one(repo, cloned):
    def compare(definition=DEFINITION):
        code = cloned(definition=definition)
        assert code == cold(repo, definition=definition)
        shown = [file.finding.verdict for file in code.files if file.finding.relevant]
        assert counts(code)[-1] == (shown.count("old"), shown.count("fixed"))

    repo.commit({"src/a.py": script("a", "new()"), "src/c.py": script("c")}, "Fix a, add c (#2)")
    cloned()
    repo.commit(
        {"src/a.py": None, "src/x/a.py": script("a", "new()"), "src/c.py": None, "lib/c.py": script("c")}
    )
    compare()
    repo.write({"src/b.py": script("b", "new()")})
    repo.git("commit", "-a", "--amend", "-m", "Rewritten")
    compare()
    compare(replace(DEFINITION, exempt=(Exempt(path="src/b.py", reason="Kept"),)))
    compare(Definition(check=CheckSettings(regex=r"new\(\)", files=("src/*.py",))))
