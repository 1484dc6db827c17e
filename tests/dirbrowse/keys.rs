//! Moving about, sorting, filtering and finding.

use super::driver::Driver;
use super::{SITE, folder_with, pack, scan_text};
use crate::common::sh_with;

fn site() -> Driver {
    Driver::open(folder_with(SITE).path(), &["scan"])
}

/// Each of its directories is cold and holds one named file, and the later ones are larger.
fn wide(count: usize) -> Driver {
    let rows = (1..=count).map(|number| format!("{number} /g/d{number:05}/ ann 2020-01 file=f\n"));
    Driver::open(folder_with(&(String::from_iter(rows) + "0 /g/ ann 2026-12\n")).path(), &["scan"])
}

#[test]
fn it_opens_at_the_first_branch_and_comes_back_to_the_row_that_was_left() {
    let mut site = site();
    site.is_at("/g/fs/", "bio/").lists(&["bio/", "geo/", "home/", ""]);
    site.press("j Enter Down").is_at("/g/fs/geo/", "2019/");
    site.press("Backspace").is_at("/g/fs/", "geo/").press("l").is_at("/g/fs/geo/", "2019/");
    site.press("h k Right Enter")
        .lists(&["reads.bam", ""])
        .press("Enter")
        .is_at("/g/fs/bio/run1/", "reads.bam");
    site.press("Left Left Left Left Left Left").is_at("/", "g/");
}

#[test]
fn a_directory_with_data_of_its_own_is_a_branch() {
    let folder = folder_with("900 /g/ ann 2026-12\n1000 /g/a/b/ ann 2026-12");
    Driver::open(folder.path(), &["scan"]).is_at("/g/", "a/");
}

#[test]
fn a_small_scan_opens_at_its_top_and_not_in_the_parent_that_holds_the_tops_own_entry() {
    let folder = folder_with("4 / root 2026-12 type=d\n8 /g/a/ ann 2026-12\n8 /g/b/ ann 2026-12");
    Driver::open(folder.path(), &["scan"]).is_at("/g/", "a/");
}

#[test]
fn pages_and_ends() {
    let mut wide = wide(100);
    let page = wide.browser.page;
    wide.press("PageDown").is_at("/g/", &format!("d{:05}/", 100 - page)).lacks("d00100/");
    wide.press("PageUp Up").is_at("/g/", "d00100/");
    wide.press("End Down Up").is_at("/g/", "d00001/").shows("100/101").shows("d00001/");
    wide.press("Home").is_at("/g/", "d00100/");
}

#[test]
fn sorting_keeps_the_cursor_on_its_row_unless_it_is_at_the_top() {
    let mut site = site();
    site.press("Enter").lists(&["run1/", "old/"]).press("n").lists(&["old/", "run1/"]).shows("NAME ^");
    site.is_at("/g/fs/bio/", "old/").press("Down n").lists(&["run1/", "old/"]).is_at("/g/fs/bio/", "run1/");
    site.press("Left s").shows("SIZE v").press("s").shows("FILES v").lists(&["bio/", "home/", "geo/", ""]);
    site.press("s")
        .shows("USED v")
        .lists(&["bio/", "home/", "geo/", ""])
        .press("r")
        .lists(&["", "geo/", "home/", "bio/"]);
}

#[test]
fn apparent_size_shows_what_is_on_tape() {
    let folder = folder_with("9000 /g/tape/ ann 2020-01 state=migrated\n100 /g/disk/ ann 2026-12");
    let mut driver = Driver::open(folder.path(), &["scan"]);
    driver.lists(&["disk/", "tape/"]).press("Down").shows("tape/: has 8.8 MiB on tape");
    driver.press("6").shows("tape/ 8.8 MiB on tape").press("1");
    driver.press("a").lists(&["tape/", "disk/"]).is_at("/g/", "tape/").shows("8.9 MiB apparent");
}

#[test]
fn an_owner_filters_every_view_until_esc() {
    let mut site = site();
    site.press("Tab Down Enter").shows("Only user=bob").lists(&["geo/", "bio/"]);
    site.press("p").lists(&["geo/maps/", "bio/old/guest/", "geo/2019/"]);
    site.press("4")
        .lists(&["tif:/", "txt:/"])
        .press("Down Enter")
        .shows("Only user=bob, ext=txt")
        .lists(&["bio/"]);
    site.press("Esc")
        .shows("[Kinds]")
        .is_at("/g/fs/", "txt:/")
        .press("Esc")
        .lacks("Only")
        .is_at("/g/fs/", "bob:/");
    // After a walk under the filter, Esc stays in the directory that was found.
    site.press("Enter Down Enter Esc").lacks("Only").lists(&["run1/", "old/"]);
}

#[test]
fn ages_come_in_their_order_and_other_tags_follow() {
    let mut site = site();
    site.press("3").shows("0-under-30d from 2026-11").shows("under 30d\n").lists(&[
        "0-under-30d:/",
        "1-under-90d:/",
        "4-older:/",
    ]);
    site.press("End Enter").shows("Only age=4-older").lists(&["bio/", "geo/"]);
    site.press("Esc t").shows("USED ^").press("Home").is_at("/g/fs/", "2019-06:/");
    site.press("4 t t").lists(&["f:/", "d:/"]).press("t End").shows("(none)").press("Enter").lists(&[""]);
}

#[test]
fn a_row_of_a_ranking_leads_to_its_directory_and_esc_leads_back() {
    let mut site = site();
    site.press("5 Enter").is_at("/g/fs/bio/run1/", "reads.bam").press("Esc").shows("[Files]");
    site.press("6").lists(&["bio/old/", "geo/2019/"]).press("Down Enter").is_at("/g/fs/geo/2019/", "");
    site.press("Esc").is_at("/g/fs/", "geo/2019/").press("- - - - -").shows("Unused for 30d");
    site.lists(&["bio/old/", "geo/2019/"]).press("+ + + + + + +").shows("Unused for 5y");
}

#[test]
fn a_ranking_grows_as_the_cursor_nears_its_end() {
    let mut wide = wide(300);
    wide.press("5").shows("1/25+").press("End").is_at("/g/", "d00276/f").shows("25/100+");
    wide.press("End").press("End").is_at("/g/", "d00001/f").shows("300/300").lacks("300+");
    wide.press("Enter Esc").is_at("/g/", "d00001/f");
}

#[test]
fn finding_a_name() {
    let mut site = site();
    site.press("/O").is_at("/g/fs/", "bio/").press("Down").is_at("/g/fs/", "geo/");
    site.press("m").is_at("/g/fs/", "home/").press("q").shows("No name here has that.").shows("Find: Omq_");
    site.press("Backspace Esc").is_at("/g/fs/", "bio/");
    site.press("/o Enter / Enter / Enter").is_at("/g/fs/", "home/").press("/ Enter").is_at("/g/fs/", "bio/");
}

#[test]
fn a_name_is_found_in_any_case_and_spelling_or_by_a_pattern() {
    let names = ["first", "Re\u{301}sume\u{301}", "ÅR", "a.cpp", "b.c", "photo[1]", r"tab\x09bed"];
    let rows = names.iter().zip(1..).map(|(name, rank)| format!("{} /g/{name}/ ann 2026-12\n", 99 - rank));
    let mut driver = Driver::open(folder_with(&String::from_iter(rows)).path(), &["scan"]);
    for (typed, row) in [("RÉSUMÉ", 1), ("a\u{30a}r", 2), (".c", 3), ("*.C", 4), ("o[1]", 5), (r"b\x09b", 6)]
    {
        driver.press(&format!("Home /{typed}")).is_at("/g/", &format!("{}/", names[row])).press("Esc");
    }
}

#[test]
fn a_scan_without_access_times_never_says_unused() {
    let folder = tempfile::tempdir().unwrap();
    pack(folder.path(), "scan", scan_text("2026-12-24", SITE).replace("btime=", "atime=no btime="));
    let mut driver = Driver::open(folder.path(), &["scan"]);
    driver.shows("MODIFIED").press("6").shows("Unchanged for 1y");
    for keys in ["1", "2", "3", "t", "5", "6", "7", "?"] {
        let screen = driver.press(keys).screen_of(100, 40).to_lowercase();
        assert!(!["used", "last use", "read or"].iter().any(|word| screen.contains(word)), "{screen}");
    }
}

#[test]
fn going_to_a_path() {
    let mut site = site();
    site.press("//g/fs/home/ann Enter").is_at("/g/fs/home/ann/", "");
    site.press("/g/fs/bio Enter")
        .is_at("/g/fs/bio/", "run1/")
        .press("/old/guest/ Enter")
        .is_at("/g/fs/bio/old/guest/", "");
    site.press("//g/fs/bio/run1/reads.bam Enter").is_at("/g/fs/bio/run1/", "reads.bam").lacks("has no");
    site.press("//g/no/such Enter").shows("The scan has no such path.").is_at("/g/fs/bio/run1/", "reads.bam");
    site.press("//g/fs/goe Enter")
        .shows("The scan has no \"goe\" here")
        .press("Esc")
        .is_at("/g/fs/bio/run1/", "reads.bam");
}

#[test]
fn keys_wait_for_their_rows_only_while_the_answer_may_be_quick() {
    let mut site = site();
    site.press_only("Enter Down Enter");
    site.keyboard.apply_to(&mut site.browser, true);
    assert!(site.keyboard.has_waiting_keys());
    site.shows("working...").lacks("Reading").browser.seconds_of_work = 3;
    site.shows("Reading the scan, 3 s so far.").settle().is_at("/g/fs/bio/old/", "");

    site.press_only("Left Down Enter Left ?");
    site.keyboard.apply_to(&mut site.browser, false);
    site.shows("Ctrl-C").press("Esc").is_at("/g/fs/", "bio/");
}

#[test]
fn a_scan_without_tags_has_the_views_that_it_can() {
    let folder = folder_with(SITE);
    sh_with(folder.path(), "cd $TMP; dirsum --tag none scan > plain; dirsum --tag user scan > users", "")
        .ok();
    let mut plain = Driver::open(folder.path(), &["plain"]);
    plain.shows("gpfs-list2dir --tag all adds Owners, Ages, Kinds, Files, Cold, Reclaim").lacks("OWNER");
    plain.press("Tab 5 t +").shows("[Directories]\n").lists(&["bio/", "geo/", "home/", ""]);
    Driver::open(folder.path(), &["users"])
        .shows("adds Ages, Kinds, Cold, Reclaim")
        .press("Tab")
        .shows("[Owners]");
}

#[test]
fn cold_refuses_and_warns_as_dirtop_does() {
    let folder = folder_with(SITE);
    sh_with(folder.path(), "cd $TMP; dirsum --where user=ann scan > part", "").ok();
    let mut part = Driver::open(folder.path(), &["part"]);
    part.shows("Only --where user=ann (in the scan)").press("6").shows("--cold cannot judge this input");
    pack(folder.path(), "records", scan_text("2026-12-24", &SITE.replace("type=d", "")));
    Driver::open(folder.path(), &["records"]).press("6").shows("warning: the scan has no entry of type d");
}

#[test]
fn keys_before_the_paths_are_roots() {
    let folder = folder_with(SITE);
    sh_with(folder.path(), "cd $TMP; dirsum --by user --tag all scan > keyed", "").ok();
    let mut keyed = Driver::open(folder.path(), &["keyed"]);
    keyed.shows("(all roots)").lists(&["ann:/", "bob:/", "cy:/", "root:/"]);
    keyed
        .press("Down Enter //g/fs Enter")
        .lists(&["geo/", "bio/"])
        .press("Left Left Left")
        .is_at("", "bob:/");
}

#[test]
fn every_screen_can_be_drawn_at_any_size() {
    let mut site = site();
    for keys in ["", "Space 2", "3", "5", "6", "7", "p", "?", "Esc m", "Esc /x", "Esc f"] {
        site.press(keys);
        for (width, height) in [(0, 0), (1, 1), (2, 30), (14, 3), (30, 8), (79, 5), (119, 40), (300, 90)] {
            let screen = site.screen_of(width, height);
            assert!(width < 30 || height < 8 || screen.contains("/g/fs/"), "{screen}");
        }
    }
}

#[test]
fn reclaim_gives_each_row_its_reason() {
    let mut site = site();
    site.press("BackTab").lists(&["bio/old/", "geo/2019/", "home/ann/.ccache/"]);
    site.shows("bio/old/ cold")
        .shows(".ccache/ cache")
        .shows("(cold is 1y): 5.8 GiB in all, cache 7.8 MiB, cold 5.8 GiB");
    site.press("2 Enter 7").shows("bio/old/ cold, holds more").shows("bio/old/: also holds others' data");
}

#[test]
fn a_long_path_keeps_its_first_name_and_its_last() {
    let deep = format!("/g/lab/{}end/", "a-level/".repeat(20));
    let folder = folder_with(&format!("5 {deep} ann 2026-12 file=big.nc\n1 /g/other/ ann 2026-12"));
    Driver::open(folder.path(), &["scan"])
        .press("5")
        .shows("2026-12 lab/a-level/a-level/.../a-level/end/big.nc\n");
}
