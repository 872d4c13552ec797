"""Tables as checklists: which are lists of work, and what each column holds."""

import re
from collections.abc import Iterator

from msgspec import Struct

from collector.reading.checklist.lines import Line, read_name
from collector.reading.checklist.notes import is_nobody, links_in, owners_in
from collector.reading.text.markup import BOX, Span, text_of
from collector.reading.text.phrases import section
from collector.reading.text.words import words_of
from collector.records.thread import Ref

Cell = list[Span]

_FIGURE = re.compile(r"[\d\s.,/%+()-]+")
_ROW_NUMBER = re.compile(r"\W*(?:No\.? ?)?(\d{1,5})\W*", re.IGNORECASE)
_LOGINS = re.compile(r"[A-Za-z][A-Za-z0-9-]{0,38}(?:, ?[A-Za-z][A-Za-z0-9-]{0,38})*")
_TRACKING = frozenset({"status", "owner", "pull"})


class Row(Struct):
    index: int
    line: Line
    checked: bool | None
    """None if the table does not say."""
    group: str


def read_table(header: list[Cell], rows: list[list[Cell]], tracker: Ref) -> Iterator[Row]:
    """The table's items; none for a legend, statistics, or any table that tracks nothing."""
    columns = [[row[index] for row in rows] for index in range(len(header))]
    roles = [_roles(title, column) for title, column in zip(header, columns, strict=True)]
    if not rows or any("legend" in role for role in roles) or not any(role & _TRACKING for role in roles):
        return
    name = _name_column(roles, columns)
    if name is None or _explains_states(columns[name]):
        return
    number = next((index for index, role in enumerate(roles) if "number" in role), None)
    grouping = next((index for index in range(name) if roles[index] <= {"name", "group"}), None)
    statuses = [i for i, role in enumerate(roles) if "status" in role]
    statuses = statuses or [i for i, role in enumerate(roles) if role & _TRACKING]
    group = ""
    for index, row in enumerate(rows):
        if grouping is not None:
            group = text_of(row[grouping]) or group
        line = _read_row(row, name, roles, tracker)
        if number is not None and (found := _ROW_NUMBER.fullmatch(text_of(row[number]))):
            line.number = int(found[1])
        states = [state_of(row[column]) for column in statuses]
        boxed = BOX.match(text_of(row[name]))
        line.struck = line.struck or "dropped" in states
        if number is not None and state_of(row[number]) == "done":
            states = ["done"]
        checked = ("done" in states and "open" not in states) if any(states) else None
        checked = bool(boxed[2]) if boxed else checked
        if (line.label or line.links) and section("columns").role_of(line.label.lower()) != "total":
            yield Row(index, line, checked, group)


def _explains_states(names: list[Cell]) -> bool:
    """A legend's rows are named "merged" or "not started"."""
    texts = [text_of(name) for name in names]
    states = [text for text in texts if text.isascii() and text[:1].isalpha() and text.count(" ") < 3]
    return len(names) < 9 and 2 * sum(bool(state_of([Span(text)])) for text in states) > len(names)


def state_of(cell: Cell) -> str:
    """`done`, `open` or `dropped`, as a box, a word, an emoji or a badge says; else nothing."""
    text = " ".join(span.text for span in cell if not span.struck).strip()
    if box := BOX.match(text.removeprefix("- ")):
        return "done" if box[2] else "open"
    found = section("states").roles(text)
    if text.lower() == "x" or "merged" in found:
        return "done"
    return next((state for state in ("dropped", "open", "done") if state in found), "")


def _roles(title: Cell, column: list[Cell]) -> set[str]:
    roles = section("columns").roles(text_of(title).replace("/", " / "))
    texts = [text for cell in column if (text := text_of(cell))]
    if texts and all(_FIGURE.fullmatch(text) for text in texts):
        numbers = [found[1] for text in texts if (found := _ROW_NUMBER.fullmatch(text))]
        counts_rows = len(set(numbers)) == len(texts) and ("number" in roles or not text_of(title))
        return {"number"} if counts_rows else {"figure"}
    if "name" in roles and len(roles) > 1:
        # "Task status" is a status, but "File to do" is a name.
        roles.discard("name")
    if "number" in roles and not all(_ROW_NUMBER.fullmatch(text) for text in texts):
        roles = roles - {"number"} | {"code"}
    if not roles and texts:
        if all(len(text) < 4 and not text.isalnum() for text in texts) and any(map(state_of, column)):
            return {"status"}
        if all(text.startswith("@") and "/" not in text for text in texts):
            return {"owner"}
    return roles


def _name_column(roles: list[set[str]], columns: list[list[Cell]]) -> int | None:
    """The first column whose cells tell the rows apart."""

    def fitness(index: int) -> tuple[bool, bool, int]:
        distinct = {text for cell in columns[index] if (text := text_of(cell))}
        return len(distinct) > 0.7 * len(columns[index]), "group" not in roles[index], -index

    free = [index for index, role in enumerate(roles) if role <= {"name", "group"}]
    free = free or [index for index, role in enumerate(roles) if role in ({"issue"}, {"code"})]
    return max(free, key=fitness, default=None)


def _read_row(row: list[Cell], name: int, roles: list[set[str]], tracker: Ref) -> Line:
    cell = row[name]
    if cell and (box := BOX.match(cell[0].text)):
        cell = [Span(cell[0].text[box.end() :]), *cell[1:]]
    line = read_name(cell)
    has_owners = any("owner" in role for role in roles)
    for index, role in enumerate(roles):
        if not row[index] or role & {"helper", "number", "figure"}:
            continue
        words = words_of(row[index], tracker.repo)
        line.links += links_in(words, tracker)
        if "owner" in role or not has_owners:
            owners, former = owners_in(words, column="owner" in role)
            line.owners += owners or (_bare_logins(row[index]) if "owner" in role else ())
            line.former_owners += former
        if index != name and role <= {"name", "group", "code"}:
            other = read_name(row[index])
            line.text += " " + other.text
            line.target = line.target or other.target
            if role & {"name", "code"} and " " not in other.label:
                line.names += other.names
    return line


def _bare_logins(cell: Cell) -> tuple[str, ...]:
    text = text_of([span for span in cell if not span.struck])
    if not _LOGINS.fullmatch(text) or state_of(cell):
        return ()
    return tuple(login for login in re.split(", ?", text) if not is_nobody(login))
