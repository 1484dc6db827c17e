//! Every file of a directory, and `f`, from the Parquet list beside the scan.

use std::collections::BTreeSet;

use tempfile::TempDir;

use super::driver::Driver;
use super::pty::Pty;
use crate::common::{Rng, sh_with};

const LAYOUT: &str = "--show '{size} {kb} {mode} {nlink} {user} {atime} {mtime} {misc}'";

/// Each row is `KB MODE OWNER DAY PATH`, and perhaps the inode of a file with two names, or `tape`.
const FILES: &str = "
    4 drwxr-xr-x root 2026-12-01 /g/lab
    4 drwxr-xr-x ann 2026-12-01 /g/lab/ann
    4 drwx------ ann 2026-12-01 /g/lab/ann/empty
    4 drwxr-xr-t ann 2026-12-01 /g/lab/ann/Thesis
    300 -rw-r--r-- ann 2026-11-30 /g/lab/ann/Thesis/thesis-final.pdf
    2000000 -rw-r----- ann 2026-12-20 /g/lab/ann/big.nc
    20 -rwsr-xr-x bob 2026-12-02 /g/lab/ann/run
    12 -rw-rw-rw- ann 2020-05-17 /g/lab/ann/Re\u{301}sume\u{301}.TXT
    500 -rw------- ann 2019-01-02 /g/lab/ann/old.tar tape
    4 drwxr-xr-x bob 2026-12-01 /g/lab/bob
    8 -rw-r--r-- bob 2026-12-03 /g/lab/bob/my-THESIS.tex
    40 -rw-r--r-- bob 2026-12-03 /g/lab/bob/one 7
    40 -rw-r--r-- bob 2026-12-03 /g/lab/bob/two 7
";

/// Writes `NAME.dirs.zst` and `NAME.parquet`.
fn save(folder: &TempDir, name: &str, date: &str, rows: &str) {
    let records = rows.lines().filter(|row| !row.trim().is_empty()).zip(100..).map(|(row, inode)| {
        let words = Vec::from_iter(row.split_whitespace());
        let [kb, mode, user, day, path, ref more @ ..] = words[..] else { panic!("{row}") };
        let size = kb.parse::<u64>().unwrap() * 1024;
        let (inode, kb, links, misc) = match more {
            ["tape"] => (inode, "0", 1, "FMV"),
            [shared] => (shared.parse().unwrap(), kb, 2, "F"),
            _ => (inode, kb, 1, "F"),
        };
        format!(
            "{inode} 1 0  {size} {kb} {mode} {links} {user} {day} 12:00:00 {day} 12:00:00 {misc} -- {path}\n"
        )
    });
    let script = format!(
        "cd $TMP; cat > {name}.list
         gpfs-list2dir -q {LAYOUT} --now {date} --tag all {name}.list | dirsum | dirpack > {name}.dirs.zst
         gpfs-list2files -q {LAYOUT} --now {date} --format parquet {name}.list > {name}.parquet"
    );
    sh_with(folder.path(), &script, String::from_iter(records)).ok();
}

fn lab() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    save(&folder, "scan", "2026-12-24", FILES);
    folder
}

fn open(folder: &TempDir) -> Driver {
    Driver::open(folder.path(), &["scan.dirs.zst"])
}

const RESUME: &str = "Re\u{301}sume\u{301}.TXT";

#[test]
fn a_directory_shows_every_file_with_its_mode_owner_and_day() {
    let mut lab = open(&lab());
    lab.is_at("/g/lab/", "ann/").lacks("MODE").shows("(directory entries)").press("Enter");
    lab.lists(&["big.nc", "Thesis/", "run", RESUME, "", "empty/", "old.tar"]).shows("1.9 GiB, 7 files");
    for row in [
        "-rw-r----- ann 2026-12-20 big.nc\n",
        "drwxr-xr-t ann 2026-11 Thesis/\n",
        "-rwsr-xr-x bob 2026-12-02 run\n",
        "drwx------ ann - empty/\n",
        "-rw------- ann 2019-01-02 old.tar on tape\n",
    ] {
        lab.shows(row);
    }
    lab.press("M").lists(&["big.nc", "run", "Thesis/", RESUME, "old.tar", "", "empty/"]);
    assert!(
        lab.screen_of(44, 12).contains("-rw-r-----"),
        "the line below has what the table has no room for"
    );
    lab.press("/empty Enter Enter").shows("There is nothing");
}

#[test]
fn each_name_of_a_hard_link_is_shown_and_the_total_counts_it_once() {
    let mut lab = open(&lab());
    lab.press("Down Enter").lists(&["one", "two", "my-THESIS.tex"]).shows("48.0 KiB, 2 files");
    lab.shows("one hard link").shows("two hard link");
}

#[test]
fn the_filters_of_the_scan_hold_for_the_files() {
    let mut lab = open(&lab());
    lab.press("Enter 2 /bob Enter Enter").lists(&["run"]).shows("20.0 KiB, 1 file");
    lab.press("Esc 3 End Enter").shows("Only age=4-older").lists(&[RESUME, "old.tar"]);
    lab.press("4 /txt Enter Enter")
        .lists(&[RESUME])
        .press("Left f * Enter")
        .lists(&[&format!("ann/{RESUME}")]);
    lab.press("?").shows("without the filters that only a scan takes").shows("ext=txt");
}

/// The ages and the months are the scan's, and the list has the days.
#[test]
fn under_any_filter_the_rows_add_up_to_the_total_and_no_file_is_left_in_the_rest() {
    let (rng, folder) = (&mut Rng::new(3), tempfile::tempdir().unwrap());
    let rows = (0..600).map(|number| {
        let (kb, user) = ([1, 30, 2_000_000][rng.below(3)] + number, ["ann", "bob", "cy"][rng.below(3)]);
        let day = format!(
            "{}-{:02}-{:02}",
            [2023, 2025, 2026, 2026][rng.below(4)],
            1 + rng.below(11),
            1 + rng.below(28)
        );
        let (directory, ending) = (["", "a/", "a/b/"][rng.below(3)], ["nc", "TXT", "tar.gz"][rng.below(3)]);
        format!(
            "{kb} -rw-r--r-- {user} {day} /g/{directory}{number}.{ending} {}\n",
            ["", "", "tape"][rng.below(3)]
        )
    });
    save(&folder, "scan", "2026-12-24", &String::from_iter(rows));
    let (mut driver, mut sizes) = (open(&folder), BTreeSet::new());
    for _ in 0..60 {
        driver.press(["Esc Esc Esc", "Esc", "//g/a/ Enter", "//g/ Enter"][rng.below(4)]);
        driver.press(["2", "3", "3 t", "4", "4 t"][rng.below(5)]).press(&"Down ".repeat(rng.below(3)));
        let table = &driver.press("Enter 1").browser.listing().unwrap().table;
        let sums = [0, 1, 2].map(|at| table.entries().map(|row| row.sums()[at]).sum::<i128>());
        assert_eq!(sums, table.total);
        assert!(table.entries().all(|row| !row.name.is_empty()));
        sizes.insert(table.entries().count());
    }
    assert!(sizes.len() > 10, "{sizes:?}");
}

#[test]
fn f_finds_names_below_and_goes_to_one() {
    let mut lab = open(&lab());
    lab.press("f thesis").shows("Find below: thesis_").press("Enter").shows("3 names like *thesis*");
    lab.lists(&["ann/Thesis/", "ann/Thesis/thesis-final.pdf", "bob/my-THESIS.tex"])
        .shows("308.0 KiB, 2 files");
    lab.press("End Enter")
        .is_at("/g/lab/bob/", "my-THESIS.tex")
        .press("Esc")
        .is_at("/g/lab/", "bob/my-THESIS.tex");
    lab.press("f thesis* Enter").lists(&["ann/Thesis/", "ann/Thesis/thesis-final.pdf"]);
    lab.press("Enter").is_at("/g/lab/ann/Thesis/", "thesis-final.pdf");
    lab.press("f résumé Enter").shows("Nothing here has such a name").press("Left").lists(&[RESUME]);
    lab.press("f a/b Enter")
        .shows("A name has no slash")
        .press("Esc f [[:no:]]* Enter")
        .shows("That is no pattern");
}

#[test]
fn the_command_in_the_help_finds_the_same_names() {
    let folder = lab();
    let mut lab = open(&folder);
    let browser = &lab.press("2 /bob Enter Enter f t Enter").lists(&["bob/my-THESIS.tex", "bob/two"]).browser;
    let command = browser.question().command(&browser.selection, b"scan.parquet", 80);
    sh_with(folder.path(), &format!("cd $TMP; {command} --columns path"), "")
        .prints("/g/lab/bob/my-THESIS.tex\n/g/lab/bob/two\n");
}

#[test]
fn a_marked_file_is_printed_and_selects_itself_from_the_list() {
    let folder = lab();
    let script =
        "dirbrowse scan.dirs.zst | gpfs-list2files --under-from - --columns path scan.parquet > files";
    let mut pty = Pty::start(folder.path(), script);
    pty.wait_for("ann/").send("\r/run\r ").wait_for("1 mark: 20.0 KiB");
    pty.send("fpdf\r").wait_for("1 name like").send(" ").wait_for("2 marks: 320.0 KiB").send("q").exits(0);
    sh_with(folder.path(), "cat $TMP/files", "")
        .prints("/g/lab/ann/run\n/g/lab/ann/Thesis/thesis-final.pdf\n");
}

#[test]
fn a_list_of_another_scan_is_never_used() {
    let folder = lab();
    save(&folder, "later", "2026-12-25", FILES);
    let script = "cd $TMP; cp later.parquet other.parquet; cp scan.dirs.zst other.dirs.zst; cp scan.dirs.zst alone
        for name in pruned some; do cp scan.parquet $name.parquet; done; head -c 500 scan.parquet > cut.parquet
        dirsum -d 2 scan.dirs.zst > pruned.dirs; dirsum --where user=bob scan.dirs.zst > some.dirs; cp alone cut.dirs.zst";
    sh_with(folder.path(), script, "").ok();
    for (name, why) in [
        ("other.dirs.zst", "2026-12-25"),
        ("pruned.dirs", "pruned"),
        ("some.dirs", "another selection"),
        ("cut.dirs.zst", "cut.parquet"),
    ] {
        let mut driver = Driver::open(folder.path(), &[name]);
        driver.shows("only large files are shown").press("f").shows("That takes the list of files");
        assert!(driver.browser.messages.iter().any(|message| message.contains(why)), "{name}");
    }
    Driver::open(folder.path(), &["alone"]).lacks("note").press("Enter").lists(&["big.nc", "Thesis/", ""]);
    Pty::start(folder.path(), "dirbrowse --list later.parquet alone")
        .wait_for("is not this scan's list")
        .exits(2);
    Pty::start(folder.path(), "dirbrowse --list none alone").wait_for("none: No such file").exits(2);
    Pty::start(folder.path(), "dirbrowse --list scan.parquet < alone")
        .wait_for("f find")
        .send("\r")
        .wait_for("old.tar");
}

#[test]
fn the_selection_of_the_command_line_holds_for_the_files() {
    let folder = lab();
    let mut pty = Pty::start(folder.path(), "dirbrowse --newer 1y --exclude run --exclude bob scan.dirs.zst");
    let screen = pty.wait_for("ann/").send("f*\r").wait_for("names like").lines().join("\n");
    for (name, is_shown) in [("ann/big.nc", true), ("ann/run", false), ("old.tar", false), ("bob/", false)] {
        assert_eq!(screen.contains(name), is_shown, "{name} in\n{screen}");
    }
}

#[test]
fn with_an_old_scan_the_small_files_have_their_change_together() {
    let folder = lab();
    save(&folder, "old", "2026-12-21", &FILES.replace("20 -rws", "5 -rws").replace("2000000", "1500000"));
    let mut lab = Driver::open(folder.path(), &["scan.dirs.zst", "old.dirs.zst"]);
    let screen = super::driver::single_spaced(&lab.press("Enter").screen_of(100, 24));
    for row in ["1.9 GiB +488.3 MiB ", "40.0 KiB +15.0 KiB ", "(the small files together)", "20.0 KiB - "] {
        assert!(screen.contains(row), "{row} in\n{screen}");
    }
    assert!(!screen.contains("new or grown"), "{screen}");
}

#[test]
fn a_users_part_says_that_it_is_one_and_has_their_files() {
    let folder = tempfile::tempdir().unwrap();
    let inbox =
        "4 drwxrwxrwx bob 2026-12-01 /g/lab/bob/inbox\n9 -rw------- ann 2026-12-01 /g/lab/bob/inbox/a";
    save(&folder, "scan", "2026-12-24", &format!("{FILES}{inbox}"));
    let script = format!(
        "cd $TMP; dirpack -q --split user -o scans scan.dirs.zst
         gpfs-list2files -q {LAYOUT} --now 2026-12-24 --format parquet --split user -o lists scan.list
         cp scans/* lists/* ."
    );
    sh_with(folder.path(), &script, "").ok();
    let mut part = Driver::open(folder.path(), &["bob.dirs.zst"]);
    part.shows("Only user=bob (a part of a larger scan)")
        .lacks("note")
        .press("/ann Enter Enter")
        .lists(&["run"]);
    part.press("//g/lab/bob Enter /inbox Enter Space q").shows("others' data");
    Pty::start(folder.path(), "dirbrowse --list scan.parquet bob.dirs.zst")
        .wait_for("not of the same")
        .exits(2);
}

#[test]
fn a_list_that_is_overwritten_is_not_read() {
    let folder = lab();
    let mut lab = open(&folder);
    std::fs::write(folder.path().join("scan.parquet"), "").unwrap();
    lab.press("Enter").shows("INCOMPLETE: an input was overwritten").shows("big.nc").lacks("old.tar");
}
