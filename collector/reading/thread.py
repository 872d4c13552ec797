"""Reads a thread: items first, then what covers them and who claims them."""

from msgspec import structs

from collector.reading.checklist.items import Listing, read_items
from collector.reading.claims.history import events_of
from collector.reading.claims.ledger import Ledger
from collector.reading.hints import issue_hints, parent_hints, pull_hints
from collector.reading.names.index import Names
from collector.reading.overrides import Overrides
from collector.reading.pulls.coverage import Coverage, Link, announces
from collector.reading.pulls.grounds import Worth
from collector.reading.pulls.proof import Proof
from collector.reading.text.words import MAY_REFER
from collector.records.code import Code
from collector.records.definition import Definition
from collector.records.people import maintainers
from collector.records.reading import Cover, Effect, Evidence, Item, Reading
from collector.records.thread import Issue, Pull, Ref, Thread


def read(thread: Thread, definition: Definition, code: Code | None) -> Reading:
    listings = read_items(thread, definition, code)
    if not listings:
        return Reading()
    names = Names(listings, thread, code)
    overrides = Overrides(definition, names)
    proof = Proof(thread, listings, maintainers(thread, definition))
    issues, pulls = {one.ref: one for one in thread.issues}, {one.ref: one for one in thread.pulls}
    items = [_with_issue(listing, issues, proof) for listing in listings]
    # Each helps the other: a person's pull request shows which item their vague claim meant, and their claim
    # shows which item in a shared file their pull request is for.
    coverage = Coverage(thread, code, names, overrides, proof)
    events = events_of(thread, definition, names, overrides, coverage.worked_on)
    ledger = Ledger(items, events)
    links = coverage.links(events, ledger.held_by())
    fetched = [(items[link.item], pulls[link.ref], link) for link in links if link.ref in pulls]
    claims = ledger.claims()
    if not definition.claims_need_approval:
        claims = tuple(structs.replace(claim, asks_approval=False) for claim in claims)
    return Reading(
        items=tuple(items),
        claims=claims,
        covers=tuple(
            Cover(item=items[link.item].key, pull=link.ref, how=link.ground.how, finishes=link.finishes)
            for link in links
            if link.ground.worth is not Worth.HINT
        ),
        unplaced=tuple(
            one for one in ledger.unplaced() if one.candidates or not coverage.worked_on[one.login.lower()]
        ),
        cautions=(
            *ledger.cautions(),
            *(hint for found in fetched for hint in pull_hints(*found)),
            *issue_hints(items, issues),
            *parent_hints(items, claims),
        ),
        evidence=(*ledger.evidence(), *(_pull_evidence(*found) for found in fetched)),
    )


def linked(thread: Thread, definition: Definition) -> frozenset[Ref]:
    """What the lines name, and the pull requests that comments give as the work on an item."""
    listings = read_items(thread, definition, None)
    found = {link.ref for one in listings for link in (*one.entry.line.links, *one.entry.group_links)}
    referring = tuple(comment for comment in thread.comments if MAY_REFER.search(comment.body))
    if listings and referring:
        names = Names(listings, thread, None)
        events = events_of(
            structs.replace(thread, comments=referring), definition, names, Overrides(definition, names), {}
        )
        found.update(event.links[0] for event in events if announces(event))
    placed = filter(None, (place.pull_ref(thread.issue.ref.repo) for place in definition.place))
    return frozenset((*found, *placed)) - {thread.issue.ref}


def _with_issue(listing: Listing, issues: dict[Ref, Issue], proof: Proof) -> Item:
    own = [
        link.ref
        for link in listing.entry.line.links
        if link.own and link.whole and link.ref in listing.issues
    ]
    done = bool(own) and all(ref in issues and proof.is_completed(issues[ref]) for ref in own)
    return structs.replace(listing.item, issue_done=True) if done else listing.item


def _pull_evidence(item: Item, pull: Pull, link: Link) -> Evidence:
    how: Effect = "hint" if link.ground.worth is Worth.HINT else "finishes" if link.finishes else "covers"
    who, at = pull.author, pull.created_at
    return Evidence(
        item=item.key, how=how, login=who, by=who, at=at, url=pull.url, text=pull.title, rule=link.ground.id
    )
