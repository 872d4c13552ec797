"""Find a script: what can I take, how, and where does my own work stand?"""

from collections.abc import Iterator

import pandas as pd
import streamlit as st

from collector.board import Offer, guide
from collector.records.board import CoveringPull, HeldClaim, Row, Status
from collector.text import count, day
from dashboard import routes, tables
from dashboard.markup import (
    badge,
    bullets,
    deadline,
    link,
    sourced,
    status_badge,
    text,
    web_address,
    with_options,
)
from dashboard.scene import Scene

_ASK_FIRST = badge("Ask first", "yellow", "contact_support")
_OWN_SHOWN = 30


def show(scene: Scene) -> None:
    st.header(f"Find {scene.a_noun}", anchor=False)
    left, right = st.columns([6, 7], gap="medium")
    with left:
        _offers(scene)
        with routes.remembered(scene, "login"):
            login = _own_work(scene)
    with right:
        _chosen(scene, login)


def _offers(scene: Scene) -> None:
    found = scene.offers
    if not found:
        totals = scene.summary
        why = (
            f"All {count(totals.left, scene.noun)} left are taken"
            if totals.left > 1
            else "The last one is taken"
        )
        st.info(
            f"**Nothing is free to take.** {why if totals.left else 'No work is left'}.",
            icon=":material/task_alt:",
        )
        return
    ask = sum(offer.ask_first for offer in found)
    st.markdown(
        f"**{len(found) - ask:,}** free to take"
        + (f", and **{ask:,}** more to ask about first." if ask else ".")
    )

    def choose() -> None:
        st.query_params["item"] = scene.name(found[st.session_state["chosen"].row].row)

    frame = pd.DataFrame(
        [
            ("Ask first" if offer.ask_first else "Take", *map(tables.cell, scene.name_and_folder(offer.row)))
            for offer in found
        ],
        columns=["choose", "name", "place"],
    )
    columns = {
        "choose": st.column_config.ButtonColumn("", key="chosen", on_click=choose, width=84, pinned=True),
        "name": st.column_config.TextColumn(scene.noun.capitalize()),
    }
    if any(frame["place"]):
        columns["place"] = st.column_config.TextColumn("Folder")
    tables.show_table(frame, columns, lines=10, alt=f"The {scene.noun}s on offer, best first")
    tables.download_button(
        "on-offer",
        lambda: tables.csv_of(
            ("name", "ask_first", "why", "url"),
            ((one.row.name, str(one.ask_first).lower(), one.why, one.row.url) for one in found),
        ),
    )


def _own_work(scene: Scene) -> str:
    with st.card("Your work", border=True, height="content"):
        typed = st.text_input(
            "Your GitHub login",
            key="login",
            bind="query-params",
            max_chars=100,
            placeholder="To see your claims, pull requests and deadlines",
        )
        login = typed.strip().removeprefix("@").lower()
        if not login:
            return ""
        rows = _rows_of(scene, login)
        for row in rows[:_OWN_SHOWN]:
            lines = bullets(list(_own_lines(scene, row, login)))
            st.markdown(f"**{text(scene.short_name(row), 200)}** {status_badge(row.status)}\n{lines}")
        if len(rows) > _OWN_SHOWN:
            st.caption(f"And {len(rows) - _OWN_SHOWN:,} more: search for your login in the overview.")
        unplaced = [one for one in scene.tracker.reading.unplaced if one.login.lower() == login]
        for one in unplaced[-_OWN_SHOWN:]:
            st.warning(
                f"Your {link(f'comment of {day(one.at)}', one.url)} could not be placed. {text(one.reason)} "
                f"Comment again with the {scene.noun}'s full name."
            )
        if not rows and not unplaced:
            st.caption(f"No claim or pull request by {text(login)} is on this tracker.")
    return login


def _claim_of(row: Row, login: str) -> HeldClaim | None:
    return next((held for held in row.claims if held.claim.login.lower() == login), None)


def _pulls_of(row: Row, login: str) -> list[CoveringPull]:
    return [pull for pull in row.pulls if pull.author and pull.author.lower() == login]


def _rows_of(scene: Scene, login: str) -> list[Row]:
    """Unfinished ones first."""
    rows = [row for row in scene.rows if _claim_of(row, login) or _pulls_of(row, login)] if login else []
    return sorted(rows, key=lambda row: row.status is Status.DONE)


def _own_lines(scene: Scene, row: Row, login: str) -> Iterator[str]:
    now, pulls = scene.board.as_of, _pulls_of(row, login)
    if held := _claim_of(row, login):
        claim = held.claim
        line = f"{link('Claimed', claim.url)} on {day(claim.at)}"
        if claim.acknowledged_by:
            line += f", {link('acknowledged', claim.acknowledged_url)} by {text(claim.acknowledged_by)}"
        elif row.status is Status.CLAIMED:
            line += ", not acknowledged yet"
        if held.expires and not any(pull.state == "open" for pull in pulls):
            if held.stale:
                line += f". **It went stale on {day(held.expires)}:** comment to keep it"
            else:
                line += f". With no word from you, it goes stale on **{deadline(held.expires, now)}**"
        yield f"{line}."
    policy = scene.tracker.definition.auto_close
    label = (
        f" Ask a maintainer for the {text(policy.bypass_label)} label."
        if policy and policy.bypass_label
        else ""
    )
    for pull in pulls:
        state = "was closed by the bot" if pull.closed_by_bot else f"is {pull.state}"
        line = f"{link(pull.name, pull.url)} {state}" + (f" ({pull.outcome})." if pull.outcome else ".")
        if pull.auto_close_due:
            line += f" **The bot may close it from {deadline(pull.auto_close_due, now)}.**"
        if pull.closes_tracker and scene.summary.left > 1:
            number = scene.tracker.thread.issue.number
            line += f' **Merging it would close the whole tracker:** it should say "Part of #{number}".'
        at_risk = pull.auto_close_due or pull.closes_tracker or pull.closed_by_bot
        yield line + (label if at_risk and row.status is not Status.DONE else "")


def _chosen(scene: Scene, login: str) -> None:
    offered = {offer.row.item.key: offer for offer in scene.offers}
    own = {row.item.key: row for row in _rows_of(scene, login) if row.status is not Status.DONE}
    rows = own | {key: offer.row for key, offer in offered.items()}
    row = routes.wanted_row(scene) or next(iter(rows.values()), None)
    if row is None:
        return
    rows.setdefault(row.item.key, row)

    def describe(one: Row) -> str:
        offer = offered.get(one.item.key)
        if one.item.key in own:
            return f"{scene.full_name(one)} (yours)"
        return scene.full_name(one) + (" (not free)" if offer is None else " (ask first)" * offer.ask_first)

    routes.pick_row(f"The {scene.noun} to take", scene, list(rows.values()), row, describe)
    offer = offered.get(row.item.key)
    _standing(scene, row, offer)
    if offer or row.item.key in own:
        _steps(scene, row, login)
    elif row.status is not Status.DONE:
        st.info("This one is not on offer. If it is yours, enter your login to see the remaining steps.")


def _standing(scene: Scene, row: Row, offer: Offer | None) -> None:
    mark = _ASK_FIRST if offer and offer.ask_first else status_badge(row.status)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{mark} {sourced(offer.why if offer else row.reason, row.url)}", width="stretch")
        routes.link_to(routes.ITEM, "Details", scene, row)
    for caution in row.cautions[-3:]:
        said = f"{text(caution.login)} {link('wrote', caution.url)} on {day(caution.at)}"
        st.warning(f"{said}: “{text(caution.text, 300)}”", icon=":material/chat:")


def _steps(scene: Scene, row: Row, login: str) -> None:
    tracker, steps, held = scene.tracker, guide(scene.board, row, login or None), _claim_of(row, login)
    claim, wait, fix, check, send = (
        f"**{n}.** {with_options(step)}" for n, step in enumerate(steps.steps, 1)
    )
    with st.container(border=True):
        st.markdown(claim)
        if held and not held.stale:
            _settled(f"You {link('claimed it', held.claim.url)} on {day(held.claim.at)}.")
        elif any(pull.state == "open" for pull in _pulls_of(row, login)):
            _settled("Your pull request is open, which outranks a claim.")
        elif tracker.snapshot:
            st.caption(
                "The snapshot offers no comment to copy: its checklist is partial, and someone may have "
                f"taken this since. Refresh, or read {link('the thread', tracker.thread.issue.url)}."
            )
        else:
            _to_copy("claim", steps.claim_comment)
            if address := web_address(tracker.thread.issue.url):
                st.link_button("Open the issue to comment", address, icon=":material/open_in_new:")
        st.markdown(wait)
        if held and held.claim.acknowledged_by:
            answer = link("acknowledged it", held.claim.acknowledged_url)
            _settled(f"{text(held.claim.acknowledged_by)} {answer}.")
        st.markdown(" ".join([fix, " · ".join(_fix_links(scene, row))]))
        st.markdown(check)
        if steps.check_command:
            _to_copy("command", steps.check_command)
        st.markdown(send)
        st.caption("Title")
        _to_copy("title", steps.pull_title)
        st.caption(
            "Description" + ("" if held else ". Once you have claimed it, your login fills in the links.")
        )
        _to_copy("description", steps.pull_body)
        if steps.auto_close_warning:
            st.warning(text(steps.auto_close_warning), icon=":material/smart_toy:")


def _settled(line: str) -> None:
    st.markdown(f":green[:material/check_circle:] {line}")


def _fix_links(scene: Scene, row: Row) -> Iterator[str]:
    if number := scene.tracker.definition.contributors.reference_pull:
        yield link("The reference fix", f"{scene.tracker.repo_url}/pull/{number}/files")
    if web_address(row.permalink):
        yield link("The code", row.permalink)


def _to_copy(name: str, content: str) -> None:
    st.container(key=f"copy-{name}").code(content, language=None, wrap_lines=True)


if __name__ == "__main__":
    show(routes.current_scene())
