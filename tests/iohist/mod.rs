//! iohist's options, formats and errors, and its counts against the kernel's own.

mod pairing;

use std::collections::BTreeMap;

use crate::common::{ROOT, Ran, Rng, need, sh};

const TRACES: &str = "tests/data/traces";

fn iohist(options: &str, input: impl AsRef<[u8]>) -> Ran {
    sh(&format!("iohist {options}"), input)
}

/// ftrace text, from rows of `MICROSECONDS STEP FIELDS`.
fn trace(rows: &[&str]) -> String {
    String::from_iter(rows.iter().map(|row| {
        let [micros, step, fields] = Vec::from_iter(row.splitn(3, ' '))[..] else { panic!("{row}") };
        let seconds = 100.0 + micros.parse::<f64>().unwrap() / 1e6;
        format!("{:>16}-7 [000] ..... {seconds:.6}: block_rq_{step}: {fields}\n", "my db")
    }))
}

/// The TSV rows of one kind that are not empty, without their kind.
fn filled(ran: &Ran, kind: &str) -> Vec<String> {
    let rows =
        ran.text().lines().filter_map(|row| row.strip_prefix(kind)).filter(|row| !row.ends_with("\t0"));
    rows.map(|row| row[1..].replace('\t', " ")).collect()
}

#[test]
fn counts_equal_diskstats() {
    for (folder, file) in [
        ("block-6.1-simple", "trace-cmd-t.txt"),
        ("block-6.1-requeue", "perf.txt"),
        ("block-6.12-threads", "ftrace.txt"),
        ("block-6.12-threads", "perf-nostack-header-ns-pid.txt"),
    ] {
        let mut truth = BTreeMap::<String, i64>::new();
        for (moment, sign) in [("before", -1), ("after", 1)] {
            let stats = std::fs::read_to_string(format!("{ROOT}/{TRACES}/{folder}/diskstats-{moment}.txt"));
            for words in stats.unwrap().lines().map(|line| Vec::from_iter(line.split_whitespace())) {
                for (operation, column) in [("read", 3), ("write", 7), ("discard", 14), ("flush", 18)] {
                    let key = format!("{},{} {operation}", words[0], words[1]);
                    *truth.entry(key).or_default() += sign * words[column].parse::<i64>().unwrap();
                }
            }
        }
        truth.retain(|_, count| *count != 0);
        for (queue, kind) in [("", "latency"), ("", "size"), ("-Q -q", "latency")] {
            let ran =
                iohist(&format!("{queue} --by device,type --format tsv {TRACES}/{folder}/{file}"), "").ok();
            let mut counted = BTreeMap::<String, i64>::new();
            for row in filled(&ran, kind) {
                let cells = Vec::from_iter(row.split(' '));
                *counted.entry(cells[2..4].join(" ")).or_default() += cells[4].parse::<i64>().unwrap();
            }
            assert_eq!(counted, truth, "{folder}/{file} {queue} {kind}");
        }
    }
}

#[test]
fn sizes_equal_the_kernels_own_counts() {
    let ran = iohist(&format!("--format tsv {TRACES}/block-6.12-threads/ftrace.txt"), "").ok();
    let expected = ["0 1024 53", "1024 8192 56", "8192 65536 30", "65536 131072 5", "131072 inf 10"];
    assert_eq!(filled(&ran, "size"), expected);
}

#[test]
fn every_way_to_print_a_buffer_gives_one_result() {
    let variant = |name| iohist(&format!("{TRACES}/format-variants/{name}.txt"), "");
    let expected = variant("ftrace-default").ok();
    assert!(expected.text().starts_with("count 23  reads 3  writes 12  flushes 8  errors 0\n"));
    for name in ["ftrace-tgid", "ftrace-noirqinfo", "trace-cmd-default", "trace-cmd-l", "trace-cmd-R"] {
        variant(name).ok().prints(expected.text());
    }
    // Its times are cut to microseconds, not rounded.
    assert_eq!(variant("ftrace-latency-format").ok().text().lines().next(), expected.text().lines().next());
    let saved = format!(
        "{{ printf '\\xef\\xbb\\xbf'; sed 's/$/\\r\\n/' {TRACES}/format-variants/ftrace-default.txt; }}"
    );
    sh(&format!("{saved} | iohist"), "").ok().prints(expected.text());
    variant("ftrace-counter-clock").exits(2).says("counter, not a time");
}

fn mixed_requests() -> String {
    trace(&[
        "0 issue 8,0 R 4096 () 100 + 8 [a + 1 [b]]",
        "0 issue 8,16 WSM 0 (2a 00) 100 + 256 be,0,4 [old kernel]",
        "1 issue 8,0 FF 0 () 0 + 0 none,0,0 [k]",
        "3 complete 8,0 R () 100 + 8 [0]",
        "5 complete 8,0 FF () 18446744073709551615 + 0 none,0,0 [0]",
        "7 complete 8,16 WSM () 100 + 256 be,0,4 [-5]",
        "7 error 8,16 WSM () 100 + 256 be,0,4 [-5]",
        "8 complete 8,16 WSM () 100 + 0 be,0,4 [0]",
    ])
}

#[test]
fn text_and_tsv() {
    let (half, full) = ("#".repeat(20), "#".repeat(40));
    iohist("", mixed_requests()).ok().prints(&format!(
        "count 3  reads 1  writes 1  flushes 1  errors 1
latency from issue:  p50 4 us  p99 7 us  max 7 us

            latency (us)       count
                  2 to 4           1 |{half}
                  4 to 8           2 |{full}

              size (KiB)       count
                  0 to 1           1 |{full}
                  1 to 8           1 |{full}
                 8 to 64           0 |
               64 to 128           0 |
              128 and up           1 |{full}
"
    ));
    iohist("--format tsv", mixed_requests()).ok().prints(
        "kind→lower→upper→count\nlatency→0→1→0\nlatency→1→2→0\nlatency→2→4→1\nlatency→4→8→2\n\
         size→0→1024→1\nsize→1024→8192→1\nsize→8192→65536→0\nsize→65536→131072→0\nsize→131072→inf→1\n",
    );
}

#[test]
fn percentiles() {
    let request = |micros| {
        trace(&["0 issue 8,0 R 0 () 0 + 8 [a]", &format!("{} complete 8,0 R () 0 + 8 [0]", micros * 10)])
    };
    let ran = iohist("", String::from_iter((1..=1000).map(request))).ok();
    assert!(ran.text().contains("p50 5 ms  p99 9.9 ms  max 10 ms\n"), "{ran:#?}");
}

#[test]
fn selects_and_splits() {
    let sizes =
        |options: &str| filled(&iohist(&format!("--format tsv {options}"), mixed_requests()).ok(), "size");
    let (flush, read, write) = ("0 1024 1", "1024 8192 1", "131072 inf 1");
    assert_eq!(sizes("-d 8,0"), [flush, read]);
    assert_eq!(sizes("-d 8:16 -d 9,0"), [write]);
    assert_eq!(sizes("-i flush -i W"), [flush, write]);
    assert_eq!(sizes("-i '*M'"), [write]);
    assert_eq!(sizes("-i '?'"), [read]);
    assert_eq!(sizes("--by device"), ["0 1024 8,0 1", "1024 8192 8,0 1", "131072 inf 8,16 1"]);
    assert_eq!(sizes("--by type -d 8,0"), ["1024 8192 read 1", "0 1024 flush 1"]);

    let none = iohist("--format tsv -d 1,1", mixed_requests()).exits(0).says("no request matches");
    assert_eq!(none.text().lines().count(), 6);
    let header = "kind→lower→upper→time→device→type→count\n";
    iohist("-q --format tsv -i discard --by type,device --interval 1", mixed_requests()).ok().prints(header);
    for wrong in ["-d sda", "-i reed", "--by size", "--interval 0", "--format csv"] {
        iohist(wrong, "").exits(2).says(" takes ");
    }
}

#[test]
fn rwbs_names_the_operation() {
    for (rwbs, count, name) in [
        ("RA", 8, "read"),
        ("FWFS", 8, "write"),
        ("FWS", 0, "flush"),
        ("F", 0, "flush"),
        ("DE", 8, "discard"),
        ("ZA", 8, "write"),
        ("FZAS", 8, "write"),
        ("ZR", 0, "other"),
        ("N", 0, "other"),
    ] {
        let fields = format!("8,0 {rwbs} () 64 + {count} [0]");
        let ran =
            iohist("--by type", trace(&[&format!("0 issue {fields}"), &format!("9 complete {fields}")])).ok();
        assert!(ran.text().starts_with(&format!("== type {name} ==\ncount 1 ")), "{ran:#?}");
    }
}

#[test]
fn lost_events_make_the_result_incomplete() {
    let (before, after) =
        (trace(&["0 issue 8,0 R 0 () 7 + 8 [a]"]), trace(&["9000 complete 8,0 R () 7 + 8 [0]"]));
    for sign in [
        "CPU:0 [LOST 1071 EVENTS]",
        "CPU:1 [1071 EVENTS DROPPED]",
        "# entries-in-buffer/entries-written: 129/1200   #P:2",
        "# latency: 0 us, #54/90, CPU#0 | (M:desktop VP:0, KP:0, SP:0 HP:0 #P:2)",
        "dd 7 [000] 100.000010: PERF_RECORD_LOST lost 3",
    ] {
        let ran =
            iohist("", format!("{}{before}{sign}\n{after}", mixed_requests())).exits(1).says("stdin:10:");
        assert!(
            ran.text().starts_with("count 3 ") && ran.text().ends_with("# incomplete: events were lost\n")
        );
    }
}

#[test]
fn memory_is_bounded_when_completions_are_missing() {
    if need("time").is_none() {
        return;
    }
    let peak_kb = |count: u32, in_words: &str| -> u32 {
        let issues = format!(
            r#"awk 'BEGIN {{ for (i = 0; i < {count}; i++) print "a-1 [0] 101.0: block_rq_issue: 8,0 R () " i " + 8 [a]" }}'"#
        );
        let script = format!("{{ cat; {issues}; }} | command time -f %M iohist");
        let ran = sh(&script, mixed_requests()).exits(1).says("the oldest were dropped");
        ran.says(&format!("{in_words} at the end")).stderr.lines().last().unwrap().parse().unwrap()
    };
    // Holding every request would take over 40 MB more.
    let (fewer, more) = (peak_kb(300_000, "300,000"), peak_kb(700_000, "700,000"));
    assert!(more < fewer + 15_000, "{fewer} KB, then {more} KB");
}

#[test]
fn intervals_are_printed_as_input_arrives() {
    let later = trace(&["900000 issue 8,0 R 0 () 0 + 8 [a]", "3000001 complete 8,0 R () 0 + 8 [0]"]);
    let input = mixed_requests() + &later;
    let ran = iohist("--interval 1 --format tsv", &input).ok();
    assert_eq!(
        filled(&ran, "latency"),
        ["2 4 100.000000 1", "4 8 100.000000 2", "2097152 4194304 103.000000 1"]
    );

    // The input stays open until the first interval has been read from the output.
    let live = "mkfifo $TMP/seen; { cat; cat $TMP/seen; } | timeout 60 iohist --interval 0.5 \
                | { head -n 1; : > $TMP/seen; cat > /dev/null; }";
    sh(live, &input).ok().prints("== time 100.000000 ==\n");
}

#[test]
fn unusable_input_and_failed_writes() {
    iohist("", "").exits(2).prints("").says("no block_rq_issue events");
    iohist(&format!("{TRACES}/block-6.1-simple/perf-insert-only.txt"), "")
        .exits(2)
        .says("record block_rq_issue");
    iohist("", "a-1 [000] 1.000000: dlm_send: nodeid=1 ret=9\n").exits(2).says("dlm2timeline");
    iohist("", "1\t1\t1\t/a/\n").exits(2).says("dirs");
    let mut rng = Rng::new(2);
    iohist("", Vec::from_iter((0..200_000).map(|_| rng.below(256) as u8))).exits(2).prints("");
    iohist("> /dev/full", mixed_requests()).exits(2).says("No space left");
}

#[test]
fn damage_and_cuts_are_never_silent() {
    let ran =
        iohist("", trace(&["0 issue 8,0 R 4096 () 1x + 8 [a]"]) + "noise\n" + &mixed_requests()).exits(1);
    assert!(ran.says("stdin:1:").says("stdin:2:").text().starts_with("count 3 "));

    let no_point = trace(&["0 issue 8,0 R 4096 () 1 + 8 [a]"]).replace("100.", "100");
    assert!(
        iohist("", mixed_requests() + &no_point).exits(1).says("stdin:9:").text().starts_with("count 3 ")
    );

    let last = trace(&["9 issue 8,0 R 40960 () 0 + 80 [a] b]"]);
    for cut in last.find('m').unwrap() + 1..last.len() {
        let ran = iohist("", mixed_requests() + &last[..cut]).exits(1).says("stdin:9:");
        assert!(ran.text().starts_with("count 3 "));
    }
}
