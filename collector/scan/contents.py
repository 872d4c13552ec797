"""Reads and judges selected files, whether they are on disk or in a commit."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from collector.checks import Check
from collector.records.code import Finding, Verdict
from collector.repo import MAX_BLOB_BYTES, Repository
from collector.survey.judge import NOT_HELD, TOO_LARGE
from collector.workers import each


def read_from_disk(file: Path) -> bytes | Finding:
    """The content, or the finding that says why there is none."""
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BLOB_BYTES + 1)
    except OSError as error:
        return Finding(verdict=Verdict.UNKNOWN, reason=f"It could not be read: {error.strerror}.")
    return content if len(content) <= MAX_BLOB_BYTES else TOO_LARGE


def blob_ids(content: Path | str, *, like: str) -> set[str]:
    """The ids that git may give this content, in the hash of `like`: a checkout may have CRLF endings."""
    if isinstance(content, str):
        return {content}
    data = read_from_disk(content)
    algorithm = "sha1" if len(like) == 40 else "sha256"
    return {
        hashlib.new(algorithm, b"blob %d\0%s" % (len(text), text), usedforsecurity=False).hexdigest()
        for text in ({data, data.replace(b"\r\n", b"\n")} if isinstance(data, bytes) else ())
    }


def judge_all(
    check: Check, contents: Sequence[Path | str], repository: Repository | None
) -> dict[Path | str, Finding]:
    findings: dict[Path | str, Finding] = dict.fromkeys(contents, NOT_HELD)

    def readable() -> Iterator[tuple[Path | str, bytes]]:
        for content, source in _read_all(findings.keys(), repository):
            if isinstance(source, Finding):
                findings[content] = source
            else:
                yield content, source

    findings.update(each(check.judge, readable()))
    return findings


def _read_all(
    contents: Collection[Path | str], repository: Repository | None
) -> Iterator[tuple[Path | str, bytes | Finding]]:
    files = [content for content in contents if isinstance(content, Path)]
    blobs = [content for content in contents if isinstance(content, str)]
    yield from ((file, read_from_disk(file)) for file in files)
    if repository:
        yield from ((blob, TOO_LARGE if data is None else data) for blob, data in repository.read(blobs))
