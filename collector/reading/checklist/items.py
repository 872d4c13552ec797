"""Turns the checklist's lines, the sub-issues and the checked files into items with stable keys."""

from collections import Counter
from collections.abc import Container, Iterator

from msgspec import Struct, structs

from collector.reading.checklist.blocks import Entry
from collector.reading.checklist.lines import Line, is_note
from collector.reading.checklist.lists import read_checklist
from collector.reading.checklist.notes import Link
from collector.reading.checklist.paths import Location, locate
from collector.reading.checklist.symbols import with_symbols
from collector.reading.text.words import squash
from collector.records.code import WHOLE_FILE, CheckedFile, Code
from collector.records.definition import Definition
from collector.records.reading import Item
from collector.records.thread import Issue, Ref, Thread


class Listing(Struct):
    """An item, with what the rules need to know of its line."""

    item: Item
    entry: Entry
    written: str
    """Its path as the list spells it; empty if the list gives a name, not a path."""
    issues: tuple[Ref, ...] = ()
    pulls: tuple[Link, ...] = ()


def read_items(thread: Thread, definition: Definition, code: Code | None) -> list[Listing]:
    tracker = thread.issue
    entries = read_checklist(thread, definition)
    issues = {issue.ref: issue for issue in thread.issues}
    entries += _sub_issues(thread, entries, issues)
    own = [pull for pull in thread.pulls if pull.ref.repo == tracker.ref.repo]
    locations = locate(entries, definition.root, code, (path for pull in own for path in pull.files))
    locations = with_symbols(entries, locations, code)
    pulls = {pull.ref: pull.title for pull in thread.pulls}
    titles = pulls | {ref: issue.title for ref, issue in issues.items()}
    listings = [
        _listing(entry, location, tracker, titles, pulls)
        for entry, location in zip(entries, locations, strict=True)
    ]
    _tell_apart(listings)
    listings += list(_unlisted(listings, tracker, code))
    _make_unique(listings)
    keys = {id(listing.entry): listing.item.key for listing in listings}
    for listing in listings:
        listing.item = structs.replace(listing.item, under=keys.get(id(listing.entry.above)))
    return listings


def short_ref(ref: Ref, tracker: Issue) -> str:
    return f"#{ref.number}" if ref.repo == tracker.ref.repo else str(ref)


def _entry(line: Line, issue: Issue, *, checked: bool = False, groups: tuple[str, ...] = ()) -> Entry:
    return Entry(
        line=line,
        checked=checked,
        groups=groups,
        url=issue.url,
        author=issue.author,
        written_at=issue.created_at,
    )


def _sub_issues(thread: Thread, entries: list[Entry], issues: dict[Ref, Issue]) -> list[Entry]:
    """Native sub-issues that no line names."""
    named = {link.ref for entry in entries for link in entry.line.links}
    return [
        _entry(Line(links=(Link(ref),)), issues.get(ref, thread.issue), checked=closed)
        for ref in thread.sub_issues
        if ref not in named
        for closed in [ref in issues and issues[ref].state == "closed"]
    ]


def _listing(
    entry: Entry, location: Location, tracker: Issue, titles: dict[Ref, str], known_pulls: dict[Ref, str]
) -> Listing:
    line = entry.line
    pulls = tuple(link for link in line.links if link.is_pull or link.ref in known_pulls)
    issues = tuple(dict.fromkeys(link.ref for link in line.links if link not in pulls))
    if line.label:
        cut_short = location.written.endswith(line.loose_path) and line.loose_path.startswith(line.label)
        label = line.loose_path if cut_short else line.label
        key = claim_name = (location.path or location.written) if location.written else label
        key = key if location.written else squash(label) or label
        label += "/" * line.slash
    else:
        ref = line.links[0].ref
        key, claim_name = str(ref), short_ref(ref, tracker)
        title = titles.get(ref) or ("" if is_note(line.text) else line.text)
        label = f"{claim_name} {' '.join(title.split())}".strip()
        line.text, line.sentence = title, True
    item = Item(
        key=key,
        label=label,
        url=entry.url,
        source=entry.source,
        comment_id=entry.comment_id,
        line=entry.index,
        group=entry.groups[-1] if entry.groups else "",
        path=location.path,
        symbol=location.symbol,
        problem=location.problem,
        checked=entry.checked,
        struck=line.struck,
        parent=entry.parent,
        issue=issues[0] if issues else None,
        claim_name=claim_name,
    )
    return Listing(item, entry, location.written, issues, pulls)


def _tell_apart(listings: list[Listing]) -> None:
    """Lengthen the key and name of lines that share them: by the rest of the line, or by their groups."""
    keys = Counter(listing.item.key for listing in listings)
    places = Counter((listing.item.key, listing.item.group) for listing in listings)
    whole = Counter((listing.item.key, listing.entry.groups) for listing in listings)
    details = Counter((listing.item.key, listing.entry.line.detail) for listing in listings)
    for listing in listings:
        item, entry = listing.item, listing.entry
        if keys[item.key] == 1:
            continue
        name, label = item.claim_name, item.label
        if whole[item.key, entry.groups] > 1:
            rest = entry.line.detail if details[item.key, entry.line.detail] == 1 else ""
            rest = rest or entry.line.text.removeprefix(label).strip()
            detail = rest if squash(entry.line.text) != squash(label) else ""
            label = f"{label} ({detail})" if detail else label
        else:
            detail = item.group if places[item.key, item.group] == 1 else ", ".join(entry.groups)
        if detail:
            key = f"{item.key} ({squash(detail)})"
            listing.item = structs.replace(item, key=key, label=label, claim_name=f"{name} ({detail})")


def _make_unique(listings: list[Listing]) -> None:
    """Number what is still alike. A backtick would end the code span that a claim name is copied into."""
    keys: Counter[str] = Counter()
    names: Counter[str] = Counter()
    for listing in listings:
        item = listing.item
        key, name = (
            _numbered(item.key, keys),
            _numbered(" ".join(item.claim_name.replace("`", "").split()), names),
        )
        if (key, name) != (item.key, item.claim_name):
            listing.item = structs.replace(item, key=key, claim_name=name)


def _numbered(name: str, used: Counter[str]) -> str:
    while used[name]:
        used[name] += 1
        name = f"{name} ({used[name]})"
    used[name] = 1
    return name


def _unlisted(listings: list[Listing], tracker: Issue, code: Code | None) -> Iterator[Listing]:
    items = [listing.item for listing in listings if listing.item.path and not listing.item.parent]
    listed = {item.path for item in items if not item.symbol}
    symbols: dict[str | None, set[str | None]] = {}
    for item in items:
        symbols.setdefault(item.path, set()).add(item.symbol)
    for file in code.files if code else ():
        if file.finding.relevant and listed.isdisjoint(with_folders(file.path)):
            if file.path in symbols and _all_within(file, symbols[file.path]):
                continue
            folder, _, name = file.path.rpartition("/")
            item = Item(
                key=file.path,
                label=name,
                url=tracker.url,
                listed=False,
                group=folder,
                path=file.path,
                claim_name=file.path,
            )
            yield Listing(item, _entry(Line(), tracker), file.path)


def _all_within(file: CheckedFile, names: Container[str | None]) -> bool:
    """Whether the listed functions and classes hold all that is left to do in the file."""
    spans = file.spans(names)
    lines = (match.line for match in file.finding.matches if match.line != WHOLE_FILE)
    return all(any(line in span for span in spans) for line in lines)


def with_folders(path: str) -> Iterator[str]:
    """A path, then each folder above it."""
    while path:
        yield path
        path = path.rpartition("/")[0]
