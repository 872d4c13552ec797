"""Unified diffs that `git apply` takes."""

import difflib
import io
import os
import re
from collections.abc import Iterator

_UNUSUAL = re.compile(rb'[^ -~]|["\\]')


def unified_diff(path: str, before: bytes, after: bytes) -> bytes:
    """A patch for the file at `path`, from the repository's root; empty if nothing changes.

    It holds the file's own bytes, so it has the file's line ends and encoding.
    """
    # To git, only a line feed ends a line.
    hunks = list(_hunks(io.BytesIO(before).readlines(), io.BytesIO(after).readlines()))
    if not hunks:
        return b""
    old, new = (_quoted(os.fsencode(f"{side}/{path}")) for side in "ab")
    end = b"\t\n" if " " in path else b"\n"
    lines = [line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in hunks]
    return b"".join([b"diff --git %s %s\n" % (old, new), b"--- " + old + end, b"+++ " + new + end, *lines])


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    from rapidfuzz.distance import Indel

    class Shortest(difflib.SequenceMatcher[bytes]):
        """difflib's own matching shows unchanged lines as moved where a file repeats itself."""

        def get_matching_blocks(self) -> list[difflib.Match]:
            return [difflib.Match(*block) for block in Indel.editops(old, new).as_matching_blocks()]

    for group in Shortest().get_grouped_opcodes():
        yield b"@@ -%s +%s @@\n" % (_range(group[0][1], group[-1][2]), _range(group[0][3], group[-1][4]))
        for change, old_start, old_end, new_start, new_end in group:
            yield from ((b" " if change == "equal" else b"-") + line for line in old[old_start:old_end])
            yield from (b"+" + line for line in new[new_start:new_end] if change != "equal")


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def _quoted(name: bytes) -> bytes:
    escaped = _UNUSUAL.sub(lambda match: b"\\%03o" % match[0][0], name)
    return name if escaped == name else b'"%s"' % escaped
