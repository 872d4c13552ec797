"""A model of argparse. Options keep their defaults, unless the run sets them."""

from collector.checks.scheduler.models.inputs import Origin, may_count
from collector.checks.scheduler.models.values import (
    Arguments,
    External,
    Model,
    Native,
    Record,
    Unknown,
    Value,
)
from collector.checks.scheduler.models.world import World
from collector.checks.scheduler.slicing.index import destination, longest_form

_INT = External("builtins.int")
_FLOAT = External("builtins.float")
_IMPLIED_DEFAULTS = {"store_true": False, "store_false": True}


class Parser(Model):
    def __init__(self, world: World, given: dict[str, Value], line: int) -> None:
        self.world = world
        self.options: dict[str, tuple[str, dict[str, Value]]] = {}
        self.defaults: dict[str, Value] = {}
        parents = given.get("parents", [])
        for parent in parents if isinstance(parents, list) else [parents]:
            if isinstance(parent, Parser):
                self.options |= parent.options
                self.defaults |= parent.defaults
            else:
                self.lose(Unknown(line))

    def get(self, name: str, line: int) -> Value:
        match name:
            case "add_argument":
                return Native(self._add)
            case "add_argument_group" | "add_mutually_exclusive_group":
                return Native(lambda _: self)
            case "set_defaults":
                return Native(self._set_defaults)
            case "parse_args":
                return Native(self._parse)
            case "parse_known_args":
                return Native(lambda given: (self._parse(given), Unknown(line)))
        return Unknown(line)

    def _add(self, given: Arguments) -> None:
        flags = [flag for flag in given.positional if isinstance(flag, str)]
        if flags and not given.gap and not self.world.state.doubt:
            name = given.keywords.get("dest")
            name = name if isinstance(name, str) else destination(*flags)
            self.options.setdefault(name, (longest_form(*flags), given.keywords))

    def _set_defaults(self, given: Arguments) -> None:
        if cause := given.gap or self.world.state.doubt:
            self.lose(cause)
        self.defaults |= given.keywords

    def _parse(self, given: Arguments) -> Value:
        named = given.named(("args", "namespace"))
        if named.get("namespace") is not None:
            return Unknown(given.line, "the options are parsed into another object")
        # With other defaults or a command line of its own, any value is possible.
        if self.lost or (isinstance(named.get("args"), list) and named["args"]):
            return Record({}, key=("option",))
        fields = {name: self._value(name, *option, given.line) for name, option in self.options.items()}
        return Record(self.defaults | fields)

    def _value(self, name: str, flag: str, declared: dict[str, Value], line: int) -> Value:
        action = declared.get("action")
        implied = _IMPLIED_DEFAULTS.get(action) if isinstance(action, str) else None
        default = self.defaults.get(name, declared.get("default", implied))
        typed = declared.get("type") == _INT and "nargs" not in declared
        if typed and isinstance(default, str) and default.isdecimal() and len(default) < 10:
            default = int(default)
        required = declared.get("required") is True or not (flag.startswith("-") or "nargs" in declared)
        if required or isinstance(default, Unknown):
            if not typed:
                return Unknown(line, "it depends on an option that has no default")
            return self.world.outside(("option", name), line, Origin.REQUIRED, flag)
        kind = declared.get("type")
        counts = (
            typed or may_count(default) or (default is None and (isinstance(kind, Unknown) or kind == _FLOAT))
        )
        return self.world.setting(("option", name), flag, default, Origin.OPTION, counts=counts)
