"""The board as JSON and CSV. Programs depend on these keys and columns: add to them, never change them."""

import csv
import io
from collections.abc import Iterable

from collector.board.standing import offers
from collector.records.board import Action, Board, CoveringPull, HeldClaim, Row
from collector.records.code import Finding
from collector.text import csv_cell, timestamp

Json = dict[str, object]


def status_json(board: Board) -> Json:
    tracker, issue, code = board.tracker, board.tracker.thread.issue, board.tracker.code
    return {
        "tracker": {
            "repo": issue.repo,
            "number": issue.number,
            "title": issue.title,
            "url": issue.url,
            "state": issue.state,
            "refreshed_at": timestamp(tracker.refreshed_at),
            "commit": code.commit if code else None,
            "complete": tracker.thread.complete,
        },
        "items": [_item(row) for row in board.rows],
        "history": [
            {"date": timestamp(point.date), "commit": point.commit, "old": point.old, "fixed": point.fixed}
            for point in (code.history if code else ())
        ],
        "unplaced": _unplaced(board),
    }


def next_json(board: Board) -> Json:
    return {"items": [{**_item(offer.row), "ask_first": offer.ask_first} for offer in offers(board)]}


def triage_json(board: Board) -> Json:
    return {"actions": [_action(action) for action in board.actions], "unplaced": _unplaced(board)}


def items_csv(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(
        [
            "label",
            "path",
            "listed",
            "checked",
            "verdict",
            "notes",
            "status",
            "reason",
            "claimants",
            "pulls",
            "url",
        ]
    )
    truth = {True: "true", False: "false", None: ""}
    for row in rows:
        cells = (
            row.item.label,
            row.item.path or "",
            truth[row.item.listed],
            truth[row.item.checked],
            row.verdict or "",
            " ".join(_notes(row.file.finding if row.file else None)),
            row.status,
            row.reason,
            " ".join(held.claim.login for held in row.claims),
            " ".join(pull.name for pull in row.pulls),
            row.url,
        )
        writer.writerow(map(csv_cell, cells))
    return text.getvalue()


def _notes(finding: Finding | None) -> list[str]:
    return [note.code for note in finding.notes] if finding else []


def _item(row: Row) -> Json:
    item = row.item
    return {
        "label": item.label,
        "source": item.source,
        "path": item.path,
        "listed": item.listed,
        "checked": item.checked,
        "verdict": row.verdict,
        "notes": _notes(row.file.finding if row.file else None),
        "status": row.status,
        "reason": row.reason,
        "claims": [_claim(held) for held in row.claims],
        "pulls": [_pull(pull) for pull in row.pulls],
        "key": item.key,
        "group": item.group,
        "struck": item.struck,
        "parent": item.parent,
        "url": row.url,
        "verdict_reason": row.file.finding.reason if row.file else None,
        "cautions": [
            {"login": one.login, "at": timestamp(one.at), "url": one.url, "text": one.text, "kind": one.kind}
            for one in row.cautions
        ],
        "matches": row.matches,
    }


def _claim(held: HeldClaim) -> Json:
    claim = held.claim
    return {
        "login": claim.login,
        "at": timestamp(claim.at),
        "url": claim.url,
        "acknowledged": claim.acknowledged_by is not None,
        "stale": held.stale,
    }


def _pull(pull: CoveringPull) -> Json:
    return {
        "number": pull.ref.number,
        "state": pull.state,
        "author": pull.author,
        "url": pull.url,
        "closes_tracker": pull.closes_tracker,
        "verdict": pull.finding.verdict if pull.finding else None,
        "notes": _notes(pull.finding),
        "repo": pull.ref.repo,
        "outcome": pull.outcome,
    }


def _action(action: Action) -> Json:
    return {
        "kind": action.kind,
        "text": action.text,
        "url": action.url,
        "label": action.item.label if action.item else None,
        "path": action.item.path if action.item else None,
        "pull": action.pull,
        "due": timestamp(action.due) if action.due else None,
        "lines": action.lines or None,
    }


def _unplaced(board: Board) -> list[Json]:
    return [
        {
            "login": one.login,
            "at": timestamp(one.at),
            "url": one.url,
            "text": one.text,
            "reason": one.reason,
            "candidates": list(one.candidates),
        }
        for one in board.tracker.reading.unplaced
    ]
