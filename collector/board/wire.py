"""The board as JSON and CSV. Programs depend on these keys and columns: add to them, never change them."""

import csv
import io
from collections.abc import Iterable
from datetime import datetime

from collector.board.closing import tracker_notice
from collector.board.contributing import steps_from
from collector.board.events import changes_since
from collector.board.pace import Pace, pace
from collector.board.people import Work, own_work
from collector.board.pull_actions import followed
from collector.board.standing import Standing, offers, standing
from collector.board.totals import match_lines, summary
from collector.board.why import reasons
from collector.records.board import Action, Board, CoveringPull, HeldClaim, PullReview, Row
from collector.records.code import Finding
from collector.text import csv_cell, timestamp

Json = dict[str, object]


def status_json(board: Board) -> Json:
    code = board.tracker.code
    return {
        "tracker": _tracker(board),
        "items": [_item(board, row) for row in board.rows],
        "history": [
            {
                "date": timestamp(point.date),
                "commit": point.commit,
                "old": point.old,
                "fixed": point.fixed,
                "matches": point.match_count,
            }
            for point in (code.history if code else ())
        ],
        "unplaced": _unplaced(board),
        **_notice(board),
    }


def next_json(board: Board, login: str | None = None) -> Json:
    work = {"work": [_work(board, one) for one in own_work(board, login)]} if login else {}
    return {"items": [_item(board, offer.row) for offer in offers(board)], **work, **_notice(board)}


def triage_json(board: Board) -> Json:
    speed = pace(board)
    return {
        "actions": [_action(action) for action in board.actions],
        "unplaced": _unplaced(board),
        "pulls": [_review(one) for one in followed(board.tracker, board.reviews) if one.in_triage],
        "pace": _pace(speed) if speed else None,
        **_notice(board),
    }


def review_json(board: Board, review: PullReview) -> Json:
    return _review(review) | _notice(board)


def why_json(board: Board, row: Row) -> Json:
    evidence = [
        {
            "witness": one.witness,
            "grade": "sure" if one.sure else "hint",
            "rule": one.rule,
            "meaning": one.meaning,
            "text": one.words,
            "login": one.login,
            "at": timestamp(one.at) if one.at else None,
            "url": one.url,
        }
        for one in reasons(board, row)
    ]
    return {"item": _item(board, row), "evidence": evidence, **_notice(board)}


def changes_json(board: Board, since: datetime) -> Json:
    changes = [
        {
            "at": timestamp(one.at),
            "kind": one.kind,
            "text": one.text,
            "url": one.url,
            "items": list(one.items),
        }
        for one in changes_since(board, since)
    ]
    refreshed_at = timestamp(board.tracker.refreshed_at)
    return {"since": timestamp(since), "refreshed_at": refreshed_at, "changes": changes, **_notice(board)}


def trackers_json(boards: Iterable[Board]) -> Json:
    totals = [(board, summary(board)) for board in boards]
    return {
        "trackers": [
            _tracker(board) | {"items": counts.total, "left": counts.left, "urgent": counts.urgent}
            for board, counts in totals
        ]
    }


def items_csv(board: Board, rows: Iterable[Row]) -> str:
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
            "matches",
            "standing",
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
            "" if row.matches is None else str(row.matches),
            standing(board, row),
        )
        writer.writerow(map(csv_cell, cells))
    return text.getvalue()


def _tracker(board: Board) -> Json:
    tracker, issue = board.tracker, board.tracker.thread.issue
    return {
        "repo": issue.repo,
        "number": issue.number,
        "title": issue.title,
        "url": issue.url,
        "state": issue.state,
        "locked": issue.locked,
        "refreshed_at": timestamp(tracker.refreshed_at),
        "commit": tracker.code.commit if tracker.code else None,
        "complete": tracker.thread.complete,
        "gaps": list(tracker.thread.gaps),
    }


def _notice(board: Board) -> Json:
    notice = tracker_notice(board.tracker)
    return {"notice": notice} if notice else {}


def _notes(finding: Finding | None) -> list[str]:
    return [note.code for note in finding.notes] if finding else []


def _item(board: Board, row: Row) -> Json:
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
        "match_lines": match_lines(row),
        "crashes": row.crashes,
        "ask_first": standing(board, row) is Standing.ASK_FIRST,
        "standing": standing(board, row),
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
        "stage": action.stage,
    }


def _review(review: PullReview) -> Json:
    return {
        "pull": review.pull.number,
        "ready": review.ready,
        "findings": [
            {"kind": point.kind, "blocks": point.blocks, "text": point.text, "url": point.url}
            for point in review.points
        ],
        "repo": review.pull.ref.repo,
        "url": review.pull.url,
        "stage": review.stage,
        "fixes": list(review.fixes),
    }


def _pace(speed: Pace) -> Json:
    return {
        "since": timestamp(speed.since),
        "fixed_per_month": round(speed.fixed, 2),
        "newly_old_per_month": round(speed.newly_old, 2),
        "months": [
            {"month": one.name, "fixed": one.fixed, "newly_old": one.newly_old} for one in speed.months
        ],
        "end": timestamp(speed.end) if speed.end else None,
        "text": speed.text,
    }


def _work(board: Board, work: Work) -> Json:
    return {
        "key": work.row.item.key,
        "label": work.row.item.label,
        "path": work.row.item.path,
        "where": work.where,
        "text": work.text,
        "url": work.url,
        "due": timestamp(work.due) if work.due else None,
        "steps": [
            {"kind": step.kind, "text": step.text, "copy": step.copy, "url": step.url, "done": step.done}
            for step in steps_from(board, work)
        ],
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
