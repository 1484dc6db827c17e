//! What the scans add to a report.

use super::{FREE, NEW, OLD, columns, report, row, scan, scan_on, with_files, within};
use crate::common::sh;

#[test]
fn an_owner_is_found_by_name_or_number_and_within_a_fileset() {
    let tags = [("ann", "a"), ("ann", "b"), ("8", "a"), ("cy uid=9", "a")]
        .map(|(user, fileset)| format!("fileset={fileset} user={user} {OLD}"));
    let scan = scan(&[
        (10, 1, "1/", &tags[0]),
        (20, 1, "2/", &tags[1]),
        (40, 1, "3/", &tags[2]),
        (80, 1, "4/", &tags[3]),
    ]);
    let rows = [
        row("USR:7:ann", "30:31:0:0:none", FREE),
        within("b", row("USR:7:ann", "20:22:0:0:none", FREE)),
        row("USR:8:bob", "40:50:0:0:none", FREE),
        row("USR:9:9", "80:800:0:0:none", FREE),
    ];
    columns("2,3,12,13", "", &report(&rows), Some(&scan))
        .ok()
        .prints("ann,,30,30\nann,b,20,20\nbob,,40,40\n9,,80,80\n");
}

#[test]
fn no_gap_between_report_and_scan_is_a_silent_zero() {
    let tags = ["same", "doubled", "new"].map(|name| format!("fileset={name} {NEW}"));
    let scan = scan(&[(90, 1, "1/", &tags[0]), (50, 1, "2/", &tags[1]), (1, 1, "3/", &tags[2])]);
    let mut rows = Vec::from(
        ["same", "doubled", "gone"].map(|name| row(&format!("FILESET:1:{name}"), "100:200:0:0:none", FREE)),
    );
    rows.extend([row("FILESET:1:unused", "0:200:0:0:none", FREE), row("GRP:1:lab", "1:200:0:0:none", FREE)]);
    let ran = columns("2,12,13", "", &report(&rows), Some(&scan))
        .exits(0)
        .prints("doubled,50,0\ngone,,\nsame,90,0\nlab,,\nunused,,\n")
        .says("warning: the scan has no tag group")
        .says("warning: the scan has nothing of fileset gone, so")
        .says("note: quotas has no row for these owners in the scan: fileset new\n")
        .says("differ by over a tenth for fileset doubled; ");
    assert_eq!(ran.stderr.lines().count(), 4);
    columns("2,4", "-q --over 0", "fileset,limit\ngone,1T\n", Some(&scan))
        .exits(0)
        .prints("")
        .says("fileset gone");
    columns("2", "", "group,limit\nlab,1T\n", Some(&scan)).exits(2).says("needs the tag group");
}

#[test]
fn a_scan_that_cannot_be_judged_gives_sums_but_no_advice() {
    let files = [
        ("scan", &scan(&[(8, 1, "a/", &format!("fileset=a {OLD}"))])[..]),
        ("quotas", "fileset,limit\na,8K\n"),
    ];
    let after = |first: &str, options: &str| {
        with_files(
            &files,
            &format!("{first} scan | dirquota {options} quotas - | tail -n 1 | cut -d, -f1-13"),
        )
    };
    after("dirsum --tag fileset", "--format csv")
        .exits(0)
        .prints("fileset,a,,8,8,100,1,,,,,8,\n")
        .says("cannot tell what could be freed");
    after("dirsum --tag fileset", "--format advice").exits(2).prints("");
    after("dirsum --older 1y", "--format csv")
        .exits(0)
        .prints("fileset,a,,,8,,,,,,,,\n")
        .says("usage is unknown");
    after("dirsum --where fileset=a", "--format csv").exits(0).prints("fileset,a,,8,8,100,1,,,,,8,\n");
    after("dirdiff scan", "").exits(2).says("is a diff");
}

#[test]
fn the_age_can_be_chosen() {
    let scan = scan(&[(8, 1, "a/", "fileset=a used=2025-01")]);
    columns("13", "", "fileset,limit\na,8K\n", Some(&scan)).ok().prints("8\n");
    columns("13", "--reclaim 3y", "fileset,limit\na,8K\n", Some(&scan)).ok().prints("0\n");
}

#[test]
fn several_scans_give_the_date_that_dirtrend_gives() {
    let tags = ["space", "files", "steady"].map(|name| format!("fileset={name} {NEW}"));
    let scans = [1, 8, 15].map(|day| {
        let step = u64::from(day);
        scan_on(
            day,
            &[(100 * step, 1, "a/", &tags[0]), (step, 10 * step, "b/", &tags[1]), (5, 1, "c/", &tags[2])],
        )
    });
    let table = "fileset,limit,files_limit\nspace,2000K,\nfiles,1M,250\nsteady,1M,\n";
    let files = [("1", &scans[0][..]), ("8", &scans[1]), ("15", &scans[2]), ("quotas", table)];
    let ask = |scans: &str| {
        with_files(&files, &format!("dirquota --format csv quotas {scans} | cut -d, -f2,4,11 | sed 1d"))
    };
    let expected = "space,1500,2026-12-20T00:00:00Z\nfiles,15,2026-12-25T00:00:00Z\nsteady,5,\n";
    ask("15 1 8 15").ok().prints(expected);
    let trend =
        with_files(&files, "dirtrend --where fileset=space --capacity 2000K --format json 1 8 15").exits(0);
    assert!(trend.text().contains(r#""full_at":"2026-12-20T00:00:00Z""#), "{trend:#?}");
    let packed = "for n in 1 8 15; do dirsum $n | dirpack --frame-size 1 > $n.zst; done; dirquota --format advice quotas *.zst";
    assert!(
        with_files(&files, packed)
            .ok()
            .text()
            .replace('\n', " ")
            .contains("the limit on files around 2026-12-25.")
    );

    ask("1 8 <(sed '$d' 15)").exits(1).says("is left out");
    ask("1 15 <(sed s/^1500/1400/ 15)").exits(2);
    ask("1 -").exits(2).says("none can be stdin");
}

#[test]
fn the_sample_report_fits_the_sample_list() {
    let script = "gpfs-list2dir -q --tag all --now 2026-12-25 tests/data/sample.list |
                  dirquota --format csv tests/data/sample.quotas -";
    let ran = sh(script, "").exits(0);
    assert!(ran.stderr.lines().all(|line| line.contains("no creation times")), "{ran:#?}");
    let rows = Vec::from_iter(ran.text().lines().skip(1).map(|line| Vec::from_iter(line.split(','))));
    assert!(rows.len() == 16 && rows.iter().all(|cells| cells[3] == cells[11]), "{ran:#?}");
}

#[test]
fn one_owners_part_is_not_anothers_total() {
    let tags = ["ann", "bob"].map(|user| format!("fileset=lab user={user} {NEW}"));
    let scan = scan(&[(8, 1, "lab/a/", &tags[0]), (80, 1, "lab/b/", &tags[1])]);
    let quotas = "fileset,user,path,limit\nlab,,,100K\n,ann,,200K\nlab,ann,,400K\n,,/g/lab,800K\n";
    let usage = |part: &str| {
        let script = format!(
            "dirsum scan | dirpack -q --split {part} -o d
             dirquota --format csv quotas d/[al]*.zst | cut -d, -f1,3,4 | sed 1d | sort"
        );
        with_files(&[("scan", &scan), ("quotas", quotas)], &script).exits(0)
    };
    usage("user").prints("fileset,,\npath,,\nuser,,8\nuser,lab,8\n").says("the scan is the part of user=ann");
    usage("fileset").prints("fileset,,88\npath,,\nuser,,\nuser,lab,8\n");
}

#[test]
fn the_reports_on_a_part_say_whose_it_is() {
    let scans = [1, 2].map(|day| super::scan_on(day, &[(8, 1, "a/", &format!("user=ann {NEW}"))]));
    let script = "for day in 1 2; do dirsum $day | dirpack -q --split user -o d$day; done
        { for format in table json; do dirquota --format $format quotas d1/ann.*; done
          for format in table csv json svg; do dirtrend --format $format d?/ann.* 2>&1 | grep -m 1 user=ann; done
        } | grep -c user=ann";
    let files = [("1", &scans[0][..]), ("2", &scans[1]), ("quotas", "user,limit\nann,1M\n")];
    with_files(&files, &format!("set +o pipefail; {script}")).exits(0).prints("6\n");
}

#[test]
fn two_ids_with_one_name_are_not_charged_with_each_others_files() {
    let mut rows = [row("USR:7:ann", "8:10:0:0:none", FREE), row("USR:8:ann", "80:200:0:0:none", FREE)];
    let scanned = |rows: &[String], tags: [&str; 2]| {
        let tags = tags.map(|tag| format!("user=ann {tag}{NEW}"));
        columns(
            "2,12",
            "--name ann",
            &report(rows),
            Some(&scan(&[(8, 1, "a/", &tags[0]), (80, 1, "b/", &tags[1])])),
        )
    };
    scanned(&rows, ["uid=7 ", "uid=8 "]).exits(0).prints("ann#7,8\nann#8,80\n");
    scanned(&rows, ["", ""]).exits(0).prints("ann#7,\nann#8,\n").says("two ids have one name");
    rows[0] = row("USR:7:ann", "0:10:0:0:none", FREE);
    scanned(&rows, ["", ""]).exits(0).prints("ann,88\nann#7,\n");
}
