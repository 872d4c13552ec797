"""One pass over a body's blocks, collecting the lines that are items."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from markdown_it.token import Token
from msgspec import Struct, structs

from collector.reading.checklist.lines import Line, read_line
from collector.reading.checklist.notes import Link, links_in, owners_in
from collector.reading.checklist.tables import Cell, read_table, state_of
from collector.reading.text.markup import (
    BOX,
    LINE_END,
    Document,
    Span,
    html_rows,
    text_of,
    without_hidden,
    without_layout,
)
from collector.reading.text.phrases import section
from collector.reading.text.words import is_identifier, words_of
from collector.records.thread import Comment, Issue, Ref

MAY_HOLD_ITEMS = re.compile(r"\[\s?[xX]?\s?\]|\|")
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
    above: "Entry | None" = None
    """The box that it stands under."""
    pinged: bool = False
    """The text above the list says that the people on its lines were only called."""
    group_links: tuple[Link, ...] = ()
    """What a note under its heading gives as the work of the whole group."""
    in_table: bool = False
    source: str | None = None
    index: int | None = None
    comment_id: int | None = None
    url: str
    author: str
    written_at: datetime


class _Bullet(Struct):
    number: int | None
    name: str | None = None
    """None until its first paragraph is read."""
    entry: Entry | None = None


class Walk:
    """Keeps track of the headings and bullets that each line stands under."""

    def __init__(self, post: Issue | Comment, tracker: Ref) -> None:
        self.prose: list[str] = []
        self._post, self._tracker = post, tracker
        self._document = Document(post.body)
        self._source = LINE_END.split(post.body)
        self._headings: list[tuple[int, str, bool]] = []
        self._bullets: list[_Bullet] = []
        self._counters: list[int | None] = []
        self._entries: list[Entry] = []
        self._plain: list[Entry] = []
        self._kept_up = False
        self._group_links: tuple[Link, ...] = ()
        self._pinged = False
        self._introduction = ""
        """The paragraph just above the list that is being read."""
        self._list_start = 0
        self._examples: list[Entry] = []

    def entries(self) -> list[Entry]:
        self._walk(self._document.tokens(), 0, nested=False)
        # An example shows how to annotate a line, or repeats one.
        labels = Counter(entry.line.label for entry in self._entries)
        examples = [
            one for one in self._examples if one.line.owners or one.line.links or labels[one.line.label] > 1
        ]
        shown = set(map(id, examples)) if len(examples) < len(self._entries) else set()
        self._entries = [entry for entry in self._entries if id(entry) not in shown]
        # Plain bullets are a checklist only where there is no other, and someone keeps track on them.
        if self._entries or len(self._plain) < 3 or not self._kept_up:
            return self._entries
        return self._plain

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
                if not self._counters:
                    self._end_list()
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

    def _end_list(self) -> None:
        """Leave out a list that only shows how to write a line, or that is an issue form's pledges."""
        boxes = self._entries[self._list_start :]
        if all(_is_pledge(entry.line) for entry in boxes):
            del self._entries[self._list_start :]
        elif len(boxes) <= 2 and "example" in section("headings").roles(self._introduction[-40:]):
            self._examples += boxes
        self._introduction, self._list_start = "", len(self._entries)

    def _heading(self, level: int, content: str, *, template: bool = False) -> None:
        text = text_of(self._document.spans(content))
        self.prose.append(text)
        self._close(level)
        links = links_in(words_of(self._document.spans(content), self._tracker.repo), self._tracker)
        self._group_links, self._introduction = tuple(link for link in links if link.own and link.whole), ""
        template = template or "template" in section("headings").roles(text)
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
        if len(rows := list(html_rows(html, index))) > 1:
            self._rows(rows)
        # Without a blank line after a tag, the lines that follow are part of the HTML block.
        elif MAY_HOLD_ITEMS.search(html):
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
            if spans and not self._is_template(line):
                bullet.entry = self._entry(line, bool(box[2]), index)
                bullet.entry.above = above
                self._entries.append(bullet.entry)
                if above:
                    above.parent = True
        elif above:
            self._annotate(above.line, spans)
        elif not self._entries and spans and not (self._is_template(line) or _is_pledge(line)):
            state = state_of([Span(" ".join(_EMOJI.findall(content)))])
            if state or (is_identifier(line.label) and " " not in line.label):
                self._plain.append(self._entry(line, state == "done", index))
                self._kept_up |= bool(state or line.struck or line.owners)
        bullet.name = line.label

    def _caption(self, content: str) -> None:
        """A short line such as `**Vision**` or `Audio models:` heads the list below it."""
        earlier, _, last = content.strip().rpartition("\n")
        if (links := self._of_whole_group(last)) and (earlier or self._headings):
            if earlier:
                self._caption(earlier)
            self._group_links = links
            return
        last = last.strip()
        self._pinged |= not self._entries and "pings" in section("headings").roles(content)
        bold = last.startswith(("**", "<b>", "<strong>")) and last.rstrip(":").endswith(("**", ">"))
        self.prose.append(content)
        short = last.count(" ") < 5 and (bold or last.endswith((":", "：", "/", "/`")))
        if short and "continues" not in section("headings").roles(last):
            self._close(_CAPTION_LEVEL)
            within_template = not bold and bool(self._headings) and self._headings[-1][2]
            self._heading(_CAPTION_LEVEL, last, template=within_template)
        else:
            self._close(_CAPTION_LEVEL)
            self._group_links = ()
            if last.endswith(":") and "template" in section("headings").roles(last):
                self._headings.append((_CAPTION_LEVEL, "", True))
        self._introduction = last

    def _of_whole_group(self, text: str) -> tuple[Link, ...]:
        """The link of a note such as "All done in #12"."""
        words = words_of(self._document.spans(text), self._tracker.repo) if text.count(" ") < 10 else []
        roles = {role for role, _, _ in section("lines").find(words)}
        return links_in(words, self._tracker) if {"whole", "own_work"} <= roles else ()

    def _annotate(self, line: Line, spans: list[Span]) -> None:
        """A plain bullet under an item may give its owner or pull request."""
        words = words_of(spans, self._tracker.repo)
        phrased = sum(end - start for _, start, end in section("lines").find(words))
        if sum(word.kind == "word" for word in words) <= phrased:
            line.owners += owners_in(words)[0]
            line.links += links_in(words, self._tracker)
        else:
            links = links_in(words, self._tracker)
            line.links += tuple(structs.replace(link, own=False) for link in links if link.is_pull)

    def _is_template(self, line: Line) -> bool:
        # Below a template's heading, a bare name is more likely the list itself, with no heading of its own.
        is_name = " " not in line.label and not section("states").roles(line.label)
        return bool(self._headings) and self._headings[-1][2] and not is_name

    def _table(self, tokens: list[Token], offset: int) -> None:
        rows: list[tuple[int, list[str]]] = []
        for token in tokens:
            if token.type == "tr_open" and token.map:
                rows.append((offset + token.map[0], []))
            elif token.type == "inline":
                rows[-1][1].append(token.content)
        self._rows(rows)

    def _rows(self, rows: list[tuple[int, list[str]]]) -> None:
        """A table, as each row's line and cells."""
        header, *body = rows
        # A bold cell alone in its row heads the rows below it.
        captions = {
            at for at, (_, cells) in enumerate(body) if cells[0].startswith("**") and not any(cells[1:])
        }
        if sum(cells[0].startswith("**") for _, cells in body) > len(captions):
            captions = set()
        listed: list[tuple[int, str, list[Cell]]] = []
        group = ""
        for at, (index, texts) in enumerate(body):
            cells = [self._document.spans(text) if text else [] for text in texts]
            if at in captions:
                group = text_of(cells[0])
            else:
                listed.append((index, group, cells))
        titles = [self._document.spans(text) for text in header[1]]
        heading = self._headings[-1][1] if self._headings else ""
        finished = heading.count(" ") < 2 and state_of([Span(heading)]) == "done"
        for row in read_table(titles, [cells for _, _, cells in listed], self._tracker):
            index, group, _ = listed[row.index]
            if not self._is_template(row.line):
                checked = finished if row.checked is None else row.checked
                self._entries.append(self._entry(row.line, checked, index, row.group or group))
                self._entries[-1].in_table = True
        self._list_start = len(self._entries)

    def _entry(self, line: Line, checked: bool, index: int, group: str = "") -> Entry:
        groups = [*(text for _, text, _ in self._headings), *(bullet.name for bullet in self._bullets), group]
        return Entry(
            line=line,
            checked=checked,
            groups=tuple(group for group in groups if group),
            pinged=self._pinged,
            group_links=self._group_links,
            source=self._source[index],
            index=index,
            comment_id=self._post.id if isinstance(self._post, Comment) else None,
            url=self._post.url,
            author=self._post.author,
            written_at=self._post.created_at,
        )


def _is_pledge(line: Line) -> bool:
    """Whether it starts as "I have searched the issues" does."""
    opening = [word.folded for word in words_of([Span(line.label[:60])], "")]
    return bool(opening) and section("headings").at(opening, 0)[0] == "pledge"


def _until(stream: Iterator[Token], kind: str, level: int) -> list[Token]:
    tokens = []
    for token in stream:
        if token.type == kind and token.level == level:
            break
        tokens.append(token)
    return tokens
