//! What the real tool draws, for good input and bad.

use std::path::Path;

use bstr::ByteSlice;
use serde_json::Value;

use super::driver::single_spaced;
use super::pty::Pty;
use super::{SITE, folder_with, pack, scan_text};
use crate::common::sh_with;

/// Checks that the screen has the rows of a table of dirtop, in the same order, with their sizes, files, owners and months.
#[track_caller]
fn assert_has_rows_of(pty: &Pty, folder: &Path, dirtop: &str, directory: &str) {
    let table = single_spaced(sh_with(folder, &format!("cd $TMP; {dirtop}"), "").text());
    let without_bar = |line: &str| {
        Vec::from_iter(
            line.split(' ')
                .filter(|word| !word.starts_with(['#', '>']) && !word.ends_with('%'))
                .map(String::from),
        )
    };
    let rows = table.lines().skip(1).filter(|line| !line.starts_with('#') && !line.ends_with("(other)"));
    let expected = Vec::from_iter(rows.map(without_bar).map(|words| {
        let [size, unit, files, _, _, owner, used, path @ ..] = &words[..] else { panic!("{table}") };
        format!("{size} {unit} {files} {owner} {used} {}", path.join(" ").strip_prefix(directory).unwrap())
    }));
    let screen = single_spaced(&pty.lines().join("\n"));
    let below_headings = screen.lines().skip_while(|line| !line.starts_with("SIZE")).skip(1);
    let rows = below_headings.take_while(|line| !line.is_empty()).filter(|line| !line.contains(" here)"));
    assert_eq!(Vec::from_iter(rows.map(|line| without_bar(line).join(" "))), expected, "\n{screen}");
    assert!(!expected.is_empty());
}

#[test]
fn the_screen_has_the_rows_of_dirtop_however_the_scan_comes() {
    let folder = folder_with(SITE);
    for command in [
        "dirbrowse scan",
        "dirbrowse < scan",
        "cat scan | dirbrowse",
        "dirsum scan | gzip | dirbrowse -",
        "dirsum scan | sort -r > unsorted; dirbrowse unsorted",
    ] {
        let mut pty = Pty::start(folder.path(), command);
        assert_has_rows_of(pty.wait_for("home/"), folder.path(), "dirtop -d 3 scan", "/g/fs/");
        assert_has_rows_of(pty.send("6").wait_for("2019/"), folder.path(), "dirtop --cold 1y scan", "/g/fs/");
        pty.send("2").wait_for("[Owners]").send("\x1b[B\r").wait_for("user=bob").send("j\r").wait_for("old/");
        let dirtop = "dirtop -d 4 -n all --under /g/fs/bio/ --where user=bob";
        assert_has_rows_of(&pty, folder.path(), &format!("{dirtop} scan"), "/g/fs/bio/");
        pty.send("?").wait_for(dirtop).send("qq").exits(0);
    }
}

const AWKWARD_NAMES: [&str; 7] = [
    "日本語のデータ",
    "e\u{301}te\u{301}",
    r"\x1b[2J\x1b]0;title\x07",
    r"new\x0aline",
    r"\xff\xc2\x9b31m",
    "\u{202e}gpj.exe",
    r"it's\x20$(here)",
];

fn awkward_folder() -> tempfile::TempDir {
    let rows = AWKWARD_NAMES
        .iter()
        .zip(1..)
        .map(|(name, rank)| format!("{} /g/{name}/x/ 山田 2026-12\n", 900 - rank));
    folder_with(&String::from_iter(rows))
}

#[test]
fn names_cannot_act_on_the_terminal_and_wide_ones_line_up() {
    let folder = awkward_folder();
    let mut pty = Pty::start(folder.path(), "dirbrowse scan > paths");
    assert_has_rows_of(pty.resize(100, 24).wait_for("here)/"), folder.path(), "dirtop -d 2 scan", "/g/");
    let column_of =
        |row, text| (0..100).find(|&column| pty.screen().cell(row, column).unwrap().contents() == text);
    assert_eq!(column_of(3, "日").unwrap(), column_of(4, "e\u{301}").unwrap());
    assert_eq!(column_of(3, "山").unwrap() + 10, column_of(2, "U").unwrap());
    assert!(
        !pty.bytes.contains_str("\x1b]")
            && !pty.bytes.contains_str("\u{9b}")
            && !pty.bytes.contains_str("\u{202e}")
    );
    pty.send("       ").wait_for("7 marks").send("q").exits(0);
    sh_with(folder.path(), "cd $TMP; dirtop -d 2 --format paths scan | sort | cmp - <(sort paths)", "").ok();
}

#[test]
fn the_command_in_the_help_can_be_pasted_into_a_shell() {
    let folder = awkward_folder();
    let mut pty = Pty::start(folder.path(), "dirbrowse scan");
    pty.wait_for("here)/").send("2").wait_for("[Owners]").send("\r").wait_for("Only user");
    for rank in 1..=AWKWARD_NAMES.len() {
        let lines = pty.send("\r?").wait_for("as text").lines();
        let command = lines
            .iter()
            .skip_while(|line| !line.starts_with("dirtop"))
            .take_while(|line| !line.starts_with("Up"));
        let command = Vec::from_iter(command.map(|line| line.trim_end())).join("\n");
        let ran = sh_with(folder.path(), &format!("cd $TMP; {command} --format json"), "").ok();
        assert_eq!(
            serde_json::from_slice::<Value>(&ran.stdout).unwrap()["total"]["kb"],
            900 - rank,
            "{command}"
        );
        pty.send("qh").wait_for("here)/").send("j");
    }
}

#[test]
fn the_c_locale_gets_only_ascii_and_no_color_gets_no_colour() {
    let folder = awkward_folder();
    let has_colour =
        |pty: &Pty| (0..80).any(|x| pty.screen().cell(4, x).unwrap().fgcolor() != vt100::Color::Default);
    assert!(has_colour(Pty::start(folder.path(), "dirbrowse scan").wait_for("here)/")));
    let mut pty = Pty::start(folder.path(), "LC_ALL=C NO_COLOR=1 dirbrowse scan");
    pty.wait_for(r"e\xcc\x81te\xcc\x81/");
    assert!(!has_colour(&pty) && pty.screen().cell(3, 5).unwrap().inverse());
    assert!(pty.send("2\r\r?").wait_for("as text").bytes.is_ascii());
}

#[test]
fn a_resize_keeps_the_cursor_in_view_and_uses_the_room() {
    let long = "a-very-long-name-".repeat(4);
    let folder =
        folder_with(&String::from_iter((1..=40).map(|kb| format!("{kb} /g/{long}{kb}/ ann 2026-12\n"))));
    let mut pty = Pty::start(folder.path(), "dirbrowse scan");
    pty.wait_for("...").send("\x1b[F").wait_for("40/40");
    pty.resize(200, 50).wait_for("APPARENT").wait_for(&format!("{long}40/"));
    assert!(pty.lines()[42].starts_with('>') && pty.lines()[49].starts_with("? help"));
    pty.resize(40, 10).wait_for("40/40");
    assert!(
        pty.lines()[7].starts_with('>') && pty.lines()[7].trim_end().ends_with("-1/"),
        "{:#?}",
        pty.lines()
    );
}

#[test]
fn an_incomplete_scan_says_so_on_every_screen_and_after_the_paths() {
    let folder = tempfile::tempdir().unwrap();
    let text = scan_text("2026-12-24", SITE) + "# incomplete: a test\n";
    pack(folder.path(), "packed", &text);
    std::fs::write(folder.path().join("text"), text).unwrap();
    for name in ["packed", "text"] {
        let mut pty = Pty::start(folder.path(), &format!("dirbrowse {name} > paths"));
        for (keys, text) in
            [(" ", "1 mark"), ("2", "[Owners]"), ("6", "[Cold]"), ("?", "as text"), ("qm", "1 marked path")]
        {
            assert!(
                pty.wait_for("/g/fs/").send(keys).wait_for(text).lines()[2].starts_with("INCOMPLETE: a test")
            );
        }
        pty.send("qq").exits(1).wait_for(&format!("warning: {name}:"));
        sh_with(folder.path(), "cat $TMP/paths", "").prints("/g/fs/bio/\n# incomplete: a test\n");
    }
}

#[test]
fn damage_that_a_screen_meets_is_shown_from_then_on() {
    let folder = tempfile::tempdir().unwrap();
    let rows = (0..4000)
        .map(|number| format!("{} /g/{}/{number}/ ann 2026-12\n", 1 + number % 2, ["b", "a"][number % 2]));
    let ran = sh_with(
        folder.path(),
        "dirsum | dirpack --frame-size 4K",
        scan_text("2026-12-24", &String::from_iter(rows)),
    );
    let mut packed = ran.ok().stdout.to_vec();
    let inside_a = packed.len() / 5;
    packed[inside_a..inside_a + 400].fill(0);
    std::fs::write(folder.path().join("scan"), &packed).unwrap();
    let mut pty = Pty::start(folder.path(), "dirbrowse scan");
    assert_has_rows_of(pty.wait_for("b/"), folder.path(), "dirtop -d 2 scan", "/g/");
    assert!(!pty.lines()[2].contains("INCOMPLETE"));
    pty.send("\r").wait_for("INCOMPLETE: a packed scan is damaged").wait_for("warning: scan: a part");
    pty.send("h").wait_for("b/").wait_for("INCOMPLETE").send("q").exits(1);

    packed.truncate(inside_a);
    std::fs::write(folder.path().join("cut"), &packed).unwrap();
    Pty::start(folder.path(), "dirbrowse cut").wait_for("INCOMPLETE").send("q").exits(1);
}

#[test]
fn a_scan_that_is_overwritten_in_place_gives_no_new_figures_and_one_that_is_replaced_stays() {
    let folder = folder_with(SITE);
    pack(folder.path(), "newer", scan_text("2026-12-31", &SITE.replace("5000000", "1")));
    for (change, is_kept) in [
        ("cat newer > open", false),
        (": > open", false),
        ("cp newer next; mv next open", true),
        ("rm open", true),
    ] {
        let mut pty = Pty::start(folder.path(), "cp scan open; dirbrowse open > paths");
        pty.wait_for("bio/").send(" ").wait_for("1 mark: 14.0 GiB");
        sh_with(folder.path(), &format!("cd $TMP; {change}"), "").ok();
        pty.send("k\r").wait_for(if is_kept { "5.4 GiB" } else { "open was overwritten while it was open" });
        assert_eq!(pty.lines()[2].starts_with("INCOMPLETE"), !is_kept);
        pty.send("h").wait_for("geo/").wait_for("16.4 GiB").send("q").exits(i32::from(!is_kept));
        let mark = if is_kept { "" } else { "# incomplete: an input was overwritten\n" };
        sh_with(folder.path(), "cat $TMP/paths", "").prints(&format!("/g/fs/bio/\n{mark}"));
    }
}

#[test]
fn the_deepest_scan_can_be_opened_and_compared() {
    let deep = format!("/g/{}", "a/".repeat(4094));
    let folder = folder_with(&format!("9 {deep} ann 2020-01 file=f\n1 /g/b/ ann 2026-12"));
    pack(folder.path(), "old", scan_text("2026-12-17", "1 /g/b/ ann 2026-12"));
    let mut pty = Pty::start(folder.path(), "dirbrowse --before old scan");
    pty.wait_for("a/ new").send("5").wait_for("a/f").send("\r").wait_for("[Directories]").send("q").exits(0);
}

#[test]
fn unusable_input_is_refused_before_the_screen_is_taken() {
    let folder = folder_with(SITE);
    for (command, message, code) in [
        ("dirbrowse", "name a scan", 2),
        ("dirbrowse scan scan", "it shows one scan", 2),
        ("dirbrowse --by user scan", "there is no --by", 2),
        ("dirbrowse --no-moves scan", "go with --before", 2),
        ("dirbrowse no-such", "no-such: No such file", 2),
        ("dirbrowse --before . scan", ".: is a directory", 2),
        ("echo hello | dirbrowse", "stdin", 2),
        ("dirbrowse --under /g/typo scan", "no directory is under", 2),
        ("dirbrowse --where pool=x scan", "needs the tag pool", 2),
        ("cat scan | TMPDIR=/no/such dirbrowse", "temporary file in /no/such", 2),
        ("TERM=dumb dirbrowse scan", "dirtop gives", 2),
        ("dirbrowse /dev/null", "the scan is empty", 0),
    ] {
        let mut pty = Pty::start(folder.path(), command);
        assert!(!pty.wait_for(message).exits(code).bytes.contains_str("\x1b[?1049h"), "{command}");
    }
    sh_with(folder.path(), "setsid -w dirbrowse $TMP/scan", "")
        .exits(2)
        .prints("")
        .says("dirtop gives the same figures");
}
