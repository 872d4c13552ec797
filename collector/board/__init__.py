"""Pure rules: the checkbox, the pull requests and the code in; statuses, reviews and actions out."""

from datetime import datetime

from collector.board.actions import list_actions
from collector.board.closing import tracker_notice
from collector.board.contributing import Guide, Step, guide
from collector.board.events import Event, changes_since, match_changes, story, week
from collector.board.groups import HOW_TO_PLACE, Group, action_groups, placing
from collector.board.pace import Move, Pace, Way, moves, pace
from collector.board.parents import with_parents_summed
from collector.board.people import Where, Work, own_work
from collector.board.review import pull_remarks, review_of, review_pulls
from collector.board.rows import build_rows
from collector.board.standing import Offer, Standing, hint_text, offers, standing
from collector.board.status import STATUS_MEANING
from collector.board.totals import IDLE_CHECK, Summary, match_lines, matches_in, remarks, summary
from collector.records.board import Board, Tracker

__all__ = [
    "HOW_TO_PLACE",
    "IDLE_CHECK",
    "STATUS_MEANING",
    "Event",
    "Group",
    "Guide",
    "Move",
    "Offer",
    "Pace",
    "Standing",
    "Step",
    "Summary",
    "Way",
    "Where",
    "Work",
    "action_groups",
    "build_board",
    "changes_since",
    "guide",
    "hint_text",
    "match_changes",
    "match_lines",
    "matches_in",
    "moves",
    "offers",
    "own_work",
    "pace",
    "placing",
    "pull_remarks",
    "remarks",
    "review_of",
    "standing",
    "story",
    "summary",
    "tracker_notice",
    "week",
]


def build_board(tracker: Tracker, as_of: datetime) -> Board:
    rows = build_rows(tracker, as_of)
    reviews = review_pulls(tracker, rows, as_of)
    actions = list_actions(tracker, rows, reviews, as_of)
    return Board(
        tracker=tracker, as_of=as_of, rows=with_parents_summed(rows), actions=actions, reviews=reviews
    )
