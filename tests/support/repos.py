"""Builds small git repositories.

repo = Repo(tmp_path / "widgets")
first = repo.commit({"a.py": "old()\\n"}, "Add a", on="2024-01-01")
repo.commit({"a.py": None, "src/a.py": "old()\\n"}, "Move a (#7)")  # a day later
repo.pull(8, {"src/a.py": "new()\\n"})  # refs/pull/8/head

`repo.path` is a checkout of `main`, and `repo.url` serves partial clones of it.
"""

import copy
import os
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path


class Repo:
    def __init__(self, path, *init_options):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.now = datetime(2024, 1, 1, tzinfo=UTC)
        self.git("init", "-q", "--template=", "-b", "main", *init_options)
        with (self.path / ".git/config").open("a") as config:
            config.write("[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true\n")

    def copy(self, path):
        """The same repository in another folder, which is quicker than building it again."""
        twin = copy.copy(self)
        twin.path = shutil.copytree(self.path, Path(path))
        return twin

    @property
    def url(self):
        return self.path.as_uri()

    def git(self, *arguments, email="author@example.invalid"):
        """Run git in the checkout, and return what it printed."""
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment |= {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            environment[f"GIT_{role}_NAME"] = "Author"
            environment[f"GIT_{role}_EMAIL"] = email
            environment[f"GIT_{role}_DATE"] = self.now.isoformat()
        command = ["git", "-c", "maintenance.auto=false", "-C", self.path, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return os.fsdecode(done.stdout).strip()

    def write(self, files):
        """Change the working tree only. Each value is text, bytes, or None to delete the file."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, message="Change files", *, on=None, login=None):
        """Commit `files` on a date (default: a day after the last commit), and return the commit's id."""
        self.now = datetime.fromisoformat(on).replace(tzinfo=UTC) if on else self.now + timedelta(days=1)
        self.write(files)
        self.git("add", "-A")
        email = f"1+{login}@users.noreply.github.com" if login else "author@example.invalid"
        self.git("commit", "-q", "--allow-empty", "-m", message, email=email)
        return self.git("rev-parse", "HEAD")

    def pull(self, number, files, *, base="main", login=None):
        """Point `refs/pull/N/head` at a new commit on `base`. A second call is a force-push."""
        self.git("checkout", "-q", "--detach", base)
        head = self.commit(files, f"Work on pull request {number}", login=login)
        self.git("update-ref", f"refs/pull/{number}/head", head)
        self.git("checkout", "-q", "main")
        return head

    def merge(self, revision, message):
        """Merge with a merge commit, and return its id."""
        self.now += timedelta(days=1)
        self.git("merge", "-q", "--no-ff", "-m", message, revision)
        return self.git("rev-parse", "HEAD")


def fingerprint(folder):
    """Every file under `folder` with its size and time, to show that nothing was changed."""
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return {file: (file.stat().st_size, file.stat().st_mtime_ns) for file in files}
