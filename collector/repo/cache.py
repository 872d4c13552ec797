"""Keeps clones between refreshes: one user at a time, and replaced only by one that has been seen to work."""

import contextlib
import hashlib
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from collector.errors import GitError
from collector.progress import Progress
from collector.repo.process import Failed, NoGit, Stalled, without_credentials
from collector.repo.remote import Clone, NotTheClone, Remote, needs_history
from collector.repo.repository import Repository

LOCK_PATIENCE = 900.0
"""Seconds to wait for another refresh of the same repository."""

T = TypeVar("T")


def with_clone(
    remote: Remote,
    revision: str | None,
    work: Callable[[Repository, str], T],
    *,
    cache_dir: Path,
    history: bool,
    progress: Progress,
) -> T:
    """Bring the cached clone up to `revision`, and return `work(clone, commit)`.

    Damage can show at any read, so `work` is run again on a fresh clone if git fails in the cached one.
    """
    home = cache_dir.absolute() / "clones" / _folder_name(remote.url)
    with _locked(home, progress):
        # The two kinds are kept apart, because git deepens a shallow clone only where the server still can.
        shallow = not (history or needs_history(revision) or (home / "full.git").is_dir())
        kept = home / ("shallow.git" if shallow else "full.git")
        for abandoned in home.glob("scratch-*"):
            _remove(abandoned)

        if kept.exists():
            progress(f"Fetching {remote}")
            try:
                _remove_leftovers(kept)
                clone = Clone(kept, remote, shallow=shallow, progress=progress)
                result = work(clone, clone.resolve(revision))
                clone.tidy()
                return result
            except (NoGit, NotTheClone, Stalled):
                raise
            except GitError:
                progress(f"The cached clone could not be used; cloning {remote} again")
        else:
            progress(f"Cloning {'the latest commit' if shallow else 'the history'} of {remote}")

        # A new name each time: the git of a killed run may still be writing under the last one.
        scratch = Path(tempfile.mkdtemp(prefix="scratch-", dir=home))
        try:
            fresh = scratch / "fresh.git"
            clone = Clone(fresh, remote, shallow=shallow, progress=progress)
            commit = clone.create(revision)
            for superseded in {kept, home / "shallow.git"}:
                with contextlib.suppress(FileNotFoundError):
                    superseded.rename(scratch / superseded.name)
            clone.git_dir = fresh.rename(kept)
            return work(clone, commit)
        except Failed as failure:
            raise GitError(
                f"Could not clone {remote}: {failure.cause}. Try again, or give a local clone with --repo."
            ) from failure
        finally:
            _remove(scratch)


@contextlib.contextmanager
def _locked(home: Path, progress: Progress) -> Iterator[None]:
    """The system releases this lock when its holder dies, however it dies."""
    from filelock import FileLock, Timeout  # It imports asyncio, which `partof scan` should not wait for.

    try:
        home.mkdir(parents=True, exist_ok=True)
        lock = FileLock(home / "lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            progress("Waiting for another refresh to finish with the clone")
            lock.acquire(timeout=LOCK_PATIENCE)
        try:
            yield
        finally:
            lock.release()
    except Timeout as error:
        raise GitError(
            f"Another refresh is still using {home}. Let it finish or stop it, then retry."
        ) from error
    except OSError as error:
        raise GitError(
            f"The cache {home} cannot be written: {error.strerror}. "
            "Make room there, or set PARTOF_CACHE to another folder."
        ) from error


def _folder_name(url: str) -> str:
    address = without_credentials(url).rstrip("/").removesuffix(".git")
    words = "-".join(re.findall(r"[A-Za-z0-9]+", address)[-3:])[-50:]
    return f"{words}-{hashlib.sha256(address.encode()).hexdigest()[:12]}"


def _remove_leftovers(clone: Path) -> None:
    """We hold the only lock that counts, so git's own locks and half-written packs are a killed run's."""
    for pattern in ("*.lock", "refs/**/*.lock", "objects/pack/*tmp*", "objects/pack/*.keep"):
        for leftover in clone.glob(pattern):
            _remove(leftover)


def _remove(path: Path) -> None:
    """Git's packs are read-only, and Windows deletes no such file. What is still in use can wait."""
    folder = path.is_dir() and not path.is_symlink()
    with contextlib.suppress(OSError):
        for file in path.rglob("*") if folder else [path]:
            if file.is_file() and not file.is_symlink():
                file.chmod(0o600)
        if folder:
            shutil.rmtree(path)
        else:
            path.unlink()
