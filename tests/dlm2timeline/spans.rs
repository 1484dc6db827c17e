//! How events become waits and holds, and what resources and nodes are called.

use std::collections::BTreeSet;

use super::{Row, TRACES, brief, report, rows, tsv};
use crate::common::sh;

fn spans(script: &str) -> Vec<String> {
    brief(&tsv("", report(script)).exits(0))
}

#[test]
fn holds_end_when_the_release_is_requested() {
    let script = "a 1 lock_start mode=PR flags= @r
        a 2 ast sb_flags= sb_status=0 @r
        a 3 lock_end mode=PR flags= error=0 @r
        a 4 lock_start mode=EX flags=CONVERT @r
        a 4 lock_end mode=EX flags=CONVERT error=0 @r
        a 5 unlock_start flags= @r
        a 5 unlock_end flags= error=-16 @r
        a 6 ast sb_flags= sb_status=0 @r
        a 7 lock_start mode=CR flags=CONVERT @r
        a 8 ast sb_flags= sb_status=0 @r
        a 9 unlock_start flags= @r
        a 10 ast sb_flags= sb_status=-65538 @r
        a 11 bast mode=EX @r";
    let expected = [
        "a r wait PR 1-2 granted",
        "a r hold PR 2-6 converted",
        "a r wait EX 4-6 granted",
        "a r hold EX 6-7 converted",
        "a r wait CR 7-8 granted",
        "a r hold CR 8-9 unlocked",
    ];
    assert_eq!(spans(script), expected);

    let as_perf =
        r"sed -E 's/^a.dat: +a: b-9/  my task  9/; s/dlm_/dlm:dlm_/' | dlm2timeline --format tsv a=-";
    assert_eq!(brief(&sh(as_perf, report(script)).ok()), expected);
}

#[test]
fn a_sideways_conversion_ends_its_hold_by_the_next_grant() {
    let script = "a 1 lock_start mode=PR flags= @r
        a 2 ast sb_flags= sb_status=0 @r
        a 3 lock_start lkb_id=2 mode=CW flags= @r
        a 4 lock_start mode=CW flags=CONVERT @r
        a 5 ast lkb_id=2 sb_flags= sb_status=0 @r
        a 6 ast sb_flags= sb_status=0 @r";
    assert_eq!(brief(&tsv("", report(script)).ok())[1], "a r hold PR 2-5 converted");
}

#[test]
fn an_id_can_be_reused_before_its_last_answer() {
    let script = "a 1 lock_start mode=EX flags=NOQUEUE @r
        a 2 lock_start mode=PR flags= @s
        a 3 ast sb_flags= sb_status=-11 @r
        a 4 ast sb_flags= sb_status=0 @s
        a 5 unlock_start flags= @s
        a 6 lock_start mode=EX flags= @s
        a 7 ast sb_flags= sb_status=-65538 @s
        a 8 ast sb_flags= sb_status=0 @s
        a 9 lock_start mode=EX flags= @t";
    let expected = [
        "a r wait EX 1-3 refused",
        "a s wait PR 2-4 granted",
        "a s hold PR 4-5 unlocked",
        "a s wait EX 6-8 granted",
        "a s hold EX 8-9 uncertain",
        "a t wait EX 9-9 open",
    ];
    assert_eq!(spans(script), expected);
}

#[test]
fn a_trace_that_starts_midway() {
    let script = "a 1 send nodeid=2 ret=5
        a 2 bast mode=EX @r
        a 3 unlock_start flags= @r
        a 4 ast lkb_id=2 sb_flags= sb_status=0 @s
        a 5 lock_start lkb_id=3 mode=EX flags=CONVERT @t
        a 6 ast lkb_id=3 sb_flags= sb_status=0 @t
        a 7 send nodeid=2 ret=5";
    let expected = [
        "a r hold ? 1-3 unlocked",
        "a s hold ? 4-7 open",
        "a s wait ? 1-4 granted",
        "a t hold ? 1-6 converted",
        "a t hold EX 6-7 open",
        "a t wait EX 5-6 granted",
    ];
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(spans(script))), expected);
}

#[test]
fn kernels_without_names() {
    let ran =
        sh(&format!("sed 's/ res_name=.*//' {TRACES}/dlm-6.1-basic/merged* | dlm2timeline --format tsv"), "");
    let named = tsv(&format!("{TRACES}/dlm-6.1-basic/merged*"), "");
    let without_names = |ran| {
        BTreeSet::from_iter(rows(ran).into_iter().map(|row| format!("{:?}", Row { resource: "?", ..row })))
    };
    assert_eq!(without_names(&ran), without_names(&named));
    assert!(rows(&ran).iter().all(|row| row.resource == "?"));
    ran.exits(0).says("no res_name");
}

#[test]
fn names_of_resources() {
    for (name, expected) in [
        ("       2            3351", "inode 13137"),
        ("       3              1f", "rgrp 31"),
        ("       0            3351", "       0            3351"),
        ("a\tb\u{ffff}", r"a\x09b\xef\xbf\xbf"),
    ] {
        assert_eq!(
            spans(&format!("a 1 lock_start mode=EX flags= @{name}")),
            [format!("a {expected} wait EX 1-1 open")]
        );
    }
}

#[test]
fn names_of_nodes() {
    let nodes = |arguments: &str| {
        let script = format!(
            "cd $TMP; mkdir x y; tee n1.a.txt n1.b.txt x/t y/t k=v > n2.txt; dlm2timeline --format tsv {arguments}"
        );
        let ran =
            sh(&script, "w-1 [000] 1.000000: dlm_bast: ls_id=1 lkb_id=1 mode=EX res_name=72\n").exits(0);
        Vec::from_iter(rows(&ran).iter().map(|row| row.node)).join(" ")
    };
    assert_eq!(nodes("n1.a.txt n2.txt"), "n1 n2");
    assert_eq!(nodes("n1.a.txt n1.b.txt"), "n1.a n1.b");
    assert_eq!(nodes("x/t y/t"), "x/t y/t");
    assert_eq!(nodes("left=x/t k=v"), "left k=v");
    assert_eq!(nodes("one=x/t one=y/t"), "one");
    assert_eq!(nodes("< x/t"), "stdin");
}
