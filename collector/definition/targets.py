"""Finds the tracker and the definition that an ISSUE argument means."""

from functools import cache
from pathlib import Path

from msgspec import Struct

from collector.definition.addresses import parse_address
from collector.definition.parse import parse_definition, read_text
from collector.errors import InputError, NoSuchFile
from collector.locations import bundled_data
from collector.records.definition import Definition
from collector.records.thread import Ref


class Target(Struct, frozen=True, kw_only=True):
    ref: Ref
    host: str | None = None
    """The web host, when a URL gave it."""
    definition: Definition | None = None
    """From the user's file, else the bundled one for this issue."""
    file: Path | None = None
    """The user's file."""
    named: bool = True
    """False when no ISSUE was given."""


def resolve_target(text: str, *, fallback: Ref | None = None) -> Target:
    """`fallback` is the tracker for a definition that has no `issue` key."""
    if address := parse_address(text):
        ref, host = address
        return Target(ref=ref, host=host, definition=bundled_definition(ref))
    file = Path(text)
    definition = _read(file)
    if address := parse_address(definition.issue or ""):
        return Target(ref=address[0], host=address[1], definition=definition, file=file.resolve())
    if fallback is None:
        raise InputError(f'{text}: `issue` is missing. Add a first line such as issue = "owner/repo#123".')
    return Target(ref=fallback, definition=definition, file=file.resolve())


def load_definition(text: str) -> Definition | None:
    """The definition alone, for callers that need no tracker."""
    address = parse_address(text)
    return bundled_definition(address[0]) if address else _read(Path(text))


def load_check(text: str) -> Definition:
    """The definition, for callers that need its check."""
    definition = load_definition(text)
    if definition is None or definition.check is None:
        raise InputError(
            f"{text} has no check. Name a definition file with a [check] table; `partof init` writes one."
        )
    return definition


def bundled_definition(ref: Ref) -> Definition | None:
    return _bundled()[ref][1] if ref in _bundled() else None


def bundled_file(ref: Ref) -> Path | None:
    return _bundled()[ref][0] if ref in _bundled() else None


def default_ref() -> Ref:
    """The tracker that partof ships with."""
    return next(iter(_bundled()))


@cache
def _bundled() -> dict[Ref, tuple[Path, Definition]]:
    # The snapshot's tracker comes first: it is the one that a first run can always show.
    files = sorted(bundled_data().glob("*.toml"), key=lambda f: (not f.with_suffix(".json").exists(), f))
    definitions = [(file, _read(file)) for file in files]
    return {address[0]: pair for pair in definitions if (address := parse_address(pair[1].issue or ""))}


def _read(file: Path) -> Definition:
    try:
        text = read_text(file)
    except NoSuchFile:
        raise InputError(
            f"{str(file)!r} is neither an issue nor a definition file. "
            "Give an issue's URL, owner/repo#123, or the path of a TOML file."
        ) from None
    try:
        return parse_definition(text, file.parent)
    except InputError as error:
        raise type(error)(f"{file}: {error}") from None
