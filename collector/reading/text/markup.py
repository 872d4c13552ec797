"""Markdown as GitHub shows it, reduced to runs of text. The only module that configures markdown-it."""

import re
from collections.abc import Iterator
from html import unescape
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType
from msgspec import Struct

LINE_END = re.compile(r"\r\n|\r|\n")
BOX = re.compile(r"(~{0,2})\[\s?([xX✓✔]?)\s?\](?![(\[])\s*")
"""A checkbox, also where a slip keeps GitHub from drawing it."""

_PARSER = MarkdownIt("commonmark").enable("table")
# Each "[" is tried as a link down to this depth. Real text needs an image inside a link, and no more.
_INLINE_PARSER = MarkdownIt("commonmark", {"strikethrough_single_tilde": True, "maxNesting": 3})
_INLINE_PARSER.enable("strikethrough")
_INLINE_MARKUP = re.compile(r"[*\[<\\&~]|``|(?<![\w.])_")
_BLOCK_MARKUP = re.compile(r"^(?:[^\w@`\n]|[\d_]|``)|\|", re.MULTILINE)
_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*)\b([^<>]*)>")
_ATTRIBUTE = re.compile(r"""\b(href|src|alt|title)=(?:"([^"]*)"|'([^']*)')""")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(pre|script|style)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_LAYOUT_TAG = re.compile(
    r"</?(?:details|summary|div|p|h[1-6]|ul|ol|li|table|t[rdh]|tbody|thead)\b[^<>]*>", re.I
)
_ROW = re.compile(r"<tr\b", re.IGNORECASE)
_CELL = re.compile(r"<t[dh]\b[^<>]*>", re.IGNORECASE)
_STRIKE_TAGS = frozenset({"s", "del", "strike"})
_LONGEST_MARKED_UP = 4000


class Span(Struct, gc=False):
    """A run of text in one style. A line break is a span of its own."""

    text: str
    code: bool = False
    struck: bool = False
    href: str = ""
    image: bool = False
    """`text` then holds the description and address, where badges keep their words."""
    stress: str = ""
    """`strong` or `em`."""


class Document:
    """One body's block tokens. Inline markup is parsed on demand, as most of a body is never needed."""

    def __init__(self, text: str) -> None:
        self._env: EnvType = {}
        self._text = LINE_END.sub("\n", text.removeprefix("\ufeff")).replace("\0", "\ufffd")

    def paragraphs(self) -> list[str] | None:
        """The body's paragraphs, if it has no other kind of block and so needs no parser."""
        return None if _BLOCK_MARKUP.search(self._text) else self._text.split("\n\n")

    def tokens(self) -> list[Token]:
        return self.blocks(self._text)

    def blocks(self, text: str) -> list[Token]:
        tokens: list[Token] = []
        _PARSER.block.parse(text, _PARSER, self._env, tokens)
        return tokens

    def spans(self, content: str) -> list[Span]:
        if not _INLINE_MARKUP.search(content) and content.count("`") % 2 == 0:
            return list(_plain(content))
        # markdown-it is slow on long runs of brackets, so a huge paragraph is given to it in pieces.
        spans: list[Span] = []
        for piece in _pieces(content):
            spans += _styled(_INLINE_PARSER.inline.parse(piece, _INLINE_PARSER, self._env, []))
        return spans


def without_hidden(html: str) -> str:
    """An HTML block without its comments and preformatted text. Every line stays where it was."""
    return _HIDDEN.sub(lambda hidden: "\n" * hidden[0].count("\n"), html)


def without_layout(html: str) -> str:
    """What an HTML block shows, as Markdown. Every line stays where it was."""
    return _LAYOUT_TAG.sub(lambda tag: "\n" * tag[0].count("\n"), without_hidden(html))


def html_rows(html: str, index: int) -> Iterator[tuple[int, list[str]]]:
    """Each row of an HTML table that is as wide as the first: its line, from `index`, and its cells."""
    before, *rows = _ROW.split(html)
    index, width = index + before.count("\n"), 0
    for row in rows:
        cells = [" ".join(without_layout(cell).split()) for cell in _CELL.split(row)[1:]]
        width = width or len(cells)
        if cells and len(cells) == width:
            yield index, cells
        index += row.count("\n")


def text_of(spans: list[Span]) -> str:
    return " ".join("".join(span.text for span in spans if not span.image).split())


def _plain(content: str) -> Iterator[Span]:
    """Most text has no markup but code spans, and needs no parser."""
    for at, text in enumerate(content.split("`")):
        if at % 2:
            yield Span(text.replace("\n", " ").strip(), code=True)
            continue
        for index, line in enumerate(text.split("\n")):
            if index:
                yield Span("\n")
            if line:
                yield Span(line)


def _pieces(content: str) -> Iterator[str]:
    start = 0
    while len(content) - start > _LONGEST_MARKED_UP:
        limit = start + _LONGEST_MARKED_UP
        end = content.rfind("\n", start + 1, limit)
        end = end if end > start else limit
        yield content[start:end]
        start = end
    yield content[start:]


def _styled(tokens: list[Token]) -> list[Span]:
    spans: list[Span] = []
    struck, code, href, stress = 0, False, "", ""

    def add(text: str) -> None:
        last = spans[-1] if spans else None
        plain = last and not (last.code or last.image or code or last.text == "\n")
        if last and plain and (last.struck, last.href, last.stress) == (struck > 0, href, stress):
            last.text += text
        elif text:
            spans.append(Span(text, code, struck > 0, href, stress=stress))

    for token in tokens:
        kind = token.type
        if kind in ("text", "text_special"):
            add(token.content)
        elif kind == "code_inline":
            spans.append(Span(token.content.strip(), True, struck > 0, href))
        elif kind in ("softbreak", "hardbreak"):
            spans.append(Span("\n"))
        elif kind in ("s_open", "s_close"):
            struck += token.nesting
        elif kind in ("link_open", "link_close"):
            href = str(token.attrs.get("href", ""))
        elif kind == "image":
            spans.append(_image(token.content, str(token.attrs["src"]), struck > 0))
        elif token.markup == "__":
            add("__")  # Far more often `__init__.py` than bold.
        elif token.tag in ("strong", "em"):
            stress = token.tag if token.nesting > 0 else ""
        elif kind == "html_inline" and (tag := _TAG.match(token.content)):
            closing, name = bool(tag[1]), tag[2].lower()
            attributes = {key: unescape(a or b) for key, a, b in _ATTRIBUTE.findall(tag[3])}
            if name in _STRIKE_TAGS:
                struck = max(struck + (-1 if closing else 1), 0)
            elif name in ("code", "tt", "kbd"):
                code = not closing
            elif name == "a":
                href = attributes.get("href", "")
            elif name == "br":
                spans.append(Span("\n"))
            elif name == "img":
                spans.append(_image(attributes.get("alt", ""), attributes.get("src", ""), struck > 0))
            elif name == "input":
                add("[x] " if "checked" in tag[3] else "[ ] ")
    return spans


def _image(description: str, address: str, struck: bool) -> Span:
    name = unquote(address).partition("?")[0].rpartition("/")[2]
    return Span(re.sub(r"[-_.]", " ", f"{description} {name}"), struck=struck, image=True)
