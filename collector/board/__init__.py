"""Pure rules: the checkbox, the pull requests and the code in; statuses and actions out."""

from datetime import datetime

from collector.board.actions import grouped_actions, list_actions
from collector.board.contributing import Guide, Offer, guide, offers
from collector.board.events import Event, story, week
from collector.board.parents import with_parents_summed
from collector.board.rows import build_rows
from collector.board.status import STATUS_MEANING
from collector.board.totals import Summary, summary
from collector.records.board import Board, Tracker

__all__ = [
    "STATUS_MEANING",
    "Event",
    "Guide",
    "Offer",
    "Summary",
    "build_board",
    "grouped_actions",
    "guide",
    "offers",
    "story",
    "summary",
    "week",
]


def build_board(tracker: Tracker, as_of: datetime) -> Board:
    rows = build_rows(tracker, as_of)
    actions = list_actions(tracker, rows, as_of)
    return Board(tracker=tracker, as_of=as_of, rows=with_parents_summed(rows), actions=actions)
