//! dlm2timeline's tests. This file has what they share: made-up traces, and a reader of the TSV format.

mod captures;
mod clocks;
mod faults;
mod firefox;
mod formats;
mod navigation;
mod page;
mod spans;
mod still;

use crate::common::{ROOT, Ran, sh};

const TRACES: &str = "tests/data/traces";
const EDGE: &str = "tests/data/traces/dlm-6.12-edge/node?.ftrace.txt";

fn picture(arguments: &str) -> String {
    sh(&format!("dlm2timeline -q {arguments}"), "").ok().text().to_owned()
}

/// Sixty resources, `r0` to `r59`. The request for `rN` waits N + 1 ms, and that for `r0` ends in a deadlock.
fn sixty_resources() -> String {
    report(&String::from_iter((0..60).map(|id| {
        let (start, status) = (f64::from(id), if id == 0 { -35 } else { 0 });
        let end = start + (start + 1.0) / 1000.0;
        format!("a {start} lock_start lkb_id={id} mode=EX flags= @r{id}\na {end} ast lkb_id={id} sb_flags= sb_status={status} @r{id}\n")
    })))
}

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

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/{TRACES}/{path}")).unwrap()
}
