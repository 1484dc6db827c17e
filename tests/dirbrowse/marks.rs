//! What marks add up to, and what is said before they are printed.

use super::driver::Driver;
use super::pty::Pty;
use super::{SITE, folder_with, pack, scan_text};
use crate::common::sh_with;

#[test]
fn marks_that_nest_count_once() {
    let mut site = Driver::open(folder_with(SITE).path(), &["scan"]);
    site.press("6 Space Space").shows("2 marks: 5.8 GiB").press("1").shows(">. 14.0 GiB");
    site.press("Space").shows("2 marks: 14.4 GiB").press("Up Enter").shows(">+ 8.6 GiB");
    site.press("Space")
        .shows("is marked already")
        .press("m")
        .shows("14.0 GiB /g/fs/bio/\n390.6 MiB /g/fs/geo/2019/\n");
    site.press("Esc Left Space").shows("2 marks: 5.8 GiB").press("m u").lacks("marks:");
}

#[test]
fn only_a_path_can_be_marked() {
    let mut site = Driver::open(folder_with(SITE).path(), &["scan"]);
    site.press("End Space").shows("cannot be marked").press("Tab Space").shows("Only directories and files");
    site.press("p /bio/old/ Enter")
        .shows("bio/old/ the rest")
        .press("Space")
        .shows("only a part of its directory");
    site.press("5 Space").shows("1 mark: 8.6 GiB").press("q");
    assert!(site.browser.is_done);
    assert_eq!(
        Vec::from_iter(site.browser.marks.outermost().map(|mark| mark.0)),
        [b"/g/fs/bio/run1/reads.bam"]
    );
}

#[test]
fn a_mark_under_a_filter_counts_whole_and_is_shown_before_it_is_printed() {
    let mut site = Driver::open(folder_with(SITE).path(), &["scan"]);
    site.press("2 Down Enter Space")
        .shows("1 mark: 2.3 GiB")
        .lacks("(!)")
        .press("Space")
        .shows("2 marks: 16.3 GiB (!)");
    site.press("Esc q")
        .shows("1 of 2 marked paths")
        .shows("14.0 GiB /g/fs/bio/\nalso holds others' data")
        .lacks("geo");
    assert!(!site.browser.is_done);
    assert!(!site.press("Esc").shows("[Owners]").browser.is_done);
    assert!(site.press("q q").browser.is_done);
}

#[test]
fn a_mark_above_what_was_scanned_may_hold_more() {
    let folder = folder_with(SITE);
    let script = r"cd $TMP; dirsum scan | sed 's/top=.*/top=\\x2fg\\x2ffs\\x2f/' > deeper; dirsum --where user=ann scan > part
        dirsum scan | sed 's/ time=/ scope=--maxdepth time=/' > limited";
    sh_with(folder.path(), script, "").ok();
    Driver::open(folder.path(), &["deeper"])
        .press("Left Space")
        .lacks("(!)")
        .press("Left Space q")
        .shows("only a part of it");
    Driver::open(folder.path(), &["limited"]).press("Space q").shows("did not enter every directory");
    Driver::open(folder.path(), &["part"]).press("Space q").shows("the scan is only a selection");
}

#[test]
fn what_the_scan_did_not_enter_is_never_cold_and_a_mark_on_it_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let guard =
        "0\t0\t0\t/g/fs/geo/2019/share/\text= left_out=protected state= type=f used= user=\n# dirs 2 end";
    pack(folder.path(), "scan", scan_text("2026-12-24", SITE).replace("# dirs 2 end", guard));
    let mut site = Driver::open(folder.path(), &["scan"]);
    site.press("6").lists(&["bio/old/"]).press("7").lacks("2019").press("1 Space").lacks("(!)");
    site.press("Space q").shows("/g/fs/geo/\nholds a mount").lacks("bio/");
    site.press("Esc //g/fs/geo/2019 Enter").shows("share/ not scanned");
}

#[test]
fn marked_cold_directories_select_their_files_from_the_list() {
    let folder = folder_with(SITE);
    let list = ["bio/old/guest/a", "bio/run1/b", "geo/2019/c"]
        .map(|name| format!("1 1 0  5 -rw-r--r-- 4 -- /g/fs/{name}\n"));
    std::fs::write(folder.path().join("list"), list.concat()).unwrap();
    let mut pty = Pty::start(folder.path(), "dirbrowse scan | gpfs-list2files --under-from - list > files");
    pty.wait_for("bio/").send("6").wait_for("geo/2019/").send("  ").wait_for("2 marks").send("q").exits(0);
    sh_with(folder.path(), "cut -f5 $TMP/files", "").prints("/g/fs/bio/old/guest/a\n/g/fs/geo/2019/c\n");
}

#[test]
fn the_selection_of_the_command_line_is_a_filter_too() {
    let folder = folder_with(SITE);
    for (selection, clause) in [
        ("--where user=ann --where user=cy", "also holds others' data"),
        ("--older 1y", "also holds data that is not selected"),
        ("--exclude-from <(echo guest)", "also holds data that is not selected"),
        ("--under /g/fs/bio/old --under /g/fs/geo", "also holds data that is not selected"),
    ] {
        let mut pty = Pty::start(folder.path(), &format!("dirbrowse {selection} scan > paths 2> messages"));
        pty.wait_for("bio/").wait_for("Only ").send(" ").wait_for("1 mark: 14.0 GiB (!)");
        pty.send("q").wait_for(clause).send("q").exits(0);
        let expected = format!("/g/fs/bio/\ndirbrowse: warning: \"/g/fs/bio/\" {clause}\n");
        sh_with(folder.path(), "cd $TMP; cat paths messages", "").prints(&expected);
    }
}

#[test]
fn an_owners_part_shows_only_their_data_and_says_where_there_is_more() {
    let folder = folder_with(SITE);
    sh_with(folder.path(), "cd $TMP; dirpack -q --split user -o parts scan", "").ok();
    let mut part = Driver::open(folder.path(), &["parts/ann.dirs.zst"]);
    part.shows("Only user=ann (a part of a larger scan)");
    part.lists(&["bio/", "home/"]).lacks("warning").press("Tab").lists(&["ann:/"]).lacks("warning");
    part.press("6").lists(&["bio/old/"]).shows("also holds others' data").lacks("warning");
    part.press("Space q").shows("4.8 GiB /g/fs/bio/old/\nalso holds others' data");
}
