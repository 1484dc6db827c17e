//! Selection, and the folded and Trace Event formats.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{EDGE, brief, report, rows, tsv};
use crate::common::sh;

#[test]
fn selects_the_most_waited_for() {
    let resources = |options: &str| {
        let ran = tsv(&format!("-q {options} {EDGE}"), "").ok();
        Vec::from_iter(BTreeSet::from_iter(rows(&ran).iter().map(|row| row.resource))).join(" ")
    };
    assert_eq!(resources("-n 2"), "busy held-at-end");
    assert_eq!(resources("--resource dem --resource exit"), "demote exiter");
    assert_eq!(resources("--resource mo -n 1"), "demote");
    tsv(&format!("--resource nothing {EDGE}"), "").exits(0).says("no resource matches");
}

#[test]
fn folded_is_wait_time() {
    let script = "a 1 lock_start mode=EX flags=NOQUEUE @x;y
        a 1.25 ast sb_flags= sb_status=-11 @x;y
        a 2 lock_start mode=EX flags= @x;y
        a 2.000007 ast sb_flags= sb_status=0 @x;y";
    let expected = "7;x\\x3by;a 250007\n";
    sh("dlm2timeline --format folded", report(script)).ok().prints(expected);
    sh("dlm2timeline --format=folded", report(script) + "noise\n").prints_marked(expected);
    sh("dlm2timeline --wrong --format folded", "").exits(2).prints("# incomplete: dlm2timeline failed\n");
}

#[test]
fn trace_events_equal_the_rows_and_name_the_holders() {
    let trace: Value =
        serde_json::from_str(sh(&format!("dlm2timeline -q --format trace {EDGE}"), "").ok().text()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let name_of = |id: &Value| {
        let naming = events.iter().find(|event| event["tid"] == *id && event["args"]["name"].is_string());
        naming.unwrap()["args"]["name"].as_str().unwrap().split(' ').next().unwrap()
    };
    let (mut spans, mut blame, mut thread_ends) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
    for slice in events.iter().filter(|event| event["ph"] == "X") {
        let (start, length) = (slice["ts"].as_f64().unwrap(), slice["dur"].as_f64().unwrap());
        assert!(thread_ends.insert(slice["tid"].as_u64(), start + length).is_none_or(|end| end <= start));
        let what = format!(
            "{} {} {}",
            name_of(&slice["tid"]),
            name_of(&slice["pid"]),
            slice["name"].as_str().unwrap()
        );
        spans.push(format!(
            "{what} {}-{} {}",
            start / 1e6,
            (start + length) / 1e6,
            slice["args"]["outcome"].as_str().unwrap()
        ));
        blame.extend(slice["args"]["held_by"].as_str().map(|holders| (what, holders)));
    }
    assert_eq!(BTreeSet::from_iter(spans), BTreeSet::from_iter(brief(&tsv(EDGE, ""))));
    let expected = json!({
        "node1 deadlock wait EX": "node2 (PR)", "node2 deadlock wait EX": "node1 (PR)",
        "node1 demote wait EX": "node2 (PR)", "node2 demote wait EX": "node1 (PR), node1 (EX)",
        "node2 busy wait PR": "node1 (EX)", "node3 busy wait EX": "node1 (EX)",
        "node2 samenode wait EX": "node2 (PR)", "node3 samenode wait EX": "node2 (EX)",
        "node1 exiter wait EX": "node3 (EX)",
        "node3 held-at-end wait PR": "node2 (EX)",
    });
    assert_eq!(json!(blame), expected);
    assert_eq!(events.iter().filter(|event| event["ph"] == "i").count(), 9);
}

#[test]
fn a_node_that_falls_silent_is_still_blamed() {
    let script = "a 1 lock_start mode=EX flags= @\"r\\
        a 2 ast sb_flags= sb_status=0 @\"r\\
        b 5 lock_start mode=PR flags= @\"r\\
        b 9 ast sb_flags= sb_status=0 @\"r\\
        b 10 lock_start lkb_id=2 mode=PR flags= @\"r\\
        b 11 ast lkb_id=2 sb_flags= sb_status=0 @\"r\\";
    let ran = sh("dlm2timeline --format trace", report(script) + "noise\n").exits(1);
    let trace: Value = serde_json::from_str(ran.text()).unwrap();
    let blame =
        trace["traceEvents"].as_array().unwrap().iter().filter_map(|event| event["args"]["held_by"].as_str());
    assert_eq!(Vec::from_iter(blame), ["a (EX, when last seen)"]);
    assert_eq!(trace["traceEvents"][0]["args"]["name"], "\"r\\ in 7");
    assert_eq!(trace["otherData"]["incomplete"], "damaged lines were skipped");
}

#[test]
fn trace_events_have_no_negative_times() {
    let input =
        report("a 1 lock_start mode=EX flags= @r\na 2 ast sb_flags= sb_status=0 @r\na 3 bast mode=PR @r");
    let times = |offset: &str| {
        let ran = sh(&format!("dlm2timeline --format trace --offset a={offset}"), &input).exits(0);
        let trace: Value = serde_json::from_str(ran.text()).unwrap();
        let events = trace["traceEvents"].as_array().unwrap();
        let times = Vec::from_iter(events.iter().filter_map(|event| event["ts"].as_i64()));
        (times, trace["otherData"].clone(), ran.stderr.contains("added 1.500000 s to all times"))
    };
    assert_eq!(times("2.5"), (vec![0, 1_000_000, 2_000_000], json!({"microseconds_added": 1_500_000}), true));
    assert_eq!(times("0.5"), (vec![500_000, 1_500_000, 2_500_000], json!({}), false));
}

#[test]
fn a_request_granted_in_its_alternative_mode_names_only_the_holder_that_blocked_it() {
    let script = "a 1 lock_start mode=EX flags= @r
        a 2 ast sb_flags= sb_status=0 @r
        a 3 lock_start lkb_id=2 mode=PR flags=ALTCW @r
        a 4 lock_start mode=CW flags=CONVERT @r
        a 5 ast sb_flags= sb_status=0 @r
        a 6 ast lkb_id=2 sb_flags=ALTMODE sb_status=0 @r";
    let trace: Value =
        serde_json::from_str(sh("dlm2timeline --format trace", report(script)).ok().text()).unwrap();
    let wait = trace["traceEvents"].as_array().unwrap().iter().find(|event| event["name"] == "wait PR");
    assert_eq!(wait.unwrap()["args"]["held_by"], "a (EX)");
}
