"""Timing a command or a query, and the table of results."""

import json
import math
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: str


def output_of(command: str) -> str:
    ran = subprocess.run(["bash", "-euo", "pipefail", "-c", command], capture_output=True, check=False)
    if ran.returncode:
        sys.exit(f"bench: exit {ran.returncode} from {command}\n{ran.stderr.decode(errors='replace')}")
    return ran.stdout.decode(errors="replace")


def once(command: str) -> Run:
    """Each command is also told on stderr, for whoever waits or looks for the slow one."""
    start = time.perf_counter()
    output = output_of(f"command time -f %M -o peak bash -euo pipefail -c {shlex.quote(command)}")
    run = Run(time.perf_counter() - start, int(Path("peak").read_text()) * 1024 / 1e6, output)
    print(f"{run.seconds:9.3f} s {run.megabytes:5.0f} MB  {command:.160}", file=sys.stderr)
    return run


def best(attempt: Callable[[], Run]) -> Run:
    """Noise matters little to a long run, so only a short one is repeated."""
    runs = [attempt()]
    while len(runs) < 3 and sum(run.seconds for run in runs) < 4:
        runs.append(attempt())
    return min(runs)


def timed(command: str) -> Run:
    return best(lambda: once(f"{command} > /dev/null"))


def peer(command: str) -> Run | None:
    return timed(command) if shutil.which(command.split()[0]) else None


def duckdb_once(query: str) -> Run:
    """Its time leaves out the start of Python, and its output is the first cell of the answer."""
    Path("query.sql").write_text(query)
    run = once(f"python3 '{ROOT}/scripts/benchmarks/run_duckdb.py' < query.sql")
    seconds, cell = json.loads(run.output)
    return Run(seconds, run.megabytes, cell)


def duckdb(query: str) -> Run:
    return best(lambda: duckdb_once(query))


def check_same(what: str, ours: str, theirs: str) -> None:
    """A fast wrong answer is no answer."""
    if ours.split() != theirs.split():
        sys.exit(f"bench: {what}: we have {ours.strip()}, and the other has {theirs.strip()}")


def cell_text(cell: str | float | None) -> str:
    """An int is exact, and a float has two or three digits."""
    if cell is None or isinstance(cell, str):
        return "-" if cell is None else cell
    places = 0 if isinstance(cell, int) or cell >= 10 else 1 if cell >= 1 else 2 if cell >= 0.1 else 3
    return f"{cell:,.{places}f}"


class Table:
    """The first heading says what the input was. A ratio above 1 is in our favour."""

    def __init__(self, *headings: str) -> None:
        self.rows = [list(headings)]
        self.notes: list[str] = []
        self.ratios: list[float] = []

    def add(self, *cells: str | float | None) -> None:
        self.rows.append([cell_text(cell) for cell in cells])

    def add_run(self, label: str, ours: Run, *more: str | float | None) -> None:
        self.add(label, ours.seconds, round(ours.megabytes), *more)

    def beside(self, ours: Run, theirs: Run | None) -> tuple[float | None, float | None]:
        """The cells for a peer: its seconds, and the ratio."""
        if not theirs:
            return None, None
        self.ratios.append(theirs.seconds / ours.seconds)
        return theirs.seconds, self.ratios[-1]

    def note_mean_ratio(self) -> None:
        mean = math.prod(self.ratios) ** (1 / len(self.ratios))
        self.notes.append(f"The geometric mean of the ratios is {cell_text(mean)}.")

    def text(self) -> str:
        first, *widths = (max(map(len, column)) for column in zip(*self.rows, strict=True))
        lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in self.rows]
        return "".join(f"{line.rstrip()}\n" for line in lines + self.notes)
