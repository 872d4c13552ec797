"""Reads commits, trees and blobs. Only plumbing commands are used: no configuration changes their output."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from collector.errors import GitError, InputError
from collector.repo.process import Failed, run_git
from collector.text import plain, shorten

MAX_BLOB_BYTES = 8 << 20
"""A larger file is never loaded."""

OBJECT_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")

_TREELESS = re.compile(rb"\.partialclonefilter=.*(tree|object):")
_BATCH_BYTES = 16 << 20
_MAX_PATHSPECS = 200  # More could pass the limit on a command line's length.
_LAST_SECOND = 253402300799  # Of the year 9999.


class TreeNotHeld(GitError):
    """A clone made with `--filter=tree:0` has the commit, but not the list of its files."""


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    date: datetime
    """When it was committed."""
    email: str
    """Its author's."""
    message: str


class Edit(NamedTuple):
    """A file's blob before and after a commit; None where it is absent, or is not a regular file."""

    path: str
    before: str | None
    after: str | None


def readable(name: bytes | str) -> str:
    r"""A file name that can be stored and printed: bytes that are not UTF-8 are spelt `\xff`."""
    return os.fsencode(name).decode(errors="backslashreplace")


def check_revision(revision: str) -> None:
    """Refuse what git would take for an option, or could not be handed at all."""
    if not revision or revision.startswith("-") or plain(revision) != revision or len(revision) > 1000:
        raise InputError(f"'{shorten(revision, 80)}' is not a revision. Give a branch, a tag or a commit id.")


class Repository:
    """A repository that is read as it is. `Clone` overrides the methods that could download more."""

    def __init__(self, git_dir: Path) -> None:
        self.git_dir = git_dir

    def git(self, *arguments: str, lines: Iterable[str] = ()) -> bytes:
        stdin = "".join(f"{line}\n" for line in lines).encode()
        return run_git(self.git_dir, arguments, stdin=stdin, variables={"GIT_DIR": str(self.git_dir)})

    def _git_on_trees(self, *arguments: str, lines: Iterable[str] = ()) -> bytes:
        """Current git has the same words for a tree that is damaged and one that was never downloaded."""
        try:
            return self.git(*arguments, lines=lines)
        except Failed as failure:
            if not _TREELESS.search(self.git("config", "--local", "--list")):
                raise
            raise TreeNotHeld(
                f"{plain(str(self.git_dir))} is a partial clone that lacks that commit's folders, "
                "and it is never changed. Use a clone made without --filter."
            ) from failure

    def find(self, revision: str) -> str | None:
        """The id of the commit that `revision` names, if there is one."""
        check_revision(revision)
        try:
            found = self.git("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").decode().strip()
        except Failed:
            return None
        return found if OBJECT_ID.fullmatch(found) else None

    def resolve(self, revision: str | None) -> str:
        """The id of the commit that `revision` names; by default, the newest."""
        if found := self.find("HEAD" if revision is None else revision):
            return found
        place = plain(str(self.git_dir.parent if self.git_dir.name == ".git" else self.git_dir))
        if revision is None:
            raise InputError(f"{place} has no commit at HEAD. Name a branch with --ref.")
        remedy = "git fetch --unshallow" if self.is_shallow() else "git fetch"
        raise InputError(f"{place} has no commit '{revision}'. Check the spelling, or run `{remedy}` there.")

    def is_shallow(self) -> bool:
        return self.git("rev-parse", "--is-shallow-repository").strip() == b"true"

    def merge_base(self, one: str, other: str) -> str | None:
        """Where two commits parted; None if they are unrelated, or a shallow clone hides it."""
        try:
            return self.git("merge-base", one, other).decode().strip()
        except Failed as failure:
            if failure.errors.strip():
                raise
            return None

    def mainline(self, head: str) -> list[tuple[str, datetime]]:
        """The id and date of `head` and each of its first parents, oldest first."""
        rows = self.git("rev-list", "--first-parent", "--timestamp", head, "--").decode().splitlines()
        return [(commit, _date(stamp)) for stamp, commit in (row.split() for row in reversed(rows))]

    def commits(self, ids: Collection[str]) -> dict[str, Commit]:
        if not ids:
            return {}
        layout = "--format=%x00%H%x00%P%x00%ct%x00%ae%x00%B%x00"
        output = self.git("rev-list", "--no-walk", "--encoding=UTF-8", layout, "--stdin", lines=ids)
        fields = output.decode(errors="replace").split("\0")
        rows = (fields[start : start + 5] for start in range(1, len(fields), 6))
        return {
            commit: Commit(commit, tuple(parents.split()), _date(stamp), email, message)
            for commit, parents, stamp, email, message in rows
        }

    def tree(self, commit: str, paths: Collection[str] = ()) -> dict[str, str | None]:
        """Each file's blob; None for a link or a submodule. With `paths`, other files may be left out."""
        output = self._git_on_trees("ls-tree", "-r", "-z", "--full-tree", commit, "--", *_pathspecs(paths))
        files: dict[str, str | None] = {}
        for row in output.split(b"\0")[:-1]:
            header, _, name = row.partition(b"\t")
            mode, _, blob = header.split()
            files[readable(name)] = _regular(mode, blob)
        return files

    def edits(self, pairs: Sequence[tuple[str, str]], paths: Collection[str] = ()) -> dict[str, list[Edit]]:
        """What each commit changed, given pairs of an earlier commit and that commit. It needs no blobs."""
        if not pairs:
            return {}
        options = ("--stdin", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules")
        lines = (f"{commit} {earlier}" for earlier, commit in pairs)
        output = self._git_on_trees("diff-tree", *options, "--", *_pathspecs(paths), lines=lines)
        fields = iter(output.split(b"\0"))
        changed: dict[str, list[Edit]] = {}
        current: list[Edit] = []
        for field in fields:
            if field.startswith(b":"):
                old_mode, new_mode, old, new, _ = field[1:].split()
                current.append(Edit(readable(next(fields)), _regular(old_mode, old), _regular(new_mode, new)))
            elif field:
                current = changed[field.decode()] = []
        return changed

    def held(self, ids: Collection[str]) -> set[str]:
        """Those of these objects that are on this disk."""
        if not ids:
            return set()
        # `cat-file` would try to download what a partial clone lacks, and stop when it may not.
        options = ("--objects", "--filter=tree:0", "--no-walk", "--missing=allow-any", "--ignore-missing")
        rows = self.git("rev-list", *options, "--stdin", lines=ids).decode(errors="replace").splitlines()
        return {row.partition(" ")[0] for row in rows} & set(ids)

    def obtain(self, blobs: Collection[str]) -> set[str]:
        """Those of these blobs that can be read, after downloading them where that is allowed."""
        return self.held(blobs)

    def read(self, blobs: Collection[str]) -> Iterator[tuple[str, bytes | None]]:
        """Each blob that can be obtained, with its content; None if that is past `MAX_BLOB_BYTES`."""
        present = self.obtain(blobs)
        wanted = [blob for blob in dict.fromkeys(blobs) if blob in present]
        batch: list[str] = []
        total = 0
        for header in self.git("cat-file", "--batch-check", lines=wanted).splitlines() if wanted else ():
            blob, size = self._blob_header(header)
            if size > MAX_BLOB_BYTES:
                yield blob, None
                continue
            batch.append(blob)
            total += size
            if total >= _BATCH_BYTES:
                yield from self._read_batch(batch)
                batch, total = [], 0
        if batch:
            yield from self._read_batch(batch)

    def pull_heads(self, pulls: Mapping[int, str | None]) -> dict[int, str]:
        """The head commit of each pull request that has one here, given what GitHub says it is.

        A ref that disagrees with GitHub is from before a push, so it stands in only when GitHub gave no id.
        """
        refs = {} if all(pulls.values()) else self._pull_refs()
        heads = {number: head or refs.get(number, "") for number, head in pulls.items()}
        held = self.held([head for head in heads.values() if OBJECT_ID.fullmatch(head)])
        return {number: head for number, head in heads.items() if head in held}

    def deepen(self, since: datetime) -> None:
        """Obtain the commits made after `since`, where downloading is allowed."""

    def _pull_refs(self) -> dict[int, str]:
        listing = self.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/pull/*/head")
        found = re.findall(r"^(\w+) refs/pull/([0-9]{1,18})/head$", listing.decode(errors="replace"), re.M)
        return {int(number): commit for commit, number in found}

    def _read_batch(self, blobs: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        output, position = self.git("cat-file", "--batch", lines=blobs), 0
        for _ in blobs:
            start = output.index(b"\n", position) + 1
            blob, size = self._blob_header(output[position:start])
            yield blob, output[start : start + size]
            position = start + size + 1

    def _blob_header(self, header: bytes) -> tuple[str, int]:
        blob, kind, *size = header.decode().split()
        if kind != "blob":
            raise GitError(f"{plain(str(self.git_dir))} is damaged: {blob} is unreadable. Clone it again.")
        return blob, int(size[0])


def _regular(mode: bytes, blob: bytes) -> str | None:
    return blob.decode() if mode.startswith(b"100") else None


def _date(stamp: str) -> datetime:
    return datetime.fromtimestamp(min(int(stamp), _LAST_SECOND) if stamp.isdecimal() else 0, UTC)


def _pathspecs(paths: Collection[str]) -> Collection[str]:
    """`paths` if git can be given them all as they are; else nothing, which means every file."""
    simple = len(paths) <= _MAX_PATHSPECS and all(
        plain(path) == path and "\\" not in path and not {"", ".", ".."} & set(path.split("/"))
        for path in paths
    )
    return paths if simple else ()
