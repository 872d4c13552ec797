"""What a simulated run is given: its sizes, the values of its settings, and its way through branches."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from collector.checks.scheduler.models.values import SettingKey, Unknown, Value


class Origin(Enum):
    OPTION = auto()
    """A command-line option or an environment variable, with a default."""
    FIELD = auto()
    """A constant in an object or a dict, such as a configuration."""
    VARIABLE = auto()
    """A constant that is given to a variable or a parameter."""
    REQUIRED = auto()
    """A command-line option without a default."""
    OUTSIDE = auto()
    """A field or parameter whose value comes from another file."""


class Setting(NamedTuple):
    """Something that a user of the script may set."""

    key: SettingKey
    name: str
    default: Value
    origin: Origin
    counts: bool
    """Whether it may hold a whole number."""

    @property
    def is_constant(self) -> bool:
        return self.origin in (Origin.FIELD, Origin.VARIABLE)

    @property
    def is_variable(self) -> bool:
        return self.origin is Origin.VARIABLE

    @property
    def has_default(self) -> bool:
        return self.origin not in (Origin.REQUIRED, Origin.OUTSIDE)


def may_count(default: Value) -> bool:
    """Epochs are often a float, such as 3.0. One below 1 is a rate or a share."""
    return (
        default >= 1 if isinstance(default, float) else isinstance(default, int) and type(default) is not bool
    )


class Choices:
    """The way taken at each branch that cannot be decided. A branch goes the same way on every run."""

    def __init__(self, taken: Mapping[Hashable, bool] | None = None) -> None:
        self.taken = dict(taken or {})
        self.met: list[tuple[Hashable, Unknown]] = []
        """The branches that were not settled beforehand, and went the false way."""

    def choose(self, branch: Hashable, cause: Unknown) -> bool:
        if branch not in self.taken:
            self.taken[branch] = False
            self.met.append((branch, cause))
        return self.taken[branch]

    def forget_after(self, count: int) -> None:
        """Forget the latest branches, which more knowledge may now decide."""
        for branch, _ in self.met[count:]:
            del self.taken[branch]
        del self.met[count:]


@dataclass(frozen=True, slots=True, kw_only=True)
class Inputs:
    processes: int
    samples: int
    values: Mapping[SettingKey, Value]
    choices: Choices
    batches: int | None = None
    """While the batch size is not known yet: the length of every loader."""
    sized_by_script: bool = False
    """A `range` given as the dataset has its own length, because an option sets it."""
    before_accelerate_1: bool = False
    tracing: bool = False
    """Numbers remember their sources."""
    step_limit: int | None = None
    recording: bool = False
    """The first value of each expression is kept."""
