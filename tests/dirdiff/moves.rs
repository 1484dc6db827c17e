//! What counts as a move, and what does not.

use super::{with_scans, with_week};
use crate::common::{Rng, sh};

/// The moves, each as `FROM TO;`.
#[track_caller]
fn moves(old: &str, new: &str) -> String {
    let script = r#"dirdiff old new | awk '/^# moved:/ { printf "%s %s;", $4, $5 }'"#;
    with_week(old, new, script).ok().text().into()
}

/// Twenty named files of different sizes.
fn parts(directory: &str) -> String {
    (1..=20_u64).map(|number| format!("1 {} {directory} file=part{number}.nc;", number << 30)).collect()
}

#[test]
fn a_subtree_has_moved_if_nine_tenths_of_it_are_alike() {
    let moved = "/g/a/ /g/b/;";
    for (why, old, new) in [
        ("the same", "9 9000 /g/a/", "9 9000 /g/b/"),
        ("it was read", "9 9000 /g/a/", "4 4000 /g/b/; 5 5000 /g/b/ used=2026-12"),
        ("it was given away", "9 9000 /g/a/", "9 9000 /g/b/ user=bob"),
        ("it went to tape", "9 9000 /g/a/", "9 9000 /g/b/ state=migrated"),
        ("a tenth is new", "9 9000 /g/a/", "9 9000 /g/b/; 1 1000 /g/b/ ext=md used=2026-12"),
        ("an old file is gone", "20 9000 /g/a/", "19 8500 /g/b/"),
        (
            "a recent log is gone",
            "1 9000 /g/a/; 20 90 /g/a/ ext=log used=2026-12",
            "1 9000 /g/b/; 19 80 /g/b/ ext=log used=2026-12",
        ),
        ("the better of two", "20 9000 /g/a/", "20 9000 /g/b/; 19 8900 /g/c/"),
    ] {
        assert_eq!(moves(old, new), moved, "{why}");
    }
    for (why, old, new) in [
        ("more entries are new", "9 9000 /g/a/", "9 9000 /g/b/; 2 10 /g/b/ ext=md"),
        ("more bytes are new", "9 9000 /g/a/", "9 9000 /g/b/; 1 1001 /g/b/ ext=md"),
        ("another kind", "9 9000 /g/a/", "9 9000 /g/b/ ext=img"),
        ("another name", "1 9000 /g/a/ file=x.nc", "1 9000 /g/b/ file=y.nc"),
        ("nearly the size", "9 9000 /g/a/", "9 8999 /g/b/"),
        ("two runs of a job", "20 9000 /g/a/ used=2026-12", "19 8500 /g/b/ used=2026-12"),
        ("one deleted, another made", "1 9000 /g/a/", "1 9000 /g/b/ used=2026-12 user=bob"),
        ("no files", "3 12288 /g/a/ ext= type=d", "3 12288 /g/b/ ext= type=d"),
        ("two fit", "9 9000 /g/a/", "9 9000 /g/b/; 9 9000 /g/c/"),
    ] {
        assert_eq!(moves(old, new), "", "{why}");
    }
}

#[test]
fn what_differs_in_a_moved_subtree_is_the_change() {
    let new = parts("/g/run_v2/") + "1 2048 /g/run_v2/ ext= used=2026-12";
    with_week(&parts("/g/run/"), &new, "dirdiff old new | sed '/^# [ds]/d' | cut -f 1-4")
        .ok()
        .prints("# moved:→220200962→/g/run/→/g/run_v2/\n2→1→2048→/g/run_v2/\n");
}

#[test]
fn what_moves_within_a_moved_subtree_is_a_move_too() {
    let old = parts("/g/a/") + "1 5000 /g/a/x/; 1 7000 /g/a/ file=big";
    let new = parts("/g/b/") + "1 5000 /g/b/y/; 1 7000 /g/c/ file=big; 1 1 /g/c/";
    assert_eq!(moves(&old, &new), "/g/a/ /g/b/;/g/a/big /g/c/big;/g/a/x/ /g/b/y/;");
    with_week(&old, &new, "dirdiff old new | grep -v '^#' | cut -f 1-4").ok().prints("0→1→1→/g/c/\n");
}

#[test]
fn a_named_file_has_moved_if_it_alone_has_its_name_and_size() {
    let rest = "1 1 /g/a/; 1 2 /g/b/; 1 3 /g/c/;";
    let file = |directory: &str, size: u32| format!(r"1 {size} /g/{directory}/ file=a\x20map;");
    let (old, new) = (file("a", 9000) + rest, file("b", 9000) + rest);
    with_week(&old, &new, "dirdiff old new | dirsum | dirtop --format table | grep /g/")
        .ok()
        .prints("# Probably moved: 8.0 KiB from /g/a/a map to /g/b/a map\n");
    assert_eq!(moves(&old, &(file("b", 9001) + rest)), "");
    assert_eq!(moves(&old, &(new.clone() + &file("c", 9000))), "");
    assert_eq!(moves(&old, &(new.clone() + &file("a", 9000))), "");
    // One that was only read is neither gone nor new, so it is no rival.
    let read = file("c", 9000).replace(';', " used=2026-12;");
    assert_ne!(moves(&(old + &file("c", 9000)), &(new + &read)), "");
}

#[test]
fn moves_are_found_by_default_only_where_there_is_evidence() {
    let count = |command| with_week("9 9000 /g/a/", "9 9000 /g/b/", &format!("{command} | grep -c /g/"));
    count("dirdiff old new").ok().prints("1\n");
    count("dirdiff --by user --tag none old new").ok().prints("1\n");
    count("dirdiff --no-moves old new").ok().prints("2\n");
    count("dirdiff <(dirsum --tag user old) <(dirsum --tag user new)").ok().prints("2\n");
    count("dirdiff --moves <(dirsum --tag user old) <(dirsum --tag user new)").ok().prints("1\n");
}

#[test]
fn a_directory_with_an_unchanged_line_has_not_moved_in_any_order() {
    // The line that stays is dropped long before the others come.
    let script = r"s() { printf '1\t1\t1\t/g/a/x/\n'; seq -f $'1\t1\t1\t/g/m/%07g/' 100000; printf '8\t1\t8\t/g/%s/\n' $1; }
        dirdiff --moves <(s a) <(s b)";
    sh(script, "").ok().prints("-8→-1→-8→/g/a/\n8→1→8→/g/b/\n");
}

#[test]
fn the_renamed_directories_of_a_random_site_are_found_and_no_others() {
    let mut rng = Rng::new(34);
    let (mut paths, mut sides) =
        (vec![["/g/".to_string(), "/g/".to_string()]], [String::new(), String::new()]);
    let mut renamed = Vec::new();
    for number in 0..3000 {
        let [old, new] = rng.pick(&paths).clone();
        let is_renamed = old.len() > 12 && old == new && rng.below(10) == 0;
        let path =
            [format!("{old}d{number}/"), format!("{new}d{number}{}/", if is_renamed { "-old" } else { "" })];
        let (files, extension) = (20 + rng.below(30), rng.below(3));
        let size = 1000 * files + rng.below(1000);
        let lost = usize::from(rng.below(4) == 0);
        sides[0] += &format!("{files} {size} {} ext={extension};", path[0]);
        sides[1] += &format!("{} {} {} ext={extension};", files - lost, size - 900 * lost, path[1]);
        renamed.extend(is_renamed.then(|| format!("{} {}", path[0], path[1])));
        paths.push(path);
    }
    let found = moves(&sides[0], &sides[1]);
    let found = Vec::from_iter(found.split_terminator(';'));
    assert!(
        renamed.len() > 100 && found.len() * 100 >= renamed.len() * 95,
        "{} of {}",
        found.len(),
        renamed.len()
    );
    assert_eq!(found.iter().find(|pair| !renamed.iter().any(|real| real == *pair)), None);
}

#[test]
fn a_line_of_great_depth_takes_little_memory() {
    let line = |top| format!("8→1→8→/{top}/{}\n", format!("{}/", "n".repeat(240)).repeat(4000));
    with_scans(&line("a"), &line("b"), "ulimit -v 400000; dirdiff --moves old new")
        .ok()
        .prints("# moved:→8→/a/→/b/\n");
}

#[test]
fn a_deep_packed_scan_is_read_in_the_second_thread_too() {
    let script = r"top=$(printf '/a%.0s' {1..2000}); cd $TMP; printf '1\t1\t1\t/a/\n' > old
        for n in {100..399}; do printf '1\t1\t1\t%s/d%s/\n' $top $n; done | dirpack > deep
        dirdiff --under /a old deep | dirsum -d 0";
    sh(script, "").ok().prints("299→299→299→/\n");
}
