"""Scripts as they are in people's own projects: in several files, with early stopping and the like."""

from textwrap import indent

import pytest

from collector.checks.scheduler import SchedulerCheck
from collector.checks.scheduler.explain.explanation import explain
from collector.checks.scheduler.explain.simulation import Wishes
from collector.checks.scheduler.explain.terminal import as_text
from tests.support.training import HEAD, SHAPES, UNSHARDED, edit, part, script

HELPERS = "import helpers\nfrom helpers import compute, evaluate, save_checkpoint, save_and_step\n"
TORCH = "scheduler = torch.optim.lr_scheduler."
ELSEWHERE = "loader = compute(args)"
TRAIN = "with accelerator.accumulate(model):\n        optimizer.step()\n        scheduler.step()"
STOPPER = """
class Stopper:
    def __init__(self):
        self.bad, self.best, self.stop = 0, 1e9, False
    def __call__(self, score):
        if score > self.best:
            self.bad += 1
            self.stop = self.bad >= 2
        else:
            self.best = score
            self.bad = 0
"""


def judge(source):
    return SchedulerCheck().judge(source.encode())


def each_epoch(text, before=""):
    return {"loop": f"{before}\n{part('loop')}\n    " + text.replace("\n", "\n    ")}


def each_batch(text):
    lines = text.replace("\n", "\n        ")
    return {"loop": part("loop", "        with ", f"        {lines}\n        with ")}


STYLES = {
    "a loader from another file": {"loader": ELSEWHERE},
    "one of two loaders from a module": {"loader": "loader, held_out = helpers.data.loaders(args)"},
    "a loader from a data module": {"loader": "data = compute(args)\nloader = data.train_dataloader()"},
    "a loader with settings from a file": {"loader": "loader = DataLoader(data, **compute())"},
    "validating and saving in another file": each_epoch(
        "score = evaluate(model, accelerator, args)\nsave_checkpoint(optimizer, scheduler, args)"
    ),
    "stopping at a good score": each_epoch("if compute(model) < 0.1:\n    break"),
    "stopping on a trigger": each_batch("if accelerator.check_trigger():\n    break"),
    "stopping with patience": each_epoch(
        "score = compute(model)\nif score < best:\n    best, bad = score, 0\nelse:\n    bad += 1\n"
        "if bad >= 2:\n    break",
        before="best, bad = 1e9, 0",
    ),
    "stopping with a class": {
        "above": STOPPER,
        **each_epoch("stopper(compute(model))\nif stopper.stop:\n    break", before="stopper = Stopper()"),
    },
    "many undecided branches to resume": {
        "loop": part(
            "loop",
            "done = 0",
            "done = 0\nif compute():\n"
            + "    if compute():\n        done += 0\n" * 6
            + "    if compute():\n        accelerator.load_state('a')",
        )
    },
    "a switch in the environment": {
        "above": "import os",
        "scale": part("scale") + "\nif os.environ.get('SMOKE_TEST') == '1':\n    steps = 1",
    },
    "a fallback for data without a length": {
        "scale": part("scale") + "\ntry:\n    count = len(loader)\nexcept TypeError:\n    steps = 1000"
    },
    "a generator that cycles": {
        "above": "def cycle(items):\n    while True:\n        for item in items:\n            yield item",
        "loop": "batches = cycle(loader)\nfor _ in range(epochs * len(loader)):\n"
        f"    batch = next(batches)\n    {TRAIN}",
    },
    "a generator of all epochs": {
        "loop": "def batches():\n    for _ in range(epochs):\n        yield from loader\n"
        f"for batch in batches():\n    {TRAIN}",
    },
    "a progress bar as a block": {
        "above": "from tqdm import tqdm",
        "loop": "for _ in range(epochs):\n  with tqdm(enumerate(loader)) as bar:\n   for at, batch in bar:\n"
        f"    {TRAIN}",
    },
    "a partial factory": {
        "above": "from functools import partial",
        "build": "make = partial(get_scheduler, 'cosine', num_warmup_steps=0)\n"
        "scheduler = make(optimizer=optimizer, num_training_steps=steps * scale)",
    },
    "a match": {
        "build": "match args.resume:\n    case 'a' | 'b':\n        steps = 1\n    case _:\n        "
        + " ".join(part("build").split())
    },
    "loaders in a dict": {
        "loader": "loaders = {name: DataLoader(data[name], args.batch) for name in ('train', 'test')}\n"
        "loader = loaders['train']"
    },
    "prepared, then sliced": {
        "prepare": "ready = accelerator.prepare(model, optimizer, loader, scheduler)\n"
        "loader, scheduler = ready[2:]"
    },
    "cosine annealing": {"build": TORCH + "CosineAnnealingLR(optimizer, T_max=steps * scale)"},
    "one cycle": {"build": TORCH + "OneCycleLR(optimizer, 0.1, total_steps=steps * scale)"},
    "one cycle by epochs": {
        "build": TORCH + "OneCycleLR(optimizer, 0.1, epochs=args.epochs, steps_per_epoch=per_epoch * scale)"
    },
}

REWRITES = {
    "a star import of the other library": (
        *("from diffusers.optimization import get_scheduler", "from transformers import *"),
        *("optimizer=optimizer,", "optimizer,", "num_warmup_steps=", "", "num_training_steps=", ""),
    ),
    "a star import of math": ("import math", "from math import *", "math.ceil", "ceil"),
    "options imported as an object": ("def main(args):", "from config import args\ndef main(_):"),
    "epochs imported as a constant": (
        "args.epochs",
        "EPOCHS",
        "import math",
        "import math\nfrom c import EPOCHS",
    ),
    "a dataset that is never assigned": (
        *("dataset = torch.ones(args.samples, 1)", "pass"),
        *("steps = args.epochs * per_epoch if", "steps = args.epochs * per_epoch + 0 * len(dataset) if"),
    ),
    "accumulation from a total batch size": ("args.accumulation", "(args.warmup // 25 // args.batch)"),
}

SIZES = pytest.mark.parametrize(
    ("size", "expected"), [(part("size"), "fixed"), (UNSHARDED, "old")], ids=["fixed", "old"]
)


@SIZES
@pytest.mark.parametrize("style", STYLES)
def test_the_rest_of_a_project_does_not_hide_the_arithmetic(style, size, expected):
    parts = STYLES[style]
    finding = judge(script(**parts | {"size": size, "above": HELPERS + parts.get("above", "")}))
    assert finding.verdict == expected, finding.reason


@SIZES
@pytest.mark.parametrize("rewrite", REWRITES)
def test_where_names_come_from_does_not_hide_the_arithmetic(rewrite, size, expected):
    finding = judge(edit(script(size=size), *REWRITES[rewrite]))
    assert finding.verdict == expected, finding.reason


UNKNOWN = {
    "a loader from code that has the accelerator": {"loader": "loader = compute(args, accelerator)"},
    "a loader from elsewhere that is not prepared here": {
        "loader": ELSEWHERE,
        "prepare": "scheduler = accelerator.prepare(scheduler)",
    },
    "a loader from elsewhere that is only right if it drops a batch": {
        "loader": ELSEWHERE,
        "size": part("size", "math.ceil(len", "math.floor(len"),
    },
    "the dataset of a loader from elsewhere": {
        "loader": ELSEWHERE,
        "size": part("size", "len(loader)", "len(loader.dataset) / 8"),
    },
    "a wrapped loader": {"loader": part("loader") + "\nloader = compute(loader)"},
    "an imported total": {"scale": "from config import steps as total\nscale = 1\nsteps = total"},
    "an imported count of processes": {"scale": "scale = helpers.GPUS"},
    "a helper that does more than save": each_epoch("save_and_step(scheduler)"),
    "a helper deep in a module": each_epoch("helpers.inner.tick(scheduler)"),
    "accumulation decided by a helper": each_batch("if not compute(position):\n    continue"),
    "accumulation decided by a flag": each_batch(
        "due = position % compute() == 0\nif not due:\n    continue"
    ),
    "a limit from elsewhere": each_batch("if done >= compute():\n    break"),
    "a limit behind a flag": each_batch("over = done >= compute()\nif over:\n    break"),
    "a limit on a count from elsewhere": each_batch("if compute().n >= per_epoch:\n    break"),
    "a match on a shape": {"scale": part("scale") + "\nmatch compute():\n    case [_]:\n        steps = 1"},
}


@pytest.mark.parametrize("trap", UNKNOWN)
def test_trust_in_other_files_has_its_limits(trap):
    finding = judge(script(above=HELPERS, **UNKNOWN[trap]))
    assert finding.verdict == "unknown", finding.reason


def test_positions_mean_nothing_when_the_library_is_not_known():
    source = script(build="scheduler = get_scheduler(args.schedule, optimizer, 0, steps * scale)")
    finding = judge(edit(source, "from diffusers.optimization import get_scheduler", ""))
    assert finding.verdict == "unknown"
    assert "which library" in finding.reason


def test_the_reason_says_what_is_assumed_of_a_loader_from_elsewhere():
    assert "is taken to be a plain DataLoader" in judge(script(above=HELPERS, loader=ELSEWHERE)).reason


def test_a_scheduler_built_before_a_notebook_launches_the_loop():
    source = """
from accelerate import Accelerator, notebook_launcher
loader = DataLoader(data)
scheduler = get_cosine_schedule_with_warmup(optimizer, 0, 5 * len(loader))
def train(loader, scheduler):
    accelerator = Accelerator(gradient_accumulation_steps=2)
    loader, scheduler = accelerator.prepare(loader, scheduler)
    for epoch in range(5):
        for batch in loader:
            with accelerator.accumulate(model):
                scheduler.step()
notebook_launcher(train, (loader, scheduler))
"""
    assert judge(source).verdict == "old"


def test_a_prepared_scheduler_that_is_stepped_once_an_epoch_gets_its_own_fix():
    loop = part("loop", "scheduler.step()", "pass") + "\n    scheduler.step()"
    finding = judge(script(build=TORCH + "CosineAnnealingLR(optimizer, args.epochs)", loop=loop))
    assert finding.verdict == "old"
    assert "once an epoch: plan --epochs × processes steps" in finding.fix


def test_a_trainer_is_entered_though_it_calls_a_method_of_the_same_name():
    body = script(loop="self.model.train()\n" + part("loop")).partition("def main(args):\n")[2]
    method = "def train(self, args):\n" + body.partition("\n\nif __name__")[0]
    source = f"{HEAD}class Trainer:\n{indent(method, '    ')}"
    assert judge(source).verdict == "fixed"


def test_a_schedule_that_reacts_to_the_loss_has_no_total():
    assert judge(script(build=TORCH + "ReduceLROnPlateau(optimizer)")).verdict == "not_applicable"


def test_explain_says_that_it_does_not_draw_one_cycle():
    source = script(**STYLES["one cycle"]).encode()
    assert "own rates are not modelled" in as_text("a.py", explain(source, Wishes()))


@pytest.mark.parametrize(
    ("parts", "why"),
    [
        ({"accelerator": "accelerator = compute()"}, "the accelerator is not built"),
        ({"loop": ""}, "the scheduler is not seen to step"),
        (
            {"build": part("build", "=steps * scale", "=args.samples")},
            "--samples, which does not set the run's length (--epochs does)",
        ),
    ],
)
def test_an_unknown_names_its_plainest_cause(parts, why):
    assert why in judge(script(above=HELPERS, **parts)).reason


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("OmegaConf.load(path)", "not_applicable"),
        ("yaml.safe_load(path)", "not_applicable"),
        ("plan(path)", "unknown"),
    ],
)
def test_steps_from_a_configuration_file_are_given_and_not_computed(options, expected):
    source = edit(SHAPES["steps_only_bare"][1], "main(parse_args())", f"main({options})")
    assert judge(source).verdict == expected


def test_a_branch_whose_other_way_raises_is_taken():
    choice = (
        "if flag():\n        options = parse_args()\n    else:\n        raise ValueError\n    main(options)"
    )
    assert judge(edit(script(), "main(parse_args())", choice)).verdict == "fixed"


@pytest.mark.parametrize(
    ("backward", "expected"), [("loss.backward()", "not_applicable"), ("engine.backward(loss)", "unknown")]
)
def test_a_plain_torch_loop_need_not_be_followed(backward, expected):
    source = f"{TORCH}StepLR(optimizer, 3)\nfor loss in losses():\n    {backward}\n    scheduler.step()"
    assert judge(source).verdict == expected
