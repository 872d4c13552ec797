"""Corrects a tracker's checklist, touching only the lines concerned.

Every correction is read back with the rules that a refresh uses. One that does not read as intended is
tried in a plainer form, and in the end left to a person.
"""

import posixpath
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from collector.chores import spelling
from collector.chores.lines import Line, split_lines, usual_ending
from collector.chores.placement import ATTEMPTS, Layout, Spot, relative
from collector.reading import read_thread
from collector.records.board import ActionKind, Board, Tracker
from collector.records.reading import Item
from collector.records.thread import Thread

BOXES = frozenset({ActionKind.TICK_BOX, ActionKind.UNTICK_BOX})
LINES = frozenset({ActionKind.ADD_ITEM, ActionKind.FIX_ITEM})

Texts = dict[int | None, str]
"""The texts that hold a checklist, by comment id. The issue's body is under None."""


class Correction(NamedTuple):
    kind: ActionKind
    item: Item


class Corrected(Struct, frozen=True, kw_only=True):
    before: Texts
    after: Texts
    made: tuple[Correction, ...] = ()
    left: tuple[Correction, ...] = ()
    """Those that need a person: the line has no box, say."""


_Origin = int | str | None
"""Where a line of a corrected text came from: its former index, the path it adds, or neither."""


def corrections_due(board: Board, kinds: Collection[ActionKind] = BOXES | LINES) -> list[Correction]:
    """The board's checklist actions. A line that is struck out has been settled by a person."""
    if board.tracker.had_checklist and not any(row.item.listed and row.item.path for row in board.rows):
        kinds = set(kinds) - {ActionKind.ADD_ITEM}  # A maintainer may have removed the list of files.
    return [
        Correction(action.kind, action.item)
        for action in board.actions
        if action.kind in kinds and action.item is not None and not action.item.struck
    ]


def corrected_body(board: Board) -> str:
    """The issue's body with every box and line corrected; unchanged if nothing is due."""
    return correct(board.tracker, corrections_due(board)).after[None]


def correct(tracker: Tracker, corrections: Sequence[Correction]) -> Corrected:
    """Make as many of the corrections as read back rightly, in the body and the comments that continue it."""
    before = checklist_texts(tracker)
    attempts = {correction: 0 for correction in corrections if _is_safe(correction, tracker)}
    paths = tracker.code.paths if tracker.code else ()
    layout = Layout(before, tracker.reading.items, tracker.definition.root, paths) if attempts else None
    while layout and attempts:
        drafts = _draft(tracker, before, attempts, layout)
        after = {key: "".join(line.text + line.ending for line, _ in lines) for key, lines in drafts.items()}
        failed = _misread(tracker, after, drafts, attempts)
        if not failed:
            left = tuple(correction for correction in corrections if correction not in attempts)
            return Corrected(before=before, after=after, made=tuple(attempts), left=left)
        for correction in failed:
            attempts[correction] += 1
            if correction.kind in BOXES or attempts[correction] == ATTEMPTS:
                del attempts[correction]
    return Corrected(before=before, after=before, left=tuple(corrections))


def checklist_texts(tracker: Tracker) -> Texts:
    holders = {item.comment_id for item in tracker.reading.items}
    comments = {comment.id: comment.body for comment in tracker.thread.comments if comment.id in holders}
    return {None: tracker.thread.issue.body} | comments


def with_texts(thread: Thread, texts: Mapping[int | None, str]) -> Thread:
    """The thread as it is once these texts are saved."""
    return replace(
        thread,
        issue=replace(thread.issue, body=texts.get(None, thread.issue.body)),
        comments=tuple(
            replace(one, body=texts[one.id]) if one.id in texts else one for one in thread.comments
        ),
    )


def _is_safe(correction: Correction, tracker: Tracker) -> bool:
    item = correction.item
    if correction.kind is ActionKind.FIX_ITEM and item.problem == "gone" and not item.checked:
        # Striking out marks it done, and a name that matches no file may be a file still to be written.
        changes = tracker.code.changes if tracker.code else ()
        if not any(
            one.after is None and f"/{one.path}".endswith(f"/{item.label}".rstrip("/")) for one in changes
        ):
            return False
    if correction.kind is ActionKind.ADD_ITEM:
        # A file that is listed function by function needs a line for each other one, which a person words.
        in_parts = any(one.symbol and one.path == item.path for one in tracker.reading.items)
        return item.path is not None and spelling.can_be_listed(item.path) and not in_parts
    return item.line is not None and (correction.kind in BOXES or spelling.can_be_listed(item.path or ""))


def _draft(
    tracker: Tracker, before: Texts, attempts: Mapping[Correction, int], layout: Layout
) -> dict[int | None, list[tuple[Line, _Origin]]]:
    texts = {key: split_lines(text) for key, text in before.items()}
    additions = []
    for correction, attempt in attempts.items():
        item = correction.item
        if item.line is None:
            additions.append((item.path or "", attempt))
            continue
        line = texts[item.comment_id][item.line]
        text = _rewritten(line.text, correction, attempt, tracker.definition.root)
        texts[item.comment_id][item.line] = Line(text, line.ending)
    blocks = layout.place(additions)
    return {
        key: _inserted(lines, {spot: block for spot, block in blocks.items() if spot.comment_id == key})
        for key, lines in texts.items()
    }


def _rewritten(line: str, correction: Correction, attempt: int, root: str) -> str:
    kind, item = correction
    if kind in BOXES:
        return spelling.with_box(line, ticked=kind is ActionKind.TICK_BOX)
    word = spelling.nearest_word(line, item)
    if word is None:
        return line
    if item.problem == "gone" or item.path is None:
        return spelling.struck_out(line, word)
    from_root = relative(item.path, root)
    if word.startswith(f"{root}/"):
        as_written = item.path
    elif item.problem == "misspelt":
        as_written = posixpath.join(*item.path.split("/")[-1 - word.count("/") :])
    else:
        as_written = from_root
    return spelling.with_name(line, word, (as_written, from_root, item.path)[min(attempt, 2)], item.path)


def _inserted(
    lines: Sequence[Line], blocks: Mapping[Spot, Sequence[tuple[str, str]]]
) -> list[tuple[Line, _Origin]]:
    """`lines` with the blocks put in. A new line ends as the line before it does."""
    result: list[tuple[Line, _Origin]] = [(line, index) for index, line in enumerate(lines)]
    usual = usual_ending(lines)
    for spot in sorted(blocks, key=lambda spot: (spot.before_line, spot.order), reverse=True):
        at = spot.before_line
        ending = (lines[at - 1].ending if at else "") or usual
        new: list[tuple[_Origin, str]] = [(None, text) for text in spot.opening]
        new += [*blocks[spot], *((None, text) for text in spot.closing)]
        result[at:at] = [(Line(text, ending), origin) for origin, text in new]
    if lines and not lines[-1].ending and result[-1][1] != len(lines) - 1:
        # The text ended without a line ending, and still does.
        result = [(Line(line.text, line.ending or usual), origin) for line, origin in result]
        result[-1] = (Line(result[-1][0].text, ""), result[-1][1])
    return result


def _misread(
    tracker: Tracker,
    after: Texts,
    drafts: Mapping[int | None, Sequence[tuple[Line, _Origin]]],
    corrections: Collection[Correction],
) -> list[Correction]:
    """The corrections that did not have their effect, or may have changed the meaning of another line."""
    thread = with_texts(tracker.thread, after)
    lists_only = replace(thread, comments=tuple(one for one in thread.comments if one.id in after))
    found: dict[tuple[int | None, _Origin], list[Item]] = {}
    for item in read_thread(lists_only, tracker.definition, tracker.code).items:
        if item.line is not None:
            origin = drafts[item.comment_id][item.line][1]
            found.setdefault((None if isinstance(origin, str) else item.comment_id, origin), []).append(item)

    def now(item: Item) -> list[Item]:
        return found.get((item.comment_id, item.path if item.line is None else item.line), [])

    failed = [one for one in corrections if not any(_has_effect(one, item) for item in now(one.item))]
    if failed:
        return failed
    sound = (item for item in tracker.reading.items if item.line is not None and not item.problem)
    if all(any(new.path == item.path for new in now(item)) for item in sound):
        return []
    return [one for one in corrections if one.kind in LINES] or list(corrections)


def _has_effect(correction: Correction, now: Item) -> bool:
    kind, item = correction
    if kind in BOXES:
        return bool(now.checked) == (kind is ActionKind.TICK_BOX)
    if item.problem == "gone":
        return now.struck
    return now.path == item.path and now.problem is None and (item.listed or not now.checked)
