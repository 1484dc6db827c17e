mod every_tool;
mod moves;
mod tape;

use crate::common::{Rng, model, sh};

const AGAINST_OLD: &str = r"dirdiff <(printf '10\t5\t10\t/a/\n5\t1\t5\t/gone/\n1\t1\t1\t/same/\n')";
const NEW: &str = "30\t2\t30\t/a/\n1\t1\t1\t/same/\n0\t9\t0\t/new/\n";

#[test]
fn the_old_scan_plus_the_diff_is_the_new_scan() {
    for seed in 0..6 {
        let mut rng = Rng::new(seed);
        let files = model::files(&mut rng, 3000);
        let (old, new) = (model::sums(&files[..2000]), model::sums(&files[500..]));
        let mut change = new.clone();
        old.iter().for_each(|(path, sums)| model::credit(&mut change, path, sums.map(|sum| -sum)));
        change.retain(|_, sums| *sums != [0; 3]);
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("old"), model::shuffled_text(&old, &mut rng)).unwrap();
        crate::common::sh_with(folder.path(), "dirdiff $TMP/old", model::shuffled_text(&new, &mut rng))
            .ok()
            .prints(&model::text(&change));
    }
}

#[test]
fn one_sign_comes_out_positive() {
    for (options, expected) in [
        ("--grown", "20→0→20→/a/\n"),
        ("--shrunk", "5→1→5→/gone/\n"),
        ("--grown --value files", "0→9→0→/new/\n"),
        ("--shrunk --value files", "0→3→0→/a/\n5→1→5→/gone/\n"),
        ("--under /gone", "-5→-1→-5→/gone/\n"),
    ] {
        sh(&format!("{AGAINST_OLD} {options}"), NEW).ok().prints(expected);
    }
}

#[test]
fn an_incomplete_old_scan_marks_the_diff() {
    sh("dirdiff - /dev/null", "1\t1\t1\t/a/\n# incomplete: cut\n").prints_marked("-1→-1→-1→/a/\n");
}

#[test]
fn wrong_usage() {
    sh("dirdiff", NEW).refuses("OLD and NEW");
    sh("dirdiff - -", NEW).refuses("cannot both be stdin");
    sh("dirdiff a b c", NEW).refuses("OLD and NEW");
    sh(&format!("{AGAINST_OLD} --grown --shrunk"), NEW).refuses("exclude each other");
}

/// Compares two scans, each given as the words of its scan line and one line of sums.
fn of_tagged(options: &str, old: (&str, &str), new: (&str, &str)) -> crate::common::Ran {
    let framed =
        |(words, line)| format!("# dirs 2 begin\n# scan: {words}\n{line}\n# dirs 2 end\n").replace('→', "\t");
    sh(&format!("dirdiff {options} <(printf %s '{}')", framed(old)), framed(new)).exits(0)
}

#[test]
fn a_tagged_diff_says_what_it_is_of() {
    let old = ("time=2026-01-01T00:00:00Z", "9→1→9→/a/→user=1");
    let new = ("time=2026-02-01T00:00:00Z", "5→1→5→/a/→user=2");
    let head = "# dirs 2 begin\n# scan: before=2026-01-01T00:00:00Z";
    let tail = "time=2026-02-01T00:00:00Z\n";
    of_tagged("", old, new)
        .ok()
        .prints(&format!("{head} {tail}-9→-1→-9→/a/→user=1\n5→1→5→/a/→user=2\n# dirs 2 end\n"));
    of_tagged("--grown", old, new).ok().prints(&format!("{head} {tail}# dirs 2 end\n"));
    of_tagged("--shrunk", old, new)
        .ok()
        .prints(&format!("{head} negated=yes {tail}4→0→4→/a/\n# dirs 2 end\n"));
    of_tagged("--grown --by user --tag none", old, new).ok().prints("5→1→5→2:/a/\n");
    of_tagged("", new, old).says("is later than the new one");
    let used = "1→1→1→/a/→used=2020-01";
    of_tagged("--older 1y", (new.0, used), (old.0, used)).says("is later than the new one");
}

#[test]
fn unlike_or_empty_sides_get_a_warning() {
    let usual = ("", "1→1→1→/a/→user=1");
    for (other, warning) in [
        (("select=x", usual.1), "differ in selection (old: none; new: x)"),
        (("pruned=x", usual.1), "differ in pruning"),
        (("by=pool", "1→1→1→p:/a/→user=1"), "differ in keys (old: none; new: pool)"),
        (("", "1→1→1→p:/a/→user=1"), "differ in the number of keys (old: 0; new: 1)"),
        (("", "1→1→1→/a/→ext=c user=1"), "differ in tags (old: user; new: ext, user)"),
        (("", ""), "the new scan is empty"),
    ] {
        of_tagged("", usual, other).says(warning);
    }
    of_tagged("", usual, ("", "1→1→1→/a/→file=x user=1")).ok();
    of_tagged("", usual, ("", "1→1→1→/a/→user=1\n0→0→0→/a/mnt/→left_out=protected user=")).ok();
    let top = |top| (top, usual.1);
    of_tagged("", top(r"top=\x2fa"), top(r"top=\x2fb")).says(r#"different trees (old: "/a/"; new: "/b/")"#);
    of_tagged("", top(r"top=\x2fa"), top(r"top=\x2fa\x2fb")).ok();
    sh("dirdiff /dev/null", NEW).exits(0).says("the old scan is empty");
}

/// Writes the two scans, where `→` is a TAB, and runs a script in their folder.
fn with_scans(old: &str, new: &str, script: &str) -> crate::common::Ran {
    sh(
        &format!("cd $TMP; sed '/^--$/,$d' <(tee both) > old; sed '1,/^--$/d' both > new; {script}"),
        format!("{old}--\n{new}").replace('→', "\t"),
    )
}

#[test]
fn a_moved_subtree_is_compared_under_its_new_name() {
    let set = |path: &str, user| format!("80→1→81→{path}→user={user}\n40→1→41→{path}sub/→user=a\n");
    let old = format!("1→1→1→/g/→user=a\n{}5→1→5→/g/z/→user=a\n", set("/g/set/", "a"));
    let new = format!("1→1→1→/g/→user=a\n{}7→1→9→/g/z/→user=a\n", set("/g/archive/set_v1/", "b"));
    let expected = "# moved:→120→/g/set/→/g/archive/set_v1/\n\
                    -80→-1→-81→/g/archive/set_v1/→user=a\n80→1→81→/g/archive/set_v1/→user=b\n2→0→4→/g/z/→user=a\n";
    for scans in ["old new", "<(tac old) <(tac new)", "old <(tac new)"] {
        with_scans(&old, &new, &format!("dirdiff --moves {scans} | grep -v -e '^# dirs' -e '^# scan'"))
            .ok()
            .prints(expected);
    }
    with_scans(&old, &new, "dirdiff --moves --shrunk old new | grep -vc '^#'; true").ok().prints("0\n");
    with_scans(&old, &new, "dirdiff --moves old new | dirsum | dirpack > d; dirtop d | grep moved")
        .ok()
        .prints("# Probably moved: 120.0 KiB from /g/set/ to /g/archive/set_v1/\n");
    with_scans(&old, &new, "dirdiff --moves old new | dirtop --under /g/z | grep -c moved; true")
        .ok()
        .prints("0\n");
    with_scans(&old, &new, "dirdiff --moves old new | diranon | grep -c set; true").exits(0).prints("0\n");
    with_scans(&set("/g/a/", "a"), &set("/g/b/", "a"), "dirdiff --moves old new | dirtop | grep -c moved")
        .ok()
        .prints("1\n");
}

#[test]
fn what_only_resembles_a_move_is_none() {
    for (why, old, new) in [
        ("two fit", "8→1→8→/g/a/\n", "8→1→8→/g/b/\n8→1→8→/g/c/\n"),
        ("two fitted", "8→1→8→/g/a/\n8→1→8→/g/b/\n", "8→1→8→/g/c/\n"),
        ("no data", "0→3→0→/g/a/\n", "0→3→0→/g/b/\n"),
        ("another size", "8→1→8→/g/a/\n", "8→1→9→/g/b/\n"),
        ("another shape", "8→1→8→/g/a/\n0→1→0→/g/a/x/\n", "8→1→8→/g/b/\n0→1→0→/g/b/y/\n"),
        ("a copy", "8→1→8→/g/a/\n", "8→1→8→/g/a/\n8→1→8→/g/b/\n"),
        ("a part stayed", "8→1→8→/g/a/\n1→1→1→/g/a/x/\n", "1→1→1→/g/a/x/\n8→1→8→/g/b/\n"),
        ("another key", "8→1→8→u:/g/a/\n", "8→1→8→v:/g/b/\n"),
    ] {
        let [plain, moves] =
            ["", "--moves"].map(|flag| with_scans(old, new, &format!("dirdiff {flag} old new")).ok());
        assert_eq!(moves.stdout, plain.stdout, "{why}");
    }
}

#[test]
fn sorted_scans_are_compared_in_less_memory_than_one_takes() {
    let script = r#"s() { awk -v odd=$1 'BEGIN { for (i = 0; i < 700000; i++) printf "%d\t1\t5\t/g/%07d-%0150d/\n", i == 345678 ? odd : 1, i, 0 }'; }
        (ulimit -v 100000; dirdiff -j 1 <(s 1) <(s 3)) | cut -c 1-16"#;
    sh(script, "").ok().prints("2→0→0→/g/0345678\n");
}

#[test]
fn the_messages_about_the_old_scan_come_first_and_named_pipes_may_be_written_in_turn() {
    let (old, new) = ("1→1→1→/a/\n2→1→1→/b/\nold junk\n", "new junk\n1→1→1→/a/\n5→1→1→/b/\n");
    let ran = with_scans(old, new, "dirdiff old new").prints_marked("3→0→0→/b/\n");
    assert!(ran.stderr.find("old:3:").unwrap() < ran.stderr.find("new:1:").unwrap(), "{ran:?}");
    let script = "mkfifo a b; s() { seq -f $'1\\t1\\t1\\t/%07g/' 200000; }; { s > a; s > b; } & dirdiff a b";
    with_scans("", "", script).ok().prints("");
}

/// A sorted scan with every tag, of a day in December 2026. A line is `FILES BYTES DIRECTORY`, and then the tags that
/// are not the usual ones. What is on tape only has no KB.
fn scan(day: u32, lines: &str) -> String {
    let line = |text: &str| {
        let words = Vec::from_iter(text.split_whitespace());
        let usual = ["ext=nc", "state=resident", "type=f", "used=2020-01", "user=ann"];
        let tags = usual.iter().chain(&words[3..]).map(|word| word.split_once('=').unwrap());
        let tags = std::collections::BTreeMap::from_iter(tags);
        let kb = if tags["state"] == "migrated" { 0 } else { words[1].parse::<u64>().unwrap() / 1024 };
        let tags = Vec::from_iter(tags.iter().map(|(name, value)| format!("{name}={value}"))).join(" ");
        (format!("{}→{tags}", words[2]), format!("{kb}→{}→{}", words[0], words[1]))
    };
    let mut lines = Vec::from_iter(lines.split([';', '\n']).filter(|text| !text.trim().is_empty()).map(line));
    lines.sort();
    let lines = String::from_iter(lines.iter().map(|(place, sums)| format!("{sums}→{place}\n")));
    format!(
        "# dirs 2 begin\n# scan: btime=yes time=2026-12-{day}T00:00:00Z top=\\x2fg\n{lines}# dirs 2 end\n"
    )
}

/// Runs a script on the files `old` and `new`, which are a week apart.
fn with_week(old: &str, new: &str, script: &str) -> crate::common::Ran {
    with_scans(&scan(10, old), &scan(17, new), script)
}
