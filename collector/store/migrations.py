"""The schema. A released migration never changes: add another, and raise `connection.FORMAT`."""

from collections.abc import Mapping

from collector.store.connection import APPLICATION_ID
from collector.store.library import Database, Migrations

migrations = Migrations("partof")


def _columns(text: str = "", integer: str = "") -> dict[str, type]:
    return {**dict.fromkeys(text.split(), str), **dict.fromkeys(integer.split(), int)}


def _per_tracker(db: Database, tables: Mapping[str, Mapping[str, type]]) -> None:
    for name, columns in tables.items():
        db.table(name).create(
            {"tracker": str, "position": int, **columns},
            pk=("tracker", "position"),
            foreign_keys=[("tracker", "trackers", "tracker")],
        )


@migrations(name="001_first_schema")
def first_schema(db: Database) -> None:
    db.execute(f"pragma application_id = {APPLICATION_ID}")
    authored = "author association url created_at updated_at"
    issue = _columns(f"repo title body state {authored} assignees", "number")
    finding = _columns("verdict reason lines notes severity fix", "line partial relevant")
    tracker = _columns(
        "clone_url sub_issues resume refreshed_at definition definition_file", "complete rules"
    )
    db.table("trackers").create({"tracker": str, **issue, **tracker}, pk="tracker")
    db.table("aliases").create(_columns("name tracker"), pk="name")
    db.table("findings").create(_columns("check_id blob finding"), pk=("check_id", "blob"))
    said_by_github = {
        "issues": issue,
        "comments": _columns(f"pull body {authored}", "id minimized"),
        "pulls": _columns(
            f"pull repo title body state {authored} closed_at closed_by head_sha"
            " labels files closes mentions",
            "number draft landed complete",
        ),
        "reviews": _columns("pull author association state url submitted_at", "id"),
    }
    found_in_code = {
        "code": _columns("commit committed_at check paths moves resume"),
        "verdicts": {**_columns("path blob"), **finding, **_columns("excerpt runs")},
        "head_verdicts": {**_columns("commit path", "pull"), **finding},
        "history": _columns("date commit", "old fixed"),
        "changes": _columns("date commit path before after author", "pull"),
    }
    concluded = {
        "items": _columns(
            "key label path group source url problem issue claim_name status reason",
            "listed checked struck parent comment_id line",
        ),
        "claims": _columns(
            "item login at url acknowledged_by acknowledged_at acknowledged_url", "asks_approval"
        ),
        "coverage": _columns("item pull how"),
        "unplaced": _columns("login at url text reason candidates", "comment_id"),
        "cautions": _columns("item login at url text"),
    }
    _per_tracker(db, said_by_github | found_in_code | concluded)
    for table, column in (("claims", "item"), ("coverage", "item"), ("pulls", "pull"), ("verdicts", "path")):
        db.table(table).create_index(["tracker", column])
    for name, query in _FIRST_VIEWS.items():
        db.create_view(name, query)


@migrations(name="002_evidence_and_patches")
def evidence_and_patches(db: Database) -> None:
    """A column's default is what the record says when nothing is known, so older rows read soundly."""
    text, number = "text", "integer"
    zero, empty_list = "integer not null default 0", "text not null default '[]'"
    issue = {"locked": zero, "closed_at": text, "closed_by": text, "state_reason": text}
    finding = {"crashes": zero, "matches": empty_list}
    added = {
        "trackers": {
            **issue,
            "default_branch": "text not null default 'main'",
            "pushers": empty_list,
            "gaps": empty_list,
            "had_checklist": zero,
            "saved_ns": zero,
        },
        "issues": issue,
        "pulls": {
            **dict.fromkeys(("edited_at", "mentioned_at", "checks"), text),
            **dict.fromkeys(("linked_by_hand", "closes_by_commit", "closes_only_by_commit"), empty_list),
            "conflicts": number,
        },
        "code": {"counts_matches": zero, "has_silent_rule": zero, "history_pending": zero},
        "verdicts": {**finding, "symbols": empty_list, "patch": text, "no_patch": text},
        "head_verdicts": {**finding, "verdict_before": text, "matches_before": zero},
        "history": {"match_count": number},
        "items": {"symbol": text, "under": text, "issue_done": zero, "verdict": text},
        "coverage": {"finishes": "integer not null default 1"},
        "cautions": {
            "kind": "text not null default 'claim'",
            "comment_id": number,
            "pull": text,
            "rule": "text not null default ''",
            "fleeting": zero,
        },
    }
    for table, columns in added.items():
        for column, kind in columns.items():
            db.execute(f'alter table {table} add column "{column}" {kind}')
    _per_tracker(db, {"evidence": _columns("item how login by at url text rule")})
    # An item that is one function has its own verdict, whatever the rest of its file holds.
    verdict = "case when i.symbol is null then v.verdict else i.verdict end as verdict"
    db.create_view("board", _FIRST_VIEWS["board"].replace("v.verdict", verdict), replace=True)


_FIRST_VIEWS = {
    "board": """
        select i.tracker, i.position, i.key, i.label, i.path, i.listed, i.checked,
            v.verdict, i.status, i.reason,
            (select group_concat(login, ' ') from claims c where c.tracker = i.tracker and c.item = i.key)
                as claimants,
            (select group_concat(pull, ' ') from coverage c where c.tracker = i.tracker and c.item = i.key)
                as pulls
        from items i left join verdicts v on v.tracker = i.tracker and v.path = i.path
        order by i.tracker, i.position""",
    "remaining": "select * from board where status != 'done'",
    "pull_coverage": """
        select c.tracker, c.pull, c.item, i.path, c.how,
            case when p.landed or c.how = 'history' then 'merged' else p.state end as state,
            p.author, p.url, p.closed_at, h.verdict as verdict_at_head
        from coverage c
        join items i on i.tracker = c.tracker and i.key = c.item
        left join pulls p on p.tracker = c.tracker and p.pull = c.pull
        left join head_verdicts h on h.tracker = c.tracker and h.pull = p.number and h.path = i.path
        order by c.tracker, c.position""",
    "burn_down": 'select tracker, date, "commit", old, fixed from history order by tracker, position',
}
