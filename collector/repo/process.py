"""Runs git so that it cannot prompt, hang, fetch by itself or run a repository's own programs."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO

from collector.errors import GitError
from collector.text import shorten

LOCAL_PATIENCE = 300.0
"""Seconds for which a command that only reads the disk may print nothing."""
_UNSHOWN_SECONDS = 0.5
"""A download that ends sooner needs no bar."""

# Inside a hook, git sets these to name the repository and index of the commit under way.
_INHERITED = re.compile(
    r"GIT_(DIR|COMMON_DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX|NAMESPACE|CONFIG|GRAFT_FILE"
    r"|SHALLOW_FILE|QUARANTINE_PATH|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|DEFAULT_\w+"
    r"|\w+_PATHSPECS|TRACE\w*|CURL_VERBOSE)"
)
_ENVIRONMENT = {
    "LC_ALL": "C",  # Failures are told apart by git's English messages.
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # Stops lazy fetches in releases that lack the setting above.
}
_SETTINGS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_RECEIVED = re.compile(rb"Receiving objects: +(\d+)%")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


class NoGit(GitError):
    """The program itself could not be started."""


class Stalled(GitError):
    """Git printed nothing for too long, and was stopped."""


class Failed(GitError):
    """Git ran, and ended in an error."""

    def __init__(self, command: str, place: Path, status: int, errors: str) -> None:
        self.errors = without_credentials(errors)
        lines = [line.strip() for line in re.split(r"[\r\n]", self.errors) if line.strip()]
        complaints = [line for line in lines if line.startswith(("fatal:", "error:", "ssh:"))] or lines[-1:]
        first = complaints[0].removeprefix("fatal:").removeprefix("error:") if complaints else ""
        self.cause = shorten(first, 300).rstrip(".") or f"exit status {status}"
        super().__init__(
            f"git {command} failed in {shorten(str(place), 200)}: {self.cause}. "
            "Check the repository with `git fsck`, or clone it again."
        )


def without_credentials(text: str) -> str:
    """`text` with the user and password taken out of every URL in it."""
    return _CREDENTIALS.sub("", text)


def run_git(
    place: Path,
    arguments: Sequence[str],
    *,
    stdin: bytes = b"",
    variables: Mapping[str, str] | None = None,
    settings: Sequence[tuple[str, str]] = (),
    patience: float | None = None,
    advance: Callable[[float], None] | None = None,
) -> bytes:
    """What git prints when run in `place`. It is stopped after `patience` seconds without any output.

    `advance` is told the share of a download that has arrived.
    """
    patience = patience or LOCAL_PATIENCE
    try:
        process = subprocess.Popen(
            ["git", "-C", str(place), *_SETTINGS, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=_environment(variables or {}, settings),
            start_new_session=True,  # No terminal to prompt on, and its helpers can be stopped with it.
        )
    except OSError as error:
        raise NoGit(
            f"git could not be run ({error.strerror}). "
            "Install git 2.31 or later from https://git-scm.com, and put it on your PATH."
        ) from error
    printed = _converse(process, stdin, patience, advance)
    if printed is None:
        raise Stalled(f"git {arguments[0]} gave no sign of life for {patience:.0f} seconds. Try again.")
    output, errors = printed
    if process.returncode:
        raise Failed(arguments[0], place, process.returncode, errors.decode(errors="replace"))
    return output


def _environment(variables: Mapping[str, str], settings: Sequence[tuple[str, str]]) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if not _INHERITED.fullmatch(name)}
    environment |= {**_ENVIRONMENT, **variables}
    # Ours are numbered after the user's own, so that those stay in force.
    given = environment.get("GIT_CONFIG_COUNT", "")
    for index, (key, value) in enumerate(settings, int(given) if given.isdecimal() else 0):
        environment[f"GIT_CONFIG_KEY_{index}"] = key
        environment[f"GIT_CONFIG_VALUE_{index}"] = value
        environment["GIT_CONFIG_COUNT"] = str(index + 1)
    return environment


def _converse(
    process: subprocess.Popen[bytes], stdin: bytes, patience: float, advance: Callable[[float], None] | None
) -> tuple[bytes, bytes] | None:
    """Like `communicate`, but limits silence and not the whole time: a large clone may take long."""
    output: list[bytes] = []
    errors: list[bytes] = []
    started = last_heard = time.monotonic()

    def feed(pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:  # Git may stop reading; its exit status says why.
            pipe.write(stdin)

    def drain(pipe: IO[bytes], chunks: list[bytes]) -> None:
        nonlocal last_heard
        with pipe:
            while chunk := os.read(pipe.fileno(), 1 << 20):
                chunks.append(chunk)
                last_heard = time.monotonic()

    reader = threading.Thread(target=drain, args=(process.stdout, output), daemon=True)
    threads = [
        reader,
        threading.Thread(target=drain, args=(process.stderr, errors), daemon=True),
        threading.Thread(target=feed, args=(process.stdin,), daemon=True),
    ]
    try:
        for thread in threads:
            thread.start()
        while reader.is_alive():
            if time.monotonic() - last_heard > patience:
                return None
            reader.join(0.1)
            long_enough = time.monotonic() - started > _UNSHOWN_SECONDS
            if advance and long_enough and (shares := _RECEIVED.findall(b"".join(errors))):
                advance(int(shares[-1]) / 100)
        threads[1].join(1)  # A helper that outlives git, such as ssh's master, may keep this pipe open.
        process.wait(patience)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if process.returncode is None:
            _kill(process)
    return b"".join(output), b"".join(errors)


def _kill(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
