"""Which token is used, and that it goes nowhere else."""

import os
import traceback

import pytest

from collector.errors import GitHubError, InputError
from collector.github.access import DEFAULT_API_URL, find_token, resolve_api_url
from tests.support.fetching import TOKEN, always_from, fetch, once_at
from tests.support.standin import serve
from tests.support.standin.samples import tracker


@pytest.fixture
def environment(monkeypatch, tmp_path):
    """No API address and no gh. The tests that use it only work addresses out, and send nothing."""
    monkeypatch.delenv("GITHUB_API_URL")
    monkeypatch.setenv("PATH", str(tmp_path))
    return monkeypatch


@pytest.mark.parametrize(
    ("given", "host", "expected"),
    [
        (None, None, DEFAULT_API_URL),
        (None, "GitHub.com", DEFAULT_API_URL),
        (None, "git.example:8443", "https://git.example:8443/api/v3"),
        (None, "acme.ghe.com", "https://api.acme.ghe.com"),
        ("http://127.0.0.1:9/", "git.example", "http://127.0.0.1:9"),
    ],
)
def test_the_api_is_the_one_given_or_that_of_the_issues_host(environment, given, host, expected):
    assert resolve_api_url(given, host) == expected


@pytest.mark.parametrize(
    "url",
    ["api.example", "ftp://a.example", "https://", "https://me:secret@a.example", "http://a.example:99999"],
)
def test_a_malformed_api_address_is_refused_without_repeating_it(url):
    with pytest.raises(InputError, match="--api-url") as caught:
        resolve_api_url(url, None)
    assert "secret" not in str(caught.value)


def test_the_token_comes_from_the_first_variable_that_has_one(environment):
    assert find_token(DEFAULT_API_URL) is None
    environment.setenv("GH_ENTERPRISE_TOKEN", "enterprise")
    assert find_token(DEFAULT_API_URL) is None
    environment.setenv("GITHUB_TOKEN", "")
    environment.setenv("GH_TOKEN", "second\n")
    assert find_token(DEFAULT_API_URL) == "second"
    environment.setenv("GITHUB_TOKEN", "first")
    assert find_token(DEFAULT_API_URL) == "first"


@pytest.mark.parametrize("host", ["git.example", "api.github.com.example", "acme.ghe.com", "127.0.0.1:9"])
def test_a_host_from_an_issues_url_gets_only_a_token_meant_for_it(environment, host):
    environment.setenv("GITHUB_TOKEN", "public")
    url = resolve_api_url(None, host)
    assert find_token(url) is None
    environment.setenv("GH_ENTERPRISE_TOKEN", "enterprise")
    assert find_token(url) is None
    environment.setenv("GH_HOST", "other.example")
    assert find_token(url) is None
    environment.setenv("GH_HOST", host)
    assert find_token(url) == "enterprise"


def test_an_api_that_the_user_names_gets_the_token(environment):
    environment.setenv("GITHUB_TOKEN", "mine")
    assert find_token(resolve_api_url("https://git.example/api/v3", "git.example")) == "mine"
    environment.setenv("GITHUB_API_URL", "https://git.example/api/v3")
    assert find_token(resolve_api_url(None, None)) == "mine"


@pytest.mark.skipif(os.name == "nt", reason="the made-up gh is a shell script")
def test_gh_is_asked_for_the_hosts_own_token(environment, tmp_path):
    gh = tmp_path / "gh"
    gh.write_text('#!/bin/sh\n[ "$4" != unknown.example ] && echo "${GITHUB_TOKEN:-for-$4}"\n')
    gh.chmod(0o755)
    assert find_token(DEFAULT_API_URL) == "for-github.com"
    environment.setenv("GITHUB_TOKEN", "public")
    assert find_token(resolve_api_url(None, "git.example")) == "for-git.example"
    assert find_token(resolve_api_url(None, "unknown.example")) is None


@pytest.mark.parametrize("token", ["sec ret", "sec\nret", "secrét"])
def test_a_malformed_token_is_refused_without_printing_it(environment, token):
    environment.setenv("GITHUB_TOKEN", token)
    with pytest.raises(InputError, match="GITHUB_TOKEN holds") as caught:
        find_token(DEFAULT_API_URL)
    assert "sec" not in str(caught.value)


@pytest.mark.parametrize("value", ["soon", "0", "-1", "nan", "inf"])
def test_a_malformed_timeout_is_refused(value, monkeypatch):
    monkeypatch.setenv("PARTOF_TIMEOUT", value)
    with serve(tracker()) as github, pytest.raises(InputError, match="PARTOF_TIMEOUT"):
        fetch(github, TOKEN)


@pytest.mark.parametrize(("token", "status"), [(TOKEN, 301), (None, 307)])
def test_a_redirect_is_followed_only_within_the_api(token, status):
    with serve(tracker()) as other, serve(tracker()) as github:
        path = "/api/graphql" if token else "/api/v3/repos/acme/widgets/issues/1"
        github.fault = once_at(0, (status, {"Location": path}, ""))
        assert fetch(github, token).complete
        assert (github.requests[1].path, github.requests[1].token) == (path, token)

        github.fault = always_from(0, (status, {"Location": other.url + path}, ""))
        with pytest.raises(GitHubError, match=r"another host.*--api-url"):
            fetch(github, token)
    assert other.requests == []


def test_a_link_header_is_followed_only_within_the_api():
    with serve(tracker()) as other, serve(tracker()) as github:
        github.fault = once_at(1, (200, {"Link": f'<{other.url}/more>; rel="next"'}, []))
        with pytest.raises(GitHubError, match="another host"):
            fetch(github, None)
    assert other.requests == []


@pytest.mark.parametrize("status", [200, 401, 403, 500])
def test_a_reply_that_repeats_the_token_does_not_get_it_printed(status):
    words, said = f"\x1b[2J{TOKEN} is no good", []
    reply = (status, {}, {"message": words, "errors": [{"message": words}]})
    with serve(tracker(), fault=always_from(0, reply)) as github, pytest.raises(GitHubError) as caught:
        fetch(github, TOKEN, progress=said.append)
    shown = "".join([*said, *traceback.format_exception(caught.value)])
    assert "*** is no good" in shown
    assert TOKEN not in shown
    assert "\x1b" not in shown
