//! dirtrend's rows, rates, forecast and formats.

mod browsing;
mod change;
mod chart;
mod scans;
mod series;

use std::collections::BTreeMap;

use crate::common::{Rng, sh};
use serde_json::json;
use series::{block, json_of, series};

/// `/g/a/` grows by 10 KiB a day, `/g/b/` goes, `/g/c/` comes, and `/g/` has 4 KiB of its own.
fn three_scans() -> String {
    [
        block(21, &[(4, "/g/"), (700, "/g/a/x/"), (200, "/g/a/y/"), (50, "/g/c/")]),
        block(1, &[(4, "/g/"), (700, "/g/a/x/"), (100, "/g/b/")]),
        block(11, &[(4, "/g/"), (800, "/g/a/"), (60, "/g/b/z/")]),
    ]
    .concat()
}

#[test]
fn the_table_ranks_by_change_and_states_period_method_and_forecast() {
    sh("dirtrend --capacity 1029K", three_scans()).ok().prints(
        "     SIZE      CHANGE    PER DAY  TREND  PATH
900.0 KiB  +200.0 KiB  +10.0 KiB  ▁▅█    /g/a/
 50.0 KiB   +50.0 KiB   +2.5 KiB  ▁▁█    /g/c/
      0 B  -100.0 KiB   -5.0 KiB  █▅▁    /g/b/
  4.0 KiB         0 B        0 B  ▁▁▁    (other)
954.0 KiB  +150.0 KiB   +7.5 KiB  ▁▄█    (total)

3 scans from 2026-01-01 to 2026-01-21 (20 days).
PER DAY is the mean of two rates; it takes four scans to pass over a clean-up.
At 7.5 KiB a day, the total reaches 1.0 MiB on 2026-01-31, 10 days after the last scan.
With only 3 scans, this forecast is rough.
",
    );
}

#[test]
fn csv_has_a_value_for_each_row_and_scan() {
    sh("dirtrend -n 1 --format csv --capacity 1029K", three_scans()).exits(0).says("on 2026-01-31").prints(
        "path,kb_change,kb_per_day,2026-01-01T00:00:00Z,2026-01-11T00:00:00Z,2026-01-21T00:00:00Z
/g/a/,200,10,700,800,900
(other),-50,-2.5,104,64,54
(total),150,7.5,804,864,954
",
    );
}

#[test]
fn awkward_names_are_safe_in_every_format() {
    let scans = [1, 2].map(|day| block(day, &[(day.into(), "=a,\"b\u{202e}:/"), (0, "c:/")])).concat();
    sh("dirtrend --format csv | sed -n 2p", &scans).ok().prints("\"\\x3da,\"\"b\u{202e}:/\",1,1,1,2\n");
    assert_eq!(json_of("", &scans)["rows"][0]["path"], "=a,\"b\u{202e}:/");
    assert!(!sh("dirtrend", &scans).ok().text().contains('\u{202e}'));
}

#[test]
fn rows_agree_with_a_model_at_the_first_branch_and_at_any_depth() {
    for seed in 0..60 {
        let mut rng = Rng::new(seed);
        let trunk = rng.below(4);
        let random_line = |rng: &mut Rng| {
            let name =
                |rng: &mut Rng, level| if level < trunk { "t/" } else { *rng.pick(&["a/", "ab/", "t/"]) };
            let path: String = (0..rng.below(7)).map(|level| name(rng, level)).collect();
            (1 + rng.below(99) as i64, format!("/{path}"))
        };
        let scans: Vec<Vec<(i64, String)>> =
            (0..3).map(|_| (0..1 + rng.below(8)).map(|_| random_line(&mut rng)).collect()).collect();
        let subtrees_at = |depth: usize| {
            let mut rows: BTreeMap<String, [i64; 3]> = BTreeMap::new();
            for (scan, lines) in scans.iter().enumerate() {
                for (kb, path) in lines.iter().filter(|(_, path)| path.matches('/').count() > depth) {
                    rows.entry(path.split_inclusive('/').take(depth + 1).collect()).or_default()[scan] += kb;
                }
            }
            rows
        };
        let deepest = (0..8).rfind(|&depth| !subtrees_at(depth).is_empty());
        let first_branch = (0..8).find(|&depth| subtrees_at(depth).len() > 1).or(deepest).unwrap();
        let input: String = scans.iter().zip(1..).map(|(lines, day)| block(day, lines)).collect();
        let depth = rng.below(6);
        for (options, depth) in [("-n all -d +1".into(), first_branch), (format!("-n all -d {depth}"), depth)]
        {
            let report = json_of(&options, &input);
            let rows = report["rows"].as_array().unwrap().iter().filter(|row| row["path"] != "(other)");
            let rows: BTreeMap<&str, _> =
                rows.map(|row| (row["path"].as_str().unwrap(), &row["values"])).collect();
            assert_eq!(json!(rows), json!(subtrees_at(depth)), "seed {seed}, {options}");
            assert_eq!(report["total"]["values"], json!(subtrees_at(0)["/"]), "seed {seed}");
        }
    }
}

#[test]
fn a_clean_up_or_an_odd_scan_on_any_day_leaves_the_rate_as_it_is() {
    for count in [4, 5, 8, 13] {
        for odd_day in 0..count {
            let steady = |day: i64| 5000 + 10 * day;
            let cleaned = (0..count).map(|day| steady(day) - if day >= odd_day { 4000 } else { 0 });
            let odd = (0..count).map(|day| if day == odd_day { 90_000 } else { steady(day) });
            for scans in [series(cleaned), series(odd)] {
                assert_eq!(json_of("", &scans)["total"]["per_day"], 10, "{scans}");
            }
        }
    }
}

#[test]
fn weekly_growth_shows_in_daily_scans() {
    assert_eq!(json_of("", &series((0..28).map(|day| 700 * (day / 7))))["total"]["per_day"], 100);
}

#[test]
fn the_forecast_runs_from_the_latest_size() {
    for (sizes, capacity, outlook, full_at, words) in [
        ([900, 910, 520, 530], "600K", "filling", json!("2026-01-11T00:00:00Z"), "on 2026-01-11, 7 days"),
        ([900, 910, 920, 930], "930K", "full", json!(null), "already reached"),
        ([900, 890, 880, 870], "1M", "not_growing", json!(null), "not growing"),
        ([900, 900, 900, 900], "1M", "not_growing", json!(null), "not growing"),
        ([900, 901, 902, 903], "15E", "distant", json!(null), "within 100 years"),
    ] {
        let forecast = &json_of(&format!("--capacity {capacity}"), &series(sizes))["forecast"];
        assert_eq!((&forecast["outlook"], &forecast["full_at"]), (&json!(outlook), &full_at));
        let table = sh(&format!("dirtrend --capacity {capacity}"), series(sizes)).ok();
        assert!(table.text().contains(words) && !table.text().contains("steps"), "{table:#?}");
    }
}

#[test]
fn growth_in_one_step_is_not_passed_off_as_none() {
    sh("dirtrend --capacity 700K | tail -n 1", series([100, 100, 400, 400]))
        .ok()
        .prints("But it also rose in steps; if they recur, its mean rate fills it on 2026-01-07.\n");
}

#[test]
fn the_capacity_is_in_the_unit_of_the_value() {
    // Each line of these scans has KB / 10 files, and KB * 1000 bytes.
    for (options, per_day) in
        [("--value files --capacity 40", 10), ("--value bytes --capacity 400000", 100_000)]
    {
        let report = json_of(options, &series([100, 200]));
        assert_eq!(report["total"]["per_day"], per_day);
        assert_eq!(report["forecast"]["full_at"], "2026-01-04T00:00:00Z");
    }
    sh("dirtrend --capacity 0", series([1, 2])).exits(2).says("--capacity");
}

#[test]
fn a_long_series_gets_a_sparkline_that_is_even_in_time() {
    let scans = (1..=20).chain([39]).map(|day| block(day, &[(if day < 20 { 1 } else { 2 }, "/g/")]));
    sh("dirtrend | awk 'NR == 2 { print $(NF - 1) }'", scans.collect::<String>())
        .ok()
        .prints("▁▁▁▁▁▁▁▁▁▁██████████\n");
}

#[test]
fn tags_give_rows_and_select_lines() {
    let scan = |day, kb| {
        block(
            day,
            &[
                (kb, "/g/a/\tpool=data user=u1"),
                (7, "/g/b/\tpool=data user=u2"),
                (1, "/g/b/\tpool=ssd user=u1"),
            ],
        )
    };
    let rows = |options: &str| {
        sh(&format!("dirtrend {options} --format csv | sed 1d | cut -d, -f1,4-"), scan(1, 10) + &scan(2, 30))
    };
    rows("").ok().prints("/g/a/,10,30\n/g/b/,8,8\n(total),18,38\n");
    rows("--by user").ok().prints("u1:/,11,31\nu2:/,7,7\n(total),18,38\n");
    rows("--by user --where pool=ssd")
        .exits(0)
        .says("Selected by --where pool=ssd")
        .prints("u1:/,1,1\n(total),1,1\n");
    rows("--by pool -d 2 --under /g/b")
        .exits(0)
        .says("Selected by --under")
        .prints("data:/g/b/,7,7\nssd:/g/b/,1,1\n(total),8,8\n");
    assert_eq!(json_of("--where pool=ssd", &(scan(1, 10) + &scan(2, 30)))["select"], "--where pool=ssd");
    sh("dirtrend --by group", scan(1, 10) + &scan(2, 30)).exits(2).says("group");
}

#[test]
fn ages_count_from_each_scans_own_time() {
    let scans =
        [1, 40].map(|day| block(day, &[(1, "/g/\tused=2020-01"), (10, "/g/\tused=2025-12")])).concat();
    let totals = |options| json_of(options, &scans)["total"]["values"].clone();
    assert_eq!(totals("-q --older 35d"), json!([1, 11]));
    assert_eq!(totals("-q --older 35d --now 2026-01-01"), json!([1, 1]));
}

#[test]
fn a_subtree_that_is_new_is_0_before() {
    let scans = block(1, &[(5, "/g/old/")]) + &block(2, &[(5, "/g/old/"), (3, "/g/new/")]);
    assert_eq!(json_of("--under /g/new", &scans)["total"]["values"], json!([0, 3]));
    sh("dirtrend --under /g/never", &scans).exits(2).says("/g/never");
}

/// Scans of one directory. Each is its day in January, its minute after midnight, and its KB.
fn scans_at(scans: impl IntoIterator<Item = (u16, i64, i64)>) -> String {
    let scan = |(day, minute, kb)| block(day, &[(kb, "/g/")]).replace("T00:00", &format!("T00:{minute:02}"));
    scans.into_iter().map(scan).collect()
}

#[test]
fn a_burst_of_scans_does_not_decide_the_rate() {
    for days in [&[1, 31][..], &[1, 11, 21, 31], &[1, 4, 7, 10, 13, 16, 19, 22, 25, 28, 31]] {
        for burst_day in days {
            for burst in [1, 2, 30] {
                let usual = days.iter().map(|&day| (day, 0, 1000 * i64::from(day)));
                let extra = (1..=burst)
                    .map(|minute| (*burst_day, minute, 1000 * i64::from(*burst_day) + 20 * minute));
                let report = json_of("", &scans_at(usual.chain(extra)));
                let rate = report["total"]["per_day"].as_f64().unwrap();
                assert!((900.0..1100.0).contains(&rate), "{report}");
                assert!(report["method"].as_str().unwrap().contains("time between scans"));
            }
        }
    }
}

#[test]
fn a_few_days_of_daily_scans_do_not_outvote_months_of_monthly_ones() {
    let size = |day: u16| (day, 0, 10 * i64::from(day) + 500 * i64::from(day.saturating_sub(121)));
    let scans = scans_at([1, 31, 61, 91].into_iter().chain(121..130).map(size));
    assert_eq!(json_of("", &scans)["total"]["per_day"], 10);
}

#[test]
fn steady_growth_since_a_clean_up_gives_a_date_too() {
    let scans = series([900, 900, 900, 900, 900, 900, 900, 900, 400, 450, 500]);
    let expected = json!({"from": "2026-01-09T00:00:00Z", "per_day": 50, "full_at": "2026-01-21T00:00:00Z"});
    assert_eq!(json_of("--capacity 1000K", &scans)["forecast"]["since_clean_up"], expected);
    sh("dirtrend --capacity 1000K | tail -n 2", &scans).ok().prints(
        "The total is not growing toward 1000.0 KiB.
Since a clean-up before 2026-01-09 it has grown by 50.0 KiB a day, which fills it on 2026-01-21.
",
    );
    let within_minutes = scans_at([(1, 0, 900), (9, 0, 400), (9, 1, 450), (9, 2, 500)]);
    for scans in [
        series([900, 900, 400, 450]),
        series([900, 400, 400, 400, 700]),
        series([900, 899, 910, 920]),
        within_minutes,
    ] {
        assert_eq!(json_of("--capacity 1000K", &scans)["forecast"].get("since_clean_up"), None, "{scans}");
    }
}

#[test]
fn two_unlike_weeks_have_no_usual_rate() {
    let words = |sizes: &[i64]| sh("dirtrend | grep usual", series(sizes.iter().copied()));
    let expected = "The total has no usual rate: it changed by between +13.0 KiB and +153.0 KiB a day.\n";
    words(&[0, 13, 166]).prints(expected);
    words(&[0, 13, 166, 179, 332]).prints(expected);
    words(&[0, 13, 166, 180, 192]).prints("");
}

#[test]
fn days_are_counted_between_the_dates_that_are_shown() {
    let table = sh("dirtrend --capacity 4571K", series([1, 101])).ok();
    assert!(table.text().contains("on 2026-02-15, 44 days after the last scan"), "{table:#?}");
}
