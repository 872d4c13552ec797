"""Scores the reading against labelled scenarios: `python -m benchmarks.score [-v] [NAME...]`.

A NAME is a scenario in tests/cases/, or the path of a file in the same format. The labels are model-labelled.
"""

import argparse
import json
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

import msgspec

from collector.board import build_board, offers
from collector.reading import read_thread
from collector.records.board import Status, Tracker
from collector.records.code import Change, Verdict
from collector.records.definition import Definition
from tests.support import scenarios

STATUSES = ("free", "taken", "in_review", "done")


def code_with_history(scenario):
    """The scenario's files. Its merged pull requests that no timeline shows stand in for git's history."""
    changes = [
        Change(
            date=datetime.fromisoformat(pull["closed_at"]),
            commit=pull["merge_commit"],
            path=path,
            before=Verdict.OLD,
            after=Verdict.FIXED,
            pull=pull["number"],
            author=pull["author"],
        )
        for pull in scenario["pulls"]
        if pull.get("merge_commit") and pull.get("links_to_tracker") is False and "head_sha" in scenario
        for path in pull["files"]
    ]
    return msgspec.structs.replace(scenarios.code_of(scenario), changes=tuple(changes))


def board_of(scenario, *, code=True):
    thread, at = scenarios.thread_of(scenario), datetime.fromisoformat(scenario["as_of"])
    code = code_with_history(scenario) if code and len(scenario["files"]) > 1 else None
    reading = read_thread(thread, Definition(), code)
    tracker = Tracker(thread=thread, code=code, definition=Definition(), reading=reading, refreshed_at=at)
    return build_board(tracker, at)


def compare(scenario, board):
    """Counts, and a line for each mistake. Items are matched by their source line, or else by order."""
    counts, mistakes = Counter(), []
    left = [row for row in board.rows if row.item.listed]
    plainly_free = {offer.row.item.key for offer in offers(board) if not offer.ask_first}
    for wanted in scenario["expected"]["items"]:
        line = wanted.get("line")
        row = next((r for r in left if line is None or (r.item.source or "").strip() == line.strip()), None)
        left = [other for other in left if other is not row]
        if not wanted.get("parent"):
            faults = list(_faults(wanted, row, row and row.item.key in plainly_free, counts))
            mistakes += [f"{(wanted.get('label') or line)[:60]}: {fault}" for fault in faults]
    counts["items given"] += len(left)
    counts["hints"] += sum(action.kind == "confirm" for action in board.actions)
    counts["unplaced"] += len(board.tracker.reading.unplaced)
    return counts, mistakes + [f"{row.item.label[:60]}: not an item" for row in left]


def _faults(wanted, row, plainly_free, counts):
    logins = {held.claim.login.lower() for held in row.claims} if row else set()
    pulls = {pull.ref.number for pull in row.pulls} if row else set()
    pairs = {
        "items": (
            {(row.item.checked, row.item.struck)} if row else set(),
            {(wanted["checked"], wanted.get("struck", False))},
        ),
        "claims": (
            logins - set(map(str.lower, wanted.get("either_claimants", ()))),
            set(map(str.lower, wanted["claimants"])),
        ),
        "pulls": (pulls - set(wanted.get("either_pulls", ())), set(wanted["pulls"])),
    }
    for kind, (given, expected) in pairs.items():
        counts.update(
            {f"{kind} right": len(given & expected), f"{kind} given": len(given), kind: len(expected)}
        )
        if given != expected:
            yield f"{kind} {sorted(given)}, not {sorted(expected)}"
    if row and not wanted["checked"] and not wanted.get("struck"):
        status = wanted.get("status") or (
            "taken" if wanted["claimants"] else "either" if wanted["pulls"] else "free"
        )
        fair = wanted.get("either_status") or (STATUSES if status == "either" else [status])
        done, free = row.status is Status.DONE, list(fair) == ["free"]
        made = {
            "wrong done": done and "done" not in fair and "status" in wanted,
            "unwarned": plainly_free and "free" not in fair,
            "withheld": free and not plainly_free,
        }
        counts.update({**made, "done": done, "not free": "free" not in fair, "free": free})
        yield from (name for name, happened in made.items() if happened)


def summary(counts):
    shares = [
        f"{kind} {counts[f'{kind} right'] / max(counts[f'{kind} given'], 1):.3f}/"
        f"{counts[f'{kind} right'] / max(counts[kind], 1):.3f} of {counts[kind]}"
        for kind in ("items", "claims", "pulls")
    ]
    pairs = (("wrong done", "done"), ("unwarned", "not free"), ("withheld", "free"))
    others = [f"{name} {counts[name]}/{counts[of]}" for name, of in pairs]
    return ", ".join([*shares, *others, f"{counts['hints']} to confirm", f"{counts['unplaced']} unplaced"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*scenarios.names(), *scenarios.faults()])
    parser.add_argument("-v", "--verbose", action="store_true", help="list every mistake")
    parser.add_argument("--no-code", action="store_true", help="read without the repository's files")
    options = parser.parse_args()
    totals = defaultdict(Counter)
    for name in options.names:
        file = Path(name)
        scenario = json.loads(file.read_text(encoding="utf-8")) if file.is_file() else scenarios.load(name)
        counts, mistakes = compare(scenario, board_of(scenario, code=not options.no_code))
        provenance = scenario.get("provenance")
        for group in {"all", provenance.get("items", "all") if isinstance(provenance, dict) else "all"}:
            totals[group].update(counts)
        if options.verbose and mistakes:
            print(file.stem, *mistakes, sep="\n    ")
    print("Shares are precision/recall.")
    for group, counts in sorted(totals.items(), reverse=True):
        print(f"{group}: {summary(counts)}")


if __name__ == "__main__":
    main()
