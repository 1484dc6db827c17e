//! What several scans add: what has grown, and a forecast that recalls and moves do not decide.

use dirflame::text::calendar::{Date, format_iso};

use super::{NEW, OLD, scan_on, with_files};
use crate::common::Ran;

const GIB: u64 = 1 << 20;
const LIMITS: &str = "fileset,limit\nlab,100G\n";

/// GiB, a directory beneath `/g/lab/`, and tags. What is migrated takes no space.
type Line<'a> = (u64, &'a str, &'a str);

/// Runs dirquota on weekly scans of the fileset `lab`, as text and packed, which must give the same.
fn run(options: &str, limits: &str, weeks: &[&[Line]]) -> Ran {
    let scan = |(lines, day): (&&[Line], i64)| {
        let mut text = String::new();
        for (gib, path, tags) in *lines {
            let state = if tags.contains("state=") { "" } else { "state=resident " };
            let kb = if tags.contains("state=migrated") { 0 } else { gib * GIB };
            text +=
                &format!("{kb}\t1\t{}\t/g/lab/{path}\text=nc fileset=lab {state}type=f {tags}\n", gib << 30);
        }
        let time = format_iso(Date { year: 2026, month: 12, day }.midnight());
        let head = format!(
            "# dirs 2 begin\n# scan: btime=yes time={time} top=\\x2fg\\x2f\n0\t1\t0\t/g/\text= fileset= state=resident type=d used=2026-12\n"
        );
        (format!("{day:02}.dirs"), head + &text + "# dirs 2 end\n")
    };
    let scans = Vec::from_iter(weeks.iter().zip((3..).step_by(7)).map(scan));
    let files =
        Vec::from_iter(scans.iter().map(|(name, text)| (&name[..], &text[..])).chain([("limits", limits)]));
    let script = format!(
        "for scan in *.dirs; do dirsum $scan | dirpack --frame-size 1 > $scan.zst; done
         dirquota {options} limits *.dirs | tee text && dirquota {options} limits *.zst | cmp - text"
    );
    with_files(&files, &script).ok()
}

fn advice(weeks: &[&[Line]]) -> String {
    run("--format advice", LIMITS, weeks).text().to_owned()
}

/// The date on which it is full, what could be freed, the change, and how much of that was recalled and migrated.
fn figures(options: &str, limits: &str, weeks: &[&[Line]]) -> String {
    let ran = run(&format!("--format csv {options}"), limits, weeks);
    let cells = Vec::from_iter(ran.text().lines().nth(1).unwrap().split(','));
    let gib = cells[12..].iter().map(|kb| format!(" {}", kb.parse::<i64>().unwrap() / GIB as i64));
    cells[10].split('T').next().unwrap().to_owned() + &String::from_iter(gib)
}

#[test]
fn a_job_that_has_run_away_comes_before_what_is_old() {
    let before = [(50, "", NEW), (1, "2019/", OLD), (2, "jobs/", "file=slurm-9.out used=2026-12")];
    let runs = Vec::from_iter((0..15).map(|run| format!("jobs/{run}/")));
    let mut after = vec![before[0], before[1], (11, before[2].1, before[2].2)];
    after.extend(runs.iter().map(|run| (2, &run[..], NEW)));
    let text = advice(&[&before, &after]);
    let expected = "\
Please make room before you reach the limit. If your data goes on
growing as it has, you reach the limit on space around 2026-12-11. That
date is rough, since it rests on few scans.

Since 2026-12-03, your data has grown by 39.0 GiB.

New data: it grew most here. If you did not expect that, look for a job
that is still writing.
  +30.0 GiB  /g/lab/jobs/
             (besides what is listed inside it)
   +9.0 GiB  /g/lab/jobs/slurm-9.out

To get down to 80%, free 12.0 GiB.";
    assert!(text.contains(expected), "{text}");
}

#[test]
fn a_job_that_ran_away_last_week_sets_the_date_and_no_crumbs_are_offered() {
    let week = |gib| [(gib, "", NEW), (1, "2019/", OLD)];
    let limits = "fileset,limit\nlab,1000G\n";
    let weeks: [&[Line]; 4] = [&week(649), &week(650), &week(651), &week(949)];
    assert_eq!(figures("", limits, &weeks), "2026-12-27 1 300 0 0");
    let text = run("--format advice", limits, &weeks).text().replace('\n', " ");
    assert!(text.contains("found hardly anything"), "{text}");
    assert!(text.contains("Start with what is new") && !text.contains("/2019/"), "{text}");
}

#[test]
fn a_recall_is_neither_growth_nor_old_data() {
    let [on_tape, on_disk] = ["state=migrated used=2020-01", "state=premigrated used=2020-01"];
    let weeks: [&[Line]; 3] = [
        &[(43, "", NEW), (40, "tape/", on_tape)],
        &[(44, "", NEW), (40, "tape/", on_tape)],
        &[(45, "", NEW), (40, "tape/", on_disk)],
    ];
    assert_eq!(figures("", LIMITS, &weeks), "2027-04-01 0 42 40 0");
    assert_eq!(figures("--no-moves", LIMITS, &weeks), "2026-12-22 0 42 0 0");
    let text = advice(&weeks).replace('\n', " ");
    assert!(
        text.contains("40.0 GiB came back from tape, and apart from that your data has grown by 2.0 GiB"),
        "{text}"
    );
    assert!(text.contains("+40.0 GiB  /g/lab/tape/") && !text.contains("Old data"), "{text}");
}

#[test]
fn a_migration_does_not_hide_growth() {
    let weeks: [&[Line]; 2] = [
        &[(23, "", NEW), (40, "tape/", OLD)],
        &[(30, "", NEW), (40, "tape/", "state=migrated used=2020-01")],
    ];
    assert_eq!(figures("", LIMITS, &weeks), "2027-02-18 0 -33 0 40");
}

#[test]
fn what_was_copied_in_with_old_dates_is_not_cold_but_what_was_renamed_is() {
    let (kept, copied) = ((60, "", NEW), (7, "copied/", OLD));
    let weeks: [&[Line]; 2] = [&[kept, (20, "set/", OLD)], &[kept, copied, (20, "set_v1/", OLD)]];
    assert_eq!(figures("", LIMITS, &weeks), "2026-12-23 20 7 0 0");
    assert!(!advice(&weeks).contains("+20.0 GiB"));
}

#[test]
fn what_arrived_before_the_last_month_is_not_cold_either() {
    let (kept, copied) = ((60, "", NEW), (7, "copied/", OLD));
    let both = [kept, copied];
    let mut weeks: [&[Line]; 7] = [&both; 7];
    weeks[0] = &both[..1];
    assert_eq!(figures("", LIMITS, &weeks), " 0 0 0 0");
}

#[test]
fn a_move_into_a_directory_with_a_limit_does_not_set_its_rate() {
    let limits = "path,limit\n/g/lab/a,100G\n";
    let weeks: [&[Line]; 2] = [
        &[(3, "a/", NEW), (1, "b/", NEW), (20, "b/set/", NEW)],
        &[(10, "a/", NEW), (1, "b/", NEW), (20, "a/set/", NEW)],
    ];
    assert_eq!(figures("", limits, &weeks), "2027-02-18 0 27 0 0");
    let text = run("--format advice", limits, &weeks).text().replace('\n', " ");
    assert!(text.contains("20.0 GiB probably moved here from elsewhere, and apart from that"), "{text}");
}

#[test]
fn files_that_were_moved_in_do_not_set_the_rate_either() {
    let limits = "path,files_limit\n/g/lab/a,12\n";
    let week = |new, set| {
        let grown = [(1, "a/1/", NEW), (2, "a/2/", NEW), (3, "a/3/", NEW)];
        [&grown[..new], &[(1, "b/", NEW), (20, set, NEW), (30, set, OLD), (9, set, "used=2021-01")]].concat()
    };
    // One file a week, whether the move is in the last step or before it.
    let (first, last) = (week(1, "b/set/"), week(3, "a/set/"));
    for middle in [week(2, "b/set/"), week(2, "a/set/")] {
        assert!(figures("", limits, &[&first, &middle, &last]).starts_with("2027-01-28 "));
    }
    assert!(figures("", limits, &[&first, &week(2, "a/set/")]).starts_with("2027-01-28 "));
}

#[test]
fn what_has_moved_and_changed_counts_once() {
    let (kept, file) = ([(3, "a/", NEW), (1, "b/", NEW), (1, "c/", NEW)], "file=big used=2026-12");
    let before = [&kept[..], &[(60, "b/set/", NEW), (2, "b/set/", file)]].concat();
    let grown = [&kept[..], &[(63, "a/set/", NEW), (2, "a/set/", file)]].concat();
    let change = |path, after: &[Line]| {
        let figures = figures("", &format!("path,limit\n/g/lab/{path},100G\n"), &[&before, after]);
        figures.split(' ').nth(2).unwrap().to_owned()
    };
    assert_eq!(["a", "b"].map(|path| change(path, &grown)), ["65", "-62"]);

    let before = [&kept[..], &[(2, "b/set/", file)], &[(6, "b/set/", NEW); 10]].concat();
    let parted = [&kept[..], &[(2, "c/", file)], &[(6, "a/set/", NEW); 10]].concat();
    for (path, change) in [("a", " 60 0 0"), ("b", " -62 0 0"), ("c", " 2 0 0")] {
        let figures = figures("", &format!("path,limit\n/g/lab/{path},100G\n"), &[&before, &parted]);
        assert!(figures.ends_with(change), "{path}: {figures}");
    }
}

#[test]
fn an_owner_with_room_is_warned_only_if_it_goes_fast() {
    assert!(
        advice(&[&[(10, "", NEW)], &[(40, "", NEW)]]).contains("You have room now, but it is going fast.")
    );
    assert!(advice(&[&[(39, "", NEW)], &[(40, "", NEW)]]).contains("you need do nothing now"));
}

#[test]
fn scans_of_two_trees_are_no_history() {
    let scan = |day| scan_on(day, &[(1, 1, "lab/", "fileset=lab used=2026-12")]);
    let other = scan(2).replace("/g/", "/h/").replace("x2fg", "x2fh");
    with_files(&[("limits", LIMITS), ("g", &scan(1)), ("h", &other)], "dirquota limits g h")
        .exits(2)
        .prints("")
        .says("from g to h: the scans are of different trees");
}
