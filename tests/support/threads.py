"""Small trackers for tests of the reading rules."""

from collector.reading import read_thread
from collector.records.definition import Definition
from tests.support import scenarios

MODELS = "\n".join(f"- [ ] `{name}`" for name in ("gpt_neo", "gpt_neox", "MPNet", "RegNet", "funnel", "T5"))


def scenario(body=MODELS, comments=(), pulls=(), files=(), title="Convert the models", **more):
    """A comment is `"login: text"`, or a dict of its fields. Logins that start with `maint` are members."""
    notes = []
    for index, comment in enumerate(comments, 1):
        if isinstance(comment, str):
            comment = dict(zip(("author", "body"), comment.split(": ", 1), strict=True))
        association = "MEMBER" if comment["author"].startswith("maint") else "NONE"
        at = f"2025-01-02T{index // 60:02}:{index % 60:02}:00Z"
        notes.append({"id": index, "association": association, "created_at": at, **comment})
    usual = {"author": "user-p", "title": "", "body": "Part of #1", "created_at": "2025-02-01T00:00:00Z"}
    return {
        "repo": "example/project",
        "number": 1,
        "title": title,
        "author": "maint-a",
        "created_at": "2025-01-01T00:00:00Z",
        "as_of": "2025-03-01T00:00:00Z",
        "body": body,
        "files": list(files),
        "comments": notes,
        "pulls": [{"number": number, **usual, **pull} for number, pull in enumerate(pulls, 10)],
        **more,
    }


def read(*arguments, definition=None, code=None, **options):
    """The reading of such a tracker. Without `files` or `code`, the repository is unknown."""
    made = scenario(*arguments, **options)
    code = code or (scenarios.code_of(made) if made["files"] else None)
    definition = definition or Definition()
    return read_thread(scenarios.thread_of(made, definition), definition, code)


def holders(reading):
    """`{"name": {"login"}}` for each claimed item."""
    names = {item.key: item.claim_name for item in reading.items}
    found = {}
    for claim in reading.claims:
        found.setdefault(names[claim.item], set()).add(claim.login)
    return found


def covered(reading):
    """`{"name": {number}}` for each covered item."""
    names = {item.key: item.claim_name for item in reading.items}
    found = {}
    for cover in reading.covers:
        found.setdefault(names[cover.item], set()).add(cover.pull.number)
    return found


def exchange(talk):
    """The comments of `I'll take T5 || m: Thanks`. The speaker is user-a unless a letter says otherwise."""
    turns = talk.replace("\\n", "\n").split(" || ")
    spoken = ((turn[0], turn[3:]) if turn[1:3] == ": " else ("a", turn) for turn in turns)
    return [f"{login(letter)}: {text}" for letter, text in spoken]


def login(letter):
    return "maint-a" if letter == "m" else f"user-{letter}"
