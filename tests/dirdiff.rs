mod common;

use common::{Rng, model, sh};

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
        common::sh_with(folder.path(), "dirdiff $TMP/old", model::shuffled_text(&new, &mut rng))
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
