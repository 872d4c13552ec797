"""The bundled snapshot is current, holds no code, and reads as the scenario expects."""

from collections import Counter

import pytest

from collector.checks import build_check
from collector.usecases.loading import snapshot_board
from tests.support.scenarios import load


@pytest.fixture(scope="module")
def board():
    return snapshot_board()


def test_it_was_made_by_this_version_of_the_check(board):
    """Otherwise, run data/make_snapshot.py."""
    assert board.tracker.code.check == build_check(board.tracker.definition.check).id


def test_it_holds_facts_and_no_source_lines(board):
    code = board.tracker.code
    assert not any(file.excerpt or file.patch for file in code.files)
    assert all((code.history, code.heads, code.changes, any(file.runs for file in code.files)))
    verdicts = Counter(row.verdict for row in board.rows)
    assert (code.history[-1].old, code.history[-1].fixed) == (verdicts["old"], verdicts["fixed"])


def test_its_listed_items_are_those_that_the_scenario_expects(board):
    assert [
        {
            "label": row.item.label,
            "checked": row.item.checked,
            "claimants": [held.claim.login for held in row.claims],
            "pulls": [pull.ref.number for pull in row.pulls],
            "path": row.item.path,
        }
        for row in board.rows
        if row.item.listed
    ] == load("diffusers-8384")["expected"]["items"]


def test_its_triage_is_measured_from_its_own_date(board):
    assert [
        (a.kind, a.pull or a.item.label) for a in board.actions if a.kind not in ("review", "add_item")
    ] == [
        *(("closes_tracker", number) for number in (14527, 14528, 14540, 14546)),
        ("auto_close", 14542),
        ("answer_claim", "train_unconditional.py"),
        ("tick_box", "textual_inversion_sdxl.py"),
        ("fix_item", "rain_instruct_pix2pix_sdxl.py"),
    ]
