//! Format 2, rule by rule: the fifth column, the begin, end and scan lines, and the options that read tags.

use std::process::Command;

use crate::common::tools::{DIRS, TOOLS};
use crate::common::{Ran, sh};

const SAVED: &str = include_str!("../data/format-2.dirs");

fn framed(scan_words: &str, lines: &str) -> String {
    let scan_line = if scan_words.is_empty() { String::new() } else { format!("# scan: {scan_words}\n") };
    format!("# dirs 2 begin\n{scan_line}{lines}# dirs 2 end\n").replace('→', "\t")
}

/// Without a shell, since some tests run it thousands of times.
fn dirsum(input: &[u8]) -> Ran {
    crate::common::run(Command::new(crate::common::bin_dir().join("dirsum")), input)
}

#[test]
fn a_file_saved_in_format_2_opens_whole() {
    sh("dirsum", SAVED).ok().prints(SAVED);
    sh("LC_ALL=C sort -r | dirsum", SAVED).ok().prints(SAVED);
    sh("dirsum -d 0 --tag none", SAVED).ok().prints("9439284→10→15034518136→/\n");
    sh(r"sed 's/$/\r/' | dirsum", SAVED).ok().prints(SAVED);
}

#[test]
fn tags_are_brought_to_one_spelling_or_the_line_is_damaged() {
    let input = "1\t1\t1\t/a\tz_z=\\x41\\x2F\\ é= a=\n2\t1\t1\t/a/\ta= z_z=A\\x2f\\x5c\n4\t1\t1\t/a/\n"
        .replace(" é=", "");
    sh("dirsum", input).ok().prints(&framed("", "4→1→1→/a/\n3→2→2→/a/→a= z_z=A\\x2f\\x5c\n"));
    for column in
        ["a", "=1", "A=1", "a1=1", "a=1  b=2", " a=1", "a=1 ", "a=1 a=2", "a=x/y", "a=1\tb=2", "a=\x01"]
    {
        let ran = sh("dirsum --tag none", format!("1\t1\t1\t/a/\ta=1\n1\t1\t1\t/b/\t{column}\n"));
        ran.prints_marked("1→1→1→/a/\n").says("stdin:2: ");
    }
    // There are more lists of names here than the reader remembers.
    let many: String = (b'a'..=b'z').map(|name| format!("1\t1\t1\t/a/\t{}=1 zz=1\n", name as char)).collect();
    sh("dirsum --by zz --tag none", many.repeat(2)).ok().prints("52→52→52→1:/a/\n");
}

#[test]
fn a_file_cut_at_any_byte_after_its_begin_line_is_never_complete() {
    let whole = framed("time=2026-12-25T02:00:00Z", "16→1→120→/g/å b/→ext=nc user=70001\n8→1→9→/g/c/\n");
    for cut in "# dirs 2 begin".len()..whole.len() {
        for after in ["", &whole, "5\t1\t5\t/plain/\n"] {
            let ran = dirsum(&[&whole.as_bytes()[..cut], after.as_bytes()].concat());
            // Text joined to the begin line itself hides it, unless that text is another begin line.
            if cut > "# dirs 2 begin".len() || after.is_empty() {
                assert!(
                    ran.code == Some(1) && ran.text().contains("\n# incomplete: "),
                    "cut at {cut}: {ran:#?}"
                );
            }
        }
    }
    sh("tail -n +2 | dirsum", &whole).exits(1).says("a begin line is missing");
    // Each file is judged alone.
    sh("split -l 2 - $TMP/part; dirsum $TMP/part*", &whole).exits(1);
    sh("split -l 2 - $TMP/part; cat $TMP/part* | dirsum -d 0 --tag none", &whole).ok().prints("24→2→129→/\n");
}

#[test]
fn every_tool_notices_a_cut_and_refuses_a_later_format() {
    for tool in TOOLS.iter().filter(|tool| tool.sample == DIRS) {
        sh(tool.command, format!("# dirs 2 begin\n{DIRS}")).exits(1).says("cut short");
        sh(tool.command, format!("# dirs 3 begin\n{DIRS}# dirs 3 end\n")).exits(2).says("a later dirflame");
    }
}

#[test]
fn a_tool_that_is_killed_leaves_a_file_that_shows_it() {
    let script = "
        mkfifo $TMP/in; dirsum $TMP/in > $TMP/out &
        exec 3> $TMP/in; echo '# dirs 2 begin' >&3
        for _ in {1..600}; do [[ -s $TMP/out ]] || sleep 0.1; done
        kill -9 $!; wait 2> /dev/null; dirsum --tag none $TMP/out";
    sh(script, "").prints_marked("").says("an end line is missing");
}

#[test]
fn a_mark_joined_to_a_cut_line_is_still_a_mark() {
    for stump in ["7\t1\t7\t/a/bb", "7\t1\t7\t/a/", "7\t1", "7\t1\t7\t/a/\tuser=", "# a comm"] {
        let ran = sh("dirsum", format!("{stump}# incomplete: dirsum failed\n")).exits(1);
        assert!(ran.text().starts_with("# incomplete: ") && ran.text().contains("dirsum failed"), "{ran:#?}");
    }
    let name = "7\t1\t7\t/a/# incomplete: a name/\n";
    sh("dirsum", name).ok().prints(name);
    let escaped_name = framed("", "7→1→7→/a/# incomplete: a\\x5cb/# dirs 2 begin/→type=f\n");
    sh("dirsum", &escaped_name).ok().prints(&escaped_name);
}

#[test]
fn a_row_of_totals_gets_a_warning() {
    sh("dirsum", "16\t1\t120\t/b/\n16\t1\t120\tTotal\n")
        .exits(0)
        .says("stdin:2: \"Total\" counts as a directory");
    sh("dirsum", "1\t1\t1\tb\n").ok().prints("1→1→1→./b/\n");
    sh("dirtop", "8\t/usr/a\n12\t/usr\n").exits(2).says("gpfs-list2dir --du");
}

#[test]
fn scan_lines_merge_and_record_what_was_done() {
    let line = "8→1→8→/g/a/→used=2020-01 user=7\n";
    let (early, late) =
        (framed("time=2026-01-01T00:00:00Z", line), framed("time=2026-02-01T00:00:00Z", line));
    let scan_lines =
        |options: &str, input: &str| sh(&format!("dirsum -q {options} | grep '^# scan'"), input).ok();
    sh("dirsum | grep '^# scan'", late.clone() + &early)
        .exits(0)
        .says("are added up")
        .prints("# scan: time=2026-01-01T00:00:00Z\n");
    scan_lines("", &(late + &framed("site=x", line)))
        .prints("# scan: time=2026-02-01T00:00:00Z\n# scan: site=x\n");
    scan_lines("--where user=7 --under /g --older 365d --by user --tag used -d 1 --min 1K | dirsum --by used", &early).prints(
        "# scan: by=used,user pruned=--depth\\x201\\x20--min\\x201K \
         select=--older\\x201y\\x20--under\\x20\\x2fg\\x2f\\x20--where\\x20user=7 time=2026-01-01T00:00:00Z\n",
    );
    scan_lines("--older 1y --now 2030-01-01", &early).prints(
        "# scan: select=--older\\x201y\\x20--now\\x202030-01-01T00:00:00Z time=2026-01-01T00:00:00Z\n",
    );
    scan_lines("--where user=7", &line.replace('→', "\t")).prints("# scan: select=--where\\x20user=7\n");
    sh("dirsum --under /g -d 1", "8\t1\t8\t/g/a/\n# scan: of last week\n").ok().prints("8→1→8→/g/\n");
    sh("dirsum", framed("time=2026", line)).exits(1).says("the scan's time");
}

#[test]
fn ages_count_from_the_earliest_scan_time_wherever_its_line_is() {
    let lines = "1→1→1→/a/→used=2019-11\n2→1→1→/b/→used=2019-12\n4→1→1→/c/→used=\n";
    let (early, late) =
        (framed("time=2020-12-25T00:00:00Z", lines), framed("time=2024-01-01T00:00:00Z", lines));
    let both = late.clone() + &early;
    sh("dirsum --older 1y --tag none", &both).exits(0).prints("2→2→2→/a/\n").says("months before 2019-12");
    sh("tac | dirsum -q --newer 1y --tag none", &early).ok().prints("2→1→1→/b/\n4→1→1→/c/\n");
    sh("dirsum -q --older 1y --now 2030-01-01 -d 0 --tag none", &early).ok().prints("3→2→2→/\n");
    sh("dirsum --by age --tag none", &early)
        .ok()
        .prints("2→1→1→2-under-1y:/b/\n1→1→1→3-under-3y:/a/\n4→1→1→:/c/\n");
    sh("grep -v scan: | dirsum --older 1y", &early).exits(0).says("from the clock");
    sh("sed s/2019-12/soon/ | dirsum --older 1y --tag none", &early)
        .prints_marked("1→1→1→/a/\n")
        .says("stdin:4: used must");
    // After so many lines it is too late, and the message has the cure.
    let many = framed(
        "time=2024-01-01T00:00:00Z",
        &format!("1→1→1→/{}/→used=2019-12\n", "a".repeat(900)).repeat(10_000),
    );
    sh("dirsum --older 1y --tag none", many.clone() + &early).refuses("add --now 2020-12-25T00:00:00Z");
    sh("dirsum -q --older 1y --tag none -d 0", many + &late).ok().prints("10003→10002→10002→/\n");
}

#[test]
fn a_time_that_would_be_misread_is_refused() {
    for now in ["20260115", "2026011512", "202601151200", "1768478400000", "15.01", "739629"] {
        sh(&format!("dirsum --now {now}"), "").refuses("--now takes a date");
    }
    for now in ["1768478400", "@2026011512", "@0", "'2026-01-15 12:00'"] {
        sh(&format!("dirsum --now {now}"), "").ok();
    }
}

#[test]
fn a_tag_that_is_missing_is_never_taken_for_no_data() {
    let (tagged, plain) = ("1\t1\t1\t/a/\text=nc user=7\n", "2\t1\t1\t/b/\n");
    for option in ["--by pool", "--where pool!=x", "--tag pool", "--older 1y", "--by age"] {
        let ran = sh(&format!("dirsum {option}"), tagged).exits(2).says("the scan has only ext, user");
        ran.prints("# dirs 2 begin\n# incomplete: dirsum failed\n");
        sh(&format!("dirsum {option}"), plain).refuses("gpfs-list2dir --tag");
        sh(&format!("dirsum -q {option}"), "").ok().prints("");
    }
    let mixed = sh("dirsum --by user --tag none", format!("{tagged}{plain}"));
    mixed.exits(0).prints("1→1→1→7:/a/\n2→1→1→:/b/\n").says("1 of 2 lines have no tag user");
    sh("dirsum --where file= --tag none", tagged).ok().prints("1→1→1→/a/\n");
    sh("dirsum --where user!=8 --tag none", tagged).exits(0).says("no line has the user \"8\"");
    for extension in ["NC", ".nc"] {
        sh(&format!("dirsum --where ext!={extension}"), tagged)
            .refuses("in lower case and without its first dot");
    }
    sh("dirsum --tag none,user", tagged).refuses("cannot go with");
    sh("dirtop --tag user", tagged).exits(2).says("unknown option");
}

#[test]
fn pruning_judges_a_directory_by_its_total() {
    // In /a/b/ only the owner changed, so nothing there is large.
    let diff = "9000\t1\t1\t/a/b/\tuser=1\n-9000\t-1\t-1\t/a/b/\tuser=2\n2000\t1\t1\t/a/\tfile=x user=1\n";
    let kept = "2000→1→1→/a/→file=x user=1\n9000→1→1→/a/→user=1\n-9000→-1→-1→/a/→user=2\n";
    sh("dirsum --min 1M", diff).ok().prints(&framed("pruned=--min\\x201M", kept));
    sh("dirsum -r", diff).ok().prints("2000→/\n2000→/a/\n0→/a/b/\n");
}
