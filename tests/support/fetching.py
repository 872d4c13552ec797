"""Calls the GitHub readers against the stand-in."""

from functools import partial

import pytest
from msgspec.structs import replace

from collector.github import fetch_thread
from collector.progress import silent
from collector.reading import linked_refs
from collector.records.definition import Definition
from collector.records.thread import Ref

TOKEN = "ghp_madeUpForTests"
both_readers = pytest.mark.parametrize("token", [TOKEN, None], ids=["graphql", "rest"])


def fetch(github, token, *, previous=None, progress=silent, ref=None, api_url=None):
    return fetch_thread(
        ref or Ref.of(github.scenario["repo"], github.scenario["number"]),
        api_url=api_url or github.url,
        token=token,
        previous=previous,
        linked=partial(linked_refs, definition=Definition()),
        progress=progress,
    )


def tokenless(thread):
    """Less what only a token tells."""
    unknown = dict.fromkeys(("head_sha", "checks", "conflicts", "edited_at"))
    return replace(thread, pulls=tuple(replace(pull, **unknown) for pull in thread.pulls))


def start_over(github, fault=None):
    """A new hour, with requests counted from 0 again."""
    github.requests.clear()
    github.reset_limits()
    github.fault = fault


def once_at(index, fault):
    return lambda at, *_: fault if at == index else None


def always_from(index, fault):
    return lambda at, *_: fault if at >= index else None
