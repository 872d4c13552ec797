"""What several views say about one item: its standing, its hints, its patch and its reviews."""

from pathlib import PurePosixPath

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from collector.board import hint_text, review_of
from collector.records.board import PullReview, Row
from collector.records.code import Verdict
from collector.text import shorten
from dashboard import downloads
from dashboard.markup import CRASHES, badge, bullets, link, small, sourced, standing_badge, text, with_options
from dashboard.scene import Scene

_HINTS_SHOWN = 3


def heading(scene: Scene, row: Row, told: str = "") -> DeltaGenerator:
    """The item's name, and who may take it and why. Returns the place for links beside it.

    `told` is a sentence that the view gives below, and that need not stand here too.
    """
    name, folder = scene.name_and_folder(row)
    offer = scene.offers.get(row.item.key)
    sentence, url = (offer.why, offer.url) if offer else (row.reason, row.url)
    why = sourced(sentence.removesuffix(told) or sentence, url)
    left, right = st.columns([3, 1], vertical_alignment="bottom")
    with left.container(gap="xxsmall"):
        st.header(text(name, 300), anchor=False)
        if folder:
            st.markdown(small(text(scene.name(row))))
        st.markdown(f"{standing_badge(scene.standing(row))} {CRASHES * row.crashes} {why}")
    return right.container(horizontal=True, horizontal_alignment="right")


def hints(scene: Scene, row: Row) -> None:
    said = [
        sourced(f"{hint_text(scene.tracker, hint)} “{shorten(hint.text, 300)}”", hint.url)
        for hint in row.cautions[-_HINTS_SHOWN:]
    ]
    if said:
        st.warning(bullets(said), title="Not sure, so read the source first", icon=":material/chat:")


def why_no_patch(scene: Scene, row: Row) -> str | None:
    """None if there is one, or none is to be expected."""
    file, code = row.file, scene.tracker.code
    if file is None or file.patch:
        return None
    if file.no_patch:
        return f"**No patch was written.** {with_options(file.no_patch)}"
    if row.verdict is Verdict.OLD and scene.tracker.snapshot:
        return "The snapshot holds no patches. Refresh to get them, or run `partof fix`."
    if row.verdict is Verdict.OLD and code and code.history_pending:
        return "Patches are written when the first refresh ends. If this file gets one, it appears here."
    return None


def patch(scene: Scene, row: Row) -> None:
    """Or the reason why there is none."""
    if reason := why_no_patch(scene, row):
        st.markdown(reason)
    if (file := row.file) is None or not file.patch:
        return
    if file.path != row.item.path or row.item.symbol:
        st.markdown(f"This patch is for the whole of {text(file.path)}, and for no other file.")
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
        st.markdown(small("It needs only `git apply`, run at the top of your clone."), width="content")


def reviews(scene: Scene, row: Row) -> None:
    """For each open pull request: whether it can be merged, and each finding with its source."""
    blocks = badge("Blocks", "red", "block")
    for pull in row.pulls:
        if (review := review_of(scene.board, pull.ref)) and review.stage:
            with st.card(review.stage.label, border=True, height="content"):
                title, author = text(review.pull.title, 200), text(review.pull.author)
                points = [f"{blocks * one.blocks} {sourced(one.text, one.url)}" for one in review.points]
                st.markdown(f"{link(pull.name, pull.url)} “{title}” by {author}")
                st.markdown(f"{answer(review)}\n{bullets(points)}")


def answer(review: PullReview) -> str:
    return f"**Can it be merged?** {text(review.answer)}"
