"""Making, saving and publishing a scan."""

from pathlib import Path

from .measure import Table, check_same, duckdb, once, output_of, timed
from .site import TODAY, Site

FIELDS = (
    "inode generation snapshot gap size mode kb nlink uid gid adate atime mdate mtime bdate btime "
    "misc pool fileset separator path"
)
TAGS = """uid, gid, fileset, pool, mode[1], contains(misc, 'V'), greatest(adate[7:13], mdate[7:13], bdate[7:13]),
    split_part(path, '.', 2), if(size >= 1073741824, parse_filename(path, 'forward_slash'), ''),"""


def sums_in_sql(file: str, keys: str) -> str:
    """It does less than we do: no unescaping, sorting or hard links, and a path ends at its first space."""
    columns = {name: "bigint" if name in ("size", "kb") else "varchar" for name in FIELDS.split()}
    return f"""set preserve_insertion_order = false;
        copy (select parse_dirpath(path, 'forward_slash'), {keys} sum(kb), count(*), sum(size)
              from read_csv('{file}', delim = ' ', quote = '', escape = '', header = false,
                            auto_detect = false, strict_mode = false, columns = {columns})
              group by all)
        to '/dev/null' (header false, use_tmp_file false)"""


def scan(site: Site) -> Table:
    table = Table(site.name, "s", "MB", "DuckDB", "ratio", "its MB")
    lists = {"inode order": site.list_text(), "shuffled": site.kept("shuffled", "shuf list")}
    for order, file in lists.items():
        total = output_of(f"gpfs-list2dir -q {file} | dirsum -d 0")
        check_same("the total", total.rpartition("\t")[0], Path("list.totals").read_text())
        for tagged, options, keys in [("", "", ""), (", with all tags", f"--tag all --now {TODAY}", TAGS)]:
            theirs = duckdb(sums_in_sql(file, keys))
            ours = timed(f"gpfs-list2dir -q {options} {file} | dirsum")
            table.add_run(order + tagged, ours, *table.beside(ours, theirs), round(theirs.megabytes))
    return table


def lists(site: Site) -> Table:
    """The lists that leave the fast paths."""
    records = site.records // 5
    table = Table(f"{records / 1e6:g} million files", "s", "MB", "times plain")
    plain = site.kept("plain", f"gensite {records} {site.seed}")
    with_percents = """awk -F '  | -- ' '{ gsub(" ", "%20", $2); gsub("=", "%3D", $2); gsub(":", "%3A", $2)
        gsub("/", "%2F", $3); gsub(" ", "%20", $3); print $1 "  " $2 " -- " $3 }'"""
    files = {
        "plain": plain,
        "hard-linked": site.kept("linked", "sed 's/ nlink=1 / nlink=2 /' plain"),
        "percent-escaped": site.kept("percent", f"{with_percents} plain"),
        "Cyrillic": site.kept("cyrillic", "sed 's,/fs0,/данные,' plain"),
        "backslashes": site.kept("backslash", r"sed 's,/fs0,/fs\\\\0,' plain"),
        "zstd": site.kept("plain.zst", "zstd -c plain"),
    }
    runs = {label: timed(f"gpfs-list2dir -q {file} | dirsum") for label, file in files.items()}
    for label, run in runs.items():
        table.add_run(label, run, run.seconds / runs["plain"].seconds)
    return table


def saving(site: Site) -> Table:
    """The stages shared the cores with the generator, so only their CPU time tells anything."""
    table = Table(site.name, "CPU s", "MB", "file MB")
    for label, stage, file in [
        ("gpfs-list2dir --tag all", "tag", None),
        ("dirsum", "sum", None),
        ("dirpack", "pack", site.scan()),
        ("gpfs-list2files --format parquet", "parquet", site.parquet()),
    ]:
        user, system, peak_kb = map(float, Path(f"scan.{stage}.usage").read_text().split())
        table.add(label, user + system, round(peak_kb * 1024 / 1e6), megabytes_of(file) if file else None)
    size = Path(site.kept("zstd.size", f"zstd -dc {site.scan()} | zstd -3 -T0 | wc -c")).read_text()
    table.notes.append(
        f"The scan is {megabytes_of(site.scan()) * 1e6 / int(size):.2f} times its text under zstd -3."
    )
    return table


def megabytes_of(file: str) -> float:
    return Path(file).stat().st_size / 1e6


def publishing(site: Site) -> Table:
    table = Table(site.name, "s", "MB", "passes")
    for command, file in [
        ("dirpack --split user", site.scan()),
        ("gpfs-list2files --format parquet --split user", site.parquet()),
        ("dir2html --split fileset", site.scan()),
    ]:
        output_of("rm -rf parts")
        run = once(f"{command} -q -o parts {file}")
        table.add_run(command, run, run.seconds / site.one_pass)
    output_of("rm -rf parts")
    return table
