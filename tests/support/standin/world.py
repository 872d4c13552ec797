"""The scenario as GitHub would hold it: issues and pull requests, their times and their timelines."""

import copy
import functools
import hashlib
import re
import zlib
from collections import defaultdict
from datetime import datetime, timedelta

WEB = "https://github.com"
_REFERENCE = (
    r"(?:https://github\.com/([\w.-]+/[\w.-]+)/(?:issues|pull)/|(?<![\w/])([\w.-]+/[\w.-]+)?#)(\d+)\b"
)
_MENTION = re.compile(_REFERENCE)
_CLOSING = re.compile(r"\b(?:close[sd]?|fix(?:es|ed)?|resolve[sd]?):? +" + _REFERENCE, re.I)
_NOT_OWN = ("pulls", "issues", "expected", "as_of")


@functools.cache
def _named(pattern, text, repo):
    prose = re.sub(r"(?s)<!--.*?-->|```.*?```|`[^`]*`", " ", text)
    return [((at or name or repo).lower(), int(number)) for at, name, number in pattern.findall(prose)]


class Item:
    """An issue or a pull request. `raw` is the scenario's own dictionary."""

    def __init__(self, world, raw, is_pull):
        self.world, self.raw, self.is_pull = world, raw, is_pull
        self.repo = raw.get("repo") or world.scenario["repo"]
        self.number = raw["number"]
        self.key = (self.repo.lower(), self.number)
        self.url = f"{WEB}/{self.repo}/{'pull' if is_pull else 'issues'}/{self.number}"
        self.state = raw.get("state", "open")
        self.body = raw.get("body") or ""
        self.created_at = raw.get("created_at") or world.started
        self.closed_at = None if self.state == "open" else raw.get("closed_at") or self.created_at
        self.base = raw.get("base") or world.default_branch
        self.closed_by = raw.get("closed_by", "lander[bot]" if raw.get("landed") else raw.get("author"))
        self.commits = raw.get("commits") or [raw.get("title", "")]
        self.state_reason = raw.get("state_reason") or (None if self.state == "open" else "completed")

    def mentioned_at(self, target):
        """When it first showed in that issue's timeline."""
        return (
            self.world.references[target.key].get(self.key) or self.raw.get("mentioned_at") or self.created_at
        )

    @property
    def closing_commit(self):
        """Its repository and the rest of its address."""
        landed = self.raw.get("landed")
        return landed and (self.repo if landed is True else landed, self.head_sha)

    @property
    def association(self):
        owns_tracker = self.raw.get("author") == self.world.scenario.get("author")
        return self.raw.get("association") or ("MEMBER" if owns_tracker else "NONE")

    @property
    def files(self):
        return [file if isinstance(file, str) else file["path"] for file in self.raw.get("files", [])]

    @property
    def head_sha(self):
        return self.raw.get("head_sha") or hashlib.sha1(repr((self.key, self.files)).encode()).hexdigest()

    @functools.cached_property
    def comments(self):
        return self._posts("comments", "issuecomment")

    @functools.cached_property
    def reviews(self):
        return self._posts("reviews", "pullrequestreview")

    def _posts(self, kind, anchor):
        posts = []
        for at, raw in enumerate(self.raw.get(kind, [])):
            made_up_id = 2**32 + zlib.crc32(repr((self.key, kind)).encode()) + at
            post = {"id": made_up_id, "author": None, "association": "NONE", "body": "", **raw}
            post.setdefault("created_at", self.created_at)
            post.setdefault("updated_at", post["created_at"])
            posts.append({**post, "url": f"{self.url}#{anchor}-{post['id']}"})
        return posts

    @functools.cached_property
    def updated_at(self):
        """The newest date in it; once it has been edited live, the time of that edit."""
        content = {key: value for key, value in self.raw.items() if key not in _NOT_OWN}
        seen = self.world.seen.get(self.key)
        if seen is None or seen[0] != content:
            dates = [post["updated_at"] for post in self.comments + self.reviews]
            newest = max(self.created_at, self.closed_at or "", self.raw.get("updated_at", ""), *dates)
            at = self.world.tick(max(newest, seen[1])) if seen else newest
            seen = self.world.seen[self.key] = (copy.deepcopy(content), at)
        return seen[1]

    @property
    def by_hand(self):
        return [(self.key[0], number) for number in self.raw.get("closes", [])]

    @property
    def closes(self):
        """As on GitHub, keywords need the default branch and name only issues."""
        keys = _named(_CLOSING, self.body, self.repo) if self.base == self.world.default_branch else []
        found = (self.world.items.get(key) for key in dict.fromkeys([*keys, *self.by_hand]))
        return [item for item in found if item and not item.is_pull]

    @property
    def closers(self):
        return self.world.closers[self.key]

    @property
    def connected(self):
        return [pull for pull in self.closers if self.key in pull.by_hand]

    @property
    def sub_issues(self):
        numbers = (sub["number"] if isinstance(sub, dict) else sub for sub in self.raw.get("sub_issues", []))
        return [item for number in numbers if (item := self.world.find(self.repo, number))]

    @property
    def sources(self):
        """What refers to it, in the order of arrival."""
        return [self.world.items[key] for key in self.world.references[self.key] if key in self.world.items]


class World:
    def __init__(self, scenario):
        self.scenario = scenario
        self.started = self.now = scenario.get("as_of") or scenario["created_at"]
        self.seen, self.writes, self.items = {}, [], {}
        self.references = defaultdict(dict)
        """Never shrinks, as a reference outlives its text. One that a live edit made has its time."""
        self.look()

    @property
    def default_branch(self):
        return self.scenario.get("default_branch", "main")

    @property
    def viewer(self):
        return self.scenario.get("viewer", "standin-user")

    def look(self):
        """Take in whatever a test has changed in the scenario."""
        scenario = self.scenario
        inline = [sub for sub in scenario.get("sub_issues", []) if isinstance(sub, dict)]
        items = [Item(self, raw, False) for raw in (scenario, *scenario.get("issues", []), *inline)]
        items += [Item(self, raw, True) for raw in scenario.get("pulls", [])]
        known, self.items = self.items, {item.key: item for item in items}
        self.tracker, self.closers, self.citations = items[0], defaultdict(list), defaultdict(list)
        for item in items:
            texts = [item.body, *(comment.get("body") or "" for comment in item.raw.get("comments", []))]
            targets = {key for text in texts for key in _named(_MENTION, text, item.repo)}
            if item.is_pull:
                for issue in [] if item.raw.get("hidden") else item.closes:
                    self.closers[issue.key].append(item)
                for message in item.raw.get("commits", []):
                    for key in _named(_MENTION, message, item.repo):
                        self.citations[key].append((item, message))
                targets.discard(self.tracker.key)
                if item.raw.get("links_to_tracker", True):
                    targets.add(self.tracker.key)
            for target in targets - {item.key}:
                if item.key not in self.references[target]:
                    self.references[target][item.key] = self.tick() if item.key in known else None

    def tick(self, after=""):
        moment = datetime.fromisoformat(max(self.now, after)) + timedelta(seconds=1)
        self.now = moment.strftime("%Y-%m-%dT%H:%M:%SZ")
        return self.now

    def current_name(self, repo):
        renamed = repo.lower() == self.scenario.get("renamed_from", "").lower()
        return self.tracker.repo if renamed else repo

    def find(self, repo, number):
        item = self.items.get((self.current_name(repo).lower(), int(number)))
        return None if item is None or item.raw.get("hidden") or item.raw.get("deleted") else item
