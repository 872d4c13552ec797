"""What the commands say about gaps in the data, and about settings that have no effect."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from collector.board.status import merged_since_check
from collector.records.board import Board, Tracker
from collector.records.code import Code
from collector.records.definition import Definition, Ignore, Place
from collector.text import shorten, suggestion


def warnings(board: Board) -> Iterator[str]:
    tracker = board.tracker
    if not any(row.item.listed for row in board.rows):
        yield f"{tracker.thread.issue.ref} has no checklist: no task list, table of items or sub-issues."
    if not tracker.thread.complete:
        # Each gap says its own remedy.
        remedy = "" if tracker.thread.gaps else " Refresh later, or set GITHUB_TOKEN."
        yield f"The data is incomplete, so an item may be taken.{remedy}"
    yield from tracker.thread.gaps
    if tracker.code and tracker.code.history_pending:
        yield (
            "The history has not been checked yet, so moved files and earlier fixes are missing. "
            "Run `partof refresh`, or let the running one finish."
        )
    if tracker.definition.check and not board.has_check:
        yield "The code has not been checked. Run `partof refresh` without --no-code."
    if late := {pull.name for row in board.rows if (pull := merged_since_check(row, tracker.code))}:
        yield (
            f"Verdicts may be out of date: {shorten(', '.join(sorted(late)), 80)} merged after the commit "
            "that was checked. Run `partof refresh` on the latest code."
        )
    root, paths = tracker.definition.root, tracker.code.paths if tracker.code else ()
    if root and paths and not any(path.startswith(f"{root}/") for path in paths):
        hint = suggestion(root.lower(), {path.rpartition("/")[0] for path in paths})
        yield f"The definition's `root`, {root!r}, is not a folder of the repository.{hint}"
    if tracker.thread.complete:
        yield from _idle_overrides(tracker)


def _idle_overrides(tracker: Tracker) -> Iterator[str]:
    """A mistyped number or name is valid TOML, and would otherwise do nothing without a word."""
    definition, home = tracker.definition, tracker.thread.issue.ref.repo
    comments = {comment.id for comment in tracker.thread.comments}
    covering = {cover.pull for cover in tracker.reading.covers}
    tables: dict[str, Sequence[Place | Ignore]] = {"place": definition.place, "ignore": definition.ignore}
    for name, overrides in tables.items():
        for index, override in enumerate(overrides, 1):
            idle = f"The definition's `{name}[{index}]` does nothing"
            if override.comment and override.comment not in comments:
                yield f"{idle}: the tracker has no comment {override.comment}. Correct it, or remove it."
            elif (
                name == "place" and override.pull and override.pull in (one.pull for one in definition.ignore)
            ):
                yield f"{idle}: an `ignore` names the same pull request. Keep one of the two."
            elif name == "place" and (pull := override.pull_ref(home)) and pull not in covering:
                shown = f"#{pull.number}" if pull.repo == home else pull
                yield f"{idle}: {shown} covers no item. Check its number, and the names in `items`."
    if definition.exempt and definition.check is None:
        yield "The definition's `exempt` does nothing without a [check]. Strike out the item's line instead."
    elif definition.exempt and tracker.code and tracker.code.paths:
        yield from _idle_exemptions(definition, tracker.code)


def _idle_exemptions(definition: Definition, code: Code) -> Iterator[str]:
    from collector.survey.scope import Scope

    for index, entry in enumerate(definition.exempt, 1):
        if Scope(replace(definition, exempt=(entry,))).exemption([*code.paths, *dict(code.moves)]) is None:
            ending = [path for path in code.paths if path.endswith(f"/{entry.path}")]
            hint = f" Did you mean {ending[0]!r}?" if ending else suggestion(entry.path, code.paths)
            yield f"The definition's `exempt[{index}]` does nothing: no file matches {entry.path!r}.{hint}"
