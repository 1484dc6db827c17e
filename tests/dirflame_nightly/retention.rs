//! Which scans the archive keeps.

use std::collections::BTreeSet;

use super::{SETTING, in_setting};
use crate::common::sh;

const DAYS_IN_MONTH: [u32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/// The days of a year that is no leap year.
fn days_of(year: u32) -> impl Iterator<Item = String> {
    let days_of_month =
        move |(month, count)| (1..=count).map(move |day| format!("{year}-{month:02}-{day:02}"));
    (1..).zip(DAYS_IN_MONTH).flat_map(days_of_month)
}

/// What `scans` must print after these good nights, worked out from all of them and not from what was kept.
fn expected_names(good_nights: &[String], days: usize, months: usize, file_days: usize) -> String {
    let firsts = good_nights.chunk_by(|a, b| a[..7] == b[..7]).map(|month| &month[0]);
    let scans = good_nights.iter().rev().take(days).chain(firsts.rev().take(months));
    let lists = good_nights.iter().rev().take(file_days).map(|day| format!("{day}.parquet "));
    let kept = BTreeSet::from_iter(scans.map(|day| format!("{day}.dirs.zst ")).chain(lists));
    String::from_iter(kept) + "dirflame.prom latest.dirs.zst latest.parquet\n"
}

#[test]
fn a_year_of_good_and_bad_nights() {
    let (mut script, mut expected, mut good_nights) = (String::new(), String::new(), Vec::new());
    // As root, one user has a file for the first half of the year, and another from then on.
    let publishes = rustix::process::geteuid().is_root();
    let mut last_parts = String::new();
    for (number, day) in days_of(2026).enumerate() {
        // The machine is off for longer than the daily scans reach back, and for a whole month.
        if ("2026-06-25".."2026-08-03").contains(&day.as_str()) {
            continue;
        }
        let (run, status) = match &day[5..] {
            "03-01" | "10-31" | "11-01" => (format!("STAND_IN_SKIPPED=1 night {day} --work work"), 1),
            _ if number % 23 == 22 || day.starts_with("2026-04-0") => (format!("night {day} --work gone"), 2),
            _ => (format!("touch tree/{day}; night {day}"), 0),
        };
        let owner = if number < 180 { 40001 } else { 40002 };
        if publishes {
            script += &format!("chown {owner} tree/a; {run} --publish pub");
        } else {
            script += &run;
        }
        script += " --days 5 --months 6 --file-days 3 2>> log; echo $?; scans; readlink archive/latest.*\n";
        if status == 0 {
            good_nights.push(day);
            last_parts = format!("{owner}.dirs.zst {owner}.parquet root.dirs.zst root.parquet 1\n");
        }
        let (names, latest) = (expected_names(&good_nights, 5, 6, 3), good_nights.last().unwrap());
        expected += &format!("{status}\n{names}{latest}.dirs.zst\n{latest}.parquet\n");
        if publishes {
            script += "echo $(ls pub/user/) $(ls -d pub/.dirflame-nightly/*/ | wc -l)\n";
            expected += &last_parts;
        }
    }
    // Each good night added a file, so the count tells which night's scan has a name.
    let first_of_november = good_nights.iter().position(|day| day == "2026-11-02").unwrap();
    expected += &format!("{}\n{}\n", first_of_november + 2, good_nights.len() + 1);
    // The script is too long for an argument.
    sh("bash -o pipefail", format!("{SETTING}{script} files 2026-11-02; files")).ok().prints(&expected);
}

#[test]
fn by_default_it_keeps_14_days_24_months_and_2_lists() {
    let nights = Vec::from_iter((2025..=2027).flat_map(days_of));
    let (tonight, earlier) = nights.split_last().unwrap();
    in_setting(&format!(
        "mkdir archive; touch archive/{{{}}}.{{dirs.zst,parquet}}; night {tonight}; scans",
        earlier.join(",")
    ))
    .ok()
    .prints(&expected_names(&nights, 14, 24, 2));
}

#[test]
fn a_strangers_files_stay() {
    in_setting(
        r"mkdir -p archive/2020-01-02.dirs.zst; cd archive; echo notes > ../notes; ln -s ../notes 2020-01-03.dirs.zst
        touch 2020-01-02.dirs.zst/n 2020-01-04.dirs{,.gz,.zst.bak,.zst$'\n'} {keep-,.}2020-01-05.dirs.zst 2020-01-06{.list,-old.dirs}.zst {mine,2020-02-30}.parquet
        touch 2020-{1-7,13-01,02-30,04-31,01-00}.dirs.zst ./-rf '*.dirs.zst' draft.dirs.zst; cd ..
        find archive notes | sort > before; touch archive/2020-{01-01,02-29}.dirs.zst
        night 2026-03-01 --days 1 --months 0; find archive notes | sort | comm -3 before - | grep -v /.dirflame-nightly",
    )
    .ok()
    .prints("→archive/2026-03-01.dirs.zst\n→archive/2026-03-01.parquet\n→archive/dirflame.prom\n→archive/latest.dirs.zst\n→archive/latest.parquet\n");
}

#[test]
fn a_strangers_file_in_the_place_of_a_link_is_not_replaced() {
    for link in ["archive/latest.dirs.zst", "archive/latest.parquet"] {
        in_setting(&format!("mkdir archive; echo mine > {link}; night 2026-03-01; echo $?; cat {link}"))
            .prints("2\nmine\n")
            .says("is not a link");
    }
}

#[test]
fn no_file_days_keeps_no_list() {
    in_setting("night 2026-03-01; night 2026-03-02 --file-days 0; scans; files")
        .ok()
        .prints("2026-03-01.dirs.zst 2026-03-02.dirs.zst dirflame.prom latest.dirs.zst\n1\n");
}

#[test]
fn a_wrong_clock_neither_empties_the_archive_nor_hides_the_latest_scan() {
    in_setting(
        "nights() { for day; do night $day --days 3 --months 0 --file-days 1; echo -n $?; done; echo; }
        nights 2026-03-0{1,2} 2001-01-01 2026-03-03 2099-01-01 2026-03-04; rm archive/2099*.zst; nights 2026-03-05; scans",
    )
    .prints(
        "002002\n0\n2026-03-02.dirs.zst 2026-03-03.dirs.zst 2026-03-05.dirs.zst 2026-03-05.parquet 2099-01-01.parquet \
         dirflame.prom latest.dirs.zst latest.parquet\n",
    )
    .says("remove or rename archive/2099-01-01.dirs.zst");
}
