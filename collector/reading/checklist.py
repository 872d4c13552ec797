"""Finds a tracker's checklist: task lists and tables in its body and in maintainers' comments."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from markdown_it.token import Token
from msgspec import Struct

from collector.reading.lines import Line, links_in, owners_in, read_line
from collector.reading.markup import BOX, LINE_END, Document, Span, text_of, without_hidden, without_layout
from collector.reading.people import People
from collector.reading.phrases import section
from collector.reading.tables import Cell, read_table, state_of
from collector.reading.words import SEPARATOR, squash, without_extension, words_of
from collector.records.definition import Definition
from collector.records.thread import Comment, Issue, Ref

_MAY_HOLD_ITEMS = re.compile(r"\[\s?[xX]?\s?\]|\|")
_SUMMARY = re.compile(r"<summary\b[^<>]*>(.{0,500}?)</summary>", re.DOTALL | re.IGNORECASE)
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*>(.{0,500}?)</h\1>", re.DOTALL | re.IGNORECASE)
_COUNT = re.compile(r"\s?[(\[（]\d[^()\[\]]{0,20}[)\]）]$")
_EMOJI = re.compile(r"[^\w\s\x00-\x7f]|:[a-z_]+:")
_SUMMARY_LEVEL, _CAPTION_LEVEL = 7, 8


class Entry(Struct, kw_only=True):
    """A line of the checklist, before its file is looked for."""

    line: Line
    checked: bool
    groups: tuple[str, ...] = ()
    """The headings and bullets that it stands under, outermost first."""
    parent: bool = False
    in_table: bool = False
    source: str | None = None
    index: int | None = None
    comment_id: int | None = None
    url: str
    author: str
    written_at: datetime


def read_checklist(issue: Issue, comments: Sequence[Comment], definition: Definition) -> list[Entry]:
    people = People(issue, definition)
    entries = _Walk(issue, issue.ref).entries()
    seen: set[str] = set()
    groups = {group for entry in entries for group in entry.groups}
    for comment in comments:
        if _MAY_HOLD_ITEMS.search(comment.body) and people.is_heard(comment) and people.maintains(comment):
            seen = seen or {name for entry in entries for name in _identities(entry)}
            added = _continuation(_Walk(comment, issue.ref), entries, seen, groups)
            entries += added
            seen.update(name for entry in added for name in _identities(entry))
    return entries


def _identities(entry: Entry) -> list[str]:
    """How a second line might give the same item: by its name or the end of it, or by its issue."""
    found = [str(link.ref) for link in entry.line.links[:1]]
    for name in entry.line.names:
        pieces = SEPARATOR.split(without_extension(name))[-8:]
        found += (squash("".join(pieces[start:])) for start in range(len(pieces)))
    return found


def _spellings(entry: Entry) -> list[str]:
    """How this line gives its item. `b/train.py` is not `a/train.py`, but a bare `train.py` may be."""
    names = [squash(without_extension(name)) for name in entry.line.names]
    return names or [str(link.ref) for link in entry.line.links[:1]]


def _continuation(walk: "_Walk", listed: list[Entry], seen: set[str], groups: set[str]) -> list[Entry]:
    """The lines of a comment that lengthen the list, unlike a progress report or someone's own to-do list."""
    entries = walk.entries()
    if not entries or not listed:
        return entries
    cues = section("headings").roles(" . ".join(walk.prose))
    new = [entry for entry in entries if seen.isdisjoint(_spellings(entry))]
    if "continues" in cues:
        regrouped = "report" not in cues and all(e.groups and e.groups[-1] not in groups for e in entries)
        return entries if regrouped else new
    alike = {_is_prose(entry) for entry in new} <= {_is_prose(entry) for entry in listed[:50]}
    return new if alike and len(new) == len(entries) and "report" not in cues else []


def _is_prose(entry: Entry) -> bool:
    return entry.line.label.count(" ") > 1


class _Bullet(Struct):
    number: int | None
    name: str | None = None
    """None until its first paragraph is read."""
    entry: Entry | None = None


class _Walk:
    """One pass over a body's blocks, keeping track of what each line stands under."""

    def __init__(self, post: Issue | Comment, tracker: Ref) -> None:
        self.prose: list[str] = []
        self._post, self._tracker = post, tracker
        self._document = Document(post.body)
        self._source = LINE_END.split(post.body)
        self._headings: list[tuple[int, str, bool]] = []
        self._bullets: list[_Bullet] = []
        self._counters: list[int | None] = []
        self._entries: list[Entry] = []
        self._marked: list[Entry] = []

    def entries(self) -> list[Entry]:
        self._walk(self._document.tokens(), 0, nested=False)
        # Bullets marked with emoji are a checklist only where there is no other. Else they are a legend.
        if not self._entries:
            return self._marked if len(self._marked) > 2 else []
        # A table beside a task list may only report on it.
        has_table = any(entry.in_table for entry in self._entries)
        tasks = {name: e for e in self._entries if has_table and not e.in_table for name in _identities(e)}
        kept = []
        for entry in self._entries:
            same = [tasks[name] for name in _spellings(entry) if name in tasks] if entry.in_table else []
            if same:
                same[0].line.owners += entry.line.owners
                same[0].line.links += entry.line.links
            else:
                kept.append(entry)
        return kept

    def _walk(self, tokens: list[Token], offset: int, *, nested: bool) -> None:
        stream = iter(tokens)
        for token in stream:
            kind, index = token.type, offset + (token.map[0] if token.map else 0)
            if kind == "blockquote_open":
                _until(stream, "blockquote_close", token.level)
            elif kind == "heading_open":
                self._heading(int(token.tag[1]), next(stream).content)
            elif kind in ("bullet_list_open", "ordered_list_open"):
                self._counters.append(int(token.attrs.get("start", 1)) if token.tag == "ol" else None)
            elif kind in ("bullet_list_close", "ordered_list_close"):
                self._counters.pop()
            elif kind == "list_item_open":
                number = self._counters[-1]
                self._bullets.append(_Bullet(number))
                self._counters[-1] = None if number is None else number + 1
            elif kind == "list_item_close":
                self._bullets.pop()
            elif kind == "inline":
                self._paragraph(token.content, index)
            elif kind == "table_open":
                self._table(_until(stream, "table_close", token.level), offset)
            elif kind == "html_block" and not nested:
                self._html(without_hidden(token.content), index)

    def _heading(self, level: int, content: str) -> None:
        text = text_of(self._document.spans(content))
        self.prose.append(text)
        self._close(level)
        template = "template" in section("headings").roles(text)
        self._headings.append((level, _COUNT.sub("", text).rstrip(":： "), template))

    def _close(self, level: int) -> None:
        while self._headings and self._headings[-1][0] >= level:
            self._headings.pop()

    def _html(self, html: str, index: int) -> None:
        if "</details" in html.lower().partition("<summary")[0]:
            self._close(_SUMMARY_LEVEL)
        if summary := _SUMMARY.search(html):
            self._heading(_SUMMARY_LEVEL, summary[1].strip())
        elif heading := _HTML_HEADING.search(html):
            self._heading(int(heading[1]), heading[2].strip())
        # Without a blank line after a tag, the lines that follow are part of the HTML block.
        if _MAY_HOLD_ITEMS.search(html):
            rest = without_layout(_SUMMARY.sub(lambda found: "\n" * found[0].count("\n"), html))
            self._walk(self._document.blocks(rest), index, nested=True)

    def _paragraph(self, content: str, index: int) -> None:
        if not self._bullets:
            self._caption(content)
            return
        bullet = self._bullets[-1]
        if bullet.name is not None:
            return
        box = BOX.match(content)
        spans = self._document.spans(box[1] + content[box.end() :] if box else content)
        line = read_line(spans, self._tracker)
        line.number = line.number if bullet.number is None else bullet.number
        above = next((b.entry for b in reversed(self._bullets) if b.entry), None)
        if box:
            if (line.label or line.links) and not self._is_template(line):
                bullet.entry = self._entry(line, bool(box[2]), index)
                self._entries.append(bullet.entry)
                if above:
                    above.parent = True
        elif above:
            self._annotate(above.line, spans)
        elif _EMOJI.search(content) and (line.label or line.links):
            state = state_of([Span(" ".join(_EMOJI.findall(content)))])
            if state and not self._is_template(line):
                self._marked.append(self._entry(line, state == "done", index))
        bullet.name = line.label

    def _caption(self, content: str) -> None:
        """A short line such as `**Vision**` or `Audio models:` heads the list below it."""
        last = content.rpartition("\n")[2].strip()
        bold = last.startswith(("**", "<b>", "<strong>")) and last.rstrip(":").endswith(("**", ">"))
        self.prose.append(content)
        short = last.count(" ") < 5 and (bold or last.endswith((":", "：", "/", "/`")))
        if short and "continues" not in section("headings").roles(last):
            self._heading(_CAPTION_LEVEL, last)
        else:
            self._close(_CAPTION_LEVEL)
            if last.endswith(":") and "template" in section("headings").roles(last):
                self._headings.append((_CAPTION_LEVEL, "", True))

    def _annotate(self, line: Line, spans: list[Span]) -> None:
        """A plain bullet under an item may give its owner or pull request."""
        words = words_of(spans, self._tracker.repo)
        phrased = sum(end - start for _, start, end in section("lines").find(words))
        if sum(word.kind == "word" for word in words) <= phrased:
            line.owners += owners_in(words)[0]
            line.links += links_in(words, self._tracker)
        else:
            line.links += tuple(link for link in links_in(words, self._tracker) if link.is_pull)

    def _is_template(self, line: Line) -> bool:
        if self._headings and self._headings[-1][2]:
            return True
        opening = [word.folded for word in words_of([Span(line.label[:60])], "")] if " " in line.label else []
        return bool(opening) and section("headings").at(opening, 0)[0] == "pledge"

    def _table(self, tokens: list[Token], offset: int) -> None:
        rows: list[list[Cell]] = []
        indexes: list[int] = []
        for token in tokens:
            if token.type == "tr_open" and token.map:
                rows.append([])
                indexes.append(offset + token.map[0])
            elif token.type == "inline":
                rows[-1].append(self._document.spans(token.content) if token.content else [])
        for row in read_table(rows[0], rows[1:], self._tracker):
            if not self._is_template(row.line):
                self._entries.append(self._entry(row.line, row.checked, indexes[row.index + 1], row.group))
                self._entries[-1].in_table = True

    def _entry(self, line: Line, checked: bool, index: int, group: str = "") -> Entry:
        groups = [*(text for _, text, _ in self._headings), *(bullet.name for bullet in self._bullets), group]
        return Entry(
            line=line,
            checked=checked,
            groups=tuple(group for group in groups if group),
            source=self._source[index],
            index=index,
            comment_id=self._post.id if isinstance(self._post, Comment) else None,
            url=self._post.url,
            author=self._post.author,
            written_at=self._post.created_at,
        )


def _until(stream: Iterator[Token], kind: str, level: int) -> list[Token]:
    tokens = []
    for token in stream:
        if token.type == kind and token.level == level:
            break
        tokens.append(token)
    return tokens
