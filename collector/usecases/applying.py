"""Carries the chores to GitHub: read the thread as it is now, plan, and write."""

from collections.abc import Callable, Collection
from functools import partial
from urllib.parse import urlsplit

from collector.chores import Chore, Plan, plan_chores, require_room, text_name, with_texts
from collector.errors import GitHubError, InputError
from collector.github import fetch_thread
from collector.github.access import find_token, resolve_api_url
from collector.github.writer import Writer
from collector.progress import Progress
from collector.reading import linked_refs
from collector.records.board import Board

_MOST_CLASHES = 3


class Application:
    """One run of `partof apply`."""

    def __init__(
        self, board: Board, chores: Collection[Chore], *, api_url: str | None, progress: Progress
    ) -> None:
        self._board, self._chores, self._progress = board, chores, progress
        self._thread = board.tracker.thread
        self._api_url = resolve_api_url(api_url, urlsplit(self._thread.issue.url).netloc)
        self._token = find_token(self._api_url)
        self._login: str | None = None

    def require_ready(self) -> None:
        """Refuse at once what could only end badly."""
        if self._token is None:
            raise InputError("Writing needs a token. Set GITHUB_TOKEN, or run `gh auth login`.")
        if not self._thread.complete:
            raise InputError("The last refresh read the tracker only in part. Run `partof refresh` first.")
        if (code := self._board.tracker.code) and code.history_pending:
            raise InputError(
                "The history is not checked yet, so moved files look gone. Run `partof refresh` first."
            )

    def catch_up(self) -> None:
        """Read what has changed on GitHub since the refresh. The database is not touched."""
        stored = self._board.tracker
        thread = fetch_thread(
            stored.thread.issue.ref,
            api_url=self._api_url,
            token=self._token,
            previous=stored.thread,
            linked=partial(linked_refs, definition=stored.definition),
            progress=self._progress,
        )
        if thread.issue.url.lower() != stored.thread.issue.url.lower():
            raise GitHubError(f"The tracker is now at {thread.issue.url}. Run `partof refresh` first.")
        if stored.thread.complete and not thread.complete:
            raise GitHubError("GitHub's answer was incomplete just now. Run this again later.")
        if self._token and Chore.COMMENT in self._chores:
            with self._writer() as writer:
                self._login = writer.fetch_login()
        self._thread = thread

    def plan(self) -> Plan:
        return plan_chores(self._board, self._thread, self._chores, self._login)

    def write(self, plan: Plan, *, show: Callable[[Plan], None]) -> None:
        """`show` is given the new plan if someone edits the checklist in the meantime."""
        with self._writer() as writer:
            plan = self._write_checklist(writer, plan, show)
            for pull in plan.pulls:
                writer.add_label(pull.number, plan.label)
                self._progress(f"Added {plan.label} to #{pull.number}.")
            if plan.comment or plan.doubles:
                writer.put_status_comment(plan.comment.after if plan.comment else None)

    def _writer(self) -> Writer:
        ref, token = self._thread.issue.ref, self._token or ""
        return Writer(ref, api_url=self._api_url, token=token, progress=self._progress)

    def _write_checklist(self, writer: Writer, plan: Plan, show: Callable[[Plan], None]) -> Plan:
        """The plan that was carried out, which is a new one if someone has edited the checklist."""
        pending, clashes = list(plan.edits), 0
        while pending:
            edit = pending.pop(0)
            name, text = (
                text_name(edit.comment_id),
                writer.swap_text(edit.comment_id, edit.before, edit.after),
            )
            self._thread = with_texts(self._thread, {edit.comment_id: text})
            if text == edit.after:
                self._progress(f"Corrected the {name}.")
                continue
            if (clashes := clashes + 1) > _MOST_CLASHES:
                raise GitHubError(f"Someone keeps editing the {name}. Run this again later.")
            self._progress(f"Someone has just edited the {name}. Starting again from their version.")
            plan = self.plan()
            show(plan)
            require_room(plan)
            pending = list(plan.edits)
        return plan
