"""Scripts on which a careless interpreter is confidently wrong, and files that are not scripts at all."""

import warnings

import pytest

from collector.checks.scheduler import SchedulerCheck
from collector.checks.scheduler.interpreter import program
from tests.support.training import SHAPES, UNSHARDED, edit, part, script

HELPERS = "from helpers import adjust, compute, flag, train_step\n"


def judge(source):
    return SchedulerCheck().judge(source if isinstance(source, bytes) else source.encode())


def after_sizing(text, above=HELPERS, size=None):
    return script(above=above, size=f"{size or part('size')}\n{text}")


def before_sizing(text, above=HELPERS):
    return script(above=above, size=f"{text}\n{part('size')}")


def stepping(text, above=HELPERS):
    lines = text.replace("\n", "\n            ")
    return script(above=above, loop=part("loop", "scheduler.step()", lines))


def after_building(text, above=HELPERS):
    return script(above=above, build=f"{part('build')}\n{text}")


def after_preparing(text, above=HELPERS):
    return script(above=above, prepare=f"{part('prepare')}\n{text}")


def kept(how, stepped, above=""):
    """The scheduler is also kept somewhere else, and stepped a second time from there."""
    return edit(after_preparing(how, above), "optimizer.zero_grad()", stepped)


HOLDER = "class Holder:\n    def __init__(self, inner):\n        self.inner = inner\n"

OLD = {
    "capped": after_sizing("steps = min(steps, 1000)"),
    "wrong on many processes": script(scale="scale = min(accelerator.num_processes, 8)"),
    "no longer stepped late in the run": stepping("if done < 500:\n    scheduler.step()"),
    "left after many epochs": script(loop=part("loop") + "\n    if epoch == 20:\n        break"),
    "stepped again from a dict": kept("more = dict(a=scheduler)", "for k, s in more.items(): s.step()"),
    "stepped again from a list": kept("more = []\nmore.append(scheduler)", "more[0].step()"),
    "stepped again by a lambda": kept("tick = lambda: scheduler.step()", "tick()"),
    "stepped again by a callable": kept(
        "tick = Holder(scheduler)", "tick()", HOLDER + "    def __call__(self):\n        self.inner.step()"
    ),
    "split through the configuration": script(
        model=part("model")
        + "\nloading = DataLoaderConfiguration()\nloading.split_batches = True\n"
        + part("accelerator", "args.accumulation", "args.accumulation, dataloader_config=loading"),
        accelerator="",
    ),
    "overwritten later": after_sizing("steps = steps * 2"),
    "augmented": after_sizing("steps += 1"),
    "walrus": after_sizing("print((steps := steps * 2))"),
    "changed in a loop": after_sizing("for _ in range(2):\n    steps *= 2"),
    "changed by a closure": after_sizing("def grow():\n    nonlocal steps\n    steps *= 2\ngrow()"),
    "changed through a list": after_sizing("box = [steps]\nsame = box\nsame[0] *= 2\nsteps = box[0]"),
    "changed through a dict": after_sizing("box = {'n': steps}\nbox.update(n=steps * 2)\nsteps = box['n']"),
    "changed in a helper": after_sizing(
        "box = {'n': steps}\ngrow(box)\nsteps = box['n']",
        above="def grow(d):\n    for k in d:\n        d[k] *= 2",
    ),
    "setattr": after_building("setattr(args, 'epochs', args.epochs * 2)"),
    "setattr in a helper": after_building(
        "grow(args)", above="def grow(a):\n    setattr(a, 'epo' + 'chs', a.epochs * 2)"
    ),
    "through vars": after_building("vars(args)['epochs'] *= 2"),
    "through __dict__": after_building("args.__dict__.update(epochs=args.epochs * 2)"),
    "through an alias": after_building("same = args\nsame.epochs += 1"),
    "through a global": script(
        above="FACTOR = 1\ndef setup():\n    global FACTOR\n    FACTOR = 2\nsetup()",
        scale="scale = accelerator.num_processes * FACTOR",
    ),
    "the fix is in a dead branch": after_sizing("if False:\n    steps = steps // 2", size=UNSHARDED),
    "the fix is only a comment": after_sizing("# num_training_steps_for_scheduler", size=UNSHARDED),
    "ceil is redefined": script(
        above="def ceil(x):\n    return int(x)", size=part("size", "math.ceil", "ceil")
    ),
    "floor for ceil": script(size=part("size", "math.ceil(len", "math.floor(len")),
    "round for ceil": script(size=part("size", "math.ceil(len", "round(len")),
    "floor of the accumulation": script(size=part("size", "math.ceil(math", "math.floor(math")),
    "processes hard-coded": script(scale="scale = 2"),
    "a constant total": script(build=part("build", "=steps * scale", "=1000")),
    "stepped twice": stepping("scheduler.step()\nscheduler.step()"),
    "stepped again through an alias": stepping("scheduler.step()\nagain = scheduler\nagain.step()"),
    "stepped again through a bound method": stepping("scheduler.step()\ntick = scheduler.step\ntick()"),
    "stepped again in a helper": stepping("scheduler.step()\ntick(scheduler)", "def tick(s):\n    s.step()"),
    "stepped again in a comprehension": stepping("scheduler.step()\n[s.step() for s in (scheduler,)]"),
    "stepped again inside a call": stepping("scheduler.step()\nprint(scheduler.step())"),
    "the inner scheduler is stepped": stepping("scheduler.scheduler.step()"),
    "stepped once an epoch": script(loop=part("loop", "scheduler.step()", "pass") + "\n    scheduler.step()"),
    "the prepared one is dropped": script(prepare=part("prepare", "loader, scheduler =", "loader, _ =")),
    "prepared twice over": script(size="loader = accelerator.prepare(loader)\n" + part("size")),
    "accumulate is never entered": script(
        loop=part("loop", "accelerator.accumulate(model)", "torch.enable_grad()"),
        resize="epochs = args.epochs\nargs.max_train_steps = 10**6",
    ),
    "left early": script(loop=part("loop") + "\n    break"),
    "exits early": script(
        loop=part("loop", "done >= args.max_train_steps", "done >= 3", "break", "raise SystemExit")
    ),
    "every other batch is skipped": script(
        loop=part("loop", "        with ", "        if position % 2:\n            continue\n        with ")
    ),
    "rebuilt with a wrong total": after_building(part("build", "=steps * scale", "=steps")),
    "a second scheduler is wrong": script(
        build=part("build") + "\n" + part("build", "scheduler =", "other =", "=steps * scale", "=steps"),
        prepare=part("prepare") + "\nother = accelerator.prepare(other)",
        loop=part("loop", "scheduler.step()", "scheduler.step(); other.step()"),
    ),
    "positional, in the other library's order": script(
        build="scheduler = get_scheduler(args.schedule, optimizer, args.warmup * scale, steps * scale)"
    ),
    "old on both sides of an unknown branch": after_sizing("if flag():\n    steps *= 3", size=UNSHARDED),
}

UNKNOWN = {
    "a cap too large to try": after_sizing("steps = min(steps, 50_000)"),
    "ceil is replaced": script(above="math.ceil = math.floor"),
    "another math": script(above="import other as math"),
    "detached later": script(model=part("model") + "\naccelerator.step_scheduler_with_optimizer = False"),
    "given to the model": kept("model.schedule = scheduler", "model.after_batch()"),
    "stepped on leaving a block": kept(
        "block = Holder(scheduler)",
        "with block: pass",
        HOLDER + "    def __exit__(self, *a):\n        self.inner.step()",
    ),
    "built elsewhere": "from mine import make\nsched = make()\nfor batch in data:\n    sched.step()",
    "accumulation changed on the accelerator": after_preparing("accelerator.gradient_accumulation_steps = 4"),
    "an imported total": after_sizing("steps = compute(loader, args.epochs)"),
    "an imported plan": after_sizing("plan = compute(1)\nargs.max_train_steps = steps = plan.steps"),
    "options handed over": before_sizing("adjust(args)"),
    "options replaced": before_sizing("args = adjust(args)"),
    "options handed over after sizing": after_building("result = adjust(args)"),
    "options handed over with the loader": before_sizing("result = adjust(args, loader)"),
    "an imported total for epochs only": script(
        above=HELPERS, size="steps = args.max_train_steps or compute(args.epochs)"
    ),
    "an infinite total": script(build=part("build", "=steps * scale", "=1e999")),
    "options handed over by a helper": before_sizing("relay(args)", HELPERS + "def relay(a):\n    adjust(a)"),
    "options handed over in a list": before_sizing("adjust([args])"),
    "options handed to a method": before_sizing("compute().apply(args)"),
    "options set by unknown name": before_sizing("setattr(args, flag(), 3)"),
    "options set from a file": before_sizing("for k, v in compute().items():\n    setattr(args, k, v)"),
    "options updated from a file": before_sizing("vars(args).update(compute())"),
    "scheduler handed over": stepping("scheduler.step()\ntrain_step(scheduler)"),
    "scheduler only stepped elsewhere": stepping("train_step(scheduler)"),
    "scheduler's step handed over": stepping("scheduler.step()\ntrain_step(scheduler.step)"),
    "scheduler stepped by a callback": after_preparing(
        "model.register_forward_hook(lambda *a: scheduler.step())"
    ),
    "scheduler stepped by a hook": after_preparing("def hook(*a):\n    scheduler.step()\nadjust(hook)"),
    "scheduler stepped by a generator": after_preparing(
        "def ticks():\n    yield scheduler.step()\nnext(ticks())"
    ),
    "scheduler wrapped": after_preparing("scheduler = compute(scheduler)"),
    "scheduler rewound": after_building("scheduler.last_epoch = 5"),
    "scheduler told its step": stepping("scheduler.step(done)"),
    "scheduler chained": after_building(
        "scheduler = torch.optim.lr_scheduler.SequentialLR(optimizer, [scheduler], [])"
    ),
    "never stepped": stepping("pass"),
    "stepped on the main process only": stepping("if accelerator.is_main_process:\n    scheduler.step()"),
    "stepped if the loss says so": stepping("if loss < 1:\n    scheduler.step()"),
    "stepped if a call says so": stepping("flag() and scheduler.step()"),
    "stepped in a loop of unknown length": stepping("for _ in compute():\n    scheduler.step()"),
    "stepped behind a decorator": stepping(
        "tick(scheduler)", HELPERS + "@adjust\ndef tick(s):\n    s.step()"
    ),
    "an unknown branch decides": after_sizing("if flag():\n    steps *= 2"),
    "an unknown choice decides": after_sizing("steps = steps if flag() else steps * 2"),
    "an unknown loop decides": after_sizing("while flag():\n    steps += 1"),
    "an exception decides": after_sizing("try:\n    import fast\nexcept ImportError:\n    steps *= 2"),
    "a match decides": after_sizing("match flag():\n    case 1:\n        steps *= 2"),
    "the environment decides": after_sizing("import os\nif os.environ.get('LONG'):\n    steps *= 2"),
    "sized from another loader": script(
        size="other = DataLoader(splits['test'], batch_size=args.batch)\n"
        + part("size", "len(loader)", "len(other)")
    ),
    "processes from an option": edit(
        script(scale="scale = args.gpus"),
        "    return parser",
        '    parser.add_argument("--gpus", type=int, default=1)\n    return parser',
    ),
    "processes from the devices": script(scale="scale = torch.cuda.device_count()"),
    "an imported accelerator": script(above=HELPERS, accelerator="accelerator = compute()"),
    "someone else's get_scheduler": edit(script(), "diffusers.optimization", "my_project.schedules"),
    "a scheduler of torch": script(build="scheduler = torch.optim.lr_scheduler.StepLR(optimizer, steps)"),
    "a scheduler from a factory": script(
        above=HELPERS,
        build="lr_scheduler = scheduler = compute(steps)",
        loop=part("loop", "scheduler", "lr_scheduler"),
    ).replace("from diffusers.optimization import get_scheduler", ""),
    "a total for a known dataset": script(
        loader="loader = DataLoader(mnist, batch_size=100)",
        size="steps = args.epochs * math.ceil(600 / args.accumulation)",
        scale="scale = 1",
    ),
    "exec": after_sizing("exec('steps = 1')"),
    "globals": after_sizing("globals()['math'] = compute()"),
    "only a factory": "from diffusers import get_scheduler\ndef make(o, n):\n"
    "    return get_scheduler('linear', o, None, 0, n)",
    "epochs behind a flag": edit(
        script(
            size="steps = args.epochs * len(loader) if args.resume else args.max_train_steps",
            resize="epochs = 10**6",
            loop=part("loop") + "\n    if done >= args.max_train_steps:\n        break",
        ),
        '"--max_train_steps", type=int, default=None',
        '"--max_train_steps", type=int, default=900',
    ),
    "a tower of powers": after_sizing("steps = 9**9**9"),
    "a huge shift": after_sizing("steps = 1 << 10**12"),
    "a huge list": after_sizing("steps = len([0] * 10**12)"),
    "doubling on and on": after_sizing("for _ in range(99):\n    steps = steps * steps"),
    "a list that doubles": after_sizing("box = [1]\nfor _ in range(99):\n    box += box\nsteps = len(box)"),
    "endless recursion": after_sizing(
        "steps = again(steps)", above="def again(n):\n    return again(n) + again(n)"
    ),
    "an endless loop": after_sizing("for _ in range(10**15):\n    steps += 0"),
}

FIXED = {
    "right on both sides of an unknown branch": after_sizing("if flag():\n    steps = steps + 0"),
    "a bad batch is skipped": script(
        loop=part(
            "loop", "        with ", "        if batch.isnan().any():\n            continue\n        with "
        )
    ),
    "an overflow skips the step": stepping(
        "if not accelerator.optimizer_step_was_skipped:\n    scheduler.step()"
    ),
    "stepped on sync only": stepping("if accelerator.sync_gradients:\n    scheduler.step()"),
    "a noise scheduler steps too": stepping(
        "scheduler.step()\nnoise_scheduler.step(loss, 1, batch)\nema.step(model)"
    ),
    "options are logged": before_sizing(
        "print(args)\nlogger.info(args)\nimport wandb\nwandb.init(config=vars(args))"
    ),
    "options build a dataset": before_sizing("data = compute(args, accelerator)"),
    "options configure a model": before_sizing("net = Net(args)", above="from nets import Net"),
    "a copy of the options is changed": before_sizing(
        "import copy\nother = copy.deepcopy(args)\nother.epochs = 1"
    ),
    "another object has the same field": after_building("model.config.epochs = 1"),
    "the old code is in a function that nobody calls": script(above="def legacy(args):\n    args.epochs = 1"),
    "the same name in another scope": script(above="steps = 5\ndef other():\n    steps = 7\nother()"),
    "the scheduler is saved": after_preparing(
        "accelerator.register_for_checkpointing(scheduler)\ntorch.save(scheduler.state_dict(), 'a')"
    ),
    "resuming is found on disk": script(
        loop=part(
            "loop", "done = 0", "done = 0\nif compute():\n    accelerator.load_state('a')\n    done = flag()"
        )
    ),
    "DeepSpeed has its own": script(
        build="if accelerator.state.deepspeed_plugin is not None:\n"
        "    from accelerate.utils import DummyScheduler\n"
        "    scheduler = DummyScheduler(optimizer, 1)\nelse:\n    " + " ".join(part("build").split())
    ),
    "at least one step": after_sizing("steps = max(1, int(steps))"),
    "a first epoch of one": script(
        loop=part("loop", "done = 0", "done = 0\nfirst = 1", "range(epochs)", "range(first, epochs + 1)")
    ),
}


@pytest.mark.parametrize("trap", OLD)
def test_a_fault_is_found_wherever_it_hides(trap):
    finding = judge(OLD[trap])
    assert finding.verdict == "old", finding.reason
    assert finding.severity and finding.fix and finding.line in finding.lines


@pytest.mark.parametrize("trap", UNKNOWN)
def test_what_cannot_be_followed_is_unknown_with_its_line(trap, monkeypatch):
    monkeypatch.setattr(program, "FUEL", 40_000)  # An endless loop spends it all.
    finding = judge(UNKNOWN[trap])
    assert (finding.verdict, finding.relevant) == ("unknown", True), finding.reason
    assert f"line {finding.line}:" in finding.reason


@pytest.mark.parametrize("trap", FIXED)
def test_harmless_code_does_not_cost_the_verdict(trap):
    finding = judge(FIXED[trap])
    assert finding.verdict == "fixed", finding.reason


GOOD = script()
BAD_FILES = {
    "huge": (GOOD + "x = 1\n" * 200_000, "larger than"),
    "not UTF-8": (GOOD.encode() + b"# caf\xe9\n", "not UTF-8"),
    "UTF-16": (GOOD.encode("utf-16"), "not UTF-8"),
    "null bytes": (GOOD + "\0", "null bytes"),
    "invalid": (GOOD + "def broken(:\n", "not valid Python"),
    "invalid, with no scheduler": ("def broken(:\n", "not valid Python"),
    "Python 2": ("print 'get_scheduler'\n", "not valid Python"),
    "nested brackets": ("x = " + "(" * 50_000 + ")" * 50_000, "nested too deeply"),
    "a long chain of sums": (edit(GOOD, "=steps * scale", "=steps" + " + 0" * 50_000), "nested too deeply"),
    "a shorter chain of sums": (edit(GOOD, "=steps * scale", "=steps" + " + 0" * 900), "nested too deeply"),
    "many minus signs": (GOOD + "x = " + "-" * 100_000 + "1", "nested too deeply"),
    "nested blocks": (
        "".join("    " * n + "if x:\n" for n in range(150)) + "    " * 150 + "pass\n",
        "nested too deeply",
    ),
    "a very long number": (edit(GOOD, "=steps * scale", "=" + "9" * 50_000), "not valid Python"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_unknown_and_says_why(name):
    source, why = BAD_FILES[name]
    finding = judge(source)
    assert finding.verdict == "unknown"
    assert why in finding.reason
    assert SchedulerCheck().runs(source if isinstance(source, bytes) else source.encode()) == ()


@pytest.mark.parametrize(
    "source",
    [
        "",
        "from diffusers import DDPMScheduler\nscheduler = DDPMScheduler()\nscheduler.step(a, b, c)",
        "def get_scheduler(name):\n    return SAMPLERS[name]\nget_scheduler('ddim').step(a, b, c)",
        "# get_scheduler(name, optimizer)\ncommand = 'train.py --lr_scheduler constant'",
        "from diffusers.optimization import get_scheduler",
        "import optax\nschedule = optax.constant_schedule(0.1)",
        "from noise import get_beta_schedule\nbetas = get_beta_schedule(1000)",
    ],
)
def test_a_file_that_builds_no_learning_rate_scheduler_is_irrelevant(source):
    finding = judge(source)
    assert (finding.verdict, finding.relevant) == ("not_applicable", False)


@pytest.mark.parametrize(
    "source",
    [
        SHAPES["steps_only_x_processes"][1],
        script(
            build="from diffusers.optimization import get_constant_schedule\n"
            "scheduler = get_constant_schedule(optimizer)"
        ),
        script(build="scheduler = get_scheduler('constant', optimizer)"),
        """
from torch.utils.data import DataLoader
from transformers import get_linear_schedule_with_warmup
loader = DataLoader(data)
scheduler = get_linear_schedule_with_warmup(optimizer, 0, 3 * len(loader))
for epoch in range(3):
    for batch in loader:
        scheduler.step()
""",
    ],
    ids=["steps only", "a constant factory", "a constant name", "no accelerate"],
)
def test_not_applicable_is_given_with_its_proof(source):
    finding = judge(source)
    assert (finding.verdict, finding.relevant) == ("not_applicable", True), finding.reason


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
    ],
    ids=["byte-order mark", "CRLF", "CR"],
)
def test_line_ends_and_marks_change_nothing(change):
    source = SHAPES["unsharded_x_processes"][1]
    assert judge(change(source)) == judge(source)


def test_the_scripts_own_warnings_are_not_emitted():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        finding = judge(GOOD + 'pattern = "\\d"\nx = 1if y else 2\n')
    assert (finding.verdict, caught) == ("fixed", [])


def test_the_script_is_never_run(tmp_path):
    marker = tmp_path / "ran"
    assert judge(after_sizing(f"steps = open({str(marker)!r}, 'w').write('x')")).verdict == "unknown"
    assert not marker.exists()
