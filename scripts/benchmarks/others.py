"""The walker, the flame graph and the trace tools."""

import shlex
from pathlib import Path

from .measure import Table, check_same, once, output_of, peer, timed
from .site import Site

TO_SCAN = "gpfs-list2dir -q --tag all | dirsum"
# It holds back each stat, as a file server would.
SLOWLY = (
    "strace -f --seccomp-bpf -qq -o /dev/null -e trace=%%stat -e raw=all -e inject=%%stat:delay_enter=1ms"
)


def compare(table: Table, label: str, command: str, *peers: str) -> None:
    ours = timed(command)
    for theirs in peers:
        name = theirs.removeprefix(SLOWLY).removeprefix("perl -S").split()[0]
        table.add_run(label, ours, name, *table.beside(ours, peer(theirs)))


def walker(_: Site) -> Table:
    total = output_of(f"dirwalk -qx /usr | {TO_SCAN} | dirsum -d 0 --tag none").split()
    check_same("the total of /usr", total[0], output_of("du -sxk /usr").split()[0])
    table = Table(f"/usr, {int(total[1]):,} entries", "s", "MB", "peer", "its s", "ratio")
    compare(table, "dirwalk", "dirwalk -qx /usr", "diskus /usr")
    compare(table, "dirwalk to a tagged scan", f"dirwalk -qx /usr | {TO_SCAN}", "du -sx /usr")
    slow_find = f"{SLOWLY} find /usr/include -xdev -ls"
    compare(table, "/usr/include, slow stats", f"{SLOWLY} dirwalk -qx /usr/include", slow_find)
    # The tmpfs goes with the namespace, however the run ends.
    in_one_directory = """mount -t tmpfs -o nr_inodes=0 none files; (cd files; seq 1000000 | xargs touch)
        command time -f %M dirwalk -q files 2>&1 > /dev/null"""
    peak_kb = once(f"mkdir -p files; unshare -rm bash -euc {shlex.quote(in_one_directory)}").output
    table.notes.append(f"A million files in one directory take {int(peak_kb) * 1024 / 1e6:.0f} MB.")
    return table


def pictures(site: Site) -> Table:
    folded = site.kept("folded", f"dir2folded -q --min-share 0 --value bytes {site.scan()}")
    table = Table(
        f"{Path(folded).read_bytes().count(10):,} folded lines", "s", "MB", "peer", "its s", "ratio"
    )
    options = f"--countname bytes {folded}"
    peers = f"inferno-flamegraph {options}", f"perl -S flamegraph.pl {options}"
    compare(table, "folded2svg", f"folded2svg {options}", *peers)
    return table


def traces(site: Site) -> Table:
    table = Table("", "s", "MB", "peer", "its s", "ratio")
    stacks, locks = site.kept("stacks", "gentrace perf 100"), site.kept("locks", "gentrace dlm 1000000")
    compare(
        table, "perf2folded, 100 MB", f"perf2folded --all {stacks}", f"inferno-collapse-perf --all {stacks}"
    )
    compare(table, "dlm2timeline, 1M events", f"dlm2timeline -q {locks}", f"wc -l {locks}")
    return table
