"""Reads and judges selected files, whether they are on disk or in a commit."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from collector.checks import Check
from collector.records.code import Finding, Verdict
from collector.repo import MAX_BLOB_BYTES, Repository
from collector.survey.judge import NOT_HELD, TOO_LARGE, UNCOVERED
from collector.workers import each

Content = Path | str
"""A file on disk, or a blob's id."""


def read_from_disk(file: Path) -> bytes | Finding:
    """The content, or the finding that says why there is none."""
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BLOB_BYTES + 1)
    except OSError as error:
        return Finding(verdict=Verdict.UNKNOWN, reason=f"It could not be read: {error.strerror}.")
    return content if len(content) <= MAX_BLOB_BYTES else TOO_LARGE


def blob_ids(content: Content, *, like: str) -> set[str]:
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
    check: Check, versions: Iterable[tuple[str, Content]], repository: Repository | None
) -> dict[tuple[str, Content], Finding]:
    """Each version is a path from the repository's root, with its content."""
    parts = {version: check.for_file(version[0]) for version in versions}
    due: dict[Check, dict[Content, Finding]] = {}
    for (_, content), part in parts.items():
        if part:
            due.setdefault(part, {})[content] = NOT_HELD

    def readable(findings: dict[Content, Finding]) -> Iterator[tuple[Content, bytes]]:
        for content, source in read_all(list(findings), repository):
            if isinstance(source, Finding):
                findings[content] = source
            else:
                yield content, source

    for part, findings in due.items():
        findings.update(each(part.judge, readable(findings)))
    return {version: due[part][version[1]] if part else UNCOVERED for version, part in parts.items()}


def read_all(
    contents: Collection[Content], repository: Repository | None
) -> Iterator[tuple[Content, bytes | Finding]]:
    files = [content for content in contents if isinstance(content, Path)]
    blobs = [content for content in contents if isinstance(content, str)]
    yield from ((file, read_from_disk(file)) for file in files)
    if repository:
        yield from ((blob, TOO_LARGE if data is None else data) for blob, data in repository.read(blobs))
