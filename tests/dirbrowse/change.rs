//! `--before`: growth, moves and recalls.

use tempfile::TempDir;

use super::driver::Driver;
use super::pty::Pty;
use super::{folder_with, pack, scan_text};
use crate::common::sh_with;

const OLD: &str = "
    0 /g/ root 2026-12 type=d
    4000000 /g/grower/logs/ ann 2026-12 file=run.log
    9000000 /g/grower/data/ bob 2026-12 file=input.nc
    30000000 /g/recaller/x/ cy 2020-01 state=migrated file=a.tar
    7000000 /g/shelved/ cy 2020-01
    50000000 /g/renamer/draft/ dee 2026-10 file=set.h5
    20000001 /g/giver/gift/deep/ eve 2026-10
    10 /g/giver/ eve 2026-10
    10 /g/taker/ eve 2026-10
    3000002 /g/cleaned/ eve 2026-10
";
const NEW: &str = "
    0 /g/ root 2026-12 type=d
    44000000 /g/grower/logs/ ann 2026-12 file=run.log
    2000000 /g/grower/logs/ ann 2026-12 file=second.log
    9000000 /g/grower/data/ bob 2026-12 file=input.nc
    30000000 /g/recaller/x/ cy 2026-12 file=a.tar
    7000000 /g/shelved/ cy 2020-01 state=migrated
    50000000 /g/renamer/final/ dee 2026-10 file=set.h5
    20000001 /g/taker/got/deep/ fay 2026-10
    10 /g/giver/ eve 2026-10
    10 /g/taker/ eve 2026-10
    1000003 /g/fresh/ eve 2026-10
";

fn two_weeks() -> TempDir {
    let folder = folder_with(NEW);
    pack(folder.path(), "old", scan_text("2026-12-17", OLD));
    folder
}

#[test]
fn growth_is_told_from_a_rename_and_a_recall() {
    let mut driver = Driver::open(two_weeks().path(), &["scan", "old"]);
    driver
        .shows("In all, 28.6 GiB recalled, 6.7 GiB migrated")
        .shows("since 2026-12-17")
        .shows("(+60.1 GiB)");
    driver.lists(&[
        "grower/",
        "recaller/",
        "fresh/",
        "renamer/",
        "taker/",
        "giver/",
        "",
        "cleaned/",
        "shelved/",
    ]);
    for text in [
        "grower/\n",
        "recaller/ recalled",
        "fresh/ new",
        "renamer/ 1 moved",
        "cleaned/ gone",
        "shelved/ migrated",
    ] {
        driver.shows(text);
    }
    driver
        .press("Enter Enter")
        .is_at("/g/grower/logs/", "run.log")
        .shows("+38.1 GiB")
        .shows("ann 2026-12 run.log\n");
    driver
        .press("Down")
        .shows("second.log new or grown")
        .shows("may be a file of up to 1.0 GiB in the other");
    driver
        .press("//g/renamer Enter")
        .lists(&["final/"])
        .shows("47.7 GiB 0 ")
        .shows("final/: probably was draft/");
    driver.press("Enter").shows("This probably was /g/renamer/draft/").shows("47.7 GiB 0 ").lacks("new");
    driver.press("//g/ Enter 5").lists(&[
        "grower/logs/run.log",
        "recaller/x/a.tar",
        "grower/logs/second.log",
        "renamer/final/set.h5",
        "grower/data/input.nc",
    ]);
    driver.shows("a.tar recalled").shows("(+60.1 GiB)").press("2").shows("cy 28.6 GiB recalled, 6.7 GiB");
}

#[test]
fn the_first_screen_does_not_wait_for_the_comparison_but_the_cold_one_does() {
    let mut driver = Driver::open_uncompared(two_weeks().path(), &["scan", "old"]);
    driver.shows("Still comparing").shows("+40.1 GiB").shows("taker/\n").shows("+19.1 GiB").lacks("recalled");
    driver.press("6").shows("waits until the scans").shows("working...");
    driver.compare().lacks("Still comparing").lists(&["shelved/"]).press("1").lacks("+19.1 GiB");
}

#[test]
fn places_are_those_of_the_change_or_of_the_data_and_have_both_columns() {
    let mut driver = Driver::open(two_weeks().path(), &["scan", "old"]);
    driver.press("p").shows("Where the change is").shows("CHANGE v").shows("(+60.1 GiB)");
    driver.lists(&["grower/logs/", "recaller/x/", "fresh/", "cleaned/", "shelved/"]);
    driver.shows("43.9 GiB +40.1 GiB").shows("x/ recalled").shows("0 B -2.9 GiB").shows("cleaned/ gone");
    driver.press("s").shows("Where the data is").is_at("/g/", "renamer/final/").shows("47.7 GiB 0 ");
    driver.shows("43.9 GiB +40.1 GiB").shows("(+60.1 GiB)");
}

fn changed(old: &str, new: &str) -> Driver {
    let folder = folder_with(&format!("0 /g/ root 2026-12 type=d\n1 /g/same/ ann 2026-12\n{new}"));
    let old = format!("0 /g/ root 2026-12 type=d\n1 /g/same/ ann 2026-12\n{old}");
    pack(folder.path(), "old", scan_text("2026-12-17", &old));
    Driver::open(folder.path(), &["scan", "old"])
}

#[test]
fn a_place_inside_another_is_no_part_of_that_ones_change() {
    let mut driver = changed(
        "1024 /g/a/ ann 2026-12\n1024 /g/a/b/ ann 2026-12",
        "9216 /g/a/ ann 2026-12\n5120 /g/a/b/ ann 2026-12",
    );
    for keys in ["p", "s"] {
        driver.press(keys).shows("9.0 MiB +8.0 MiB").shows("5.0 MiB +4.0 MiB").shows("a/ the rest");
    }
}

#[test]
fn places_among_many_small_siblings_add_up() {
    let rows = |step: usize| {
        let kb = |number: usize| if number % 97 == 5 { 5000 + step * number } else { 1 };
        String::from_iter((0..400).map(|number| format!("{} /g/many/{number}/ ann 2026-12\n", kb(number))))
    };
    let mut driver = changed(&rows(0), &rows(10));
    let table = &driver.press("p").browser.listing().unwrap().table;
    let found = Vec::from_iter(table.entries().map(|row| (row.name, row.sums()[0], row.change()[0])));
    let names = [("102", 1020), ("199", 1990), ("296", 2960), ("393", 3930), ("5", 50)];
    assert_eq!(found.len(), names.len());
    for (row, (name, gain)) in found.into_iter().zip(names) {
        assert_eq!(row, (format!("many/{name}/").as_bytes(), 5000 + gain, gain));
    }
}

#[test]
fn new_data_beside_a_loss_on_tape_is_no_recall() {
    let mut driver = changed(
        "14680064 /g/p/old/ cy 2020-01 state=migrated\n9 /g/q/x/ cy 2020-01 state=migrated\n1 /g/q/ cy 2020-01",
        "14680064 /g/p/run/ cy 2026-12 ext=nc\n1 /g/q/ cy 2020-01",
    );
    driver
        .lacks("recalled")
        .shows("p/ gone from tape")
        .shows("14.0 GiB that was on tape only is no longer here");
    driver.lists(&["p/", "same/", "", "q/"]).shows("q/ 9.0 KiB gone from tape");
}

#[test]
fn what_is_new_or_recalled_is_not_cold() {
    let mut driver = changed(
        "500 /g/back/ cy 2020-01 state=migrated\n300 /g/idle/ cy 2020-01",
        "500 /g/back/ cy 2020-01\n400 /g/copied/ cy 2019-01 ext=nc\n300 /g/idle/ cy 2020-01",
    );
    driver.press("6").lists(&["idle/"]).press("7").lists(&["idle/"]);
}

#[test]
fn a_named_file_that_has_moved_is_no_change() {
    let mut driver = changed(
        "9000000 /g/a/ cy 2026-12 file=set.h5\n1 /g/a/ cy 2026-12\n2 /g/b/ cy 2026-12",
        "9000000 /g/b/ cy 2026-12 file=set.h5\n1 /g/a/ cy 2026-12\n2 /g/b/ cy 2026-12",
    );
    driver
        .shows("8.6 GiB 0 ")
        .shows("b/ 1 moved")
        .press("Enter")
        .shows("set.h5 moved\n")
        .shows("probably was /g/a/set.h5");
}

#[test]
fn what_is_gone_can_be_opened_but_not_marked() {
    let mut driver = Driver::open(two_weeks().path(), &["scan", "old"]);
    driver
        .press("/cleaned Enter Space")
        .shows("Only the old scan has this")
        .press("Enter")
        .shows("0 B (-2.9 GiB)");
}

#[test]
fn each_change_is_that_of_dirdiff() {
    let folder = two_weeks();
    sh_with(folder.path(), "cd $TMP; dirdiff -q old scan > diff", "").exits(0);
    for filter in ["", "2 /eve Enter Enter", "2 /fay Enter Enter"] {
        let mut driver = Driver::open(folder.path(), &["scan", "old"]);
        driver.press(filter);
        for directory in [
            "",
            "giver",
            "giver/gift",
            "taker",
            "taker/got",
            "taker/got/deep",
            "renamer",
            "grower",
            "cleaned",
        ] {
            for view in ["1", "2", "4 t"] {
                let browser = &driver.press(&format!("//g/{directory}/ Enter {view}")).browser;
                let question = browser.question();
                let command = question.command(&browser.selection, b"diff", 200);
                let rows = "awk -F, 'NR > 1 && $1 != \"(other)\" {print $1, $2, $3, $4}' | LC_ALL=C sort";
                let expected =
                    sh_with(folder.path(), &format!("cd $TMP; {command} -q --format csv | {rows}"), "");
                let start = if question.view.is_grouping() {
                    ""
                } else {
                    str::from_utf8(&question.directory).unwrap()
                };
                let entries = browser.listing().unwrap().table.entries();
                let changed = entries.filter(|entry| entry.name.ends_with(b"/") && entry.change() != [0; 3]);
                expected.prints(&String::from_iter(changed.map(|entry| {
                    let [kb, files, bytes] = entry.change();
                    format!("{start}{} {kb} {files} {bytes}\n", str::from_utf8(entry.name).unwrap())
                })));
            }
        }
    }
}

#[test]
fn an_old_scan_without_tags_still_gives_the_change_of_directories() {
    let folder = two_weeks();
    sh_with(folder.path(), "cd $TMP; dirsum --tag none old > plain", "").ok();
    let mut driver = Driver::open(folder.path(), &["scan", "plain"]);
    driver.shows("the scans differ in tags").shows("+40.1 GiB").lacks("migrated");
    driver.press("Tab").shows("the old scan cannot be compared here").lacks("CHANGE").shows("ann");
}

#[test]
fn the_tool_finds_moves_in_the_background_and_shows_a_diff_too() {
    let folder = two_weeks();
    Pty::start(folder.path(), "dirbrowse --before <(dirsum old) scan")
        .wait_for("renamer/ 1 moved")
        .send("q")
        .exits(0);
    let mut pty = Pty::start(folder.path(), "dirdiff -q old scan | dirbrowse");
    pty.wait_for("+40.1 GiB")
        .wait_for("-2.9 GiB")
        .wait_for("recaller/ recalled")
        .wait_for("renamer/ 1 moved")
        .send("q")
        .exits(0);
    Pty::start(folder.path(), "dirbrowse --no-moves --before old scan")
        .wait_for("+19.1 GiB")
        .send("q")
        .exits(0);
    Pty::start(folder.path(), "dirdiff old scan | dirbrowse --before old").wait_for("is a diff").exits(2);
}
