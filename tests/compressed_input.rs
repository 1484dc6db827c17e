//! Every tool unpacks gzip, zstd, xz and bzip2, and never takes a failure of that for the end of the data.

use crate::common::tools::{TOOLS, Tool};
use crate::common::{need, sh};

const PROGRAMS: [&str; 4] = ["gzip", "zstd", "xz", "bzip2"];
/// Lines of dirs that take more than one block of every format.
const MANY_LINES: &str = r"seq 150000 | sed 's,.*,1\t1\t1\t/&/,'";

#[test]
fn every_tool_reads_every_format_from_a_file_and_from_a_pipe() {
    for program in PROGRAMS.into_iter().filter(|program| need(program).is_some()) {
        for Tool { command, sample, .. } in TOOLS {
            let plain = sh(command, sample).exits(0);
            sh(&format!("{program} | {command}"), sample).exits(0).prints(plain.text());
            sh(&format!("{program} > $TMP/f; {command} < $TMP/f"), sample).exits(0).prints(plain.text());
        }
        let line = "1\t1\t1\t/a/\n";
        sh(&format!("{program} > $TMP/f; cat $TMP/f $TMP/f | dirsum $TMP/f -"), line)
            .ok()
            .prints("3→3→3→/a/\n");
        sh(&format!("{program} | dirsum"), "").ok().prints("");
        // The first bytes come alone, before the format can be told.
        sh(&format!("{program} > $TMP/f; (head -c 1 $TMP/f; sleep 0.2; tail -c +2 $TMP/f) | dirsum"), line)
            .ok()
            .prints(line);
    }
}

#[test]
fn a_file_that_was_cut_is_incomplete() {
    for program in PROGRAMS.into_iter().filter(|program| need(program).is_some()) {
        let cut = format!("{MANY_LINES} | {program} -1 | head -c -20 > $TMP/f");
        for read in ["dirsum -d 0 $TMP/f", "cat $TMP/f | dirsum -d 0"] {
            let ran = sh(&format!("{cut}; {read}"), "").exits(1).says(&format!("{program} failed"));
            assert!(ran.text().ends_with("\t/\n# incomplete: a read failed\n"), "{ran:#?}");
        }
    }
    sh("dirsum", b"\x1f\x8b nothing").refuses("gzip failed");
}

#[test]
fn what_a_program_ignores_after_its_data_is_not_lost_in_silence() {
    for program in PROGRAMS.into_iter().filter(|program| need(program).is_some()) {
        let ran =
            sh(&format!(r"{{ {program}; printf '1\t1\t1\t/some/more/\n'; }} | dirsum"), "1\t1\t1\t/a/\n");
        let is_whole = ran.code == Some(0) && ran.text().contains("/some/more/");
        assert!(is_whole || (ran.code != Some(0) && ran.text().contains("# incomplete")), "{ran:#?}");
    }
    sh("gzip > $TMP/f; trap '' CHLD; exec dirsum $TMP/f", "1\t1\t1\t/a/\n").ok().prints("1→1→1→/a/\n");
}

#[test]
fn no_program_is_needed() {
    sh("gzip > $TMP/f; tool=$(command -v dirsum); PATH=/nowhere $tool $TMP/f", "1\t1\t1\t/a/\n")
        .ok()
        .prints("1→1→1→/a/\n");
}

#[test]
fn the_longest_window_of_zstd_is_read() {
    if need("zstd").is_some() {
        sh("zstd --long=31 | dirsum", "1\t1\t1\t/a/\n").ok().prints("1→1→1→/a/\n");
    }
}
