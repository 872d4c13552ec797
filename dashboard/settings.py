"""What the page is to show: told by the launcher, or read from a host's environment and secrets."""

import math
from collections.abc import Mapping
from datetime import datetime

import msgspec
from msgspec import Struct

from collector.errors import InputError

VARIABLE = "PARTOF_PAGE"
DEFAULT_REFRESH_HOURS = 6.0


class Failure(Struct, frozen=True, kw_only=True):
    """A refresh that failed. The page says so until the tracker's data is replaced."""

    tracker: str
    message: str
    refreshed_at: datetime | None
    """Of the data that was stored at the time; None if there was none."""


class RefreshCall(Struct, frozen=True, kw_only=True):
    """How the refresh button repeats the user's own call."""

    folder: str
    """The user's working folder, which relative paths among the arguments start from."""
    issue: str | None
    """ISSUE as it was typed."""
    own: tuple[str, ...]
    """The options that suit only the tracker that the page was opened on."""
    shared: tuple[str, ...]
    """The options that suit every other tracker too."""


class Settings(Struct, frozen=True, kw_only=True):
    db: str | None = None
    """None for the usual place."""
    db_url: str | None = None
    """Set for a hosted page, which reads this instead of `db`."""
    tracker: str | None = None
    """`owner/repo#N` to open on."""
    definition: str | None = None
    """The user's definition file for that tracker."""
    as_of: datetime | None = None
    refresh_hours: float = DEFAULT_REFRESH_HOURS
    refresh: RefreshCall | None = None
    """Only the launcher sets it, so no other page has a refresh button."""
    failure: Failure | None = None

    def as_environment(self) -> dict[str, str]:
        return {VARIABLE: msgspec.json.encode(self).decode()}


def read_settings(environ: Mapping[str, str], secrets: Mapping[str, object]) -> Settings:
    """The launcher's settings, or else a host's, where a variable outranks a secret."""
    if VARIABLE in environ:
        try:
            return msgspec.json.decode(environ[VARIABLE], type=Settings)
        except msgspec.DecodeError:
            raise InputError(f"{VARIABLE} is for `partof serve` to set. Unset it.") from None

    def value(name: str) -> str:
        return str(environ.get(name) or secrets.get(name, "")).strip()

    return Settings(
        db=value("PARTOF_DB") or None,
        db_url=value("PARTOF_DB_URL") or None,
        refresh_hours=refresh_hours(value("PARTOF_REFRESH_HOURS")),
    )


def refresh_hours(text: str) -> float:
    if not text:
        return DEFAULT_REFRESH_HOURS
    try:
        hours = float(text)
    except ValueError:
        hours = math.nan
    if not 0 < hours < math.inf:
        raise InputError(
            f"PARTOF_REFRESH_HOURS is {text!r}. Set it to the hours between scheduled refreshes, such as 6."
        )
    return hours
