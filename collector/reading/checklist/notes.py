"""The notes on a line of a checklist: its owners, and the work that it links to."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from collector.reading.text.phrases import section
from collector.reading.text.words import Word, is_identifier
from collector.records.thread import Ref

_ENDS_NOTE = (")", ";", "\n")
NAME_WORDS = 3
"""More words than this are a sentence."""


class Link(Struct, frozen=True):
    ref: Ref
    is_pull: bool = False
    """Its address shows that it is a pull request. A bare number could be either."""
    own: bool = True
    """The line gives it as the item's work. Otherwise it says "see", which may mean that or only cite it."""
    whole: bool = True
    """Nothing says that it does only some of the item."""


def owners_in(words: list[Word], *, column: bool = False) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The people that a line gives the item to, and those it has crossed out."""
    if not any(word.kind == "person" for word in words):
        return (), ()
    roles = {start: role for role, start, _ in section("lines").find(words)}
    owners: dict[str, bool] = {}
    role = "owner" if column else ""
    for index, word in enumerate(words):
        if roles.get(index) in ("owner", "helper", "former"):
            role = roles[index]
        elif word.text in _ENDS_NOTE and not column:
            role = ""
        elif word.kind == "person" and role != "helper" and not is_nobody(word.text):
            # In code, `@name` is a decorator unless the line calls it an owner.
            bracketed = [word.text for word in words[index + 1 : index + 4 : 2]] == ["(", ")"]
            after = roles.get(index + 2) if bracketed else ""
            asked = "asks" in (roles.get(index + 1), roles.get(index + 2))
            if (
                after != "helper"
                and not asked
                and (not word.code or role == "owner" or (index and "-" in word.text))
            ):
                owners[word.text] = word.struck or role == "former"
    return tuple(o for o in owners if not owners[o]), tuple(o for o in owners if owners[o])


def is_nobody(login: str) -> bool:
    return section("lines").role_of(login.lower()) == "nobody"


def links_in(words: list[Word], tracker: Ref) -> tuple[Link, ...]:
    """The references that may be the item or its work, without those that it only cites or waits for."""
    if not any(word.ref for word in words):
        return ()
    phrases = {start: (role, end) for role, start, end in section("lines").find(words)}
    phrased = {at for start, (_, end) in phrases.items() for at in range(start, end)}
    said = [at for at, word in enumerate(words) if word.kind == "word" and not (at in phrased or word.linked)]
    in_part = any(role == "partly" for role, _ in phrases.values())
    links: dict[Ref, Link] = {}
    for at, ref, lead in _references(words, phrases):
        word, after = words[at], [one.text for one in words[at + 1 : at + 3]]
        deep, struck = word.deep or after == ["(", "comment"], word.struck and not words[0].struck
        if not (lead in ("other_work", "cites") or deep or struck or ref == tracker):
            # "#12 Parse dates" and "Parser (#12)" give all the work; "Parser: #12, then tests" does not.
            whole = not said or said[-1] < at or (at < said[0] and not after[0].islower())
            links.setdefault(ref, Link(ref, word.is_pull, lead != "see", whole and not in_part))
    return tuple(links.values())


def _references(words: list[Word], phrases: Mapping[int, tuple[str, int]]) -> Iterator[tuple[int, Ref, str]]:
    """Where each reference stands, and the role of the phrase that leads up to it."""
    lead, until, said = "", 0, 0
    for index, word in enumerate(words):
        role, end = phrases.get(index, ("", 0))
        if role == "other_work":
            lead, until = (role, end + NAME_WORDS) if _opens_note(words, index) else ("cites", end)
        elif role in ("own_work", "see", "cites") and not (role == "cites" and lead and index <= until):
            lead, until = role, end
        elif role == "within" and lead != "other_work":
            # "Parser, in #12" gives the work; "Undo the hack that we needed in #12" does not.
            plain = said <= NAME_WORDS or words[index - 1].kind != "word" or index <= until
            lead, until = lead if index <= until else "own_work" if plain else "see", end
        elif word.ref and not word.code:
            lead, until = lead if index <= until else "", index + 1
            yield index, word.ref, lead
        elif word.text in _ENDS_NOTE or (word.text == "(" and lead == "cites"):
            lead = ""
        elif index == until and (role == "joins" or word.text in (",", ":", "&", "/", "(", "[")):
            until = max(end, index + 1)
        said += word.kind == "word"


def _opens_note(words: list[Word], index: int) -> bool:
    """In "Add example page #12" the word is part of the name."""
    before = words[index - 1]
    return index <= 1 or before.kind != "word" or bool(before.code) or is_identifier(before.text)
