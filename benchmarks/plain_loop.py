"""The obvious way to read a tracker with PyGithub, with its throttle off: the baseline of `polling`.

python -m benchmarks.plain_loop API_URL OWNER/REPO NUMBER
"""

import os
import sys

from github import Auth, Github


def read(api_url, name, number, token):
    with Github(base_url=api_url, auth=Auth.Token(token), seconds_between_requests=None) as github:
        repo = github.get_repo(name)
        issue = repo.get_issue(number)
        texts = [issue.body, *(comment.body for comment in issue.get_comments())]
        numbers = set()
        for event in issue.get_timeline():
            if event.event == "cross-referenced" and "/pull/" in event.source.issue.html_url:
                numbers.add(event.source.issue.number)
        for pull in map(repo.get_pull, numbers):
            texts += [file.filename for file in pull.get_files()]
            texts += [comment.body for comment in pull.get_issue_comments()]
            texts += [review.state for review in pull.get_reviews()]
        return texts


if __name__ == "__main__":
    read(sys.argv[1], sys.argv[2], int(sys.argv[3]), os.environ["GITHUB_TOKEN"])
