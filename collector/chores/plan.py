"""Everything that `partof apply` would write, given the stored board and the thread as it is now."""

from collections.abc import Collection
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from collector.board import build_board
from collector.chores.checklist import BOXES, LINES, Correction, correct, corrections_due, with_texts
from collector.chores.labels import pulls_to_label
from collector.chores.status_comment import SIZE_LIMIT, same_text, status_comment
from collector.errors import InputError
from collector.reading import read_thread
from collector.records.board import Board
from collector.records.people import maintainers
from collector.records.reading import is_status_comment
from collector.records.thread import Comment, Pull, Thread, is_bot


class Chore(StrEnum):
    BOXES = "boxes"
    LINES = "lines"
    COMMENT = "comment"
    LABELS = "labels"


class Edit(Struct, frozen=True):
    comment_id: int | None
    """None for the issue's body, and for a status comment that is not yet posted."""
    before: str
    after: str


class Plan(Struct, frozen=True, kw_only=True):
    edits: tuple[Edit, ...] = ()
    """To the checklist: the body, and the comments that continue it."""
    made: tuple[Correction, ...] = ()
    left: tuple[Correction, ...] = ()
    """Corrections that need a person."""
    comment: Edit | None = None
    doubles: tuple[Comment, ...] = ()
    """Further status comments of the same account, which are removed."""
    rivals: tuple[Comment, ...] = ()
    """Status comments that another maintainer or a bot keeps. They are never edited."""
    label: str = ""
    pulls: tuple[Pull, ...] = ()
    """Those to label."""

    @property
    def chores(self) -> list[Chore]:
        """The kinds that have something to write."""
        kinds = {correction.kind for correction in self.made}
        work = (kinds & BOXES, kinds & LINES, self.comment or self.doubles, self.pulls)
        return [chore for chore, due in zip(Chore, work, strict=True) if due]


def plan_chores(stored: Board, thread: Thread, chores: Collection[Chore], login: str | None) -> Plan:
    """`login` is the token's account. Without one, any maintainer's status comment is taken for ours.

    A chore must be due both in the stored board and in `thread`. So one that is already done is not
    repeated, and a person's edit since the refresh is not undone on the word of older verdicts.
    """
    # Pull requests stay as stored, in step with the verdicts: a fresh merge beside old code would look free.
    # Only their edit times are fresh, since a refresh without a token cannot see those.
    known, edited = stored.tracker.thread, {pull.ref: pull.edited_at for pull in thread.pulls}
    dated = tuple(replace(pull, edited_at=edited.get(pull.ref) or pull.edited_at) for pull in known.pulls)
    now = _reread(stored, replace(known, issue=thread.issue, comments=thread.comments, pulls=dated))
    kinds = {*(BOXES if Chore.BOXES in chores else ()), *(LINES if Chore.LINES in chores else ())}
    was_due = {(one.kind, one.item.key) for one in corrections_due(stored, kinds)}
    due = [one for one in corrections_due(now, kinds) if (one.kind, one.item.key) in was_due]
    corrected = correct(now.tracker, due)
    edits = (Edit(key, text, corrected.after[key]) for key, text in corrected.before.items())
    plan = Plan(
        edits=tuple(edit for edit in edits if edit.before != edit.after),
        made=corrected.made,
        left=corrected.left,
    )
    if Chore.COMMENT in chores:
        # It describes the list as corrected, or the next run would have to write it again.
        plan = _with_comment(plan, now, with_texts(now.tracker.thread, corrected.after), login)
    policy = stored.tracker.definition.auto_close
    if Chore.LABELS in chores and policy and policy.bypass_label:
        seen = {pull.ref for pull in pulls_to_label(stored)}
        pulls = tuple(pull for pull in pulls_to_label(_reread(stored, thread)) if pull.ref in seen)
        plan = replace(plan, label=policy.bypass_label, pulls=pulls)
    return plan


def require_room(plan: Plan) -> None:
    """Refuse a plan that GitHub would refuse halfway through."""
    for edit in plan.edits:
        if len(edit.after) > SIZE_LIMIT:
            raise InputError(
                f"The corrected {text_name(edit.comment_id)} would have {len(edit.after):,} characters, and "
                f"GitHub allows {SIZE_LIMIT:,}. Move part of the list into a new comment and refresh, or "
                "leave out --lines."
            )


def text_name(comment_id: int | None) -> str:
    return "issue body" if comment_id is None else f"comment {comment_id}"


def _reread(board: Board, thread: Thread) -> Board:
    tracker = board.tracker
    if thread == tracker.thread:
        return board
    reading = read_thread(thread, tracker.definition, tracker.code)
    had_checklist = tracker.had_checklist or any(row.item.listed for row in board.rows)
    return build_board(
        replace(tracker, thread=thread, reading=reading, had_checklist=had_checklist), board.as_of
    )


def _with_comment(plan: Plan, board: Board, thread: Thread, login: str | None) -> Plan:
    staff = maintainers(thread, board.tracker.definition)
    marked = [one for one in thread.comments if is_status_comment(one.body)]
    credible = [one for one in marked if is_bot(one.author) or one.author.lower() in staff]
    own = credible if login is None else [one for one in marked if one.author.lower() == login.lower()]
    doubles = tuple(one for one in own[1:] if one.author == own[0].author)
    plan = replace(plan, doubles=doubles, rivals=tuple(one for one in credible if one not in own))
    # Posting it is no sign of life in its author's own claims, which would change what it says.
    others = tuple(one for one in thread.comments if one not in marked)
    text = status_comment(_reread(board, replace(thread, comments=others)))
    if not own:
        return replace(plan, comment=Edit(None, "", text))
    return plan if same_text(own[0].body, text) else replace(plan, comment=Edit(own[0].id, own[0].body, text))
