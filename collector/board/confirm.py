"""Puts each hint to a maintainer, with the lines of a definition that settle it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from collector.board.rows import pull_name
from collector.records.board import Action, ActionKind, Row, Status, Tracker
from collector.records.reading import Caution
from collector.text import day, listing, shorten


def confirm_actions(tracker: Tracker, rows: Sequence[Row]) -> Iterator[Action]:
    """One for each comment or pull request. A doubtful second claim on a taken item can wait."""
    found: dict[tuple[str, str], list[tuple[Caution, Row]]] = defaultdict(list)
    for row in rows:
        for hint in row.cautions:
            if hint.kind != "claim" or row.status in (Status.FREE, Status.STALE):
                found[hint.url, hint.kind].append((hint, row))
    for pairs in found.values():
        hint, about = pairs[0][0], [row for _, row in pairs]
        advice, lines = _remedy(tracker, hint, about)
        yield Action(
            kind=ActionKind.CONFIRM,
            evidence=_doubt(tracker, hint, about),
            advice=advice,
            url=hint.url,
            item=about[0].item if len(about) == 1 else None,
            pull=hint.pull.number if hint.pull and hint.pull.repo == tracker.thread.issue.ref.repo else None,
            lines=lines,
        )


def _doubt(tracker: Tracker, hint: Caution, rows: Sequence[Row]) -> str:
    what = listing([row.short_name for row in rows])
    who = f"{pull_name(tracker, hint.pull)} by {hint.login}" if hint.pull else hint.login
    meaning = {
        "claim": "may have taken {}",
        "withdrawal": "may have given up {}",
        "pull": "may be for {}",
        "done": "may have finished {}" if hint.pull else "suggests that nothing is left of {}",
    }[hint.kind]
    return f"{who} {meaning.format(what)} ({day(hint.at)}): “{shorten(hint.text, 140)}”"


def _remedy(tracker: Tracker, hint: Caution, rows: Sequence[Row]) -> tuple[str, str]:
    """The advice, and the TOML for a yes and for a no."""
    if hint.pull:
        at_home = hint.pull.repo == tracker.thread.issue.ref.repo
        source = f"pull = {hint.pull.number if at_home else _quoted(str(hint.pull))}"
    elif hint.comment_id:
        source = f"comment = {hint.comment_id}"
    else:
        return "Tick its box if so." if hint.kind == "done" else "Ask them, and correct the line.", ""
    yes = f"[[place]]\n{source}\nitems = [{', '.join(_quoted(row.item.claim_name) for row in rows)}]"
    no = f"# If not:\n[[ignore]]\n{source}"
    if hint.kind == "done" and not hint.pull:
        return "Tick its box if so; if not, copy these lines into the definition.", no
    if hint.kind == "withdrawal":
        return "Ask them. A plain “I'm dropping it” ends the claim; if they carry on, copy these lines.", no
    yes += f"\nlogin = {_quoted(hint.login)}" if hint.kind == "claim" else ""
    which = ", keeping only the items that are meant" if rows[1:] else ""
    return "Copy one of these into the definition.", f"# If so{which}:\n{yes}\n\n{no}"


def _quoted(text: str) -> str:
    """A JSON string is a TOML string, but for the DEL character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
