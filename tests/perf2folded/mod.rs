//! How perf2folded reads, picks and weighs samples, and what it does with bad input.

mod names;

use crate::common::{Ran, Rng, sh};

const MAIN: &str = "\t20 main+0x1 (/bin/app)\n";

fn fold(options: &str, input: impl AsRef<[u8]>) -> Ran {
    sh(&format!("perf2folded {options}"), input)
}

fn sample(command: &str, frames: &[&str]) -> String {
    let frames = String::from_iter(frames.iter().map(|frame| format!("\t    4005d0 {frame}\n")));
    format!("{command} 12/13 [000] 1.000001: 1 cycles: \n{frames}\n")
}

fn total(folded: &str) -> u64 {
    let stacks = folded.lines().filter(|line| !line.starts_with("# "));
    stacks.map(|line| line.rsplit_once(' ').unwrap().1.parse::<u64>().unwrap()).sum()
}

#[test]
fn sums_periods_by_stack() {
    let input = format!(
        "# ========\n# cmdline : perf record -F 99 -g\n#\n\
         app 12 [000] 1.000001:        250 cycles:P: \n\t10 work+0x4 (/bin/app)\n{MAIN}\n\
         app 13 [001] 1.000002:         50 cycles:P: \n\t18 work+0xc (/bin/app)\n{MAIN}\n\
         app 12 [000] 1.000003:          7 cycles:P: \n{MAIN}"
    );
    let expected = "app;main 7\napp;main;work 300\n";
    fold("", &input).ok().prints(expected);
    fold("", format!("\u{feff}{}", input.replace('\n', "\r\n"))).ok().prints(expected);
    fold("", input.replace('\t', "        ")).ok().prints(expected);
    sh("cat > $TMP/a; perf2folded $TMP/a $TMP/a", &input).ok().prints("app;main 14\napp;main;work 600\n");
}

#[test]
fn reads_every_shape_of_header() {
    for (header, expected) in [
        ("app 12 cycles:", "app;main 1"),
        ("app    12 ", "app;main 1"),
        ("app    12       4000 cycles: ", "app;main 4000"),
        ("pool 1    12 cycles: ", "pool_1;main 1"),
        ("app 12  1.000001: ", "app;main 1"),
        ("app 12/13 [002] 1.000001002: cpu-clock: ", "app;main 1"),
        ("app 12 [002] K     1.000001: 3 cpu_core/cycles/: ", "app;main 3"),
        ("dd 12 1.000001: 3 cycles: ", "dd;main 3"),
        ("t 12 [000] 1.000001: 1 cycles: ", "t;main 1"),
        ("#w 12 [000] 1.000001: 1 cycles: ", "#w;main 1"),
        ("seg [bulk] 2 12 [000] 1.000001: 1 cycles: ", "seg_[bulk]_2;main 1"),
        ("a [1] 12 1.000001: 1 cycles: ", "a_[1];main 1"),
        ("a 1 2.5: b; 12 [000] 1.000001: 9 cycles: ", "a_1_2.5:_b:;main 9"),
        (":-1 -1 [000] 1.000001: 1 cycles: ", ":-1;main 1"),
        ("app 12 [000] 1.000001: sched:sched_switch: prev_comm=a 3 4.5: x", "app;main 1"),
    ] {
        fold("", format!("{header}\n{MAIN}\n")).ok().prints(&format!("{expected}\n"));
    }
}

#[test]
fn output_is_in_byte_order() {
    let mut rng = Rng::new(6);
    let names = ["a (/x)", "a.b (/x)", "a b (/x)", "ab (/x)", "a< (/x)", "b (/x)"];
    let mut random_sample =
        |_| sample("app", &Vec::from_iter((0..1 + rng.below(3)).map(|_| *rng.pick(&names))));
    let ran = fold("", String::from_iter((0..2000).map(&mut random_sample))).ok();
    let stacks = Vec::from_iter(ran.text().lines().map(|line| line.rsplit_once(' ').unwrap().0));
    assert!(stacks.is_sorted_by(|left, right| left < right), "{stacks:#?}");
    assert_eq!(total(ran.text()), 2000);
}

#[test]
fn samples_without_call_chains() {
    let flat =
        "             app    12 [000]     1.000001:          5 cycles:      4005d0 work+0x10 (/bin/app)\n";
    fold("", flat.repeat(2)).ok().prints("app;work 10\n");
    fold("", "app 12 [000] 1.000001: irq:entry: 1a name=x\n")
        .exits(0)
        .prints("app 1\n")
        .says("perf record -g");
    // With `-F +addr`, what follows the event is the data's address.
    fold("", format!("app 12 1.0: 1 page-faults: 7f00 buffer (/bin/app)\n{MAIN}"))
        .ok()
        .prints("app;main 1\n");
}

#[test]
fn source_lines_and_side_records_are_skipped() {
    let input = format!(
        "app 12 1.0: PERF_RECORD_COMM exec: app:12/12\napp 12 1.0: PERF_RECORD_EXIT(12:12):(1:1)\n\
         app 12 1.1: 2 cycles: \n\t10 f+0x4 (/bin/app)\n  app[10]\n\t20 g+0x1\n  g.h:7 (inlined)\n{MAIN}  main.c:3\n\n"
    );
    fold("", &input).ok().prints("app;main;g;f 2\n");
    fold("", sample("java", &["StubRoutines (1)", "main"])).ok().prints("java;main;StubRoutines 1\n");
    fold("", input + "app 12 1.2: PERF_RECORD_LOST lost 40\n")
        .prints_marked("app;main;g;f 2\n")
        .says("lost 40");
}

#[test]
fn folds_one_event() {
    let event = |name, period| format!("app 12 1.0: {period} {name}: \n{MAIN}\n");
    let input = [("cycles:ppp", 1), ("instructions:u", 20), ("sched:sched_switch", 300), ("cycles:ppp", 1)];
    let input = input.map(|(name, period)| event(name, period)).concat();
    fold("", &input)
        .exits(0)
        .prints("app;main 2\n")
        .says("only cycles:ppp")
        .says("instructions:u, sched:sched_switch");
    fold("-q", &input).ok();
    for (name, weight) in [("instructions", 20), ("instructions:u", 20), ("sched_switch", 300), ("cycles", 2)]
    {
        fold(&format!("--event-filter={name}"), &input).ok().prints(&format!("app;main {weight}\n"));
    }
    fold("--event-filter sched", &input).exits(2).says("the input has cycles:ppp, instructions:u");
}

#[test]
fn the_kinds_of_core_in_a_hybrid_cpu_share_one_event() {
    let samples = |names: &[&str]| {
        let periods = [1, 20, 300].iter().zip(names);
        String::from_iter(periods.map(|(period, name)| format!("app 12 1.0: {period} {name}: \n{MAIN}\n")))
    };
    for (names, weight) in [
        (["cpu_atom/cycles/P", "cpu_core/instructions/P", "cpu_core/cycles/P"], 301),
        (["cpu_core/cycles:Pu/", "cpu_atom/cycles:Pu/", "cpu_atom/cycles:k/"], 21),
        (["armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/", "arm_dsu_0/cycles/"], 21),
        (["cpu_core/mem-loads,ldlat=30/P", "cpu_atom/mem-loads,ldlat=30/P", "cycles:P"], 21),
        (["cpu_core/event=0x3c/", "cpu_atom/event=0x3c/", "cpu_core/event=0x3c/"], 301),
    ] {
        fold("-q", samples(&names)).ok().prints(&format!("app;main {weight}\n"));
    }

    let input = samples(&["cpu_atom/cycles/P", "cpu_core/cycles/P", "cpu_core/instructions/P"]);
    fold("", &input).exits(0).says("added up cpu_atom/cycles/P, cpu_core/cycles/P;");
    for (name, weight) in
        [("cycles", 21), ("cycles:P", 21), ("cpu_core/cycles/P", 20), ("cpu_atom/cycles/", 1)]
    {
        fold(&format!("-q --event-filter {name}"), &input).ok().prints(&format!("app;main {weight}\n"));
    }
}

#[test]
fn bytes_equal_the_sectors_that_diskstats_counted() {
    let capture = "tests/data/traces/block-6.12-threads/perf-nostack-header-ns-pid.txt";
    assert_eq!(total(fold(&format!("-q --bytes {capture}"), "").ok().text()), (2181 + 11112) * 512);

    let ran = fold("--bytes tests/data/traces/block-6.1-simple/perf-insert-only.txt", "").ok();
    let printed_bytes = "awk '/block_rq_insert:/ { sum += $8 } END { printf \"%d\", sum }' \
                         tests/data/traces/block-6.1-simple/perf-insert-only.txt";
    sh(printed_bytes, "").ok().prints(&total(ran.text()).to_string());
    assert!(
        ran.text()
            .lines()
            .any(|line| line.contains(";main;segment_loop;write_segment;") && line.ends_with(" 4194304"))
    );

    fold("--bytes", sample("app", &[])).exits(2).says("stdin:1: --bytes needs a block event");
    let flush = format!("k 1 1.0: block:block_rq_issue: 8,0 FF 0 () 0 + 0 [k]\n{MAIN}");
    fold("--bytes", flush).exits(0).prints("").says("weight of 0");
}

#[test]
fn unusable_input_is_refused_by_name() {
    let failed = "# incomplete: perf2folded failed\n";
    fold("", "").exits(2).prints(failed).says("none scheduler").says("block:block_rq_issue");
    fold("", "app;main 3\n").exits(2).prints(failed).says("folded stacks");
    fold("", "PERFILE2\0\0").exits(2).says("perf script -i");
    fold("tests/data/traces/format-variants/ftrace-default.txt", "").exits(2).says("iohist");
    let mut rng = Rng::new(1);
    fold("", Vec::from_iter((0..200_000).map(|_| rng.below(256) as u8))).exits(2).prints(failed);
}

#[test]
fn damage_is_reported_and_marked() {
    let good = sample("app", &["main (/bin/app)"]);
    let torn_header = format!("{good}pp 12 [0\n\t10 f (/bin/app)\n\n{good}");
    fold("", torn_header)
        .prints_marked("app;main 2\n")
        .says("stdin:4:")
        .says("stdin:5: this frame is in no sample");
    fold("", good.clone() + &sample("app", &["wor", "main (/bin/app)"])).prints_marked("app;main 2\n");
    fold("", format!("{good}# incomplete: upstream broke\n")).prints_marked("app;main 1\n");
    fold("", format!("{good}{}\n{good}", "x".repeat(3 << 20))).prints_marked("app;main 2\n").says("1 MiB");

    let deep = |depth| sample("app", &vec!["f (/bin/app)"; depth]);
    fold("", deep(4096)).ok().prints(&format!("app{} 1\n", ";f".repeat(4096)));
    fold("", deep(100_000) + &good).prints_marked("app;main 1\n").says("4,096 frames");

    let huge = format!("app 12 1.0: {} cycles: \n{MAIN}\n", u64::MAX).repeat(2);
    fold("", huge).prints_marked(&format!("app;main {}\n", i64::MAX));
}

#[test]
fn a_cut_within_a_line_is_never_silent() {
    let input = sample("app", &["f(int)+0x4 (/bin/app)", "[unknown] ([unknown])"]).repeat(2);
    for cut in 1..input.len() {
        let ran = fold("-q", &input[..cut]);
        let at_line_end = input[..cut].trim_end_matches([' ', '\t']).ends_with('\n');
        assert!(at_line_end || ran.text().contains("# incomplete: "), "{ran:#?}");
        assert!(!ran.stderr.contains("internal error") && total(ran.text()) <= 2, "{ran:#?}");
    }
}

#[test]
fn failed_writes() {
    let input = String::from_iter(
        (0..50_000).map(|index| sample("app", &[&format!("function_number_{index:020} (/x)")])),
    );
    fold("> /dev/full", &input).exits(2).says("No space left");
    fold("| head -c 4", &input).ok().prints("app;");
}
