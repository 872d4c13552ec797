"""Runs the survey on a small repository. Files are old while they call `old()`."""

from datetime import UTC, datetime

from collector.records.definition import CheckSettings, Definition
from collector.records.thread import Issue, Pull, Thread
from collector.survey import survey_code

OPENED = datetime(2024, 6, 1, tzinfo=UTC)
DEFINITION = Definition(check=CheckSettings(regex=r"old\(\)", files=("src/**/*.py",)))
_COMMON = {"title": "", "association": "NONE", "url": "", "created_at": OPENED, "updated_at": OPENED}


def script(name, call="old()"):
    """A file that is long enough to be recognised after an edit, and unlike those of other names."""
    return "".join(f"{name}_{number} = {number}\n" for number in range(8)) + f"{call}\n"


def pull_of(number, files, *, repo="acme/widgets", state="open", author="octocat", **fields):
    return Pull(
        repo=repo, number=number, body="", author=author, state=state, files=tuple(files), **_COMMON, **fields
    )


def thread_for(url, *, body="", pulls=()):
    issue = Issue(repo="acme/widgets", number=1, body=body, author="octocat", state="open", **_COMMON)
    return Thread(issue=issue, clone_url=url, pulls=tuple(pulls))


class Surveyor:
    """Keeps the findings, the clone and the last result between surveys, as a refresh does."""

    def __init__(self, url, cache_dir, folder=None):
        self.url, self.cache_dir, self.folder = url, cache_dir, folder
        self.findings, self.code, self.messages = {}, None, []

    def __call__(
        self,
        *,
        definition=DEFINITION,
        body="",
        pulls=(),
        repo=None,
        ref=None,
        history=True,
        token=None,
        patches=True,
    ):
        self.code = survey_code(
            thread=thread_for(self.url, body=body, pulls=pulls),
            definition=definition,
            repo=(repo or self.folder) and str(repo or self.folder),
            ref=ref,
            history=history,
            patches=patches,
            previous=self.code,
            findings=self.findings.setdefault(definition.check, {}),
            cache_dir=self.cache_dir,
            token=token,
            progress=self.messages.append,
        )
        return self.code
