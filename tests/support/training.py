"""Small training scripts, one for each shape that the scheduler's arithmetic takes. They all really run."""

from textwrap import dedent, indent

HEAD = """\
import argparse
import math

import torch
import webdataset as wds
from accelerate import Accelerator, DataLoaderConfiguration
from diffusers.optimization import get_scheduler
from torch.utils.data import DataLoader


def parse_args():
    parser = argparse.ArgumentParser()
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--accumulation", type=int, default=1)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--max_train_steps", type=int, default=None)
    parser.add_argument("--warmup", type=int, default=500)
    parser.add_argument("--schedule", type=str, default="constant")
    parser.add_argument("--resume", type=str, default=None)
    return parser.parse_args()


"""
TAIL = """

if __name__ == "__main__":
    main(parse_args())
"""

PARTS = {
    "accelerator": "accelerator = Accelerator(gradient_accumulation_steps=args.accumulation)",
    "model": """
        model = torch.nn.Linear(1, 1)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.001)
    """,
    "loader": """
        dataset = torch.ones(args.samples, 1)
        loader = DataLoader(dataset, batch_size=args.batch)
    """,
    "size": """
        per_epoch = math.ceil(math.ceil(len(loader) / accelerator.num_processes) / args.accumulation)
        steps = args.epochs * per_epoch if args.max_train_steps is None else args.max_train_steps
    """,
    "scale": "scale = accelerator.num_processes",
    "build": """
        scheduler = get_scheduler(
            args.schedule, optimizer=optimizer,
            num_warmup_steps=args.warmup * scale, num_training_steps=steps * scale
        )
    """,
    "prepare": """
        model, optimizer, loader, scheduler = accelerator.prepare(model, optimizer, loader, scheduler)
    """,
    "resize": """
        per_epoch = math.ceil(len(loader) / args.accumulation)
        if args.max_train_steps is None:
            args.max_train_steps = args.epochs * per_epoch
        epochs = math.ceil(args.max_train_steps / per_epoch)
    """,
    "loop": """
        done = 0
        for epoch in range(epochs):
            for position, batch in enumerate(loader):
                with accelerator.accumulate(model):
                    loss = model(batch).sum()
                    accelerator.backward(loss)
                    optimizer.step()
                    scheduler.step()
                    optimizer.zero_grad()
                if accelerator.sync_gradients:
                    done += 1
                if done >= args.max_train_steps:
                    break
    """,
}


def part(name, *replacements):
    """A part of the correct script, with pairs of old and new text replaced."""
    return edit(dedent(PARTS[name]).strip(), *replacements)


def edit(text, *replacements):
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text, f"nothing to replace: {old}"
        text = text.replace(old, new)
    return text


def script(*, above="", **parts):
    """The correct script, with some parts replaced and perhaps more code above `main`."""
    assert set(parts) <= set(PARTS)
    body = "\n".join(dedent(text).strip() for text in (PARTS | parts).values())
    return HEAD + dedent(above) + "\ndef main(args):\n" + indent(body, "    ") + "\n" + TAIL


UNSHARDED = part("size", "math.ceil(len(loader) / accelerator.num_processes)", "len(loader)")
BY_ACCUMULATION = "scale = args.accumulation"
BARE = "scale = 1"
UNPREPARED = "model, optimizer, loader = accelerator.prepare(model, optimizer, loader)"

_LOADER_FIRST = {
    "size": f"loader = accelerator.prepare(loader)\n{UNSHARDED}",
    "prepare": "model, optimizer, scheduler = accelerator.prepare(model, optimizer, scheduler)",
}
_STREAM = {
    "loader": """
        count = math.ceil(args.samples / (args.batch * accelerator.num_processes))
        loader = wds.WebLoader(wds.DataPipeline().with_epoch(count), batch_size=None)
        loader.num_batches = count
    """,
    "size": edit(UNSHARDED, "len(loader)", "loader.num_batches"),
    "prepare": _LOADER_FIRST["prepare"],
    "resize": part("resize", "len(loader)", "loader.num_batches"),
}
_STEPS_ONLY = {
    "size": "steps = args.max_train_steps",
    "resize": "epochs = math.ceil(args.max_train_steps / math.ceil(len(loader) / args.accumulation))",
}


def _accelerator(extra):
    return part("accelerator", "args.accumulation", f"args.accumulation, {extra}")


_KEYWORD = _accelerator("split_batches=True")
_CONFIG = _accelerator("dataloader_config=DataLoaderConfiguration(split_batches=True)")

SHAPES = {
    "sharded_x_processes": ("fixed", script()),
    "sharded_x_processes_drop_last": (
        "fixed",
        script(loader=part("loader", "args.batch", "args.batch, drop_last=True")),
    ),
    "sharded_x_processes_split_keyword": ("fixed", script(accelerator=_KEYWORD)),
    "sharded_x_processes_split_config": ("old", script(accelerator=_CONFIG)),
    "sharded_not_passed": (
        "old",
        script(build=part("build", "=steps * scale", "=args.max_train_steps * scale")),
    ),
    "unsharded_x_processes": ("old", script(size=UNSHARDED)),
    "unsharded_x_accumulation": ("old", script(size=UNSHARDED, scale=BY_ACCUMULATION)),
    "unsharded_bare": ("old", script(size=UNSHARDED, scale=BARE)),
    "unsharded_x_processes_alternating": (
        "old",
        script(
            size=UNSHARDED,
            loop=part("loop", "scheduler.step()", "if done % 2 == 0:\n                scheduler.step()"),
        ),
    ),
    "length_x_epochs": (
        "old",
        script(
            size="",
            scale=BY_ACCUMULATION,
            build=part("build", "=steps * scale", "=len(loader) * args.epochs"),
        ),
    ),
    "unprepared_unsharded": ("old", script(size=UNSHARDED, scale=BY_ACCUMULATION, prepare=UNPREPARED)),
    "unprepared_sharded": ("fixed", script(scale=BY_ACCUMULATION, prepare=UNPREPARED)),
    "detached_sharded": (
        "fixed",
        script(accelerator=_accelerator("step_scheduler_with_optimizer=False"), scale=BY_ACCUMULATION),
    ),
    "loader_first_x_processes": ("fixed", script(**_LOADER_FIRST)),
    "loader_first_bare": ("old", script(**_LOADER_FIRST, scale=BARE)),
    "stream_x_processes": ("fixed", script(**_STREAM)),
    "stream_bare_split_keyword": ("old", script(**_STREAM, accelerator=_KEYWORD, scale=BARE)),
    "stream_bare_split_config": ("fixed", script(**_STREAM, accelerator=_CONFIG, scale=BARE)),
    "total_before_default": (
        "old",
        script(
            size="",
            scale=BARE,
            build=part("build", "=steps * scale", "=args.max_train_steps"),
            prepare=_LOADER_FIRST["prepare"],
            loop=part(
                "loop",
                "scheduler.step()",
                "if position // args.accumulation % 2 == 0:\n                scheduler.step()",
            ),
        ),
    ),
    "steps_only_x_processes": ("not_applicable", script(**_STEPS_ONLY)),
    "steps_only_bare": (
        "not_applicable",
        script(
            size="steps = args.max_train_steps\n" + _STEPS_ONLY["resize"],
            scale=BARE,
            resize="",
        ),
    ),
}
"""The verdict and the source of each shape."""

_LR = "torch.optim.lr_scheduler."
_RAMP = f"{_LR}LinearLR(optimizer, 0.01, total_iters=warm)"
_BY_FUNCTION = f"\nscheduler = {_LR}LambdaLR(optimizer, factor)"
TORCH_SCHEDULERS = {
    name: f"warm, total = args.warmup * scale, steps * scale\n{text}"
    for name, text in {
        "linear": f"scheduler = {_LR}LinearLR(optimizer, 1.0, 0.1, total)",
        "polynomial": f"scheduler = {_LR}PolynomialLR(optimizer, total_iters=total, power=2)",
        "sequential": f"parts = [{_RAMP}, {_LR}CosineAnnealingLR(optimizer, max(1, total - warm))]\n"
        f"scheduler = {_LR}SequentialLR(optimizer, parts, milestones=[warm])",
        "chained": f"scheduler = {_LR}ChainedScheduler([{_RAMP}, {_LR}PolynomialLR(optimizer, total)])",
        "lambda": "factor = lambda step: 1 - step / total" + _BY_FUNCTION,
        "lambda with a floor": "factor = lambda at: min((at + 1) / warm, max(0.1, 1 - 0.9 * at / total))"
        + _BY_FUNCTION,
        "cosine function": "def factor(step):\n    if step < warm:\n        return (step + 1) / warm\n"
        "    return 0.5 * (1 + math.cos(math.pi * (step - warm) / max(1, total - warm)))" + _BY_FUNCTION,
        "clamped function": "def factor(step):\n    if step < warm:\n        return step / max(1, warm)\n"
        "    return max(0.0, (total - step) / max(1, total - warm))" + _BY_FUNCTION,
    }.items()
}
"""Ways to build the scheduler with torch alone. Each decay ends at `steps * scale`."""
