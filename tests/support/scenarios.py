"""The scenarios in tests/cases/, and the records that the GitHub readers would make of one."""

import json
import re
from datetime import datetime
from pathlib import Path

from collector.reading import linked_refs
from collector.records.code import Code
from collector.records.definition import Definition
from collector.records.thread import GHOST, Comment, Issue, Pull, Ref, Review, Thread

CASES = Path(__file__).parent.parent / "cases"

_REFERENCE = (
    r"(?:https?://[^/\s]+/([\w.-]+/[\w.-]+)/(?:issues|pull)/|(?<![\w/&])([\w.-]+/[\w.-]+)?#|\bGH-)(\d+)\b"
)
_MENTION = re.compile(_REFERENCE, re.IGNORECASE)
_CLOSING = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+" + _REFERENCE, re.IGNORECASE)
_NOT_PROSE = re.compile(r"```.*?```|<!--.*?-->|`[^`\n]*`", re.DOTALL)


def names():
    """The name of each scenario that is a whole tracker."""
    return sorted(path.stem for path in [CASES / "diffusers-8384.json", *CASES.glob("trackers/*.json")])


def faults():
    """The name of each small thread that stands for one kind of misreading."""
    return sorted(path.stem for path in CASES.glob("faults/*.json"))


def load(name):
    """A fresh copy of a scenario, such as `diffusers-8384` or `inline-owners`."""
    file = Path(name).name.removesuffix(".json") + ".json"
    path = next(path for folder in (".", "trackers", "faults") if (path := CASES / folder / file).exists())
    return json.loads(path.read_text(encoding="utf-8"))


def code_of(scenario):
    """The scenario's files as a repository with no check and no history."""
    return Code(
        commit=scenario.get("head_sha", "0" * 40),
        committed_at=_time(scenario["as_of"]),
        paths=tuple(sorted(scenario["files"])),
    )


def thread_of(scenario, definition=None):
    """What a refresh would fetch: the pull requests that a timeline shows or an item's line names."""
    world = _World(scenario)
    issue = world.issue(scenario)
    comments = world.comments(scenario, issue.url)
    linked = linked_refs(issue, comments, definition or Definition())
    subs = scenario.get("sub_issues", [])
    sub_issues = tuple(world.ref(sub if isinstance(sub, dict) else {"number": sub}) for sub in subs)
    known = [*scenario.get("issues", []), *(sub for sub in subs if isinstance(sub, dict))]
    issues = {world.ref(raw): world.issue(raw) for raw in known if world.ref(raw) in {*linked, *sub_issues}}
    pulls = [world.pull(raw, {issue.ref, *issues}) for raw in scenario.get("pulls", [])]
    return Thread(
        issue=issue,
        clone_url=f"{world.web}/{issue.repo}.git",
        comments=comments,
        pulls=tuple(sorted((p for p in pulls if p.mentions or p.ref in linked), key=lambda p: p.ref)),
        issues=tuple(issues[ref] for ref in sorted(issues)),
        sub_issues=sub_issues,
    )


def _time(text):
    return datetime.fromisoformat(text) if text else None


class _World:
    def __init__(self, scenario):
        self.repo = scenario["repo"]
        self.tracker = self.ref(scenario)
        self.web = scenario.get("web_url", "https://github.com")
        self.created_at = scenario["created_at"]
        self.associations = {scenario.get("author"): "MEMBER"}
        for raw in [scenario, *scenario.get("pulls", [])]:
            for note in [raw, *raw.get("comments", []), *raw.get("reviews", [])]:
                if "association" in note:
                    self.associations[note.get("author")] = note["association"]

    def ref(self, raw):
        return Ref.of(raw.get("repo", self.repo), raw["number"])

    def person(self, raw):
        return {
            "author": raw.get("author") or GHOST,
            "association": raw.get("association") or self.associations.get(raw.get("author"), "NONE"),
        }

    def shared(self, raw, kind):
        repo = raw.get("repo", self.repo)
        created = raw.get("created_at", self.created_at)
        notes = [*raw.get("comments", []), *raw.get("reviews", [])]
        times = [created, raw.get("closed_at"), raw.get("updated_at"), *(n["created_at"] for n in notes)]
        return {
            "repo": repo,
            "number": raw["number"],
            "title": raw.get("title") or "",
            "body": raw.get("body") or "",
            "state": raw.get("state", "open"),
            "url": f"{self.web}/{repo}/{kind}/{raw['number']}",
            "created_at": _time(created),
            "updated_at": max(_time(time) for time in times if time),
            **self.person(raw),
        }

    def issue(self, raw):
        closing = {"closed_at": _time(raw.get("closed_at")), "closed_by": raw.get("closed_by")}
        return Issue(
            **self.shared(raw, "issues"),
            **closing,
            state_reason=raw.get("state_reason"),
            assignees=tuple(raw.get("assignees", ())),
        )

    def comments(self, raw, url):
        found = []
        for index, note in enumerate(raw.get("comments", [])):
            number = note.get("id", raw["number"] * 100_000 + index)
            found.append(
                Comment(
                    id=number,
                    body=note.get("body") or "",
                    url=f"{url}#issuecomment-{number}",
                    created_at=_time(note["created_at"]),
                    updated_at=_time(note.get("updated_at", note["created_at"])),
                    minimized=bool(note.get("minimized")),
                    **self.person(note),
                )
            )
        return tuple(sorted(found, key=lambda comment: comment.created_at))

    def reviews(self, raw, url):
        return tuple(
            Review(
                id=(number := note.get("id", raw["number"] * 100_000 + index)),
                state=note.get("state", "COMMENTED"),
                url=f"{url}#pullrequestreview-{number}",
                submitted_at=_time(note["created_at"]),
                **self.person(note),
            )
            for index, note in enumerate(raw.get("reviews", []))
        )

    def pull(self, raw, watched):
        shared = self.shared(raw, "pull")
        repo, url, merged = shared["repo"], shared["url"], shared["state"] == "merged"
        texts = [shared["body"], *(note.get("body") or "" for note in raw.get("comments", []))]
        mentions = {ref for text in texts for ref in _references(_MENTION, text, repo)} - {self.tracker}
        if raw.get("links_to_tracker", True):
            mentions.add(self.tracker)
        closes = _references(_CLOSING, shared["body"], repo)
        closes |= {Ref.of(repo, number) for number in raw.get("closes", [])}
        return Pull(
            **shared,
            draft=bool(raw.get("draft")),
            closed_at=_time(raw.get("closed_at")),
            closed_by=raw.get("closed_by"),
            edited_at=_time(raw.get("edited_at")),
            landed=bool(raw.get("landed")),
            head_sha=raw.get("head_sha"),
            labels=tuple(raw.get("labels", ())),
            files=tuple(file if isinstance(file, str) else file["path"] for file in raw.get("files", ())),
            closes=tuple(sorted(closes)),
            mentions=tuple(sorted(mentions & watched)),
            comments=() if merged else self.comments(raw, url),
            reviews=() if merged else self.reviews(raw, url),
        )


def _references(pattern, text, repo):
    found = pattern.findall(_NOT_PROSE.sub(" ", text))
    return {Ref.of(by_url or by_name or repo, int(number)) for by_url, by_name, number in found}
