//! Which issue, insert and completion belong together.

use super::{filled, iohist, mixed_requests, trace};
use crate::common::{Ran, Rng};

fn latencies(options: &str, rows: &[&str]) -> Vec<String> {
    filled(&iohist(&format!("--format tsv {options}"), trace(rows)).ok(), "latency")
}

#[test]
fn a_requeued_request_counts_once() {
    let rows = [
        "0 insert 8,0 R 4096 () 0 + 8 [a]",
        "900 issue 8,0 R 4096 () 0 + 8 [a]",
        "910 requeue 8,0 R () 0 + 8 [0]",
        "920 insert 8,0 R 4096 () 0 + 8 [a]",
        "1000 issue 8,0 R 4096 () 0 + 8 [a]",
        "1024 complete 8,0 R () 0 + 8 [0]",
    ];
    assert_eq!(latencies("", &rows), ["16 32 1"]);
    assert_eq!(latencies("-Q", &rows), ["1024 2048 1"]);
}

#[test]
fn parts_merges_and_twins() {
    let in_parts =
        ["0 issue 8,0 W 0 () 0 + 16 [a]", "5 complete 8,0 W () 0 + 8 [0]", "40 complete 8,0 W () 8 + 8 [0]"];
    assert_eq!(latencies("", &in_parts), ["32 64 1"]);

    let twins = ["0 issue 8,0 R 0 () 0 + 8 [a]", "100 issue 8,0 R 0 () 0 + 8 [b]"];
    let ends = ["101 complete 8,0 R () 0 + 8 [0]", "200 complete 8,0 R () 0 + 8 [0]"];
    assert_eq!(latencies("", &[twins, ends].concat()), ["64 128 2"]);

    // The merged inserts must not be left over for the next request to the same sector.
    let merged = [
        "0 insert 8,0 W 0 () 8 + 8 [a]",
        "90 insert 8,0 W 0 () 0 + 8 [a]",
        "95 issue 8,0 W 0 () 0 + 24 [a]",
        "100 complete 8,0 W () 0 + 24 [0]",
        "5000 issue 8,0 W 0 () 8 + 8 [a]",
        "5002 complete 8,0 W () 8 + 8 [0]",
    ];
    let ran = iohist("-Q --format tsv", trace(&merged)).exits(0).says("for want of a block_rq_insert: 1;");
    assert_eq!(filled(&ran, "latency"), ["2 4 1", "64 128 1"]);
}

#[test]
fn machines_in_a_merged_report_do_not_pair_with_each_other() {
    let input = [("a", "0 issue"), ("b", "1000 issue"), ("b", "1001 complete"), ("a", "1030 complete")]
        .map(|(file, step)| format!("{file}.dat: {}", trace(&[&format!("{step} 8,0 FF () 0 + 0 [0]")])));
    assert_eq!(filled(&iohist("--format tsv", input.concat()).ok(), "latency"), ["1 2 1", "1024 2048 1"]);
}

#[test]
fn requests_in_flight_at_the_ends_are_noted() {
    let ends = trace(&[
        "9 complete 8,0 R () 7 + 8 [0]",
        "9 issue 8,0 R 0 () 8 + 8 [a]",
        "9 issue 8,0 R 0 () 9 + 8 [a]",
    ]);
    let ran = iohist("", mixed_requests() + &ends).exits(0).says("1 at the start").says("2 at the end");
    assert!(ran.text().starts_with("count 3 "));

    let issues_only =
        iohist("--format tsv", trace(&["0 issue 8,0 R 0 () 8 + 8 [a]"])).exits(0).says("no latencies");
    assert_eq!(filled(&issues_only, "size"), ["1024 8192 1"]);
}

/// A trace from (microseconds, step) pairs in any order, all with the same fields.
fn at_one_place(fields: &str, events: impl IntoIterator<Item = (usize, &'static str)>) -> String {
    let mut events = Vec::from_iter(events);
    events.sort_by_key(|&(micros, _)| micros);
    String::from_iter(events.iter().map(|(micros, step)| trace(&[&format!("{micros} {step} {fields} [0]")])))
}

const WRITE: &str = "8,0 W () 2048 + 8";

/// Requests of 100 us that start at these times, without the completions of those whose index is in `lost`.
fn losing(fields: &str, starts: impl Iterator<Item = usize>, lost: &[usize]) -> String {
    let events = starts.enumerate().flat_map(|(index, start)| {
        [Some((start, "issue")), (!lost.contains(&index)).then_some((start + 100, "complete"))]
    });
    at_one_place(fields, events.flatten())
}

fn latency_rows(ran: Ran) -> Vec<String> {
    filled(&ran.exits(0), "latency")
}

#[test]
fn a_lost_completion_does_not_shift_the_later_ones() {
    for (count, gap, lost) in [
        (2, 1_000_000, &[0][..]),
        (6, 10_000_000, &[0]),
        (100, 1000, &[40]),
        (100, 1_000_000, &[3, 4, 5]),
        (100, 1_000_000, &[3, 8, 10, 50, 98]),
    ] {
        let ran = iohist("--format tsv", losing(WRITE, (0..count).map(|index| index * gap), lost));
        let ran = ran.says(&format!("missing from the trace are left out: {}\n", lost.len()));
        assert_eq!(latency_rows(ran), [format!("64 128 {}", count - lost.len())], "{lost:?}");
    }

    let journal_flushes = (0..100).map(|index| index / 2 * 50_000 + index % 2 * 150);
    let ran = iohist("--format tsv", losing("8,0 FF () 0 + 0", journal_flushes, &[7]));
    assert_eq!(latency_rows(ran), ["64 128 99"]);
}

#[test]
fn a_lost_completion_delays_a_count_by_at_most_one_interval() {
    let ran =
        iohist("--format tsv --interval 1", losing(WRITE, (0..5).map(|second| second * 1_000_000), &[0]));
    assert_eq!(latency_rows(ran), ["64 128 102.000000 2", "64 128 103.000000 1", "64 128 104.000000 1"]);
}

#[test]
fn a_lost_completion_of_another_size_or_a_lost_issue_shifts_nothing() {
    let rows =
        ["0 issue 8,0 W () 0 + 8 [a]", "900 issue 8,0 W () 0 + 16 [a]", "1000 complete 8,0 W () 0 + 16 [0]"];
    assert_eq!(latency_rows(iohist("--format tsv", trace(&rows))), ["64 128 1"]);

    let requests = (1..=100).map(|second| second * 1_000_000);
    let events = requests.flat_map(|at| [(at, "insert"), (at + 50, "issue"), (at + 100, "complete")]);
    let input = at_one_place(WRITE, events.chain([(0, "insert")]));
    assert_eq!(latency_rows(iohist("-Q --format tsv", input)), ["64 128 100"]);
}

#[test]
fn a_real_stall_or_a_full_queue_is_not_taken_for_a_loss() {
    let stall = [(0, "issue"), (5_000_000, "issue"), (5_000_010, "complete"), (5_000_100, "complete")];
    let ran = iohist("--format tsv", at_one_place(WRITE, stall)).ok();
    assert_eq!(latency_rows(ran), ["64 128 1", "4194304 8388608 1"]);

    // Each completion is followed at once by a new issue, so the queue never drains. Once it stalls.
    for depth in [2, 4, 32] {
        let mut rng = Rng::new(depth as u64);
        let (mut issues, mut completions, mut now) = (vec![0; depth], Vec::new(), 0);
        for index in 0..3000 {
            now += if index == 1000 { 2_000_000 } else { 2 + rng.below(200) };
            completions.push(now);
            issues.extend((issues.len() < 3000).then_some(now + 1));
        }
        let apart = issues.iter().zip(&completions).enumerate().map(|(sector, (&issued, &completed))| {
            at_one_place(&format!("8,0 W () {sector} + 8"), [(issued, "issue"), (completed, "complete")])
        });
        let expected = iohist("", String::from_iter(apart)).ok();
        let events =
            issues.iter().map(|&at| (at, "issue")).chain(completions.iter().map(|&at| (at, "complete")));
        iohist("", at_one_place(WRITE, events)).ok().prints(expected.text());
    }
}

/// If each issue looked at every waiting insert, this would take a billion steps.
#[test]
fn inserts_that_match_no_issue_are_passed_over() {
    let inserts = (1..=32_000).map(|sector| trace(&[&format!("0 insert 8,0 R () {sector} + 90000 [a]")]));
    let request = trace(&["10 issue 8,0 R () 0 + 40000 [a]", "13 complete 8,0 R () 0 + 40000 [0]"]);
    let ran = iohist("-Q --format tsv", String::from_iter(inserts) + &request.repeat(32_000));
    assert_eq!(latency_rows(ran.says("block_rq_insert: 32,000;")), ["2 4 32000"]);
}

#[test]
fn requests_pair_across_the_pieces_of_one_recording_but_not_across_recordings() {
    let first = trace(&[
        "0 issue 8,0 R 0 () 0 + 8 [a]",
        "3 complete 8,0 R () 0 + 8 [0]",
        "10 issue 8,0 FF 0 () 0 + 0 [a]",
    ]);
    for (micros, expected) in [(50, &["2 4 1", "32 64 1"][..]), (60_000_000, &["2 4 1"])] {
        let second = trace(&[&format!("{micros} complete 8,0 FF () 0 + 0 [0]")]);
        let as_files = iohist(&format!("--format tsv - <(printf %s '{second}')"), &first);
        assert_eq!(latency_rows(as_files), expected);
        for header in ["# tracer: nop", "cpus=4", "# captured on    : Mon"] {
            assert_eq!(latency_rows(iohist("--format tsv", format!("{first}{header}\n{second}"))), expected);
        }
    }
}
