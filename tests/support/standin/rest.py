"""The REST routes that partof and a plain PyGithub loop use, reads and writes."""

import re
from urllib.parse import parse_qsl, urlencode, urlsplit

BODY_LIMIT = 65_536
NOT_FOUND = (404, {}, {"message": "Not Found"})
_ROUTE = re.compile(r"/repos/([^/]+/[^/]+)(?:/(issues/comments|issues|pulls)/(\d+)(?:/(\w+))?)?")


class Rest:
    """One request. `answer` gives its status, headers and body."""

    def __init__(self, world, base, request):
        self.world, self.base, self.request = world, base, request
        parts = urlsplit(request.path)
        self.path, self.query = parts.path.removeprefix("/api/v3"), dict(parse_qsl(parts.query))

    def answer(self):
        world, method = self.world, self.request.method
        if not self.request.token and (method != "GET" or self.path == "/user"):
            return 401, {}, {"message": "Requires authentication"}
        if self.path == "/user" and not world.viewer.endswith("[bot]"):
            return 200, {}, _user(world.viewer)
        if self.path == "/user" or (method != "GET" and not world.scenario.get("can_write", True)):
            return 403, {}, {"message": "Resource not accessible by integration"}
        if not (route := _ROUTE.fullmatch(self.path)):
            return NOT_FOUND
        repo, kind, number, part = route.groups()
        if f"{repo}#{number}" == world.scenario.get("transferred_from"):
            return self._moved(f"/repos/{world.tracker.repo}/issues/{world.tracker.number}")
        if world.current_name(repo) != repo:
            return self._moved(self.path.replace(repo, world.current_name(repo), 1))
        if kind is None:
            return 200, {}, self._repository(repo)
        if kind == "issues/comments":
            return self._one_comment(int(number))
        item = world.find(repo, number)
        if (repo.lower(), int(number)) == world.tracker.key and world.scenario.get("deleted"):
            return 410, {}, {"message": "This issue was deleted"}
        if item is None or (kind == "pulls" and not item.is_pull):
            return NOT_FOUND
        return self._read(item, kind, part) if method == "GET" else self._write(item, part)

    def _moved(self, path):
        location = self.base + path + ("?" + urlencode(self.query) if self.query else "")
        return 301 if self.request.method == "GET" else 307, {"Location": location}, {"message": "Moved"}

    def _read(self, item, kind, part):
        match kind, part:
            case "issues", None:
                return 200, {}, self._issue(item)
            case "pulls", None:
                return 200, {}, self._pull(item)
            case "issues", "comments":
                return self._page(item.comments, lambda post: self._post(item, post))
            case "issues", "labels":
                return self._page(item.raw.get("labels", []), lambda name: {"name": name})
            case "issues", "sub_issues":
                return self._page(item.sub_issues, self._issue)
            case "issues", "timeline":
                return self._page(self._timeline(item), lambda event: event())
            case "pulls", "files" if item.raw.get("no_diff"):
                return 422, {}, {"message": "There was a problem generating this diff."}
            case "pulls", "files":
                return self._page(item.files[:3000], lambda path: {"filename": path})
            case "pulls", "reviews":
                sent = [review for review in item.reviews if review["state"] != "PENDING"]
                return self._page(sent, lambda post: self._post(item, post))
        return NOT_FOUND

    def _page(self, rows, render):
        size, page = min(int(self.query.get("per_page", 30)), 100), int(self.query.get("page", 1))
        last = -(-len(rows) // size)
        link = ", ".join(
            f'<{self.base}{self.path}?{urlencode({**self.query, "page": number})}>; rel="{rel}"'
            for rel, number in (("next", page + 1), ("last", last))
        )
        headers = {"Link": link} if page < last else {}
        return 200, headers, [render(row) for row in rows[(page - 1) * size : page * size]]

    def _write(self, item, part):
        given = self.request.body
        if part != "labels" and (refusal := _bad_body(given)):
            return refusal
        match self.request.method, part:
            case "PATCH", None:
                item.raw.update(given)
                return 200, {}, self._issue(self._record("edit", item, **given))
            case "POST", "comments":
                comment = {"id": 2**40 + len(self.world.writes), "author": self.world.viewer, **given}
                item.raw.setdefault("comments", []).append({**comment, "created_at": self.world.tick()})
                item = self._record("add_comment", item, **given)
                return 201, {}, self._post(item, item.comments[-1])
            case "POST", "labels":
                names = given["labels"] if isinstance(given, dict) else given
                item.raw["labels"] = list(dict.fromkeys([*item.raw.get("labels", []), *names]))
                return self._read(self._record("add_labels", item, labels=names), "issues", "labels")
        return NOT_FOUND

    def _one_comment(self, id):
        for item in self.world.items.values():
            for at, post in enumerate(item.comments):
                if post["id"] != id:
                    continue
                if self.request.method == "DELETE":
                    del item.raw["comments"][at]
                    self._record("delete_comment", item, id=id)
                    return 204, {}, ""
                if self.request.method == "PATCH":
                    if refusal := _bad_body(self.request.body):
                        return refusal
                    item.raw["comments"][at].update(self.request.body, updated_at=self.world.tick())
                    item = self._record("edit_comment", item, id=id, **self.request.body)
                return 200, {}, self._post(item, item.comments[at])
        return NOT_FOUND

    def _record(self, action, item, **values):
        self.world.writes.append({"action": action, "number": item.number, **values})
        self.world.look()
        return self.world.items[item.key]

    def _timeline(self, item):
        """Each event as a function, so that only one page of them is built."""

        def commented(post):
            return post["created_at"], lambda: {**self._post(item, post), "event": "commented"}

        def reviewed(post):
            event = {"event": "reviewed", "state": post["state"].lower()}
            return post["created_at"], lambda: {**self._post(item, post), **event}

        def referenced(other):
            event = {"event": "cross-referenced", "created_at": (at := other.mentioned_at(item))}
            home = {"repository": self._repository(other.repo)}
            return at, lambda: {**event, "source": {"type": "issue", "issue": self._issue(other) | home}}

        def plain(at, event, **values):
            return at, lambda: {"event": event, **values}

        events = [plain(item.created_at, "subscribed"), *map(commented, item.comments)]
        events += [reviewed(review) for review in item.reviews if review["state"] != "PENDING"]
        events += [referenced(other) for other in item.sources if not other.raw.get("hidden")]
        events += [plain(other.mentioned_at(item), "connected") for other in item.connected]
        events += [plain(item.created_at, "committed", message=text) for text in item.commits * item.is_pull]
        if item.closed_at:
            commit = item.closing_commit
            url = "{}/repos/{}/commits/{}".format(self.base, *commit) if commit else None
            events.append(plain(item.closed_at, "closed", actor=_user(item.closed_by), commit_url=url))
        return [build for _, build in sorted(events, key=lambda event: event[0])]

    def _repository(self, repo):
        url = f"{self.base}/repos/{repo}"
        return {"full_name": repo, "url": url, "default_branch": self.world.default_branch}

    def _issue(self, item):
        raw = item.raw
        issue = {
            "url": f"{self.base}/repos/{item.repo}/issues/{item.number}",
            "html_url": item.url,
            "number": item.number,
            "title": raw.get("title", ""),
            "body": item.body or None,
            "user": _user(raw.get("author")),
            "author_association": item.association,
            "state": "open" if item.state == "open" else "closed",
            "created_at": item.created_at,
            "updated_at": item.updated_at,
            "closed_at": item.closed_at,
            "closed_by": _user(raw.get("merged_by")),
            "locked": bool(raw.get("locked")),
            "state_reason": item.state_reason,
            "comments": len(item.comments),
            "labels": [{"name": name} for name in raw.get("labels", [])],
            "assignees": [_user(login) for login in raw.get("assignees", [])],
        }
        if not item.is_pull:
            return {**issue, "sub_issues_summary": {"total": len(item.sub_issues)}}
        merged_at = item.closed_at if item.state == "merged" else None
        return {**issue, "draft": bool(raw.get("draft")), "pull_request": {"merged_at": merged_at}}

    def _pull(self, item):
        issue = self._issue(item)
        return {
            **issue,
            "url": f"{self.base}/repos/{item.repo}/pulls/{item.number}",
            "issue_url": issue["url"],
            "merged": item.state == "merged",
            "head": {"sha": item.head_sha},
            "base": {"ref": item.base, "repo": self._repository(item.repo)},
        }

    def _post(self, item, post):
        shared = {
            "id": post["id"],
            "html_url": post["url"],
            "user": _user(post["author"]),
            "author_association": post["association"],
            "body": post["body"],
        }
        if "state" in post:
            return {**shared, "state": post["state"], "submitted_at": post["created_at"]}
        return {
            **shared,
            "url": f"{self.base}/repos/{item.repo}/issues/comments/{post['id']}",
            "created_at": post["created_at"],
            "updated_at": post["updated_at"],
            "minimized": {"reason": "outdated"} if post.get("minimized") else None,
        }


def _user(login):
    return login and {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def _bad_body(given):
    if len(given.get("body") or "") > BODY_LIMIT:
        reason = {"message": f"Body is too long (maximum is {BODY_LIMIT} characters)"}
        return 422, {}, {"message": "Validation Failed", "errors": [reason]}
    return None
