"""A hosted page's copy of the published database: downloaded on a timer, and replaced only by a good one."""

import shutil
import tempfile
import threading
import time
import weakref
from collections.abc import Callable
from pathlib import Path

import httpx

from collector.errors import PartofError, StoreError

MAX_BYTES = 200 * 2**20
MAX_SECONDS = 60.0
CHECK_SECONDS = 600.0
RETRY_SECONDS = 60.0


def download(url: str, to: Path, *, etag: str | None, max_bytes: int, max_seconds: float) -> str | None:
    """Write the file and return its ETag, or `""` if it has none. None means that `etag` is still current.

    Visitors read these errors, and the address may hold a secret, so they never quote it.
    """
    deadline = time.monotonic() + max_seconds
    too_large = f"it is larger than the limit of {max_bytes / 2**20:g} MiB"
    too_slow = f"the download did not finish within {max_seconds:g} seconds"
    headers = {"If-None-Match": etag} if etag else {}
    try:
        with httpx.stream(
            "GET", url, headers=headers, follow_redirects=True, timeout=min(max_seconds, 15)
        ) as response:
            if etag and response.status_code == httpx.codes.NOT_MODIFIED:
                return None
            if response.status_code != httpx.codes.OK:
                raise StoreError(f"its server answered {response.status_code}")
            announced = response.headers.get("Content-Length", "")
            if announced.isdecimal() and int(announced) > max_bytes:
                raise StoreError(too_large)
            with to.open("wb") as file:
                for chunk in response.iter_bytes():
                    if file.tell() + len(chunk) > max_bytes:
                        raise StoreError(too_large)
                    if time.monotonic() > deadline:
                        raise StoreError(too_slow)
                    file.write(chunk)
            return str(response.headers.get("ETag", ""))
    except httpx.TimeoutException:
        raise StoreError("its server did not answer in time") from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
        raise StoreError("PARTOF_DB_URL is not an http or https address") from None
    except httpx.HTTPError:
        raise StoreError("the connection to its server failed") from None


class PublishedCopy:
    """One for all visitors, so that their number and their clicks change nothing about what is fetched."""

    def __init__(
        self,
        url: str,
        *,
        verify: Callable[[Path], None],
        max_bytes: int = MAX_BYTES,
        max_seconds: float = MAX_SECONDS,
    ) -> None:
        self.path: Path | None = None
        """The last good copy."""
        self.problem: str | None = None
        """Why the latest attempt failed, as a clause."""
        self._url, self._verify, self._max_bytes, self._max_seconds = url, verify, max_bytes, max_seconds
        self._folder = Path(tempfile.mkdtemp(prefix="partof-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._etag: str | None = None
        self._tried_at = -float("inf")
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None

    def keep_fresh(self, now: float) -> None:
        """Start a download if one is due. Only a visitor who would otherwise see nothing waits for it."""
        with self._lock:
            if self.path is not None and not self.path.exists():  # A host may clear its disk at any time.
                self.path, self._etag, self._tried_at = None, None, -float("inf")
            pause = RETRY_SECONDS if self.problem else CHECK_SECONDS
            if now - self._tried_at >= pause and not (self._worker and self._worker.is_alive()):
                self._tried_at = now
                self._worker = threading.Thread(target=self._update, daemon=True)
                self._worker.start()
        if self.path is None:
            self.wait()

    def wait(self) -> None:
        """Wait for a download in progress, within its time limit."""
        if self._worker:
            self._worker.join(self._max_seconds + 1)

    def _update(self) -> None:
        try:
            self._fetch()
        except PartofError as error:
            self.problem = str(error)
        except OSError as error:
            self.problem = f"it could not be saved ({error.strerror})"
        else:
            self.problem = None

    def _fetch(self) -> None:
        # Each download gets its own folder, so a visitor's read never meets a half-written file.
        self._folder.mkdir(mode=0o700, exist_ok=True)
        file = Path(tempfile.mkdtemp(dir=self._folder)) / "partof.db"
        previous = self.path
        try:
            etag = download(
                self._url, file, etag=self._etag, max_bytes=self._max_bytes, max_seconds=self._max_seconds
            )
            if etag is not None:
                self._verify(file)
                self.path, self._etag = file, etag
        finally:
            in_use = {copy.parent for copy in (self.path, previous) if copy}
            for folder in set(self._folder.iterdir()) - in_use:
                shutil.rmtree(folder, ignore_errors=True)
