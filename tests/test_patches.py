"""Patches are judged by git itself."""

import subprocess

import pytest

from collector.patches import unified_diff

BODY = b"".join(b"line %d\n" % number for number in range(20))


@pytest.mark.parametrize(
    ("path", "before"),
    [
        pytest.param("a.py", BODY + b"old\n" + BODY + b"old\n", id="two hunks"),
        pytest.param("a.py", b"old", id="one line"),
        pytest.param("a.py", b"one\r\nold\r\ntwo\r\n", id="CRLF"),
        pytest.param("a.py", b"one\rold\rtwo\r", id="CR alone"),
        pytest.param("a.py", b"one\nold", id="no final newline on the changed line"),
        pytest.param("a.py", b"old\n\x0c\ntwo", id="no final newline after it"),
        pytest.param("a.py", b"\xef\xbb\xbfold\n", id="byte order mark"),
        pytest.param("a.py", b"# caf\xe9\nold\n", id="Latin-1"),
        pytest.param("my folder/a b.py", b"old\n", id="spaces"),
        pytest.param('-tr\tain\n"é" \\.py', b"old\n", id="a name that git quotes"),
    ],
)
def test_git_applies_the_patch_and_gets_the_same_bytes(tmp_path, path, before):
    file, after = tmp_path / path, before.replace(b"old", b"new")
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(before)
    subprocess.run(["git", "apply"], input=unified_diff(path, before, after), cwd=tmp_path, check=True)
    assert file.read_bytes() == after


def test_an_unchanged_file_has_no_patch():
    assert unified_diff("a.py", BODY, BODY) == b""


def test_a_file_that_repeats_itself_shows_only_the_lines_that_change():
    before = b"a\nb\nc\n1\n2\nold\n3\n4\n"
    after = b"1\n2\nnew\n3\n4\na\nb\nc\n"
    assert b"\n 1\n 2\n-old\n+new\n 3\n 4\n" in unified_diff("a.py", before, after)
