//! Which scans the archive keeps.

use std::collections::BTreeSet;

use super::in_setting;

const DAYS_IN_MONTH: [u32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/// The days of a year that is no leap year.
fn days_of(year: u32) -> impl Iterator<Item = String> {
    let days_of_month =
        move |(month, count)| (1..=count).map(move |day| format!("{year}-{month:02}-{day:02}"));
    (1..).zip(DAYS_IN_MONTH).flat_map(days_of_month)
}

/// What `scans` must print after these good nights, worked out from all of them and not from what was kept.
fn expected_names(good_nights: &[String], days: usize, months: usize) -> String {
    let firsts = good_nights.chunk_by(|a, b| a[..7] == b[..7]).map(|month| &month[0]);
    let kept = BTreeSet::from_iter(good_nights.iter().rev().take(days).chain(firsts.rev().take(months)));
    String::from_iter(kept.iter().map(|day| format!("{day}.dirs.zst "))) + "dirflame.prom latest.dirs.zst\n"
}

#[test]
fn a_year_of_good_and_bad_nights() {
    let (mut script, mut expected, mut good_nights) = (String::new(), String::new(), Vec::new());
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
        script +=
            &format!("{run} --days 5 --months 6 2>> log; echo $?; scans; readlink archive/latest.dirs.zst\n");
        if status == 0 {
            good_nights.push(day);
        }
        let latest = good_nights.last().unwrap();
        expected += &format!("{status}\n{}{latest}.dirs.zst\n", expected_names(&good_nights, 5, 6));
    }
    // Each good night added a file, so the count tells which night's scan has a name.
    let first_of_november = good_nights.iter().position(|day| day == "2026-11-02").unwrap();
    expected += &format!("{}\n{}\n", first_of_november + 2, good_nights.len() + 1);
    in_setting(&format!("{script} files 2026-11-02; files")).ok().prints(&expected);
}

#[test]
fn by_default_it_keeps_14_days_and_24_months() {
    let nights = Vec::from_iter((2025..=2027).flat_map(days_of));
    let (tonight, earlier) = nights.split_last().unwrap();
    in_setting(&format!(
        "mkdir archive; touch archive/{{{}}}.dirs.zst; night {tonight}; scans",
        earlier.join(",")
    ))
    .ok()
    .prints(&expected_names(&nights, 14, 24));
}

#[test]
fn a_strangers_files_stay() {
    in_setting(
        r"mkdir -p archive/2020-01-02.dirs.zst; cd archive; echo notes > ../notes; ln -s ../notes 2020-01-03.dirs.zst
        touch 2020-01-02.dirs.zst/n 2020-01-04.dirs{,.gz,.zst.bak,.zst$'\n'} {keep-,.}2020-01-05.dirs.zst 2020-01-06{.list,-old.dirs}.zst
        touch 2020-{1-7,13-01,02-30,04-31,01-00}.dirs.zst ./-rf '*.dirs.zst' draft.dirs.zst; cd ..
        find archive notes | sort > before; touch archive/2020-{01-01,02-29}.dirs.zst
        night 2026-03-01 --days 1 --months 0; find archive notes | sort | comm -3 before - | grep -v /.dirflame-nightly",
    )
    .ok()
    .prints("→archive/2026-03-01.dirs.zst\n→archive/dirflame.prom\n→archive/latest.dirs.zst\n");
}

#[test]
fn a_strangers_file_in_the_place_of_the_link_is_not_replaced() {
    in_setting("mkdir archive; echo mine > archive/latest.dirs.zst; night 2026-03-01; echo $?; cat archive/latest.dirs.zst")
        .prints("2\nmine\n")
        .says("is not a link");
}

#[test]
fn a_wrong_clock_does_not_empty_the_archive() {
    in_setting("for day in 2026-03-0{1,2,3} 2099-01-01 2001-01-01 2026-03-04; do night $day --days 3 --months 0; done; scans")
        .ok()
        .prints("2026-03-02.dirs.zst 2026-03-03.dirs.zst 2026-03-04.dirs.zst 2099-01-01.dirs.zst dirflame.prom latest.dirs.zst\n");
}
