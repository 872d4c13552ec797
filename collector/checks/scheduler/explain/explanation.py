"""What `partof explain` says: one script's arithmetic, as JSON or in a before/after table."""

import re
from typing import NamedTuple

from collector.checks.scheduler.explain.simulation import Outcome, Wishes, choose, peak_rate, simulate
from collector.checks.scheduler.schedules import OWN_CURVE
from collector.checks.scheduler.slicing.source import code_lines
from collector.checks.scheduler.verdict.examination import Examination, examine
from collector.checks.scheduler.verdict.wording import crash_cause, name_of, number
from collector.records.code import Finding, Verdict
from collector.text import count, markdown, plain, shorten

_MOST_RATES_IN_A_CELL = 12


class Explanation(NamedTuple):
    finding: Finding
    excerpt: tuple[tuple[int, str], ...]
    settings: Wishes
    """Those in effect. One that the script has no use for is None."""
    outcome: Outcome | None
    """None when the script cannot be run under chosen settings."""
    remarks: tuple[str, ...] = ()
    """About settings that were given and could not be used."""


class Comparison(NamedTuple):
    before: list[Explanation]
    after: list[Explanation]
    """One for each count of processes."""


def explain(source: bytes, wishes: Wishes) -> Explanation:
    return _explain(source, examine(source), wishes)


def compare(before: bytes, after: bytes, wishes: Wishes) -> Comparison:
    """Both versions under the same settings, chosen to expose a fault in the earlier one if it has any."""
    versions = [(source, examine(source)) for source in (before, after)]
    runnable = [version for version in versions if version[1].script]
    runnable.sort(key=lambda version: not _has_fault_to_show(version[1]))
    shared = wishes
    if runnable:
        given = {name: value for name, value in wishes._asdict().items() if value is not None}
        on_several = wishes._replace(processes=wishes.processes or 2)
        shared = _explain(*runnable[0], on_several).settings._replace(**given)
    counts = sorted({1, 2, wishes.processes or 2})
    return Comparison(
        *([_explain(*version, shared._replace(processes=each)) for each in counts] for version in versions)
    )


def _has_fault_to_show(examination: Examination) -> bool:
    """A crash shows under any settings."""
    judgement = examination.judgement
    return bool(examination.finding.fix and judgement and not judgement.deciding.seen.crash)


def _explain(source: bytes, examination: Examination, wishes: Wishes) -> Explanation:
    finding, script, judgement = examination
    lines = code_lines(source)
    excerpt = tuple((line, lines[line - 1][:1000]) for line in finding.lines if line <= len(lines))
    if script is None or judgement is None:
        return Explanation(finding, excerpt, wishes, None)
    roles, point = script.roles, choose(examination, wishes)
    settings = Wishes(
        samples=point.samples,
        batch_size=point.batch_size,
        processes=point.processes,
        accumulation=point.accumulation,
        epochs=point.epochs if roles.epochs and (point.steps is None or wishes.epochs) else None,
        steps=point.steps,
        warmup=point.warmup if roles.warmup else None,
        schedule=point.schedule,
        step_rules=wishes.step_rules,
        learning_rate=peak_rate(script, wishes) if point.schedule == "polynomial" else wishes.learning_rate,
    )
    remarks = [
        f"The script has no setting for {_FLAGS[name]}, so it was not used."
        for name, given, used in zip(Wishes._fields, wishes, settings, strict=True)
        if given is not None and given != used
    ]
    if (
        wishes.epochs
        and point.steps is None
        and any(n.code == "epochs_option_ignored" for n in finding.notes)
    ):
        remarks.append(f"This run has {name_of(roles.steps, 'the steps')} unset, which its default prevents.")
    remarks += [
        f"This run has {name_of(roles.settings[key], 'the warm-up')} {value}."
        for key, value in roles.pinned.items()
        if key in roles.warmup_sources and value != roles.settings[key].default
    ]
    if roles.own_schedule == OWN_CURVE:
        remarks.append(
            f"The scheduler's own rates are not modelled: these are {point.schedule}, over its total."
        )
    outcome = simulate(script, point, wishes)
    if outcome.crashes and point.steps is None and (cause := crash_cause(judgement, roles)):
        outcome = outcome._replace(problem=f"It crashes: {cause}.")
    return Explanation(finding, excerpt, settings, outcome, tuple(remarks))


_FLAGS = {name: "--" + name.replace("_", "-") for name in Wishes._fields} | {"steps": "--max-train-steps"}


def flags(settings: Wishes) -> str:
    """The options that repeat a run."""
    given = zip(Wishes._fields, settings, strict=True)
    return " ".join(f"{_FLAGS[name]} {value}" for name, value in given if value is not None)


def as_json(path: str, explanation: Explanation) -> dict[str, object]:
    finding, outcome = explanation.finding, explanation.outcome or Outcome()
    settings = explanation.settings._asdict()
    settings["max_train_steps"] = settings.pop("steps")
    return {
        "path": path,
        "verdict": finding.verdict.value,
        "reason": finding.reason,
        "scheduler_total": outcome.total,
        "scheduler_warmup": outcome.warmup,
        "scheduler_steps_taken": outcome.moves,
        "optimizer_steps": outcome.optimizer_steps,
        "final_lr_fraction": outcome.final_rate,
        "lr_fractions": outcome.rates,
        "intended_lr_fractions": outcome.intended,
        "problem": outcome.problem,
        "settings": settings,
        "line": finding.line,
        "lines": finding.lines,
        "notes": [note.code for note in finding.notes],
        "severity": finding.severity,
        "fix": finding.fix,
        "partial": finding.partial,
        "crashes": finding.crashes,
    }


def comparison_json(path: str, comparison: Comparison, processes: int | None) -> dict[str, object]:
    """The later version as `as_json` gives it, and every run of both under `before` and `after`."""
    runs = {name: [as_json(path, each) for each in side] for name, side in comparison._asdict().items()}
    shown = next(each for each in comparison.after if each.settings.processes == (processes or 2))
    return as_json(path, shown) | runs


def as_markdown(path: str, comparison: Comparison, base: str) -> str:
    """A table for a pull request's description."""
    before, after = comparison.before[0], comparison.after[0]
    lines = [
        f"Learning-rate schedule of {_code(path)}: "
        f"**{verdict_words(before)}** at {_code(base)}, **{verdict_words(after)}** now.",
        "",
        "| Version | Processes | Planned total | Warm-up | Steps taken | Optimizer steps | Final rate "
        "| Rate after each step |",
        "|---|--:|--:|--:|--:|--:|--:|---|",
    ]
    for version, side in (("Before", comparison.before), ("After", comparison.after)):
        lines += [f"| {version} | {each.settings.processes} | {' | '.join(_cells(each))} |" for each in side]
    settings = (after if after.outcome else before).settings._replace(processes=None)
    lines += ["", "Rates are fractions of the peak. The runs are simulated from the source, by"]
    lines += [_code(f"partof explain {path} --base {base} {flags(settings)}".strip()) + "."]
    finding = after.finding
    faults = [note for note in finding.notes if not note.harmless]
    remaining = [f"{note.text} (line {note.line})" if note.line else note.text for note in faults]
    if finding.verdict is Verdict.OLD:
        remaining[:0] = filter(None, [finding.reason, finding.fix])
    if remaining:
        lines += [
            "",
            f"Still open ({count(len(remaining), 'point')}):",
            *(f"- {prose(each)}" for each in remaining),
        ]
    return "\n".join(lines)


def verdict_words(explanation: Explanation) -> str:
    return explanation.finding.verdict.value.replace("_", " ") + " in part" * explanation.finding.partial


def _cells(explanation: Explanation) -> list[str]:
    outcome = explanation.outcome
    if outcome is None or outcome.problem:
        return ["–"] * 5 + [prose(outcome.problem or "" if outcome else explanation.finding.reason)]
    rates = [fraction(each, digits=2) for each in outcome.rates or ()]
    if len(rates) > _MOST_RATES_IN_A_CELL:
        rates = [*rates[: _MOST_RATES_IN_A_CELL - 4], "…", *rates[-3:]]
    counts = (outcome.total, outcome.warmup, outcome.moves, outcome.optimizer_steps)
    return [*map(count_or_none, counts), fraction(outcome.final_rate), ", ".join(rates)]


def prose(text: str) -> str:
    """One of our sentences as Markdown. It may hold names from the script, so only options become code."""
    pieces = re.split(r"(--[\w-]+)", shorten(text.replace("`", ""), 600))
    # Each piece is escaped between two letters, so that it keeps its spaces.
    return "".join(
        _code(piece) if at % 2 else markdown(f"a {piece} a")[2:-2] for at, piece in enumerate(pieces)
    )


def _code(text: str) -> str:
    return "`" + plain(text).replace("`", "'").replace("|", "¦") + "`"


def count_or_none(value: float | None) -> str:
    return "none" if value is None else number(value)


def fraction(value: float | None, digits: int = 4) -> str:
    return f"{value or 0:.{digits}f}".rstrip("0").rstrip(".")
