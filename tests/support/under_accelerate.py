"""Runs training scripts under real accelerate, as one process of a launch, and records what they did.

Usage: python under_accelerate.py JOBS.json RESULTS.json. The scripts are the project's own. They get torch's
real `LambdaLR` through a stand-in for diffusers, and a list of batches in place of a webdataset stream.
"""

import json
import os
import sys
import types
from pathlib import Path

import torch
from accelerate import PartialState
from accelerate.state import AcceleratorState, GradientState


class Recording:
    def __init__(self):
        self.scheduler = None
        self.planned = [None, None]
        self.updates = 0

    def get_scheduler(self, name, optimizer, num_warmup_steps, num_training_steps):
        if num_training_steps is None:
            raise ValueError("a decaying schedule needs a total")
        self.planned = [num_training_steps, num_warmup_steps]
        self.scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda _: 1)
        optimizer.register_step_post_hook(self.count_update)
        return self.scheduler

    def count_update(self, *_):
        self.updates += 1


class Pipeline:
    def with_epoch(self, count):
        return [torch.ones(1, 1)] * count


def run(source, arguments):
    recording = Recording()
    sys.modules["diffusers"] = sys.modules["diffusers.optimization"] = types.SimpleNamespace(
        get_scheduler=recording.get_scheduler
    )
    sys.modules["webdataset"] = types.SimpleNamespace(
        DataPipeline=Pipeline, WebLoader=lambda batches, batch_size: type("Stream", (list,), {})(batches)
    )
    sys.argv[1:] = arguments
    AcceleratorState._reset_state()
    GradientState._reset_state()
    try:
        exec(compile(source, "train.py", "exec"), {"__name__": "__main__"})
    except (TypeError, ValueError) as error:
        return type(error).__name__
    return [*recording.planned, recording.scheduler.last_epoch, recording.updates]


def main(jobs, results):
    torch.set_num_threads(1)
    if int(os.environ["WORLD_SIZE"]) > 1:  # A file, so that nothing listens beyond loopback.
        rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
        torch.distributed.init_process_group(
            "gloo", init_method=Path(f"{results}.store").as_uri(), rank=rank, world_size=size
        )
    state = PartialState(cpu=True)
    found = [run(source, arguments) for source, arguments in json.loads(Path(jobs).read_text())]
    if state.is_main_process:
        Path(results).write_text(json.dumps({"processes": state.num_processes, "runs": found}))
    state.wait_for_everyone()
    state.destroy_process_group()


if __name__ == "__main__":
    main(*sys.argv[1:])
