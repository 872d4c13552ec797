"""From source to finding: every way through the script is judged, and they must agree."""

import ast
from typing import NamedTuple

from collector.checks.scheduler.errors import CannotFollow
from collector.checks.scheduler.interpreter.program import Program
from collector.checks.scheduler.models.inputs import Choices
from collector.checks.scheduler.models.values import Resumed, Unknown
from collector.checks.scheduler.schedules import WITHOUT_TOTAL
from collector.checks.scheduler.slicing import library, source
from collector.checks.scheduler.slicing.factories import (
    runs_backward_itself,
    steps_a_scheduler,
    uses_accelerate,
)
from collector.checks.scheduler.verdict import wording
from collector.checks.scheduler.verdict.discovery import discover
from collector.checks.scheduler.verdict.judgement import Judgement, judge
from collector.checks.scheduler.verdict.notes import PARTIAL, notes_on
from collector.checks.scheduler.verdict.roles import NoScheduler, Script
from collector.records.code import Finding, Verdict
from collector.text import plain

MAX_WAYS = 32
_MAX_SPAN = 12
_NO_ACCELERATE = (
    "It does not use accelerate, so nothing shards its loader or multiplies its scheduler's steps."
)
_IRRELEVANT = Finding(
    verdict=Verdict.NOT_APPLICABLE, reason="It builds no learning-rate scheduler.", relevant=False
)


class Examination(NamedTuple):
    finding: Finding
    script: Script | None = None
    """Set when the script can be run under other settings."""
    judgement: Judgement | None = None


def examine(data: bytes) -> Examination:
    try:
        return _examine(data)
    except CannotFollow as stop:
        return Examination(_unknown(stop.line, stop.why))
    except (RecursionError, MemoryError):
        return Examination(_unknown(None, "the code is nested too deeply"))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        # The script's values reach Python's own operators, and one odd file must not end a whole scan.
        return Examination(
            _unknown(None, f"the check met a value that it does not expect ({type(error).__name__})")
        )


def _unknown(line: int | None, why: str) -> Finding:
    lead = f"Cannot follow line {line}" if line else "Cannot follow it"
    return Finding(
        verdict=Verdict.UNKNOWN, reason=plain(f"{lead}: {why}."), line=line, lines=(line,) if line else ()
    )


def _examine(data: bytes) -> Examination:
    text = source.decode(data)
    words = source.searchable(text)
    if not source.may_build_scheduler(words):
        if source.worth_validating(text):
            source.parse(text)
        return Examination(_IRRELEVANT)
    program = Program(source.parse(text), words)
    try:
        return _examine_program(program)
    except CannotFollow as stop:
        if uses_accelerate(program.index) or not runs_backward_itself(program.index):
            raise
        return Examination(_not_applicable(_NO_ACCELERATE, stop.line or 1))


def _examine_program(program: Program) -> Examination:
    if not program.factories:
        if line := steps_a_scheduler(program.index):
            raise CannotFollow(line, "it steps a scheduler that is built in a way that is not followed")
        return Examination(_IRRELEVANT)
    line = program.factories[0].statement.node.lineno
    paths = {factory.path for factory in program.factories}
    if all(library.SCHEDULE_OF.get(path) in WITHOUT_TOTAL for path in paths - library.UNSIZED):
        return Examination(_not_applicable("Its schedule has no total.", line))
    if not paths & set(library.SCHEDULE_OF):
        raise CannotFollow(line, "it builds a kind of scheduler that the check does not model")
    program.cut()
    judged = _every_way(program)
    if judged is None:
        return Examination(_not_applicable("Its schedule has no total.", line))
    script, judgement = judged
    if not uses_accelerate(program.index):
        return Examination(_not_applicable(_NO_ACCELERATE, line), script, judgement)
    return Examination(_finding(script, judgement), script, judgement)


def _not_applicable(reason: str, line: int) -> Finding:
    return Finding(verdict=Verdict.NOT_APPLICABLE, reason=reason, line=line, lines=(line,))


def _every_way(program: Program) -> tuple[Script, Judgement] | None:
    """Judge the script for each way that its undecided branches can go. None if no schedule has a total."""
    pending: list[tuple[Choices, Unknown | None]] = [(Choices(), None)]
    first: tuple[Script, Judgement] | None = None
    for tried, (choices, cause) in enumerate(pending):
        if cause and tried >= MAX_WAYS:
            raise CannotFollow(cause.line, "too many branches cannot be decided")
        settled = dict(choices.taken)
        try:
            script = discover(program, choices)
            if script.roles.without_total and len(program.factories) == 1 and not choices.taken:
                return None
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
        line = program.factories[0].statement.node.lineno
        raise CannotFollow(line, "the scheduler is not reached with the options at their defaults")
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
        severity=wording.severity(judgement, script.roles) if old else None,
        fix=wording.fix(judgement, script.roles) if old or incomplete else None,
        partial=incomplete and judgement.verdict is Verdict.FIXED,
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
