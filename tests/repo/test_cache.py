"""The cached clone: what it downloads, how it heals, and where the token goes."""

import base64
import contextlib
import copy
import gzip
import os
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock

from collector.errors import GitError, InputError
from collector.records.definition import Definition
from collector.repo import cache, open_local, process, remote
from tests.support.needs import posix_only
from tests.support.repos import Repo, fingerprint
from tests.support.surveys import Surveyor, pull_of, script

TOKEN = "not-a-real-token"


class GitHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body
        login = base64.b64decode(self.headers.get("Authorization", " ").split(" ")[1]).decode()
        server.logins.append(login)
        server.fetches += b"command=fetch" in body
        if server.redirect:
            return self.reply(301, {"Location": server.redirect + "/info/refs?service=git-upload-pack"})
        if server.faults and (status := server.faults.pop(0)):
            return self.reply(status, {})
        if server.private and not login.endswith(f":{TOKEN}"):
            return self.reply(401, {"WWW-Authenticate": "Basic"})
        advertise = ["--advertise-refs"] * (self.command == "GET")
        command = ["git", "upload-pack", "--stateless-rpc", *advertise, server.repo.path]
        environment = {**os.environ, "GIT_PROTOCOL": "version=2"}
        output = subprocess.run(command, input=body, capture_output=True, env=environment).stdout
        kind = "advertisement" if advertise else "result"
        return self.reply(200, {"Content-Type": f"application/x-git-upload-pack-{kind}"}, output)

    do_POST = do_GET

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve(repo, *, private=False, redirect=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), GitHandler) as server:
        server.repo, server.private, server.redirect = repo, private, redirect
        server.logins, server.faults, server.fetches = [], [], 0
        server.url = f"http://127.0.0.1:{server.server_port}/acme/widgets.git"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("widgets"))
    repo.commit(
        {**{f"src/{name}.py": script(name) for name in "abcdef"}, "large.txt": "text"}, on="2024-05-01"
    )
    repo.commit({"src/a.py": script("a", "new()")}, "Fix a (#5)", on="2024-07-01")
    return repo


@pytest.fixture
def repo(built, tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "RETRY_PAUSE", 0)
    return built.copy(tmp_path / "widgets")


@pytest.fixture
def survey(repo, tmp_path):
    return Surveyor(repo.url, tmp_path / "cache")


def clone_of(survey):
    (clone,) = survey.cache_dir.glob("clones/*/*.git")
    return clone


def test_blobs_come_in_batches_and_only_those_of_checked_files(repo, survey):
    with serve(repo) as server:
        survey.url = server.url
        survey()
        assert server.fetches == 3  # The commits, the files today, and their earlier versions.
        survey()
        assert server.fetches == 3
    assert not open_local(clone_of(survey)).held([repo.git("rev-parse", "HEAD:large.txt")])


def test_without_a_check_one_commit_and_no_blob_is_downloaded(repo, survey):
    code = survey(definition=Definition(), body="- [ ] a.py")
    assert (len(code.paths), code.check, code.files) == (7, None, ())
    assert not open_local(clone_of(survey)).held(repo.git("rev-parse", "HEAD~", "HEAD:src/a.py").split())
    assert survey() == Surveyor("", None)(repo=repo.path)


def test_a_remote_is_read_at_a_branch_a_tag_or_a_commit(repo, survey):
    first, head = repo.git("rev-parse", "main~", "main").split()
    side = repo.pull(9, {"src/z.py": ""})
    repo.git("branch", "side", side)
    repo.git("tag", "-a", "-m", "Release", "v1.0", first)
    expected = {"side": side, "v1.0": first, first: first, side[:9]: side, "main~1": first, None: head}
    for ref, commit in expected.items():
        assert survey(ref=ref, history=False).commit == commit
    for ref in ("nope", "abcdef12", "f" * 40, "main:refs/heads/x", "--upload-pack=x"):
        with pytest.raises(InputError, match=r"no branch, tag or commit|not a revision"):
            survey(ref=ref)


def damage_packs(clone, change):
    for pack in clone.glob("objects/pack/*.pack"):
        data = pack.read_bytes()
        pack.chmod(0o600)
        pack.write_bytes(change(data))


DAMAGE = {
    "no HEAD": lambda clone: (clone / "HEAD").unlink(),
    "no objects": lambda clone: (clone / "objects/pack").rename(clone / "lost"),
    "bad config": lambda clone: (clone / "config").write_text("[[["),
    "bad ref": lambda clone: (clone / "refs/partof/default").write_text("f" * 40),
    "cut packs": lambda clone: damage_packs(clone, lambda data: data[:40]),
    "scrambled packs": lambda clone: damage_packs(
        clone, lambda data: data[:20] + bytes(len(data) - 40) + data[-20:]
    ),
    "half made": lambda clone: (clone.rename(clone.with_name("scratch-1")) / "HEAD").unlink(),
    "a file": lambda clone: (clone.rename(clone.with_name("lost")), clone.write_text("")),
}


@pytest.fixture(scope="module")
def behind(built, tmp_path_factory):
    """A survey whose clone is one commit behind, and what a survey of that commit should find."""
    folder = tmp_path_factory.mktemp("behind")
    repo = built.copy(folder / "widgets")
    survey = Surveyor(repo.url, folder / "cache")
    survey()
    repo.commit({"src/b.py": script("b", "new()")})
    return survey, Surveyor("", None)(repo=repo.path)


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_broken_clone_heals(behind, tmp_path, damage):
    survey, expected = copy.deepcopy(behind)
    survey.cache_dir = shutil.copytree(survey.cache_dir, tmp_path / "cache")
    damage(clone_of(survey))
    assert survey() == expected
    assert open_local(clone_of(survey)).find("HEAD") == survey.code.commit
    assert not list(survey.cache_dir.glob("clones/*/scratch-*"))


def test_locks_left_by_a_killed_run_cost_no_new_clone(repo, survey):
    survey()
    for name in ("refs/partof/default.lock", "packed-refs.lock", "shallow.lock", "objects/pack/tmp_pack_x"):
        (clone_of(survey) / name).touch()
    head = repo.commit({"src/b.py": ""})
    survey.messages.clear()
    assert survey().commit == head
    assert survey.messages == [f"Fetching {repo.url}"]


def test_read_only_leftovers_are_removed_where_the_system_refuses_to_delete_them(survey, monkeypatch):
    def unlink_as_on_windows(path, *, dir_fd=None, unlink=os.unlink):
        if not os.stat(path, dir_fd=dir_fd).st_mode & 0o200:
            raise PermissionError(13, "Access is denied")
        unlink(path, dir_fd=dir_fd)

    survey()
    clone = clone_of(survey)
    leftovers = [clone / "objects/pack/tmp_pack_x", shutil.copytree(clone, clone.with_name("scratch-1"))]
    leftovers[0].touch(0o444)
    monkeypatch.setattr(os, "unlink", unlink_as_on_windows)
    survey()
    assert [leftover for leftover in leftovers if leftover.exists()] == []


@pytest.mark.parametrize(("theirs", "default"), [("sha1", "sha256"), ("sha256", "sha1")])
def test_the_clone_takes_the_servers_hash_whatever_the_users_default(theirs, default, tmp_path, monkeypatch):
    repo = Repo(tmp_path / "widgets", f"--object-format={theirs}")
    head = repo.commit({"src/a.py": script("a")})
    (tmp_path / "config").write_text(
        f"[init]\ndefaultObjectFormat = {default}\ndefaultRefFormat = reftable\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    code = Surveyor(repo.url, tmp_path / "cache")()
    assert (code.commit, code.files[0].finding.verdict) == (head, "old")


def test_a_slow_download_reports_how_far_it_has_come(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "_UNSHOWN_SECONDS", 0)
    shares = []
    alias = "alias.slow=!printf 'Receiving objects:  40%% (2/5)\\r' >&2; sleep 0.25"
    process.run_git(tmp_path, ["-c", alias, "slow"], advance=shares.append)
    assert set(shares) == {0.4}


def test_many_refreshes_do_not_pile_up_packs(repo, survey, monkeypatch):
    monkeypatch.setattr(remote, "_MAX_PACKS", 3)
    survey()
    repo.commit({"src/b.py": ""})
    expected = survey()
    assert len(list(clone_of(survey).glob("objects/pack/*.pack"))) == 1
    again = Surveyor(repo.url, survey.cache_dir)
    assert (again(), again.messages) == (expected, [f"Fetching {repo.url}"])


def test_the_clone_outlives_a_network_that_is_down(repo, survey):
    with serve(repo) as server:
        survey.url = server.url
        survey()
    before = fingerprint(clone_of(survey))
    with pytest.raises(GitError, match=r"Could not fetch http://127.0.0.1.*Check the connection"):
        survey()
    assert fingerprint(clone_of(survey)) == before


def test_server_errors_are_retried_a_bounded_number_of_times(repo, survey, caplog):
    with serve(repo) as server:
        survey.url, server.faults = server.url, [503] * 10
        with pytest.raises(GitError, match="503"):
            survey()
        assert len(server.logins) == 3
        server.faults = [502, None, 500]
        assert survey().commit == repo.git("rev-parse", "HEAD")
    assert ("The download broke off; trying again" in survey.messages, caplog.text) == (True, "")


def test_a_server_that_never_answers_is_given_up(survey, monkeypatch):
    monkeypatch.setattr(remote, "NETWORK_PATIENCE", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        survey.url = f"http://127.0.0.1:{silent.getsockname()[1]}/acme/widgets.git"
        with pytest.raises(GitError, match="sent nothing"):
            survey()


def test_a_failure_while_fetching_heads_leaves_them_without_a_verdict(repo, survey):
    head = repo.pull(7, {"src/b.py": ""})
    pulls = [pull_of(7, ["src/b.py"], head_sha=head)]
    with serve(repo) as server:
        survey.url = server.url
        survey()
        server.faults = [None, None, 403]
        assert survey(pulls=pulls).heads == ()
        assert len(survey(pulls=pulls).heads) == 1


def test_two_refreshes_at_once_share_the_clone(repo, survey):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: Surveyor(repo.url, survey.cache_dir)(), range(2))
    assert first == second == Surveyor("", None)(repo=repo.path)


def test_the_wait_for_another_refresh_is_announced_and_bounded(survey, monkeypatch):
    survey()
    monkeypatch.setattr(cache, "LOCK_PATIENCE", 0.1)
    lock = FileLock(clone_of(survey).with_name("lock"))
    with lock, ThreadPoolExecutor() as pool, pytest.raises(GitError, match="Another refresh"):
        pool.submit(survey).result()
    assert survey.messages[-1].startswith("Waiting")


@posix_only
def test_a_full_disk_is_named_and_costs_no_clone(survey, tmp_path, monkeypatch):
    survey()
    before = fingerprint(clone_of(survey))
    (tmp_path / "git").write_text(
        "#!/bin/sh\necho 'fatal: write error: No space left on device' >&2; exit 128\n"
    )
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitError, match=r"No space left.*Make room"):
        survey()
    assert fingerprint(clone_of(survey)) == before


def test_a_cache_that_cannot_be_written_is_named(survey):
    survey.cache_dir.write_text("")
    with pytest.raises(GitError, match="PARTOF_CACHE"):
        survey()


def test_the_token_opens_a_private_repository_and_is_kept_nowhere(repo, survey, tmp_path, monkeypatch):
    (tmp_path / "config").write_text(
        f"[credential]\nhelper = store --file {tmp_path.as_posix()}/credentials\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    with serve(repo, private=True) as server:
        survey.url = server.url
        with pytest.raises(GitError, match="needs a token"):
            survey()
        assert len(survey(token=TOKEN).files) == 6
    assert not any(TOKEN.encode() in file.read_bytes() for file in fingerprint(tmp_path))
    assert TOKEN not in repr((survey.messages, survey.code))


def test_the_token_goes_to_no_other_address(repo, survey):
    with serve(repo, private=True) as other, serve(repo, redirect=other.url) as own:
        survey.url = own.url
        for given in (None, other.url):
            with pytest.raises(GitError, match="needs a token"):
                survey(token=TOKEN, repo=given)
    assert set(other.logins) == {""}


def test_a_password_in_an_address_is_neither_shown_nor_stored(repo, survey):
    with serve(repo, private=True) as server:
        address = server.url.replace("://", f"://user:{TOKEN}@")
        survey(repo=address)
    with pytest.raises(GitError) as failure:
        survey(repo=address)
    assert TOKEN not in f"{failure.value} {survey.messages}"
    assert not any(
        TOKEN.encode() in bytes(file) + file.read_bytes() for file in fingerprint(survey.cache_dir)
    )


def test_the_users_own_git_settings_stay_in_force(repo, survey, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{repo.url}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "http://127.0.0.1:9/widgets.git")
    survey.url = "http://127.0.0.1:9/widgets.git"
    assert len(survey(token=TOKEN).files) == 6


@pytest.mark.parametrize(
    "url", ["ext::true", "--upload-pack=true", "ssh://-oX=y/a", "http://127.0.0.1:9/a\nb", "fd::3"]
)
def test_an_address_that_could_be_a_command_is_refused(survey, url):
    with pytest.raises(InputError):
        survey(repo=url)
    survey.url = url
    with pytest.raises(InputError, match="not a git address"):
        survey()
    assert not survey.cache_dir.exists()
