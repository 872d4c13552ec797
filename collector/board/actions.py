"""What a maintainer should do, most urgent first."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from collector.board.closing import tracker_actions
from collector.board.confirm import confirm_actions
from collector.board.groups import urgency
from collector.board.pull_actions import followed, pull_actions
from collector.records.board import Action, ActionKind, PullReview, Row, Status, Tracker
from collector.records.code import Verdict
from collector.text import ago, day


def list_actions(
    tracker: Tracker, rows: Sequence[Row], reviews: Sequence[PullReview], as_of: datetime
) -> tuple[Action, ...]:
    left = sum(row.is_left for row in rows)
    actions = list(tracker_actions(tracker, left))
    for review in followed(tracker, reviews):
        actions += pull_actions(tracker, review, left, as_of)
    actions += confirm_actions(tracker, rows)
    for row in rows:
        actions += _checklist_actions(row)
        if row.status is not Status.DONE:
            actions += _people_actions(row, as_of)
    return tuple(sorted(actions, key=urgency))


def _action(kind: ActionKind, row: Row, evidence: str, advice: str, url: str) -> Action:
    return Action(kind=kind, evidence=evidence, advice=advice, url=url, item=row.item)


def _people_actions(row: Row, as_of: datetime) -> Iterator[Action]:
    open_pulls = [pull for pull in row.pulls if pull.state == "open" and pull.author]
    authors = {str(pull.author).lower() for pull in open_pulls}
    # Someone's own pull request outranks their claim: it is neither quiet nor waiting for a go-ahead.
    claims = [held for held in row.claims if held.claim.login.lower() not in authors]
    live = [held.claim for held in claims if not held.stale]
    if len(authors) + len(live) > 1:
        people = [f"{pull.author} ({pull.name})" for pull in open_pulls]
        people += [f"{claim.login} (claimed {day(claim.at)})" for claim in live]
        evidence = f"{row.short_name} is held by {', '.join(people[:-1])} and {people[-1]}."
        url = live[-1].url if live else open_pulls[-1].url
        yield _action(ActionKind.DUPLICATE_WORK, row, evidence, "Say who carries on.", url)
    for held in claims:
        claim = held.claim
        if claim.asks_approval:
            evidence = f"{claim.login} asked for {row.short_name} on {day(claim.at)}, and has no answer."
            yield _action(ActionKind.ANSWER_CLAIM, row, evidence, "Reply with a yes or a no.", claim.url)
        elif held.stale:
            evidence = (
                f"{claim.login} claimed {row.short_name}, and was last active {ago(held.last_active, as_of)}."
            )
            advice = "Ask whether they are still on it."
            yield _action(ActionKind.STALE_CLAIM, row, evidence, advice, claim.url)


def _checklist_actions(row: Row) -> Iterator[Action]:
    item, code_url = row.item, row.permalink or row.item.url
    if row.status is Status.DONE and item.checked is False and not item.struck:
        yield _action(
            ActionKind.TICK_BOX, row, f"{row.short_name} is done. {row.reason}", "Tick its box.", row.url
        )
    if row.file and row.verdict is Verdict.OLD:
        why = row.file.finding.reason.rstrip(".")
        if item.checked:
            evidence = f"{row.short_name} is ticked, but the code is still old ({why})."
            yield _action(ActionKind.UNTICK_BOX, row, evidence, "Untick its box.", code_url)
        if not item.listed:
            evidence = f"{row.short_name} is old ({why}), and the checklist omits it."
            yield _action(ActionKind.ADD_ITEM, row, evidence, "Add a line for it.", code_url)
    if item.problem and not item.struck:
        evidence, advice = {
            "misspelt": (f"{item.label} is misspelt: the file is {item.path}.", "Correct the line."),
            "moved": (f"{item.label} has moved to {item.path}.", "Correct the line."),
            "gone": (f"{item.label} is not in the repository.", "Correct the line, or strike it out."),
        }[item.problem]
        yield _action(ActionKind.FIX_ITEM, row, evidence, advice, item.url)
