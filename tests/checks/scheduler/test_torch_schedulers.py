"""torch's own schedulers, which have no single argument for a total."""

import pytest

from collector.checks.scheduler import SchedulerCheck
from tests.support.training import TORCH_SCHEDULERS, UNPREPARED, UNSHARDED, edit, part, script

BUILD = "scheduler = torch.optim.lr_scheduler."


def conclusion(source):
    finding = SchedulerCheck().judge(source.encode())
    return finding.verdict, *(note.code for note in finding.notes)


@pytest.mark.parametrize("name", TORCH_SCHEDULERS)
def test_a_decay_is_judged_by_the_step_at_which_it_ends(name):
    assert conclusion(script(build=TORCH_SCHEDULERS[name])) == ("fixed",)
    assert conclusion(script(build=TORCH_SCHEDULERS[name], size=UNSHARDED)) == ("old",)


@pytest.mark.parametrize("name", ["sequential", "chained", "cosine function", "clamped function"])
def test_its_warm_up_is_judged_too(name):
    build = edit(TORCH_SCHEDULERS[name], "args.warmup * scale", "args.warmup")
    assert conclusion(script(build=build)) == ("fixed", "warmup_scale")


@pytest.mark.parametrize("name", ["sequential", "clamped function"])
def test_a_warm_up_in_epochs_is_tried_at_one_epoch(name):
    build = edit(TORCH_SCHEDULERS[name], "args.warmup * scale", "args.warmup * per_epoch * scale")
    assert conclusion(script(build=build)) == ("fixed",)


def test_a_function_sees_the_values_that_hold_when_training_begins():
    build = BUILD + "LambdaLR(optimizer, lambda step: 1 - step / (args.max_train_steps * scale))"
    assert conclusion(script(size=UNSHARDED, build=build)) == ("fixed",)


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        ("LambdaLR(optimizer, lambda step: 1.0)", ("not_applicable",)),
        ("LambdaLR(optimizer, lambda step: min(1, step / args.warmup))", ("not_applicable",)),
        ("LinearLR(optimizer, 0.1, total_iters=args.warmup)", ("not_applicable",)),
        ("StepLR(optimizer, 30)", ("not_applicable", "period_scale")),
        ("MultiStepLR(optimizer, [30, 60])", ("not_applicable", "period_scale")),
        ("StepLR(optimizer, 30 * scale)", ("not_applicable",)),
        ("CosineAnnealingWarmRestarts(optimizer, steps)", ("unknown",)),
        ("LambdaLR(optimizer, lambda step: 0.1 ** (step // per_epoch))", ("unknown",)),
        ("LambdaLR(optimizer, lambda step: 1 if step < 0.8 * steps else 0.1)", ("unknown",)),
        ("LambdaLR(optimizer, math.exp2)", ("unknown",)),
    ],
)
def test_a_schedule_that_is_not_one_decay_is_never_old_or_fixed(build, expected):
    assert conclusion(script(build=BUILD + build)) == expected


def test_the_period_of_a_scheduler_that_is_not_prepared_is_right():
    assert conclusion(script(build=BUILD + "StepLR(optimizer, 30)", prepare=UNPREPARED)) == (
        "not_applicable",
    )


@pytest.mark.parametrize(
    ("steps", "size", "expected"),
    [(40, part("size"), "fixed"), (40, UNSHARDED, "old"), (5000, part("size"), "unknown")],
    ids=["right", "wrong", "too long to try"],
)
def test_a_constant_warm_up_is_outlasted_by_a_longer_run(steps, size, expected):
    build = edit(TORCH_SCHEDULERS["sequential"], "args.warmup * scale", f"{steps} * scale")
    assert conclusion(script(build=build, size=size)) == (expected,)


@pytest.mark.parametrize(
    "build",
    [
        BUILD + "LambdaLR(optimizer, lambda step: (1 - step / (steps * scale)) ** 0.9)",
        BUILD + "LambdaLR(optimizer, [lambda step: pow(1 - step / (steps * scale), 2)])",
        "import numpy\n"
        + BUILD
        + "LambdaLR(optimizer, lambda step: numpy.clip(1 - step / (steps * scale), 0, 1))",
        "from transformers.optimization import get_cosine_with_min_lr_schedule_with_warmup as make\n"
        "scheduler = make(optimizer, 0, steps * scale, min_lr=1e-6)",
    ],
    ids=["a root", "a list", "clipped", "a least rate"],
)
def test_other_decays_are_judged_too(build):
    assert conclusion(script(build=build)) == ("fixed",)
    assert conclusion(script(build=build, size=UNSHARDED)) == ("old",)


def test_a_class_of_scheduler_in_the_file_is_named_as_the_cause():
    above = "class Decay(torch.optim.lr_scheduler.LambdaLR):\n    pass"
    source = script(above=above, build="scheduler = Decay(optimizer, steps)")
    assert "its own class of scheduler" in SchedulerCheck().judge(source.encode()).reason


def test_a_scheduler_stepped_once_an_epoch_is_sized_in_epochs():
    build = edit(TORCH_SCHEDULERS["sequential"], "steps * scale", "args.epochs * scale")
    loop = part("loop", "scheduler.step()", "pass") + "\n    scheduler.step()"
    source = edit(
        script(build=build, loop=loop),
        "epochs = math.ceil(args.max_train_steps / per_epoch)",
        "epochs = args.epochs",
    )
    assert conclusion(source)[0] == "fixed"
