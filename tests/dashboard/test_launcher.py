"""`partof` and `partof serve`: what the page opens on, and how its server starts and stops."""

import signal
import socket
import sys
import time
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from collector.cli import cli
from collector.errors import PartofError
from collector.usecases.loading import stored_trackers
from dashboard import launcher
from dashboard.refresher import Refresher, refresh_arguments
from dashboard.settings import Settings
from tests.support.boards import write_db
from tests.support.browser import free_port, running_page
from tests.support.pages import AS_OF, DIFFUSERS, tracker, write_diffusers
from tests.support.standin import serve

WIDGETS = "acme/widgets#1"
REFUSED = (404, {}, {"message": "Not Found"})


@pytest.fixture
def launch(monkeypatch, tmp_path):
    """Runs the real command up to the point where the server would start, and keeps its settings."""

    def launch(*arguments):
        served = []
        monkeypatch.setattr(launcher, "serve", lambda settings, **_: served.append(settings))
        result = CliRunner().invoke(cli, list(arguments), catch_exceptions=False)
        result.settings = served[0] if served else None
        return result

    monkeypatch.setenv("PARTOF_DB", str(tmp_path / "db"))
    return launch


def test_partof_alone_refreshes_and_then_serves(launch, tmp_path):
    with serve(tracker("- [ ] alpha")) as github:
        result = launch(WIDGETS, "--no-code", "--api-url", github.url, "--as-of", "2026-08-23")
    assert [str(ref) for ref, _ in stored_trackers(tmp_path / "db")] == [WIDGETS]
    assert (result.settings.tracker, result.settings.as_of, result.settings.failure) == (WIDGETS, AS_OF, None)


def test_if_github_is_unreachable_and_nothing_is_stored_the_snapshot_is_shown(launch, tmp_path):
    result = launch("--api-url", f"http://127.0.0.1:{free_port()}")
    assert "The page shows the bundled snapshot" in result.stderr
    assert (result.settings.failure.tracker, result.settings.failure.refreshed_at) == (DIFFUSERS, None)
    assert stored_trackers(tmp_path / "db") == []


def test_if_git_fails_the_stored_data_is_shown(launch, tmp_path):
    write_diffusers(tmp_path / "db")
    with serve(tracker("- [ ] a.py", repo="huggingface/diffusers", number=8384)) as github:
        result = launch("--api-url", github.url, "--repo", f"{github.url}/missing.git")
    assert "The page shows the data stored on 2026-08-23" in result.stderr
    assert result.settings.failure.refreshed_at == AS_OF


def test_a_failure_with_nothing_to_show_ends_the_command(launch):
    with serve(tracker(""), fault=lambda *_: REFUSED) as github:
        result = launch(WIDGETS, "--api-url", github.url)
    assert (result.exit_code, result.settings) == (3, None)


def test_serve_opens_on_a_stored_tracker_rather_than_the_snapshot(launch, tmp_path):
    write_db(tmp_path / "db", tracker("- [ ] alpha"))
    write_db(tmp_path / "db", tracker("- [ ] beta", number=2))
    assert launch("serve").settings.tracker == WIDGETS


def test_serve_reads_a_published_database_unless_a_file_is_named(launch, monkeypatch, tmp_path):
    monkeypatch.setenv("PARTOF_DB_URL", "http://127.0.0.1:9/partof.db")
    hosted = launch("serve").settings
    assert (hosted.db_url, hosted.refresh) == ("http://127.0.0.1:9/partof.db", None)
    assert launch("serve", "--db", str(tmp_path / "db")).settings.db_url is None


@pytest.mark.parametrize("command", ["serve", "open"])
def test_a_port_that_is_taken_is_refused_before_any_refresh(launch, command):
    with socket.create_server(("127.0.0.1", 0)) as taken, serve(tracker("")) as github:
        port = taken.getsockname()[1]
        result = launch(command, "--port", str(port), "--api-url", github.url)
    assert (result.exit_code, github.requests) == (2, [])
    assert f"Cannot listen on port {port}" in result.stderr


def test_a_port_that_another_server_has_just_taken_is_not_announced(capsys):
    with serve(tracker(""), fault=lambda *_: (200, {}, "ok")) as other:  # It passes any health check.
        port = httpx.URL(other.url).port
        with pytest.raises(PartofError, match=f"did not start on port {port}"):
            launcher.serve(Settings(), port=port, browser=False, progress=print)
    assert capsys.readouterr().out == ""


def test_without_a_port_a_taken_one_is_passed_over(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(launcher, "USUAL_PORTS", [taken.getsockname()[1], spare := free_port()])
        assert launcher.choose_port(None) == spare


def test_the_button_repeats_the_call_but_lends_no_repository_to_another_tracker(launch, tmp_path):
    write_db(tmp_path / "db", tracker("- [ ] alpha"))
    write_db(tmp_path / "db", tracker("- [ ] beta", number=2))
    settings = launch("serve", WIDGETS, "--repo", "clone", "--ref", "v1", "--no-history").settings
    shared = [f"--db={tmp_path / 'db'}", "--no-history", "--api-url=http://127.0.0.1:9"]
    own = ["--repo=clone", "--ref=v1"]
    assert refresh_arguments(settings, settings.refresh, WIDGETS) == [*shared, *own, "--", WIDGETS]
    assert refresh_arguments(settings, settings.refresh, "acme/widgets#2") == [
        *shared,
        "--",
        "acme/widgets#2",
    ]
    assert settings.refresh.folder == str(Path.cwd())


def test_the_button_runs_one_refresh_at_a_time_and_keeps_its_error(tmp_path):
    refresher, call = Refresher(None), {"folder": str(tmp_path), "tracker": WIDGETS, "refreshed_at": None}
    worker = refresher.start(["missing.toml"], **call)
    assert refresher.start(["missing.toml"], **call) is None
    worker.join()
    assert refresher.tracker is None
    assert refresher.failures[WIDGETS].message.startswith(
        "'missing.toml' is neither an issue nor a definition"
    )


@pytest.mark.parametrize(
    ("environ", "platform", "expected"),
    [
        ({"DISPLAY": ":0"}, "linux", True),
        ({}, "linux", False),
        ({}, "darwin", True),
        ({"SSH_CONNECTION": "x"}, "darwin", False),
        ({"SSH_CONNECTION": "x", "BROWSER": "helper"}, "linux", True),
        ({"CI": "true"}, "win32", False),
    ],
    ids=["desktop", "headless", "mac", "ssh", "remote-editor", "ci"],
)
def test_a_browser_opens_only_in_front_of_the_user(environ, platform, expected):
    assert launcher.has_desktop(environ, platform) is expected


def is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and its whole loopback range")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_the_server_is_local_and_ends_with_the_command(name):
    # A test run in the background inherits an ignored SIGINT, and would hand that on.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with running_page("serve", env={"STREAMLIT_SERVER_ADDRESS": "127.0.0.2"}) as page:
            assert httpx.get(f"http://127.0.0.1:{page.port}").status_code == 200
            socket.create_server(("127.0.0.2", page.port)).close()  # It would be taken by a wider binding.
            page.process.send_signal(getattr(signal, name))
            assert page.process.wait(30) == (-9 if name == "SIGKILL" else 0)
            deadline = time.monotonic() + (30 if name == "SIGKILL" else 0)
            while not is_free(page.port) and time.monotonic() < deadline:
                time.sleep(0.05)
            assert is_free(page.port)
            assert "Traceback" not in page.messages()
    finally:
        signal.signal(signal.SIGINT, before)
