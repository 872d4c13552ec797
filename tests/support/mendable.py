"""Small old scripts that `partof fix` must patch. Like those of `training`, they all really run."""

from tests.support.training import SHAPES, UNPREPARED, edit, part, script

DEFAULT = """
overrode = False
per_epoch = math.ceil(len(loader) / args.accumulation)
if args.max_train_steps is None:
    args.max_train_steps = args.epochs * per_epoch
    overrode = True
"""
BUILD = """
scheduler = get_scheduler(
    args.schedule,
    optimizer=optimizer,
    num_warmup_steps=args.warmup * accelerator.num_processes,
    num_training_steps=args.max_train_steps * accelerator.num_processes,
)
"""
LOGGER = "import logging\n\nlogger = logging.getLogger(__name__)\n\n"


def classic(**parts):
    """The commonest old shape, which fills in its steps before `prepare` and again after it."""
    resize = part("resize", "if args.max_train_steps is None:", "if overrode:")
    return script(**{"above": LOGGER, "size": DEFAULT, "scale": "", "build": BUILD, "resize": resize} | parts)


_BY_ACCUMULATION = edit(BUILD, "accelerator.num_processes", "args.accumulation")
_NAMES = (
    "unsharded_x_processes",
    "unsharded_x_accumulation",
    "sharded_not_passed",
    "sharded_x_processes_split_config",
    "length_x_epochs",
    "loader_first_bare",
    "stream_bare_split_keyword",
)
MENDABLE = {name: SHAPES[name][1] for name in _NAMES} | {
    "classic": classic(),
    "unprepared scheduler": classic(build=_BY_ACCUMULATION, prepare=UNPREPARED),
    "last batch dropped": classic(loader=part("loader", "args.batch", "args.batch, drop_last=True")),
    "steps read before prepare": classic(prepare="assert args.max_train_steps > 0\n" + part("prepare")),
    "steps or epochs": script(
        size="steps = args.max_train_steps or args.epochs * math.ceil(len(loader) / args.accumulation)"
    ),
}
