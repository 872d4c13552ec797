import pytest

from collector.checks import build_check
from collector.checks.pattern import textual
from collector.checks.pattern.languages import SUFFIXES
from collector.errors import InputError
from collector.records.code import Verdict
from collector.records.definition import CheckSettings


def check(**settings):
    return build_check(CheckSettings(**settings))


def test_a_pattern_matches_code_and_not_comments_or_strings():
    calls = check(pattern="old($$$)", language="python", fix="Call new().")
    finding = calls.judge(b"# old(1)\ntext = 'old(2)'\nold(\n    3)\nx = [old(), old()]\n")
    assert (finding.verdict, finding.line, finding.lines) == (Verdict.OLD, 3, (3, 5))
    assert (finding.reason, finding.fix) == (
        "The old pattern occurs 3 times, first on line 3.",
        "Call new().",
    )


@pytest.mark.parametrize("settings", [{"regex": r"\bold\("}, {"pattern": "old()", "language": "python"}])
def test_a_file_without_a_match_is_fixed_but_not_relevant(settings):
    finding = check(**settings).judge(b"bold()\n")
    assert (finding.verdict, finding.relevant) == (Verdict.FIXED, False)


@pytest.mark.parametrize(
    ("language", "text", "source"),
    [
        ("Rust", "$X.unwrap()", "fn f() {\n  g().unwrap();\n}"),
        ("js", "var $A = $B", "let a = 1;\nvar b = 2;"),
        ("ts", "$X as any", "let a = 1;\nf(a as any);"),
        ("c++", "NULL", "int a;\nint *b = NULL;"),
        ("go", "errors.Wrap($E, $M)", 'package p\nfunc f() error { return errors.Wrap(e, "x") }'),
        ("java", "new Vector<$T>()", "class A {\n Object v = new Vector<String>(); }"),
        ("php", "mysql_query($Q)", "<?php\nmysql_query($sql);"),
        ("python", "class $A(object)", "x = 1\nclass A(object): pass"),
        ("python", "old('(')", "x = 1\nold('(')"),
    ],
)
def test_patterns_work_in_many_languages(language, text, source):
    assert check(pattern=text, language=language).judge(source.encode()).line == 2


def test_every_listed_language_can_be_parsed():
    for language in SUFFIXES:
        assert check(pattern="old", language=language).judge(b"").verdict is Verdict.FIXED


def test_the_language_follows_from_the_globs():
    assert check(pattern="$X.unwrap()", files=("src/**/*.rs",)).judge(b"fn f() { a.unwrap(); }").line == 1


@pytest.mark.parametrize(
    "source",
    [
        b"a\n\n old\n",
        b"a\r\n\r\n old\r\n",
        b"\xef\xbb\xbfa\n\nold",
        b"\xe9\n\nold",
        "a\n\nold".encode("utf-16"),
    ],
    ids=["lf", "crlf", "bom", "latin-1", "utf-16"],
)
def test_a_regex_works_by_line_in_any_encoding(source):
    assert check(regex=r"^\s*old$").judge(source).line == 3


def test_a_binary_file_is_not_searched():
    finding = check(regex="old").judge(b"\x89PNG\0old")
    assert (finding.verdict, finding.relevant) == (Verdict.NOT_APPLICABLE, False)


def test_a_catastrophic_regex_gives_unknown(monkeypatch):
    monkeypatch.setattr(textual, "SECONDS", 0.05)
    finding = check(regex=r"^(a|aa)+$").judge(b"a" * 80 + b"!")
    assert finding.verdict is Verdict.UNKNOWN
    assert "check.regex" in finding.reason


def test_a_huge_file_is_unknown_only_if_it_could_match():
    calls = check(pattern="old()", language="python")
    assert calls.judge(b"x = 1\n" * 200_000).verdict is Verdict.FIXED
    assert calls.judge(b"x = 1\n" * 200_000 + b"old()").verdict is Verdict.UNKNOWN


def test_broken_code_that_may_hide_a_match_is_unknown():
    calls = check(pattern="old($$$)", language="python")
    assert calls.judge(b"x = 1\nold(1, [\n").verdict is Verdict.UNKNOWN


def test_a_million_matches_stay_a_small_finding():
    finding = check(regex="x").judge(b"x\n" * 1_000_000)
    assert "at least 10,000 times" in finding.reason
    assert len(finding.lines) == 50


def test_the_id_changes_with_whatever_changes_a_finding():
    variants = [
        {"regex": "a"},
        {"regex": "b"},
        {"regex": "a", "fix": "c"},
        {"pattern": "a", "language": "go"},
    ]
    assert len({check(**settings).id for settings in variants}) == len(variants)
    assert check(regex="a").id == check(regex="a", files=("src",)).id


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "`check` needs `pattern`"),
        ({"regex": "a", "pattern": "a", "language": "go"}, "both set"),
        ({"regex": "old("}, "check.regex: missing"),
        ({"regex": "(" * 3000 + ")" * 3000}, "check.regex"),
        ({"regex": "((a{1000}){1000}){1000}"}, "check.regex: its counted repeats"),
        ({"pattern": "old()"}, "check.language"),
        ({"pattern": "old()", "language": "pyton"}, "check.language: .* Did you mean .python"),
        ({"pattern": "old(", "language": "python"}, "check.pattern: .* do not pair up"),
        ({"pattern": "a; b", "language": "python"}, r"check.pattern: .*\(Multiple AST nodes are detected\)"),
    ],
)
def test_a_mistake_in_the_settings_names_its_key(settings, words, capfd):
    with pytest.raises(InputError, match=words):
        check(**settings)
    assert capfd.readouterr().err == ""
