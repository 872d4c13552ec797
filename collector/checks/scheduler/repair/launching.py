"""A command that launches a script on two processes, from the options that the script declares."""

import ast
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from collector.checks.scheduler.explain.simulation import Wishes
from collector.checks.scheduler.slicing.index import Index, destination, field_name, longest_form, text_of
from collector.checks.scheduler.verdict.roles import Script
from collector.text import plain


class _Option(NamedTuple):
    flag: str
    declared: dict[str | None, ast.expr]

    def says(self, keyword: str) -> object:
        return getattr(self.declared.get(keyword), "value", None)

    @property
    def choices(self) -> list[str]:
        return [
            str(each.value)
            for each in getattr(self.declared.get("choices"), "elts", ())
            if isinstance(each, ast.Constant)
        ]

    @property
    def is_required(self) -> bool:
        if self.flag.startswith("-"):
            return self.says("required") is True
        return self.says("nargs") not in ("?", "*")

    @property
    def is_unset(self) -> bool:
        return "action" not in self.declared and ast.unparse(
            self.declared.get("default", ast.Constant(None))
        ) in ("None", "''")


def training_command(path: str, script: Script, settings: Wishes) -> str:
    """`settings` are those that show the fault. A value that only the user knows is `<its_name>`."""
    roles, options = script.roles, dict(_options(script.program.index))
    needed = {name for name, option in options.items() if option.is_required}
    for names in _demands(script.program.index):
        if all(name in options and options[name].is_unset for name in names) and needed.isdisjoint(names):
            needed.add(names[0])
    if roles.samples and roles.samples.default is None:  # The loader's length is computed from it.
        needed |= {name for name, option in options.items() if option.flag == roles.samples.name}
    values = {
        option.flag: f"<{'|'.join(option.choices) or name}>"
        for name, option in options.items()
        if name in needed
    }
    steps = settings.steps
    if steps is None and roles.steps and roles.steps.default != roles.steps_unset:
        # Its default would override the epochs.
        steps = 12 if roles.steps_unset is None else roles.steps_unset
    chosen = {
        setting.name: str(value)
        for setting, value in (
            (roles.epochs, settings.epochs if (steps or 0) <= 0 else None),
            (roles.steps, steps),
            (roles.accumulation, settings.accumulation),
            (roles.warmup, settings.warmup),
            (roles.schedule, settings.schedule),
        )
        if setting and value is not None
    }
    for option in options.values():
        if (value := chosen.get(option.flag)) and value in (option.choices or [value]):
            values[option.flag] = value
    lines = [["accelerate", "launch", "--num_processes", "2", f"./{path}" if path[0] == "-" else path]]
    lines += [[flag, value] if flag.startswith("-") else [value] for flag, value in values.items()]
    return " \\\n  ".join(plain(shlex.join(line)) for line in lines)


def _options(index: Index) -> Iterator[tuple[str, _Option]]:
    for _, chain in index.uses_of("add_argument"):
        call = chain[-2]
        if isinstance(call, ast.Call) and (flags := list(filter(None, map(text_of, call.args)))):
            option = _Option(longest_form(*flags), {each.arg: each.value for each in call.keywords})
            yield str(option.says("dest") or destination(*flags)), option


def _demands(index: Index) -> Iterator[list[str]]:
    """The names in each `if args.a is None and not args.b: raise ...`, of which one must be given."""
    for statement in index.statements:
        node = statement.node
        if isinstance(node, ast.If) and statement.parent is statement.scope.statement:
            first, tests = node.body[0], [node.test]
            if isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.And):
                tests = node.test.values
            called = getattr(getattr(first, "value", None), "func", first)
            if isinstance(first, ast.Raise) or field_name(called) == "error":
                yield list(map(_missing, tests))


def _missing(test: ast.expr) -> str:
    match test:
        case ast.Compare(left=place, ops=[ast.Is()], comparators=[ast.Constant(value=None)]):
            return field_name(place) or ""
        case ast.UnaryOp(op=ast.Not(), operand=place):
            return field_name(place) or ""
    return ""
