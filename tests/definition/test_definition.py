"""Naming a tracker, and the definition's TOML."""

import re
from pathlib import Path

import pytest
from msgspec import inspect

from collector.definition import resolve_target
from collector.definition.parse import parse_definition
from collector.definition.template import template
from collector.errors import InputError
from collector.records.definition import Definition
from collector.records.thread import Ref


@pytest.mark.parametrize(
    "text",
    [
        "HuggingFace/Diffusers#8384",
        "https://github.com/huggingface/diffusers/issues/8384",
        "https://www.github.com/huggingface/diffusers/issues/8384/",
        " github.com/huggingface/diffusers/issues/8384#issuecomment-1 ",
    ],
)
def test_every_way_to_name_the_issue_finds_its_bundled_definition(text):
    target = resolve_target(text)
    assert target.ref == Ref("huggingface/diffusers", 8384)
    assert target.definition.check.kind == "scheduler"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("https://github.com/a/b/pull/3", "is a pull request"),
        ("a/b", "neither an issue nor a definition"),
        ("a/..#1", "neither an issue nor a definition"),
        ("a/b#0", "neither an issue nor a definition"),
    ],
)
def test_other_text_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        resolve_target(text)


@pytest.mark.parametrize(
    ("toml", "key", "suggestion"),
    [
        ("claim_day = 3", "`claim_day`", "'claim_days'"),
        ('claim_days = "3"', "`claim_days`", "whole number"),
        ("claim_days = true", "`claim_days`", "whole number"),
        ("claim_days = 0", "`claim_days`", "from 1"),
        ('maintainers = "one"', "`maintainers`", "a list"),
        ('issue = "8384"', "`issue`", "owner/repo#123"),
        ('root = "../x"', "`root`", "inside"),
        ('files = ["x"]', "`files`", "under [check]"),
        ('check = "scheduler"', "`check`", "[check]"),
        ('[check]\nkind = "sheduler"', "`check.kind`", "'scheduler'"),
        ('[check]\nregex = "x"\nroot = "src"', "`check.root`", "top of the file"),
        ('[check]\npattern = "f($A)"', "check.language", '"python"'),
        ("[check]", "`check`", "`regex`"),
        ('[auto_close]\nexempt_associations = ["member"]', "exempt_associations`", "'MEMBER'"),
        ('[contributors]\ntitle = "{nam}"', "`contributors.title`", "'name'"),
        ('[[exempt]]\npath = "a.py"', "`exempt[1].reason`", "Add it"),
        ('[exempt]\npath = "a.py"', "`exempt`", "[[exempt]]"),
        ('[[ignore]]\nreason = "x"', "`ignore[1]`", "`comment`"),
        ('[[ignore]]\npull = "#12"', "`ignore[1].pull`", "without quotes"),
        ("[[ignore]]\npull = 1.5", "`ignore[1].pull`", "whole number"),
        ('[check]\nregex = "a\\("', "line 2", "single quotes"),
        ('[check]\nregex = "a"\nregex = "b"', "set twice", "[[check.rules]]"),
        ('root =\u00a0"src"', "line 1", "no-break spaces"),
        ('```toml\nroot = "src"\n```', "line 1", "``` lines"),
        ("root = “src”", "line 1", "straight quotes"),
    ],
)
def test_a_mistake_gets_its_key_and_a_suggestion(toml, key, suggestion):
    with pytest.raises(InputError) as caught:
        parse_definition(toml)
    assert key in str(caught.value)
    assert suggestion in str(caught.value)


def test_a_file_saved_on_windows_and_typed_loosely_is_read(tmp_path):
    file = tmp_path / "t.toml"
    file.write_bytes(b"\xef\xbb\xbfissue = 'a/b#1'\r\nroot = '.\\src\\x\\'\r\nmaintainers = ['@One']\r\n")
    definition = resolve_target(str(file)).definition
    assert (definition.root, definition.maintainers) == ("src/x", ("One",))


@pytest.mark.parametrize(
    ("written", "repo"),
    [("7", "a/b"), ('"C/D#7"', "c/d"), ('"https://github.com/c/d/pull/7/files"', "c/d")],
)
def test_an_override_may_name_a_pull_request_of_another_repository(written, repo):
    definition = parse_definition(f"[[place]]\npull = {written}\nitems = ['x']\n[[ignore]]\npull = {written}")
    assert definition.place[0].pull_ref("a/b") == definition.ignore[0].pull_ref("a/b") == Ref(repo, 7)


def keys(kind):
    for field in getattr(kind, "fields", ()):
        yield field.name
        for inner in (field.type, getattr(field.type, "item_type", None), *getattr(field.type, "types", ())):
            yield from keys(inner)


def test_the_template_is_valid_as_written_and_with_every_key_switched_on():
    text = template("a/b#1")
    assert parse_definition(text) == Definition(issue="a/b#1")
    full = parse_definition(re.sub(r"^# (?=\[|\w+ = )", "", text, flags=re.MULTILINE))
    assert all((full.check, full.auto_close, full.place, full.ignore, full.exempt))


def test_every_key_is_in_the_template_and_the_manual():
    manual = (Path(__file__).parents[2] / "docs/definition.md").read_text()
    for key in set(keys(inspect.type_info(Definition))):
        ast_greps_own = key in ("constraints", "utils", "transform")
        assert ast_greps_own or re.search(rf"\b{key}( =|\])", template("a/b#1")), key
        assert re.search(rf"`\[*(check\.)?{key}\]*`", manual), key
