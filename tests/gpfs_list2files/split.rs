//! `--split`: a list for each owner.

use crate::common::sh;

const LAYOUT: &str = "--show '{type} {size} {user}:'";

fn list(count: usize) -> String {
    let users = ["ann", "../bob", "-c d"];
    (0..count).map(|n| format!("{n} 1 0  f {n} {}: -- /g/{n:0200}\n", users[n % 3])).collect()
}

#[test]
fn each_list_is_what_where_selects_in_every_style() {
    for (style, suffix, count) in [("", "tsv", 10), ("--print0", "nul", 100_000), ("--records", "list", 10)] {
        let script = format!(
            "cd $TMP; set -e; cat > all; gpfs-list2files {LAYOUT} {style} -j 3 --split user -o out all
             for pair in ann=ann ../bob=%2E.%2Fbob '-c d=%2Dc%20d'; do
                 gpfs-list2files {LAYOUT} {style} --where \"user=${{pair%=*}}\" all | cmp - out/${{pair#*=}}.{suffix}
             done
             ls -A out | wc -l; stat -c %a out"
        );
        sh(&script, list(count)).ok().prints("3\n700\n");
    }
}

#[test]
fn the_parts_of_a_walk_are_whole_lists() {
    let script = "cd $TMP; mkdir t; printf 12 > t/a.x; printf 123 | tee t/b.y > t/c.y
        dirwalk t | gpfs-list2files --records --split ext -o out || exit
        for part in out/*; do gpfs-list2dir $part | cut -f2,3 || exit; done";
    sh(script, "").ok().prints("1→2\n2→6\n");
}

#[test]
fn every_part_of_an_incomplete_list_of_records_has_the_mark() {
    let script = format!(
        "cd $TMP; gpfs-list2files {LAYOUT} --records --split user -o out; echo $?; grep -l '^# incomplete' out/* | wc -l"
    );
    sh(&script, list(3) + "damaged\n").prints("1\n3\n");
}

#[test]
fn half_a_name_reaches_no_list() {
    let script = r"cd $TMP; gpfs-list2files --record '{type} {size} {user} {path}' --print0 --split user -o out
        echo $?; tr '\0' '|' < out/ann.nul";
    sh(script, "f 1 ann /g/a\nf 1 ann /g/half\nname\nf 1 ann /g/b\n").prints("1\n/g/a|/g/b|");
}

#[test]
fn a_list_left_by_an_earlier_run_gets_a_warning() {
    let split = format!("gpfs-list2files {LAYOUT} --split user -o out all");
    sh(&format!("cd $TMP; cat > all; {split}; {split}"), list(3)).ok();
    sh(&format!("cd $TMP; cat > all; {split}; {split} --larger 1"), list(3)).says("earlier run: \"ann.tsv\"");
}

#[test]
fn a_failed_run_leaves_no_folder() {
    for (options, cause) in [
        ("--split user", "needs a folder"),
        ("-o out", "goes with --split"),
        ("--split owner -o out", "fileset"),
        ("--split fileset -o out", "--split fileset needs {fileset}"),
    ] {
        let script = format!("cd $TMP; gpfs-list2files {options}; echo $?; ls -A");
        sh(&script, "1 1 0  5 -rw-r--r-- 8 -- /g/a\n").prints("2\n").says(cause);
    }
}
