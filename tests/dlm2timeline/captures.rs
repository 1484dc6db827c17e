//! Real captures and generated traces, against what is known to have happened in them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Row, TRACES, read, rows, tsv};
use crate::common;
use crate::common::Ran;

const MODES: [&str; 6] = ["NL", "CR", "CW", "PR", "PW", "EX"];
const COMPATIBLE: [&[u8; 6]; 6] = [b"yyyyyy", b"yyyyy.", b"yyy...", b"yy.y..", b"yy....", b"y....."];

fn reported_offset(ran: &Ran, node: &str) -> f64 {
    let (_, rest) = ran.stderr.split_once(&format!("{node}: clock offset ")).unwrap();
    rest.split(' ').next().unwrap().parse().unwrap()
}

/// Checks the rows against the workload's own log. Gives the resources on which incompatible holds overlap.
fn check_capture(folder: &str, files: &str) -> BTreeSet<String> {
    let ran = tsv(&format!("{files}{TRACES}/{folder}/*[ed].txt"), "").exits(0);
    assert!(!ran.stderr.contains("warning"), "{ran:#?}");
    let rows = rows(&ran);
    for node in ["node1", "node2", "node3"] {
        let (mut waits, mut holds, mut pending) = (Vec::new(), Vec::new(), BTreeMap::new());
        let log = read(&format!("{folder}/{node}.truth.txt"));
        for words in log.lines().map(|line| Vec::from_iter(line.split(' '))) {
            let field = |key: &str| words.iter().find_map(|word| word.strip_prefix(key)).unwrap();
            match words[3] {
                "minus" => assert!(
                    (reported_offset(&ran, words[2]) - words[6].parse::<f64>().unwrap()).abs() < 0.002
                ),
                "LOCK" | "CONVERT" if field("errno=") == "0" => {
                    pending.insert(field("lkid="), waits.len());
                    waits.push((field("res=").replace('+', " "), field("mode="), "open"));
                }
                "AST" => {
                    if let Some(wait) = pending.remove(field("lkid=")) {
                        waits[wait].2 = match field("status=") {
                            "11" => "refused",
                            "35" => "deadlock",
                            "65537" => "cancelled",
                            _ => field("result="),
                        };
                    }
                    holds.extend((field("status=") == "0").then(|| field("holds=")));
                }
                _ => {}
            }
        }
        let of = |state| rows.iter().filter(move |row| row.node == node && row.state == state);
        assert_eq!(
            Vec::from_iter(of("wait").map(|row| (row.resource.to_owned(), row.mode, row.outcome))),
            waits
        );
        assert_eq!(Vec::from_iter(of("hold").map(|row| row.mode)), holds);
    }

    let holds = Vec::from_iter(rows.iter().filter(|row| row.state == "hold"));
    let rank = |row: &Row| MODES.iter().position(|&mode| mode == row.mode).unwrap();
    let mut contested = BTreeSet::new();
    for (index, first) in holds.iter().enumerate() {
        for second in
            holds[index + 1..].iter().filter(|row| row.resource == first.resource && row.start < first.end)
        {
            if COMPATIBLE[rank(first)][rank(second)] != b'y' {
                assert_eq!(first.outcome, "uncertain", "{first:?} overlaps {second:?}");
                contested.insert(first.resource.to_owned());
            }
        }
    }
    contested
}

#[test]
fn captures_equal_their_ground_truth() {
    assert_eq!(Vec::from_iter(check_capture("dlm-6.1-basic", "< ")), [""; 0]);
    assert_eq!(Vec::from_iter(check_capture("dlm-6.12-edge", "")), ["exiter"]);
    assert_eq!(Vec::from_iter(check_capture("dlm-6.12-nodeloss", "")), ["mastered-on-1", "mastered-on-3"]);
}

#[test]
fn gfs2_holds_equal_the_kernels_lock_table() {
    let ran = tsv(&format!("{TRACES}/dlm-6.12-gfs2-mount/node2.ftrace.txt"), "").ok();
    let is_held = |row: &Row| {
        row.state == "hold" && row.start <= 26.145753 && (row.end > 26.145753 || row.outcome == "open")
    };
    let held = rows(&ran)
        .into_iter()
        .filter(is_held)
        .map(|row| format!("{} {} {}", row.lock, row.mode, row.resource));

    let types = ["", "nondisk", "inode", "rgrp", "meta", "iopen", "flock", "plock", "quota", "journal"];
    let hex = |word: &str| usize::from_str_radix(word, 16).unwrap();
    let table = read("dlm-6.12-gfs2-mount/node2.locks-after.txt").replace('"', "");
    let locks = table.lines().skip(1).map(|line| Vec::from_iter(line.split_whitespace()));
    let own = locks.filter(|words| hex(words[6]) & 0x10000 == 0);
    let truth = own.map(|words| {
        format!("{} {} {} {}", words[0], MODES[hex(words[8])], types[hex(words[13])], hex(words[14]))
    });
    let truth = BTreeSet::from_iter(truth);
    assert_eq!((truth.len(), BTreeSet::from_iter(held)), (40, truth));
}

#[test]
fn generated_traces_give_the_generators_totals() {
    let folder = tempfile::tempdir().unwrap();
    let sh = |script| common::sh_with(folder.path(), script, "").exits(0);
    sh("rustc -O --edition 2024 scripts/gentrace.rs -o $TMP/gentrace");
    let ran = sh("$TMP/gentrace dlm 60000 | dlm2timeline --format tsv");
    let waits = Vec::from_iter(rows(&ran).into_iter().filter(|row| row.state == "wait"));
    let refused = waits.iter().filter(|row| row.outcome == "refused").count();
    let waited: f64 = waits.iter().map(|row| ((row.end - row.start) * 1e6).round()).sum();
    let totals = format!("requests {} refused {refused} waited_us {waited}\n", waits.len());
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    assert_eq!(["node2", "node3"].map(|node| reported_offset(&ran, node)), [-2.5, 1.25]);
    ran.says(&totals);

    let ran = sh("$TMP/gentrace perf 2 | perf2folded");
    let weight: u64 =
        ran.text().lines().map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum();
    ran.says(&format!("weight {weight}\n"));
}
