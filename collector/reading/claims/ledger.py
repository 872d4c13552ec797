"""Folds events into the claims that stand and the hints that are open. Only a sure event changes a claim."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec import Struct, structs

from collector.reading.claims.events import FEW, Event
from collector.reading.claims.rules import ISSUE_ASSIGNEE, LINE_OWNER, SAYS_NO, UNREAD, Act, Rule
from collector.records.reading import Caution, Claim, Doubt, Effect, Evidence, Item, Unplaced

_ON_THE_LIST = (LINE_OWNER, ISSUE_ASSIGNEE)
_KINDS: dict[Act, Doubt] = {Act.REPORT: "done", Act.WITHDRAW: "withdrawal"}


class _Hold(Struct, frozen=True):
    claim: Claim
    rule: Rule
    hedged: bool = False
    """It was made for the case that an earlier holder has stopped, and lapses if they carry on."""


class Ledger:
    def __init__(self, items: Sequence[Item], events: Iterable[Event]) -> None:
        self._items = items
        self._holds: dict[int, dict[str, _Hold]] = defaultdict(dict)
        """By login in lower case, the first to claim first."""
        self._objected: dict[str, set[int]] = defaultdict(set)
        self._handed: set[tuple[int, str]] = set()
        """Each item that was given up, with the comment that did so."""
        self._hints: dict[tuple[int, str, str], Caution] = {}
        self._unplaced: dict[str, dict[int, Unplaced]] = defaultdict(dict)
        self._evidence: dict[tuple[int, str, str, Effect], Evidence] = {}
        for event in events:
            self._add(event)

    def held_by(self) -> dict[str, set[int]]:
        held: dict[str, set[int]] = defaultdict(set)
        for item, holds in self._holds.items():
            for login in holds:
                held[login].add(item)
        return held

    def claims(self) -> tuple[Claim, ...]:
        return tuple(hold.claim for item in sorted(self._holds) for hold in self._holds[item].values())

    def cautions(self) -> tuple[Caution, ...]:
        return tuple(self._hints[key] for key in sorted(self._hints, key=lambda key: key[0]))

    def unplaced(self) -> tuple[Unplaced, ...]:
        return tuple(
            sorted((one for own in self._unplaced.values() for one in own.values()), key=lambda one: one.at)
        )

    def evidence(self) -> tuple[Evidence, ...]:
        acted = {(item, url) for item, url, _, how in self._evidence if how != "none"}
        return tuple(one for key, one in self._evidence.items() if one.how != "none" or key[:2] not in acted)

    def _add(self, event: Event) -> None:
        if event.unplaced:
            self._cannot_place(event)
        elif event.act is Act.CLAIM and event.sure:
            self._moves_on(event)
        if not event.sure and len(event.items) > FEW:
            return
        for item in event.items:
            if event.act is not Act.ANSWER:
                self._record(item, event, "none")
            if not event.sure:
                self._hint(item, event)
            elif event.who.lower() == event.source.by.lower() or event.act is Act.CLAIM:
                self._by_claimant(item, event)
            elif event.source.maintainer:
                self._by_maintainer(item, event)
            else:
                self._by_contributor(item, event)

    def _by_claimant(self, item: int, event: Event) -> None:
        login, holds = event.who.lower(), self._holds[item]
        first = next(iter(holds), login) == login
        if event.act in (Act.CLAIM, Act.GIVE) or (event.act is Act.BEGUN and first):
            self._claim(item, event)
        elif event.act in (Act.WITHDRAW, Act.MOOT) or (event.act is Act.YIELD and not first):
            self._end(item, login, event, "withdrawn")
        elif event.act is Act.YIELD and not holds:
            self._hint(item, event)

    def _by_maintainer(self, item: int, event: Event) -> None:
        login, holds = event.who.lower(), self._holds[item]
        hold, late = holds.get(login), next(iter(holds), login) != login
        if event.act is Act.GIVE and login:
            self._pass_on(item, event)
            self._acknowledge(item, event)
        elif event.act is Act.RELEASE:
            for holder in [login] if hold and not late else [one for one in holds if one != login]:
                self._end(item, holder, event, "refused")
        elif hold is None:
            if event.act in (Act.GRANT, Act.TURN_AWAY) and not holds and event.rule is not SAYS_NO:
                self._hint(item, event)
        elif event.act is Act.GRANT or (event.act is Act.AGREE and not late):
            if late and hold.hedged:
                self._pass_on(item, event)
            self._acknowledge(item, event)
        elif event.act is Act.REFUSE and (
            hold.claim.acknowledged_url != event.source.url or not event.source.comment_id
        ):
            self._end(item, login, event, "refused")
        elif event.act is Act.TURN_AWAY and hold.claim.acknowledged_url in (None, event.source.url):
            # Said to the only claimant, "X is taken" may just confirm their claim.
            if late or ((event.hedged or hold.claim.asks_approval) and len(holds) == 1):
                self._end(item, login, event, "refused")
        elif event.act is Act.ANSWER and self._is_kept_by_the_speaker(item, hold, event):
            self._end(item, login, event, "refused")
        elif event.act is Act.ANSWER and hold.claim.acknowledged_by is None:
            self._answer(item, event, late=late)

    def _is_kept_by_the_speaker(self, item: int, hold: _Hold, event: Event) -> bool:
        """A maintainer who answers a new claim by taking the item has said no."""
        url, own = event.source.url, self._holds[item].get(event.source.by.lower())
        is_new = hold.claim.url != url and hold.claim.acknowledged_url in (None, url)
        return is_new and own is not None and own.claim.url == url

    def _by_contributor(self, item: int, event: Event) -> None:
        """Only the holder has a say over another's claim."""
        login, by, holds = event.who.lower(), event.source.by.lower(), self._holds[item]
        hold, first = holds.get(login), next(iter(holds), "") == by
        if not login or not (by in holds or (item, event.source.url) in self._handed):
            if event.act is Act.GIVE and not holds:
                self._hint(item, event)
        elif event.act in (Act.GIVE, Act.GRANT) or (
            event.act is Act.ACCEPT and first and hold and hold.hedged
        ):
            self._end(item, by, event, "handed_over")
            if event.act is Act.GIVE or hold:
                self._claim(item, event)
                self._change(item, login, asks_approval=False)
        elif event.act is Act.ANSWER and hold and first:
            self._answer(item, event, late=True)

    def _claim(self, item: int, event: Event) -> None:
        """A second claim keeps the first one's place and acknowledgement."""
        login, holds, source = event.who.lower(), self._holds[item], event.source
        self._forget_hints(item, login)
        self._record(item, event, "claimed")
        if (hold := holds.get(login)) is None:
            key, asks = self._items[item].key, event.asks
            claim = Claim(item=key, login=event.who, at=source.at, url=source.url, asks_approval=asks)
            holds[login] = _Hold(claim, event.rule, hedged=event.hedged and bool(holds))
            return
        if hold.rule in _ON_THE_LIST and event.rule not in _ON_THE_LIST:
            # A line does not say when its owner was added, so the owner's own comment is the better record.
            holds[login] = structs.replace(hold, rule=event.rule)
            self._change(
                item, login, login=event.who, at=source.at, url=source.url, acknowledged_at=source.at
            )
        elif event.asks and hold.claim.acknowledged_by is None:
            self._change(item, login, asks_approval=True)
        if next(iter(holds)) == login == source.by.lower():
            for other, theirs in list(islice(holds.items(), 1, FEW)):
                if theirs.hedged and theirs.claim.acknowledged_by is None:
                    self._end(item, other, event, "refused")

    def _moves_on(self, event: Event) -> None:
        """Told that somebody else has their last choice, they pick another."""
        login = event.who.lower()
        if event.items:
            for one in self._unplaced.pop(login, {}).values():
                if one.url == event.source.url:
                    self._unplaced[login][one.comment_id] = one
                for item in range(len(self._items)) if one.candidates and one.url != event.source.url else ():
                    if self._items[item].key in one.candidates:
                        self._forget_hints(item, login)
        for item in self._objected.pop(login, set()).difference(event.items):
            hold = self._holds[item].get(login)
            if hold and hold.claim.acknowledged_by is None and next(iter(self._holds[item])) != login:
                self._end(item, login, event, "withdrawn")

    def _pass_on(self, item: int, event: Event) -> None:
        """Confirming a holder leaves a partner whom a maintainer has confirmed too."""
        holds = self._holds[item]
        confirms = next(iter(holds), "") == event.who.lower()
        for login, hold in () if event.shares else list(holds.items()):
            partner = hold.claim.acknowledged_url == event.source.url or (
                confirms and hold.claim.acknowledged_by
            )
            if login != event.who.lower() and not partner:
                self._end(item, login, event, "handed_over")
        if event.who.lower() not in holds:
            self._claim(item, event)

    def _acknowledge(self, item: int, event: Event) -> None:
        login, source = event.who.lower(), event.source
        if self._holds[item][login].claim.acknowledged_by is None:
            answer = {
                "acknowledged_by": source.by,
                "acknowledged_at": source.at,
                "acknowledged_url": source.url,
            }
            self._change(item, login, asks_approval=False, **answer)
            self._record(item, event, "acknowledged")

    def _answer(self, item: int, event: Event, *, late: bool) -> None:
        if late:
            self._objected[event.who.lower()].add(item)
        if event.source.maintainer:
            self._change(item, event.who.lower(), asks_approval=False)
            self._record(item, event, "answered")

    def _change(self, item: int, login: str, /, **fields: object) -> None:
        hold = self._holds[item][login]
        claim = structs.replace(hold.claim, **fields)
        self._holds[item][login] = structs.replace(hold, claim=claim)

    def _end(self, item: int, login: str, event: Event, how: Effect) -> None:
        self._forget_hints(item, login)
        if hold := self._holds[item].pop(login, None):
            self._handed.add((item, event.source.url))
            self._record(item, structs.replace(event, who=hold.claim.login), how)

    def _hint(self, item: int, event: Event) -> None:
        login, source = event.who.lower(), event.source
        kind = _KINDS.get(event.act, "claim")
        if event.act is Act.TALK or (
            kind != "done" and (login in self._holds[item]) != (kind == "withdrawal")
        ):
            return
        self._record(item, event, "hint")
        self._hints[item, login, kind] = Caution(
            item=self._items[item].key,
            login=event.who or source.by,
            at=source.at,
            url=source.url,
            text=event.text,
            kind=kind,
            comment_id=source.comment_id,
            rule=event.rule.id,
            # From somebody who has offered to help, a name is more than a passing mention.
            fleeting=event.rule is UNREAD and not self._unplaced[login],
        )

    def _forget_hints(self, item: int, login: str) -> None:
        for kind in ("claim", "withdrawal"):
            self._hints.pop((item, login, kind), None)

    def _cannot_place(self, event: Event) -> None:
        source = event.source
        unplaced = Unplaced(
            login=event.who,
            at=source.at,
            url=source.url,
            comment_id=source.comment_id or 0,
            text=event.text,
            reason=event.unplaced,
            candidates=tuple(self._items[item].key for item in event.items[:FEW]),
        )
        self._unplaced[event.who.lower()].setdefault(unplaced.comment_id, unplaced)

    def _record(self, item: int, event: Event, how: Effect) -> None:
        source = event.source
        evidence = Evidence(
            item=self._items[item].key,
            how=how,
            login=event.who or source.by,
            by=source.by,
            at=source.at,
            url=source.url,
            text=event.text,
            rule=event.rule.id,
        )
        self._evidence.setdefault((item, source.url, event.who.lower(), how), evidence)
