"""What a maintainer should do."""

from collections.abc import Iterator

from collector.board import HOW_TO_PLACE, Group, action_groups, pace, placing
from collector.cli.terminal.heading import heading
from collector.cli.terminal.layout import paragraph, title, verbatim
from collector.records.board import ActionKind, Board
from collector.text import in_sentence, listing, shorten


def triage_lines(board: Board) -> Iterator[str]:
    yield from heading(board)
    if speed := pace(board):
        yield from paragraph(f"Pace: {speed.text}")
    for group in action_groups(board):
        yield from title(group.title, len(group.actions), urgent=group.urgent)
        yield from _chores(group, group.summary) if group.summary else _actions(group)
        if group.command:
            yield from verbatim(f"To see the edit: {group.command}", 2)
    if unplaced := board.unplaced:
        yield from title("Claims that could not be placed", len(unplaced))
    for one in unplaced:
        yield from paragraph(f'{one.login}: "{shorten(one.text, 100)}"', "  - ")
        yield from paragraph(one.reason, "    ")
        yield from verbatim(one.url, 4, dim=True)
    if unplaced:
        yield from paragraph(HOW_TO_PLACE, "  ")
        yield from verbatim(placing(unplaced[0]), 6)
    if not board.actions and not unplaced:
        yield from ("", "Nothing needs a maintainer.")


def _actions(group: Group) -> Iterator[str]:
    if group.advice:
        yield from paragraph(f"For each: {group.advice}", "  ")
    for action in group.actions:
        yield from paragraph(action.evidence, "  - ")
        yield from verbatim(action.url, 4, dim=True)
        if not group.advice:
            yield from paragraph(action.advice, "    ")
        yield from verbatim(action.lines, 6)


def _chores(group: Group, summary: str) -> Iterator[str]:
    items = [action.item for action in group.actions if action.item]
    if group.kind is ActionKind.ADD_ITEM:
        yield from paragraph(summary, "  - ")
        yield from (line for item in items for line in verbatim(item.path, 6))
    else:
        names = listing([in_sentence(item.label) for item in items])
        yield from paragraph(f"{summary} They are {names}.", "  - ")
