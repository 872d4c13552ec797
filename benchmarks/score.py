"""Scores the reading against every scenario's expected reading: `python -m benchmarks.score [-v] [NAME...]`.

A NAME is a scenario in tests/cases/, or the path of a file in the same format. The labels are model-labelled.
"""

import argparse
import json
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import msgspec

from collector.reading import read_thread
from collector.records.code import Change, Verdict
from collector.records.definition import Definition
from tests.support import scenarios

GOAL = 0.97


@dataclass
class Tally:
    """Pairs of an item and a person, or of an item and a pull request."""

    right: int = 0
    extra: int = 0
    missed: int = 0

    def add(self, found, expected):
        self.right += len(found & expected)
        self.extra += len(found - expected)
        self.missed += len(expected - found)

    @property
    def precision(self):
        return self.right / (self.right + self.extra) if self.right + self.extra else 1.0

    @property
    def recall(self):
        return self.right / (self.right + self.missed) if self.right + self.missed else 1.0

    def __str__(self):
        return f"{self.precision:6.1%} {self.recall:6.1%} {self.right + self.missed:4}"


@dataclass
class Score:
    lines: int = 0
    items: int = 0
    ticks: int = 0
    surplus: int = 0
    silent: int = 0
    """Claimed items that would show as free, with no caution."""
    claims: Tally = field(default_factory=Tally)
    covers: Tally = field(default_factory=Tally)
    mistakes: list = field(default_factory=list)

    @property
    def meets_goal(self):
        rates = [rate for tally in (self.claims, self.covers) for rate in (tally.precision, tally.recall)]
        return self.items == self.ticks == self.lines and not self.surplus and min(rates) >= GOAL

    def __str__(self):
        found = f"{self.items}/{self.lines}" + (f"+{self.surplus}" if self.surplus else "")
        return f"{found:>9} {f'{self.ticks}/{self.lines}':>9}   {self.claims}   {self.covers} {self.silent:6}"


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
        if pull.get("merge_commit") and pull.get("links_to_tracker") is False
        for path in pull["files"]
    ]
    return msgspec.structs.replace(scenarios.code_of(scenario), changes=tuple(changes))


def score(scenario, totals, *, code=True):
    """Add one scenario to each of the totals. Items are matched by their source line, or else by order."""
    reading = read_thread(
        scenarios.thread_of(scenario), Definition(), code_with_history(scenario) if code else None
    )
    unmatched = [item for item in reading.items if item.listed]
    cautioned = {caution.item for caution in reading.cautions}
    for expected in scenario["expected"]["items"]:
        line = expected.get("line")
        item = next((i for i in unmatched if line is None or (i.source or "").strip() == line.strip()), None)
        key = item.key if item else None
        if item:
            unmatched.remove(item)
        named = (
            bool(item) and expected["label"] in item.label and expected.get("path", item.path) == item.path
        )
        ticked = bool(item) and (item.checked, item.struck) == (
            expected["checked"],
            expected.get("struck", False),
        )
        claimants = {claim.login for claim in reading.claims if claim.item == key}
        pulls = {cover.pull.number for cover in reading.covers if cover.item == key}
        wanted = (True, True, set(expected["claimants"]), set(expected["pulls"]))
        for total in totals:
            total.lines += 1
            total.items += named
            total.ticks += ticked
            total.claims.add(claimants, wanted[2])
            total.covers.add(pulls, wanted[3])
            total.silent += bool(wanted[2]) and not (claimants or pulls or key in cautioned)
            for what, got, want in zip(
                ("item", "tick", "claimants", "pulls"), (named, ticked, claimants, pulls), wanted, strict=True
            ):
                if got != want:
                    total.mistakes.append(
                        f"{expected['label']}: {what} {got or 'none'}, expected {want or 'none'}"
                    )
    for total in totals:
        total.surplus += len(unmatched)
        total.mistakes += [f"{item.label}: not an item" for item in unmatched]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=scenarios.names())
    parser.add_argument("-v", "--verbose", action="store_true", help="list every mistake")
    parser.add_argument("--no-code", action="store_true", help="read without the repository's files")
    options = parser.parse_args()
    print(f"{'':52}   {'claims':^18}   {'coverage':^18} shown")
    print(f"{'scenario':32} {'items':>9} {'ticks':>9}" + "    prec. recall    n" * 2 + "   free")
    total = Score()
    for name in options.names:
        file = Path(name)
        own = Score()
        scenario = json.loads(file.read_text(encoding="utf-8")) if file.is_file() else scenarios.load(name)
        score(scenario, [own, total], code=not options.no_code)
        print(f"{file.stem:32} {own}")
        for mistake in own.mistakes if options.verbose else ():
            print(f"    {mistake}")
    print(f"{'all':32} {total}")
    return 0 if total.meets_goal else 1


if __name__ == "__main__":
    raise SystemExit(main())
