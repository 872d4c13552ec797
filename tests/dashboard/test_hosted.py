"""A hosted page, reading a database that a server on loopback publishes."""

import gzip
import shutil
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from collector.errors import InputError
from dashboard.hosted import CHECK_SECONDS, RETRY_SECONDS, PublishedCopy
from dashboard.settings import read_settings
from dashboard.source import verify
from tests.support.boards import write_db
from tests.support.pages import said, tracker


class _Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        etag = f'"{hash(site.content)}"'
        status = 304 if site.status == 200 and self.headers.get("If-None-Match") == etag else site.status
        site.answers.append(status)
        self.send_response(status)
        for name, value in {"ETag": etag, **site.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):  # The page hangs up on what is too large or too slow.
            while site.trickle:
                self.wfile.write(b"x")
                time.sleep(0.02)
            self.wfile.write(site.content if status == 200 else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def site(diffusers_db):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Publisher) as server:
        vars(server).update(
            content=diffusers_db.read_bytes(), status=200, headers={}, trickle=False, answers=[]
        )
        server.url = f"http://127.0.0.1:{server.server_port}/partof.db?token=secret"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetched(copy, now):
    copy.keep_fresh(now)
    copy.wait()
    return copy.path.read_bytes() if copy.path else None


def test_the_copy_is_fetched_on_a_timer_and_only_if_it_changed(site, tmp_path):
    copy, first = PublishedCopy(site.url, verify=verify), site.content
    assert fetched(copy, 0) == fetched(copy, CHECK_SECONDS - 1) == fetched(copy, CHECK_SECONDS) == first
    assert site.answers == [200, 304]
    write_db(tmp_path / "db", tracker("- [ ] alpha"))
    site.content = (tmp_path / "db").read_bytes()
    assert fetched(copy, 2 * CHECK_SECONDS) == site.content


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        ({"status": 404}, "answered 404"),
        ({"content": b"<html>Sign in</html>" * 100}, "not a database"),
        ({"content": b""}, "holds no tracker"),
        ({"content": b"half", "headers": {"Content-Length": "100"}}, "connection"),
        ({"content": b"", "headers": {"Content-Length": str(2**40)}}, "larger than the limit"),
        ({"content": bytes(2**21)}, "larger than the limit"),
        ({"content": gzip.compress(bytes(2**21)), "headers": {"Content-Encoding": "gzip"}}, "larger than"),
    ],
    ids=["missing", "html", "empty", "cut-short", "announced-huge", "huge", "inflates"],
)
def test_a_bad_download_keeps_the_last_good_copy_and_the_next_one_recovers(site, fault, problem):
    copy = PublishedCopy(site.url, verify=verify, max_bytes=2**20)
    good = fetched(copy, 0)
    vars(site).update(fault)
    assert fetched(copy, CHECK_SECONDS) == good is not None
    assert problem in copy.problem
    assert len(list(copy.path.parent.parent.iterdir())) == 1, "the failed download is removed"
    vars(site).update(content=good, status=200, headers={}, trickle=False)
    assert fetched(copy, CHECK_SECONDS + RETRY_SECONDS) == good
    assert copy.problem is None


def test_a_download_that_trickles_is_given_up(site):
    site.trickle = True
    copy = PublishedCopy(site.url, verify=verify, max_seconds=0.2)
    copy.keep_fresh(0)
    for _ in range(30):  # One wait is as short as the limit, which a busy machine can overrun.
        copy.wait()
    assert copy.path is None
    assert copy.problem in (
        "the download did not finish within 0.2 seconds",
        "its server did not answer in time",
    )


def test_a_copy_that_vanishes_is_fetched_again(site):
    copy = PublishedCopy(site.url, verify=verify)
    fetched(copy, 0)
    shutil.rmtree(copy.path.parent.parent)
    assert fetched(copy, 1) == site.content


def test_only_a_web_address_is_read(diffusers_db):
    copy = PublishedCopy(diffusers_db.as_uri(), verify=verify)
    assert fetched(copy, 0) is None
    assert "not an http or https address" in copy.problem


def test_a_visitor_can_trigger_nothing(draw, site):
    app = draw(secrets={"PARTOF_DB_URL": site.url})
    assert "12 of 25" in app.header[0].value
    for view in ("find", "triage", "item", "trackers"):
        assert {button.key for button in app.switch_page(f"views/{view}.py").run().button} <= {"more"}
    draw(secrets={"PARTOF_DB_URL": site.url}, refresh="1")
    assert site.answers == [200]


@pytest.mark.parametrize(
    ("hours_ago", "interval", "warned"), [(11, "", False), (13, "", True), (13, "24", False), (3, "1", True)]
)
def test_two_missed_refreshes_bring_a_warning(draw, site, tmp_path, monkeypatch, hours_ago, interval, warned):
    read_at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - hours_ago * 3600))
    write_db(tmp_path / "db", tracker("- [ ] alpha", as_of=read_at))
    site.content = (tmp_path / "db").read_bytes()
    monkeypatch.setenv("PARTOF_DB_URL", site.url)
    monkeypatch.setenv("PARTOF_REFRESH_HOURS", interval)
    page = said(draw())
    assert f"Refreshed {hours_ago} hours ago" in page
    assert ("two scheduled refreshes have been missed" in page) is warned


def test_without_a_good_copy_the_page_says_why_and_keeps_the_address_to_itself(draw, site, monkeypatch):
    site.status = 404
    monkeypatch.setenv("PARTOF_DB_URL", site.url)
    page = said(draw())
    assert "its server answered 404" in page
    assert "secret" not in page
    assert "snapshot" not in page


@pytest.mark.parametrize("hours", ["six", "0", "-1", "nan", "inf"])
def test_a_wrong_interval_is_named(hours):
    with pytest.raises(InputError, match="PARTOF_REFRESH_HOURS"):
        read_settings({"PARTOF_REFRESH_HOURS": hours}, {})


def test_a_variable_outranks_a_secret():
    secrets = {"PARTOF_DB_URL": "http://127.0.0.1:9/secret", "PARTOF_REFRESH_HOURS": 12}
    settings = read_settings({"PARTOF_DB_URL": "http://127.0.0.1:9/variable"}, secrets)
    assert (settings.db_url, settings.refresh_hours) == ("http://127.0.0.1:9/variable", 12)
