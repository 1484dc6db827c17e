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
    driver.shows("since 2026-12-17").shows("(+60.1 GiB)");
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
    driver.press("//g/renamer Enter").lists(&["final/"]).shows("47.7 GiB 0 ").shows("final/: was draft/");
    driver.press("Enter").shows("This was /g/renamer/draft/").shows("47.7 GiB 0 ").lacks("new");
    driver.press("//g/ Enter 5").lists(&[
        "grower/logs/run.log",
        "recaller/x/a.tar",
        "grower/logs/second.log",
        "renamer/final/set.h5",
        "grower/data/input.nc",
    ]);
    driver.shows("a.tar recalled").shows("(+60.1 GiB)").press("2").shows("cy recalled");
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
fn each_change_is_that_of_dirdiff_with_moves() {
    let folder = two_weeks();
    sh_with(folder.path(), "cd $TMP; dirdiff -q --moves old scan > diff", "").exits(0);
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
    let mut pty = Pty::start(folder.path(), "dirdiff -q --moves old scan | dirbrowse");
    pty.wait_for("+40.1 GiB").wait_for("-2.9 GiB").wait_for("recaller/ recalled").send("q").exits(0);
    Pty::start(folder.path(), "dirdiff old scan | dirbrowse --before old").wait_for("is a diff").exits(2);
}
