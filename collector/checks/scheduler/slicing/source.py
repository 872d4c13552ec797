"""From bytes to a syntax tree, within limits, and without parsing what cannot hold a scheduler."""

import ast
import re
import sys
import unicodedata
import warnings
from contextlib import suppress

from collector.checks.scheduler.errors import CannotFollow, NotPython
from collector.checks.scheduler.slicing import notebooks

MAX_BYTES = 500_000

# Each begins with a literal, which the regular-expression engine finds quickly; an alternation does not.
_SIGNS = tuple(
    re.compile(pattern)
    for pattern in (
        r"get_(?:scheduler|\w{1,60}_schedule)",
        r"lr_scheduler(?:(?<![-.]lr_scheduler)|(?<=optim\.lr_scheduler)|\.step)",
        r"LR(?:\(|Scheduler|OnPlateau)",
        r"create_scheduler",
        r"DummyScheduler",
        r"\.prepare(?:_scheduler)?\(",
        r"sched\w{0,40}\.step\(\)",
    )
)
_SHORT_FILE = 8_000
_LONG_LINE = 2_000


def decode(source: bytes) -> str:
    """The code, with line ends as Python counts them."""
    if notebooks.is_notebook(source):
        source = "".join(map(notebooks.as_python, notebooks.code_cells(source))).encode()
    if len(source) > MAX_BYTES:
        raise CannotFollow(None, f"the file is larger than {MAX_BYTES // 1000} kB")
    try:
        text = source.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise CannotFollow(source.count(b"\n", 0, error.start) + 1, "the file is not UTF-8") from None
    if "\0" in text:
        raise CannotFollow(None, "the file holds null bytes, so it is not UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def code_lines(source: bytes) -> list[str]:
    """The lines that a finding's numbers count: in a notebook, those of its code cells."""
    if notebooks.is_notebook(source):
        with suppress(CannotFollow):
            source = "".join(notebooks.code_cells(source)).encode()
    return [line.decode("utf-8-sig", errors="replace") for line in source.splitlines()]


def searchable(text: str) -> str:
    """The text with names spelt as the parser spells them."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def may_build_scheduler(text: str) -> bool:
    return any(sign.search(text) for sign in _SIGNS)


def worth_validating(text: str) -> bool:
    """Whether to parse a file with no sign of a scheduler, so that a broken one is reported as broken.

    Long files of ordinary shape are most of a repository and most of the cost, and are spared.
    """
    return len(text) <= _SHORT_FILE or " " * 120 in text or _has_long_line(text)


def _has_long_line(text: str) -> bool:
    return any(
        text.find("\n", at, at + _LONG_LINE) < 0 for at in range(0, len(text) - _LONG_LINE, _LONG_LINE)
    )


def parse(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Invalid escapes and the like are the script's own business.
            return ast.parse(text)
    except SyntaxError as error:
        if "too many" in error.msg:
            raise CannotFollow(error.lineno, "the code is nested too deeply") from None
        raise NotPython(error.lineno) from None
    except (RecursionError, MemoryError):
        raise CannotFollow(None, "the code is nested too deeply") from None
    except ValueError:
        raise NotPython(None) from None


def parse_any_version(text: str) -> ast.Module:
    """Python 3.11 rejects the nested quotes of later f-strings. They hold no count, so they are blanked."""
    try:
        return parse(text)
    except NotPython:
        if sys.version_info >= (3, 12):
            raise
        from ast_grep_py import SgRoot

        root = SgRoot(text, "python").root()
        if root.find(kind="ERROR"):
            raise
        fields = root.find_all(kind="interpolation", has={"kind": "string", "stopBy": "end"})
        blanked = root.commit_edits([each.replace(re.sub(".", "_", each.text())) for each in fields])
        return parse("\n" * root.range().start.line + blanked)
