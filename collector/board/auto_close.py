"""What a repository's auto-close bot does to a pull request that has no closing reference."""

import re
from datetime import datetime, timedelta

from collector.records.board import Tracker
from collector.records.definition import AutoClose, Definition
from collector.records.people import maintainers
from collector.records.thread import MAINTAINER_ASSOCIATIONS, Comment, Pull, Thread, is_bot
from collector.text import day

_TICKED = re.compile(r"^[ \t]*[-*+][ \t]*\[[ \t]*[xX][ \t]*\](.*)", re.MULTILINE)
_SAME_RUN = timedelta(minutes=5)


def deadline(pull: Pull, tracker: Tracker, as_of: datetime) -> datetime | None:
    """The earliest moment at which the bot closes it; None if the clock is not running."""
    definition, thread, policy = tracker.definition, tracker.thread, tracker.definition.auto_close
    if policy is None or pull.state != "open" or pull.ref.repo != thread.issue.ref.repo:
        return None
    notice = _notice(pull, policy)
    if notice is None or (pull.draft and policy.exempt_drafts) or pull.linked_issues:
        return None
    moment = notice.created_at + timedelta(days=policy.days)
    return (
        None
        if _too_old(pull, policy, max(moment, as_of)) or _exempt(pull, policy, definition, thread)
        else moment
    )


def when(due: datetime, as_of: datetime) -> str:
    return f"on {day(due)} at the earliest" if due > as_of else f"on its next run (due {day(due)})"


def advice(definition: Definition) -> str:
    label = definition.auto_close and definition.auto_close.bypass_label
    first = f"Add the {label} label." if label else "Review it before then."
    return f"{first} A reply does not stop the clock."


def closed_by_bot(pull: Pull, definition: Definition) -> bool:
    policy = definition.auto_close
    if policy is None or pull.state != "closed" or pull.landed or pull.closed_at is None:
        return False
    if _is_the_bot(pull.closed_by, policy):
        return True
    # A workflow that closes with a person's token shows that person, but leaves the bot's parting comment.
    notice = _notice(pull, policy)
    return (
        notice is not None
        and pull.closed_by != pull.author
        and pull.closed_at >= notice.created_at + timedelta(days=policy.days)
        and any(
            _is_the_bot(comment.author, policy) and abs(comment.created_at - pull.closed_at) <= _SAME_RUN
            for comment in pull.comments
        )
    )


def missing_label(pull: Pull, tracker: Tracker, as_of: datetime) -> str | None:
    """The label that would keep the bot off it, if it needs one."""
    policy = tracker.definition.auto_close
    return (
        policy.bypass_label
        if policy and needs_label(pull, tracker.definition, tracker.thread, as_of)
        else None
    )


def needs_label(pull: Pull, definition: Definition, thread: Thread, as_of: datetime) -> bool:
    """Whether the bot would close it: as it is, once it stops closing the tracker, or once reopened."""
    policy, tracker = definition.auto_close, thread.issue.ref
    if policy is None or pull.ref.repo != tracker.repo or pull.state == "merged":
        return False
    if set(pull.linked_issues) - {tracker} or _exempt(pull, policy, definition, thread):
        return False
    # A spare label is harmless and a missing one is not, so the thread's own dates must bear the age out.
    if _too_old(pull, policy, as_of) and any(_too_old(pull, policy, one.updated_at) for one in thread.pulls):
        return False
    if pull.state == "open":
        return not (pull.draft and policy.exempt_drafts)
    return closed_by_bot(pull, definition)


def _too_old(pull: Pull, policy: AutoClose, moment: datetime) -> bool:
    return policy.scan_days is not None and moment > pull.created_at + timedelta(days=policy.scan_days)


def _is_the_bot(login: str | None, policy: AutoClose) -> bool:
    # GraphQL spells a bot without the suffix, so a definition may too.
    return login is not None and login.lower() in (policy.bot.lower(), f"{policy.bot.lower()}[bot]")


def _notice(pull: Pull, policy: AutoClose) -> Comment | None:
    """The first one counts: neither a reply nor reopening resets the clock."""
    return next((c for c in pull.comments if _is_the_bot(c.author, policy) and policy.notice in c.body), None)


def _exempt(pull: Pull, policy: AutoClose, definition: Definition, thread: Thread) -> bool:
    may_be_private = (
        "MEMBER" in policy.exempt_associations and pull.association not in MAINTAINER_ASSOCIATIONS
    )
    return (
        (policy.bypass_label or "").lower() in (label.lower() for label in pull.labels)
        or (policy.exempt_bots and is_bot(pull.author))
        or pull.association in policy.exempt_associations
        or any(text in line for text in policy.exempt_checkboxes for line in _TICKED.findall(pull.body))
        or (may_be_private and pull.author.lower() in maintainers(thread, definition))
    )
