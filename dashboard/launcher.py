"""Starts the page's server on localhost, announces it, and never leaves it behind."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import webbrowser
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from collector.errors import InputError, PartofError
from collector.progress import Progress
from dashboard.settings import Settings

APP = Path(__file__).with_name("app.py")
HOST = "127.0.0.1"
USUAL_PORTS = range(8501, 8521)
START_SECONDS = 90
STOP_SECONDS = 5
_PR_SET_PDEATHSIG = 1

# Flags outrank every configuration file and variable of the user's. The theme is in .streamlit/ beside
# app.py, where a hosted page finds it too.
_OPTIONS = {
    "runner.postScriptGC": "false",  # A full collection after each tick of the timer keeps an idle page busy.
    "server.address": HOST,
    "server.allowedHosts": ("localhost", HOST),  # A site that points its own name at loopback is refused.
    "server.baseUrlPath": "",
    "server.enableCORS": "true",
    "server.headless": "true",
    "server.showEmailPrompt": "false",
    "server.fileWatcherType": "none",
    "browser.gatherUsageStats": "false",
    "client.toolbarMode": "viewer",
    "logger.hideWelcomeMessage": "false",
    "logger.level": "warning",
}


def choose_port(wanted: int | None) -> int:
    """The port asked for, or else a free one, Streamlit's usual by preference."""
    if wanted is not None:
        try:
            return _probe(wanted)
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {wanted}: {error.strerror}. "
                "Choose another with --port, or leave --port out to use a free one."
            ) from None
    for port in (*USUAL_PORTS, 0):
        try:
            return _probe(port)
        except OSError:
            continue
    raise PartofError(f"Cannot listen on {HOST}. Check that this machine allows local connections.")


def _probe(port: int) -> int:
    with socket.create_server((HOST, port)) as listener:
        return int(listener.getsockname()[1])


def server_command(port: int) -> list[str]:
    """`-P` keeps the working folder off `sys.path`, where a stray `dashboard.py` would be run."""
    flags = [
        f"--{name}={value}"
        for name, values in {**_OPTIONS, "server.port": str(port)}.items()
        for value in ((values,) if isinstance(values, str) else values)
    ]
    return [sys.executable, "-P", "-m", "streamlit", "run", str(APP), *flags]


def has_desktop(environ: Mapping[str, str], platform: str) -> bool:
    """Whether a browser would open in front of the user, rather than on a server or inside the terminal."""
    if environ.get("CI"):
        return False
    if environ.get("BROWSER"):
        return True
    if environ.get("SSH_CONNECTION"):
        return False
    return platform in ("darwin", "win32") or bool(environ.get("DISPLAY") or environ.get("WAYLAND_DISPLAY"))


def serve(
    settings: Settings,
    *,
    port: int,
    browser: bool,
    progress: Progress,
    behind: Callable[[], object] | None = None,
) -> None:
    """Run the page until Ctrl-C or a termination signal. Its address goes to standard output.

    `behind` is the rest of a refresh, which is done once the page is open.
    """
    with (
        suppress(KeyboardInterrupt),
        _signals_interrupting(),
        TemporaryFile("a+b") as output,  # A pipe would break under the server if this process were killed.
        _server(settings, port, output) as server,
    ):
        wait_until_ready(server, output, port)
        url = f"http://localhost:{port}"
        print(url, flush=True)
        progress("The page is running at that address. Press Ctrl-C to stop it.")
        if browser and has_desktop(os.environ, sys.platform):
            # Some browsers return only when their window is closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        if behind:
            try:
                behind()
                progress("The burn-down is on the page.")
            except PartofError as error:
                progress(f"The page has no burn-down, because the history could not be read. {error}")
        while server.poll() is None:
            time.sleep(0.2)  # On Windows, Ctrl-C does not end a `wait`.
        if server.returncode != 0:
            raise PartofError(f"The page's server stopped with status {server.returncode}. Start it again.")


def wait_until_ready(server: subprocess.Popen[bytes], output: IO[bytes], port: int) -> None:
    """The server prints its address once it holds the port. An answer there could be another program's."""
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        output.seek(0)
        if b"URL: " in output.read():
            return
        time.sleep(0.05)
    raise PartofError(
        f"The page's server did not start on port {port}. "
        "Its own message, if any, is above; another --port may help."
    )


@contextmanager
def _signals_interrupting() -> Iterator[None]:
    """Make a termination signal act as Ctrl-C does."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # A signal that was ignored stays so: that is how nohup asks a program to outlive its terminal.
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, signal.default_int_handler) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _server(settings: Settings, port: int, output: IO[bytes]) -> Iterator[subprocess.Popen[bytes]]:
    server = subprocess.Popen(
        server_command(port),
        cwd=APP.parent,  # The .streamlit/ of the user's folder belongs to some other app.
        env={**os.environ, **settings.as_environment()},
        stdin=subprocess.DEVNULL,
        stdout=output,  # Only greetings; its errors go to standard error.
        preexec_fn=_end_with_parent if sys.platform == "linux" else None,
    )
    try:
        yield server
    finally:
        server.terminate()
        try:
            server.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def _end_with_parent() -> None:
    """Have Linux stop the server even if the launcher is killed outright."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))
