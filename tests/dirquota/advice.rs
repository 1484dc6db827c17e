//! The advice, as its recipient reads it.

use super::{FREE, NEW, OLD, report, row, scan, with_files};

const GIB: u64 = 1 << 20;

/// The advice for the fileset `lab`. Each line of the scan is its own unless its tags name another.
fn advice(space: &str, files: &str, lines: &[(u64, u64, &str, &str)]) -> String {
    let tags = Vec::from_iter(lines.iter().map(|line| match line.3.contains("fileset=") {
        true => line.3.to_owned(),
        false => format!("fileset=lab {}", line.3),
    }));
    let lines =
        Vec::from_iter(lines.iter().zip(&tags).map(|(line, tags)| (line.0, line.1, line.2, &tags[..])));
    let files = [("quotas", &report(&[row("FILESET:1:lab", space, files)])[..]), ("scan", &scan(&lines))];
    with_files(&files, "dirquota -q --format advice quotas scan").exits(0).text().to_owned()
}

/// A quota of 100 GiB, with a hard limit of 120.
fn space(used_gib: u64, grace: &str) -> String {
    format!("{}:{}:{}:0:{grace}", used_gib * GIB, 100 * GIB, 120 * GIB)
}

fn paths(text: &str) -> Vec<&str> {
    text.split_whitespace().filter_map(|word| word.strip_prefix("/g/")).collect()
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.replace('\n', " ").contains(words), "wanted {words:?} in\n{text}");
}

#[test]
fn a_project_that_is_over_in_space() {
    let (core, tape) = ("file=core.7 used=2026-09", format!("state=migrated {OLD}"));
    let lines = [
        (1, 1, "lab/.Trash-7/", NEW),
        (5 * GIB, 9, "lab/.cache/pip/", NEW),
        (2 * GIB, 1, "lab/run/", core),
        (1, 1, "lab/run/", NEW),
        (30 * GIB, 1, "lab/2019/", OLD),
        (1, 1, "lab/2019/", &tape),
        (20 * GIB, 1, "lab/2020/", OLD),
    ];
    let expected = "\
Project lab is at 110% of its storage quota

You use 110.0 GiB, and the limit is 100.0 GiB (110%).

Please get back under the limit within 6 days of this report. After
that, or as soon as you reach 120.0 GiB, you cannot write any more data,
and your jobs may fail.

To get down to 80%, free 30.0 GiB. These would do it, the safest first:

Caches: copies that programs fetch or build again when they need them.
Clear them while none of your jobs is running. Files that are also
linked from elsewhere free nothing, so you may gain less than is shown.
   5.0 GiB  /g/lab/.cache/pip/
            (last used in 2026-12)

Core dumps, over 30 days old: what a program leaves when it crashes. The
name is the only evidence; the command \"file\" tells for sure.
   2.0 GiB  /g/lab/run/core.7
            (last used in 2026-09)

Old data: folders in which every file is old. This may be the only copy,
so archive what you still need.
  30.0 GiB  /g/lab/2019/
            (last used in 2020-01)
            (also has 1000 B on tape: deleting loses that too, and frees no disk)

That frees 37.0 GiB, and leaves you at 72%.

These are suggestions from a scan of 2026-12-10, and nothing has been
deleted. Look at each before you delete it, since it may have been used
since.
";
    assert_eq!(advice(&space(110, "6 days"), FREE, &lines), expected);
    assert_eq!(paths(&advice(&space(84, "none"), FREE, &lines)), ["lab/.cache/pip/"]);
}

#[test]
fn a_project_that_is_over_in_files_gets_rows_ranked_by_files() {
    let lines = [(50 * GIB, 2, "lab/big/", OLD), (8, 300, "lab/tiny/", OLD), (0, 9, "lab/", NEW)];
    let text = advice(&space(50, "none"), "1050:1000:2000:0:expired", &lines);
    assert_eq!(paths(&text), ["lab/tiny/"]);
    assert_says(&text, "105% of its quota on the number of files");
    assert_says(&text, "has run out. Until you are back under it, you cannot create new files");
    assert_says(&text, "remove 250 files");
    assert_says(&text, "That frees 300 files, and leaves you at 75%.");
    assert_eq!(
        paths(&advice(&space(90, "none"), "1050:1000:2000:0:expired", &lines)),
        ["lab/tiny/", "lab/big/"]
    );
}

#[test]
fn a_project_that_nothing_would_bring_back_is_told_so() {
    let text = advice(&space(120, "2 days"), FREE, &[(GIB, 1, "lab/old/", OLD), (119 * GIB, 1, "lab/", NEW)]);
    assert_eq!(paths(&text), ["lab/old/"]);
    assert_says(&text, "Please act today: you cannot write any more data");
    assert_says(&text, "is not enough");
    assert_says(&text, "The other 39.0 GiB must come from data that only you can judge.");

    let on_tape = format!("state=migrated {OLD}");
    let text = advice(&space(95, "none"), FREE, &[(0, 1, "lab/tape/", &on_tape), (95 * GIB, 1, "lab/", NEW)]);
    assert!(paths(&text).is_empty());
    assert_says(&text, "The scan found nothing that would help");
}

#[test]
fn the_list_stays_short() {
    let names = Vec::from_iter((10..40).map(|number| format!("lab/{number}/.cache/pip/")));
    let in_use = (0, 1, "lab/", NEW);
    let mut lines = Vec::from_iter(names.iter().map(|name| (GIB, 1, &name[..], NEW)).chain([in_use]));
    let text = advice(&space(100, "none"), FREE, &lines);
    assert_eq!(paths(&text), names[..10]);
    assert_says(&text, "With 20 more like these, all smaller, it would be 30.0 GiB, and 70%.");

    lines.push((15 * GIB, 1, "lab/old/", OLD));
    let text = advice(&space(100, "none"), FREE, &lines);
    assert_eq!(
        (&paths(&text)[..9], paths(&text)[9]),
        (&Vec::from_iter(names[..9].iter().map(|name| &name[..]))[..], "lab/old/")
    );
}

#[test]
fn it_names_no_directory_that_holds_someone_elses_files() {
    let others = format!("fileset=other {OLD}");
    let lines = [
        (3 * GIB, 1, "old/ours/a/", OLD),
        (3 * GIB, 1, "old/ours/b/", OLD),
        (2 * GIB, 1, "old/theirs/", OLD),
        (70 * GIB, 1, "old/theirs/", &others),
        (70 * GIB, 1, "secret/.cache/pip/", &others),
    ];
    let text = advice(&space(100, "none"), FREE, &lines);
    assert_eq!(paths(&text), ["old/ours/"]);
    assert_says(&text, "You also have 2.0 GiB that could go, in folders that hold other people's files too.");
}

#[test]
fn with_room_to_spare_nothing_is_asked() {
    let text = advice(&space(80, "none"), FREE, &[(80 * GIB, 1, "lab/old/", OLD)]);
    assert!(paths(&text).is_empty());
    assert_says(&text, "you need do nothing now");
}

#[test]
fn what_is_in_doubt_counts_against_the_hard_limit() {
    let text = advice("95:0:100:5:none", FREE, &[(95, 1, "lab/", NEW)]);
    assert_says(
        &text,
        "With 5.0 KiB that the file system has reserved for running jobs, that is 100% of the hard limit",
    );
    assert_says(&text, "Writes may fail already");
    assert_says(&text, "free 20.0 KiB");
}

#[test]
fn nothing_is_offered_that_loses_more_on_tape_than_it_frees() {
    let quotas = report(&[row("FILESET:1:lab", "100:100:0:0:none", "100:100:0:0:none")]);
    let offered = |bytes_on_tape: u64| {
        let [old, new, tape] =
            [OLD, NEW, "state=migrated used=2020-01"].map(|tags| format!("fileset=lab {tags}"));
        let scan =
            scan(&[(84, 1, "lab/", &new), (16, 50, "lab/taped/", &old), (7, 1, "lab/taped/deep/", &tape)])
                .replace("7\t1\t7000", &format!("0\t1\t{bytes_on_tape}"));
        let ran =
            with_files(&[("quotas", &quotas), ("scan", &scan)], "dirquota -q --format advice quotas scan");
        assert!(!ran.text().contains("other people's"), "{ran:#?}");
        paths(ran.exits(0).text()).join(" ")
    };
    assert_eq!(offered(16 << 10), "lab/taped/ lab/taped/");
    assert_eq!(offered(17 << 10), "");
}

#[test]
fn each_advice_ends_with_the_sites_own_text() {
    let quotas = report(&["1:a", "2:b"].map(|name| row(&format!("FILESET:{name}"), "1:9:0:0:none", FREE)));
    let run = |footer, options| {
        with_files(
            &[("quotas", &quotas), ("footer", footer)],
            &format!("dirquota --footer footer {options} quotas"),
        )
    };
    let ran = run("\u{feff}\r\nAsk us:\r\n\thjälp@example.org \x1b\r\n\r\n", "--format advice").ok();
    assert_eq!(ran.text().matches("now.\n\nAsk us:\n\thjälp@example.org \\x1b\n").count(), 2, "{ran:#?}");
    run("", "").exits(2).says("--footer goes with");
}

#[test]
fn what_is_on_tape_too_need_not_be_deleted() {
    let [old, new] = [OLD, NEW].map(|used| format!("state=premigrated {used}"));
    let text =
        advice(&space(90, "none"), FREE, &[(30 * GIB, 1, "lab/", &new), (60 * GIB, 1, "lab/old/", OLD)]);
    assert_says(
        &text,
        "30.0 GiB is on tape as well as on disk. Migrating it again frees the disk and loses nothing, and would leave you at 60%.",
    );
    assert!(paths(&text).is_empty());

    let lines = [(60 * GIB, 1, "lab/", NEW), (5 * GIB, 1, "lab/old/", &old), (25 * GIB, 1, "lab/old/", OLD)];
    let text = advice(&space(90, "none"), FREE, &lines);
    assert_says(&text, "As for deleting: This would do it:");
    assert_says(&text, "(5.0 GiB of it is on tape too: migrating it loses nothing)");
}

#[test]
fn without_access_times_nothing_is_called_unused() {
    for (tags, words) in
        [(OLD, "(last changed in 2020-01)"), (NEW, "a folder unchanged since before 2025-12")]
    {
        let scan =
            scan(&[(9, 1, "a/", &format!("fileset=lab {tags}"))]).replace("btime=yes", "atime=no btime=yes");
        let files = [("quotas", "fileset,limit\nlab,9K\n"), ("scan", &scan)];
        let ran = with_files(&files, "dirquota quotas scan; dirquota --format advice quotas scan").ok();
        assert_says(ran.text(), words);
        assert!(!ran.text().contains("unused") && !ran.text().contains("last used"), "{ran:#?}");
    }
}
