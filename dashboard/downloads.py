"""Ways to take something off the page: a file to download, or a text to copy."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from collector.text import csv_cell
from dashboard.routes import ASSETS


def csv_of(header: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([csv_cell("" if one is None else str(one)) for one in line] for line in lines)
    return file.getvalue()


def csv_button(name: str, make: Callable[[], str]) -> None:
    """The file is made only when someone asks for it."""
    st.download_button(
        "Download CSV",
        make,
        file_name=f"{name}.csv",
        mime="text/csv",
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def copy_button(what: str, content: str, key: str = "") -> None:
    """`key` tells apart buttons with the same words."""
    button = st.components.v2.component(
        "copy",
        html='<button class="copy" type="button" aria-live="polite"></button>',
        js=(ASSETS / "copy.js").read_text(encoding="utf-8"),
        isolate_styles=False,
    )
    button(key=f"copy {what} {key}", data={"label": f"Copy the {what}", "text": content}, width="content")


def to_copy(what: str, content: str) -> DeltaGenerator:
    """Returns the row that holds the button."""
    with st.container(gap="xsmall"):
        long_block(content, None)
        with (buttons := st.container(horizontal=True, vertical_alignment="center")):
            copy_button(what, content)
    return buttons


def long_block(content: str, language: str | None) -> None:
    long = content.count("\n") > 24
    st.code(content, language=language, wrap_lines=language is None, height=480 if long else "content")


def diff_block(diff: str, key: str) -> None:
    with st.container(key=f"diff-{key}"):
        long_block(diff, "diff")
