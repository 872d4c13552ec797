"""Carries the chores to GitHub: read the thread as it is now, plan, and write."""

from collections.abc import Callable, Collection
from functools import partial
from urllib.parse import urlsplit

from collector.chores import Chore, Plan, plan_chores, require_room, text_name, with_texts
from collector.errors import GitHubError, InputError
from collector.github import fetch_thread
from collector.github.access import find_token, resolve_api_url
from collector.github.writer import TRIES, Writer, may_have_arrived
from collector.progress import Progress
from collector.reading import linked_refs
from collector.records.board import Board
from collector.records.reading import is_status_comment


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
                self._write_label(writer, pull.number, plan.label)
            if plan.comment:
                self._write_comment(writer, plan.comment.comment_id, plan.comment.after)

    def _writer(self) -> Writer:
        ref, token = self._thread.issue.ref, self._token or ""
        return Writer(ref, api_url=self._api_url, token=token, progress=self._progress)

    def _write_checklist(self, writer: Writer, plan: Plan, show: Callable[[Plan], None]) -> Plan:
        """An edit replaces the whole text and GitHub has no lock, so each write follows a fresh read."""
        pending, tries_left = list(plan.edits), TRIES
        failure: GitHubError | None = None
        while pending:
            edit = pending[0]
            name, text = text_name(edit.comment_id), writer.fetch_text(edit.comment_id)
            if text != edit.after and not tries_left:
                raise failure or GitHubError(f"Someone keeps editing the {name}. Run this again later.")
            tries_left -= 1
            if text == edit.before:
                try:
                    writer.replace_text(edit.comment_id, edit.after)
                except GitHubError as error:
                    failure = error
                    writer.recover(error, tries_left=1)  # the next read shows whether it arrived
                    continue
            elif text != edit.after:
                self._progress(f"Someone has just edited the {name}. Starting again from their version.")
                self._thread, failure = with_texts(self._thread, {edit.comment_id: text}), None
                plan = self.plan()
                show(plan)
                require_room(plan)
                pending = list(plan.edits)
                continue
            self._progress(f"Corrected the {name}.")
            self._thread = with_texts(self._thread, {edit.comment_id: edit.after})
            pending, tries_left, failure = pending[1:], TRIES, None
        return plan

    def _write_label(self, writer: Writer, pull: int, label: str) -> None:
        for tries_left in reversed(range(TRIES)):
            try:
                writer.add_label(pull, label)
                break
            except GitHubError as error:
                writer.recover(error, tries_left=tries_left)
        self._progress(f"Added {label} to #{pull}.")

    def _write_comment(self, writer: Writer, comment_id: int | None, text: str) -> None:
        for tries_left in reversed(range(TRIES)):
            try:
                if comment_id is None:
                    self._post_once(writer, text)
                else:
                    writer.replace_text(comment_id, text)
                break
            except GitHubError as error:
                writer.recover(error, tries_left=tries_left)
        self._progress(f"{'Updated' if comment_id else 'Posted'} the status comment.")

    def _post_once(self, writer: Writer, text: str) -> None:
        def is_there() -> bool:
            return any(is_status_comment(body) for body in writer.fetch_comments_by(self._login or ""))

        if is_there():  # another run has posted it since the thread was read
            return
        try:
            writer.post_comment(text)
        except GitHubError as error:
            if not may_have_arrived(error):
                raise
            # A post that GitHub is still working on could yet appear, so it is not sent again in this run:
            # a plain GitHubError is one that `recover` does not retry.
            try:
                if is_there():
                    return
            except GitHubError as later:
                error = later
            raise GitHubError(f"The status comment may not be posted; run this again. {error}") from None
