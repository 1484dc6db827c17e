//! A selection means what it says, or the user is told that it cannot.

use crate::common::sh;

#[test]
fn a_file_that_afm_has_not_fetched_is_uncached() {
    let list: String = ["FAu", "FAPuk", "FAPk", "FMP", "FPMV", "FMPu"]
        .map(|misc| format!("1 1 0  1 1 {misc} -- /{misc}\n"))
        .concat();
    let show = "--show '{size} {kb} {misc}'";
    sh(&format!("gpfs-list2dir {show} --tag state | dirsum | grep -v '^#' | cut -f2,5"), &list)
        .exits(0)
        .prints("1→state=migrated\n1→state=premigrated\n2→state=resident\n2→state=uncached\n");
    sh(&format!("gpfs-list2files {show} --where state=uncached | cut -f5"), &list)
        .ok()
        .prints("/FAPk\n/FMP\n");
}

#[test]
fn a_value_that_nothing_can_have_is_refused() {
    let sample = "tests/data/sample.list";
    for condition in
        ["ext=safetensors", "ext!=safetensors", "ext=*.log", "ext=001", "ext=so.1", "ext=tar,zip"]
    {
        sh(&format!("gpfs-list2files --where '{condition}' {sample}"), "").exits(2).prints("").says("--name");
        sh(&format!("dirtop --where '{condition}' tests/data/format-2.dirs"), "").exits(2).says("--name");
    }
    for (condition, cure) in
        [("used=2024", "2026-01"), ("modified!=2024-13", "2026-01"), ("file=/g/a", "--under")]
    {
        sh(&format!("dirsum --where '{condition}' tests/data/format-2.dirs"), "").refuses(cure);
    }
    for condition in ["ext=", "ext=core", "ext=fastq.gz", "ext=7z", "ext=gz"] {
        sh(&format!("gpfs-list2files --where {condition} {sample}"), "").exits(0);
    }
}

#[test]
fn an_anonymised_extension_can_still_be_selected() {
    let script = r"cd $TMP; printf '8\t1\t5\t/g/\text=nc\n' | diranon -q > hidden
        dirsum --where $(grep -o 'ext=.*' hidden) hidden | grep -v '^#' | cut -f3";
    sh(script, "").ok().prints("5\n");
}

#[test]
fn times_after_the_scan_get_one_warning_for_any_number_of_threads() {
    let time = |n| match n % 20_000 {
        7 => format!("20{}-01-01", 50 + n / 20_000),
        _ => "2026-12-26".into(),
    };
    let list: String =
        (0..100_000).map(|n| format!("1 1 0  1 1 {} 2020-01-01 -- /g/{n}\n", time(n))).collect();
    let options = "--show '{size} {kb} {mtime} {atime}' --now 2026-12-25";
    for command in
        ["gpfs-list2files -q --older 1y -j 1", "gpfs-list2dir -q --tag used -j 3", "gpfs-list2dir --by age"]
    {
        let ran = sh(&format!("{command} {options} > /dev/null"), &list).exits(0);
        assert_eq!(ran.says("after the scan: 5, such as \"/g/80007\" (2054-01-01").stderr.lines().count(), 1);
    }
    // Plain sums do not depend on any time.
    sh(&format!("gpfs-list2dir {options} > /dev/null"), &list).ok();
}

#[test]
fn nouser_is_incomplete_on_a_host_that_knows_no_user() {
    let count = |users: u32| {
        let list: String = (0..users).map(|n| format!("1 1 0  {} -- /g/{n}\n", 4_000_000 + n)).collect();
        sh("gpfs-list2files --show '{uid}' --nouser | wc -l", list)
    };
    count(3).ok().prints("3\n");
    count(10).exits(1).prints("10\n").says("no ordinary user has a name");
}

#[test]
fn lines_of_under_from_that_match_nothing_get_a_note() {
    let script = r"gpfs-list2files --under-from <(printf '/g/alpha/\n/g/betta/\n') | cut -f5";
    let ran = sh(script, "1 1 0   -- /g/alpha/x\n2 1 0   -- /g/beta/y\n").exits(0).prints("/g/alpha/x\n");
    assert_eq!(ran.says("no record is under /g/betta/").stderr.lines().count(), 1);
}

#[test]
fn no_name_can_act_on_the_terminal() {
    let script = "gpfs-list2files --show '{user}:' | cut -f4,5";
    sh(script, "1 1 0  u\u{85}: -- /g/a\u{9b}2J\u{a3}\x1b\n")
        .ok()
        .prints("u\\xc2\\x85→/g/a\\xc2\\x9b2J\u{a3}\\x1b\n");
}

#[test]
fn an_empty_file_of_exemptions_gets_a_warning() {
    let with = |text: &str| {
        let script =
            format!("cd $TMP; printf '{text}' > exempt; gpfs-list2files --exclude-from exempt | cut -f5");
        sh(&script, "1 1 0   -- /g/a\n").prints("/g/a\n")
    };
    with("").exits(1).says("exempt is empty");
    with("# none this month").ok();
}
