"""Questions to a packed scan, and to the list of files in Parquet."""

import csv
import random
import re
import statistics
import sys
from pathlib import Path

from .making import megabytes_of
from .measure import Run, Table, best, check_same, duckdb, duckdb_once, once, output_of, timed
from .site import TODAY, Site


def filled(text: str, owner: dict[str, str]) -> str:
    return re.sub("|".join(owner), lambda name: owner[name[0]], text)


def sums(key: str, condition: str = "true") -> str:
    return f"select sum(kb), sum(files), sum(bytes), {key} k from scan where {condition} group by k having k <> ''"


DEPTH_4 = "regexp_extract(path, '^/(?:[^/]*/){4}')"
INSIDE = "path >= 'DIR/' and path < 'DIR0'"
# The options of dirtop, and the same in SQL where that is short.
USUAL = {
    "": None,
    "--by user": None,
    "--cold 2y": None,
    "--reclaim 1y": None,
    "--exclude DIR": None,
    "--files": "select kb, path || file from scan where file <> ''",
    "-d 4": sums(DEPTH_4),
    "-d 4 --where user=USER": sums(DEPTH_4, "\"user\" = 'USER'"),
    "-d 5 --under DIR": sums(DEPTH_4.replace("4", "5"), INSIDE),
    "-d 0 --by user --older 2y": sums('"user"', "used < '2024-12'"),
    "-d 0 --by ext": sums("ext"),
}


def scan_for_duckdb(site: Site) -> str:
    tags = ["ext", "file", "fileset", "group", "pool", "state", "type", "used", "user"]
    columns = ", ".join(f"regexp_extract(tags, '(?:^| ){tag}=([^ ]*)', 1) as \"{tag}\"" for tag in tags)
    types = {"kb": "bigint", "files": "bigint", "bytes": "bigint", "path": "varchar", "tags": "varchar"}
    text = f"""read_csv('{site.scan()}', compression = 'zstd', delim = '\t', header = false, quote = '',
        escape = '', comment = '#', auto_detect = false, columns = {types})"""
    return site.kept_query("duckdb-scan.parquet", f"select kb, files, bytes, path, {columns} from {text}")


def usual(site: Site) -> Table:
    table = Table(f"dirtop, {site.name}", "s", "MB", "passes", "DuckDB", "ratio")
    owner, copy = site.pick_owner(random.Random(site.seed)), scan_for_duckdb(site)
    for options, query in USUAL.items():
        command = f"dirtop -q --format csv {filled(options, owner)} {site.scan()}"
        ours, theirs = timed(command), None
        if query:
            theirs = duckdb(f"with scan as (from '{copy}') {filled(query, owner)} order by 1 desc limit 20")
            first = next(csv.DictReader(output_of(command).splitlines()), {"kb": ""})
            check_same(command, first["kb"], theirs.output)
        table.add_run(options or "plain", ours, ours.seconds / site.one_pass, *table.beside(ours, theirs))
    table.notes.append(f"A pass takes {site.one_pass:.2g} s. DuckDB's file has {megabytes_of(copy):,.0f} MB.")
    table.note_mean_ratio()
    return table


ROWS = ["", "-d 2", "-d 4", "-d 6", "-d +1", "--own", "--files"]
ROWS_WITHOUT_KEYS = ["--cold 1y", "--cold 3y -d 5", "--reclaim 90d", "--reclaim 2y"]
KEYS = ["user", "group", "fileset,age", "ext", "state,pool", "type", "used"]
OPTIONS = [
    *("--where user=USER", "--where fileset=FILESET", "--where state!=migrated", "--where ext=nc"),
    *("--where type=f", "--older 2y", "--newer 1y", "--older 90d --now 2027-06-01"),
    *("--under /gpfs/fs0/scratch", "--under DIR", "--exclude DIR", "--exclude-from excluded"),
    *("--value files", "--value bytes", "-n 5", "-n 100", "-j 1", "--format json", "--format paths"),
    *("--format prometheus --label site=a", "--format csv --key-columns"),
]
# No index can spare these the whole text, so `reports` and `changes` time them. The others ask nothing.
FLAGS_LEFT_OUT = {"--before", "--moves", "--no-moves", "-q", "-h", "-V"}


def random_questions(rng: random.Random) -> list[str]:
    """Each of OPTIONS twice, with any kind of rows, and half of the time with a selection too."""
    questions = []
    for option in OPTIONS * 2:
        has_keys = "--key-columns" in option or rng.random() < 0.35
        rows = rng.choice(ROWS if has_keys else ROWS + ROWS_WITHOUT_KEYS)
        keys = f"--by {rng.choice(KEYS)}" if has_keys else ""
        selections = [other for other in OPTIONS[:12] if other.split()[0] not in option]
        selection = rng.choice(selections) if rng.random() < 0.5 else ""
        questions.append(" ".join(f"{rows} {keys} {option} {selection}".split()))
    return questions


def check_that_every_flag_is_asked() -> None:
    asked = {"--by", *FLAGS_LEFT_OUT, *" ".join(ROWS + ROWS_WITHOUT_KEYS + OPTIONS).split()}
    if missing := set(re.findall(r"^ {2,6}(--?[\w-]+)", output_of("dirtop --help"), re.MULTILINE)) - asked:
        sys.exit(f"bench: the random questions lack dirtop's {', '.join(missing)}")


def at_random(site: Site) -> Table:
    check_that_every_flag_is_asked()
    rng, runs = random.Random(site.seed), []
    for question in random_questions(rng):
        Path("excluded").write_text("\n".join(rng.sample(site.large_homes, 5)))
        runs.append(
            (once(f"dirtop -q {filled(question, site.pick_owner(rng))} {site.scan()} > /dev/null"), question)
        )
    runs.sort()
    table = Table(f"{len(runs)} random questions, {site.name}", "s", "passes")
    seconds = [run.seconds for run, _ in runs]
    for label, time in spread(seconds).items():
        table.add(label, time, time / site.one_pass)
    table.notes.append(f"The most memory is {max(run.megabytes for run, _ in runs):,.0f} MB. The worst is:")
    table.notes.append(f"dirtop {runs[-1][1]}")
    return table


def spread(seconds: list[float]) -> dict[str, float]:
    ninth_decile = statistics.quantiles(seconds, n=10, method="inclusive")[-1]
    return {"median": statistics.median(seconds), "nine in ten": ninth_decile, "worst": max(seconds)}


def in_passes(site: Site, commands: list[str], files: str) -> Table:
    table = Table(site.name, "s", "MB", "passes")
    owner = site.pick_owner(random.Random(site.seed))
    for command in commands:
        run = timed(f"{filled(command, owner)} {files} -q")
        table.add_run(command, run, run.seconds / site.one_pass)
    return table


def reports(site: Site) -> Table:
    commands = [
        "dir2folded",
        "dir2folded --older 2y",
        "dirtop --exclude .cache",
        "dirtop --cold 1y -n all",
        "dir2html",
    ]
    return in_passes(site, commands, site.scan())


def changes(site: Site) -> Table:
    commands = ["dirdiff", "dirtop --before", "dir2folded --before", "dir2html --before", "dirtrend"]
    return in_passes(site, commands, f"{site.scan()} {site.scan('later')}")


def quotas(site: Site) -> Table:
    """Every fileset is at nine tenths of its limit, so each gets advice."""
    usage = output_of(f"dirtop -q --by fileset -d 0 --key-columns --format csv {site.scan()}")
    rows = (
        f"{row['fileset']},{int(row['kb']) * 10 // 9 + 1}K\n" for row in csv.DictReader(usage.splitlines())
    )
    Path("limits.csv").write_text("fileset,limit\n" + "".join(rows))
    commands = ["dirquota", "dirquota --format advice", "dirquota --format advice --name FILESET"]
    return in_passes(site, commands, f"limits.csv {site.scan()}")


USED, FILE, UNDER = "greatest(atime, mtime, btime)", "type <> 'd' and ", INSIDE.replace("path", "dir")
SEARCHES = {
    "--name 'thesis*'": FILE + "name like 'thesis%'",
    "--name '*.tex'": FILE + "name like '%.tex'",
    "--iname '*FINAL*'": FILE + "name ilike '%final%'",
    "--where uid=USER": FILE + "uid = USER",
    "--under DIR": FILE + UNDER,
    "--perm -4000": FILE + "perm & 2048 <> 0",
    "--where type=d --perm /o+w": "type = 'd' and perm & 2 <> 0",
    "--larger 2G --older 2y": FILE + f"bytes >= 2147483648 and {USED} <= '2024-12-31'",
    "--under /gpfs/fs0/scratch --older 90d": FILE
    + f"dir like '/gpfs/fs0/scratch/%' and {USED} <= '2026-10-02'",
}


def search(command: str) -> Run:
    return best(lambda: once(f"{command} | wc -l"))


def files(site: Site) -> Table:
    """DuckDB reads our file and a copy that it has written itself, and the quicker counts."""
    table = Table(f"gpfs-list2files, {site.name}", "s", "MB", "DuckDB", "ratio")
    owner, parquet = site.pick_owner(random.Random(site.seed)), site.parquet()
    copy = site.kept_query("duckdb-list.parquet", f"from '{parquet}'")
    for options, condition in SEARCHES.items():
        ours = search(f"gpfs-list2files -q --now {TODAY} {filled(options, owner)} {parquet}")
        query = f"""set TimeZone = 'UTC'; copy (select kb, bytes, {USED}::date, "user", dir || name
            from 'SOURCE' where {filled(condition, owner)}) to '/dev/null' (format csv, use_tmp_file false)"""
        theirs = min(duckdb_once(query.replace("SOURCE", parquet)), duckdb(query.replace("SOURCE", copy)))
        check_same(options, ours.output, theirs.output)
        table.add_run(options, ours, *table.beside(ours, theirs))
    table.notes.append(f"DuckDB's copy has {megabytes_of(copy):,.0f} MB.")
    table.note_mean_ratio()
    return table


def file_changes(site: Site) -> Table:
    """DuckDB only counts the paths that differ, and finds no moves."""
    table = Table(site.name, "s", "MB", "DuckDB", "ratio")
    old, new = site.parquet(), site.parquet("later")
    ours = timed(f"gpfs-list2files -q --before {old} {new}")
    theirs = duckdb(f"""select count(*) from '{old}' a full join '{new}' b using (dir, name)
        where a.bytes is distinct from b.bytes or a.mtime is distinct from b.mtime""")
    table.add_run("gpfs-list2files --before", ours, *table.beside(ours, theirs))
    return table
