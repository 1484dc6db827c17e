//! Moves and recalls, which are no growth, and rows that go down to where the growth parts.

use super::series::{block, json_of, series};
use crate::common::{Ran, sh};
use serde_json::json;

/// KB, a directory, and tags. What is migrated takes no space.
type Line<'a> = (i64, &'a str, &'a str);

fn tagged(days: &[&[Line]]) -> Vec<String> {
    let scan = |(lines, day): (&&[Line], u16)| {
        let line = |(kb, path, tags): &Line| {
            let state = if tags.contains("state=") { "" } else { " state=resident" };
            let allocated = if tags.contains("state=migrated") { 0 } else { *kb };
            format!("{allocated}\t1\t{}\t{path}\text=nc{state} type=f {tags}\n", kb * 1024)
        };
        let lines = String::from_iter(lines.iter().map(line));
        block(day, &[] as &[(i64, &str)]).replace("# dirs 2 end", &(lines + "# dirs 2 end"))
    };
    days.iter().zip(1..).map(scan).collect()
}

/// Gives the CSV without its header. It must be the same from files, packed files, pipes, and stdin in any order.
fn rows(options: &str, scans: &[String]) -> Ran {
    let script = format!(
        r"cd $TMP; csplit -sz -f day - '/begin/' '{{*}}'; t() {{ dirtrend -q --format csv {options} $@ | sed 1d; }}
          for day in day??; do dirsum $day | dirpack --frame-size 1 > $day.zst; done
          t day?? | tee rows && t *.zst | cmp - rows && cat $(ls -r day??) | t | cmp - rows &&
          t <(cat day00) $(ls *.zst | sed 1d) | cmp - rows"
    );
    sh(&script, scans.concat()).ok()
}

const ANN: &str = "user=ann";

#[test]
fn a_renamed_row_keeps_its_history() {
    let scans = tagged(&[
        &[(7000, "/g/set/", ANN), (1, "/g/q/", ANN)],
        &[(9000, "/g/set/", ANN), (1001, "/g/q/", ANN)],
        &[(9000, "/g/set_v1/", ANN), (2001, "/g/q/", ANN)],
        &[(9000, "/g/set_v2/", ANN), (3001, "/g/q/", ANN)],
    ]);
    rows("-n 2", &scans).prints(
        "/g/q/,3000,1000,1,1001,2001,3001\n/g/set_v2/,2000,0,7000,9000,9000,9000\n(total),5000,1000,7001,10001,11001,12001\n",
    );
    assert!(rows("--no-moves", &scans).text().starts_with("/g/set_v2/,9000,0,0,0,0,9000\n"));
    let table = sh("dirtrend", scans[..3].concat()).ok();
    assert!(table.text().contains("/g/set/ (8.8 MiB) probably moved to /g/set_v1/"), "{table:#?}");
    assert_eq!(
        json_of("", &scans[..3].concat())["moves"],
        json!([{"from": "/g/set/", "to": "/g/set_v1/", "kb": 9000}])
    );
}

#[test]
fn what_moves_between_rows_counts_in_its_latest_row_under_any_key() {
    let (a, b) = ((10, "/g/a/", ANN), (20, "/g/b/", "user=bob"));
    let file = |path| (5 << 20, path, "file=map.nc user=bob");
    let scans = tagged(&[
        &[a, b, (3000, "/g/a/x/run/", ANN), file("/g/b/")],
        &[a, b, (4000, "/g/a/x/run/", ANN), file("/g/b/")],
        &[a, b, (4000, "/g/b/run/", ANN), file("/g/a/")],
    ]);
    rows("-d 2", &scans).prints(
        "/g/b/,1000,500,3020,4020,4020\n/g/a/,0,0,5242890,5242890,5242890\n(total),1000,500,5245910,5246910,5246910\n",
    );
    assert!(
        rows("--by user -d 2", &scans)
            .text()
            .starts_with("ann:/g/b/,1000,500,3000,4000,4000\nbob:/g/a/,0,0,")
    );
}

#[test]
fn keys_are_no_branch_of_the_tree() {
    let day = |kb| [(kb, "/g/p/a/", ANN), (5, "/g/p/b/", "user=bob")];
    assert!(rows("--by user -d +1", &tagged(&[&day(1), &day(9)])).text().starts_with("ann:/g/p/a/,8,"));
}

#[test]
fn a_recall_is_marked_and_sets_no_rate() {
    let day = |kb, state| [(kb, "/g/log/", "used=2026-01 user=bob"), (4000, "/g/tape/", state)];
    let [on_tape, on_disk] =
        ["state=migrated used=2020-01 user=ann", "state=premigrated used=2020-01 user=ann"];
    let scans = tagged(&[&day(1000, on_tape), &day(2000, on_tape), &day(3000, on_disk)]);
    let expected = |[first, second]: [&str; 2]| {
        format!(
            "{first},4000,0,0,0,4000,4000,0\n{second},2000,1000,1000,2000,3000,0,0\n(total),6000,1000,1000,2000,7000,4000,0\n"
        )
    };
    rows("", &scans).prints(&expected(["/g/tape/", "/g/log/"]));
    rows("--by user", &scans).prints(&expected(["ann:/", "bob:/"]));
    rows("--by age", &scans).prints(&expected(["4-older:/", "0-under-30d:/"]));
    sh("dirtrend --format svg | grep -o '>[^<]*recalled[^<]*' | sed -n '1,2p'", scans.concat()).ok().prints(
        ">Total: +5.9 MiB over the period, with 3.9 MiB recalled; otherwise +1000.0 KiB a day on average\n\
         >* The change of tape/ includes 3.9 MiB recalled.\n",
    );
    let report = json_of("--capacity 10000K", &scans.concat());
    assert_eq!(
        (&report["forecast"]["full_at"], &report["total"]["recalled_kb"]),
        (&json!("2026-01-06T00:00:00Z"), &json!(4000))
    );
    sh("dirtrend | sed -n '1,2p; /leave/p'", scans.concat()).ok().prints(
        "   SIZE    CHANGE  RECALLED      PER DAY  TREND  PATH
3.9 MiB  +3.9 MiB   3.9 MiB          0 B  ▁▁█    /g/tape/
The rates leave out 3.9 MiB recalled.
",
    );
}

#[test]
fn by_default_the_rows_go_down_to_where_the_growth_parts() {
    let scan = |day, a, b, own| {
        block(
            day,
            &[(500, "/g/home/u/"), (own, "/g/p/x/"), (a, "/g/p/x/a/1/"), (b, "/g/p/x/b/"), (9, "/g/p/y/")],
        )
    };
    let scans = [scan(1, 10, 10, 1), scan(2, 70, 50, 1)];
    rows("", &scans).prints(
        "/g/p/x/a/,60,60,10,70\n/g/p/x/b/,40,40,10,50\n/g/home/,0,0,500,500\n/g/p/y/,0,0,9,9\n(other),0,0,1,1\n(total),100,100,530,630\n",
    );
    assert!(rows("", &[scan(1, 10, 10, 1), scan(2, 20, 10, 91)]).text().starts_with("/g/p/x/,100,"));
    sh("dirtrend --format svg | grep -o '<title>/[^<]*' | cut -c8- | sort -u", scans.concat())
        .ok()
        .prints("/g/home/\n/g/p/\n/g/p/x/a/\n/g/p/x/b/\n");
    for (depth, first) in [
        ("-d +0", "/g/,"),
        ("-d +1", "/g/p/,"),
        ("-d +2", "/g/p/x/,"),
        ("--under /g/p/x/a -d +1", "/g/p/x/a/1/,"),
    ] {
        assert!(rows(depth, &scans).text().starts_with(first), "{depth}");
    }
}

#[test]
fn scans_of_two_trees_are_no_history() {
    let scans =
        series([1, 2]).replacen("Z\n", "Z top=\\x2fh\\x2f\n", 1).replacen("Z\n", "Z top=\\x2fg\\x2f\n", 1);
    sh("dirtrend", scans).exits(2).prints("").says("the scans are of different trees");
}
