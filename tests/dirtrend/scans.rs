//! How dirtrend tells scans apart, dates them, and leaves out those that it cannot trust.

use super::series::{block, json_of, series};
use crate::common::{Ran, need, sh};
use serde_json::json;

/// Prints the times and the totals. `scan KB` prints a scan of format 1, and the input is in the file `in`.
fn totals(setup: &str, arguments: &str, input: &str) -> Ran {
    let script = format!(
        r"cd $TMP; cat > in; scan() {{ printf '%s\t1\t1\t/g/\n' $1; }}; {setup}
          dirtrend --format csv {arguments} | sed -En '/^(path|.total)/p' | cut -d, -f4- | sed s/T00:00:00Z//g"
    );
    sh(&script, input)
}

fn day(day: u16, kb: i64) -> String {
    block(day, &[(kb, "/g/")])
}

#[test]
fn the_time_is_the_scan_lines_then_the_names_then_the_mtime() {
    let setup =
        "mv in 2020-02-02.dirs; scan 1 > fs0-2026-01-03.dirs; scan 3 > plain; touch -d 2026-01-09Z plain";
    totals(setup, "plain *.dirs", &day(5, 2))
        .exits(0)
        .prints("2026-01-03,2026-01-05,2026-01-09\n1,2,3\n")
        .says("plain has no scan line and no date in its name, so its mtime serves");
    totals("", "in <(scan 1)", &day(5, 2)).exits(2).says("nothing tells when");
}

#[test]
fn compressed_scans_keep_their_dates() {
    if need("gzip").is_some() {
        let setup = "scan 1 | gzip > 20260101.gz; scan 2 | gzip > last.gz; touch -d 2026-01-02Z last.gz";
        totals(setup, "-q *.gz", "").ok().prints("2026-01-01,2026-01-02\n1,2\n");
    }
}

#[test]
fn on_stdin_the_blocks_of_one_time_are_one_scan() {
    let empty_shard = block(2, &[] as &[(i64, &str)]);
    let shards = [empty_shard, day(2, 10), day(1, 1), day(2, 20), day(1, 2)].concat();
    assert_eq!(json_of("", &shards)["total"]["values"], json!([3, 30]));
}

#[test]
fn a_file_is_one_scan_whatever_its_blocks() {
    totals("scan 9 > 2026-01-09", "in 2026-01-09", &series([1, 2]))
        .exits(0)
        .prints("2026-01-01,2026-01-09\n3,9\n")
        .says("in has several blocks");
    totals("", "in", &series([1, 2])).exits(2).says("must come on stdin");
}

#[test]
fn an_incomplete_scan_is_left_out_whatever_its_fault() {
    let second = block(2, &[(50, "/elsewhere/"), (50, "/g/")]);
    for spoilt in [
        second.replace("# dirs 2 end", "# incomplete: it failed\n# dirs 2 end"),
        second.clone() + "# incomplete: it failed\n",
        second.replace("# dirs 2 end\n", ""),
        second.replace("/g/\n# dirs 2 end\n", "/g"),
        second.replace("50\t", "x\t"),
        second.clone() + &second.replace("# dirs 2 end\n", ""),
        "# dirs 2 begin\n".into(),
    ] {
        let stream = [day(1, 1), spoilt.clone(), day(3, 3)].concat();
        totals("", "< in", &stream).exits(1).prints("2026-01-01,2026-01-03\n1,3\n").says("is left out");
        totals("scan 1 > 2026-01-01; scan 3 > 2026-01-03", "2026-01-01 in 2026-01-03", &spoilt)
            .exits(1)
            .prints("2026-01-01,2026-01-03\n1,3\n")
            .says("is left out");
    }
}

#[test]
fn each_of_two_scans_with_the_same_fault_is_left_out() {
    let setup = "for n in 1 2 3 4; do scan $n > 2026-01-0$n; done; echo '# incomplete: x' | tee -a *-02 >> 2026-01-03";
    totals(setup, "2026*", "").exits(1).prints("2026-01-01,2026-01-04\n1,4\n");
}

#[test]
fn an_empty_file_is_no_clean_up() {
    let setup = "scan 1 > 2026-01-01; : > 2026-01-02; scan 3 > 2026-01-03";
    totals(setup, "2026*", "")
        .exits(1)
        .prints("2026-01-01,2026-01-03\n1,3\n")
        .says("2026-01-02: the file is empty");
}

#[test]
fn every_format_shows_that_a_scan_was_left_out() {
    let scans = series([1, 2, 3]) + "# incomplete: it failed\n";
    for (format, text) in [
        ("table", "and 1 left out as incomplete"),
        ("table", "\n# incomplete: it failed\n"),
        ("csv", "\n# incomplete: it failed,,,,\n"),
        ("json", r#""complete":false,"incomplete":"it failed""#),
        ("svg", "Incomplete: it failed"),
    ] {
        let ran = sh(&format!("dirtrend --format {format}"), &scans).exits(1);
        assert!(ran.text().contains(text), "{ran:#?}");
    }
}

#[test]
fn fewer_than_two_whole_scans_are_refused() {
    for input in [String::new(), day(1, 1), day(1, 1).repeat(2), series([1, 2]) + "# incomplete\n"] {
        sh("dirtrend", input).exits(2).prints("").says("needs two whole scans");
    }
}

#[test]
fn two_files_of_one_time_count_once_if_they_agree_and_are_refused_if_not() {
    let setup = "scan 1 > 2025-12-31; ln -s in latest; sed s/^2/3/ in > rival";
    totals(setup, "2025* in latest", &day(1, 2))
        .exits(0)
        .prints("2025-12-31,2026-01-01\n1,2\n")
        .says("as one scan");
    totals(setup, "2025* in rival", &day(1, 2)).exits(2).says("in and rival differ");
}

#[test]
fn unlike_scans_are_warned_of_once_and_a_diff_is_refused() {
    let with_word = |word: &str| series([1, 2, 3]).replacen("# scan:", &format!("# scan: {word}"), 2);
    let ran = sh("dirtrend", with_word("select=x")).exits(0).says("the scans differ in selection");
    assert_eq!(ran.stderr.lines().count(), 1, "{ran:#?}");
    sh("dirtrend", with_word("before=")).exits(2).says("is a diff");
}

#[test]
fn memory_does_not_follow_the_size_of_a_scan() {
    if need("time").is_none() {
        return;
    }
    let peak_kb = |directories: u32| -> u32 {
        let script = format!(
            r#"for day in 1 2; do
                   printf '# dirs 2 begin\n# scan: time=2026-01-0%sT00:00:00Z\n' $day
                   awk 'BEGIN {{ for (n = 0; n < {directories}; n++) print "1\t1\t1\t/g/" n % 3 "/" n "/" }}'
                   echo '# dirs 2 end'
               done | command time -f %M dirtrend 2>&1 > /dev/null"#
        );
        sh(&script, "").ok().text().trim().parse().unwrap()
    };
    // Holding each directory would take over 15 MB more.
    let (small, large) = (peak_kb(50_000), peak_kb(300_000));
    assert!(large < small + 5000, "{small} KB, then {large} KB");
}

#[test]
fn a_scan_that_is_cut_at_any_byte_never_passes_and_spoils_no_other() {
    let second = block(2, &[(50, "/g/a/b/"), (50, "/g/c/")]);
    for length in "# dirs 2 begin\n".len()..second.len() {
        let stream = [&day(1, 1), &second[..length], &day(3, 3)].concat();
        totals("", "< in", &stream).exits(1).prints("2026-01-01,2026-01-03\n1,3\n");
    }
}

#[test]
fn hours_in_names_tell_scans_apart_and_numbers_of_parts_do_not() {
    totals("scan 1 > s_20260115-020000.dirs; scan 2 > s_20260115-140000.dirs", "*.dirs", "")
        .ok()
        .prints("2026-01-15T02:00:00Z,2026-01-15T14:00:00Z\n1,2\n");
    for [first, second] in [["01", "02"], ["0001", "0002"]] {
        let setup = format!("scan 1 > 2026-01-15_{first}.dirs; scan 2 > 2026-01-15_{second}.dirs");
        totals(&setup, "*.dirs", "").exits(2).says("parts of one scan");
    }
}

#[test]
fn a_cut_compressed_scan_is_left_out_wherever_it_stands() {
    if need("gzip").is_some() {
        let setup = "gzip < in | head -c 20 > cut; scan 2 > 2026-01-02; scan 3 > 2026-01-03";
        for files in ["cut 2026*", "2026* cut"] {
            totals(setup, files, &day(1, 1))
                .exits(1)
                .prints("2026-01-02,2026-01-03\n2,3\n")
                .says("is left out");
        }
    }
}

#[test]
fn a_scan_that_comes_twice_on_stdin_counts_once() {
    let shards = [day(2, 10), day(2, 10), day(2, 5)].concat();
    totals("", "< in", &(day(1, 1) + &shards)).ok().prints("2026-01-01,2026-01-02\n1,25\n");
    for (scan, total) in [(day(2, 10), 10), (shards, 25)] {
        totals("", "< in", &[scan.as_str(), &day(1, 1), &scan].concat())
            .exits(0)
            .prints(&format!("2026-01-01,2026-01-02\n1,{total}\n"))
            .says("comes 2 times, and counts once");
    }
}

#[test]
fn a_directory_takes_memory_only_for_the_scans_that_have_it() {
    if need("time").is_some() {
        let jobs =
            |day: u16| block(day, &Vec::from_iter((0..100).map(|job| (1, format!("/g/{day}-{job}/")))));
        let ran = sh("command time -f %M dirtrend 2>&1 > /dev/null", String::from_iter((1..=365).map(jobs)));
        // A number for each directory and scan would take 210 MB.
        assert!(ran.ok().text().trim().parse::<u32>().unwrap() < 50_000);
    }
}
