"""Goes through the comments in order, and keeps the claims that stand at the end."""

from collections.abc import Mapping
from datetime import datetime

from msgspec import structs

from collector.reading.claims import leaving, taking
from collector.reading.claims.clauses import Act, Clause
from collector.reading.claims.ledger import Ledger, excerpt
from collector.reading.claims.pieces import LINK, PERSON
from collector.reading.claims.replies import Replies
from collector.reading.claims.statements import read_comment
from collector.reading.claims.turns import FEW, MANY, Turn
from collector.reading.names.index import Names, sure_items
from collector.reading.overrides import Overrides
from collector.reading.people import People
from collector.records.definition import Definition
from collector.records.thread import Comment, Thread, is_bot

_MAY_HIDE_A_CLAIM = (Act.NONE, Act.LIST, Act.TAKEN, Act.ASSIGN)
_MAY_IF_ALONE = (Act.ASIDE, Act.GRANT, Act.REFUSE)
"""Understood beside a claim or from a maintainer. Otherwise they may be a claim misread."""


def read_claims(
    thread: Thread,
    definition: Definition,
    names: Names,
    overrides: Overrides,
    worked_on: Mapping[str, Mapping[int, datetime | None]],
) -> Ledger:
    """`worked_on` is `Coverage.worked_on`."""
    people = People(thread.issue, definition)
    maintainers = people.maintainers(thread.comments)
    ledger = Ledger(names.listings)
    lists = {listing.item.comment_id for listing in names.listings}
    written = _enter_owners(ledger, thread)
    previous: Turn | None = None
    for comment in thread.comments:
        if comment.id in overrides.comments:
            _place(ledger, comment, overrides)
        elif people.is_heard(comment) and comment.id not in lists:
            maintainer = comment.author.lower() in maintainers
            said = read_comment(comment.body, comment.author, names, maintainers)
            own = worked_on.get(comment.author.lower(), {})
            previous = Turn(comment, said, ledger, maintainer=maintainer, previous=previous, worked_on=own)
            _take_turn(previous, names)
            _date_by_comment(previous, written)
    _remove_crossed_out(ledger)
    return ledger


def _enter_owners(ledger: Ledger, thread: Thread) -> set[tuple[int, str]]:
    """Owners on an item's line, and its issue's assignees, hold it from the start, acknowledged."""
    issues = {issue.ref: issue for issue in thread.issues}
    written = set()
    for item, listing in enumerate(ledger.listings):
        entry = listing.entry
        owners = [(login, entry.written_at, entry.url) for login in entry.line.owners]
        if issue := issues.get(listing.item.issue) if listing.item.issue else None:
            owners += [(login, issue.updated_at, issue.url) for login in issue.assignees if not is_bot(login)]
        for login, at, url in owners:
            hold = ledger.claim(item, login, at, url)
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


def _take_turn(turn: Turn, names: Names) -> None:
    said, speaker, listings = turn.said, turn.speaker, turn.ledger.listings
    replies = Replies(turn)
    asked: list[int] = []
    taking.clarify(turn, names)
    if "concede" in said.roles:
        turn.give_up(item for item in turn.current() if speaker.holds[item].contested)
    for clause in said.clauses:
        replies.follow(clause)
        _act(clause, turn, replies)
        if clause.mentions:
            turn.remember(clause)
            if clause.act is Act.INQUIRE or (clause.question and clause.act is not Act.CLAIM):
                asked += sure_items(clause.mentions)
        if LINK in clause.roles and turn.earlier and turn.earlier.sentence == clause.sentence:
            for piece in clause.pieces:
                if piece.ref:
                    speaker.announced[piece.ref] = sure_items(turn.named(clause)[:FEW])
    if turn.maintainer:
        replies.decline()
        replies.answer()
    elif speaker.offered:
        taking.accept(turn)
    taking.borne_out(turn)
    if speaker.holds:
        leaving.decline(turn)
        replies.answer_offers()
    if turn.claimed or asked:
        speaker.topic, speaker.offered = list(turn.claimed) or asked[:MANY], ()
    for item in turn.claimed:
        if listings[item].item.parent:
            following = range(item + 1, min(item + MANY, len(listings)))
            under = [
                child
                for child in following
                if listings[item].entry.line.label in listings[child].entry.groups
            ]
            turn.ledger.caution(under, turn.comment, turn.text)
    if turn.claimed:
        speaker.history.append((turn.comment.created_at, speaker.topic))
        if speaker.pending and speaker.pending[0] != turn.comment.id:
            speaker.pending = None
    _caution(turn)


def _act(clause: Clause, turn: Turn, replies: Replies) -> None:
    match clause.act:
        case Act.CLAIM:
            taking.claim(turn, clause)
        case Act.WITHDRAW if (
            turn.maintainer
            and "away" in clause.roles
            and not turn.speaker.holds.keys() & sure_items(turn.named(clause)[:FEW])
        ):
            replies.refuse(clause)  # "@name, leave X for someone else."
        case Act.WITHDRAW:
            leaving.withdraw(turn, clause)
            if PERSON in clause.roles and "by" in clause.roles:
                replies.grant(clause)
        case Act.GRANT:
            replies.grant(clause)
        case Act.ASSIGN:
            replies.assign(clause)
        case Act.RELEASE if turn.maintainer:
            replies.release(clause)
        case Act.RELEASE:
            leaving.withdraw(turn, clause)
        case Act.TAKEN if "takeover" in clause.roles and PERSON in clause.roles:
            replies.hand_over(clause)
        case Act.REFUSE | Act.TAKEN | Act.MOOT if turn.maintainer:
            replies.refuse(clause)
        case Act.TAKEN | Act.MOOT:
            leaving.concede(turn, clause)
        case Act.FREE:
            if not turn.maintainer or "suggest" in clause.roles:
                leaving.free(turn, clause)
            replies.suggest(clause)
        case Act.NONE | Act.LIST | Act.INQUIRE if turn.maintainer and clause.kind == "text":
            replies.suggest(clause)
        case Act.INQUIRE if "you" in clause.roles and turn.people:
            replies.suggest(clause)
        case Act.NONE if "unable" in clause.roles:
            leaving.apologise(turn, clause)
        case _:
            pass


def _caution(turn: Turn) -> None:
    """An item named in words that were not understood may have been claimed."""
    said = turn.said
    doubtful = _MAY_HIDE_A_CLAIM if turn.maintainer or turn.claimed else _MAY_HIDE_A_CLAIM + _MAY_IF_ALONE
    clauses = [c for c in said.clauses if c.mentions and c.act in doubtful and c.kind != "code"]
    if not clauses or (turn.maintainer and turn.names_many and PERSON not in said.roles):
        return
    brief = sum(len(clause.pieces) for clause in said.clauses) < 8
    for clause in clauses:
        # A short ordinary word, such as `led`, is most often only that.
        slight = {id(piece.mention) for piece in clause.pieces if len(piece.text) < 4 and not brief}
        for mention in clause.mentions:
            if mention.weak and (mention.group or id(mention) in slight):
                continue
            items = [item for item in mention.items[:MANY] if item not in turn.withdrawn]
            if turn.maintainer or clause.act is Act.TAKEN:
                items = [item for item in items if not turn.ledger.holders(item)]
            if items and not (turn.maintainer and mention.weak and PERSON not in clause.roles):
                turn.ledger.caution(items, turn.comment, turn.text)
