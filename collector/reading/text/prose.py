"""A comment or a description as the lines that GitHub shows."""

from collections.abc import Iterator
from typing import Literal

from collector.reading.text.markup import BOX, Document, Span, without_layout

LineKind = Literal["text", "bullet", "box", "quote", "code"]


def text_lines(body: str) -> Iterator[tuple[LineKind, list[Span]]]:
    """Each line with its kind, without what is crossed out or hidden. A table's row is a bullet."""
    document = Document(body)
    if (paragraphs := document.paragraphs()) is not None:
        for paragraph in paragraphs:
            yield from _lines("text", document.spans(paragraph))
        return
    quotes = bullets = 0
    row: list[Span] | None = None
    for token in document.tokens():
        kind: LineKind = "quote" if quotes else "bullet" if bullets else "text"
        if token.type == "inline" and row is not None:
            row += [*document.spans(token.content), Span(" , ")]
        elif token.type in ("inline", "html_block"):
            content = token.content if token.type == "inline" else without_layout(token.content)
            if kind == "bullet" and (box := BOX.match(content)):
                kind, content = "box", box[1] + content[box.end() :]
            yield from _lines(kind, document.spans(content))
        elif token.type in ("fence", "code_block"):
            for text in token.content.split("\n"):
                yield "quote" if quotes else "code", [Span(text, code=True)]
        elif token.tag == "blockquote":
            quotes += token.nesting
        elif token.tag == "li":
            bullets += token.nesting
        elif token.type == "tr_open":
            row = []
        elif token.type == "tr_close":
            yield "quote" if quotes else "bullet", row or []
            row = None


def _lines(kind: LineKind, spans: list[Span]) -> Iterator[tuple[LineKind, list[Span]]]:
    line: list[Span] = []
    for span in spans:
        if span.text == "\n":
            yield kind, line
            line = []
        elif not span.struck:
            line.append(span)
    yield kind, line
