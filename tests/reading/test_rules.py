"""The table of rules, the phrases behind it, and the exchanges of tests/cases/wording.txt."""

import re
import shutil
from pathlib import Path

import pytest

from collector import reading
from collector.reading.checklist.items import read_items
from collector.reading.claims.patterns import compiled
from collector.reading.claims.rules import BY_ID, REPLIES, RULES, Act
from collector.reading.claims.statements import read_comment
from collector.reading.claims.tags import Tag
from collector.reading.names.index import Names
from collector.reading.text.phrases import tables
from collector.reading.version import RULES_VERSION, checksum
from collector.records.definition import Definition
from tests.support import scenarios
from tests.support.threads import exchange, holders, login, read, scenario

WORDING = (scenarios.CASES / "wording.txt").read_text(encoding="utf-8").splitlines()
EXCHANGES = [line for line in WORDING if line.strip() and not line.startswith("#")]


def rules_that_read(comment):
    thread = scenarios.thread_of(scenario())
    names, (author, body) = (
        Names(read_items(thread, Definition(), None), thread, None),
        comment.split(": ", 1),
    )
    return {one.rule for one in read_comment(body, author, names, {"maint-a"}).statements} | {REPLIES}


@pytest.mark.parametrize("rule", BY_ID.values(), ids=BY_ID)
def test_each_rule_reads_its_example(rule):
    talk, _, ending = re.sub(r"@(\w)\b", r"@user-\1", rule.example).partition(" =>")
    found = read(comments=exchange(talk))
    names = {item.key: item.claim_name for item in found.items}
    expected = {(login(word[0]), word[1], word[2:]) for word in ending.split()}
    claims = {(claim.login, ":", names[claim.item]) for claim in found.claims}
    assert claims | {(hint.login, "?", names[hint.item]) for hint in found.cautions} == expected
    # More names take on the rule of the clause that they continue.
    assert rule in rules_that_read(exchange(talk)[-1]) or rule.act is Act.MORE


def test_ids_are_unique():
    assert len({rule.id for rule in RULES}) == len(RULES)


def test_a_pattern_with_a_word_that_is_no_tag_is_refused():
    with pytest.raises(ValueError, match="intnet"):
        compiled("intnet verb")


def test_every_phrase_has_a_tag_and_every_language_only_roles_that_english_has():
    english, *others = tables().values()
    for table in (english, *others):
        assert set(table["comments"]) <= set(Tag)
        sections = {name for name, part in table.items() if isinstance(part, dict)} - {
            "comments",
            "spellings",
        }
        assert all(table[name].keys() <= english[name].keys() for name in sections)


def test_any_change_to_a_rule_or_a_phrase_changes_the_version(tmp_path):
    copy = shutil.copytree(Path(reading.__file__).parent, tmp_path / "reading")
    versions = [checksum(copy)]
    for name in ("claims/rules.py", "text/languages/es.toml"):
        (copy / name).write_bytes((copy / name).read_bytes() + b"\n")
        versions.append(checksum(copy))
    assert versions[0] == RULES_VERSION
    assert len(set(versions)) == 3


def is_read_right(line):
    expected, _, talk = line.removeprefix("miss ").partition(" <= ")
    wanted = {}
    for who, _, name in (pair.rpartition(":") for pair in expected.strip("- ").split()):
        wanted.setdefault(name, set()).add(login(who or "a"))
    return holders(read(comments=exchange(talk))) == wanted


def test_short_exchanges_are_read_right():
    assert [line for line in EXCHANGES if not line.startswith("miss ") and not is_read_right(line)] == []


@pytest.mark.xfail(strict=True, reason="a known miss")
@pytest.mark.parametrize("line", [line for line in EXCHANGES if line.startswith("miss ")])
def test_a_known_miss_is_read_right(line):
    assert is_read_right(line)
