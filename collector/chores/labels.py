"""Which pull requests get the label that keeps the auto-close bot away."""

from collector.board.auto_close import needs_label
from collector.records.board import ActionKind, Board, Status
from collector.records.thread import Pull


def pulls_to_label(board: Board) -> list[Pull]:
    """Those that the bot would close: now, once reworded, or once reopened.

    Anyone can mention a tracker, so a pull request must also do one of its items or threaten to close it.
    """
    definition, thread = board.tracker.definition, board.tracker.thread
    if definition.auto_close is None or definition.auto_close.bypass_label is None:
        return []
    wanted = {
        pull.url
        for row in board.rows
        for pull in row.pulls
        if pull.state == "open" or row.status is not Status.DONE
    }
    wanted |= {action.url for action in board.actions if action.kind is ActionKind.CLOSES_TRACKER}
    return [
        one for one in thread.pulls if one.url in wanted and needs_label(one, definition, thread, board.as_of)
    ]
