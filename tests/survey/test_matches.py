"""What the survey keeps of a pattern check's matches: counts, symbols and patches."""

import pytest

from collector.checks.pattern.check import PatternCheck
from collector.records.definition import CheckSettings, Definition, Exempt, Rule
from tests.support.surveys import script


def test_the_history_counts_matches_so_a_half_migrated_file_shows(repo, survey):
    repo.commit({"src/a.py": script("a", "old(), old(), old()"), "src/kept.py": "old()"})
    repo.commit({"src/a.py": script("a", "old(), old(), new()")})
    repo.commit({"src/b.py": None})
    exempt = (Exempt(path="src/kept.py", reason="On purpose"),)
    code = survey(definition=Definition(check=CheckSettings(regex=r"old\(\)"), exempt=exempt))
    assert code.counts_matches
    assert [(point.old, point.match_count) for point in code.history] == [(2, 2), (2, 4), (2, 3), (1, 2)]


def test_equal_files_under_different_rules_get_different_verdicts(repo, survey):
    repo.commit({"lib/a.py": script("a")})
    rules = Rule(regex="old", files=("src",)), Rule(regex="absent")
    code = survey(definition=Definition(check=CheckSettings(rules=rules)))
    assert [file.path for file in code.files if file.finding.matches] == ["src/a.py", "src/b.py"]
    assert code.history[-1].old == 2


def test_a_finished_migration_has_matched_and_a_typo_has_not(repo, survey):
    repo.commit({"src/a.py": None, "src/b.py": None})
    assert survey().has_matched
    assert not survey(definition=Definition(check=CheckSettings(regex="odl"))).has_matched


def test_a_rule_that_never_matched_is_pointed_out_and_a_finished_one_is_not(repo, survey):
    repo.commit({"src/c.py": "older()"})
    repo.commit({"src/c.py": "new()"})
    rules = Rule(regex=r"old\("), Rule(id="done", regex="older"), Rule(id="typo", regex="odl")
    for _ in ("read from git", "stored"):
        survey.messages.clear()
        assert survey(definition=Definition(check=CheckSettings(rules=rules))).has_silent_rule
        (warning,) = [message for message in survey.messages if "Warning" in message]
        assert "The rule typo matches nothing in 4 files" in warning


def test_the_symbols_follow_the_checklist(repo, survey):
    repo.commit({"src/plain.py": "class A:\n    def m(self): ...\ndef f(): ...\ndef src(): ...\n"})

    def names(body):
        return [symbol.name for file in survey(body=body).files for symbol in file.symbols]

    assert names("## Do f\nSee f.\n- [ ] src/plain.py (as f does)") == []
    assert names("- [ ] src/plain.py::f") == ["f"]
    assert names("| Item | Status |\n|-|-|\n| `A.m()` | free |\n| `b` | done |") == ["A.m"]


def test_an_old_file_has_a_patch_or_a_reason_and_is_not_mended_twice(repo, survey, monkeypatch):
    repo.commit({"src/b.py": b"old()  # \xe9"})
    definition = Definition(check=CheckSettings(language="python", pattern="old()", rewrite="new()"))
    assert survey(definition=definition, history=False, patches=False).files[0].patch is None
    a, b, plain = survey(definition=definition).files
    assert a.patch.endswith("-old()\n+new()\n")
    assert (b.patch, "UTF-8" in b.no_patch, plain.patch, plain.no_patch) == (None, True, None, None)
    monkeypatch.setattr(PatternCheck, "repair", lambda *_: pytest.fail("mended again"))
    assert survey(definition=definition).files == (a, b, plain)
