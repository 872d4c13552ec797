"""An explanation as `partof explain` prints it."""

import textwrap
from collections.abc import Sequence

from collector.checks.scheduler.explain.explanation import (
    Explanation,
    count_or_none,
    flags,
    fraction,
    verdict_words,
)
from collector.checks.scheduler.explain.simulation import Outcome
from collector.checks.scheduler.models.loaders import ceil_div
from collector.text import plain

_WIDTH = 100
_MOST_ROWS = 48
_BAR = 24


def as_text(path: str, explanation: Explanation) -> str:
    finding, verdict = explanation.finding, verdict_words(explanation)
    # The reason's numbers are those of one small run, and the settings below may be others.
    reason = f"For example, with {finding.reason}" if finding.reason[:1].isdigit() else finding.reason
    parts = [f"{plain(path)}: {verdict}\n" + _wrap(" ".join(filter(None, [reason, finding.severity])))]
    if explanation.excerpt:
        parts.append("Deciding lines\n" + _excerpt(explanation.excerpt))
    if outcome := explanation.outcome:
        lines = [f"  {plain(flags(explanation.settings))}", *map(_wrap, explanation.remarks)]
        parts += ["Settings\n" + "\n".join(lines), "Result\n" + _result(outcome)]
        if outcome.rates:
            parts.append(
                "Learning rate after each optimizer step, as a fraction of the peak\n" + _rates(outcome)
            )
    if finding.fix:
        parts.append("Fix\n" + _wrap(finding.fix))
    for title, harmless in (("Notes", False), ("Harmless notes", True)):
        notes = [
            f"{note.code}{f' (line {note.line})' if note.line else ''}: {note.text}"
            for note in finding.notes
            if note.harmless == harmless
        ]
        if notes:
            parts.append(f"{title}\n" + "\n".join(_wrap(note, hanging=True) for note in notes))
    return "\n\n".join(parts)


def _wrap(text: str, *, hanging: bool = False) -> str:
    return textwrap.fill(
        plain(text),
        _WIDTH,
        initial_indent="  ",
        subsequent_indent="  " * (1 + hanging),
        break_on_hyphens=False,
    )


def _excerpt(excerpt: Sequence[tuple[int, str]]) -> str:
    texts = textwrap.dedent("\n".join(plain(text.expandtabs(4)) for _, text in excerpt)).split("\n")
    width = len(str(excerpt[-1][0]))
    return "\n".join(
        f"  {line:>{width}}  {text[:160]}".rstrip() for (line, _), text in zip(excerpt, texts, strict=True)
    )


def _result(outcome: Outcome) -> str:
    if outcome.problem:
        return _wrap(outcome.problem)
    rows = {
        "Planned total": count_or_none(outcome.total),
        "Planned warm-up": count_or_none(outcome.warmup),
        "Scheduler steps taken": count_or_none(outcome.moves),
        "Optimizer steps": count_or_none(outcome.optimizer_steps),
        "Final rate": f"{fraction(outcome.final_rate)} of the peak",
    }
    return "\n".join(f"  {name:<23}{value}" for name, value in rows.items())


def _rates(outcome: Outcome) -> str:
    pairs = list(enumerate(zip(outcome.rates or (), outcome.intended or (), strict=True), 1))
    every = ceil_div(len(pairs), _MOST_ROWS)
    shown = pairs[::-every][::-1]
    lines = [f"  {'step':>7}  intended  actual"]
    for step, (actual, intended) in shown:
        bar = "#" * round(_BAR * min(1, max(0, actual)))
        lines.append(f"  {step:>7}  {intended:>8.4f}  {actual:.4f}  {bar}".rstrip())
    if every > 1:
        lines.append(f"  One step in {every} is shown. --json has all {len(pairs):,}.")
    return "\n".join(lines)
