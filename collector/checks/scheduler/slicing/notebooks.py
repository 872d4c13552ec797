"""A Jupyter notebook's code cells as one script, run from top to bottom."""

import re

import msgspec

from collector.checks.scheduler.errors import CannotFollow

MAX_BYTES = 20_000_000
"""Of the file, which is mostly output."""

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor)"\s*:')
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun|writefile|file)")
_COMMAND = re.compile(
    r"^([ \t]*)(?:(\w+ *= *)?(?:!(?!=)|%%?[a-z])|(?:pip|conda|cd|ls) +[\w./~-]|[\w.]+\?+$|\?)(?:.*\\\n)*.*",
    re.MULTILINE,
)
"""A line that IPython takes for itself, with its continuation lines."""


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def is_notebook(source: bytes) -> bool:
    return _START.match(source) is not None


def code_cells(source: bytes) -> list[str]:
    """As they are written, each ending in a line feed."""
    if len(source) > MAX_BYTES:
        raise CannotFollow(None, f"the notebook is larger than {MAX_BYTES // 10**6} MB")
    try:
        cells = msgspec.json.decode(source.decode("utf-8-sig"), type=_Notebook).cells
    except (ValueError, RecursionError):
        raise CannotFollow(None, "the file is not a valid notebook of format 4") from None
    texts = ["".join(cell.source) for cell in cells if cell.cell_type == "code"]
    return [re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n" for text in texts]


def as_python(cell: str) -> str:
    """The cell without IPython's own commands, on as many lines."""
    if _OTHER_LANGUAGE.match(cell):
        return "\n" * cell.count("\n")
    return _COMMAND.sub(
        lambda found: f"{found[1]}{found[2] or ''}get_ipython()" + "\n" * found[0].count("\n"), cell
    )


def cell_of(source: bytes, line: int) -> tuple[int, int]:
    """Which code cell holds a line, and which of its lines that is. Both count from 1."""
    number = 0
    for cell in code_cells(source):
        number += 1
        if line <= cell.count("\n"):
            break
        line -= cell.count("\n")
    return number, line
