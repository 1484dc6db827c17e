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
    sh("dirdiff /dev/null", NEW).exits(0).says("the old scan is empty");
}
