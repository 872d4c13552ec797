"""What a pull request says about one script's schedule, whoever wrote the fix."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from collector.checks.scheduler.explain.explanation import as_markdown, compare, prose
from collector.checks.scheduler.explain.simulation import Wishes
from collector.checks.scheduler.repair.arithmetic import UNLESS_SPLIT, Arithmetic
from collector.checks.scheduler.repair.launching import training_command
from collector.checks.scheduler.repair.refusal import NOT_FOLLOWED, Refusal
from collector.checks.scheduler.repair.site import find_site
from collector.checks.scheduler.repair.terms import Role, Terms
from collector.checks.scheduler.verdict.examination import Examination, examine
from collector.checks.scheduler.verdict.wording import name_of
from collector.records.code import Verdict
from collector.text import code_span

_CAVEATS = ("split_keyword", "epochs_option_ignored")
"""Harmless notes that say when the fault shows."""
_NOT_RUN = (
    "**Not run yet.** It is built from the script's options. Fill in the values in angle brackets, run it "
    "before and after the change, and compare the learning rates that it logs."
)


def describe(path: str, before: bytes, after: bytes, base: str) -> dict[str, str]:
    old, new = examine(before), examine(after)
    if not (old.finding.relevant or new.finding.relevant):
        return {}
    comparison = compare(before, after, Wishes())
    sections = {
        "What was wrong": "\n\n".join(_faults(old)) or "The check found no fault before this change.",
        "What changed": "\n".join(_changes(old, new)) or "(fill in)",
        "Before and after": as_markdown(path, comparison, base),
    }
    if new.script:
        command = training_command(path, new.script, comparison.after[0].settings)
        sections["A training command"] = f"{_NOT_RUN}\n\n```sh\n{command}\n```"
    return sections


def _faults(old: Examination) -> Iterator[str]:
    finding = old.finding
    if finding.verdict is Verdict.UNKNOWN:
        yield prose(f"The check could not judge the earlier version. {finding.reason}")
    if finding.verdict is Verdict.OLD and old.judgement:
        example = f"For example, with {finding.reason}" if finding.reason[:1].isdigit() else finding.reason
        if not old.judgement.deciding.seen.crash:
            yield from _cause(old)
        yield prose(f"{example} {finding.severity or ''}")
    for note in finding.notes:
        is_told = note.code == "epoch_mode_error"  # By the reason and the severity.
        if not (note.harmless or is_told) or (note.code in _CAVEATS and finding.verdict is Verdict.OLD):
            yield prose(note.text)


def _cause(old: Examination) -> Iterator[str]:
    _, script, judgement = old
    assert script and judgement
    with suppress(Refusal, *NOT_FOLLOWED):
        arithmetic = Arithmetic(script, judgement)
        text = f"The scheduler {arithmetic.stepping}, and its total did not match that."
        if arithmetic.counts_unsharded and (loader := arithmetic.term(Role.LOADER)):
            length = code_span(f"len({ast.unparse(loader)})")
            text += f" The total came from {length} before `prepare` shards the batches among the processes."
        yield text


def _changes(old: Examination, new: Examination) -> Iterator[str]:
    was, now = _formulas(old), _formulas(new)
    for name, formula in now.items():
        if name not in was:
            yield f"- {name} is {code_span(formula)}."
        elif was[name] != formula:
            yield f"- {name}\n  - was {code_span(was[name])}\n  - is now {code_span(formula)}"
    if UNLESS_SPLIT in str(now) and UNLESS_SPLIT not in str(was):
        yield f"- `{UNLESS_SPLIT}` is 1 where accelerate really splits the batches, and else the processes."
    codes = [{note.code for note in each.finding.notes} for each in (old, new)]
    if new.script and "stale_warning_check" in codes[0] - codes[1]:
        yield "- The warning after `prepare` no longer fires on correct runs."
    if new.script and "run_ends_early" in codes[0] - codes[1]:
        yield "- A run that is given in steps now makes them all."


def _formulas(examination: Examination) -> dict[str, str]:
    """The scheduler's total for each way to give a run's length, and its warm-up, in the script's names."""
    _, script, judgement = examination
    formulas: dict[str, str] = {}
    if script and judgement:
        with suppress(Refusal, *NOT_FOLLOWED):
            site, terms, roles = find_site(script, judgement.deciding.scheduler), Terms(script), script.roles
            ways = [name_of(roles.epochs, "epochs")] * roles.by_epochs
            ways += [name_of(roles.steps, "steps")] * bool(roles.steps)
            for way, formula in zip(ways, terms.formulas(site.total.node, site.statement), strict=True):
                formulas[prose(f"Given {way}, the scheduler's total")] = formula
            if site.warmup:
                formulas["The warm-up"] = terms.formulas(site.warmup.node, site.statement)[0]
    return formulas
