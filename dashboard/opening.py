"""Decides what the page opens on: fresh data, the last stored data, the snapshot, or a published database."""

from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from collector.definition import Target, resolve_target
from collector.errors import GitError, GitHubError
from collector.progress import Progress
from collector.records.board import Tracker
from collector.text import day
from collector.usecases.loading import NothingStored, choose_target, load_board, snapshot_ref, stored_trackers
from dashboard.settings import Failure, RefreshCall, Settings, read_settings


class Call(Struct, frozen=True):
    """What the user typed."""

    issue: str | None
    db: Path
    api_url: str | None = None
    repo: str | None = None
    ref: str | None = None
    no_code: bool = False
    no_history: bool = False
    as_of: datetime | None = None


def after_refresh(call: Call, progress: Progress) -> tuple[Settings, Callable[[], object] | None]:
    """What to open on, and the rest of the refresh, if the page need not wait for it.

    A failure of GitHub or git ends the command only if there is nothing else to show.
    """
    from collector.usecases.refresh import begin_refresh

    target = choose_target(call.db, call.issue)
    try:
        tracker, finish = begin_refresh(
            call.db,
            target,
            api_url=call.api_url,
            repo=call.repo,
            ref=call.ref,
            code=not call.no_code,
            history=not call.no_history,
            progress=progress,
        )
    except (GitHubError, GitError) as error:
        stored = _stored(call.db, target)
        if stored is None and target.ref != snapshot_ref():
            raise
        progress(f"The refresh failed. {error}")
        fallback = f"the data stored on {day(stored.refreshed_at)}" if stored else "the bundled snapshot"
        progress(f"The page shows {fallback}.")
        settings = _settings(call, target, stored)
        failure = Failure(
            tracker=str(settings.tracker),
            message=str(error),
            refreshed_at=stored.refreshed_at if stored else None,
        )
        return replace(settings, failure=failure), None
    return _settings(call, target, tracker), finish


def on_stored_data(call: Call, progress: Progress) -> Settings:
    target = choose_target(call.db, call.issue)
    held = [ref for ref, _ in stored_trackers(call.db)]
    if held and not target.named and target.ref not in held:
        target = replace(choose_target(call.db, str(held[0])), named=False)
    stored = _stored(call.db, target)
    if stored is None:
        shown = "the bundled snapshot" if target.ref == snapshot_ref() else "no data"
        progress(f"Nothing is stored for {target.ref}, so the page shows {shown} until you refresh.")
    return _settings(call, target, stored)


def on_published_data(call: Call, environ: Mapping[str, str], progress: Progress) -> Settings:
    """The page as a host would show it."""
    settings = read_settings(environ, {})
    progress("PARTOF_DB_URL is set, so the page shows the published database, read-only.")
    tracker = str(resolve_target(call.issue).ref) if call.issue else None
    return replace(settings, tracker=tracker, as_of=call.as_of)


def _stored(db: Path, target: Target) -> Tracker | None:
    try:
        return load_board(db, str(target.file or target.ref)).tracker
    except NothingStored:
        return None


def _settings(call: Call, target: Target, stored: Tracker | None) -> Settings:
    db = str(call.db.absolute())
    flags = {"--no-code": call.no_code, "--no-history": call.no_history}
    shared = [f"--db={db}", *(flag for flag, given in flags.items() if given)]
    shared += [f"--api-url={call.api_url}"] if call.api_url else []
    own = [f"{name}={value}" for name, value in (("--repo", call.repo), ("--ref", call.ref)) if value]
    return Settings(
        db=db,
        # A tracker that was renamed or transferred is stored under its new name.
        tracker=str(stored.thread.issue.ref if stored else target.ref),
        definition=str(target.file) if target.file else None,
        as_of=call.as_of,
        refresh=RefreshCall(folder=str(Path.cwd()), issue=call.issue, own=tuple(own), shared=tuple(shared)),
    )
