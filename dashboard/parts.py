"""What several views say about one item: its standing, its hints, its patch, and a pull request's review."""

from pathlib import PurePosixPath

import streamlit as st

from collector.board import hint_text
from collector.records.board import PullReview, Row
from collector.records.code import CheckedFile
from dashboard import downloads
from dashboard.markup import CRASHES, badge, bullets, small, sourced, standing_badge, text, with_options
from dashboard.scene import Scene

_HINTS_SHOWN = 3


def heading(scene: Scene, row: Row) -> None:
    """The item's name, and who may take it and why."""
    name, folder = scene.name_and_folder(row)
    offer = scene.offers.get(row.item.key)
    why = sourced(offer.why, offer.url) if offer else sourced(row.reason, row.url)
    with st.container(gap="xxsmall"):
        st.header(text(name, 300), anchor=False)
        if folder:
            st.markdown(small(text(scene.name(row))))
        st.markdown(f"{standing_badge(scene.standing(row))} {CRASHES * row.crashes} {why}")


def hints(scene: Scene, row: Row) -> None:
    for hint in row.cautions[-_HINTS_SHOWN:]:
        said = sourced(f"{hint_text(scene.tracker, hint)} “{hint.text[:300]}”", hint.url)
        st.warning(f"**A hint, not a fact:** {said}", icon=":material/chat:")


def patch(file: CheckedFile) -> None:
    """Or the reason why there is none. Nothing, where the check has not tried."""
    if file.no_patch:
        st.markdown(f"**No patch was written.** {with_options(file.no_patch)}")
    if not file.patch:
        return
    downloads.diff_block(file.patch, "patch")
    with st.container(horizontal=True, vertical_alignment="center"):
        name = f"{PurePosixPath(file.path).name}.patch"
        st.download_button(
            "Download the patch",
            file.patch,
            name,
            "text/x-diff",
            on_click="ignore",
            icon=":material/download:",
        )
        st.markdown(small("Apply it with `git apply`, at the top of your clone."), width="content")


def review(found: PullReview) -> str:
    """Whether it can be merged, and each finding with its source."""
    blocks = badge("Blocks", "red", "block")
    points = [f"{blocks * point.blocks} {sourced(point.text, point.url)}" for point in found.points]
    return f"**{text(found.answer)}**\n{bullets(points)}"
