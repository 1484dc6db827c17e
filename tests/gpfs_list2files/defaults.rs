//! With no option given, nothing is printed for a purge that should stay, and no total is wrong.

use super::{PATHS, list};
use crate::common::sh;

#[test]
fn print0_leaves_out_protected_directories_unless_under_leads_into_one() {
    let input =
        list(&["/g/.afm/a", "/g/.snapshots/s/b", "/g/.snapshots/s/.ptrash/c", "/g/.afm2/d", "/g/.zfs"]);
    sh(PATHS, &input).exits(0).prints("/g/.afm2/d|/g/.zfs|").says("leaves out snapshots");
    sh(r"gpfs-list2files --print0 --under /g/.snapshots/s | tr '\0' '|'", &input)
        .prints("/g/.snapshots/s/b|");
    sh("gpfs-list2files | wc -l", &input).ok().prints("5\n");
}

#[test]
fn an_exemption_that_matches_nothing_is_incomplete_and_a_mistyped_under_an_error() {
    let input = list(&["/g/keep/a"]);
    for (line, code) in [("keep,", 1), ("Keep", 1), ("~/keep", 1), ("/g/k*x", 1), ("*.ckpt", 0)] {
        sh(&format!("gpfs-list2files --exclude-from <(echo '{line}')"), &input)
            .exits(code)
            .says("matches no record");
    }
    sh("gpfs-list2files --exclude-from <(echo keep) -q", &input).ok().prints("");
    sh("gpfs-list2files --under /g/kepe", &input).exits(2).says("/g/kepe");
    sh("gpfs-list2dir --under /g/kepe", &input).refuses("/g/kepe");
}

#[test]
fn an_entry_that_is_too_deep_counts_in_its_ancestor_and_no_shortened_path_is_printed() {
    let deep = list(&["/g/a", &format!("/g/u{}/n", "/d".repeat(4100))]);
    sh("gpfs-list2dir | dirsum -d 2", deep).exits(0).prints("4→1→10→/g/\n4→1→10→/g/u/\n").says("/g/u/d/");
    let shortened = list(&["/g/a", "/g/u//..."]);
    for command in
        ["gpfs-list2files", "gpfs-list2files -q --format parquet > $TMP/p; < $TMP/p gpfs-list2files"]
    {
        sh(&format!("{command} --columns path"), &shortened)
            .exits(0)
            .prints("/g/a\n")
            .says("too long for the walk");
    }
}

#[test]
fn what_acts_on_a_terminal_is_escaped() {
    sh("gpfs-list2files --columns path", list(&["/g/\u{9b}a\u{202e}å"]))
        .ok()
        .prints("/g/\\xc2\\x9ba\\xe2\\x80\\xaeå\n");
}

#[test]
fn a_layout_without_atime_is_never_called_unused() {
    let scan = "gpfs-list2dir -q --tag used --show '{size} {kb} {mtime}' | grep -m1 -o 'atime=[a-z]*'";
    sh(scan, "1 1 0  1 1 1700000000 -- /g/a\n").prints("atime=no\n");
}

#[test]
fn the_totals_of_du_count_each_block_once() {
    let du = "8\tt/a/b\n20\tt/a\n4\tt/a-b\n28\tt\n";
    let own = "4→0→4096→./t/\n4→0→4096→./t/a-b/\n12→0→12288→./t/a/\n8→0→8192→./t/a/b/\n";
    sh("sort -n | gpfs-list2dir -q --du", du).ok().prints(own);
    sh("gpfs-list2dir --du", "8\tt/a\n4\tt\n").refuses("takes less than what is in it");
    sh("gpfs-list2dir", du).exits(2).says("gpfs-list2dir --du");
}
