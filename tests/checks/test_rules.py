"""Several rules in one check: what each matches, where it applies, and how it rewrites."""

import itertools
import pickle

import pytest
from ast_grep_py import SgRoot

from collector.checks import build_check
from collector.definition.parse import parse_definition
from collector.errors import InputError, NoSuchFile
from collector.records.code import SEARCHED_IN_PART, WHOLE_FILE, Match, Verdict
from collector.records.definition import CheckSettings, Definition, Rule
from collector.survey.scope import Scope

OLD_CALL = Rule(id="call", language="python", pattern="old($$$A)", rewrite="new($$$A)", fix="Call new().")
HEADER = Rule(id="header", regex="SPDX", require=True, fix="Add the header.")
RULE_FILE = """\
id: no-print
language: Python
message: Use the logger.
rule:
  pattern: print($TEXT)
  not: {inside: {matches: main, stopBy: end}}
utils:
  main: {kind: function_definition, has: {field: name, regex: ^main$}}
constraints:
  TEXT: {kind: string}
transform:
  LOUD: {convert: {source: $TEXT, toCase: upperCase}}
fix: |
  log($LOUD)
ignores: ["*_test.py"]
---
id: unused
language: python
severity: off
rule: {kind: call}
"""


def check(*rules, **settings):
    return build_check(CheckSettings(rules=rules, **settings))


def test_each_match_has_its_line_and_rule_and_each_rule_gives_its_advice():
    finding = check(OLD_CALL, HEADER, Rule(regex="TODO")).judge(b"old(old())\n# TODO\n")
    assert finding.matches == (Match(WHOLE_FILE, "header"), *[Match(1, "call")] * 2, Match(2, "rule-3"))
    assert (finding.line, finding.lines, finding.fix) == (1, (1, 2), "Call new(). Add the header.")
    assert finding.reason.startswith("The rule call matches 2 times, first on line 1. It lacks what")


def test_a_file_that_has_what_is_required_is_fixed_and_counts_as_evidence():
    finding = check(OLD_CALL, HEADER).judge(b"# SPDX\n")
    assert (finding.verdict, finding.relevant) == (Verdict.FIXED, True)


def test_a_rule_that_cannot_decide_spoils_fixed_but_not_old():
    rules = check(OLD_CALL, Rule(regex="TODO"))
    assert rules.judge(b"old(1, [\n").verdict is Verdict.UNKNOWN
    finding = rules.judge(b"# TODO\nold(1, [\n")
    assert (finding.verdict, [note.code for note in finding.notes]) == (Verdict.OLD, [SEARCHED_IN_PART])
    required = check(Rule(language="python", pattern="old($$$)", require=True))
    assert required.judge(b"old(1, [\n").verdict is Verdict.UNKNOWN


@pytest.mark.parametrize(
    ("language", "pattern", "source", "matches"),
    [
        (
            "go",
            "level.Error($$$A)",
            "package p\nfunc f() { level.Error(l).Log(); x := level.Error(l, m) }",
            2,
        ),
        ("go", "$X.Close($A)", "package p\nfunc f() { defer a.b.Close(1) }", 1),
        ("go", "[]byte($A)", "package p\nvar b = []byte(s)", 1),
        ("go", "ioutil.Discard", "package p\nvar w = f(ioutil.Discard)", 1),
        ("go", "sync.Map", "package p\nvar m sync.Map", 1),
        ("c", "old($A)", "int old(int a);\nint f() { old(a); return old(b) + old(c, d); }", 2),
        ("c", "old($A);", "int f() { old(a); return old(b); }", 1),
        ("cpp", "ns::old($$$A)", "int f() { ns::old(a); return ns::old(); }", 2),
        ("dart", "old($A)", "void f() { old(a); var x = old(b); }", 2),
        ("solidity", "old($A)", "contract A { function f() public { uint x = old(b); } }", 1),
        ("hcl", "old($A)", "x = old(b)\n", 1),
        ("css", "old($A)", "a { color: old(b); }", 1),
    ],
)
def test_a_pattern_that_looks_like_a_call_matches_calls(language, pattern, source, matches):
    for rule in (Rule(pattern=pattern), Rule(rule={"any": [{"pattern": pattern}]})):
        assert len(check(rule, language=language).judge(source.encode()).matches) == matches


@pytest.mark.parametrize(
    ("language", "pattern", "source"),
    [
        ("python", "Optional[$T]", "def f(a: Optional[int]): ...\nAlias = Optional[str]"),
        ("typescript", "React.FC<$P>", "let a: React.FC<A>, b: React.FC<B>;"),
        ("rust", "Box<$T>", "fn f(a: Box<A>) -> Box<B> {}"),
    ],
)
def test_a_pattern_that_looks_like_a_generic_type_matches_types(language, pattern, source):
    assert len(check(language=language, pattern=pattern).judge(source.encode()).matches) == 2


@pytest.mark.parametrize(
    ("language", "frame", "gaps"),
    [
        ("go", "package p\nfunc f() {{ a{}.{}b(1).c() }}", ["/* x */", "// x\n", "\n\t"]),
        ("python", "(a{}.{}b(1).c())", ["# x\n", "\\\n"]),
        ("typescript", "a{}.{}b(1).c()", ["/** x */", "// x\n", "?", "!", "\u00a0"]),
        ("lua", "a{}.{}b(1).c()", ["--[[ x ]]", "-- x\n"]),
        ("ruby", "a{}.{}b(1).c()", ["# x\n", "&", "\n=begin\nx\n=end\n"]),
        ("java", "class A {{ void f() {{ a{}.{}b(1).c(); }} }}", ["/* x */", "<T>"]),
        ("kotlin", "fun f() {{ a{}.{}b(1).c() }}", ["/* x */", "?", "\n"]),
    ],
)
def test_the_shortcut_never_hides_a_match(language, frame, gaps):
    rules, matched = check(language=language, pattern="a.b($A).c()"), 0
    for before, after in itertools.product(["", " ", *gaps], repeat=2):
        source = frame.format(before, after)
        expected = len(SgRoot(source, language).root().find_all(pattern="a.b($A).c()"))
        assert len(rules.judge(source.encode()).matches) == expected, source
        matched += expected
    assert matched > 4


def test_an_underscore_in_a_pattern_is_not_taken_for_a_metavariable():
    assert check(language="js", pattern="_.map($A.rows)").judge(b"_.map(a.rows)").verdict is Verdict.OLD


def test_only_what_a_rule_needs_rules_a_file_out():
    rule = {"any": [{"pattern": "one()"}, {"kind": "lambda"}], "not": {"inside": {"pattern": "guard($$$)"}}}
    assert check(Rule(rule=rule, language="python")).judge(b"lambda: 1").verdict is Verdict.OLD


def test_broken_code_is_doubted_only_where_it_could_hide_a_match():
    named = check(Rule(rule={"kind": "call", "regex": r"^old\("}, language="python"))
    assert named.judge(b"f(1, [").verdict is Verdict.FIXED
    assert named.judge(b"old(1, [").verdict is Verdict.UNKNOWN
    unnamed = check(Rule(rule={"any": [{"kind": "call"}, {"pattern": "old"}]}, language="python"))
    assert unnamed.judge(b"f(1, [").verdict is Verdict.UNKNOWN


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("lib/a.py", {"py", "text"}),
        ("lib/gen/a.py", {"text"}),
        ("lib/a.js", {"tsx", "text"}),
        ("lib/a.txt", {"text"}),
        ("docs/a.md", {"docs"}),
        ("docs/a.py", None),
        ("docs/old/a.md", None),
    ],
)
def test_each_rule_keeps_to_its_own_files_and_language(path, expected):
    rules = (
        Rule(id="py", language="python", pattern="old()", exclude=("lib/gen",)),
        Rule(id="tsx", language="tsx", pattern="old()"),
        Rule(id="text", regex="old"),
        Rule(id="docs", regex="old", files=("docs/**/*.md",)),
    )
    scope = Scope(Definition(check=CheckSettings(files=("lib",), exclude=("docs/old",), rules=rules)))
    assert (path in scope) == (expected is not None)
    if expected:
        sent = pickle.loads(pickle.dumps(scope.check.for_file(path)))  # As a worker process gets it.
        assert {match.rule for match in sent.judge(b"old()").matches} == expected


def test_a_rule_file_becomes_part_of_the_definition(tmp_path):
    (tmp_path / "r.yml").write_bytes(b"\xef\xbb\xbf" + RULE_FILE.replace("\n", "\r\n").encode())
    text = '[[check.rules]]\nrule_file = "r.yml"'
    scope = Scope(parse_definition(text, tmp_path))
    (tmp_path / "r.yml").unlink()
    source = b"print('a')\nprint(1)\ndef main():\n    print('b')\n"
    finding = scope.check.judge(source)
    assert (finding.matches, finding.fix) == ((Match(1, "no-print"),), "Use the logger.")
    assert scope.check.repair(source).patched == source.replace(b"print('a')", b"log('A')")
    assert ("a/b.py" in scope, "a/b_test.py" in scope) == (True, False)
    with pytest.raises(NoSuchFile, match=r"check.rules\[1\].rule_file: there is no file"):
        parse_definition(text, tmp_path)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("", "nothing says what to look for. Add one of pattern"),
        ('pattern = "a"\nregex = "a"', "both set. Give each"),
        ('patern = "a"', "not a key. Did you mean 'pattern'"),
        ('regex = "a"\nrequire = "yes"', "true or false"),
        ('regex = "a"\n[[check.rules]]\nid = "mine"\nregex = "b"', "two rules have it"),
        ('regex = "\\bold"', "backspace .* 'single quotes'"),
        ('rule = { any = [{ kind = "call", regex = "old\\b" }] }', "backspace"),
        ('regex = "("', "Put a backslash"),
        ('pattern = "old($args)"', r"Write it \$ARGS"),
        ('pattern = "old($$$args)"', r"Write it \$\$\$ARGS"),
        ('pattern = "a"\nlanguage = "rusty"', "Did you mean 'rust'"),
        ('pattern = "old($ARG)"\nrewrite = "new($ARGS)"', r"captures no \$ARGS. Did you mean '\$ARG'"),
        ('pattern = "old($$$)"\nrewrite = "new($$$)"', "a name there"),
        ("regex = 'old(.)'\nrewrite = 'new$1'", r"Write \\1"),
        ("regex = 'old(.)'\nrewrite = 'new\\2'", "first group"),
        ('regex = "a"\nrequire = true\nrewrite = "b"', "nothing to rewrite"),
        ('rule = "call"', "a table"),
        ('rule = { kind = "cal" }', r"Kind `cal` is invalid\). Use a node's name in the python grammar"),
        ('rule = { kind = "call", has = { kind = "call", stopby = "end" } }', "Did you mean 'stopBy'"),
        ('rule = { any = ["old()"] }', r"any\[1\]: it must be a table"),
        ("rule = { pattern = 3 }", "cannot use it"),
        ("rule = {}", "one positive matcher"),
        ('rule = { matches = "u" }', "under `utils`"),
        ('rule_file = "tabs.yml"', "not valid YAML .* Indent with spaces"),
        ('rule_file = "loop.yml"', "not valid YAML"),
        ('rule_file = "sgconfig.yml"', "not an ast-grep rule .* `rule:`"),
    ],
)
def test_a_bad_rule_gets_its_id_the_cause_and_a_suggestion(keys, words, tmp_path, capfd):
    for name, text in {
        "tabs": "rule:\n\tkind: a",
        "loop": "rule: &a [*a]",
        "sgconfig": "ruleDirs: []",
    }.items():
        (tmp_path / f"{name}.yml").write_text(text)
    text = f'[check]\nlanguage = "python"\n[[check.rules]]\nid = "mine"\n{keys}'
    with pytest.raises(InputError, match=rf"check.rules\['mine'\].*{words}"):
        build_check(parse_definition(text, tmp_path).check)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("rule", "source", "patched"),
    [
        (OLD_CALL, "é = old(old(1), 2)  # old(3)\nold()", "é = new(new(1), 2)  # old(3)\nnew()"),
        (OLD_CALL, "\ufeffa\r\nb\nold(1,  # one\r\n  2)\r\n", "\ufeffa\r\nb\nnew(1,  # one\r\n  2)\r\n"),
        (
            Rule(language="python", pattern="old($A)", rewrite="x = $A\nnew(x)"),
            "if a:\r\n\told(1)\r\n",
            "if a:\r\n\tx = 1\r\n\tnew(x)\r\n",
        ),
        (OLD_CALL, "old(\n    a,\n    b,\n)", "new(\n    a,\n    b,\n)"),
        (Rule(regex=r"^old (?P<n>\w+)$", rewrite=r"new \g<n>"), "old a\r\nold b\r\n", "new a\r\nnew b\r\n"),
        (Rule(regex=r"^import old\n", rewrite=""), "import old\r\na\r\n", "a\r\n"),
        (
            Rule(language="js", pattern="var $A = $B", rewrite="let $A = $B"),
            "var a = {};\n[1].map(f)\nvar b = 2\n",
            "let a = {};\n[1].map(f)\nlet b = 2\n",
        ),
        (
            Rule(language="python", pattern="old($$$A)", rewrite="new(x, $$$A) + new($$$A, y)"),
            "old()\nold(a,)",
            "new(x) + new(y)\nnew(x, a,) + new(a, y)",
        ),
    ],
    ids=["nested", "mixed line ends", "indented", "wrapped", "groups", "removal", "semicolon", "commas"],
)
def test_a_rewrite_keeps_every_other_byte(rule, source, patched):
    assert check(rule).repair(source.encode()).patched == patched.encode()


@pytest.mark.parametrize(
    ("rewrite", "more", "source", "words"),
    [
        ("old($A, 1)", [Rule(pattern="old($A, $B)", rewrite="old($A)")], b"old(1)", "still matches"),
        ("f(old($A), old($A))", [], b"old(1)", "still matches"),
        ("new($A", [], b"old(1)", "not be valid python"),
        ("new($A, 1)", [], b"old(key=2)", "not be valid python"),
        ("$A.new()", [], b"old(a)\nold(a + b)", "On line 2 the rewritten code would group differently"),
        ("$A * 2", [], b"old(a) ** 2", "group differently"),
        ("a($A)\nb($A)", [], b"if x: old(1)", "group differently"),
        (None, [Rule(pattern="import a", rewrite="import b")], b"import a, c", "drop code"),
        (
            None,
            [Rule(rule={"any": [{"pattern": "assert $A"}]}, rewrite="f($A)")],
            b"assert a, b",
            "drop code",
        ),
        ("new($A)", [], b"old(1  # why\n)", "drop a comment"),
        ("if a:\n    $A", [], b"old([\n])", "indent"),
        ("new($A)", [], b"old(1)  # \xe9", "not UTF-8"),
        ("new($A)", [Rule(id="todo", regex="TODO")], b"old(1)  # TODO", "no `rewrite` for the rule todo"),
        ("new($A)", [HEADER], b"old(1)", "by hand"),
        ("new()", [HEADER], b"old(SPDX)", "would not pass"),
        (None, [], b"old(1)", "by hand"),
    ],
)
def test_a_rewrite_that_is_not_sound_is_refused(rewrite, more, source, words):
    repair = check(Rule(pattern="old($A)", rewrite=rewrite), *more, language="python").repair(source)
    assert repair.patched is None
    assert words in repair.reason


@pytest.mark.parametrize(
    ("path", "source", "names"),
    [
        ("a.sh", "f() {\n x\n}", "f"),
        ("a.c", "static int *f(int a) { struct S x; }\nstruct S { int a; };", "f S"),
        ("a.cc", "class A { void m() {} };\ntemplate<class T> T& B<T>::g(int a) {}", "A A.m B.g"),
        ("a.cs", "namespace N { class A { void M() {} } }", "A A.M"),
        ("a.dart", "class A { void m() { a(); } }\nint f() { return 1; }", "A A.m f"),
        ("a.ex", "defmodule A.B do\n def f(x) when x > 1 do\n g(1)\n end\nend", "A.B A.B.f"),
        ("a.go", "package p\nfunc (a *A[T]) M() {}\ntype A struct{}\nfunc f() {}", "A.M A f"),
        ("a.hs", "f :: Int -> Int\nf x = 1\ng = 2", "f g"),
        ("a.java", "class A { A() {} int m() {} }", "A A.A A.m"),
        ("a.js", "class A { m() {} f = () => 1 }\nconst g = memo(() => 1), n = 1", "A A.m A.f g"),
        ("a.kt", "class A {\n fun m() {}\n}\nfun f() = 1", "A A.m f"),
        ("a.lua", "function M:h() end\nlocal function g() end", "M.h g"),
        ("a.php", "<?php class A { function m() {} } function f() {}", "A A.m f"),
        ("a.py", "class A:\n  async def m(self):\n    def inner(): ...\ndef f(): ...", "A A.m A.m.inner f"),
        ("a.rb", "module M\n class A\n  def ok?; end\n  def self.n; end\n end\nend", "M M.A M.A.ok? M.A.n"),
        ("a.rs", "impl<T> X for A<T> { fn m() {} }\nmod z { fn f() {} }", "A A.m f"),
        ("a.scala", "class A { def m = 1 }", "A A.m"),
        ("a.sol", "contract A { function f() public {} }", "A A.f"),
        ("a.swift", "extension A { func n() {} }", "A A.n"),
        ("a.ts", "export abstract class A { f = () => 1 }\nexport function g() {}", "A A.f g"),
        ("a.tsx", "const A = () => <b />", "A"),
        ("a.zig", "const A = struct { fn m() void {} };", "A A.m"),
        ("a.txt", "def f(): ...", ""),
    ],
)
def test_functions_and_classes_are_named_with_what_is_around_them(path, source, names):
    assert [symbol.name for symbol in check(regex="x").symbols(path, source.encode())] == names.split()


def test_a_definition_reaches_from_its_decorators_to_its_last_line():
    (symbol,) = check(regex="x").symbols("a.py", b"a = 1\n@one\n@two\ndef f():\n    pass\n\nb = 2\n")
    assert (symbol.first_line, symbol.last_line) == (2, 5)
