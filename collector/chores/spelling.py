"""Rewrites one line of a checklist, or writes a new one like it.

Each function only proposes: `checklist` keeps a proposal if the line then reads back as intended.
"""

import posixpath
import re
from urllib.parse import quote

from rapidfuzz import fuzz, process

from collector.records.reading import Item
from collector.text import code_span, plain

_BOX = re.compile(r"(?:^[\s>*+\-\d.)]*+|\|\s*+(?:[-*]\s++)?)\[([ xX])\](?!\()")
_OPENING = re.compile(r"([\s>]*+)(?:([-*+])|(\d{1,9})([.)]))(\s++)(\[[ xX]\]\s*+)?")
_WORD = re.compile(r"(?:[\w./@+-]|\\_)++")
_ADDRESS = re.compile(r"https?://[^\s<>()\"]++")
_FILE_ADDRESS = re.compile(r"(https?://[^/]+/[^/]+/[^/]+/(?:blob|tree)/([^/]+)/)([^#?]+)(.*)")
_LINK_TARGET = re.compile(rf"\]\({_ADDRESS.pattern}\)")
_NEEDS_CODE = re.compile(r"[^\w./-]|(?<![^\W_])_|_(?![^\W_])|www\.|^-")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_SIGNS = (("⬜", "✅"), ("☐", "☑"), ("❌", "✅"), (":white_large_square:", ":white_check_mark:"))
"""What tables use in place of a box: not done, and done."""


def with_box(line: str, *, ticked: bool) -> str:
    """`line` with its box set, or unchanged if it has none."""
    if box := _BOX.search(line):
        return line[: box.start(1)] + ("x" if ticked else " ") + line[box.end(1) :]
    for empty, full in _SIGNS:
        old, new = (empty, full) if ticked else (full, empty)
        if old in line:
            return line.replace(old, new, 1)
    return line


def written_path(item: Item) -> str | None:
    """The word on the item's line that names its file, if one does so exactly."""
    words = (_unescaped(word) for word in _words(item.source or ""))
    return next((word for word in words if f"/{item.path}".endswith(f"/{word}")), None)


def nearest_word(line: str, item: Item) -> str | None:
    """The word on `line`, as written, that was meant to name the item's file."""
    words = _words(line)
    if not _WORD.fullmatch(label := item.label.strip("/")) and item.problem and label in line:
        return label  # It has a space or a bracket.
    if exact := next((word for word in words if _unescaped(word) == item.label.strip("/")), None):
        return exact
    name = posixpath.basename(item.path or item.label.rstrip("/"))
    by_name = {posixpath.basename(_unescaped(word))[:300]: word for word in reversed(words)}
    close = process.extractOne(name, list(by_name), scorer=fuzz.ratio, score_cutoff=60)
    return by_name[close[0]] if close else None


def with_name(line: str, word: str, name: str, path: str) -> str:
    """`line` with `name` in place of `word`, and its link to that file pointing at `path`."""
    whole_word = re.compile(rf"{_ADDRESS.pattern}|(?<![\w./-]){re.escape(word)}(?![\w-])")

    def replace(match: re.Match[str]) -> str:
        if match[0] != word:
            return _relinked(match[0], _unescaped(word), path)
        in_code = line.count("`", 0, match.start()) % 2 == 1
        return name if in_code and "`" not in name else _as_text(name, like=word)

    return whole_word.sub(replace, line)


def struck_out(line: str, word: str) -> str:
    """`line` with the name crossed out, along with the code span or link that holds it."""
    name = rf"`[^`]*{re.escape(word)}[^`]*`|{re.escape(word)}/?"
    return re.sub(rf"\[(?:{name})\]\([^)]*\)|{name}", lambda match: f"~~{match[0]}~~", line, count=1)


def can_be_listed(path: str) -> bool:
    """False for a file name that no single line of Markdown can hold."""
    return plain(path) == path and path == path.strip()


def number_of(line: str) -> int | None:
    """The number of a numbered list item or table row."""
    opening = _OPENING.match(line)
    if opening:
        return int(opening[3]) if opening[3] else None
    first = _CELL_EDGE.split(line.strip().removeprefix("|"))[0].strip(" ~*")
    return int(first) if re.fullmatch("[0-9]{1,9}", first) else None


def item_like(model: Item, name: str, path: str, number: int | None) -> str:
    """An unticked list item for `path` with the bullet, indent and markup of `model`, but not its remarks."""
    source = model.source or ""
    opening = _OPENING.match(source)
    if opening is None:
        return f"- [ ] {code_span(name)}"
    indent, bullet, own_number, dot, gap, _box = opening.groups()
    marker = bullet or f"{number or own_number}{dot}"
    return f"{indent}{marker}{gap}[ ] {_marked_like(source[opening.end() :], model, name, path)}"


def row_like(model: Item, name: str, path: str, number: int | None) -> str:
    """A table row for `path` with the columns of `model`, empty but for its number, name and box."""
    word = written_path(model) or model.label
    cells, named = [], False
    for cell in _CELL_EDGE.split((model.source or "").rstrip()):
        content = cell.strip()
        if not named and word in _unescaped(content):
            content, named = _marked_like(content, model, name, path).replace("|", r"\|"), True
        elif number is not None and not named and content.strip("~*").isdecimal():
            content, number = str(number), None
        elif content.removeprefix("- ") in ("[ ]", "[x]", "[X]") or any(content in pair for pair in _SIGNS):
            content = with_box(content, ticked=False)
        else:
            content = ""
        cells.append(f" {content} " if cell else "")
    return "|".join(cells).strip()


def folder_named(line: str) -> str | None:
    """The folder that a bullet or heading names, if it says nothing else."""
    opening = _OPENING.match(line)
    name = _LINK_TARGET.sub("", line[opening.end() if opening else 0 :]).strip(" \t#*`:[")
    return _unescaped(name).strip("/") if _WORD.fullmatch(name) else None


def header_like(line: str, name: str, folder: str, number: int | None) -> str:
    """The bullet or heading `line`, with `name` in place of its own and its link pointing at `folder`."""
    opening = _OPENING.match(line)
    start, rest = (line[: opening.end()], line[opening.end() :]) if opening else ("", line)
    if opening and opening[3] and number:
        start = f"{opening[1]}{number}{start[opening.end(3) :]}"
    return with_box(start, ticked=False) + with_name(rest, _words(rest)[0], name, folder)


def _marked_like(content: str, model: Item, name: str, path: str) -> str:
    opening = content[: len(content) - len(content.lstrip("*[`~"))]
    text = code_span(name) if "`" in opening else _as_text(name, like=(_words(content) or [""])[0])
    if "[" in opening and model.path:
        for address in _ADDRESS.findall(content):
            link = _FILE_ADDRESS.fullmatch(address)
            # A link to one commit would lead nowhere for a file that was added later.
            if link and link[3].rstrip("/") == quote(model.path) and not _is_commit(link[2]):
                text = f"[{text}]({link[1]}{quote(path)})"
                break
    stars = "*" * opening.count("*")
    return stars + text + stars


def _as_text(name: str, *, like: str) -> str:
    if _NEEDS_CODE.search(name):
        return code_span(name)
    return name.replace("_", r"\_") if r"\_" in like else name


def _relinked(address: str, old_name: str, path: str) -> str:
    link = _FILE_ADDRESS.fullmatch(address)
    if link is None or _is_commit(link[2]):
        return address
    names = (posixpath.basename(quote(old_name)), posixpath.basename(quote(path)))
    return link[1] + quote(path) + link[4] if posixpath.basename(link[3].rstrip("/")) in names else address


def _is_commit(revision: str) -> bool:
    return re.fullmatch("[0-9a-f]{7,40}", revision) is not None


def _words(line: str) -> list[str]:
    """The words that could be paths, as written. Addresses are left out."""
    opening = _OPENING.match(line)
    found = _WORD.findall(_ADDRESS.sub(" ", line[opening.end() if opening else 0 :]))
    return [word for word in (word.removeprefix("./").rstrip(".").strip("/") for word in found) if word]


def _unescaped(word: str) -> str:
    return word.replace("\\_", "_")
