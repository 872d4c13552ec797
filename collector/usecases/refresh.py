"""One refresh: GitHub and git in, a saved tracker out."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from collector.board import build_board
from collector.checks import build_check
from collector.definition import Target, load_definition
from collector.definition.addresses import parse_address
from collector.errors import GitError, NoSuchFile
from collector.github import fetch_thread
from collector.github.access import find_token, resolve_api_url
from collector.locations import cache_dir
from collector.progress import Progress, silent
from collector.reading import linked_refs, read_thread
from collector.reading.version import RULES_VERSION
from collector.records.board import Tracker
from collector.records.code import Code
from collector.records.definition import Definition
from collector.records.reading import Reading
from collector.records.thread import Ref, Thread
from collector.store import Stored, load_tracker
from collector.store.findings import kept_findings
from collector.store.save import save_board, sole_writer

_USING_STORED = "Using the definition stored at the last refresh."


def refresh(
    db: Path,
    target: Target,
    *,
    api_url: str | None,
    repo: str | None = None,
    ref: str | None = None,
    code: bool = True,
    history: bool = True,
    progress: Progress = silent,
) -> Tracker:
    """Both stages, one after the other."""
    tracker, finish = begin_refresh(
        db, target, api_url=api_url, repo=repo, ref=ref, code=code, history=history, progress=progress
    )
    return finish() if finish else tracker


def begin_refresh(
    db: Path,
    target: Target,
    *,
    api_url: str | None,
    repo: str | None = None,
    ref: str | None = None,
    code: bool = True,
    history: bool = True,
    progress: Progress = silent,
) -> tuple[Tracker, Callable[[], Tracker] | None]:
    """Save the thread and today's verdicts. A whole history takes long, so the function returned adds it.

    A tracker is replaced in one transaction once everything has been read, so a failure leaves it whole.
    """
    api_url = resolve_api_url(api_url, target.host)
    token = find_token(api_url)

    def survey(
        thread: Thread,
        definition: Definition,
        previous: Code | None,
        *,
        history: bool,
        progress: Progress,
        patches: bool = True,
    ) -> Code:
        from collector.survey import survey_code

        with kept_findings(db, build_check(definition.check).id if definition.check else None) as findings:
            return survey_code(
                thread=thread,
                definition=definition,
                repo=repo,
                ref=ref,
                history=history,
                patches=patches,
                previous=previous,
                findings=findings,
                cache_dir=cache_dir(),
                token=token if _same_site(api_url, thread.clone_url) else None,
                progress=progress,
            )

    def finish() -> Tracker:
        with sole_writer(db, progress):
            # It is read again, because another refresh or `forget` may have come in between.
            latest = load_tracker(db, thread.issue.ref)
            now = latest.tracker if latest else tracker
            if not (latest and now.code and now.code.history_pending):
                return now
            whole = survey(now.thread, now.definition, now.code, history=True, progress=progress)
            return _save(db, replace(now, code=whole), target.ref, latest.definition_file)

    with sole_writer(db, progress):
        stored = load_tracker(db, target.ref)
        definition, file = _definition(target, stored, progress)
        # A mistake in the check should cost no request.
        check = build_check(definition.check) if code and definition.check else None
        started = datetime.now(UTC).replace(microsecond=0)
        thread = fetch_thread(
            target.ref,
            api_url=api_url,
            token=token,
            previous=stored.tracker.thread if stored else None,
            linked=partial(linked_refs, definition=definition),
            progress=progress,
        )
        surveyed = _still_true(stored.tracker, thread) if stored else None
        # After an upgrade or an edit of the check, the stored history must be checked all over again.
        has_history_by = surveyed.check if surveyed and surveyed.history else None
        pending = history and check is not None and check.id != has_history_by
        try:
            if pending:
                today = survey(
                    thread, definition, surveyed, history=False, patches=False, progress=_steps_only(progress)
                )
                surveyed = replace(today, history_pending=True)
            elif code:
                surveyed = survey(thread, definition, surveyed, history=history, progress=progress)
        except GitError as error:
            if check or repo or ref:
                raise
            # With no check, git only lends file names, and the tracker is worth showing without them.
            progress(f"Warning: carrying on without the repository's file list. {error}")
        unread = Tracker(
            thread=thread,
            code=surveyed,
            definition=definition,
            reading=Reading(),
            refreshed_at=started,
            had_checklist=stored is not None and _has_had_checklist(stored.tracker),
        )
        tracker = _save(db, unread, target.ref, file)
    return tracker, finish if pending else None


def _save(db: Path, tracker: Tracker, asked_as: Ref, file: Path | str | None) -> Tracker:
    """Read the thread in the light of the code, and store both."""
    tracker = replace(tracker, reading=read_thread(tracker.thread, tracker.definition, tracker.code))
    board = build_board(tracker, tracker.refreshed_at)
    save_board(db, board, rules=RULES_VERSION, asked_as=asked_as, definition_file=file)
    return tracker


def _steps_only(progress: Progress) -> Progress:
    """The survey's warnings wait for the second stage, which repeats those that the history bears out."""

    def say(message: str) -> None:
        if not message.startswith(("Warning:", "No verdict")):
            progress(message)

    return silent if progress is silent else say


def _has_had_checklist(tracker: Tracker) -> bool:
    return tracker.had_checklist or any(item.listed for item in tracker.reading.items)


def _definition(target: Target, stored: Stored | None, progress: Progress) -> tuple[Definition, Path | None]:
    """The file that was named; the bundled one for a named issue; else the one used last time, read again."""
    own = Path(stored.definition_file) if stored and stored.definition_file else None
    if target.definition and (target.file or target.named or own is None):
        if own and not target.file:
            progress(f"Using the bundled definition. To use your own again: partof refresh {own}")
        return target.definition, target.file
    if stored is None:
        return Definition(), None
    last = stored.tracker.definition
    if own is None:
        return last, None
    if not own.is_file():
        progress(f"{own} is gone. {_USING_STORED}")
        return last, own
    try:
        current = load_definition(str(own)) or Definition()
    except NoSuchFile as error:
        progress(f"{error} {_USING_STORED}")
        return last, own
    address = parse_address(current.issue or "")
    if address is None or current.issue == last.issue or address[0] == stored.tracker.thread.issue.ref:
        return current, own
    progress(f"{own} now defines {address[0]}. {_USING_STORED}")
    return last, own


def _still_true(stored: Tracker, thread: Thread) -> Code | None:
    """The stored survey, without its verdicts on pull requests that have been pushed to since."""
    if stored.code is None:
        return None
    before = {pull.ref: pull.head_sha for pull in stored.thread.pulls if pull.head_sha}
    pushed = {
        pull.ref
        for pull in thread.pulls
        if pull.head_sha and before.get(pull.ref, pull.head_sha) != pull.head_sha
    }
    heads = tuple(head for head in stored.code.heads if Ref(thread.issue.ref.repo, head.pull) not in pushed)
    return replace(stored.code, heads=heads)


def _same_site(api_url: str, clone_url: str) -> bool:
    """Whether a token for this API is also meant for this git host."""
    api, clone = urlsplit(api_url), urlsplit(clone_url)
    return api.scheme == clone.scheme and api.netloc in (clone.netloc, f"api.{clone.netloc}")
