"""Which pull requests do which items' work: surely, or perhaps."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime

from msgspec import Struct

from collector.reading.claims.events import FEW, TAKING, Event
from collector.reading.claims.rules import Act
from collector.reading.names.index import Names
from collector.reading.overrides import Overrides
from collector.reading.pulls import grounds
from collector.reading.pulls.changes import Finding, Judge
from collector.reading.pulls.grounds import Ground
from collector.reading.pulls.proof import Proof
from collector.reading.pulls.references import Intent, Tie
from collector.reading.text.phrases import section
from collector.records.code import Code, Verdict
from collector.records.thread import Pull, Ref, Thread

_SHORT, _HANDFUL = 100, 5


def announces(event: Event) -> bool:
    """Whether its sentence may give a pull request as the work on its items: `X is up at #12`."""
    telling = event.act in (*TAKING, Act.REPORT) or (event.act is Act.TALK and len(event.text) < _SHORT)
    return telling and 0 < len(event.items) <= FEW and len(event.links) == 1 and not event.unplaced


class Link(Struct, frozen=True, order=True):
    item: int
    ref: Ref
    ground: Ground
    finishes: bool


class Coverage:
    def __init__(
        self, thread: Thread, code: Code | None, names: Names, overrides: Overrides, proof: Proof
    ) -> None:
        self._names, self._tracker, self._proof = names, thread.issue.ref, proof
        self._pulls = {pull.ref: pull for pull in thread.pulls}
        self._left = [item for item, one in enumerate(names.listings) if one.item.checked is False]
        self._found: dict[Ref, Finding] = defaultdict(Finding)
        intents = {pull.ref: Intent(pull, names) for pull in thread.pulls}
        judge = Judge(thread, names, intents)
        for pull in thread.pulls:
            finding = self._found[pull.ref]
            self._by_issue(pull, intents[pull.ref], finding)
            if not finding.sure and self._tracker in pull.mentions:
                judge.judge(pull, intents[pull.ref], finding)
        self._by_lines()
        self._by_history(code)
        self._settled = {*overrides.pulls, *overrides.ignored_pulls}
        for ref in self._settled:
            self._found[ref] = Finding()
            if ref not in overrides.ignored_pulls:
                self._found[ref].add(overrides.pulls[ref], grounds.PLACED)
        self.worked_on: dict[str, dict[int, datetime]] = defaultdict(dict)
        for ref, pull in self._pulls.items():
            for item in self._found[ref].sure if pull.state == "open" or pull.has_merged else ():
                self.worked_on[pull.author.lower()].setdefault(item, pull.created_at)

    def links(self, events: Iterable[Event], held_by: Mapping[str, Collection[int]]) -> list[Link]:
        """In the order of the items. Comments and claims settle what files and names left open."""
        claims: dict[str, list[Event]] = defaultdict(list)
        for event in events:
            self._by_comment(event)
            if event.act in (Act.CLAIM, Act.GIVE) and event.sure:
                claims[event.who.lower()].append(event)
        for ref, pull in self._pulls.items():
            if ref not in self._settled:
                self._by_claim(
                    pull, self._found[ref], held_by.get(pull.author.lower(), ()), claims[pull.author.lower()]
                )
        return sorted(self._graded(), key=lambda link: (link.item, link.ref))

    def _graded(self) -> Iterator[Link]:
        for ref, finding in self._found.items():
            pull = self._pulls.get(ref)
            for item, ground in finding.grounds.items():
                if not self._is_chance(ref, item, finding):
                    ground = self._proof.checked(pull, item, ground) if pull else ground
                    whole = self._proof.finishes(pull, item, ground) if pull else ground.how != "line"
                    yield Link(item, ref, ground, whole)
            if pull and (loose := self._for_what_is_left(pull, finding)):
                yield from (
                    Link(item, ref, loose, False) for item in self._left if item not in finding.grounds
                )

    def _is_chance(self, ref: Ref, item: int, finding: Finding) -> bool:
        """Whether better evidence explains the words that a pull request shares with an item."""
        listing, ground = self._names.listings[item], finding.grounds[item]
        if ground is grounds.SHARED_WORDS and finding.sure:
            return True
        is_origin = ground.how == "name" and ground is not grounds.PLACED and ref in listing.entry.line.cited
        return is_origin or (ground is grounds.DESCRIPTION and any(link.own for link in listing.pulls))

    def _for_what_is_left(self, pull: Pull, finding: Finding) -> Ground | None:
        """The hint that a pull request which names no item gives to every unticked one."""
        if finding.sure or pull.ref in self._settled or pull.ref.repo != self._tracker.repo:
            return None
        the_rest = finding.undecided and "rest" in section("pulls").roles(pull.title)
        if pull.has_merged and (the_rest or self._tracker in pull.closes):
            return grounds.CLOSES_TRACKER
        # Tasks are seldom named in so many words, so among a handful a mention is reason enough to ask.
        left = [self._names.listings[item] for item in self._left[: _HANDFUL + 1]]
        tasks = len(left) <= _HANDFUL and all(one.entry.line.sentence and not one.issues for one in left)
        return grounds.UNPLACED if pull.state == "open" and finding.bears_on_it and tasks else None

    def _by_issue(self, pull: Pull, intent: Intent, finding: Finding) -> None:
        found = {ref: self._names.by_ref[ref] for ref in intent.ties if ref in self._names.by_ref}
        listings = self._names.listings
        # "Closes #2, part of #1" does #2, where #1 only groups it with others.
        leaves = {
            ref: items for ref, items in found.items() if not all(listings[i].item.parent for i in items)
        }
        for ref, items in (leaves or found).items():
            tie = intent.ties[ref]
            if ref in self._pulls or tie is Tie.DISOWNS:
                continue
            if ref in pull.closes:
                finding.add(items, grounds.CLOSES_ISSUE)
            elif tie is Tie.DOES or (tie is Tie.RELATES and not intent.does_other_than(self._tracker)):
                finding.add(items, grounds.PART_OF_ISSUE)
            elif pull.state == "open":
                finding.add(items, grounds.CITES_ISSUE)

    def _by_lines(self) -> None:
        for item, listing in enumerate(self._names.listings):
            for link in listing.pulls:
                pull = self._pulls.get(link.ref)
                # "See #12" gives the work if #12 itself refers to the tracker.
                own = link.own or (pull is not None and self._tracker in pull.mentions)
                whole = grounds.ON_LINE if link.whole and link.own else grounds.PARTLY_ON_LINE
                self._found[link.ref].add([item], whole if own else grounds.SEEN_ON_LINE)
            for link in listing.entry.group_links:
                if link.ref in self._pulls:
                    self._found[link.ref].add([item], grounds.OF_GROUP)

    def _by_history(self, code: Code | None) -> None:
        for change in code.changes if code else ():
            if change.pull and change.before is Verdict.OLD and change.after is Verdict.FIXED:
                owners = self._names.files.owners(change.path)
                if len(owners.items) == 1 or owners.exact:
                    self._found[Ref(self._tracker.repo, change.pull)].add(owners.items, grounds.HISTORY)

    def _by_comment(self, event: Event) -> None:
        """`Finished X: #12`, from its author or a maintainer."""
        if not announces(event):
            return
        pull = self._pulls.get(event.links[0])
        if pull is None or pull.ref in self._settled or self._found[pull.ref].sure:
            return
        source = event.source
        in_time = not (
            pull.has_merged and pull.closed_at and pull.closed_at < (source.edited_at or source.at)
        )
        own = pull.author.lower() == source.by.lower() and in_time
        said = event.act is Act.REPORT and (own or source.maintainer)
        if said or own:
            self._found[pull.ref].add(event.items, grounds.ANNOUNCED if said else grounds.CLAIMED)
        elif event.act is Act.REPORT or pull.author.lower() == source.by.lower():
            self._found[pull.ref].add(event.items, grounds.CITED)

    def _by_claim(self, pull: Pull, finding: Finding, holds: Collection[int], claims: list[Event]) -> None:
        """Two doubtful signs that agree are a sure one: its author holds what it may be for."""
        elsewhere = self.worked_on[pull.author.lower()].keys() - finding.sure if finding.sure else set[int]()
        touched = [
            item for items in finding.if_claimed for item in items if item in holds and item not in elsewhere
        ]
        finding.add(touched, grounds.CLAIMED_FILE)
        if not finding.sure:
            hinted = [item for item, ground in finding.grounds.items() if ground is grounds.SHARED_WORDS]
            finding.add([item for item in hinted if item in holds], grounds.CLAIMED)
        if not finding.sure and finding.undecided:
            before = [event for event in claims if event.source.at <= pull.created_at]
            last = {
                item for event in before if event.source.at == before[-1].source.at for item in event.items
            }
            last = {item for item in last if item in holds} - self.worked_on[pull.author.lower()].keys()
            if len(last) == 1 and not self._names.listings[min(last)].item.path:
                is_task = self._names.listings[min(last)].entry.line.sentence
                finding.add(last, grounds.SHARED_WORDS if is_task else grounds.CLAIMED)
