"""An item's status: the first rule that holds, with its reason and the link behind it."""

from collections.abc import Collection
from datetime import datetime, timedelta

from collector.records.board import CoveringPull, HeldClaim, Row, Status
from collector.records.code import Code, Verdict
from collector.records.thread import Ref
from collector.text import ago, day

STATUS_MEANING = {
    Status.DONE: "The code needs no change. With no verdict: ticked, struck out or merged.",
    Status.IN_REVIEW: "A pull request that covers it is open.",
    Status.CLAIMED: "Someone has claimed it, and is active or waiting for an answer.",
    Status.STALE: "Every claim on it has gone quiet: ask, then take it.",
    Status.FREE: "Nobody has it.",
}
_DOUBTS: dict[Verdict | None, str] = {
    Verdict.OLD: "the code that was checked is still old",
    Verdict.UNKNOWN: "the check cannot tell whether the code is fixed",
}


def is_done(row: Row, finishing: Collection[Ref]) -> bool:
    return _why_done(row, finishing) is not None


def merged_since_check(row: Row, code: Code | None) -> CoveringPull | None:
    """The merge that may have overtaken an `old` verdict, as after a refresh that skipped the code."""
    last = _last_merged(row) if row.verdict is Verdict.OLD else None
    return last if code and last and last.closed_at and last.closed_at > code.committed_at else None


def _last_merged(row: Row) -> CoveringPull | None:
    merged = [pull for pull in row.pulls if pull.state == "merged"]
    return max(merged, key=lambda pull: pull.closed_at.timestamp() if pull.closed_at else 0, default=None)


def decide(
    row: Row, finishing: Collection[Ref], as_of: datetime, lifetime: timedelta, *, complete: bool
) -> tuple[Status, str, str]:
    """`finishing` are the pull requests whose merge shows that the item is done."""
    if done := _why_done(row, finishing):
        return Status.DONE, *done
    if open_pulls := [pull for pull in row.pulls if pull.state == "open"]:
        return Status.IN_REVIEW, " ".join(map(_describe_open, open_pulls)), open_pulls[0].url
    if live := [held for held in row.claims if not held.stale]:
        return Status.CLAIMED, " ".join(map(_describe_claim, live)), live[0].claim.url
    for pull in row.pulls:
        if pull.closed_by_bot and pull.closed_at and as_of - pull.closed_at <= lifetime:
            reason = (
                f"The bot closed {pull.name} by {pull.author} on {day(pull.closed_at)}; it can be reopened."
            )
            return Status.CLAIMED, reason, pull.url
    if row.claims:
        held = max(row.claims, key=lambda one: one.last_active)
        reason = f"{held.claim.login} claimed it on {day(held.claim.at)}, and was last active"
        return Status.STALE, f"{reason} {ago(held.last_active, as_of)}.", held.claim.url
    return Status.FREE, *_why_free(row, complete=complete)


def _why_done(row: Row, finishing: Collection[Ref]) -> tuple[str, str] | None:
    last = _last_merged(row)
    if row.verdict is Verdict.OLD:
        return None
    if row.file and row.verdict is Verdict.NOT_APPLICABLE:
        return (
            f"The tracker's change does not apply. {row.file.finding.reason}",
            row.permalink or row.item.url,
        )
    if row.verdict is Verdict.FIXED:
        if last:
            return f"The code is fixed; {_describe_merged(last)}.", last.url
        return "The code is fixed.", row.permalink or row.item.url
    if row.item.struck:
        return "The line is struck out.", row.item.url
    if row.item.checked:
        return (f"{_describe_merged(last)}.", last.url) if last else ("The box is ticked.", row.item.url)
    # An unticked box needs proof, and a file that the check cannot judge has none.
    if row.verdict is Verdict.UNKNOWN or any(pull.state == "open" for pull in row.pulls):
        return None
    if merged := [pull for pull in row.pulls if pull.state == "merged" and pull.ref in finishing]:
        return f"{_describe_merged(merged[-1])}.", merged[-1].url
    if row.item.issue and row.item.issue_done:
        return f"Its issue, #{row.item.issue.number}, is closed.", row.item.url
    return None


def _why_free(row: Row, *, complete: bool) -> tuple[str, str]:
    if claims := [caution for caution in row.cautions if caution.kind == "claim"]:
        caution = claims[-1]
        return f"No claim was read, but {caution.login} may have meant one on {day(caution.at)}.", caution.url
    if not complete:
        return "The tracker has only been read in part, so someone may have it.", row.item.url
    if last := _last_merged(row):
        doubt = _DOUBTS.get(row.verdict, "that may not have finished it")
        return f"{_describe_merged(last)}, but {doubt}.", last.url
    if row.cautions:
        return "Nobody has claimed it, but there may be work on it already.", row.cautions[-1].url
    if row.verdict is Verdict.OLD:
        state = "The box is ticked, but the code is still old" if row.item.checked else "The code is old"
        return f"{state}, and nobody has claimed it.", row.permalink or row.item.url
    if row.item.symbol and not row.item.path:
        return (
            f"Nobody has claimed it. Several files define it: for a verdict, write FILE::{row.item.symbol}",
            row.item.url,
        )
    if row.file:
        return f"Nobody has claimed it. {row.file.finding.reason}", row.permalink or row.item.url
    return "Nobody has claimed it, and no pull request for it is open.", row.item.url


def _describe_merged(pull: CoveringPull) -> str:
    return f"{pull.name} merged" + (f" on {day(pull.closed_at)}" if pull.closed_at else "")


def _describe_open(pull: CoveringPull) -> str:
    state = "a draft" if pull.record and pull.record.draft else "open"
    return f"{pull.name} by {pull.author} is {state}" + (f" ({pull.outcome})." if pull.outcome else ".")


def _describe_claim(held: HeldClaim) -> str:
    claim = held.claim
    if claim.asks_approval:
        return f"{claim.login} asked for it on {day(claim.at)}, and is waiting for a maintainer's answer."
    answer = f", and {claim.acknowledged_by} agreed" if claim.acknowledged_by else ""
    return f"{claim.login} claimed it on {day(claim.at)}{answer}."
