"""Small trackers for the tests of `apply`, `export` and the Action."""

from contextlib import contextmanager

from collector.records.definition import CheckSettings, Definition
from tests.support.boards import board_of, code_of
from tests.support.standin import serve

WHEN = "2026-03-01T00:00:00Z"


def scenario_of(body, *, files=(), comments=(), pulls=(), **more):
    return {
        "repo": "example/kit",
        "number": 7,
        "title": "Port the scripts",
        "author": "maint-a",
        "state": "open",
        "created_at": "2026-02-01T00:00:00Z",
        "as_of": WHEN,
        "body": body,
        "files": list(files),
        "comments": list(comments),
        "pulls": list(pulls),
        **more,
    }


def comment_of(number, author, body, association="NONE"):
    created_at = f"2026-02-20T00:00:{number % 60:02}Z"
    return {
        "id": number,
        "author": author,
        "association": association,
        "created_at": created_at,
        "body": body,
    }


def pull_of(number, path, body="Part of #7", **more):
    return {
        "number": number,
        "title": "Port one script",
        "author": f"user-{number}",
        "association": "NONE",
        "state": "open",
        "created_at": "2026-02-20T00:00:00Z",
        "body": body,
        "files": [path],
        **more,
    }


def checked(scenario, verdicts, *, moves=(), **definition):
    """The options for `board_of` and `write_db`, given the verdict of each file."""
    return {
        "definition": Definition(check=CheckSettings(regex="old"), **definition),
        "code": code_of(scenario, verdicts, moves=tuple(moves)),
    }


def board_with(body, verdicts, *, comments=(), pulls=(), **options):
    scenario = scenario_of(body, files=verdicts, comments=comments, pulls=pulls)
    return board_of(scenario, **checked(scenario, verdicts, **options))


@contextmanager
def serve_with_viewer(scenario, **options):
    """The stand-in, which also answers the query that tells a bot's token its own name."""
    with serve(scenario, **options) as github:
        usual = github.answer

        def answer(request):
            if request.path == "/graphql" and "{ viewer {" in request.body["query"]:
                return 200, {}, {"data": {"viewer": {"login": github.world.viewer.removesuffix("[bot]")}}}
            return usual(request)

        github.answer = answer
        yield github
