//! The spans and the clocks, through the text formats. The picture is in `dlm2timeline_picture.rs`.

mod common;

use std::collections::{BTreeMap, BTreeSet};

use common::{ROOT, Ran, Rng, sh};
use serde_json::{Value, json};

const TRACES: &str = "tests/data/traces";
const EDGE: &str = "tests/data/traces/dlm-6.12-edge/node?.ftrace.txt";
const MODES: [&str; 6] = ["NL", "CR", "CW", "PR", "PW", "EX"];
const COMPATIBLE: [&[u8; 6]; 6] = [b"yyyyyy", b"yyyyy.", b"yyy...", b"yy.y..", b"yy....", b"y....."];

fn tsv(options: &str, input: impl AsRef<[u8]>) -> Ran {
    sh(&format!("dlm2timeline --format tsv {options}"), input)
}

#[derive(Debug)]
struct Row<'a> {
    node: &'a str,
    resource: &'a str,
    lock: &'a str,
    state: &'a str,
    mode: &'a str,
    start: f64,
    end: f64,
    outcome: &'a str,
}

fn rows(ran: &Ran) -> Vec<Row<'_>> {
    let mut lines = ran.text().lines();
    assert_eq!(lines.next(), Some("node\tlockspace\tresource\tlock\tstate\tmode\tstart\tend\toutcome"));
    Vec::from_iter(lines.map(|line| {
        let [node, _, resource, lock, state, mode, start, end, outcome] =
            Vec::from_iter(line.split('\t'))[..]
        else {
            panic!("{line}")
        };
        Row {
            node,
            resource,
            lock,
            state,
            mode,
            start: start.parse().unwrap(),
            end: end.parse().unwrap(),
            outcome,
        }
    }))
}

fn brief(ran: &Ran) -> Vec<String> {
    let text = |Row { node, resource, state, mode, start, end, outcome, .. }| {
        format!("{node} {resource} {state} {mode} {start}-{end} {outcome}")
    };
    rows(ran).into_iter().map(text).collect()
}

/// A merged report, from lines of `NODE SECONDS EVENT FIELDS`. `@name` is the resource; the lock's id is 1 by default.
fn report(script: &str) -> String {
    String::from_iter(script.lines().map(|line| {
        let [node, seconds, event, fields] = Vec::from_iter(line.trim().splitn(4, ' '))[..] else {
            panic!("{line}")
        };
        let (fields, name) =
            fields.split_once(" @").map_or((fields, None), |(fields, name)| (fields, Some(name)));
        let hex = name
            .map(|name| name.bytes().fold(" res_name=".to_owned(), |hex, byte| format!("{hex}{byte:02x}")));
        let id = if fields.contains("lkb_id") { "" } else { " lkb_id=1" };
        let (seconds, hex) = (seconds.parse::<f64>().unwrap(), hex.unwrap_or_default());
        format!("{node}.dat: {:>16}-9 [000] {seconds:.6}: dlm_{event}: ls_id=7{id} {fields}{hex}\n", "a: b")
    }))
}

fn spans(script: &str) -> Vec<String> {
    brief(&tsv("", report(script)).exits(0))
}

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/{TRACES}/{path}")).unwrap()
}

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
        "node3 altmode wait PR": "node2 (CW)", "node1 exiter wait EX": "node3 (EX)",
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
