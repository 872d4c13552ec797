"""The same arithmetic, right and wrong, written in the many ways that people write it."""

from textwrap import dedent

import pytest

from collector.checks.scheduler import SchedulerCheck
from tests.support.training import UNSHARDED, edit, part, script

IMPORTS = """
import argparse, dataclasses, functools, itertools, math, os, sys, types
from dataclasses import dataclass, field
from typing import NamedTuple, Optional
import torch
from accelerate import Accelerator, notebook_launcher
from diffusers.optimization import get_scheduler
from torch.utils.data import DataLoader
from tqdm.auto import tqdm
"""

# In each, SHARDS is what the loader's length is divided by: the processes when right, 1 when wrong.
TRAIN = """
def train(cfg):
    acc = Accelerator(gradient_accumulation_steps=cfg.accum)
    dl = DataLoader(load(), batch_size=cfg.size)
    per_epoch = math.ceil(math.ceil(len(dl) / SHARDS) / cfg.accum)
    steps = cfg.steps if cfg.steps is not None else cfg.epochs * per_epoch
    sched = get_scheduler("cosine", opt, num_warmup_steps=cfg.warm * acc.num_processes,
                          num_training_steps=steps * acc.num_processes)
    net, opt2, dl, sched = acc.prepare(net0, opt, dl, sched)
    done = 0
    for _ in range(cfg.epochs):
        for batch in dl:
            with acc.accumulate(net):
                opt2.step()
                sched.step()
            done += acc.sync_gradients
            if cfg.steps is not None and done >= cfg.steps:
                return
"""
FIELDS = "accum=4, size=16, epochs=30, steps=None, warm=100"
BY_KEY = TRAIN
for _name in ("accum", "size", "epochs", "steps", "warm"):
    BY_KEY = BY_KEY.replace(f"cfg.{_name}", f'cfg["{_name}"]')
MEMBERS = """
    accum: int = 4
    size: int = 16
    epochs: int = 30
    steps: Optional[int] = None
    warm: int = 100
"""

CONFIGURED = {
    "namespace": TRAIN + f"train(argparse.Namespace({FIELDS}))",
    "simple namespace": TRAIN + f"config = types.SimpleNamespace({FIELDS})\ntrain(config)",
    "dict call": BY_KEY + f"train(dict({FIELDS}))",
    "dict": BY_KEY + 'C = {"accum": 4, "size": 16, "epochs": 30, "steps": None, "warm": 100}\ntrain(C)',
    "dict get": BY_KEY.replace('cfg["steps"]', 'cfg.get("steps", None)') + f"train(dict({FIELDS}))",
    "dataclass": TRAIN + "@dataclass\nclass C:" + MEMBERS + "train(C())",
    "dataclass with overrides": TRAIN + "@dataclass\nclass C:" + MEMBERS + "train(C(2, epochs=7))",
    "dataclass fields": TRAIN
    + "@dataclass\nclass C:"
    + MEMBERS.replace("= 4", "= field(default=4)")
    + "train(C())",
    "named tuple": TRAIN + "class C(NamedTuple):" + MEMBERS + "train(C())",
    "class attributes": TRAIN + "class C:" + MEMBERS + "train(C)",
    "constructor": TRAIN
    + "class C:\n    def __init__(self):"
    + MEMBERS.replace("    ", "        self.")
    + "train(C())",
    "launcher": TRAIN
    + "@dataclass\nclass C:"
    + MEMBERS
    + "notebook_launcher(train, (C(),), num_processes=2)",
    "never called": TRAIN,
    "yaml": BY_KEY + "import yaml\ntrain(yaml.safe_load(open(sys.argv[1])))",
    "yaml into a namespace": TRAIN
    + "import yaml\ntrain(argparse.Namespace(**yaml.safe_load(open(sys.argv[1]))))",
    "nested omegaconf": TRAIN.replace("cfg.", "cfg.run.")
    + "from omegaconf import OmegaConf\ntrain(OmegaConf.load('a'))",
    "hydra": "import hydra\n@hydra.main(config_path='.')" + TRAIN + "train()",
    "imported options": TRAIN + "from options import parse\ntrain(parse())",
    "parameters": TRAIN.replace("cfg.", "")
    .replace("steps = steps", "n = steps")
    .replace("=steps *", "=n *")
    .replace("(cfg)", f"({FIELDS})")
    + "train()",
    "environment": TRAIN
    + f"train(argparse.Namespace({FIELDS.replace('30', '''int(os.getenv('EPOCHS', '30'))''')}))",
    "steps off by a negative": TRAIN.replace("cfg.steps is not None", "cfg.steps > 0")
    + f"train(argparse.Namespace({FIELDS.replace('None', '-1')}))",
    "steps or": TRAIN.replace("cfg.steps if cfg.steps is not None else", "cfg.steps or")
    + f"train(argparse.Namespace({FIELDS}))",
}

WRITTEN = {
    "module level": """
        EPOCHS, ACCUM, BATCH = 5, 2, 8
        acc = Accelerator(gradient_accumulation_steps=ACCUM)
        dl = DataLoader(data, BATCH)
        total = EPOCHS * math.ceil(math.ceil(len(dl) / SHARDS) / ACCUM) * acc.num_processes
        sched = get_scheduler("linear", opt, None, 0, total)
        dl, sched = acc.prepare(dl, sched)
        for epoch in range(1, EPOCHS + 1):
            for batch in tqdm(dl):
                with acc.accumulate(model):
                    sched.step()
    """,
    "numbers in place": """
        acc = Accelerator(gradient_accumulation_steps=4)
        dl = DataLoader(data, batch_size=32)
        total = 3 * math.ceil(math.ceil(len(dl) / SHARDS) / 4) * acc.num_processes
        sched = get_scheduler("linear", opt, num_warmup_steps=0, num_training_steps=total)
        dl, sched = acc.prepare(dl, sched)
        for epoch in range(3):
            for batch in dl:
                with acc.accumulate(model):
                    sched.step()
    """,
    "no accumulation, aliased imports": """
        import accelerate as hf
        import transformers.optimization as opts
        from math import ceil as up
        from torch.utils import data as d
        def main(epochs=3):
            acc = hf.Accelerator()
            dl = d.DataLoader(data)
            make = opts.get_cosine_schedule_with_warmup
            sched = make(opt, 0, up(len(dl) / SHARDS) * epochs * acc.state.num_processes)
            dl = acc.prepare_data_loader(dl)
            wrapped = acc.prepare_scheduler(sched)
            for epoch in range(epochs):
                for batch in dl:
                    opt.step()
                    wrapped.step()
        main()
    """,
    "accumulation by hand": """
        from transformers import get_scheduler as make
        p = argparse.ArgumentParser()
        p.add_argument("--gas", type=int, default=8)
        p.add_argument("-e", "--num-epochs", type=int, default=3)
        a = p.parse_args()
        acc = Accelerator()
        dl = DataLoader(data)
        total = a.num_epochs * -(-math.ceil(len(dl) / SHARDS) // a.gas)
        sched = make("linear", opt, 0, total * acc.num_processes)
        dl, sched = acc.prepare(dl, sched)
        for epoch in range(a.num_epochs):
            for i, batch in enumerate(dl):
                if (i + 1) % a.gas == 0 or i == len(dl) - 1:
                    opt.step()
                    sched.step()
    """,
    "accumulation by hand, before a continue": """
        def main(epochs=3, every=4):
            acc = Accelerator()
            dl = acc.prepare(DataLoader(data))
            total = epochs * math.ceil(len(dl) / every) * SHARDS
            sched = acc.prepare(get_scheduler("linear", opt, num_warmup_steps=0, num_training_steps=total))
            for epoch in range(epochs):
                for i, batch in enumerate(dl, start=1):
                    if i % every and i != len(dl):
                        continue
                    opt.step()
                    sched.step()
        main()
    """,
    "trainer class": """
        class Base:
            def __init__(self, epochs, accum):
                self.epochs, self.accum = epochs, accum
                self.acc = Accelerator(gradient_accumulation_steps=accum)
            @property
            def world(self):
                return self.acc.num_processes
        class Trainer(Base):
            def __init__(self, data, epochs=3, accum=2):
                super().__init__(epochs, accum)
                self.dl = DataLoader(data, batch_size=4)
                self.sched = self.build(self.acc)
                self.model, self.dl, self.sched = self.acc.prepare(Net(), self.dl, self.sched)
            def build(self, acc):
                total = self.epochs * self.updates(math.ceil(len(self.dl) / SHARDS), self.accum) * self.world
                return get_scheduler("linear", opt, num_warmup_steps=0, num_training_steps=total)
            @staticmethod
            def updates(batches, accum):
                return (batches + accum - 1) // accum
            def step(self, batch):
                with self.acc.accumulate(self.model):
                    loss = self.model(batch)
                    self.sched.step()
                self.report(loss)
            def report(self, loss):
                self.acc.log({"loss": loss, "rate": self.sched.get_last_lr()[0]})
            def train(self):
                self.model.train()
                for _ in range(self.epochs):
                    for batch in self.dl:
                        self.step(batch)
        if __name__ == "__main__":
            Trainer(load()).train()
    """,
    "helpers and closures": """
        def loaders(size):
            return DataLoader(a, batch_size=size), DataLoader(b, batch_size=size)
        def one_epoch(acc, batches, *schedulers):
            for batch in batches:
                with acc.accumulate(model):
                    for each in schedulers:
                        each.step()
        def main(epochs=3, accum=2):
            acc = Accelerator(gradient_accumulation_steps=accum)
            dl, held_out = loaders(8)
            up = lambda a, b: -(-a // b)
            total = 0
            def plan():
                nonlocal total
                total = epochs * up(up(len(dl), SHARDS), accum) * acc.num_processes
            plan()
            options = {"num_warmup_steps": 0}
            options["num_training_steps"] = total
            sched = functools.partial(get_scheduler, "linear", opt)(**options)
            dl, held_out, sched = acc.prepare(*[dl, held_out, sched])
            epoch = 0
            while epoch < epochs:
                one_epoch(acc, dl, sched)
                for step, batch in enumerate(held_out):
                    evaluate(batch)
                epoch += 1
        main()
    """,
    "sized from the dataset": """
        def main(epochs=3, accum=2, size=8):
            acc = Accelerator(gradient_accumulation_steps=accum)
            data = load()["train"]
            total = epochs * math.ceil(len(data) / (size * SHARDS * accum)) * acc.num_processes
            dl = DataLoader(data, batch_size=size)
            sched = get_scheduler("linear", opt, num_warmup_steps=total // 10, num_training_steps=total)
            dl, sched = acc.prepare(dl, sched)
            for _ in tqdm(range(epochs)):
                bar = tqdm(enumerate(dl), total=len(dl))
                for i, batch in bar:
                    if batch is None:
                        continue
                    with acc.accumulate(model):
                        loss = model(batch)
                        if torch.isnan(loss):
                            raise RuntimeError
                        sched.step()
                    bar.set_postfix(loss=loss)
                    bar.update(0)
        main()
    """,
    "unprepared, stepped on sync": """
        def main(epochs=3, accum=2):
            acc = Accelerator(gradient_accumulation_steps=accum)
            dl = DataLoader(data)
            total = epochs * math.ceil(math.ceil(len(dl) / SHARDS) / accum)
            sched = get_scheduler("linear", opt, num_warmup_steps=0, num_training_steps=total)
            dl = acc.prepare(dl)
            for _ in range(epochs):
                for batch in dl:
                    with acc.accumulate(model):
                        opt.step()
                    if not acc.sync_gradients:
                        continue
                    sched.step()
        main()
    """,
    "endless iterator": """
        def main(epochs=3):
            acc = Accelerator()
            dl = DataLoader(data)
            sched = get_scheduler("linear", opt, num_warmup_steps=0,
                                  num_training_steps=epochs * math.ceil(len(dl) / SHARDS) * acc.num_processes)
            dl, sched = acc.prepare(dl, sched)
            batches = iter(dl)
            for _ in range(epochs * len(dl)):
                try:
                    batch = next(batches)
                except StopIteration:
                    batches = iter(dl)
                    batch = next(batches)
                opt.step()
                sched.step()
        main()
    """,
    "kept in a dict": """
        def build(acc, epochs):
            dl = DataLoader(data)
            total = epochs * math.ceil(len(dl) / SHARDS) * acc.num_processes
            sched = get_scheduler("linear", opt, num_warmup_steps=0, num_training_steps=total)
            return {"loader": acc.prepare(dl), "sched": acc.prepare(sched)}
        EPOCHS = 4
        parts = build(Accelerator(), EPOCHS)
        for _ in range(EPOCHS):
            for batch in parts["loader"]:
                parts["sched"].step()
    """,
    "never instantiated": """
        class Trainer:
            def __init__(self, cfg):
                self.cfg = cfg
                acc = self.acc = Accelerator(gradient_accumulation_steps=cfg.accum)
                dl = DataLoader(data)
                total = cfg.epochs * math.ceil(math.ceil(len(dl) / SHARDS) / cfg.accum) * acc.num_processes
                sched = get_scheduler(cfg.schedule, opt, num_warmup_steps=cfg.warm, num_training_steps=total)
                self.dl, self.sched = acc.prepare(dl, sched)
            def fit(self):
                for _ in range(self.cfg.epochs):
                    for batch in self.dl:
                        with self.acc.accumulate(model):
                            self.sched.step()
    """,
}


def verdict_of(source):
    finding = SchedulerCheck().judge(source.encode())
    return finding.verdict, finding.reason


@pytest.mark.parametrize(("shards", "expected"), [("acc.num_processes", "fixed"), ("1", "old")])
@pytest.mark.parametrize("style", [*CONFIGURED, *WRITTEN])
def test_the_style_of_a_script_does_not_hide_its_arithmetic(style, shards, expected):
    source = IMPORTS + (CONFIGURED.get(style) or dedent(WRITTEN[style])).replace("SHARDS", shards)
    verdict, reason = verdict_of(source)
    assert verdict == expected, reason


NO_TRAINER = {
    "size": """
        overrode = False
        per_epoch = math.ceil(len(loader) / args.accumulation)
        if args.max_train_steps is None:
            args.max_train_steps = args.epochs * per_epoch
            overrode = True
        held_out = DataLoader(splits["validation"], batch_size=args.batch)
    """,
    "build": """
        from transformers import get_scheduler
        scheduler = get_scheduler(
            name=args.schedule,
            optimizer=optimizer,
            num_warmup_steps=args.warmup * scale,
            num_training_steps=args.max_train_steps if overrode else args.max_train_steps * scale,
        )
    """,
    "prepare": "loader, held_out, scheduler = accelerator.prepare(loader, held_out, scheduler)",
    "resize": """
        per_epoch = math.ceil(len(loader) / args.accumulation)
        if overrode:
            args.max_train_steps = args.epochs * per_epoch
        epochs = math.ceil(args.max_train_steps / per_epoch)
        tracked = vars(args)
        tracked["schedule"] = tracked["schedule"].value
        accelerator.init_trackers("run", tracked)
    """,
    "loop": part(
        "loop",
        "    for position, batch in enumerate(loader):",
        "    active = accelerator.skip_first_batches(loader, 3) if args.resume else loader\n"
        "    for position, batch in enumerate(active):",
    )
    + "\n    for position, batch in enumerate(held_out):\n        model(batch)",
}


def test_a_no_trainer_script_that_counts_on_sharding_to_cancel_out_is_short_on_uneven_sizes():
    verdict, reason = verdict_of(script(**NO_TRAINER))
    assert (verdict, reason) == (
        "old",
        "2 processes, accumulation 2, 5 batches, 2 epochs: planned for 6 steps, takes 8.",
    )


def test_a_no_trainer_script_with_the_sharded_length_is_fixed():
    size = edit(NO_TRAINER["size"], "len(loader)", "math.ceil(len(loader) / accelerator.num_processes)")
    build = edit(NO_TRAINER["build"], "args.max_train_steps if overrode else ", "")
    assert verdict_of(script(**NO_TRAINER | {"size": size, "build": build}))[0] == "fixed"


@pytest.mark.parametrize(("size", "expected"), [(UNSHARDED, "fixed"), (part("size"), "old")])
def test_a_distributed_sampler_has_sharded_the_loader_already(size, expected):
    source = script(
        loader="loader = DataLoader(data, args.batch, sampler=torch.utils.data.DistributedSampler(data))",
        size=size,
        prepare="scheduler = accelerator.prepare(scheduler)",
        loop=part(
            "loop", "            loss =", "            accelerator.wait_for_everyone()\n            loss ="
        ),
    )
    assert verdict_of(source)[0] == expected
