"""Triage as people read it: the actions under headings, with a run of like chores as one entry."""

from itertools import groupby

from msgspec import Struct

from collector.board.pull_actions import followed, review_action
from collector.records.board import URGENT, Action, ActionKind, Board, Stage
from collector.records.reading import Unplaced
from collector.text import count

_TITLES = {
    ActionKind.TRACKER_CLOSED: "The tracker is closed, with work left",
    ActionKind.TRACKER_LOCKED: "The tracker is locked, with work left",
    ActionKind.CLOSES_TRACKER: "Would close the whole tracker",
    ActionKind.AUTO_CLOSE: "The bot is about to close",
    ActionKind.BOT_CLOSED: "Closed by the bot",
    ActionKind.DUPLICATE_WORK: "Duplicate work",
    ActionKind.ANSWER_CLAIM: "Claims waiting for an answer",
    ActionKind.CONFIRM: "Hints to confirm",
    ActionKind.STALE_CLAIM: "Claims gone quiet",
    ActionKind.TICK_BOX: "Done, but not ticked",
    ActionKind.UNTICK_BOX: "Ticked, but still old",
    ActionKind.ADD_ITEM: "Old, and missing from the checklist",
    ActionKind.FIX_ITEM: "Lines to correct",
}
_CHORES = {
    ActionKind.TICK_BOX: ("--boxes", "done, but not ticked."),
    ActionKind.UNTICK_BOX: ("--boxes", "ticked, but the code is still old."),
    ActionKind.ADD_ITEM: ("--lines", "old, and not on the checklist."),
    ActionKind.FIX_ITEM: ("--lines", None),
}
_ONE_BY_ONE = 3

HOW_TO_PLACE = "Ask which item they mean, or settle it in the definition. For the first one:"


class Group(Struct, frozen=True, kw_only=True):
    kind: ActionKind
    stage: Stage | None
    title: str
    actions: tuple[Action, ...]
    command: str | None
    """The command that shows the edit."""

    @property
    def key(self) -> str:
        return self.stage or self.kind

    @property
    def urgent(self) -> bool:
        return self.kind in URGENT

    @property
    def advice(self) -> str | None:
        """What to do about each, where that is the same for several."""
        shared = len(self.actions) > 1 and len({action.advice for action in self.actions}) == 1
        return self.actions[0].advice if shared else None

    @property
    def summary(self) -> str | None:
        """One sentence that stands for all of the actions, where they are many and differ only by item."""
        _, state = _CHORES.get(self.kind, (None, None))
        many = len(self.actions) > _ONE_BY_ONE
        return f"{count(len(self.actions), 'item')} are {state}" if state and many else None


def action_groups(board: Board) -> list[Group]:
    """Most urgent first. Each open pull request stands under its stage, which says what it leaves unfixed."""
    due = [action for action in board.actions if action.kind is not ActionKind.PULL_NOT_FIXING]
    waiting = [
        review_action(review, board.as_of)
        for review in followed(board.tracker, board.reviews)
        if review.in_triage and not review.maintainers_turn
    ]
    groups = groupby(sorted((*due, *waiting), key=urgency), lambda one: (one.kind, one.stage))
    issue = board.tracker.thread.issue.ref
    return [
        Group(
            kind=kind,
            stage=stage,
            title=stage.label if stage else _TITLES[kind],
            actions=tuple(actions),
            command=f"partof apply {issue} {_CHORES[kind][0]}" if kind in _CHORES else None,
        )
        for (kind, stage), actions in groups
    ]


def placing(claim: Unplaced) -> str:
    """The lines of a definition that settle a claim which names no item."""
    source = f"comment = {claim.comment_id}"
    return f'# If it is a claim:\n[[place]]\n{source}\nitems = ["NAME"]\n\n# If not:\n[[ignore]]\n{source}'


_RANKS = {value: rank for order in (ActionKind, Stage) for rank, value in enumerate(order)}


def urgency(action: Action) -> tuple[int, int, float]:
    stage = _RANKS[action.stage] if action.stage else 0
    return _RANKS[action.kind], stage, action.due.timestamp() if action.due else 0
