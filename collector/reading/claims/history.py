"""A thread's events in order: the owners on the list, then the comments as the definition corrects them."""

from collections.abc import Collection, Iterator

from collector.reading.checklist.items import Listing
from collector.reading.claims import rules
from collector.reading.claims.conversation import Conversation, WorkedOn
from collector.reading.claims.events import Event, Source
from collector.reading.claims.rules import Act
from collector.reading.claims.statements import read_comment
from collector.reading.claims.turns import take_turn
from collector.reading.names.index import Names
from collector.reading.overrides import Overrides
from collector.reading.people import heard
from collector.records.definition import Definition
from collector.records.people import maintainers
from collector.records.thread import Comment, Thread, is_bot
from collector.text import shorten


def events_of(
    thread: Thread,
    definition: Definition,
    names: Names,
    overrides: Overrides,
    worked_on: WorkedOn,
) -> list[Event]:
    staff, talk = maintainers(thread, definition), Conversation(names, worked_on)
    events = list(_owners(thread, names))
    talk.remember(events)
    lists = {listing.item.comment_id for listing in names.listings}
    readable = {comment.id for comment in heard(thread.comments, definition)} - lists
    for comment in thread.comments:
        source = Source(
            comment.author,
            comment.author.lower() in staff,
            comment.created_at,
            comment.url,
            comment.id,
            comment.updated_at,
        )
        if comment.id in overrides.comments:
            events += (placed := list(_placed(comment, source, overrides)))
            talk.remember(placed)
        elif comment.id in readable:
            events += take_turn(talk, source, read_comment(comment.body, comment.author, names, staff))
    claimed = {
        (item, event.who.lower()) for event in events if event.act is Act.CLAIM for item in event.items
    }
    return events + [
        event for item, listing in enumerate(names.listings) for event in _crossed_out(item, listing, claimed)
    ]


def _on_the_line(listing: Listing) -> Source:
    return Source(listing.entry.author, True, listing.entry.written_at, listing.entry.url)


def _owners(thread: Thread, names: Names) -> Iterator[Event]:
    """Owners on an item's line, and its issue's assignees, hold it from the start, acknowledged."""
    issues = {issue.ref: issue for issue in thread.issues}
    present = {comment.author.lower() for comment in thread.comments}
    for item, listing in enumerate(names.listings):
        entry, text = listing.entry, shorten(listing.item.source or "", 280).strip()
        line = entry.line
        # A login without its @ counts if that person has written here.
        unmarked = (
            word for word in line.text.removeprefix(line.label).split()[:2] if word.lower() in present
        )
        owners = [(login, rules.LINE_OWNER, _on_the_line(listing)) for login in (*line.owners, *unmarked)]
        if issue := issues.get(listing.item.issue) if listing.item.issue else None:
            source = Source(entry.author, True, issue.updated_at, issue.url)
            owners += [
                (login, rules.ISSUE_ASSIGNEE, source) for login in issue.assignees if not is_bot(login)
            ]
        for login, rule, source in owners:
            if entry.pinged and rule is rules.LINE_OWNER:
                yield Event(Act.CLAIM, login, (item,), rules.LINE_PING, source, text, sure=False)
            else:
                yield Event(Act.GIVE, login, (item,), rule, source, text, shares=True)


def _crossed_out(item: int, listing: Listing, claimed: Collection[tuple[int, str]]) -> Iterator[Event]:
    line, text = listing.entry.line, shorten(listing.item.source or "", 280).strip()
    for login in line.former_owners:
        if login not in line.owners and (item, login.lower()) in claimed:
            yield Event(Act.REFUSE, login, (item,), rules.CROSSED_OUT, _on_the_line(listing), text)


def _placed(comment: Comment, source: Source, overrides: Overrides) -> Iterator[Event]:
    text = shorten(comment.body, 280)
    for login, items, unknown in overrides.comments[comment.id]:
        yield Event(Act.CLAIM, login or comment.author, tuple(items), rules.PLACED, source, text)
        if unknown:
            reason = f"The definition places it on {', '.join(unknown)}, which names no single item."
            yield Event(
                Act.CLAIM, comment.author, (), rules.PLACED, source, text, sure=False, unplaced=reason
            )
