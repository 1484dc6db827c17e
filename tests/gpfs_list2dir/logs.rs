//! What mmapplypolicy's log says about a list: severity tags, skipped files, counts and advice.

use crate::common::{Ran, sh};
use crate::gpfs_list2files::held_report;
use dirflame::cli::Args;
use dirflame::gpfs::transcript::{LogOptions, check_log};
use dirflame::io::Input;

const RECORD: &str = "1 1 0  5 -rw-r--r-- 8 -- /g/n\n";
const SUMS: &str = "8→1→5→/g/\n";

/// The log of a scan whose one LIST rule chose this many files.
fn log(chosen: u64, rest: &str) -> String {
    format!("[I] Loaded policy rules.\n     0  9  9  {chosen}  9  0  RULE 'r' LIST 'x' SHOW(.)\n{rest}")
}

/// Reads `log` as a file of its own, and then a list of one record.
fn with_list(options: &str, log: &str) -> Ran {
    sh(&format!("cat > $TMP/log; gpfs-list2dir {options} $TMP/log <(printf '{RECORD}')"), log)
}

/// Checks `log` against a count of records, as `dirflame-scan` does, and gives the outcome as a filter would show it.
fn against_count(options: &str, count: u64, log: &str) -> Ran {
    let (report, mut chosen, file) =
        (held_report(), LogOptions::default(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, log).unwrap();
    let mut args = Args::new(options.split_whitespace().map(Into::into), &report);
    args.read_flags(|flag, args| chosen.take_flag(flag, args).map(drop)).unwrap();
    check_log(Input::open(vec![file.path().into()], &report).unwrap(), count, chosen, &report).unwrap();
    let mark = report.incomplete_reason().map(|reason| format!("# incomplete: {reason}\n"));
    let (code, stderr) = (Some(mark.is_some().into()), report.take_held().join("\n"));
    Ran { command: format!("{options} {count}"), code, stdout: mark.unwrap_or_default().into(), stderr }
}

/// Gives `log` to each of the three ways to check one: in the stream, beside a list, and against a count.
fn each_way(options: &str, log: &str) -> [Ran; 3] {
    [
        sh(&format!("gpfs-list2dir {options}"), log.to_owned() + RECORD),
        with_list(options, log),
        against_count(options, 1, log),
    ]
}

#[test]
fn an_error_counts_wherever_its_tag_stands() {
    for error in [
        "[A] lost",
        "[X:3] lost",
        "<2> [E] lost",
        "mmapplypolicy: [E] lost",
        "/usr/lpp/mmfs/bin/tsapolicy: [E] lost",
        "GPFS: 6027-886 [E:13] lost",
        "6027-886 [E] lost",
        "Fri Dec 25 02:00:00 2026 node 3 [E] lost",
        "[I] a\r[E] lost\r[I] b",
        "[I] a\r   \r<3> [E] lost",
        "[I] a\rplain text\r[E] lost\r[I] b",
        "plain text\r[E] lost",
    ] {
        for ran in each_way("", &log(1, &format!("{error}\n"))) {
            assert!(ran.text().ends_with("# incomplete: mmapplypolicy reported an error\n"), "{ran:#?}");
            ran.exits(1).says("] lost");
        }
    }
}

#[test]
fn only_the_first_tag_of_a_message_counts_and_none_in_a_files_name() {
    for line in [
        "[I] Loaded policy rules from /g/[E]/policy.",
        "[N] hello",
        "mmimgbackup: [D:7] hello",
        "text with [e], [EX] and [E:x]",
        "/g/x: [E] y\tRULE 'r' LIST 'x' WEIGHT(inf)",
        "/g/7 'skipped' [E]\tRULE 'r' LIST 'x' WEIGHT(inf)",
    ] {
        for ran in each_way("", &log(1, &format!("{line}\n"))) {
            ran.ok();
        }
    }
    sh("gpfs-list2dir", log(1, &RECORD.replace("/n", "/[E] x/n"))).ok().prints("8→1→5→/g/[E] x/\n");
    against_count("", 1, &log(1, "WEIGHT(0) LIST 'x' /g/[E] SHOW()\n")).ok();
}

#[test]
fn a_log_may_start_with_any_tag() {
    for first in ["[N] hello", "[D] hello", "mmapplypolicy: [I] hello"] {
        sh("gpfs-list2dir", format!("{first}\nplain text\n{RECORD}")).ok().prints(SUMS);
    }
}

#[test]
fn a_torn_record_with_a_tag_in_its_path_is_no_message() {
    for torn in ["2 1 0  5 -rw /g/[I] x", "port [I] final/n"] {
        sh("gpfs-list2dir", format!("{RECORD}{torn}\n")).prints_marked(SUMS).says("stdin:2");
    }
}

#[test]
fn a_record_may_follow_thousands_of_progress_messages() {
    sh("gpfs-list2dir", log(1, &("[I] 5% done.\r".repeat(50_000) + RECORD))).ok().prints(SUMS);
}

#[test]
fn skipped_files_of_all_phases_count_against_the_allowance() {
    let log = log(
        1,
        "[I] Directories scan: 2 'skipped' files and/or errors.\n\t3 'skipped' files and/or errors.\n",
    );
    for options in ["", "--allow-skipped 4"] {
        for ran in each_way(options, &log) {
            ran.exits(1).says("counts 5 'skipped'").says("--allow-skipped N");
        }
    }
    for ran in each_way("-q --allow-skipped 5", &log) {
        assert!(!ran.text().contains("incomplete"), "{ran:#?}");
        ran.exits(0).says("warning").says("counts 5 'skipped'");
    }
    sh("gpfs-list2dir --allow-skipped few", RECORD).refuses("whole number");
}

#[test]
fn two_lists_are_added_up_when_they_are_declared_disjoint() {
    let two_lists =
        |chosen| log(1, &format!("     1  9  9  {chosen}  9  0  RULE 's' LIST 'y'\n{RECORD}{RECORD}"));
    sh("gpfs-list2dir | dirsum", two_lists(1)).prints_marked("16→2→10→/g/\n").says("--disjoint-lists");
    sh("gpfs-list2dir --disjoint-lists | dirsum", two_lists(1)).ok().prints("16→2→10→/g/\n");
    sh("gpfs-list2dir --disjoint-lists", two_lists(2)).exits(1).says("chose 3 files, but 2 records");
}

#[test]
fn the_log_of_an_unfinished_scan_makes_its_list_incomplete() {
    with_list("", "[I] Loaded policy rules.\n").prints_marked(SUMS).says("left from an earlier scan");
    with_list("", "").exits(0).prints(SUMS).says("no summary");
    with_list("", &log(1, "")).ok().prints(SUMS);
    with_list("", &log(2, "")).prints_marked(SUMS).says("chose 2 files, but 1 records");
}

#[test]
fn a_count_passes_only_if_the_log_confirms_it() {
    let check = |count: u64, log: &str| against_count("", count, log);
    check(33, &log(33, "")).ok().prints("");
    check(23, &log(33, "")).exits(1).prints("# incomplete: fewer records arrived than mmapplypolicy chose\n");
    check(34, &log(33, "")).exits(1).prints("# incomplete: more records arrived than mmapplypolicy chose\n");
    for without_summary in ["", "[I] Loaded policy rules.\n", "command not found\n"] {
        check(23, without_summary).exits(1).prints("# incomplete: the count of records cannot be checked\n");
    }
}

#[test]
fn the_advice_for_a_log_without_records_fits_the_cause() {
    let with_exec = "[I] Loaded policy rules.\nRULE EXTERNAL LIST 'x' EXEC '/opt/print'\n";
    for (log, advice, suggests_another_route) in [
        (format!("{with_exec}[E] /opt/print failed its TEST.\n"), "called with TEST", false),
        ("[E] The file system is not mounted.\n".into(), "the scan failed", false),
        ("[I] Loaded policy rules.\n".into(), "cut short", false),
        (log(3, ""), "PREFIX.list.NAME", true),
    ] {
        let ran = sh("gpfs-list2dir", log).exits(2).says(advice);
        assert_eq!(ran.stderr.contains("-I yes"), suggests_another_route, "{ran:#?}");
    }
}
