"""Tries the patches that may mend a script, smallest first, until one is proved."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

from collector.checks.scheduler.repair.arithmetic import Arithmetic
from collector.checks.scheduler.repair.companions import recount_always, scale_warning
from collector.checks.scheduler.repair.draft import Draft
from collector.checks.scheduler.repair.proof import SIZING, changes_warmup, prove
from collector.checks.scheduler.repair.refusal import NOT_FOLLOWED, Refusal
from collector.checks.scheduler.repair.sizing import Sizing
from collector.checks.scheduler.slicing import notebooks
from collector.checks.scheduler.verdict.examination import Examination, examine
from collector.checks.scheduler.verdict.notes import PARTIAL
from collector.records.code import Note, Repair, Verdict
from collector.text import listing

_STALE = "stale_warning_check"


class _Version(NamedTuple):
    source: bytes
    examination: Examination

    def note(self, *codes: str) -> Note | None:
        return next((note for note in self.examination.finding.notes if note.code in codes), None)

    def arithmetic(self) -> Arithmetic:
        _, script, judgement = self.examination
        assert script and judgement
        return Arithmetic(script, judgement)


_Examiner = Callable[[Draft], _Version]


def repair(data: bytes, examination: Examination) -> Repair:
    with ExitStack() as trees:

        def examined(draft: Draft) -> _Version:
            text = draft.result()
            version = _Version(text, examine(text))
            if script := version.examination.script:
                trees.callback(script.program.index.release)
            return version

        return _repair(_Version(data, examination), examined)


def _repair(old: _Version, examined: _Examiner) -> Repair:
    finding = old.examination.finding
    if finding.verdict is Verdict.UNKNOWN:
        return Repair(reason=finding.reason, line=finding.line)
    missized = finding.verdict is Verdict.OLD or old.note(*PARTIAL)
    if not (missized or old.note(_STALE)):
        return Repair(reason=finding.reason, line=finding.line, patched=old.source)
    try:
        _require_mendable(old)
        new = _resized(old, examined) if missized else old
        warning = new.note(_STALE)
        new = _with_warning_scaled(new, warning, examined) if warning else new
        _require_whole(old, new)
        summary = _summary(old, new, warned=warning is not None)
    except Refusal as refusal:
        return Repair(reason=refusal.why, line=refusal.line)
    except NOT_FOLLOWED:
        return Repair(
            reason="The check cannot follow the further runs that a patch needs.", line=finding.line
        )
    return Repair(reason=summary, line=finding.line, patched=new.source)


def _require_mendable(old: _Version) -> None:
    line = old.examination.finding.line
    if notebooks.is_notebook(old.source):
        raise Refusal(line, f"Notebooks are not patched. {old.examination.finding.fix or ''}".strip())
    if turns := old.note("alternating"):
        raise Refusal(
            turns.line,
            f"{turns.text} Its total depends on how the turns are shared, which is yours to decide.",
        )


def _resized(old: _Version, examined: _Examiner) -> _Version:
    start, arithmetic = old, old.arithmetic()
    if old.note("run_ends_early"):
        draft = Draft(old.source, arithmetic.index)
        recount_always(draft, arithmetic)
        start = examined(draft)
        if not start.examination.script:
            start = old
        arithmetic = start.arithmetic()
    failure = Refusal(old.examination.finding.line, "No total was found that fits this script.")
    for total in arithmetic.totals():
        for rank, warmup in enumerate(arithmetic.warmups()):
            draft = Draft(start.source, arithmetic.index)
            Sizing(draft, arithmetic, total, warmup).write()
            new = examined(draft)
            try:
                prove(old.examination, new.examination)
            except Refusal as refusal:
                failure = failure if rank else refusal
            else:
                return new
    raise failure


def _with_warning_scaled(version: _Version, warning: Note, examined: _Examiner) -> _Version:
    arithmetic = version.arithmetic()
    draft = Draft(version.source, arithmetic.index)
    scale_warning(draft, arithmetic, warning.line or 0)
    return examined(draft)


def _require_whole(old: _Version, new: _Version) -> None:
    """No fault is left in part, and no name has lost its definition."""
    before, after = old.examination, new.examination
    if not after.script or after.finding.verdict is Verdict.OLD:
        raise Refusal(before.finding.line, "The patched script would not pass the check.")
    texts = {note.text for note in before.finding.notes}
    known = {note.code: note.line for note in before.finding.notes}
    for note in after.finding.notes:
        is_new = note.text not in texts if note.code == "undefined_name" else note.code not in known
        if not note.harmless and (is_new or note.code in (*PARTIAL, _STALE)):
            raise Refusal(
                known.get(note.code, before.finding.line), f"A patch would leave a fault. {note.text}"
            )


def _summary(old: _Version, new: _Version, *, warned: bool) -> str:
    assert old.examination.script and new.examination.script
    mended = {
        "the total": old.examination.finding.verdict is Verdict.OLD,
        "the warm-up": old.note("warmup_scale")
        or changes_warmup(old.examination.script, new.examination.script),
        "runs that are given in steps": old.note(*SIZING - {"warmup_scale"}),
        "the warning after `prepare`": warned,
    }
    return f"Mends {listing([part for part, done in mended.items() if done], len(mended))}."
