"""Items that are functions or classes inside a file."""

import pytest
from msgspec.structs import replace

from collector.chores import Chore, plan_chores
from collector.records.code import Finding, Match, Symbol, Verdict
from tests.support.boards import board_of
from tests.support.chores import checked, scenario_of

SYMBOLS = tuple(
    Symbol(name=name, first_line=first, last_line=first + 2)
    for name, first in (("old_one", 1), ("Box.clean", 5), ("unlisted", 9), ("Box.json", 13), ("twice", 17))
)
OLD = Finding(verdict=Verdict.OLD, reason="3 matches.", matches=tuple(Match(n, "rule") for n in (2, 3, 10)))
CLEAN = Finding(verdict=Verdict.FIXED, reason="No match.", relevant=False)


def board_with(*names):
    scenario = scenario_of("\n".join(f"- [ ] `{name}`" for name in names))
    options = checked(scenario, {"pkg/a.py": OLD, "pkg/b.py": CLEAN})
    a, b = options["code"].files
    options["code"] = replace(
        options["code"],
        counts_matches=True,
        files=(replace(a, symbols=SYMBOLS), replace(b, symbols=SYMBOLS[-1:])),
    )
    return board_of(scenario, **options)


def test_each_has_its_own_verdict_and_the_rest_of_the_file_is_counted_once():
    board = board_with("pkg/a.py::old_one", "Box.clean", "pkg/b.py::moved_away")
    assert [(row.item.listed, row.verdict, row.matches) for row in board.rows] == [
        (True, "old", 2),
        (True, "fixed", 0),
        (True, "unknown", 0),
        (False, "old", 1),
    ]
    plan = plan_chores(board, board.tracker.thread, [Chore.BOXES, Chore.LINES], None)
    assert [(kind, item.label) for kind, item in plan.made] == [("tick_box", "Box.clean")]


@pytest.mark.parametrize(
    "name", ["Box.json", "(*Box).json", "pkg.Box.json", "a.Box.json", "pkg/a.py::Box::json"]
)
def test_a_method_is_found_however_it_is_spelt(name):
    assert board_with(name).rows[0].item.symbol == "Box.json"


def test_a_name_that_two_files_define_has_no_verdict_and_says_why():
    row = board_with("twice").rows[0]
    assert (row.verdict, "FILE::twice" in row.reason) == (None, True)


def test_a_file_whose_old_functions_are_all_listed_is_not_an_item_again():
    assert [row.item.listed for row in board_with("old_one", "unlisted()").rows] == [True, True]
