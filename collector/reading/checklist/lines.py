"""What one line of a checklist calls its item."""

import re

from msgspec import Struct, structs

from collector.reading.checklist.notes import NAME_WORDS, Link, links_in, owners_in
from collector.reading.text.markup import Span, text_of
from collector.reading.text.phrases import section
from collector.reading.text.words import (
    LONGEST_NAME,
    file_of,
    is_identifier,
    repo_of,
    slug_of,
    split,
    squash,
    words_of,
)
from collector.records.thread import Ref

_NUMBER = re.compile(r"\s*(?:No\.? ?(\d{1,5})[.):、]?\s+|(\d{1,5})(?:[.):]\s+|、))(?=\S|$)", re.IGNORECASE)
_SYMBOLS = "\u2190-\u2bff\U0001f000-\U0001faff\ufe0f"
_DECORATION = re.compile(rf"^(?:[\s{_SYMBOLS}]|:[a-z_]+:|[-–—*•]+\s)+")
_ANNOTATION = re.compile(
    rf"\s[(\[]|[（【{_SYMBOLS}\n]|(?<!\w)@(?![\w-]+/)|(?:[\w.-]{{1,39}}/[\w.-]{{1,100}})?(?<![A-Z])#\d"
    r"|https?://|\s:[a-z_]+:|\s[-=]>"
)
_LEADING_NOTE = re.compile(r"(?:[(\[][^()\[\]]{1,50}[)\]]|@[A-Za-z0-9-]{1,39}(?![\w/]))[\s:,–—-]*")
_TAGS = re.compile(rf"(?:[\s{_SYMBOLS}]|:[a-z_]+:|\[[^\]]{{1,20}}\])*")
_ASIDE = re.compile(r":\s|：|\s[-–—]+\s|—")
_JOINERS = re.compile(r"\s*(?:[,/&+、]|,? ?and|or)\s*")
_SIGNATURE = re.compile(r"([\w.:]+)\(.+")
_DETAIL = re.compile(r"\s*\(([\w ]{1,40})\)")
_FILE_PREFIX = re.compile(r".{1,200}?\.[A-Za-z]\w{0,9}(?![\w./])")
_ADDRESS = re.compile(r"https?://\S*[\w/]")
_TRAILING = " \t:：,;-–—(/|="
_CODE = "\ue000"


class Line(Struct, kw_only=True):
    label: str = ""
    """Empty if the line is only a reference."""
    names: tuple[str, ...] = ()
    """What people may call the item, the main name first."""
    inner: tuple[str, ...] = ()
    """Other names in its sentence, which need not be what it is about."""
    sentence: bool = False
    """It describes a task, and does not just name a thing."""
    loose_path: str = ""
    """The line up to its first file extension: a path with spaces or brackets, if the repository has it."""
    repo: str = ""
    """The repository that its name links to."""
    slash: bool = False
    """The label is written as a folder, with a slash after it."""
    text: str = ""
    """All of the line that could tell it from another with the same label."""
    explained: bool = False
    """The name is followed by a description, as in `E501: line too long`."""
    target: str = ""
    """The path that its name links to."""
    page: str = ""
    """The end of the address that its name links to, outside the repository."""
    detail: str = ""
    """The words in brackets straight after its name."""
    number: int | None = None
    struck: bool = False
    owners: tuple[str, ...] = ()
    former_owners: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    cited: frozenset[Ref] = frozenset()
    """What it refers to as the task's origin or model, and so not as its work."""


def read_line(spans: list[Span], tracker: Ref) -> Line:
    line = read_name(spans)
    words = words_of(spans, tracker.repo)
    line.owners, line.former_owners = owners_in(words)
    line.links = links_in(words, tracker)
    line.cited = frozenset(word.ref for word in words if word.ref) - {link.ref for link in line.links}
    first = next((at for at, word in enumerate(words) if word.kind != "word"), 0)
    if (
        first
        and words[first].ref in line.cited
        and section("lines").role_of(words[first - 1].folded) == "cites"
    ):
        # In "Revert #12 once it is safe" the reference is part of the task, and does not end its name.
        line.label = text_of(spans)[:LONGEST_NAME].rstrip(_TRAILING)
        line.names, line.sentence = (line.label,), True
    if line.links and section("lines").role_of(line.label.lower()) == "joins":
        line.label, line.names = "", ()  # "PR #12: Parse dates"
    return line if line.label or line.links else _unnamed(line, spans)


def _unnamed(line: Line, spans: list[Span]) -> Line:
    """A line is an item whatever its text. One that starts with an address goes by what that leads to."""
    text = _DECORATION.sub("", text_of(spans)[:LONGEST_NAME]) or text_of(spans) or "(picture)"
    address = found[0] if (found := _ADDRESS.search(text)) else ""
    line.repo, line.target = repo_of(address), file_of(address)
    line.detail = address.partition("#")[2] if line.target else ""
    line.label = line.repo or line.target or text.rstrip(",; ")
    line.text = f"{line.label} {line.detail or line.text}"
    line.names = tuple(filter(squash, (line.label, line.repo.partition("/")[2])))
    line.page, line.inner = slug_of(address), tuple(re.findall(r'"([\w.-]{3,})"', text))
    return line


def read_name(spans: list[Span]) -> Line:
    """The part of a line or cell that names the item."""
    spans = [structs.replace(s, text=s.text[:LONGEST_NAME]) for s in spans[:40] if not s.image]
    bold = next((at for at, span in enumerate(spans) if span.stress == "strong"), 0)
    if all(span.stress == "em" or _TAGS.fullmatch(span.text) for span in spans[:bold]):
        del spans[:bold]  # "*In review* **Name**", "[P1] **Name**"
    number = None
    if spans and not spans[0].code:
        spans[0].text = _DECORATION.sub("", spans[0].text)
        if (tag := _LEADING_NOTE.match(spans[0].text)) and is_note(tag[0]):
            spans[0].text = spans[0].text[tag.end() :]
        if numbered := _NUMBER.match(spans[0].text):
            number, spans[0].text = int(numbered[1] or numbered[2]), spans[0].text[numbered.end() :]
    while spans and not spans[0].text.strip():
        del spans[0]
    if not spans:
        return Line(number=number)
    if spans[0].struck and (new := _new_name(spans)):
        spans = new

    head = _head(spans)
    marked = [span.text.strip() for span in head if span.code or span.href]
    label = text_of(head).rstrip(_TRAILING) if squash(text_of(head)) or not marked else marked[0]
    between = [span.text for span in head if not (span.code or span.href) and span.text.strip(_TRAILING)]
    if marked and (head[0].code or head[0].href) and not all(map(_JOINERS.fullmatch, between)):
        # "`name` needs a rewrite" is called `name`, and "`name` and `other`" keeps both.
        label = marked[0] if _is_file(marked[0]) or is_identifier(marked[0]) else label
    elif len(marked) > 1 and label.startswith(marked[0] + " / "):
        label = marked[0]
    elif not marked and _is_file(first := label.partition(" ")[0]):
        label = first
    alternatives = [] if marked or _ASIDE.search(label) else re.split(r" / |, ", label)
    # In "`Reader` should link to `Writer`" only the first is what the line is about.
    leading = _leading(spans)
    described = [word.text for word in words_of(spans, "") if word.kind == "word" and not word.struck]
    wording = sum(len(span.text.split()) for span in head[bool(leading) :] if not span.code)
    sentence = wording > NAME_WORDS - bool(leading) or (wording > 1 and len(described) > 4 * NAME_WORDS)
    sentence |= bool(marked) and not leading and wording > 2  # "Change `Loader`'s defaults"
    leading = leading or ([] if sentence else marked)
    names = [label, *leading, *(name for name in alternatives if " " not in name), *_aliases(spans, head)]
    names += [found[1] for found in map(_SIGNATURE.fullmatch, leading or [label]) if found]
    page = next((span.href for span in head if span.href and not file_of(span.href)), "")
    after = text_of(spans).removeprefix(label)
    detail = _DETAIL.match(after)
    return Line(
        label=label,
        names=tuple(dict.fromkeys(name for name in names if squash(name))),
        inner=tuple(span.text for span in head if span.code and span.text not in names),
        sentence=sentence or len(label.split()) > 2 * NAME_WORDS,
        loose_path=found[0] if (found := _FILE_PREFIX.match(text_of(spans))) else "",
        repo=repo_of(head[0].href) if head else "",
        slash=bool(label) and " " not in label and text_of(head).startswith(label + "/"),
        text=" ".join(described),
        explained=_ASIDE.match(after) is not None,
        target=next((path for span in head or spans if (path := file_of(span.href or span.text))), ""),
        page=slug_of(page),
        detail=detail[1] if detail else "",
        number=number,
        struck=spans[0].struck,
    )


def _leading(spans: list[Span]) -> list[str]:
    """The names in code, in bold or as links that the line starts with."""
    names: list[str] = []
    for span in spans:
        if span.code or span.stress == "strong" or (span.href and not names):
            if span.text.count(" ") > NAME_WORDS - 1:
                break
            names.append(span.text.strip())
        elif not _JOINERS.fullmatch(span.text):
            break
    return names


def is_note(text: str) -> bool:
    """Whether this is only an owner or a state, as `(@name)` and `[WIP]` are."""
    words = [word for word in split(text) if word.kind == "word"]
    return sum(end - start for _, start, end in section("lines").find(words)) == len(words)


def _new_name(spans: list[Span]) -> list[Span]:
    """What follows `~~old_name~~`, if it is the name that replaces it."""
    rest = [span for span in spans if not span.struck and span.text.strip(" ->→")]
    if not rest or spans[0].href or not is_identifier(old := spans[0].text.strip()) or " " in old:
        return []
    first = Span(rest[0].text.lstrip(" ->→"), rest[0].code, False, rest[0].href)
    name = text_of(_head([first, *rest[1:]]))
    is_name = is_identifier(name) and re.fullmatch(r"\w[\w./-]+", name) and not is_note(name)
    return [first, *rest[1:]] if is_name and not name.isupper() else []


def _is_file(name: str) -> bool:
    return re.fullmatch(r"[\w./-]*\w(?:\.[a-z]\w*|/)", name) is not None


def _head(spans: list[Span]) -> list[Span]:
    """The spans up to the first annotation: a bracket, an owner, a reference or a status."""
    # One character stands for each of a code span's, so that nothing inside it ends the name.
    flat = "".join(_CODE * len(span.text) if span.code else span.text for span in spans)
    found = _ANNOTATION.search(flat)
    end = found.start() if found else len(flat)
    at = 0
    for span in spans:
        to_work = not file_of(span.href) and re.search(r"/(?:pull|issues)/\d", span.href)
        if at and to_work and len(span.text.split()) < NAME_WORDS:
            end = min(end, at)
        if span.struck != spans[0].struck and span.text.strip():
            end = min(end, at)
        at += len(span.text)
    if aside := _ASIDE.search(flat, 0, end):
        name = flat[: aside.start()].strip()
        only_links = spans[0].stress == "strong" and all(s.href or not squash(s.text) for s in spans[1:])
        if only_links or (" " not in name and (_CODE in name or is_identifier(name) or spans[0].href)):
            end = aside.start()
    end = _before_status(flat[:end], annotated=end < len(flat))
    head, at = [], 0
    for span in spans:
        if at < end:
            head.append(structs.replace(span, text=span.text[: end - at]))
        at += len(span.text)
    return head


def _before_status(text: str, *, annotated: bool) -> int:
    """Where the name ends in `name WIP`, `name - done in` or `name, taken by`."""
    text = text.rstrip(_TRAILING)
    if " " not in text:
        return len(text)
    words = split(text)
    start = len(words)
    for _, first, end in reversed(list(section("lines").find(words))):
        if first and all(word.kind == "mark" and _CODE not in word.text for word in words[end:start]):
            start = first
    if start == len(words) or not (
        annotated or words[start - 1].kind == "mark" or words[start].text.isupper()
    ):
        return len(text)
    end = len(text)
    for word in reversed(words[start:]):
        end = max(text.rfind(word.text, 0, end), 0)
    return end or len(text)


def _aliases(spans: list[Span], head: list[Span]) -> list[str]:
    """Other names, given alone in brackets, as in `name (E1142)`, or in code, alone or after an arrow."""
    rest = "".join(span.text for span in spans)[sum(len(span.text) for span in head) :]
    alone = re.fullmatch(r"(?:\s*\([\w ]+\))?[\s:–—-]*([\w.-]{2,})\s*", rest)
    if alone and spans[-1].code and spans[-1].text == alone[1]:
        return [alone[1]]
    renamed = re.match(r"\s*(?:→|[-=]>)\s*([\w./-]{3,})", rest)
    if renamed and any(span.code and span.text == renamed[1] for span in spans):
        return [renamed[1]]
    found = re.match(r"\s*[(\[（]\s*([\w./-]+)\s*[)\]）]", rest)
    if not found or section("lines").roles(found[1]) or len(found[1]) < 2:
        return []
    in_code = any(span.code and span.text == found[1] for span in spans)
    return [found[1]] if in_code or (is_identifier(found[1]) and len(found[1]) > 2) else []
