"""What the check knows about libraries by name. Names are a package and a last name: `torch.DataLoader`."""

import re
import sys
from functools import lru_cache
from typing import NamedTuple

from collector.checks.scheduler.schedules import OWN_CURVE


class Signature(NamedTuple):
    parameters: tuple[str, ...]
    """In positional order."""
    used: frozenset[str]
    """Those that can change a count. The others are never sliced or evaluated."""


def _signature(parameters: str, *, by_keyword: str = "") -> Signature:
    """Parameters that do not matter are written with a leading `-`."""
    names = parameters.split()
    used = [name for name in names if not name.startswith("-")] + by_keyword.split()
    return Signature(tuple(name.lstrip("-") for name in names), frozenset(used))


def _names(package: str, names: str) -> frozenset[str]:
    return frozenset(f"{package}.{name}" for name in names.split())


_SIZED = "-optimizer num_warmup_steps num_training_steps"
_FACTORIES = {
    "get_linear_schedule_with_warmup": ("linear", f"{_SIZED} last_epoch"),
    "get_cosine_schedule_with_warmup": ("cosine", f"{_SIZED} num_cycles last_epoch"),
    "get_cosine_with_hard_restarts_schedule_with_warmup": (
        "cosine_with_restarts",
        f"{_SIZED} num_cycles last_epoch",
    ),
    "get_polynomial_decay_schedule_with_warmup": ("polynomial", f"{_SIZED} -lr_end power last_epoch"),
    "get_cosine_with_min_lr_schedule_with_warmup": (OWN_CURVE, f"{_SIZED} -num_cycles last_epoch"),
    "get_constant_schedule_with_warmup": ("constant_with_warmup", "-optimizer num_warmup_steps last_epoch"),
    "get_constant_schedule": ("constant", "-optimizer last_epoch"),
    "get_piecewise_constant_schedule": ("piecewise_constant", "-optimizer step_rules last_epoch"),
}
_PACKAGES = ("diffusers", "transformers")
_TORCH = {
    "CosineAnnealingLR": "T_max -eta_min last_epoch",
    "OneCycleLR": "-max_lr total_steps epochs steps_per_epoch",
    "LinearLR": "start_factor end_factor total_iters last_epoch",
    "PolynomialLR": "total_iters power last_epoch",
    "LambdaLR": "lr_lambda last_epoch",
    "SequentialLR": "schedulers milestones last_epoch",
    "StepLR": "step_size -gamma last_epoch",
    "MultiStepLR": "milestones -gamma last_epoch",
    "ConstantLR": "-factor total_iters last_epoch",
    "CosineAnnealingWarmRestarts": "T_0 -T_mult -eta_min last_epoch",
    "CyclicLR": "-base_lr -max_lr step_size_up",
    "ExponentialLR": "-gamma last_epoch",
}
"""The parameters that follow the optimizer."""

EITHER = "either.get_scheduler"
"""A `get_scheduler` that may be either library's. They agree on keywords, and on two positions."""

SCHEDULE_OF: dict[str, str | None] = {
    **dict.fromkeys((EITHER, *(f"{package}.get_scheduler" for package in _PACKAGES))),
    **{f"{package}.{name}": schedule for package in _PACKAGES for name, (schedule, _) in _FACTORIES.items()},
    **dict.fromkeys(f"torch.{name}" for name in (*_TORCH, "ChainedScheduler")),
}
"""The modelled scheduler factories, and the schedule of those that always build the same."""
UNSIZED = _names("torch", "ReduceLROnPlateau ExponentialLR") | {"transformers.get_inverse_sqrt_schedule"}
"""Other factories that take nothing like a total."""

_LOADER = "dataset batch_size -shuffle sampler batch_sampler {}num_workers -collate_fn -pin_memory drop_last"
SIGNATURES = {
    **{f"{package}.{name}": _signature(p) for package in _PACKAGES for name, (_, p) in _FACTORIES.items()},
    "diffusers.get_scheduler": _signature(
        "name -optimizer step_rules num_warmup_steps num_training_steps num_cycles power last_epoch"
    ),
    "transformers.get_scheduler": _signature(f"name {_SIZED}"),
    EITHER: _signature(
        "name -optimizer",
        by_keyword="step_rules num_warmup_steps num_training_steps num_cycles power last_epoch",
    ),
    **{f"torch.{name}": _signature(f"-optimizer {p}", by_keyword="last_epoch") for name, p in _TORCH.items()},
    "torch.ChainedScheduler": _signature("schedulers"),
    "accelerate.Accelerator": _signature(
        "-device_placement split_batches -mixed_precision gradient_accumulation_steps -cpu dataloader_config",
        by_keyword="gradient_accumulation_plugin step_scheduler_with_optimizer parallelism_config",
    ),
    "accelerate.DataLoaderConfiguration": _signature("split_batches -dispatch_batches even_batches"),
    "accelerate.GradientAccumulationPlugin": _signature("num_steps -adjust_scheduler sync_with_dataloader"),
    "torch.DataLoader": _signature(_LOADER.format("-")),
    "torchdata.StatefulDataLoader": _signature(_LOADER.format("-")),
    "webdataset.WebLoader": _signature(_LOADER.format("")),
    "torch.BatchSampler": _signature("sampler batch_size drop_last"),
    "torch.DistributedSampler": _signature("dataset num_replicas -rank -shuffle -seed drop_last"),
    "torch.RandomSampler": _signature("data_source -replacement num_samples"),
    "torch.SequentialSampler": _signature("data_source"),
    "tqdm.tqdm": _signature("iterable"),
    "tqdm.trange": _signature("start stop step"),
    "accelerate.tqdm": _signature("iterable"),
    "rich.track": _signature("sequence"),
    "argparse.ArgumentParser": _signature("", by_keyword="parents"),
    "dataclasses.field": _signature("", by_keyword="default default_factory"),
}
METHOD_SIGNATURES = {
    "add_argument": _signature("flag other third", by_keyword="default type action dest required nargs"),
    "accumulate": _signature(""),
    "load_state": _signature(""),
    "add_argument_group": _signature(""),
    "add_mutually_exclusive_group": _signature(""),
}

PREPARING = frozenset({"prepare", "prepare_data_loader", "prepare_scheduler"})
METHODS = PREPARING | {
    *METHOD_SIGNATURES,
    *("parse_args", "parse_known_args", "set_defaults", "skip_first_batches", "step", "with_epoch"),
    *("with_length", "get", "items", "keys", "values", "copy", "pop", "setdefault", "update", "append"),
    *("extend", "lower", "upper", "strip", "startswith", "endswith", "isdigit", "__len__"),
}
"""The modelled methods. A call of any other that the file does not define has an unknown result."""

UNIMPORTED = {
    "get_scheduler": EITHER,
    "Accelerator": "accelerate.Accelerator",
    "DataLoader": "torch.DataLoader",
    **{name: f"transformers.{name}" for name in _FACTORIES},
    **{name: name for name in ("math", "argparse", "torch")},
}
"""What a name means in a fragment that leaves out its imports."""

EXITS = frozenset({"sys.exit", "builtins.exit", "builtins.quit", "os._exit"})
LAUNCHERS = frozenset({"accelerate.notebook_launcher", "accelerate.debug_launcher", "fire.Fire", "typer.run"})
NAMESPACES = frozenset({"argparse.Namespace", "types.SimpleNamespace"})
CHANGING = _names("builtins", "setattr delattr next")
"""Functions that change their first argument."""
WRAPPING = (
    _names("builtins", "vars iter enumerate zip list tuple reversed getattr dict")
    | _names("itertools", "cycle islice chain")
    | {"tqdm.tqdm", "accelerate.tqdm", "rich.track", "functools.partial", "accelerate.skip_first_batches"}
    | NAMESPACES
)
"""Functions whose result still leads to their arguments."""

_READING_PACKAGES = frozenset(
    {
        *("accelerate", "argparse", "builtins", "copy", "dataclasses", "datasets", "diffusers", "json"),
        *("huggingface_hub", "logging", "loguru", "math", "mlflow", "numpy", "os", "pathlib", "peft"),
        *("pickle", "pprint", "rich", "torch", "torchvision", "tqdm", "transformers", "wandb", "warnings"),
        *("webdataset", "yaml"),
    }
)
RECORDERS = frozenset(
    {
        "aim",
        "comet_ml",
        "logging",
        "mlflow",
        "neptune",
        "swanlab",
        "tensorboardX",
        "torch.SummaryWriter",
        "trackio",
        "wandb",
    }
)
"""Packages and classes for recording experiments. They, and the objects that they make, only read."""
_KNOWN_PACKAGES = (
    _READING_PACKAGES
    | RECORDERS
    | sys.stdlib_module_names
    | {path.partition(".")[0] for path in (*SIGNATURES, *LAUNCHERS)}
) - {"code", "test"}
# A function from another file only reads if its name has one of these words and none of the next.
_REPORTING = frozenset(
    {
        *("save", "log", "logging", "logger", "print", "plot", "report", "visualize", "seed"),
        *("eval", "evaluate", "evaluation", "validate", "validation", "dump", "write"),
    }
)
_ACTING = frozenset({"and", "or", "train", "fit", "step", "update", "load", "resume", "prepare", "adjust"})
READING_METHODS = frozenset(
    {
        *("debug", "info", "warn", "warning", "error", "log", "print", "format", "write", "dump"),
        *("init_trackers", "register_for_checkpointing", "save", "save_state", "from_pretrained"),
        *("get_last_lr", "get_lr", "state_dict", "backward", "clip_grad_norm_", "gather", "unwrap_model"),
        *("gather_for_metrics", "wait_for_everyone", "end_training", "main_process_first", "autocast"),
        *("register_save_state_pre_hook", "register_load_state_pre_hook", "free_memory", "no_sync"),
        *("set_postfix", "set_description", "close", "get", "keys", "copy", "get_state_dict", "reduce"),
        *("add_argument", "parse_args", "parse_known_args", "set_epoch", "get_tracker", "to_dict"),
        *("add_hparams", "add_text", "log_hyperparams", "log_params", "log_parameters"),
    }
)
"""Methods that change no count, whatever they are called on or given."""

TRANSPARENT_DECORATORS = frozenset(
    {
        *("staticmethod", "classmethod", "property", "cached_property", "dataclass", "no_grad", "record"),
        *("inference_mode", "enable_grad", "main", "command", "option", "argument", "override", "cache"),
        *("lru_cache", "find_executable_batch_size", "define"),
    }
)

_OTHER_SCHEDULER = re.compile(
    r"\w*LR|\w*LRScheduler|ReduceLROnPlateau|CosineAnnealingWarmRestarts|DummyScheduler|ChainedScheduler"
    r"|get_scheduler|get_\w+_schedule(_with_warmup\w*)?|create_scheduler(_v2)?|\w*_lr_scheduler"
)


def exported_by(package: str) -> list[str]:
    """The modelled names that `from package import *` brings."""
    paths = (*SIGNATURES, "math.ceil", "math.floor")
    return [path.partition(".")[2] for path in paths if path.startswith(f"{package}.")]


def only_reads(path: str) -> bool:
    """Whether a library function leaves the objects that it is given as they are."""
    package, _, name = path.partition(".")
    if path in CHANGING or path in LAUNCHERS or name in ("exec", "eval", "map"):
        return False
    return package in _READING_PACKAGES or package in RECORDERS or is_named_for_reading(name)


def is_named_for_reading(name: str) -> bool:
    if name in READING_METHODS or name in ("to_yaml", "to_container"):
        return True
    words = set(name.split("_"))
    return bool(words & _REPORTING) and not words & _ACTING


@lru_cache(maxsize=1024)
def is_known(path: str) -> bool:
    """Whether an imported name is a library's, and not data or settings from the script's own project."""
    package = path.partition(".")[0]
    return package in _KNOWN_PACKAGES or builds_scheduler(path)


def builds_scheduler(path: str) -> bool:
    """Whether an imported name builds a learning-rate scheduler, modelled or not."""
    package, _, name = path.partition(".")
    if package in ("builtins", "optax"):
        return False
    if name.endswith("_schedule") and package not in _PACKAGES:  # Noise schedules are named like this too.
        return False
    return _OTHER_SCHEDULER.fullmatch(name) is not None and name != "LR"
