"""One small tracker with a repository, a check and a history. Its commit ids never change."""

from click.testing import CliRunner

from collector.cli import cli
from tests.support.histories import ALPHA, BETA, comment, pull, review, tracker
from tests.support.repos import Repo

ISSUE = "example/project#7"
DEFINITION = f'issue = "{ISSUE}"\n[check]\nfiles = ["src/*.py"]\nregex = "old_call"\n'


def project(folder):
    """The repository and the scenario."""
    repo = Repo(folder)
    repo.commit({ALPHA: "a = old_call()\n", BETA: "b = old_call()\n"}, on="2025-12-01")
    repo.commit({ALPHA: "a = old_call(1)\n"}, "Pass an argument", on="2026-01-02")
    repo.commit({ALPHA: "a = old_call(2)\n", BETA: "b = new()\n"}, "Move beta (#9)", login="user-b")
    repo.commit({"src/gamma.py": "c = old_call()\n"}, "Add gamma (#11)")
    head = repo.pull(20, {ALPHA: "a = new()\n"})
    said = {"comments": [comment(3, "maint-a", "Thanks.")], "reviews": [review(4, "maint-a", "APPROVED")]}
    opened = pull(2, "user-a", body="Fixes #7", head_sha=head, **said)
    return repo, tracker(comment(1, "user-a", f"I'll take {ALPHA}."), opened)


def partof(*arguments, status=0):
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
