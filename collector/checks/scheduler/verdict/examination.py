"""From source to finding: every way through the script is judged, and they must agree."""

import ast
from typing import NamedTuple

from msgspec.structs import replace

from collector.checks.scheduler.errors import CannotFollow, NotPython
from collector.checks.scheduler.interpreter.program import Program
from collector.checks.scheduler.models.inputs import Choices, Origin
from collector.checks.scheduler.models.observations import Scheduler
from collector.checks.scheduler.models.values import LENGTH, Resumed, Unknown, sources_of
from collector.checks.scheduler.schedules import WITHOUT_TOTAL
from collector.checks.scheduler.slicing import library, notebooks, source
from collector.checks.scheduler.slicing.factories import (
    runs_backward_itself,
    scheduler_from_elsewhere,
    steps_a_scheduler,
    uses_accelerate,
)
from collector.checks.scheduler.slicing.index import Index
from collector.checks.scheduler.slicing.undefined import undefined_names
from collector.checks.scheduler.verdict import wording
from collector.checks.scheduler.verdict.advice import fix
from collector.checks.scheduler.verdict.discovery import discover
from collector.checks.scheduler.verdict.judgement import Judgement, Trial, judge
from collector.checks.scheduler.verdict.notes import PARTIAL, notes_on, on_period
from collector.checks.scheduler.verdict.roles import NoScheduler, Script
from collector.checks.scheduler.verdict.severity import crashes, severity
from collector.records.code import Finding, Note, Verdict
from collector.text import plain, shorten

MAX_WAYS = 32
_MAX_SPAN = 12
_NO_ACCELERATE = (
    "It does not use accelerate, so nothing shards its loader or multiplies its scheduler's steps."
)
_NO_TOTAL = "Its schedule has no total."
_IRRELEVANT = Finding(
    verdict=Verdict.NOT_APPLICABLE, reason="It builds no learning-rate scheduler.", relevant=False
)


class Examination(NamedTuple):
    finding: Finding
    script: Script | None = None
    """Set when the script can be run under other settings."""
    judgement: Judgement | None = None

    @property
    def shown(self) -> Trial | None:
        """The run whose numbers the finding gives, if it gives any."""
        return self.judgement.shown if self.judgement and self.finding.reason != _NO_ACCELERATE else None


def examine(data: bytes) -> Examination:
    try:
        examination = _examine(data)
    except CannotFollow as stop:
        examination = Examination(_unknown(stop))
    except (RecursionError, MemoryError):
        return Examination(_unknown(CannotFollow(None, "the code is nested too deeply")))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        # The script's values reach Python's own operators, and one odd file must not end a whole scan.
        why = f"the check met a value that it does not expect ({type(error).__name__})"
        return Examination(_unknown(CannotFollow(None, why)))
    if not (examination.finding.line and notebooks.is_notebook(data)):
        return examination
    line = examination.finding.line
    cell, own = notebooks.cell_of(data, line)
    text = f"Lines are counted through the code cells: line {line} is line {own} of code cell {cell}."
    return examination._replace(
        finding=_noted(examination.finding, Note("notebook", text, line, harmless=True))
    )


def _unknown(stop: CannotFollow) -> Finding:
    line = stop.line
    lead = f"Cannot follow line {line}" if line else "Cannot follow it"
    broken = [Note("syntax_error", "The file does not parse.", line)] if isinstance(stop, NotPython) else []
    return Finding(
        verdict=Verdict.UNKNOWN,
        reason=plain(f"{lead}: {stop.why}."),
        line=line,
        lines=(line,) if line else (),
        notes=tuple(broken),
    )


def _examine(data: bytes) -> Examination:
    text = source.decode(data)
    words = source.searchable(text)
    if not source.may_build_scheduler(words):
        if source.worth_validating(text) and not notebooks.is_notebook(data):
            source.parse_any_version(text)
        return Examination(_IRRELEVANT)
    program = Program(source.parse_any_version(text), words)
    try:
        examination = _examine_program(program)
    except CannotFollow as stop:
        plain_torch = not uses_accelerate(program.index) and runs_backward_itself(program.index)
        examination = Examination(
            _not_applicable(_NO_ACCELERATE, stop.line or 1) if plain_torch else _unknown(stop)
        )
    if not examination.finding.relevant:
        return examination
    return _with_undefined_names(examination, program.index)


def _with_undefined_names(examination: Examination, index: Index) -> Examination:
    """A script that sets variables through `globals()` may define any name."""
    names = [] if index.search("globals", r"\(\)[.[]") else undefined_names(index.tree)
    fatal = next(((name, line) for name, line in names if _stops_at(examination, name, line)), None)
    if fatal:
        stop = CannotFollow(
            fatal[1], f"`{shorten(fatal[0], 60)}` is not defined, so the script crashes there"
        )
        examination = Examination(replace(_unknown(stop), crashes=True))
    text = "`{}` is not defined where it is read, which raises NameError."
    notes = [Note("undefined_name", text.format(shorten(name, 60)), line) for name, line in names]
    return examination._replace(finding=_noted(examination.finding, *notes))


def _stops_at(examination: Examination, name: str, line: int) -> bool:
    """Whether the schedule needs an undefined name. In a fragment, such names stand for options."""
    finding, script, _ = examination
    if script is None:
        return finding.verdict is Verdict.UNKNOWN and finding.line == line and name not in library.UNIMPORTED
    roles, length = script.roles, script.roles.epochs or script.roles.steps
    needed = [
        each for key, each in roles.settings.items() if key in roles.total_sources | roles.warmup_sources
    ]
    is_whole = length is not None and length.origin in (Origin.OPTION, Origin.REQUIRED)
    return is_whole and any(each.origin is Origin.OUTSIDE and each.name == name for each in needed)


def _noted(finding: Finding, *notes: Note) -> Finding:
    lines = {*finding.lines, *(note.line for note in notes if note.line)}
    return replace(finding, notes=(*finding.notes, *notes), lines=tuple(sorted(lines)))


def _examine_program(program: Program) -> Examination:
    if not program.factories:
        if line := steps_a_scheduler(program.index):
            raise CannotFollow(line, "it steps a scheduler that is built in a way that is not followed")
        if line := scheduler_from_elsewhere(program.index):
            raise CannotFollow(line, "its scheduler is built by code that is not followed")
        return Examination(_IRRELEVANT)
    line = program.line
    paths = {factory.path for factory in program.factories}
    if all(library.SCHEDULE_OF.get(path) in WITHOUT_TOTAL for path in paths - library.UNSIZED):
        return Examination(_not_applicable(_NO_TOTAL, line))
    if not paths & set(library.SCHEDULE_OF):
        raise CannotFollow(line, "it builds a kind of scheduler that the check does not model")
    if all(isinstance(factory.statement.node, ast.ClassDef) for factory in program.factories):
        raise CannotFollow(line, "it defines its own class of scheduler, which the check does not follow")
    program.cut()
    judged = _every_way(program)
    if isinstance(judged, Scheduler):
        if isinstance(judged.period, Unknown) or LENGTH in sources_of(judged.period):
            raise CannotFollow(
                judged.line, "its schedule has no total, and a period that may depend on the data"
            )
        return Examination(_noted(_not_applicable(_NO_TOTAL, line), *on_period(judged)))
    script, judgement = judged
    if not uses_accelerate(program.index):
        return Examination(_not_applicable(_NO_ACCELERATE, line), script, judgement)
    return Examination(_finding(script, judgement), script, judgement)


def _not_applicable(reason: str, line: int) -> Finding:
    return Finding(verdict=Verdict.NOT_APPLICABLE, reason=reason, line=line, lines=(line,))


def _every_way(program: Program) -> tuple[Script, Judgement] | Scheduler:
    """Judge the script for each way that its undecided branches can go, unless its scheduler has no total."""
    pending: list[tuple[Choices, Unknown | None]] = [(Choices(), None)]
    first: tuple[Script, Judgement] | None = None
    for tried, (choices, cause) in enumerate(pending):
        if cause and tried >= MAX_WAYS:
            raise CannotFollow(cause.line, "too many branches cannot be decided")
        settled = dict(choices.taken)
        try:
            script = discover(program, choices)
            if script.roles.without_total:
                return script.roles.without_total
            judgement = judge(script)
        except (Resumed, NoScheduler):
            pass
        else:
            first = first or (script, judgement)
            if cause and judgement.verdict is not first[1].verdict:
                raise CannotFollow(
                    cause.line, f"the verdict turns on a branch that cannot be decided, since {cause.why}"
                )
        for branch, unknown in choices.met:
            pending.append((Choices(settled | {branch: True}), unknown))
            settled[branch] = False
    if first is None:
        raise CannotFollow(program.line, "the scheduler is not reached with the options at their defaults")
    return first


def _finding(script: Script, judgement: Judgement) -> Finding:
    lines = _deciding_lines(script)
    notes = notes_on(script, judgement)
    old = judgement.verdict is Verdict.OLD
    incomplete = any(note.code in PARTIAL for note in notes)
    return Finding(
        verdict=judgement.verdict,
        reason=wording.reason(judgement, script.roles),
        line=judgement.deciding.scheduler.line,
        lines=tuple(sorted(lines | {note.line for note in notes if note.line})),
        notes=notes,
        severity=severity(script, judgement) if old else None,
        fix=fix(judgement, script.roles, {note.code for note in notes}) if old or incomplete else None,
        partial=incomplete and judgement.verdict is Verdict.FIXED,
        crashes=crashes(script, judgement),
    )


def _deciding_lines(script: Script) -> set[int]:
    """Whole statements, with the conditions that choose between assignments."""
    lines: set[int] = set()
    index = script.program.index
    for statement in index.on_lines(sorted(script.roles.lines)):
        node, parent = statement.node, statement.parent
        header = getattr(node, "test", None) or getattr(node, "iter", None) or node
        end = node.lineno if isinstance(node, (ast.With, ast.FunctionDef)) else header.end_lineno
        lines.update(range(node.lineno, (end or node.lineno) + 1)[:_MAX_SPAN])
        if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Break):
            lines.add(node.body[-1].lineno)
        if parent and isinstance(parent.node, ast.If) and not isinstance(node, (ast.For, ast.While)):
            lines.add(parent.node.lineno)
            other = parent.node.orelse
            if other and other[0] is node and index.lines[node.lineno - 2].strip().startswith("else"):
                lines.add(node.lineno - 1)
    return lines
