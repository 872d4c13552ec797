"""Where each list item and table row of a Markdown text stands, so that a line can be put beside it."""

from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from collector.chores.lines import split_lines

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")


@dataclass
class Run:
    """One list, or the body of one table."""

    header: int | None
    """The line that it stands under: the enclosing bullet, or the heading or paragraph before it."""
    is_table: bool
    entries: list[int] = field(default_factory=list)
    """The first line of each of its entries."""


@dataclass(frozen=True)
class Entry:
    end: int
    """The line after its last, counting wrapped lines and nested lists but no trailing blank lines."""
    run: Run


def outline(text: str) -> dict[int, Entry]:
    """Every list item and table row, by its first line."""
    lines = split_lines(text)
    entries: dict[int, Entry] = {}
    runs: list[Run] = []
    title: int | None = None
    for token in _BLOCKS.parse(text):
        if token.type in ("bullet_list_close", "ordered_list_close", "tbody_close"):
            runs.pop()
        if token.map is None:
            continue
        start, end = token.map[0], min(token.map[1], len(lines))
        if token.type in ("bullet_list_open", "ordered_list_open", "tbody_open"):
            runs.append(Run(runs[-1].entries[-1] if runs else title, token.type == "tbody_open"))
        elif token.type in ("list_item_open", "tr_open") and runs:
            while end > start + 1 and not lines[end - 1].text.strip(" \t>"):
                end -= 1
            runs[-1].entries.append(start)
            entries[start] = Entry(end, runs[-1])
        elif token.type in ("heading_open", "paragraph_open") and not runs:
            title = start if end == start + 1 else None
    return entries
