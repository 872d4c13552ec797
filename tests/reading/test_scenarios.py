"""The reading of whole trackers, against their model-labelled expected readings."""

import os
import subprocess
import sys
from functools import cache

import pytest

from benchmarks.score import board_of, compare
from collector.reading import linked_refs, read_thread
from collector.records.definition import Definition
from collector.records.thread import Ref
from tests.support import scenarios

# A paraphrase gives only a hint. "Withheld" is a free item that a hint makes "ask first".
KNOWN_MISSES = {
    "claim-paraphrased": [
        "- [ ] Investigate speeding up Heap.merge with a bulk rebuild: claims [], not ['ann']"
    ],
    "pull-paraphrased": ["- [ ] Ensure size-related methods follow conventions: pulls [], not [7]"],
    "details-continued-in-comment": ["led: withheld"],
    "error-codes-numbered-tasks": ["TC210: pulls [4434], not []", "TC302: withheld"],
    "french-translation-pages": ["css/flexbox: claims ['user-e', 'user-h'], not ['user-h']"],
    "kernels-task-ids": ["gather: withheld", "cumsum: withheld"],
    "locales-flags": ["Hindi: withheld"],
    "same-name-two-frameworks": ["DatePicker: withheld", "Select: withheld"],
}


@cache
def mistakes(name):
    scenario = scenarios.load(name)
    return compare(scenario, board_of(scenario))[1]


def reading_of(scenario):
    return read_thread(scenarios.thread_of(scenario), Definition(), scenarios.code_of(scenario))


@pytest.mark.parametrize("name", [*scenarios.names(), *scenarios.faults()])
def test_a_tracker_is_read_as_labelled_but_for_its_known_misses(name):
    assert mistakes(name) == KNOWN_MISSES.get(name, [])


@pytest.mark.xfail(strict=True, reason="a known miss")
@pytest.mark.parametrize("name", KNOWN_MISSES)
def test_a_tracker_with_a_known_miss_is_read_as_labelled(name):
    assert mistakes(name) == []


def test_the_score_notices_a_wrong_reading():
    scenario = scenarios.load("inline-owners")
    scenario["comments"] = []
    counts, found = compare(scenario, board_of(scenario))
    assert counts["claims right"] < counts["claims"]
    assert any(mistake.endswith("unwarned") for mistake in found)


def test_on_the_first_tracker_one_claim_is_acknowledged_and_one_waits():
    reading = reading_of(scenarios.load("diffusers-8384"))
    assert {claim.login: (claim.asks_approval, claim.acknowledged_by) for claim in reading.claims} == {
        "adi-IL": (False, None),
        "shoutoutuoadi325": (False, "sayakpaul"),
        "primorLee": (True, None),
    }
    assert [item.label for item in reading.items if item.problem] == ["rain_instruct_pix2pix_sdxl.py"]
    assert reading.unplaced == reading.cautions == ()


@pytest.mark.parametrize("name", scenarios.names())
@pytest.mark.parametrize("code", [True, False], ids=["with code", "without"])
def test_the_comment_that_the_page_offers_claims_exactly_its_item(name, code):
    scenario = scenarios.load(name) | {"pulls": []}
    scenario["comments"] = [one for one in scenario["comments"] if "[ ]" in one["body"]]
    code = scenarios.code_of(scenario) if code else None
    items = read_thread(scenarios.thread_of(scenario), Definition(), code).items
    expected = set()
    for index, item in enumerate(items):
        for asks, ending in ((True, " Could a maintainer confirm?"), (False, "")):
            login = f"newcomer-{index}-{asks}"
            body = f"I would like to take `{item.claim_name}`.{ending}"
            scenario["comments"].append({"author": login, "body": body, "created_at": scenario["as_of"]})
            expected.add((login, item.key, asks))
    claims = read_thread(scenarios.thread_of(scenario), Definition(), code).claims
    assert {(c.login, c.item, c.asks_approval) for c in claims if c.login.startswith("newcomer")} == expected


@pytest.mark.parametrize("name", scenarios.names()[::3])
def test_line_endings_and_a_byte_order_mark_change_nothing(name):
    scenario = scenarios.load(name)
    before = reading_of(scenario)
    for post in (scenario, *scenario["comments"], *scenario["pulls"]):
        post["body"] = post["body"].replace("\r\n", "\n").replace("\n", "\r\n")
    assert reading_of(scenario) == before
    scenario["body"] = "\ufeff" + scenario["body"]
    assert [item.key for item in reading_of(scenario).items] == [item.key for item in before.items]


def test_the_reading_does_not_depend_on_the_hash_seed():
    script = (
        "from tests.support.scenarios import *; from collector.reading import read_thread;"
        "print(ascii([read_thread(thread_of(s), Definition(), code_of(s)) for s in map(load, names()[::3])]))"
    )
    root = scenarios.CASES.parent.parent
    outputs = {
        subprocess.run(
            [sys.executable, "-c", script],
            env={**os.environ, "PYTHONHASHSEED": seed},
            cwd=root,
            capture_output=True,
            check=True,
        ).stdout
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


def test_linked_refs_are_those_on_item_lines_and_beside_an_item_in_a_comment():
    thread = scenarios.thread_of(scenarios.load("issue-references"))
    numbers = [8790, 8801, 8802, 8803, 8804, 8805, 8806, 8807, 8885]
    expected = {Ref("example/query", number) for number in numbers} | {Ref("example/query-python", 780)}
    assert linked_refs(thread.issue, thread.comments, Definition()) == expected


def test_the_rules_version_is_known_without_loading_a_parser():
    script = "import sys, collector.reading.version; sys.exit('markdown_it' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
