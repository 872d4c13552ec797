"""Which pull requests do which items' work."""

from collections.abc import Collection, Iterable
from datetime import datetime
from itertools import islice

from collector.reading.claims.ledger import Ledger
from collector.reading.names.index import Names
from collector.reading.overrides import Overrides
from collector.reading.pulls.changes import Finding, How, Judge
from collector.reading.pulls.references import Intent, Tie
from collector.reading.text.words import squash
from collector.records.code import Code, Verdict
from collector.records.reading import Cover
from collector.records.thread import Pull, Ref, Thread


class Coverage:
    def __init__(self, thread: Thread, code: Code | None, names: Names, overrides: Overrides) -> None:
        self._names, self._tracker = names, thread.issue.ref
        self._pulls = {pull.ref: pull for pull in thread.pulls}
        self._found = {pull.ref: Finding(pull.author.lower()) for pull in thread.pulls}
        intents = {pull.ref: Intent(pull, names) for pull in thread.pulls}
        judge = Judge(thread, names, intents)
        for pull in thread.pulls:
            finding, intent = self._found[pull.ref], intents[pull.ref]
            self._by_issue(intent, finding)
            if not finding.covers and self._tracker in pull.mentions:
                judge.judge(pull, intent, finding)
        for index, listing in enumerate(names.listings):
            for ref in listing.pulls:
                self._finding(ref).covers.setdefault(index, "line")
        self._by_history(code)
        for number, items in overrides.pulls.items():
            ref = Ref(self._tracker.repo, number)
            self._found[ref] = Finding(self._finding(ref).author, dict.fromkeys(items, "name"))
        for number in overrides.ignored_pulls:
            self._found.pop(Ref(self._tracker.repo, number), None)
        self.worked_on: dict[str, dict[int, datetime | None]] = {}
        """By login in lower case: the items that their pull requests cover, and when the first was opened."""
        for ref, finding in self._found.items():
            opened = self._pulls[ref].created_at if ref in self._pulls else None
            own = self.worked_on.setdefault(finding.author, {})
            own.update({item: opened for item in finding.covers if item not in own})

    def covers(self, ledger: Ledger) -> tuple[Cover, ...]:
        """Every cover, in the order of the items. Claims settle what files and names left open."""
        found: list[tuple[int, Ref, How]] = []
        for ref, finding in self._found.items():
            holds = ledger.person(finding.author).holds.keys()
            own = self.worked_on[finding.author].keys() if finding.covers else set[int]()
            covers: dict[int, How] = {
                i: "files" for items in finding.if_claimed for i in holds & items if i not in own
            }
            if not covers and not finding.covers and (finding.undecided or finding.if_claimed):
                covers = dict.fromkeys(self._by_claim(self._pulls[ref], finding, ledger), "name")
            if finding.unnamed and (namesake := self._namesake(finding, holds)) is not None:
                covers, finding = {namesake: "files"}, Finding()
            found += [(item, ref, how) for item, how in (covers | finding.covers).items()]
        listings = self._names.listings
        return tuple(
            Cover(item=listings[item].item.key, pull=ref, how=how) for item, ref, how in sorted(found)
        )

    def _namesake(self, finding: Finding, holds: Collection[int]) -> int | None:
        """`kmeans.py`, changed by the one who claimed `MiniBatchKMeans`, is not the work on `KMeans`."""
        listings = self._names.listings
        if len(finding.covers) != 1 or (suggested := next(iter(finding.covers))) in holds:
            return None
        name = squash(listings[suggested].item.label)
        pathless = (item for item in islice(holds, 50) if not listings[item].item.path)
        return next((item for item in pathless if name in squash(listings[item].item.label)), None)

    def _by_claim(self, pull: Pull, finding: Finding, ledger: Ledger) -> Iterable[int]:
        """What its author announced it as, or else the one item without a file that they last claimed."""
        person = ledger.person(pull.author)
        if announced := person.announced.get(pull.ref):
            return announced
        latest = person.claimed_before(pull.created_at) if finding.undecided else []
        latest = [item for item in latest if item not in self.worked_on[finding.author]]
        return latest if len(latest) == 1 and not self._names.listings[latest[0]].item.path else ()

    def _finding(self, ref: Ref) -> Finding:
        return self._found.setdefault(ref, Finding())

    def _by_issue(self, intent: Intent, finding: Finding) -> None:
        for ref, tie in intent.ties.items():
            items = self._names.by_ref.get(ref, ())
            if items and (
                tie is Tie.DOES or (tie is Tie.RELATES and not intent.does_other_than(self._tracker))
            ):
                finding.covers.update(dict.fromkeys(items, "issue"))
        listings = self._names.listings
        # "Closes #2, part of #1" does #2, where #1 only groups it with others.
        if any(not listings[item].item.parent for item in finding.covers):
            finding.covers = {i: how for i, how in finding.covers.items() if not listings[i].item.parent}

    def _by_history(self, code: Code | None) -> None:
        for change in code.changes if code else ():
            if change.pull and change.before is Verdict.OLD and change.after is Verdict.FIXED:
                owners = self._names.files.owners(change.path)
                for item in owners.items if len(owners.items) == 1 or owners.exact else ():
                    self._finding(Ref(self._tracker.repo, change.pull)).covers.setdefault(item, "history")
