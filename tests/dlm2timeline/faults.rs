//! Gaps, damage and wrong usage.

use super::{EDGE, TRACES, brief, read, report, tsv};
use crate::common::{Rng, sh};

#[test]
fn lost_events_end_what_was_known() {
    let before =
        report("a 1 lock_start mode=EX flags= @r\na 2 ast sb_flags= sb_status=0 @r\na 3 send nodeid=2 ret=5");
    let after = report("a 8 bast mode=PR @r\na 9 unlock_start flags= @r");
    let ran = tsv("", format!("{before}a.dat: CPU:0 [40 EVENTS DROPPED]\n{}", &after["a.dat: ".len()..]));
    let expected = ["a r wait EX 1-2 granted", "a r hold EX 2-3 uncertain", "a r hold ? 8-9 unlocked"];
    assert_eq!(brief(&ran.exits(1).says("stdin:4: events were lost")), expected);
}

#[test]
fn misuse_is_named() {
    sh(&format!("cat {EDGE} | dlm2timeline"), "").exits(1).says("a file of its own");
    tsv(&format!("{EDGE} again={TRACES}/dlm-6.12-edge/node2.ftrace.txt"), "")
        .exits(1)
        .says("both DLM node 2");
    tsv(&format!("{EDGE} /dev/null"), "").exits(0).says("/dev/null: there is no DLM event");
    tsv("", "").exits(2).prints("").says("no DLM lock events");
    tsv(&format!("{TRACES}/format-variants/ftrace-default.txt"), "").exits(2).says("iohist");
    tsv("", report("a 1 lock_start mode=3 flags=0 res_name=alpha")).exits(2).says("without -R");
    tsv("", "w-1 [000] ..... 4: dlm_send: nodeid=1 ret=9\n").exits(2).says("counter");
    tsv("", String::from_iter((0..300).map(|node| format!("n{node}.dat: cpus=1\n"))))
        .exits(2)
        .says("256 nodes");
    tsv(&format!("{EDGE} > /dev/full"), "").exits(2).says("No space left");
    for wrong in ["-n 0", "--offset 3", "--offset a=1e3", "--format png"] {
        tsv(wrong, "").exits(2).says(" takes ");
    }
}

#[test]
fn a_cut_within_a_line_is_never_silent() {
    let (first, last) =
        (report("a 1 lock_start mode=EX flags= @rs"), report("a 2 ast sb_flags= sb_status=-65538 @rs"));
    for cut in 1..last.len() {
        let ran = tsv("", format!("{first}{}", &last[..cut])).exits(1).says("stdin:2:");
        assert_eq!(brief(&ran), ["a rs wait EX 1-1 open"]);
    }
}

#[test]
fn mangled_traces_never_crash() {
    let capture = read("dlm-6.1-basic/merged.trace-cmd.txt");
    for seed in 0..40 {
        let mut rng = Rng::new(seed);
        let mut lines = Vec::from_iter(capture.lines().map(|line| line.as_bytes().to_vec()));
        for _ in 0..60 {
            let (one, other) = (rng.below(lines.len()), rng.below(lines.len()));
            let at = rng.below(lines[one].len().min(110));
            match rng.below(4) {
                0 => lines[one] = lines[other].clone(),
                1 => lines[one].splice(at..at, *b"9999999").for_each(drop),
                _ => lines[one][at] = *rng.pick(b"0129 :=-|\xff"),
            }
        }
        let format = ["svg", "tsv", "trace", "folded"][seed as usize % 4];
        let ran = sh(&format!("dlm2timeline --format {format}"), lines.join(&b'\n'));
        assert_eq!(ran.code, Some(1), "seed {seed}: {}", ran.stderr);
    }
}

#[test]
fn every_request_survives_many_gaps_after_many_locks() {
    let event =
        |rest: String| format!("w-1 [0] 1.0: dlm_lock_start: ls_id=1 mode=EX flags= res_name=72 {rest}\n");
    let locks = (0..50_000).map(|id| event(format!("lkb_id={id:x}")));
    let gaps = (0..50_000).map(|_| event("lkb_id=1\nCPU:0 [LOST 1 EVENTS]".into()));
    let ran = tsv("", String::from_iter(locks.chain(gaps))).exits(1).says("further gaps are not listed");
    assert_eq!(ran.text().lines().count(), 1 + 100_000);
}
