"""Short dated histories of a two-file tracker, in the scenario format."""

from datetime import UTC, datetime, timedelta
from itertools import count

ALPHA, BETA = "src/alpha.py", "src/beta.py"
BOT = "github-actions[bot]"
_ids = count(1000)


def on(day):
    """The moment `day` days after the tracker opened."""
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=day)


def _stamp(day):
    return on(day).strftime("%Y-%m-%dT%H:%M:%SZ")


def comment(day, author, body):
    association = "MEMBER" if author.startswith("maint") else "NONE"
    return {
        "id": next(_ids),
        "author": author,
        "association": association,
        "created_at": _stamp(day),
        "body": body,
    }


def review(day, author, state):
    return {**comment(day, author, ""), "state": state}


def pull(day, author, number=20, *, state="open", closed=None, body="Part of #7", files=(ALPHA,), **more):
    return {
        "number": number,
        "title": "Do the work",
        "author": author,
        "state": state,
        "draft": False,
        "created_at": _stamp(day),
        "closed_at": None if closed is None else _stamp(closed),
        "body": body,
        "files": list(files),
        "labels": [],
        "comments": [],
        "reviews": [],
        **more,
    }


def tracker(*events, body=f"- [ ] {ALPHA}\n- [ ] {BETA}\n", today=10, **more):
    return {
        "repo": "example/project",
        "number": 7,
        "title": "Move to the new call",
        "author": "maint-a",
        "state": "open",
        "created_at": _stamp(0),
        "as_of": _stamp(today),
        "body": body,
        "files": [ALPHA, BETA],
        "comments": [event for event in events if "number" not in event],
        "pulls": [event for event in events if "number" in event],
        **more,
    }
