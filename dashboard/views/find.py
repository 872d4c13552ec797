"""Find a script: what can I take, how, and where does my own work stand?"""

from collections.abc import Sequence

import streamlit as st

from collector.board import Guide, Offer, Standing, Step, Where, Work, guide, own_work
from collector.records.board import Row
from collector.text import count, day
from dashboard import choosing, downloads, parts, routes, tables
from dashboard.markup import deadline, link, small, sourced, standing_badge, text, web_address, with_options
from dashboard.scene import Scene

_OWN_SHOWN = 30
_COPIES = {"claim": "comment", "ask": "comment", "fix": "fix command", "check": "check command"}


def show(scene: Scene) -> None:
    with st.container():  # Containers keep the controls in one place, whatever is drawn above them.
        if row := choosing.named_row(routes.FIND, scene):
            _heading(scene, row)
        else:
            st.header(f"Find {scene.a_noun}", anchor=False)
    login = _login()
    if row:
        _take(scene, row, login)
        return
    with st.container():
        if login:
            with st.card("Your work", border=True, height="content", key="own"):
                _own_work(scene, login)
    _offers(scene, login)


def _heading(scene: Scene, row: Row) -> None:
    login = st.query_params.get("login")
    with parts.heading(scene, row):
        details = routes.row_address(routes.ITEM, scene, row, login=login)
        st.link_button("Details", details, icon=":material/description:")
        others = routes.address(routes.FIND, scene.ref, login=login)
        st.link_button("Choose another", others, icon=":material/list:")


def _login() -> str:
    typed = st.text_input(
        "Your GitHub login",
        key="login",
        bind="query-params",
        max_chars=100,
        placeholder="Optional: shows your work and deadlines",
        width=320,
    )
    return typed.strip().removeprefix("@").lower()


def _offers(scene: Scene, login: str) -> None:
    offers, totals = list(scene.offers.values()), scene.summary
    if not offers:
        why = "Each one that is left is taken." if totals.left else "No work is left."
        if totals.standings[Standing.ON_HOLD]:
            why = "The tracker takes no claims now."
        st.info(f"**Nothing is free to take.** {why}", icon=":material/task_alt:")
        return
    free, ask = totals.standings[Standing.FREE], totals.standings[Standing.ASK_FIRST]
    st.markdown(
        f"**{free:,}** free to take"
        + f", and **{ask:,}** to ask about first" * bool(ask)
        + ". Choose one for its steps."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        query = tables.search_box("offer")
        downloads.csv_button("on-offer", lambda: _csv(offers))
    rows = tables.searched(scene, [offer.row for offer in offers], query)
    said = "" if rows else f"No {scene.noun} on offer matches."
    if query and (others := len(tables.matching(scene, query)) - len(rows)):
        overview = routes.address(routes.OVERVIEW, scene.ref, show="All", q=query)
        said += f" [{count(others, 'match is', 'matches are')} not on offer]({overview})."
    if said:
        st.markdown(said)
    tables.show_rows(
        scene,
        rows,
        lambda row: {
            **tables.name_cells(routes.FIND, scene, row, login=login),
            **tables.state_cells(scene, row),
            "Why": small(sourced(scene.offers[row.item.key].why, scene.offers[row.item.key].url)),
        },
    )


def _csv(offers: Sequence[Offer]) -> str:
    lines = ((one.row.name, str(one.ask_first).lower(), one.why, one.url or one.row.url) for one in offers)
    return downloads.csv_of(("name", "ask_first", "why", "url"), lines)


def _own_work(scene: Scene, login: str) -> None:
    found = own_work(scene.board, login)
    for work in found[:_OWN_SHOWN]:
        name = routes.row_link(routes.FIND, scene, work.row, login=login)
        st.markdown(f"**{name}** {standing_badge(scene.standing(work.row))}  \n{_where(scene, work)}")
    if len(found) > _OWN_SHOWN:
        everything = routes.address(routes.OVERVIEW, scene.ref, show="All", q=f"@{login}")
        st.markdown(f"[And {len(found) - _OWN_SHOWN:,} more]({everything})")
    unplaced = [one for one in scene.tracker.reading.unplaced if one.login.lower() == login]
    for one in unplaced[-_OWN_SHOWN:]:
        st.warning(
            f"Your {link(f'comment of {day(one.at)}', one.url)} could not be placed. {text(one.reason)} "
            f"Comment again with the {scene.noun}'s full name."
        )
    if not found and not unplaced:
        st.markdown(f"No claim or pull request by {text(login)} is on this tracker.")


def _where(scene: Scene, work: Work) -> str:
    due = f"**Due {deadline(work.due, scene.board.as_of)}. {text(work.at_stake)}** " if work.due else ""
    return due + sourced(work.text, work.url)


def _take(scene: Scene, row: Row, login: str) -> None:
    steps = guide(scene.board, row, login or None)
    parts.hints(scene, row)
    if work := steps.work:
        pressing = work.due or work.where in (Where.BOT_CLOSED, Where.STALE, Where.REFUSED)
        (st.warning if pressing else st.info)(_where(scene, work), icon=":material/person:")
    elif not steps.todo:
        yours = " If it is yours, enter your login to see your steps." if row.is_left and not login else ""
        st.info(f"This one is not on offer.{yours}", icon=":material/block:")
    for number, step in enumerate(steps.todo, 1):
        with st.container(border=True, key=f"step-{number}"):
            _step(scene, row, number, step)
            if step.kind == "open":
                _pull_request(steps, by_command=bool(step.copy))
    parts.reviews(scene, row)


def _step(scene: Scene, row: Row, number: int, step: Step) -> None:
    tracker = scene.tracker
    is_comment = step.copy and step.kind in ("claim", "ask")
    links = [] if is_comment else [("The code" if step.kind == "fix" else "Source", step.url)]
    if step.kind == "fix" and (reference := tracker.definition.contributors.reference_pull):
        links.append(("The reference fix", f"{tracker.repo_url}/pull/{reference}/files"))
    sources = " · ".join(link(label, url) for label, url in links if web_address(url))
    done = ":green-badge[:material/check_circle: Done]" * step.done
    st.markdown(f"**{number}.** {done} {with_options(step.text)} {sources}")
    if is_comment and tracker.snapshot:
        st.markdown(
            "The snapshot offers no comment to copy: its checklist is partial, and someone may have "
            f"taken this since. Refresh, or read {link('the thread', step.url)}."
        )
    elif step.copy:
        with downloads.to_copy(_COPIES.get(step.kind, "command"), step.copy):
            if is_comment and (address := web_address(step.url)):
                st.link_button("Post it on GitHub", address, icon=":material/open_in_new:")
    if step.kind == "fix":
        parts.patch(scene, row)


def _pull_request(steps: Guide, *, by_command: bool) -> None:
    st.markdown(f"{'Or start' if by_command else 'Start'} from this title and description:")
    downloads.to_copy("title", steps.pull_title)
    downloads.to_copy("description", steps.pull_body)
    if steps.auto_close_warning:
        st.warning(text(steps.auto_close_warning), icon=":material/smart_toy:")
