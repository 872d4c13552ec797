"""A repository on the user's disk: a checkout, or a bare, shallow or partial clone. It is never changed."""

import os
import posixpath
from pathlib import Path
from typing import NamedTuple

from collector.errors import GitError, InputError, NoSuchFile
from collector.repo.process import Failed, run_git
from collector.repo.repository import MAX_BLOB_BYTES, Repository, readable
from collector.text import plain, shorten


class WorkFiles(NamedTuple):
    """Paths from the root of a working tree, spelt as the file system spells them."""

    names: list[str]
    """Tracked, or untracked and not ignored. A nested repository is one entry."""
    sparse: set[str]
    """Tracked, and left off the disk by a sparse checkout."""


class Checkout(Repository):
    def __init__(self, git_dir: Path, root: Path | None) -> None:
        super().__init__(git_dir)
        self.root = root
        """The top of the working tree; None in a bare repository."""

    def work_files(self) -> WorkFiles:
        """Names only: asking git whether files have changed would run the repository's filters."""
        if self.root is None:
            return WorkFiles([], set())
        output = run_git(self.root, ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"])
        rows = [(row[:1], os.fsdecode(row[2:]).rstrip("/")) for row in output.split(b"\0")[:-1]]
        return WorkFiles(sorted({name for _, name in rows}), {name for tag, name in rows if tag == b"S"})

    def locate(self, file: Path) -> str | None:
        """A place on disk as a path from the root, which is itself ``; None if it lies outside."""
        if self.root is None:
            return None
        try:
            inside = Path(os.path.realpath(file)).relative_to(os.path.realpath(self.root))
        except ValueError:
            return None
        return readable("/".join(inside.parts))


def open_local(folder: Path) -> Checkout:
    """The repository that `folder` is, or lies in."""
    name = shorten(str(folder), 200)
    if not os.path.isdir(folder):  # noqa: PTH112 - `Path.is_dir` raises on a name that is too long.
        raise InputError(f"There is no folder {name}. Give a checkout or a bare repository with --repo.")
    try:
        answer = run_git(folder, ["rev-parse", "--is-inside-work-tree", "--absolute-git-dir"])
        inside, _, git_dir = answer.partition(b"\n")
        root = run_git(folder, ["rev-parse", "--show-toplevel"]) if inside == b"true" else None
    except Failed as failure:
        if "not a git repository" in failure.errors:
            raise InputError(
                f"{name} is not in a git repository. Give a checkout or a bare repository with --repo."
            ) from failure
        if "safe.directory" in failure.errors:
            raise GitError(
                f"git will not read {name}, which belongs to another user. "
                "If you trust it, run `git config --global --add safe.directory` with its path."
            ) from failure
        if "safe.bareRepository" in failure.errors:
            raise GitError(
                f"{name} is a bare repository, which your git is set to refuse (safe.bareRepository). "
                "Give a checkout, or its file:// address, with --repo."
            ) from failure
        raise
    return Checkout(_path(git_dir), _path(root) if root else None)


def read_file(repo: Path, rev: str, path: str) -> bytes:
    """The file at `path`, from the repository's root, as `rev` has it."""
    repository = open_local(repo)
    name = readable(posixpath.normpath(path))
    blob = repository.tree(repository.resolve(rev), [name]).get(name)
    if blob is None:
        raise NoSuchFile(
            f"There is no file {shorten(path, 200)} at {rev}. Give its path from the repository's root."
        )
    for _, content in repository.read([blob]):
        if content is None:
            raise InputError(
                f"{plain(name)} is larger than {MAX_BLOB_BYTES >> 20} MiB, the most that is read."
            )
        return content
    raise InputError(
        f"{plain(str(repo))} is a partial clone that lacks {plain(name)} at {rev}. "
        "Download it there with `git show`, or use a full clone."
    )


def path_in_repo(repo: Path, file: Path) -> str:
    """A file on disk as a path from the repository's root."""
    if path := open_local(repo).locate(file):
        return path
    raise InputError(
        f"{shorten(str(file), 200)} is not in the working tree of {plain(str(repo))}. "
        "Name the checkout that holds it with --repo."
    )


def _path(line: bytes) -> Path:
    return Path(os.fsdecode(line.removesuffix(b"\n")))
