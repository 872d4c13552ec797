"""The patch for an old script, and the reasons to refuse one."""

import codecs
import difflib
import re
from functools import cache
from textwrap import dedent

import pytest

from collector.checks.scheduler import SchedulerCheck
from collector.records.code import Verdict
from tests.support.mendable import BUILD, DEFAULT, MENDABLE, classic
from tests.support.training import SHAPES, TORCH_SCHEDULERS, UNPREPARED, UNSHARDED, edit, part, script

CHECK = SchedulerCheck()
TRAINER = """\
import torch
from accelerate import Accelerator
from transformers import get_cosine_schedule_with_warmup


class Trainer:
    def __init__(self, cfg):
        self.cfg, self.net = cfg, torch.nn.Linear(1, 1)
        rows = torch.load("rows.pt")
        self.sgd = torch.optim.SGD(self.net.parameters())
        self.acc = Accelerator(gradient_accumulation_steps=cfg.accum)
        self.feed = torch.utils.data.DataLoader(rows, batch_size=4)
        self.build()

    def build(self):
        self.decay = get_cosine_schedule_with_warmup(self.sgd, 0, len(self.feed) * self.cfg.passes)
        self.sgd, self.feed, self.decay = self.acc.prepare(self.sgd, self.feed, self.decay)

    def fit(self):
        for _ in range(self.cfg.passes):
            for rows in self.feed:
                with self.acc.accumulate(self.net):
                    self.acc.backward(self.net(rows))
                    self.sgd.step()
                    self.decay.step()


class Config:
    passes = 5
    accum = 2


Trainer(Config()).fit()
"""


@cache
def patched(source):
    repair = CHECK.repair(source.encode())
    assert repair.patched, repair.reason
    return repair.patched.decode()


def changes(source):
    lines = difflib.ndiff(source.splitlines(), patched(source).splitlines())
    return [f"{line[0]} {line[1:].strip()}".strip() for line in lines if line[0] in "+-"]


def with_option(source, declaration='"--other", action="store_true"'):
    return edit(source, "    return parser", f"    parser.add_argument({declaration})\n    return parser")


@pytest.mark.parametrize("source", [*MENDABLE.values(), TRAINER], ids=[*MENDABLE, "a class"])
def test_a_patched_script_is_fixed_with_no_fault_left(source):
    assert CHECK.judge(source.encode()).verdict is Verdict.OLD
    finding = CHECK.judge(patched(source).encode())
    assert finding.verdict is Verdict.FIXED
    assert [note.code for note in finding.notes if not note.harmless] == []


def test_the_commonest_shape_gets_the_names_that_reviewers_know_and_loses_its_flag():
    text = patched(classic())
    assert "overrode" not in text
    sizing = """
        # `prepare` shards the batches, and the scheduler steps once per process on each update.
        num_warmup_steps_for_scheduler = args.warmup * accelerator.num_processes
        if args.max_train_steps is None:
            len_loader_after_sharding = math.ceil(len(loader) / accelerator.num_processes)
            num_update_steps_per_epoch = math.ceil(len_loader_after_sharding / args.accumulation)
            num_training_steps_for_scheduler = (
                args.epochs * num_update_steps_per_epoch * accelerator.num_processes
            )
        else:
            num_training_steps_for_scheduler = args.max_train_steps * accelerator.num_processes
    """
    assert dedent(sizing).split() == text[text.index("# `prepare`") : text.index("    scheduler = ")].split()
    assert "if num_training_steps_for_scheduler != args.max_train_steps * accelerator.num_processes:" in text


def test_a_refresh_gets_the_same_runs_and_patch_from_one_reading():
    source = classic().encode()
    runs, repair = CHECK.study(source)
    assert (runs, repair.patched) == (CHECK.runs(source), patched(classic()).encode())


def test_a_sound_script_comes_back_as_it_is():
    assert patched(patched(classic())) == patched(classic())


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(lambda data: data.replace(b"\n", b"\r\n"), id="CRLF"),
        pytest.param(lambda data: codecs.BOM_UTF8 + data, id="byte order mark"),
        pytest.param(lambda data: data.rstrip(), id="no final newline"),
        pytest.param(lambda data: data.replace(b"    ", b"\t"), id="tabs"),
        pytest.param(
            lambda data: data.replace(b"args.schedule,", "args.schedule,  # é".encode()), id="UTF-8"
        ),
        pytest.param(
            lambda data: re.sub(rb"\bargs\b", b"opts", data).replace(b"max_train", b"all_those"), id="names"
        ),
    ],
)
def test_the_patch_keeps_to_the_way_the_file_is_saved(saved):
    assert CHECK.repair(saved(classic().encode())).patched == saved(patched(classic()).encode())


@pytest.mark.parametrize(
    ("fault", "mended"),
    [
        pytest.param("!= args.max_train_steps", "the warning after `prepare`", id="stale warning"),
        pytest.param("= args.warmup", "the warm-up", id="warm-up"),
        pytest.param("scheduler = args.max_train_steps", "runs that are given in steps", id="step mode"),
    ],
)
def test_a_fix_that_was_left_half_done_is_finished_in_place(fault, mended):
    whole = patched(classic())
    repair = CHECK.repair(edit(whole, f"{fault} * accelerator.num_processes", fault).encode())
    assert repair.reason == f"Mends {mended}."

    def statements(text):
        return sorted(line for line in text.splitlines() if line.strip()[:1] not in ("", "#"))

    assert statements(repair.patched.decode()) == statements(whole)


def test_a_warm_up_that_is_a_share_follows_the_new_total():
    build = edit(BUILD, "args.warmup * accelerator.num_processes", "int(0.1 * args.max_train_steps)")
    expected = "+ num_warmup_steps_for_scheduler = int(0.1 * num_training_steps_for_scheduler)"
    assert expected in changes(classic(build=build))


def test_math_is_imported_where_it_is_missing():
    assert patched(TRAINER).startswith("import math\n\nimport torch\n")


def test_a_script_that_may_split_batches_asks_accelerate_whether_it_does():
    expected = "+ num_processes_for_scheduler = 1 if accelerator.split_batches else accelerator.num_processes"
    assert expected in changes(MENDABLE["stream_bare_split_keyword"])


@pytest.mark.parametrize(
    ("kept", "read"),
    [
        ("args", "args.max_train_steps"),
        ("args", "same.max_train_steps"),
        ("args", "vars(args)"),
        ("args", "args.__dict__"),
        ("vars(args)", "same['max_train_steps']"),
        ("torch.Saver(args)", "same.save()"),
    ],
)
def test_steps_that_are_read_before_prepare_keep_their_value(kept, read):
    source = classic(model=f"same = {kept}\n" + part("model"), prepare=f"print({read})\n" + part("prepare"))
    assert "- args.max_train_steps = args.epochs * per_epoch" not in changes(source)


def test_batches_are_rounded_down_only_if_every_loader_drops_the_last():
    dropping = part("loader", "args.batch", "args.batch, drop_last=True")
    either = f"{dropping}\nif args.resume:\n    loader = DataLoader(dataset, batch_size=args.batch)"
    assert "len(loader) // " in patched(classic(loader=dropping))
    assert "len(loader) // " not in patched(classic(loader=either))


def test_a_name_that_is_in_use_is_left_alone():
    name = "num_training_steps_for_scheduler"
    source = classic(model=f"{part('model')}\n{name} = 'mine'", loop=f"{part('loop')}\nprint({name})")
    assert patched(source).count(f" {name} = ") == 1


def test_a_field_that_falls_back_on_the_epochs_is_not_read_before_it_is_set():
    size = """
        if args.max_train_steps:
            model.total = args.max_train_steps
        else:
            model.total = args.epochs * len(loader)
    """
    source = script(size=size, build=part("build", "steps * scale", "model.total * scale"))
    assert "+ num_training_steps_for_scheduler = args.max_train_steps * accelerator.num_processes" in changes(
        source
    )


def test_an_epoch_of_warm_up_that_is_counted_on_the_whole_loader_loses_its_factor():
    source = script(size=UNSHARDED, build=part("build", "args.warmup * scale", "per_epoch * scale"))
    assert "+ num_warmup_steps_for_scheduler = per_epoch" in changes(source)


_OTHER_CURVE = "torch.optim.lr_scheduler.LambdaLR(optimizer, lambda at: 1 - at / args.max_train_steps)"


def test_a_description_says_when_the_fault_shows_and_asks_for_the_size_of_a_stream():
    source = edit(MENDABLE["stream_bare_split_keyword"], "default=100", "default=None")
    sections = CHECK.describe("train.py", source.encode(), patched(source).encode(), "main")
    assert "1.0 and later ignores" in sections["What was wrong"]
    assert "--samples '<samples>'" in sections["A training command"]


def _total(text):
    return classic(build=edit(BUILD, "args.max_train_steps", text))


@pytest.mark.parametrize(
    ("source", "said", "at"),
    [
        pytest.param(
            SHAPES["unsharded_x_processes_alternating"][1], "take turns", "get_scheduler(", id="turns"
        ),
        pytest.param(
            _total("args.max_train_steps // 2"), "may be meant", "get_scheduler(", id="half the run"
        ),
        pytest.param(_total("min(args.max_train_steps, 99)"), "more than the length", "min(", id="a cap"),
        pytest.param(
            with_option(_total("(args.decay or args.max_train_steps)"), '"--decay", type=int'),
            "more than the length",
            "args.decay or",
            id="an option for the total",
        ),
        pytest.param(
            with_option(
                classic(build=f"if args.other:\n    args.warmup = args.max_train_steps // 9\n{BUILD}")
            ),
            "in another way",
            "// 9",
            id="another warm-up",
        ),
        pytest.param(
            with_option(
                classic(
                    prepare=f"{UNPREPARED}\nif args.other:\n    scheduler = accelerator.prepare(scheduler)"
                )
            ),
            "only some branches",
            "if args.other",
            id="prepared under an option",
        ),
        pytest.param(
            with_option(
                classic(
                    accelerator=part("accelerator", ")", ", step_scheduler_with_optimizer=not args.other)")
                )
            ),
            "A setting decides",
            "Accelerator(",
            id="detached under an option",
        ),
        pytest.param(
            with_option(
                classic(loop=f"{part('loop')}\n    if args.other:\n        scheduler.step()  # again")
            ),
            "also stepped",
            "# again",
            id="stepped under an option",
        ),
        pytest.param(
            with_option(classic(size=f"{DEFAULT}if args.other:\n    loader = DataLoader(dataset[:4])")),
            "may be replaced",
            "dataset[:4]",
            id="another loader",
        ),
        pytest.param(
            classic(loop=part("loop", "scheduler.step()", "scheduler.step()\n            scheduler.step()")),
            "would not be enough",
            "get_scheduler(",
            id="stepped twice",
        ),
        pytest.param(
            script(size=UNSHARDED, build=TORCH_SCHEDULERS["lambda"]),
            "not written as",
            "LambdaLR",
            id="lambda",
        ),
        pytest.param(
            classic(size=edit(DEFAULT, "overrode = False", "x = 1; overrode = False")),
            "shares its line",
            "x = 1",
            id="semicolon",
        ),
        pytest.param(
            with_option(classic(build=f"{BUILD}if args.other:\n    scheduler = {_OTHER_CURVE}")),
            "a way of its own",
            "LambdaLR",
            id="another curve under an option",
        ),
        pytest.param(
            edit(classic(), "default=500", "default=None", "warmup * accelerator.num_processes", "warmup"),
            "would raise TypeError",
            "get_scheduler(",
            id="no warm-up by default",
        ),
        pytest.param(
            classic(
                resize=part("resize", "if args.max_train_steps is None:", "if False:"),
                build=edit(BUILD, "max_train_steps * accelerator.num_processes", "max_train_steps"),
            ),
            "makes 12 optimizer steps where --epochs asks for 6",
            "get_scheduler(",
            id="the loop runs to the old count",
        ),
        pytest.param(classic(model="def broken(:"), "Cannot follow", "broken", id="not Python"),
    ],
)
def test_a_patch_that_could_be_wrong_is_refused_with_the_reason_and_the_line(source, said, at):
    repair = CHECK.repair(source.encode())
    assert repair.patched is None
    assert said in repair.reason
    assert at in source.splitlines()[repair.line - 1]
    assert f"line {repair.line}" in repair.located.lower()
