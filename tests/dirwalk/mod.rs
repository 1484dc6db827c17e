//! dirwalk, on real trees.

mod changes;
mod exclude;
mod limits;
mod mounts;
mod random_trees;

use crate::common::{Ran, need, sh};

/// `entries` is gpfs-list2files with the directories left in.
/// `paths [OPTION]... DIR...` prints the sorted paths of a walk, from `$TMP` on.
/// `left_out [OPTION]... DIR...` does so for the directories that it says it left out.
/// `kb` prints the space that a walk finds, and `du_kb` that which du finds.
const FUNCTIONS: &str = r#"
    cd -P $TMP
    entries() { gpfs-list2files -q --where=type={f,d,l,p} "$@"; }
    paths() { dirwalk -q "$@" | entries --print0 | sed -z "s,^$PWD/,," | LC_ALL=C sort -z | tr '\0' ' '; }
    left_out() { dirwalk -q "$@" | sed -n "s,^# left out: $PWD/,,p" | LC_ALL=C sort | tr '\n' ' '; }
    kb() { dirwalk -q "$@" | gpfs-list2dir -q | dirsum -d 0 | cut -f1; }
    du_kb() { du -skc "$@" | tail -n 1 | cut -f1; }
"#;

fn in_scratch(script: &str) -> Ran {
    sh(&format!("{FUNCTIONS}\n{script}"), "")
}

#[test]
fn only_an_operand_is_followed_and_paths_are_absolute() {
    let tree = "mkdir -p t/a outside; touch t/a/n outside/o; ln -s ../outside t/link; ln -s t to-t";
    for operand in ["t", "t/", "./t/a/..", "to-t", "$PWD//t"] {
        in_scratch(&format!("{tree}; paths {operand}")).ok().prints("t t/a t/a/n t/link ");
    }
}

#[test]
fn an_operand_inside_another_counts_once() {
    let tree = "mkdir -p t/a/b; touch t/a/n t/m; ln t/m t/m2; ln -s t/a link";
    for operands in ["t t", "t t/a", "t/a/b t/a t", "link t", "t/m t/m t t/a/n"] {
        in_scratch(&format!("{tree}; paths {operands}")).ok().prints("t t/a t/a/b t/a/n t/m t/m2 ");
    }
    in_scratch(&format!("{tree}; paths t/*")).ok().prints("t/a t/a/b t/a/n t/m t/m2 ");
}

#[test]
fn a_missing_operand_leaves_the_rest_and_the_mark() {
    let ran = in_scratch(
        "mkdir t; touch t/n; dirwalk t missing > list; echo $?; grep -c '^# inc' list; gpfs-list2dir list | cut -f2",
    );
    let ran = ran.exits(1).says("cannot read missing: No such file").says("the input is marked incomplete");
    let ran = ran.says("check the spelling");
    assert!(ran.text().starts_with("1\n1\n1\n1\n# incomplete: some files could not be read"), "{ran:#?}");
    in_scratch("dirwalk missing").refuses("nothing to walk");
    in_scratch("dirwalk").refuses("name a directory");
    in_scratch("dirwalk -j 0 .").refuses("-j takes a number");
}

#[test]
fn the_scan_knows_its_time_and_top() {
    in_scratch(
        r#"mkdir t; before=$(date +%s); dirwalk -q t > list; touch -d 2001-01-01 list
        line=$(gpfs-list2dir -q --tag all list | dirsum | grep '^# scan')
        [[ $line =~ \ time=([^ ]*) ]] && (($(date -d ${BASH_REMATCH[1]} +%s) >= before)) &&
            [[ $(printf %b "$line ") == *" top=$PWD/t/ "* ]]"#,
    )
    .ok();
}

#[test]
fn data_that_was_copied_in_with_its_old_times_is_not_cold() {
    in_scratch(
        "mkdir t; touch -d @1000000000 t/n; dirwalk -q t > list
        grep -c 'atime=1000000000 mtime=1000000000 .*/n$' list; gpfs-list2files -q --older 2y list",
    )
    .ok()
    .prints("1\n");
}

#[test]
fn ctime_stands_in_for_a_missing_creation_time() {
    in_scratch("dirwalk /proc/sys/kernel/random | grep -c \"btime=$(stat -c %Z /proc/sys/kernel/random/uuid) .*/uuid$\"")
        .exits(0)
        .prints("1\n")
        .says("entries have no creation time, so their ctime stands in");
}

#[test]
fn a_kernel_without_statx_gives_the_same_files() {
    if need("strace").is_none() {
        return;
    }
    in_scratch(
        "mkdir -p t/a; seq 9000 > t/a/n; ln t/a/n t/m
        strace -f -o log -e trace=statx -e inject=statx:error=ENOSYS dirwalk t > old; dirwalk -q t > new
        cmp <(gpfs-list2dir old | dirsum) <(gpfs-list2dir new | dirsum)",
    )
    .exits(0)
    .says("4 of 4 entries have no creation time");
}

#[test]
fn access_times_are_kept() {
    in_scratch("mkdir -p t/a; touch t/a/n; touch -a -d @1000 t t/a t/a/n; dirwalk -q t > list; stat -c %X t t/a t/a/n")
        .ok()
        .prints("1000\n1000\n1000\n");
}

#[test]
fn what_cannot_be_read_is_named_and_the_walk_goes_on() {
    // Root can read anything, unless it gives up its capabilities.
    let ran = in_scratch(
        "mkdir -p t/{closed,blind,open}; touch t/{closed,open}/n t/blind/{1..20}; chmod 0 t/closed; chmod 444 t/blind
        ((EUID)) || dirwalk() { setpriv --bounding-set -all --inh-caps -all dirwalk \"$@\"; }
        paths t/closed t/open; echo $?; paths t 2> errors; echo $?; wc -l < errors; grep -o 'since.*be read' errors
        chmod -R u+rwx t",
    );
    ran.prints("t/closed t/open t/open/n 1\nt t/blind t/closed t/open t/open/n 1\n12\nsince 21 paths could not be read\n")
        .says("/t/closed: Permission denied");
}

#[test]
fn snapshots_are_entered_only_on_request() {
    // `--print0` would hide what is in a snapshot.
    let tree = r#"mkdir -p t/a/{.snapshot,.zfs} t/.snapshots/monday
        paths() { dirwalk -q "$@" | sed -n "s,.* -- $PWD/,,p" | LC_ALL=C sort | tr '\n' ' '; }"#;
    in_scratch(&format!("{tree}; paths t; left_out t; dirwalk t > list"))
        .exits(0)
        .prints("t t/a t/.snapshots/ t/a/.snapshot/ t/a/.zfs/ ")
        .says("note: left out 3 directories of snapshots: /");
    in_scratch(&format!("{tree}; paths --snapshots t | wc -w; paths t t/.snapshots; left_out t/.snapshots"))
        .ok()
        .prints("6\nt t/.snapshots t/.snapshots/monday t/a ");
    in_scratch("mkdir -p t/my.snapshot; touch t/.snapshot; paths t | wc -w").ok().prints("3\n");
}

#[test]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    in_scratch("dirwalk . > /dev/full").exits(2).says("dirwalk: cannot write");
    let tree = "mkdir t; (cd t; seq -f %0200g 9000 | xargs touch)";
    in_scratch(&format!("{tree}; dirwalk -q t | head -n 1; (ulimit -f 100; dirwalk -q t > list); echo $?"))
        .prints("# dirwalk 1 begin\n2\n")
        .says("File too large");
}
