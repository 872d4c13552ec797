"""How long the reading commands take as whole processes, beside a bare interpreter.

python -m benchmarks.startup
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from collector.reading.version import RULES_VERSION
from collector.store.save import save_board
from collector.usecases.loading import snapshot_board

ROUNDS = 21


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    partof = str(Path(sys.executable).with_name("partof"))
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "partof.db")
        save_board(db, snapshot_board(), rules=RULES_VERSION)
        commands = {
            "python -c pass": [sys.executable, "-c", "pass"],
            "partof --help": [partof, "--help"],
            "partof status": [partof, "status", "--db", str(db)],
            "partof next": [partof, "next", "--db", str(db)],
        }
        # Interleaved, so that a busy moment slows them all alike.
        rounds = [[seconds(command) for command in commands.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(commands, medians, strict=True):
        print(f"{name:16}{median * 1000:6.0f} ms {median / medians[0]:5.1f}x")


if __name__ == "__main__":
    main()
