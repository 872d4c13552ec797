"""One refresh: GitHub and git in, one transaction out."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from collector.board import build_board
from collector.checks import build_check
from collector.definition import Target, load_definition
from collector.definition.addresses import parse_address
from collector.errors import GitError
from collector.github import fetch_thread
from collector.github.access import find_token, resolve_api_url
from collector.locations import cache_dir
from collector.progress import Progress, silent
from collector.reading import linked_refs, read_thread
from collector.reading.version import RULES_VERSION
from collector.records.board import Tracker
from collector.records.code import Code, Finding
from collector.records.definition import Definition
from collector.records.thread import Ref, Thread
from collector.store import Stored, load_findings, load_tracker
from collector.store.save import save_board, sole_writer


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
    """Nothing is written until everything has been read, so a failure leaves the last data whole."""
    api_url = resolve_api_url(api_url, target.host)
    token = find_token(api_url)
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
        known = load_findings(db, check.id) if check else {}
        findings: dict[str, Finding] = dict(known)
        if code:
            from collector.survey import survey_code

            try:
                surveyed = survey_code(
                    thread=thread,
                    definition=definition,
                    repo=repo,
                    ref=ref,
                    history=history,
                    previous=surveyed,
                    findings=findings,
                    cache_dir=cache_dir(),
                    token=token if _same_site(api_url, thread.clone_url) else None,
                    progress=progress,
                )
            except GitError as error:
                if check or repo or ref:
                    raise
                # With no check, git only lends file names, and the tracker is worth showing without them.
                progress(f"Warning: carrying on without the repository's file list. {error}")
        tracker = Tracker(
            thread=thread,
            code=surveyed,
            definition=definition,
            reading=read_thread(thread, definition, surveyed),
            refreshed_at=started,
        )
        save_board(
            db,
            build_board(tracker, started),
            rules=RULES_VERSION,
            asked_as=target.ref,
            definition_file=file,
            findings={blob: finding for blob, finding in findings.items() if blob not in known},
        )
    return tracker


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
    if own.is_file():
        current = load_definition(str(own)) or Definition()
        address = parse_address(current.issue or "")
        if address is None or current.issue == last.issue or address[0] == stored.tracker.thread.issue.ref:
            return current, own
        progress(f"{own} now defines {address[0]}. Using the definition stored at the last refresh.")
    else:
        progress(f"{own} is gone. Using the definition stored at the last refresh.")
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
