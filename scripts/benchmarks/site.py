"""The made-up site, whose files are made when a part first asks for them."""

import os
import random
from functools import cached_property
from pathlib import Path

from .measure import ROOT, check_same, duckdb_once, once, output_of, timed

TODAY = "2026-12-31"


class Site:
    def __init__(self, work: Path, records: int, seed: int, needs_parquet: bool) -> None:
        self.records, self.seed, self.needs_parquet = records, seed, needs_parquet
        self.name = f"{records / 1e6:g} million files"
        self.generate = f"gensite {records} {seed}"
        folder = work / f"{records}-{seed}"
        folder.mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
        for generator in ("gensite", "gentrace"):
            source, program = ROOT / f"scripts/{generator}.rs", work / generator
            if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
                output_of(f"rustc -O --edition 2024 '{source}' -o '{program}'")

    def kept(self, name: str, command: str) -> str:
        """The name of a file with the command's output."""
        if not Path(name).exists():
            once(f"{command} > {name}.new && mv {name}.new {name}")
        return name

    def kept_query(self, name: str, query: str) -> str:
        """The name of a Parquet file that DuckDB has written."""
        if not Path(name).exists():
            duckdb_once(f"copy ({query}) to '{name}.new' (format parquet, compression zstd)")
            Path(f"{name}.new").rename(name)
        return name

    def list_text(self) -> str:
        return self.kept("list", f"{self.generate} 2> list.totals")

    def scan(self, name: str = "scan") -> str:
        """The name is `scan`, or `later` for the site a week on."""
        self.save(name, self.needs_parquet and name == "scan")
        return f"{name}.dirs.zst"

    def parquet(self, name: str = "scan") -> str:
        self.save(name, True)
        return f"{name}.parquet"

    def save(self, name: str, with_parquet: bool) -> None:
        """One stream from the generator makes both files, since a large list would not fit on the disk."""
        week, now = ("later", "2027-01-07") if name == "later" else ("", TODAY)

        def stage(label: str, command: str) -> str:
            return f"command time -f '%U %S %M' -o {name}.{label}.usage {command}"

        filters = {"tag": f"gpfs-list2dir -q --tag all --now {now}", "sum": "dirsum", "pack": "dirpack"}
        writers = {f"{name}.dirs.zst": " | ".join(map(stage, filters, filters.values()))}
        if with_parquet:
            writers[f"{name}.parquet"] = stage("parquet", f"gpfs-list2files -q --format parquet --now {now}")
        jobs = [f"{command} > {file}.new" for file, command in writers.items() if not Path(file).exists()]
        if not jobs:
            return
        stream = f"{self.generate} {week} 2> {name}.totals"
        if len(jobs) == 1:
            once(f"{stream} | {jobs[0]}")
        else:
            once(f"rm -f copy; mkfifo copy; {jobs[1]} < copy & {stream} | tee copy | {jobs[0]}; wait $!")
        for file in writers:
            if not Path(file).exists():
                Path(f"{file}.new").rename(file)
        total = output_of(f"dirsum -d 0 --tag none {name}.dirs.zst | cut -f 1-3")
        check_same("the total", total, Path(f"{name}.totals").read_text())

    @cached_property
    def one_pass(self) -> float:
        """The seconds that it takes to unpack the scan."""
        return timed(f"zstd -dc {self.scan()}").seconds

    @cached_property
    def large_homes(self) -> list[str]:
        return output_of(f"dirtop -q -d 4 -n 100 --value files --format paths {self.scan()}").split()

    def pick_owner(self, rng: random.Random) -> dict[str, str]:
        """What DIR, USER and FILESET stand for in a question: one of the hundred largest users."""
        home = rng.choice(self.large_homes).rstrip("/")
        number = int(home[-4:])
        return {"DIR": home, "USER": str(20000 + number), "FILESET": f"lab{number // 4:03}"}
