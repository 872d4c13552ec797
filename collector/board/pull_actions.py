"""What a maintainer should do about each pull request."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from collector.board import auto_close
from collector.board.rows import pull_name
from collector.records.board import Action, ActionKind, CoveringPull, Row, Status, Tracker
from collector.records.code import Verdict
from collector.records.definition import Definition
from collector.records.thread import Pull, Ref
from collector.text import ago, count, day

_Covered = list[tuple[Row, CoveringPull]]


def pull_actions(tracker: Tracker, rows: Sequence[Row], as_of: datetime) -> Iterator[Action]:
    covered: dict[Ref, _Covered] = defaultdict(list)
    for row in rows:
        for covering in row.pulls:
            covered[covering.ref].append((row, covering))
    left = sum(map(_is_left, rows))
    ignored = {Ref(tracker.thread.issue.ref.repo, one.pull) for one in tracker.definition.ignore if one.pull}
    for pull in tracker.thread.pulls:
        if pull.ref not in ignored:
            yield from _Triage(tracker, pull, covered.get(pull.ref, []), as_of).actions(left)


def _is_left(row: Row) -> bool:
    return row.status is not Status.DONE and not row.item.parent


def waits_for_maintainer(pull: Pull, definition: Definition) -> bool:
    """True unless a maintainer had the last word, and that word was not an approval."""
    words = [(one.created_at, one.author, one.association, "") for one in pull.comments]
    words += [(one.submitted_at, one.author, one.association, one.state) for one in pull.reviews]
    answers = [
        (at, state)
        for at, login, association, state in words
        if login != pull.author and definition.is_maintainer(login, association)
    ]
    if not answers:
        return True
    answered_at, state = max(answers)
    replied = any(login == pull.author and at > answered_at for at, login, _, _ in words)
    # A push leaves no comment: it shows as an update later than every word.
    pushed = pull.updated_at > max(words)[0] + timedelta(minutes=1)
    return state == "APPROVED" or replied or pushed


class _Triage:
    def __init__(self, tracker: Tracker, pull: Pull, covered: _Covered, as_of: datetime) -> None:
        self.pull, self.covered, self.as_of = pull, covered, as_of
        self.thread, self.issue, self.definition = tracker.thread, tracker.thread.issue, tracker.definition
        self.name = f"{pull_name(tracker, pull.ref)} by {pull.author}"
        self.at_home = pull.ref.repo == self.issue.ref.repo
        policy = self.definition.auto_close
        self.label = policy.bypass_label if policy else None

    def actions(self, left: int) -> Iterator[Action]:
        if self.pull.state == "open":
            yield from self._closes_tracker(left - sum(_is_left(row) for row, _ in self.covered))
            yield from self._auto_close()
            yield from self._not_fixing()
            yield from self._review()
        else:
            yield from self._bot_closed()

    def _action(
        self,
        kind: ActionKind,
        evidence: str,
        advice: str,
        row: Row | None = None,
        due: datetime | None = None,
    ) -> Action:
        row = row or (self.covered[0][0] if self.covered else None)
        item = row.item if row else None
        return Action(
            kind=kind,
            evidence=evidence,
            advice=advice,
            url=self.pull.url,
            item=item,
            pull=self.pull.number,
            due=due,
        )

    def _closes_tracker(self, others: int) -> Iterator[Action]:
        if self.issue.ref not in self.pull.closes or self.issue.state != "open" or not others:
            return
        evidence = f"Merging {self.name} would close the tracker with {count(others, 'other item')} left."
        tracker = f"#{self.issue.number}" if self.at_home else self.issue.ref
        reword = f'reword its description to "Part of {tracker}"'
        advice = f"Before merging, {reword}."
        if self.label and auto_close.needs_label(self.pull, self.definition, self.thread, self.as_of):
            advice = f"Add the {self.label} label first, so that the bot leaves it open, then {reword}."
        yield self._action(ActionKind.CLOSES_TRACKER, evidence, advice)

    def _auto_close(self) -> Iterator[Action]:
        due = auto_close.due(self.pull, self.definition, self.as_of) if self.at_home else None
        if due is None:
            return
        when = f"on {day(due)} at the earliest" if due > self.as_of else f"on its next run (due {day(due)})"
        evidence = f"The bot will close {self.name} {when}, since it has no closing keyword."
        advice = f"Add the {self.label} label." if self.label else "Review it before then."
        yield self._action(
            ActionKind.AUTO_CLOSE, evidence, f"{advice} A reply does not stop the clock.", due=due
        )

    def _bot_closed(self) -> Iterator[Action]:
        row = next((row for row, pull in self.covered if pull.closed_by_bot and _is_left(row)), None)
        if row and self.pull.closed_at:
            evidence = (
                f"The bot closed {self.name} on {day(self.pull.closed_at)}, and {row.name} is not done."
            )
            advice = "Reopen it."
            if self.label and auto_close.needs_label(self.pull, self.definition, self.thread, self.as_of):
                advice = (
                    f"Add the {self.label} label first, then reopen it; otherwise the bot closes it again."
                )
            yield self._action(ActionKind.BOT_CLOSED, evidence, advice, row)

    def _not_fixing(self) -> Iterator[Action]:
        for row, pull in self.covered:
            if pull.finding and pull.finding.verdict is Verdict.OLD:
                evidence = f"{self.name} leaves {row.name} old ({pull.finding.reason.rstrip('.')})."
            elif pull.finding and pull.finding.partial:
                notes = " ".join(note.text for note in pull.finding.notes)
                evidence = f"{self.name} fixes {row.name} only in part. {notes}"
            else:
                continue
            advice = f"Ask for changes. {pull.finding.fix or ''}".strip()
            yield self._action(ActionKind.PULL_NOT_FIXING, evidence, advice, row)

    def _review(self) -> Iterator[Action]:
        if not self.covered or self.pull.draft or not waits_for_maintainer(self.pull, self.definition):
            return
        (row, pull), more = self.covered[0], len(self.covered) - 1
        subject = row.name + (f" and {count(more, 'other item')}" if more else "")
        evidence = f"{self.name}, for {subject}, was opened {ago(self.pull.created_at, self.as_of)}."
        if pull.outcome and not more:
            evidence += f" The check says: {pull.outcome}."
        advice = "Review it."
        if not any(_is_left(row) for row, _ in self.covered):
            advice = "That work is already done: see whether it is still needed."
        yield self._action(ActionKind.REVIEW, evidence, advice)
