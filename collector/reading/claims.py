"""Goes through the comments in order, and keeps the claims that stand at the end."""

from collections.abc import Collection, Mapping

from msgspec import structs

from collector.reading.clauses import Act, Clause
from collector.reading.ledger import Ledger, excerpt
from collector.reading.names import Names
from collector.reading.overrides import Overrides
from collector.reading.people import People
from collector.reading.pieces import PERSON
from collector.reading.replies import Replies
from collector.reading.statements import read_comment
from collector.reading.turns import Turn, sure_items
from collector.records.definition import Definition
from collector.records.thread import Comment, Thread, is_bot

_MAY_HIDE_A_CLAIM = (Act.NONE, Act.LIST, Act.TAKEN, Act.ASSIGN)
_REPORT = 4
"""A maintainer's comment that names more items than this is a report."""


def read_claims(
    thread: Thread,
    definition: Definition,
    names: Names,
    overrides: Overrides,
    worked_on: Mapping[str, Collection[int]],
) -> Ledger:
    """`worked_on` holds the items that each person's pull requests cover, by login in lower case."""
    people = People(thread.issue, definition)
    ledger = Ledger(names.listings)
    lists = {listing.item.comment_id for listing in names.listings}
    written = _enter_owners(ledger, thread)
    previous: Turn | None = None
    for comment in thread.comments:
        if comment.id in overrides.comments:
            _place(ledger, comment, overrides)
        elif people.is_heard(comment) and comment.id not in lists:
            maintainer = people.maintains(comment)
            said = read_comment(comment.body, names, maintainer=maintainer)
            own = worked_on.get(comment.author.lower(), ())
            previous = Turn(comment, said, ledger, maintainer=maintainer, previous=previous, worked_on=own)
            _take_turn(previous)
            _date_by_comment(previous, written)
    _remove_crossed_out(ledger)
    return ledger


def _enter_owners(ledger: Ledger, thread: Thread) -> set[tuple[int, str]]:
    """Owners on an item's line and its issue's assignees hold it from the start, with a maintainer's blessing."""
    issues = {issue.ref: issue for issue in thread.issues}
    written = set()
    for item, listing in enumerate(ledger.listings):
        entry = listing.entry
        owners = [(login, entry.written_at, entry.url) for login in entry.line.owners]
        if issue := issues.get(listing.item.issue) if listing.item.issue else None:
            owners += [(login, issue.updated_at, issue.url) for login in issue.assignees if not is_bot(login)]
        for login, at, url in owners:
            ledger.claim(item, login, at, url)
            hold = ledger.person(login).holds[item]
            hold.contested = False
            ledger.acknowledge(hold, entry.author, at, url)
            written.add((item, login.lower()))
    return written


def _date_by_comment(turn: Turn, written: set[tuple[int, str]]) -> None:
    """A line does not say when its owner was added, so the owner's own comment is the better record."""
    for item in turn.claimed:
        if (key := (item, turn.login.lower())) in written and (hold := turn.speaker.holds.get(item)):
            written.remove(key)
            at, url = turn.comment.created_at, turn.comment.url
            hold.claim = structs.replace(hold.claim, login=turn.login, at=at, url=url, acknowledged_at=at)


def _remove_crossed_out(ledger: Ledger) -> None:
    for item, listing in enumerate(ledger.listings):
        line = listing.entry.line
        for login in line.former_owners:
            hold = ledger.person(login).holds.get(item)
            if hold and login not in line.owners and (line.owners or line.struck or not hold.repeated):
                ledger.drop([item], login)


def _place(ledger: Ledger, comment: Comment, overrides: Overrides) -> None:
    for login, items, unknown in overrides.comments[comment.id]:
        for item in items:
            ledger.claim(item, login or comment.author, comment.created_at, comment.url)
        ledger.person(login or comment.author).topic = items
        if unknown:
            reason = f"The definition places it on {', '.join(unknown)}, which names no single item."
            ledger.cannot_place(comment, excerpt(comment), reason)


def _take_turn(turn: Turn) -> None:
    said, speaker = turn.said, turn.speaker
    replies = Replies(turn)
    asked: list[int] = []
    if "concede" in said.roles:
        turn.give_up(
            item for item in speaker.topic if item in speaker.holds and speaker.holds[item].contested
        )
    for clause in said.clauses:
        replies.follow(clause)
        _act(clause, turn, replies)
        if clause.mentions and not (clause.act is Act.ASIDE and turn.earlier and "aside" in clause.roles):
            turn.remember(clause)
            if clause.act is Act.INQUIRE or (clause.question and clause.act is not Act.CLAIM):
                asked += sure_items(clause.mentions)
    if turn.maintainer:
        replies.answer()
        replies.ask_about(asked)
    elif (
        "accept" in said.roles and len(speaker.offered) == 1 and all(c.act is Act.LIST for c in said.clauses)
    ):
        turn.accept()
    if turn.claimed or asked:
        speaker.topic, speaker.offered = list(turn.claimed) or asked, ()
    _caution(turn)


def _act(clause: Clause, turn: Turn, replies: Replies) -> None:
    match clause.act:
        case Act.CLAIM:
            turn.claim(clause)
        case Act.WITHDRAW:
            turn.withdraw(clause)
            if PERSON in clause.roles and "by" in clause.roles:
                replies.grant(clause)
        case Act.GRANT:
            replies.grant(clause)
        case Act.ASSIGN:
            replies.assign(clause)
        case Act.RELEASE if turn.maintainer:
            replies.release(clause)
        case Act.RELEASE:
            turn.withdraw(clause)
        case Act.REFUSE | Act.TAKEN | Act.MOOT if turn.maintainer:
            replies.refuse(clause)
        case Act.TAKEN | Act.MOOT:
            turn.concede(clause)
        case Act.FREE:
            if not turn.maintainer and not turn.claimed and "nobody" not in clause.roles:
                turn.free(clause)
            replies.suggest(clause)
        case Act.NONE | Act.LIST if turn.maintainer and clause.kind == "text":
            replies.suggest(clause)
        case _:
            pass


def _caution(turn: Turn) -> None:
    """An item named in words that were not understood may have been claimed."""
    clauses = [clause for clause in turn.said.clauses if clause.mentions]
    report = turn.maintainer and sum(len(clause.mentions) for clause in clauses) > _REPORT
    brief = sum(len(clause.pieces) for clause in turn.said.clauses) < 8
    for clause in clauses:
        if (
            clause.act not in _MAY_HIDE_A_CLAIM
            or clause.kind == "code"
            or (report and PERSON not in turn.said.roles)
        ):
            continue
        for piece in clause.pieces:
            mention = piece.mention
            if (
                mention
                and mention.weak
                and (turn.maintainer or mention.group or (len(piece.text) < 4 and not brief))
            ):
                clause.mentions = [other for other in clause.mentions if other is not mention]
        for mention in clause.mentions:
            items = [item for item in mention.items[:50] if item not in turn.withdrawn]
            if turn.maintainer or clause.act is Act.TAKEN:
                items = [item for item in items if not turn.ledger.holders(item)]
            if items:
                turn.ledger.caution(items, turn.comment, turn.text)
