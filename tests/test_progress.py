"""A long step is a bar in a terminal, and plain lines elsewhere."""

import io
import sys

import pytest

from collector import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def terminal(monkeypatch):
    for name in ("TTY_COMPATIBLE", "TTY_INTERACTIVE", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    return Terminal()


def checking(total, receiver):
    return progress.counted(range(total), "Checking", total, "file", receiver)


def test_a_log_gets_plain_lines_and_few_of_them(monkeypatch, capsys):
    lines = []
    assert list(checking(1000, lines.append)) == list(range(1000))
    list(checking(3, lines.append))
    assert lines == ["Checking 1,000 files"]
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    list(checking(100, lines.append))
    assert (lines[50], capsys.readouterr().err) == ("Checking 100 files: 50%", "")


def test_a_terminal_gets_a_bar_and_its_cursor_back_even_if_the_step_is_cut_short(terminal, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal)
    lines = []
    assert 39 in checking(100, lines.append)
    drawn = terminal.getvalue()
    assert (lines, "Checking 100 files" in drawn, "40%" in drawn) == ([], True, True)
    assert drawn.count("\x1b[?25l") == drawn.count("\x1b[?25h")


def test_a_caller_that_wants_no_progress_gets_no_bar(terminal, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal)
    list(checking(100, progress.silent))
    assert terminal.getvalue() == ""
