//! `-d +N`, and what a report says of a part or of a scan without access times.

use crate::common::sh;

const SCAN: &str = "# dirs 2 begin\n# scan: btime=yes time=2026-12-10T00:00:00Z top=\\x2fg\\x2ffs\n\
    0\t2\t0\t/g/fs/\ttype=d used=2020-01 user=ann\n8\t1\t8\t/g/fs/a/x/\ttype=f used=2020-01 user=ann\n\
    4\t1\t4\t/g/fs/a/y/\ttype=f used=2020-01 user=bob\n2\t1\t2\t/g/fs/b/\ttype=f used=2026-12 user=bob\n# dirs 2 end\n";

#[test]
fn a_depth_with_plus_counts_from_under_or_from_the_first_branch() {
    for (options, rows) in [
        ("-d +0", "/g/fs/\n"),
        ("-d +1", "/g/fs/a/\n/g/fs/b/\n"),
        ("-d +1 --under /g/fs/a", "/g/fs/a/x/\n/g/fs/a/y/\n"),
        ("-d +1 --by user", "ann:/g/fs/a/\nbob:/g/fs/a/\nbob:/g/fs/b/\n"),
        ("-d +1 --cold 1y", "/g/fs/a/\n"),
    ] {
        for source in ["cat", "dirpack > $TMP/packed; < $TMP/packed"] {
            let pipe = if source == "cat" { "|" } else { "" };
            sh(&format!("{source} {pipe} dirtop -q --format paths {options}"), SCAN).ok().prints(rows);
        }
    }
    sh("dirtop -d +1 --under /g/fs/a/x --under /g/fs/b", SCAN).exits(2).says("different depths");
}

#[test]
fn a_depth_above_all_the_data_gets_a_note() {
    sh("dirtop -d 1", SCAN).exits(0).says("-d +1 counts from there");
    sh("dirtop -d 2 --under /g/fs/a", SCAN).exits(0).says(r#"lies above "/g/fs/a/""#);
    for options in ["-d 0", "-d 2", "-d 1 --by user"] {
        sh(&format!("dirtop {options}"), SCAN).ok();
    }
}

#[test]
fn a_part_says_so_and_a_scan_without_reads_claims_none() {
    let scan = SCAN.replace("btime=yes", "atime=no btime=yes part=user=ann");
    let table = sh("dirtop --cold 1y", &scan).exits(0).says("last changed before");
    assert!(table.text().contains("CHANGED") && table.text().contains("# Part: user=ann\n"), "{table:?}");
    assert!(!table.text().to_lowercase().contains("used"), "{table:?}");
    sh("dirtop --format json | grep -o '\"part[^,]*'", &scan).ok().prints("\"part\":\"user=ann\"\n");
    sh("dir2folded | tail -1", &scan).ok().prints("# part user=ann 0\n");
}

#[test]
fn bare_paths_cannot_act_on_a_terminal_and_can_be_read_back() {
    let scan = "1\t1\t1\t/a\u{9b}2J\u{202e}/\n";
    sh("dirtop --format paths", scan).ok().prints("/a\\xc2\\x9b2J\\xe2\\x80\\xae/\n");
    sh("cat > $TMP/s; dirsum --under \"$(dirtop --format paths $TMP/s)\" $TMP/s", scan).ok().prints(scan);
}
