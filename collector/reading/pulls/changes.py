"""Which items one pull request on the tracker's timeline does, judged by its files and then by its words."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from msgspec import Struct, field

from collector.reading.names.files import Owners, is_supporting
from collector.reading.names.index import Mention, Names, sure_items
from collector.reading.pulls import grounds
from collector.reading.pulls.grounds import Ground, Worth
from collector.reading.pulls.references import Intent, Tie
from collector.reading.text.phrases import section
from collector.reading.text.words import parts, stem
from collector.records.thread import Pull, Ref, Thread, is_bot

_FEW = 3
"""A change to more items than this may be a sweep, unless it says that it is part of the work."""
_BRIEF = 200
_LOCALE = re.compile(r"[-/\[(`]([a-z]{2}(?:[-_][a-z]{2,4})?)(?=[\])/`])")


class Finding(Struct):
    grounds: dict[int, Ground] = field(default_factory=dict)
    if_claimed: list[frozenset[int]] = field(default_factory=list)
    """Items whose files it touches without saying why. It covers those that its author has claimed."""
    bears_on_it: bool = False
    """It refers to the tracker, and neither disowns it nor only keeps house."""
    undecided: bool = False
    """It says that it is part of the work, and nothing in it shows which part."""

    @property
    def sure(self) -> set[int]:
        return {item for item, ground in self.grounds.items() if ground.worth is not Worth.HINT}

    def add(self, items: Iterable[int], ground: Ground) -> None:
        """Of two grounds for one item, the better counts; of equal ones, a maintainer's line."""
        for item in items:
            known = self.grounds.get(item)
            if known is None or known.worth.value < ground.worth.value + (ground.how in ("line", "history")):
                self.grounds[item] = ground


class Judge:
    def __init__(self, thread: Thread, names: Names, intents: Mapping[Ref, Intent]) -> None:
        self._names, self._tracker = names, thread.issue.ref
        self._sweeps_are_the_work = "sweep" in section("pulls").roles(thread.issue.title)
        declared = [pull for pull in thread.pulls if intents[pull.ref].ties.get(self._tracker) is Tie.DOES]
        usual = Counter(word for pull in declared for word in self._subject_of(pull.title))
        self._subject = self._subject_of(thread.issue.title)
        self._subject |= {word for word in usual if usual[word] > len(declared) / 10}
        self._locale = self._target_locale(thread, declared)

    def _subject_of(self, title: str) -> set[str]:
        """A title's words, without the names of items and the words that any title may have."""
        words = [
            word for word in parts(title[:300]) if len(word) > 2 and not self._names.nearby.is_in_a_name(word)
        ]
        return {stem(word) for word in words if section("pulls").role_of(word) not in ("common", "closes")}

    def _target_locale(self, thread: Thread, declared: list[Pull]) -> str:
        """The language that a tracker of translations is for: it says so, or most of its pull requests do."""
        votes: Counter[str] = Counter()
        for pull in (*thread.pulls, *declared, *declared):
            votes.update({found.locale for found in map(self._names.files.owners, pull.files) if found.items})
        said = set(_LOCALE.findall(f"{thread.issue.title} {thread.issue.body[:2000]}".lower())) - {"en"}
        return max(votes, key=lambda locale: (locale.lower() in said, votes[locale], locale), default="")

    def judge(self, pull: Pull, intent: Intent, finding: Finding) -> None:
        # A timeline keeps an entry after the text is edited away, so alone it proves only a mention.
        tie = intent.ties.get(self._tracker, Tie.MENTIONS)
        if tie is Tie.DISOWNS or (tie is not Tie.DOES and self._is_housekeeping(pull)):
            return
        finding.bears_on_it = True
        if pull.ref.repo != self._tracker.repo:
            self._abroad(pull, intent, tie, finding)
            return
        touched = self._touched(pull)
        if touched is None:
            return
        if tie is Tie.MENTIONS and self._is_about_something_else(pull, intent):
            finding.if_claimed = [owners.items for owners in touched] if len(touched) <= _FEW else []
            return
        listings, titled = self._names.listings, set(sure_items(m for m in intent.titled if not m.partial))
        for item in self._by_files(pull, intent, tie, touched, finding):
            in_folder = listings[item].written and not any(o.exact and item in o.items for o in touched)
            whole = (
                tie >= Tie.RELATES
                and not listings[item].entry.line.sentence
                and (item in titled or not in_folder)
            )
            finding.add([item], grounds.CHANGES_FILE if whole else grounds.CHANGES_PART)
        if finding.sure:
            # An item that has no file of its own can only be known by its name.
            named = (
                sure_items(m for m in intent.titled if not (m.weak or m.partial))
                if tie >= Tie.RELATES
                else []
            )
            self._by_title([item for item in named if not listings[item].item.path], tie, finding)
        elif tie is Tie.DOES or not intent.does_other_than(self._tracker):
            self._by_name(pull, intent, tie, finding)
            finding.undecided = not touched and tie >= Tie.RELATES

    def _is_housekeeping(self, pull: Pull) -> bool:
        swept = "sweep" in section("pulls").roles(pull.title) and not self._sweeps_are_the_work
        return swept or (is_bot(pull.author) and len(pull.files) > _FEW)

    def _is_about_something_else(self, pull: Pull, intent: Intent) -> bool:
        if intent.does_other_than(self._tracker) and not intent.titled:
            return True
        # GitHub's editor titles a change "Update FILE".
        files = " ".join(path.rpartition("/")[2] for path in pull.files[:_FEW])
        words = self._subject_of(pull.title) - self._subject_of(files)
        return bool(words) and pull.title.isascii() and words.isdisjoint(self._subject)

    def _touched(self, pull: Pull) -> list[Owners] | None:
        """Whose files it changes; None if it changes them for a language that is not the tracker's."""
        found = {path: owners for path in pull.files if (owners := self._names.files.owners(path)).items}
        if found:
            ours = [
                path
                for path in found
                if found[path].locale == self._locale or not (self._locale or found[path].copy)
            ]
            if not (found := {path: found[path] for path in ours}):
                return None
        main = [owners for path, owners in found.items() if owners.exact or not is_supporting(path)]
        return list(dict.fromkeys(main or found.values()))

    def _by_files(
        self, pull: Pull, intent: Intent, tie: Tie, touched: list[Owners], finding: Finding
    ) -> list[int]:
        sweeping = self._is_sweep(pull, touched, tie)
        if not touched or (
            len(touched) == 1 and len(touched[0].items) == 1 and touched[0].exact and not sweeping
        ):
            return [item for owners in touched for item in owners.items]
        in_reach = frozenset().union(*(owners.items for owners in touched))

        def among(mentions: Iterable[Mention]) -> set[int]:
            """The touched items that these mean. A name that fits two in one file means neither."""
            found: set[int] = set()
            for mention in mentions:
                items = in_reach.intersection(mention.items[:50])
                if mention.sure or not any(len(items & owners.items) > 1 for owners in touched[:50]):
                    found |= items
            return found

        chosen = among(intent.titled)
        if len(in_reach) == 1 and chosen:
            return list(chosen)
        done = among(intent.described.done)
        left = among(intent.described.left) - chosen - done
        if sweeping:
            finding.if_claimed = [owners.items - left for owners in touched] if len(touched) <= _FEW else []
            return sorted(chosen | (done if tie is Tie.RELATES and len(done) <= _FEW else set()))
        chosen |= done
        names_its_work = bool(chosen or sure_items(mention for mention in intent.titled if not mention.weak))
        passing = among(intent.described.passing)
        for owners in touched:
            if not owners.items.isdisjoint(chosen):
                continue
            if (
                len(owners.items) == 1
                and owners.items.isdisjoint(left)
                and (owners.exact or not names_its_work)
            ):
                chosen |= owners.items
            elif len(owners.items) > 1 and not names_its_work and owners.items & passing:
                chosen |= owners.items & passing
            else:
                finding.if_claimed.append(owners.items - left)
        return sorted(chosen)

    def _is_sweep(self, pull: Pull, touched: list[Owners], tie: Tie) -> bool:
        """Whether it touches listed files only on its way: it changes much, and is about something else."""
        files, shared = self._names.files, len(self._subject_of(pull.title) & self._subject)
        wholesale = len(touched) > max(2 * _FEW, len(self._names.listings) / 2)
        if tie is Tie.DOES:
            return wholesale and (
                self._is_housekeeping(pull) or (not shared and len(self._subject_of(pull.title)) > 1)
            )
        if wholesale and tie is Tie.MENTIONS:
            return True
        others = sum(not files.owners(path).items and not is_supporting(path) for path in pull.files)
        if len(touched) <= _FEW and others <= len(touched):
            return False
        if len(touched) > _FEW:
            return shared < 2 - (tie is Tie.RELATES and others < len(touched))
        return others > len(touched) + (3 if shared or tie is Tie.RELATES else 0)

    def _by_name(self, pull: Pull, intent: Intent, tie: Tie, finding: Finding) -> None:
        listings = self._names.listings
        named = sure_items(mention for mention in intent.titled if not mention.partial)
        if tie is Tie.MENTIONS:
            # It neither touches the file that it names nor says it is part of the work, but may give a row.
            numbered = sure_items(mention for mention in intent.titled if mention.key.startswith("#"))
            named = [
                item for item in named if item in numbered or not (listings[item].written and pull.files)
            ]
        # It names a file that it does not change: surely the item if the name is exact, but not all of it.
        unchanged = [
            item for item in named if listings[item].written and listings[item].item.path and pull.files
        ]
        exact = sure_items(m for m in intent.titled if not (m.partial or m.weak))
        for item in unchanged:
            finding.add([item], grounds.TITLE_OF_TASK if item in exact else grounds.SHARED_WORDS)
        self._by_title([item for item in named if item not in unchanged], tie, finding)
        likely = [
            item
            for m in intent.titled
            if (m.partial or not m.sure) and not m.weak
            for item in m.items[:_FEW]
            if len(m.items) <= _FEW
        ]
        restated = [
            item
            for item in likely
            if self._names.nearby.restates(item, pull.title.split(), declared=tie is Tie.DOES)
        ]
        inner = sure_items(m for m in intent.titled if m.partial and m.key and not m.weak and tie is Tie.DOES)
        restated = restated or [item for item in inner if len(listings[item].entry.line.inner) == 1]
        finding.add(restated if len(restated) == 1 else (), grounds.TITLE_OF_TASK)
        if not finding.sure and tie >= Tie.RELATES:
            said = intent.described
            plain = len(pull.body) < _BRIEF
            for mentions in (said.done, said.passing if tie is Tie.DOES else []):
                exact = sure_items(
                    m for m in mentions if not (m.partial or m.linked) and (plain or not m.weak)
                )
                declared = tie is Tie.DOES and mentions is said.done
                found = [
                    i
                    for i in exact
                    if declared or not (listings[i].item.path or listings[i].entry.line.sentence)
                ]
                finding.add(() if finding.sure else self._leaves(found), grounds.DESCRIPTION)
                likely += [item for item in exact if not listings[item].item.path]
            likely += [item for m in intent.paraphrased if len(m.items) == 1 for item in m.items]
            likely = likely or self._names.nearby.sharing(intent.summary)
        finding.add(self._leaves(likely), grounds.SHARED_WORDS)

    def _by_title(self, items: list[int], tie: Tie, finding: Finding) -> None:
        for item in self._leaves(items):
            whole = tie >= Tie.RELATES and not self._names.listings[item].entry.line.sentence
            finding.add([item], grounds.TITLE if whole else grounds.TITLE_OF_TASK)

    def _leaves(self, items: list[int]) -> list[int]:
        return [item for item in items if not self._names.listings[item].item.parent] or items

    def _abroad(self, pull: Pull, intent: Intent, tie: Tie, finding: Finding) -> None:
        """Another repository's files are not ours, and a fork's pull request changes nothing here."""
        name = pull.ref.repo.partition("/")[2]
        if name == self._tracker.repo.partition("/")[2]:
            return
        listings = self._names.listings
        named = sure_items(m for m in intent.titled if not m.partial) if tie >= Tie.RELATES else []
        named = [item for item in named if not (listings[item].item.path or listings[item].written)]
        self._by_title(self._names.called(pull.ref.repo) or self._names.called(name) or named, tie, finding)
