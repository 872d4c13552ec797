"""Which pull requests do which items' work."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct, field

from collector.reading.files import Owners, is_supporting
from collector.reading.intent import Intent, Tie, read_intent
from collector.reading.ledger import Ledger
from collector.reading.names import Mention, Names
from collector.reading.overrides import Overrides
from collector.reading.phrases import section
from collector.reading.turns import sure_items
from collector.reading.words import parts, stem
from collector.records.code import Code, Verdict
from collector.records.reading import Cover
from collector.records.thread import Pull, Ref, Thread, is_bot

How = Literal["files", "name", "line", "issue", "history"]

_FEW = 3
"""More items than this, in a change that only mentions the tracker and names none, is a sweep."""


class _Finding(Struct):
    author: str = ""
    covers: dict[int, How] = field(default_factory=dict)
    if_claimed: list[frozenset[int]] = field(default_factory=list)
    """Items whose files it touches without saying why. It covers those that its author has claimed."""


class Coverage:
    def __init__(self, thread: Thread, code: Code | None, names: Names, overrides: Overrides) -> None:
        self._names, self._tracker = names, thread.issue.ref
        self._subject = section("pulls").roles(thread.issue.title)
        self._found: dict[Ref, _Finding] = {}
        intents = {pull.ref: read_intent(pull) for pull in thread.pulls}
        self._locale = self._target_locale(thread, intents)
        for pull in thread.pulls:
            finding = self._found[pull.ref] = _Finding(pull.author.lower())
            self._by_issue(pull, intents[pull.ref], finding)
            if not finding.covers and self._tracker in pull.mentions:
                self._by_content(pull, intents[pull.ref], finding)
        for index, listing in enumerate(names.listings):
            for ref in listing.pulls:
                self._found.setdefault(ref, _Finding()).covers.setdefault(index, "line")
        self._by_history(code)
        for number, items in overrides.pulls.items():
            finding = self._found.setdefault(Ref(self._tracker.repo, number), _Finding())
            finding.covers, finding.if_claimed = dict.fromkeys(items, "name"), []
        for ignored in overrides.ignored_pulls:
            self._found.pop(Ref(self._tracker.repo, ignored or 0), None)

    def by_author(self) -> dict[str, set[int]]:
        worked_on: dict[str, set[int]] = {}
        for finding in self._found.values():
            worked_on.setdefault(finding.author, set()).update(finding.covers)
        return worked_on

    def covers(self, ledger: Ledger) -> tuple[Cover, ...]:
        """Every cover, in the order of the items. Claims settle what files and names left open."""
        found: list[tuple[int, Ref, How]] = []
        for ref, finding in self._found.items():
            holds = ledger.person(finding.author).holds
            claimed: dict[int, How] = {
                i: "files" for items in finding.if_claimed for i in holds.keys() & items
            }
            found += [(item, ref, how) for item, how in (claimed | finding.covers).items()]
        listings = self._names.listings
        return tuple(
            Cover(item=listings[item].item.key, pull=ref, how=how) for item, ref, how in sorted(found)
        )

    def _target_locale(self, thread: Thread, intents: Mapping[Ref, Intent]) -> str:
        """The language that a tracker of translations is for: its title says, or most of its pull requests."""
        votes: Counter[str] = Counter()
        for pull in thread.pulls:
            for locale in {self._names.files.owners(path).locale for path in pull.files} - {""}:
                votes[locale] += 3 if intents[pull.ref].ties.get(self._tracker) is Tie.DOES else 1
        said = set(
            re.findall(
                r"[-/\[(]([a-z]{2}(?:[-_][a-z]{2,4})?)(?=[\])/`])",
                f"{thread.issue.title} {thread.issue.body[:2000]}".lower(),
            )
        )
        return max(
            votes, key=lambda locale: (locale.lower() in said - {"en"}, votes[locale], locale), default=""
        )

    def _by_issue(self, pull: Pull, intent: Intent, finding: _Finding) -> None:
        for ref, tie in intent.ties.items():
            if tie is Tie.DOES or (tie is Tie.RELATES and not intent.closes_other(ref, self._tracker)):
                for item in self._names.by_ref.get(ref, ()):
                    if not self._names.listings[item].item.parent or tie is Tie.DOES:
                        finding.covers[item] = "issue"

    def _by_content(self, pull: Pull, intent: Intent, finding: _Finding) -> None:
        # A timeline keeps an entry after the text is edited away, so alone it proves only a mention.
        tie = intent.ties.get(self._tracker, Tie.MENTIONS)
        if tie is Tie.DISOWNS or (tie is not Tie.DOES and self._is_housekeeping(pull)):
            return
        titled = intent.in_title(self._names)
        if pull.ref.repo != self._tracker.repo:
            finding.covers = dict.fromkeys(self._abroad(pull, tie, titled), "name")
            return
        touched = self._touched(pull)
        if touched is None or (
            tie is Tie.MENTIONS and intent.belongs_elsewhere(self._tracker) and not titled
        ):
            return
        by_files = self._by_files(pull, intent, tie, titled, touched, finding) if touched else []
        finding.covers = dict.fromkeys(by_files, "files")
        if not by_files:
            finding.covers = dict.fromkeys(self._by_name(pull, intent, tie, titled), "name")
        elif tie is Tie.DOES or tie is Tie.RELATES:
            # An item that has no file of its own can only be known by its name.
            listings = self._names.listings
            for item in sure_items(m for m in titled if not m.weak):
                if not listings[item].item.path:
                    finding.covers.setdefault(item, "name")

    def _is_housekeeping(self, pull: Pull) -> bool:
        return is_bot(pull.author) or (
            "sweep" in section("pulls").roles(pull.title) and "sweep" not in self._subject
        )

    def _touched(self, pull: Pull) -> list[Owners] | None:
        """Whose files it changes; None if it translates them into another tracker's language."""
        owners = [found for path in pull.files if (found := self._names.files.owners(path)).items]
        if not self._locale:
            return list(dict.fromkeys(owners))
        ours = [found for found in owners if found.locale == self._locale]
        return list(dict.fromkeys(ours)) if ours or not owners else None

    def _by_files(
        self,
        pull: Pull,
        intent: Intent,
        tie: Tie,
        titled: list[Mention],
        touched: list[Owners],
        finding: _Finding,
    ) -> list[int]:
        def among(mentions: list[Mention]) -> set[int]:
            named = {item for mention in mentions for item in mention.items[:50]}
            return {item for owners in touched for item in named & owners.items}

        in_title = among(titled)
        settled = {item for owners in touched if len(owners.items) == 1 for item in owners.items}
        if len(touched) == 1 and (in_title or (settled and tie is Tie.DOES and touched[0].exact)):
            if len(touched[0].items) == 1:
                return sorted(settled)
        said, left = map(among, intent.in_body(self._names))
        left -= in_title | said
        chosen = (
            in_title | said if not in_title else in_title | (said & settled if tie > Tie.MENTIONS else set())
        )
        if in_title and not settled:
            chosen |= said
        if tie is not Tie.DOES and not in_title and self._is_sweep(pull, touched, tie):
            finding.if_claimed = [owners.items - left for owners in touched] if len(touched) <= _FEW else []
            return sorted(said) if len(said) <= _FEW and tie is Tie.RELATES else []
        elsewhere = bool(sure_items(m for m in titled if not m.weak)) and not in_title
        for owners in touched:
            if not owners.items.isdisjoint(chosen):
                continue
            only = len(owners.items) == 1 and owners.items.isdisjoint(left)
            if only and (owners.exact or not (in_title or said or elsewhere)):
                chosen |= owners.items
            else:
                finding.if_claimed.append(owners.items - left)
        return sorted(chosen)

    def _is_sweep(self, pull: Pull, touched: list[Owners], tie: Tie) -> bool:
        """Whether it touches listed files only on its way: it changes many things, and is about something else."""
        files = self._names.files
        others = sum(not files.owners(path).items and not is_supporting(path) for path in pull.files)
        shared = {stem(part) for part in parts(pull.title) if len(part) > 3} & self._names.topic
        if len(touched) > _FEW:
            return len(shared) < 2 - (tie is Tie.RELATES and others < len(touched))
        return others > len(touched) + (3 if shared or tie is Tie.RELATES else 0)

    def _by_name(self, pull: Pull, intent: Intent, tie: Tie, titled: list[Mention]) -> list[int]:
        listings = self._names.listings
        named = sure_items(titled)
        if not named and tie > Tie.MENTIONS:
            named = sure_items(m for m in intent.in_body(self._names)[0] if not m.weak)
            named = [item for item in named if tie is Tie.DOES or not listings[item].item.path]
        elif (
            tie is Tie.MENTIONS and pull.files and not any(mention.key.startswith("#") for mention in titled)
        ):
            # It does not touch the file that it names, and does not say that it is part of the work.
            named = [item for item in named if not listings[item].written]
        return [item for item in named if not listings[item].item.parent] or named

    def _abroad(self, pull: Pull, tie: Tie, titled: list[Mention]) -> Iterator[int]:
        """Another repository's files are not ours, and a fork's pull request changes nothing here."""
        name = pull.ref.repo.partition("/")[2]
        if name == self._tracker.repo.partition("/")[2] or tie is Tie.DISOWNS:
            return
        listings = self._names.listings
        is_item = self._names.called(pull.ref.repo) or self._names.called(name)
        named = is_item or (sure_items(titled) if tie is Tie.DOES else [])
        yield from (
            item for item in named if is_item or not (listings[item].item.path or listings[item].written)
        )

    def _by_history(self, code: Code | None) -> None:
        for change in code.changes if code else ():
            if change.pull and change.before is Verdict.OLD and change.after is Verdict.FIXED:
                owners = self._names.files.owners(change.path)
                if len(owners.items) == 1 or owners.exact:
                    finding = self._found.setdefault(Ref(self._tracker.repo, change.pull), _Finding())
                    for item in owners.items:
                        finding.covers.setdefault(item, "history")
