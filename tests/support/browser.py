"""A real Chromium and a real `partof` server, for tests of the page."""

import os
import queue
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from tests.support.needs import lacking

PARTOF = (sys.executable, "-P", "-m", "collector")
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]
_PATIENCE_MS = 60_000
_ELSEWHERE = re.compile(r"^https?://(?!localhost[:/])")


@contextmanager
def chromium(*flags):
    """PARTOF_CHROMIUM, else the one on PATH, else Playwright's own. With none, the test is skipped."""
    try:
        from playwright.sync_api import Error, expect, sync_playwright
    except ImportError:
        lacking("Playwright is not installed")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        on_path = next(filter(None, map(shutil.which, _NAMES)), None)
        path = os.environ.get("PARTOF_CHROMIUM") or on_path or playwright.chromium.executable_path
        if not Path(path).exists():
            lacking("no Chromium: put one on PATH, set PARTOF_CHROMIUM, or run `playwright install chromium`")
        try:
            browser = playwright.chromium.launch(executable_path=path, args=[*_QUIET, *flags])
        except Error as error:
            lacking(f"{path} does not start: {error.message.splitlines()[0]}")
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def visit(browser, url, *, width=1280, height=800, dark=False, touch=False, script=""):
    """A fresh tab on `url`, fully drawn. Requests for other hosts fail, and are listed in `.outside`.

    `script` runs before the page's own, on every load.
    """
    context = browser.new_context(
        viewport={"width": width, "height": height},
        color_scheme="dark" if dark else "light",
        has_touch=touch,
        reduced_motion="reduce",
        permissions=["clipboard-read", "clipboard-write"],
    )
    try:
        context.set_default_timeout(_PATIENCE_MS)
        context.add_init_script(script)
        page = context.new_page()
        page.outside = []
        page.on("request", lambda request: _ELSEWHERE.match(request.url) and page.outside.append(request.url))
        page.goto(url)
        settle(page)
        yield page
    finally:
        context.close()


def settle(page):
    """Wait until the script has run and every element has loaded."""
    page.wait_for_function(
        """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
            && document.querySelector('h1, [data-testid=stAlert]')
            && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]')""",
        polling=50,
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running_page(*arguments, command=PARTOF, env=None, cwd=None):
    """`partof ARGUMENTS` on a free port, once it is ready. Gives .url, .port, .process and .messages()."""
    port = free_port()
    with (
        tempfile.TemporaryDirectory() as folder,
        (log := Path(folder, "stderr")).open("wb") as stderr,
        subprocess.Popen(
            [*command, *map(str, arguments), "--no-browser", "--port", str(port)],
            env={**os.environ, **(env or {})},
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        ) as process,
    ):
        try:
            lines = queue.Queue()
            threading.Thread(target=lambda: lines.put(process.stdout.readline()), daemon=True).start()
            url = lines.get(timeout=180).strip()
            assert url == f"http://localhost:{port}", log.read_text(errors="replace")
            yield SimpleNamespace(
                url=url, port=port, process=process, messages=lambda: log.read_text(errors="replace")
            )
        finally:
            process.terminate()
