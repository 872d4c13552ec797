"""What a repository's auto-close bot does to a pull request that has no closing reference."""

import re
from datetime import datetime, timedelta

from collector.records.definition import AutoClose, Definition
from collector.records.thread import Comment, Pull, Thread, is_bot

_TICKED = re.compile(r"^[ \t]*[-*+][ \t]*\[[ \t]*[xX][ \t]*\](.*)", re.MULTILINE)
_SAME_RUN = timedelta(minutes=5)


def due(pull: Pull, definition: Definition, as_of: datetime) -> datetime | None:
    """The earliest moment at which the bot closes it; None if the clock is not running."""
    policy = definition.auto_close
    if policy is None or pull.state != "open" or pull.closes or (pull.draft and policy.exempt_drafts):
        return None
    notice = _notice(pull, policy)
    if notice is None or _exempt(pull, policy, definition):
        return None
    moment = notice.created_at + timedelta(days=policy.days)
    return None if _too_old(pull, policy, max(moment, as_of)) else moment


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


def needs_label(pull: Pull, definition: Definition, thread: Thread, as_of: datetime) -> bool:
    """Whether the bot would close it: as it is, once it stops closing the tracker, or once reopened."""
    policy, tracker = definition.auto_close, thread.issue.ref
    if policy is None or pull.ref.repo != tracker.repo or _exempt(pull, policy, definition):
        return False
    if any(issue != tracker for issue in pull.closes):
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


def _exempt(pull: Pull, policy: AutoClose, definition: Definition) -> bool:
    named_maintainer = definition.is_maintainer(pull.author, "NONE")
    return (
        (policy.bypass_label or "").lower() in (label.lower() for label in pull.labels)
        or (policy.exempt_bots and is_bot(pull.author))
        or pull.association in policy.exempt_associations
        or (named_maintainer and "MEMBER" in policy.exempt_associations)
        or any(text in line for text in policy.exempt_checkboxes for line in _TICKED.findall(pull.body))
    )
