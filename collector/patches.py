"""Unified diffs that `git apply` takes."""

import difflib
import io
import os
import re

_UNUSUAL = re.compile(rb'[^ -~]|["\\]')


def unified_diff(path: str, before: bytes, after: bytes) -> bytes:
    """A patch for the file at `path`, from the repository's root; empty if nothing changes.

    It holds the file's own bytes, so it has the file's line ends and encoding.
    """
    # To git, only a line feed ends a line.
    versions = [io.BytesIO(version).readlines() for version in (before, after)]
    hunks = list(difflib.diff_bytes(difflib.unified_diff, versions[0], versions[1]))[2:]
    if not hunks:
        return b""
    old, new = (_quoted(os.fsencode(f"{side}/{path}")) for side in "ab")
    end = b"\t\n" if " " in path else b"\n"
    lines = [line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in hunks]
    return b"".join([b"diff --git %s %s\n" % (old, new), b"--- " + old + end, b"+++ " + new + end, *lines])


def _quoted(name: bytes) -> bytes:
    escaped = _UNUSUAL.sub(lambda match: b"\\%03o" % match[0][0], name)
    return name if escaped == name else b'"%s"' % escaped
