"""Seeded: how a script is written changes no verdict, and breaking its arithmetic does."""

import ast
import keyword
from functools import cache

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from collector.checks.scheduler import SchedulerCheck
from tests.support.training import SHAPES, edit

few = settings(max_examples=8, phases=[Phase.generate])  # Shrinking a whole script takes minutes.
shapes = st.sampled_from(sorted(SHAPES))
misleading = st.sampled_from(
    [
        "num_training_steps_for_scheduler",
        "max_train_steps",
        "num_processes",
        "lr_scheduler",
        "noise",
        "train_dataloader",
    ]
)
names = (misleading | st.from_regex(r"[a-zé]{1,6}_[a-z0-9]{1,4}", fullmatch=True)).filter(
    lambda name: not keyword.iskeyword(name)
)
OPTIONS = ("samples", "batch", "accumulation", "epochs", "max_train_steps", "warmup", "schedule")


@cache
def conclusion(source):
    finding = SchedulerCheck().judge(source.encode())
    return finding.verdict, {note.code for note in finding.notes}, finding.partial


def renamed(source, new_names):
    """Every variable, function and option under another name."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    bound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    variables = dict(zip(sorted(bound | {"args", "main", "parse_args"}), new_names, strict=False))
    options = dict(zip(OPTIONS, reversed(new_names), strict=False))
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "args":
            node.attr = options.get(node.attr, node.attr)
        elif isinstance(node, ast.Constant) and str(node.value).removeprefix("--") in options:
            node.value = "--" + options[node.value[2:]]
    for node in nodes:
        for field in {ast.Name: ["id"], ast.arg: ["arg"], ast.FunctionDef: ["name"]}.get(type(node), ()):
            setattr(node, field, variables.get(getattr(node, field), getattr(node, field)))
    return ast.unparse(tree)


@few
@given(shapes, st.lists(names, min_size=22, max_size=22, unique=True))
def test_renaming_changes_nothing(shape, new_names):
    source = SHAPES[shape][1]
    changed = renamed(source, new_names)
    assert conclusion(changed) == conclusion(source), changed


@few
@given(
    shapes,
    st.dictionaries(
        st.integers(0, 55),
        st.sampled_from(
            ["scheduler.step()", "steps = None", "adjust(args)", "get_scheduler(", "yield :=", "'''"]
        ),
        min_size=1,
    ),
)
def test_comments_change_nothing(shape, comments):
    source = SHAPES[shape][1]
    lines = [
        f"{line}  # {comments[at]}\n# {comments[at]}" if at in comments else line
        for at, line in enumerate(source.split("\n"))
    ]
    assert conclusion("\n".join(lines)) == conclusion(source)


@few
@given(shapes, st.data())
def test_moving_arithmetic_into_helpers_changes_nothing(shape, data):
    source = SHAPES[shape][1]
    tree = ast.parse(source)
    main = next(node for node in tree.body if getattr(node, "name", "") == "main")
    movable = [
        node
        for node in ast.walk(main)
        if isinstance(node, (ast.Assign, ast.keyword))
        and isinstance(node.value, (ast.BinOp, ast.Call, ast.IfExp))
    ]
    chosen = data.draw(st.lists(st.sampled_from(movable), min_size=1, unique=True))
    local = {n.id for n in ast.walk(main) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)} | {
        "args"
    }
    for at, node in enumerate(sorted(chosen, key=lambda node: isinstance(node, ast.Assign))):
        used = ", ".join(sorted({n.id for n in ast.walk(node.value) if isinstance(n, ast.Name)} & local))
        helper = ast.parse(f"def helper{at}({used}):\n    return {ast.unparse(node.value)}").body
        tree.body[-1:-1] = helper
        node.value = ast.parse(f"helper{at}({used})").body[0].value
    assert conclusion(ast.unparse(tree)) == conclusion(source)


@few
@given(shapes, st.sampled_from(["diffusers", "transformers", "factory"]), st.booleans())
def test_passing_arguments_by_position_changes_nothing(shape, library, loader_too):
    source = SHAPES[shape][1]
    changed = edit(source, "optimizer=optimizer", "optimizer", "num_training_steps=", "")
    changed = edit(changed, "num_warmup_steps=", "None, " if library == "diffusers" else "")
    if library != "diffusers":
        changed = edit(changed, "diffusers.optimization", "transformers")
    if library == "factory":
        changed = edit(changed, "get_scheduler", "get_cosine_schedule_with_warmup", "args.schedule, ", "")
    if loader_too:
        changed = changed.replace("batch_size=args.batch", "args.batch")
    assert conclusion(changed) == conclusion(source)


BREAKS = [
    ("=steps * scale", "=steps"),
    ("=steps * scale", "=steps * scale * scale"),
    ("=steps * scale", "=steps * scale * {n}"),
    ("=steps * scale", "=steps * scale + {n}"),
    ("=steps * scale", "=steps * scale - {n}"),
    ("steps = args.epochs * per_epoch if", "steps = per_epoch if"),
    ("steps = args.epochs * per_epoch if", "steps = (args.epochs + {n}) * per_epoch if"),
    (") / args.accumulation)\n    steps", "))\n    steps"),
    ("scheduler.step()", "scheduler.step(); scheduler.step()"),
]


@settings(few, max_examples=20)
@given(
    st.sampled_from(
        [
            "sharded_x_processes",
            "sharded_x_processes_drop_last",
            "unprepared_sharded",
            "loader_first_x_processes",
        ]
    ),
    st.sampled_from(BREAKS),
    st.integers(2, 9),
)
def test_breaking_the_arithmetic_of_a_fixed_script_makes_it_old(shape, change, n):
    assert conclusion(edit(SHAPES[shape][1], change[0], change[1].format(n=n)))[0] == "old"


@settings(few, max_examples=20)
@given(shapes, st.data())
def test_a_script_with_its_expressions_mixed_up_still_gets_a_finding(shape, data):
    tree = ast.parse(SHAPES[shape][1])
    holders = [node for node in ast.walk(tree) if isinstance(getattr(node, "value", None), ast.expr)]
    values = [ast.unparse(node.value) for node in holders]
    for node in data.draw(st.lists(st.sampled_from(holders), min_size=1, max_size=3)):
        node.value = ast.parse(data.draw(st.sampled_from(values))).body[0].value
    finding = SchedulerCheck().judge(ast.unparse(tree).encode())
    assert "does not expect" not in finding.reason
