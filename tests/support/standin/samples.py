"""Made-up scenarios for the readers: one with a little of everything, and one of any size."""

from datetime import UTC, datetime, timedelta

REPO = "acme/widgets"
_START = datetime(2026, 1, 1, tzinfo=UTC)


def at(minutes):
    return (_START + timedelta(minutes=minutes)).strftime("%Y-%m-%dT%H:%M:%SZ")


def comment(id, body="Looks good.", author="ann", **more):
    return {"id": id, "author": author, "body": body, "created_at": at(id), **more}


def pull(number, state="open", **more):
    return {
        "number": number,
        "title": f"Port part {number}",
        "author": "bob",
        "state": state,
        "created_at": at(number),
        "closed_at": None if state == "open" else at(number + 60),
        "body": "Part of #1",
        "files": [f"src/part_{number}.py"],
        "labels": [],
        "comments": [],
        "reviews": [],
        **more,
    }


def tracker(**more):
    return {
        "repo": REPO,
        "number": 1,
        "title": "Port every part",
        "author": "maint",
        "created_at": at(0),
        "as_of": at(100_000),
        "body": "- [ ] src/part_10.py\n- [ ] src/part_11.py\n",
        "files": [],
        "comments": [],
        "pulls": [],
        **more,
    }


def varied(comments=105):
    """Reading it takes every kind of request that either reader has."""
    review = {
        "id": 2**33,
        "author": "maint",
        "association": "MEMBER",
        "state": "APPROVED",
        "created_at": at(30),
    }
    return tracker(
        body="- [ ] src/part_10.py\n- [ ] #2\n- [ ] the docs, in #13\n- [ ] #404\n",
        issues=[{"number": 2, "title": "Port the parser", "author": "ann", "assignees": ["cy", "bob"]}],
        sub_issues=[2],
        comments=[comment(id, f"Remark {id}") for id in range(100, 100 + comments)],
        pulls=[
            pull(10, body="Fixes #1", comments=[comment(20)], reviews=[review]),
            pull(11, "closed", closed_by="lander[bot]", landed=True, comments=[comment(21)]),
            pull(12, "merged", body="Closes #2", links_to_tracker=False),
            pull(13, "merged", body="", links_to_tracker=False, files=[f"docs/{n}.md" for n in range(101)]),
        ],
    )


def large(items, *, as_issues=False):
    """As many pull requests as items, and four times as many comments.

    With `as_issues` each item is an issue, and only that issue's timeline shows its pull request.
    """
    paths = [f"src/group_{n // 25}/part_{n}.py" for n in range(items)]
    issues = [{"number": 2 + n, "title": f"Port {paths[n]}", "author": "maint"} for n in range(items)]
    remarks = (
        "I'd like to work on `{}`, if nobody else has started.",
        "Thanks! Go ahead with {}, and mention me in the pull request.",
        "Is anyone working on {}? It looks much like the others.",
        "> quoting an earlier remark\n\nThe tests of {} pass here:\n\n```\n12 passed\n```",
    )
    comments = [
        comment(4 * n + k + 1, text.format(path), "maint" if k == 1 else f"user-{(n + k) % (items // 5 + 1)}")
        for n, path in enumerate(paths)
        for k, text in enumerate(remarks)
    ]
    pulls = [
        pull(
            2 + items + n,
            ("merged", "merged", "open", "closed")[n % 4],
            author=f"user-{n % (items // 5 + 1)}",
            body=f"{f'Closes #{2 + n}' if as_issues else 'Part of #1'}.\n\nPorts `{path}` and adds a test.",
            files=[path, f"tests/test_part_{n}.py"],
            comments=[comment(10 * items + n)],
            links_to_tracker=not as_issues,
        )
        for n, path in enumerate(paths)
    ]
    lines = [f"- [ ] #{2 + n}" if as_issues else f"- [ ] `{path}`" for n, path in enumerate(paths)]
    return tracker(
        body="\n".join(lines), files=paths, comments=comments, pulls=pulls, issues=issues * as_issues
    )
