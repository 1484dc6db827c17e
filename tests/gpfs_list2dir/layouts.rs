//! `--record`, the fields of templates, and numbers that are not what they seem.

use crate::common::{Ran, sh};

/// Runs `gpfs-list2dir` on one record for each SHOW text. The records are in `/0/`, `/1/` and so on.
fn with_shows(options: &str, shows: &[&str]) -> Ran {
    let list: String =
        shows.iter().enumerate().map(|(at, show)| format!("7 1 0  {show} -- /{at}/f\n")).collect();
    sh(&format!("gpfs-list2dir --now 2026-01-15 {options}"), list)
}

#[test]
fn a_whole_line_ends_in_a_raw_path() {
    let script = "gpfs-list2files --record '{_} {type} {size} {blocks} {user} {path}' --print0";
    sh(script, "[0x2:0x1:0x0] f    4000 3 u1042  /l/a -- b\\n%41\n<3> l 1 0 u1042   odd/name\n")
        .ok()
        .prints("/l/a -- b\\n%41\0  odd/name\0");
    let script = r"gpfs-list2dir --record 's={size}\t{blocks}\t{group}\t{path}' --by group";
    sh(script, "\u{feff}s=4000\t3\tlab staff\t/l/a\r\n# note\r\n").ok().prints("2→1→4000→lab staff:/l/\n");
    sh("gpfs-list2dir --record '{path}'", "/l/a\n/l/b\n").exits(0).prints("0→2→0→/l/\n").says("sizes are 0");
    sh("gpfs-list2dir --record '{size} {kb} {group} {path}'", "1 1 lab /l/a\n1 1 lab staff /l/b\n")
        .prints_marked("1→1→1→/l/\n")
        .says("more text than the layout has fields for");
    for (options, cause) in [
        ("--record '{path} {size}'", "must end in {path}"),
        ("--record '{size}{path}'", "needs some text"),
        ("--show '{size} {path}'", "at the end of --record"),
        ("--show '{inode}'", "is for --record"),
        ("--show '{kb} {blocks}'", "say the same"),
        ("--show '{kb}' --record '{path}'", "cannot go together"),
        ("--record '{size} {path}' --by user", "the layout of --record lacks"),
    ] {
        sh(&format!("gpfs-list2dir {options}"), "").refuses(cause);
    }
}

#[test]
fn types_from_letters_and_from_octal_modes() {
    let types = |field, texts: &[&str]| with_shows(&format!("--show '{field}' --by type | cut -f4"), texts);
    types("{mode}", &["0100644", "40755", "120777", "prw-r--r--"])
        .prints("f:/0/\nd:/1/\nl:/2/\np:/3/\n")
        .exits(0);
    types("{mode} {type}", &["644 f", "755 d"]).prints("f:/0/\nd:/1/\n").exits(0);
    for (field, text) in [("{mode}", "644"), ("{mode}", "33188"), ("{type}", "file")] {
        types(field, &[text]).exits(2).says(&format!("{field} is not"));
    }
}

#[test]
fn creation_is_a_use_and_a_change_of_status_is_not() {
    let (old, new) = ("2015-01-01 00:00:00", "2026-01-10 00:00:00");
    let shows = [(new, old), (old, new), ("-1.-000000010", old), ("0", old), ("", old)]
        .map(|(created, changed)| format!("1|1|{old}|{old}|{created}|{changed}"));
    with_shows(
        "--show '{size}|{kb}|{atime}|{mtime}|{btime}|{ctime}' --newer 1y",
        &shows.each_ref().map(|show| &show[..]),
    )
    .ok()
    .prints("1→1→1→/0/\n");
}

#[test]
fn ages_in_days_count_back_from_the_scan() {
    let options = "--show '{size} {kb} {adays} {mdays}' --by used,modified";
    with_shows(&format!("{options} --older 1y"), &["1 1 364.9 900", "1 1 365 900", "1 1 -3 900"])
        .exits(0)
        .says("after the scan: 1,")
        .prints("1→1→1→2025-01:2023-07:/1/\n");
    with_shows(options, &["1 1 2 739629"]).refuses("{mdays} is not an age in days");
}

#[test]
fn other_numbers_do_not_pass_for_seconds_since_1970() {
    let options = "--show '{size} {kb} {atime} {mtime}' --older 1y";
    for number in ["739629", "2", "12.5", "20260115", "202601151200", "1768478400000"] {
        with_shows(options, &["1 1 0 1500000000", &format!("1 1 {number} 1500000000")])
            .refuses("{atime} has numbers");
    }
    // A few files do have such times, and may come first.
    with_shows(options, &["1 1 0 5", "1 1 1768000000 99999999999", "1 1 7 1768000000"])
        .exits(0)
        .says("after the scan: 1,")
        .prints("1→1→1→/0/\n");
    with_shows(options, &["1 1 1.0000000000 0.0000000000"]).ok().prints("1→1→1→/0/\n");
    with_shows(options, &["1 1 1 0"]).exits(0).prints("1→1→1→/0/\n").says("{adays}");
    sh(&format!("gpfs-list2files {options}"), "1 1 0  1 1 1 0 -- /g/f\n").exits(2).prints("").says("{adays}");
    with_shows("--show '{size} {kb} {atime}'", &["1 1 739629"]).ok().prints("1→1→1→/0/\n");
}

#[test]
fn a_skipped_time_does_not_shift_the_columns() {
    for (template, show) in [
        ("{_} {uid} {size} {kb}", "2026-01-15 12:00:00.000000 5001 6546 16"),
        ("{_} {_} {size} {kb}", "2026-01-15 12:00:00.000000 6546 16"),
        ("{_}:{_}:{size}:{kb}", "2026-01-15 12:00:00:5001:6546:16"),
        ("{_}:{_}:{_}:{size}:{kb}", "2026-01-15 12:00:00:6546:16"),
    ] {
        with_shows(&format!("--show '{template}'"), &[show]).ok().prints("16→1→6546→/0/\n");
    }
    with_shows("--show '{_} {_} {size} {kb}'", &["2026-01-15 12:00:00 5001 6546 16"])
        .says("two {_} share one time");
}

#[test]
fn percent_escapes_that_only_some_paths_show_are_noticed() {
    let list = |paths: &[&str]| {
        paths.iter().map(|path| format!("1 1 0  1 -rw-r--r-- 1 -- {path}/f\n")).collect::<String>()
    };
    let encoded = list(&["/a", "/caf%C3%A9"]);
    sh("gpfs-list2dir", &encoded).exits(0).says("\"/caf%C3%A9/f\" look percent-encoded");
    sh("gpfs-list2dir --escape percent", &encoded).ok().prints("1→1→1→/a/\n1→1→1→/café/\n");
    sh("gpfs-list2dir --escape backslash", &encoded).ok();
    for not_from_escape in ["/50%", "/café", r"/a\\b", "/a%20b", "/%41"] {
        sh("gpfs-list2dir", encoded.clone() + &list(&[not_from_escape])).ok();
    }
}

#[test]
fn a_message_shows_the_whole_show_and_where_the_template_stopped() {
    let padding = "x".repeat(150);
    let show = format!("{padding}%20s=5%20kb=8");
    let stopped = |template: &str| with_shows(&format!("--show '{template}'"), &[&show]).exits(2);
    stopped("{_} s={size} a={kb}")
        .says(&format!("the SHOW text \"{padding} s=5 kb=8\" does not fit"))
        .says(&format!("after \"{padding} s=\", wanted {{size}} and then \" a=\""));
    stopped("{_} s={size} {kb}").says("s=5 \", {kb} is not a whole number, but \"kb=8\"");
    stopped("s={size} {kb}").says("at its start, wanted \"s=\"");
    with_shows("", &[&show]).refuses(&format!("\"{padding} s=5 kb=8\" has no layout"));
}

#[test]
fn a_link_count_without_a_mode_or_an_inode() {
    let (show, twice) = ("--show '{size} {kb} {nlink}'", ["5 8 2"; 2]);
    with_shows(&format!("{show} --links once"), &twice).ok().prints("8→1→5→/0/\n");
    with_shows(&format!("{show} --links each"), &twice).ok().prints("8→1→5→/0/\n8→1→5→/1/\n");
    with_shows(show, &twice).exits(0).prints("8→1→5→/0/\n8→1→5→/1/\n").says("--links once");
    let script = |first, more| {
        format!("gpfs-list2dir --record '{first} {{type}} {{size}} {{kb}} {{nlink}} {{path}}' {more}")
    };
    let lines = "7 f 5 8 2 /b/f\n7 f 5 8 2 /a/f\n8 f 5 8 2 /a/g\n";
    sh(&script("{inode}", ""), lines).ok().prints("16→2→10→/a/\n");
    sh(&script("{_}", ""), lines).exits(0).prints("8→1→5→/b/\n16→2→10→/a/\n").says("no {inode}");
    sh(&script("{_}", "--links once"), lines).refuses("--links once needs {inode}");
}

#[test]
fn an_old_list_on_a_pipe_is_not_aged_by_the_clock_without_a_word() {
    let script = |age, options| {
        let record = format!("1 1 0  1 1 $(date -d '{age} ago' +%s) 1500000000 -- /g/f");
        format!("echo \"{record}\" | gpfs-list2dir -q --show '{{size}} {{kb}} {{atime}} {{mtime}}' {options}")
    };
    for options in ["--older 1y", "--by age", "--tag used"] {
        sh(&script("8 days", options), "")
            .exits(0)
            .says("ages count from the clock, but the list's newest time");
        sh(&script("6 days", options), "").ok();
    }
    sh(&script("8 days", "--older 1y --now 2030-01-01"), "").ok();
    sh(&script("8 days", "--by used"), "").ok();
}

#[test]
fn a_sum_past_64_bits_is_held_at_the_limit() {
    let huge = format!("1 1 0  {} -rw-r--r-- 1 -- /g/f\n", i64::MAX).repeat(2);
    sh("gpfs-list2dir", huge).prints_marked(&format!("2→2→{}→/g/\n", i64::MAX));
    with_shows("--show '{kb}'", &["9007199254740992"])
        .prints_marked(&format!("9007199254740992→1→{}→/0/\n", i64::MAX));
}
