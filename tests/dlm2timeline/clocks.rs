//! How the nodes' clocks are aligned.

use super::{brief, report, tsv};

/// A message from one node to another, each given with its DLM id and its clock's reading.
fn message(
    sequence: u32,
    (from, from_id, sent): (&str, u32, f64),
    (to, to_id, received): (&str, u32, f64),
) -> String {
    let fields = format!("dst={to_id} h_seq={sequence} h_nodeid={from_id}");
    report(&format!("{from} {sent} send_message {fields}\n{to} {received} recv_message {fields}"))
}

#[test]
fn clocks_are_aligned_through_other_nodes() {
    let there = message(1, ("a", 1, 10.0), ("b", 2, 15.001)) + &message(1, ("b", 2, 16.0), ("c", 3, 4.002));
    let back = message(1, ("c", 3, 5.0), ("b", 2, 17.002)) + &message(1, ("b", 2, 18.0), ("a", 1, 13.001));
    let lock = report("c 6 lock_start mode=EX flags= @r");
    let input = format!("{there}{back}{lock}");
    let ran = tsv("", &input).exits(0).says("b: clock offset +5.000000 s +- 0.001000 s");
    assert_eq!(brief(&ran.says("c: clock offset -7.000000 s +- 0.003000 s")), ["c r wait EX 13-13 open"]);
    assert_eq!(brief(&tsv("-q --offset c=-1.5", &input).ok()), ["c r wait EX 7.5-7.5 open"]);
    assert_eq!(brief(&tsv("-q --offset a=10", &input).ok()), ["c r wait EX 3-3 open"]);
    tsv("--offset d=1", &input).exits(2).says("the nodes are a, b, c");

    tsv("-q", format!("{there}{lock}")).exits(0).says("b: clock offset +5.001000 s (error unknown)");
    let drifted = message(2, ("b", 2, 100.0), ("a", 1, 94.9));
    tsv("-q", input + &drifted).exits(0).says("the clocks drift");
}

#[test]
fn a_sample_of_many_messages_aligns_as_well() {
    let there = (0..70_000).map(|sequence| message(sequence, ("a", 1, 10.0), ("b", 2, 15.001)));
    let back = message(1, ("b", 2, 18.0), ("a", 1, 13.001)) + &report("a 14 bast mode=EX @r");
    tsv("", String::from_iter(there) + &back).exits(0).says("b: clock offset +5.000000 s +- 0.001000 s");
}

#[test]
fn unaligned_clocks_are_warned_of() {
    let script = "a 1 lock_start mode=EX flags= @r
        a 2 ast sb_flags= sb_status=0 @r
        b 2 lock_start mode=EX flags= @r
        b 3 ast sb_flags= sb_status=0 @r
        a 4 unlock_start flags= @r";
    tsv("-q", report(script))
        .exits(0)
        .says("clocks are taken as they are")
        .says("overlap an incompatible one: 1;");
    tsv("-q --offset b=-2", report(script)).ok();
}
