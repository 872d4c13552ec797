"""Runs `partof refresh` for the page's buttons: one at a time, whatever the number of tabs."""

import atexit
import subprocess
import sys
import threading
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from collector.store import load_tracker
from collector.usecases.loading import choose_target
from dashboard.settings import Failure, RefreshCall, Settings


def refresh_arguments(settings: Settings, call: RefreshCall, tracker: str) -> list[str]:
    """The user's own call again; for another tracker, without the options that name this one's code."""
    opened_on = tracker == settings.tracker
    options = [*call.shared, *(call.own if opened_on else ())]
    if opened_on and call.issue:
        return [*options, "--", call.issue]
    db = Path(str(settings.db))
    if str(choose_target(db, None).ref) == tracker:
        return options
    # Naming a tracker would bring back its bundled definition, if it has one, in place of the user's.
    stored = load_tracker(db, choose_target(db, tracker).ref)
    own = stored.definition_file if stored and stored.tracker.definition.issue else None
    return [*options, "--", own if own and Path(own).is_file() else tracker]


class Refresher:
    def __init__(self, failure: Failure | None) -> None:
        self.failures = {failure.tracker: failure} if failure else {}
        """By tracker, where its latest refresh failed. That may be the launcher's."""
        self.tracker: str | None = None
        """The one that is being refreshed."""
        self.step = ""
        """The running refresh's latest message."""
        self._lock = threading.Lock()

    def start(
        self, arguments: Sequence[str], *, folder: str, tracker: str, refreshed_at: datetime | None
    ) -> threading.Thread | None:
        """Does nothing while a refresh runs. `refreshed_at` is that of the data on show."""
        with self._lock:
            if self.tracker:
                return None
            self.tracker, self.step = tracker, "Starting."
            self.failures.pop(tracker, None)

        def work() -> None:
            try:
                message = self._run(arguments, folder)
            except OSError as error:
                message = f"`partof refresh` could not be started in {folder}: {error.strerror}."
            if message:
                self.failures[tracker] = Failure(tracker=tracker, message=message, refreshed_at=refreshed_at)
            self.tracker = None

        worker = threading.Thread(target=work, daemon=True)
        worker.start()
        return worker

    def _run(self, arguments: Sequence[str], folder: str) -> str | None:
        """The error, if it fails."""
        with subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", "collector", "refresh", *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as process:
            atexit.register(process.terminate)  # It must not outlive the server.
            for line in process.stderr or ():
                self.step = line.strip() or self.step
        atexit.unregister(process.terminate)
        if process.returncode == 0:
            return None
        if self.step.startswith("Error: "):
            return self.step.removeprefix("Error: ")
        return f"It stopped with status {process.returncode}. Run `partof refresh` in a terminal to see why."
