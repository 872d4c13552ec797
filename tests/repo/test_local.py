"""A repository on disk is read as it is, whatever it holds and whatever the environment says."""

import os

import pytest

from collector.errors import GitError, InputError
from collector.repo import open_local, path_in_repo, process, read_file
from tests.support.needs import posix_only
from tests.support.repos import Repo, fingerprint
from tests.support.surveys import Surveyor, pull_of, script


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("widgets"))
    repo.commit({"src/a.py": script("a"), "src/b.py": script("b")}, on="2024-05-01")
    repo.commit({"src/a.py": script("a", "new()")}, "Fix a (#5)", on="2024-07-01")
    repo.commit({"README": "text"})
    return repo


@pytest.fixture
def repo(built, tmp_path):
    return built.copy(tmp_path / "widgets")


@pytest.fixture
def survey(tmp_path):
    return Surveyor("http://127.0.0.1:9/unused.git", tmp_path / "cache")


def test_a_file_is_read_at_any_revision(repo):
    assert read_file(repo.path, "main~2", "./src/a.py") == script("a").encode()
    assert read_file(repo.path / "src", "main", "src/a.py") == script("a", "new()").encode()


@pytest.mark.parametrize(
    "path", ["src", "missing.py", "../a.py", "/etc/hostname", "src/*.py", ":/", "", "a\0"]
)
def test_only_a_file_of_the_commit_can_be_read(repo, path):
    with pytest.raises(InputError, match="There is no file"):
        read_file(repo.path, "main", path)


@pytest.mark.parametrize(
    "revision", ["nope", "--output=x", "main\nmain", "", "^main", "main:src", "\0", "a..b"]
)
def test_a_bad_revision_is_the_callers_mistake(repo, revision):
    with pytest.raises(InputError, match=r"no commit|not a revision"):
        read_file(repo.path, revision, "src/a.py")


def test_a_folder_that_is_no_repository_is_the_callers_mistake(tmp_path):
    with pytest.raises(InputError, match="not in a git repository"):
        open_local(tmp_path)
    with pytest.raises(InputError, match="no folder"):
        open_local(tmp_path / "missing")
    with pytest.raises(InputError, match="no commit at HEAD"):
        open_local(Repo(tmp_path / "empty").path).resolve(None)


def test_a_file_on_disk_has_a_path_from_the_root(repo, tmp_path):
    assert path_in_repo(repo.path / "src", repo.path / "src/../src/a.py") == "src/a.py"
    with pytest.raises(InputError, match="not in the working tree"):
        path_in_repo(repo.path, tmp_path / "a.py")


def test_a_hooks_environment_does_not_redirect_git(repo, tmp_path, monkeypatch):
    other = Repo(tmp_path / "other")
    other.commit({"other.py": ""})
    monkeypatch.setenv("GIT_DIR", str(other.path / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other.path / ".git/index"))
    monkeypatch.setenv("GIT_WORK_TREE", str(other.path))
    assert open_local(repo.path).work_files().names == ["README", "src/a.py", "src/b.py"]


def test_none_of_the_repositorys_programs_run_and_nothing_changes(repo, survey, tmp_path):
    repo.commit(
        {".gitattributes": "* filter=x diff=x\n", "src/b.py": None, "src/c.py": script("b", "old() ")}
    )
    repo.pull(7, {"src/c.py": script("b", "new()")})
    trap = tmp_path / "hooks/reference-transaction"
    trap.parent.mkdir()
    trap.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    trap.chmod(0o755)
    repo.git("config", "core.hooksPath", str(trap.parent))
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.clean"):
        repo.git("config", key, str(trap))
    before = fingerprint(repo.path)
    code = survey(repo=repo.path, pulls=[pull_of(7, ["src/c.py"])])
    assert "src/c.py" in open_local(repo.path).work_files().names
    assert (len(code.heads), code.moves) == (1, (("src/b.py", "src/c.py"),))
    assert not (tmp_path / "ran").exists()
    assert fingerprint(repo.path) == before


def test_a_bare_clone_and_a_linked_working_tree_read_like_the_checkout(repo, survey, tmp_path):
    repo.git("clone", "--bare", ".", str(tmp_path / "bare"))
    repo.git("worktree", "add", "--detach", str(tmp_path / "linked"))
    expected = survey(repo=repo.path)
    for name in ("bare", "linked"):
        assert Surveyor("", None)(repo=tmp_path / name) == expected


@pytest.mark.parametrize(
    ("option", "kind"),
    [("--depth=1", "shallow"), ("--filter=blob:none", "partial"), ("--filter=tree:0", "partial")],
)
def test_a_clone_without_the_past_gives_a_shorter_history_and_is_not_filled_in(
    repo, survey, tmp_path, option, kind
):
    clone = tmp_path / "clone"
    repo.git("clone", option, repo.url, str(clone))
    before = fingerprint(clone)
    code = survey(repo=clone)
    assert [file.finding.verdict for file in code.files] == ["fixed", "old"]
    assert (len(code.history), code.changes) == (1, ())
    assert any(f"{kind} clone" in message for message in survey.messages)
    assert fingerprint(clone) == before
    assert survey(repo=repo.path) == Surveyor("", None)(repo=repo.path)


def test_a_missing_tree_is_called_damage_only_where_the_clone_should_have_it(repo, tmp_path):
    repo.git("clone", "--filter=tree:0", repo.url, str(tmp_path / "treeless"))
    with pytest.raises(GitError, match="partial clone that lacks that commit's folders"):
        read_file(tmp_path / "treeless", "main~2", "src/a.py")
    tree = repo.git("rev-parse", "main~2:src")
    (repo.path / ".git/objects" / tree[:2] / tree[2:]).rename(tmp_path / "lost")
    with pytest.raises(GitError, match="git fsck"):
        read_file(repo.path, "main~2", "src/a.py")


def test_a_bare_repository_that_git_is_set_to_refuse_is_not_called_damaged(repo, tmp_path, monkeypatch):
    repo.git("clone", "--bare", ".", str(tmp_path / "bare"))
    (tmp_path / "config").write_text("[safe]\nbareRepository = explicit\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    with pytest.raises(GitError, match="file:// address"):
        open_local(tmp_path / "bare")
    assert len(Surveyor((tmp_path / "bare").as_uri(), tmp_path / "cache")().files) == 2


def test_a_partial_clone_without_any_content_is_refused(repo, survey, tmp_path):
    repo.git("clone", "--bare", "--filter=blob:none", repo.url, str(tmp_path / "clone"))
    with pytest.raises(InputError, match="holds none of the files"):
        survey(repo=tmp_path / "clone")
    with pytest.raises(InputError, match="partial clone that lacks"):
        read_file(tmp_path / "clone", "main", "src/a.py")


def test_missing_git_is_named_with_its_remedy(repo, survey, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    for place in (repo.path, None):
        with pytest.raises(GitError, match="Install git"):
            survey(repo=place)


@posix_only
def test_a_git_that_hangs_is_stopped(repo, monkeypatch, tmp_path):
    (tmp_path / "git").write_text("#!/bin/sh\nsleep 60\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(process, "LOCAL_PATIENCE", 0.2)
    with pytest.raises(GitError, match="no sign of life"):
        open_local(repo.path)
