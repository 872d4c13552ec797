"""Turns the paths that a user gives into files, on disk or in a commit."""

import os
import posixpath
import stat
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from collector.errors import InputError, PartofError
from collector.repo import Checkout, open_local, readable
from collector.survey.scope import Scope
from collector.text import shorten

_NOT_SOURCE = frozenset({".git", ".hg", ".svn", "__pycache__", "node_modules"})
_VIRTUAL_ENVIRONMENT = "pyvenv.cfg"


class Selected(NamedTuple):
    path: str
    """As it is shown."""
    repo_path: str
    """From the repository's root; outside one, from the current folder. The definition's globs see this."""
    named: bool
    content: Path | str
    """A file on disk, or a blob's id."""

    @property
    def version(self) -> tuple[str, Path | str]:
        return self.repo_path, self.content


def in_commit(
    repository: Checkout, tree: Mapping[str, str | None], paths: Sequence[str], *, ref: str, scope: Scope
) -> list[Selected]:
    selected = []
    for given in paths or ["."]:
        from_root = readable(posixpath.normpath(given))
        # A shell completes paths from the current folder, so those are tried next.
        for path in ("" if from_root == "." else from_root, repository.locate(Path(given))):
            if path is not None and (blob := tree.get(path)):
                selected.append(Selected(path, path, True, blob))
                break
            folder = f"{path}/" if path else ""
            inside = [name for name in sorted(tree) if path is not None and name.startswith(folder)]
            if inside or path == "":
                selected += [
                    Selected(name, name, False, blob)
                    for name in inside
                    if (blob := tree[name]) and name in scope
                ]
                break
        else:
            raise InputError(
                f"There is no file or folder {shorten(given, 200)} at {ref}. "
                "With --ref, give paths from the repository's root."
            )
    return _once(selected)


def on_disk(paths: Sequence[str], *, checkout: Checkout | None, scope: Scope) -> list[Selected]:
    """With a checkout, relative paths may start from its root, and no paths means all of it."""
    if not paths and checkout and checkout.root:
        return list(_in_folder(checkout.root, "", checkout, scope))
    selected: list[Selected] = []
    around = checkout
    for given in paths or ["."]:
        place = _place(given, checkout)
        is_folder = _is_folder(place, given)
        if checkout is None and (is_folder or around is None or around.locate(place) is None):
            around = checkout_of(place if is_folder else place.parent)
        if is_folder:
            selected += _in_folder(place, "" if given in (".", "./") else given, around, scope)
        else:
            selected.append(
                Selected(readable(given), _repo_path(place, around) or readable(given), True, place)
            )
    return _once(selected)


def _place(given: str, checkout: Checkout | None) -> Path:
    place = Path(given)
    if checkout and checkout.root and not (os.path.lexists(place) and checkout.locate(place) is not None):
        inside = checkout.root / place
        return inside if os.path.lexists(inside) else place
    return place


def _is_folder(place: Path, given: str) -> bool:
    try:
        mode = place.stat().st_mode
    except OSError as error:
        raise InputError(
            f"Cannot read {shorten(given, 200)}: {error.strerror}. "
            "Give files or folders on disk, or add --ref for paths in a commit."
        ) from None
    if not stat.S_ISDIR(mode) and not stat.S_ISREG(mode):
        raise InputError(f"{shorten(given, 200)} is neither a file nor a folder. Save its content to a file.")
    return stat.S_ISDIR(mode)


def checkout_of(folder: Path) -> Checkout | None:
    """Files on disk are scanned just as well without git, which only says what to ignore."""
    try:
        return open_local(folder)
    except PartofError:
        return None


def _repo_path(place: Path, checkout: Checkout | None) -> str | None:
    if checkout and (path := checkout.locate(place)) is not None:
        return path
    parts = Path(os.path.relpath(place)).parts
    return None if ".." in parts else readable("/".join(parts))


def _in_folder(folder: Path, shown: str, checkout: Checkout | None, scope: Scope) -> Iterator[Selected]:
    start = _repo_path(folder, checkout) or ""
    for name in sorted(_names_under(folder, checkout)):
        repo_path = posixpath.join(start, readable(name))
        if repo_path in scope and _is_regular(folder / name):
            yield Selected(readable(posixpath.join(shown, name)), repo_path, False, folder / name)


def _names_under(folder: Path, checkout: Checkout | None) -> list[str]:
    """What git does not ignore; or everything, for a folder of which git knows nothing."""
    if checkout and (start := checkout.locate(folder)) is not None:
        depth = start.count("/") + 1 if start else 0
        inside = [
            name
            for name in checkout.work_files().names
            if not start or readable(name).startswith(f"{start}/")
        ]
        names = ["/".join(name.split("/")[depth:]) for name in inside]
        if names:
            marks = (name for name in names if name.endswith(f"/{_VIRTUAL_ENVIRONMENT}"))
            environments = tuple(name.removesuffix(_VIRTUAL_ENVIRONMENT) for name in marks)
            return [name for name in names if not name.startswith(environments)]
    names = []
    for parent, folders, files in os.walk(folder):
        here = Path(parent)
        if here != folder and _VIRTUAL_ENVIRONMENT in files:
            folders.clear()
            continue
        folders[:] = [name for name in folders if name not in _NOT_SOURCE]
        names += [(here / name).relative_to(folder).as_posix() for name in files]
    return names


def _is_regular(file: Path) -> bool:
    """A link is not followed, as git does not follow it, and a pipe would never finish being read."""
    try:
        return stat.S_ISREG(file.lstat().st_mode)
    except OSError:
        return False


def _once(selected: Sequence[Selected]) -> list[Selected]:
    """Each file once, as named outright if it was."""
    unique: dict[str, Selected] = {}
    for file in selected:
        key = os.path.abspath(file.content) if isinstance(file.content, Path) else file.path  # noqa: PTH100
        if key not in unique or (file.named and not unique[key].named):
            unique[key] = file
    return list(unique.values())
