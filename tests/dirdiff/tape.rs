//! Recalls, migrations, and losses of what was on tape only.

use super::with_week;

/// The KB of the change, what was recalled and migrated of that, and the bytes that are gone from tape.
#[track_caller]
fn parts(old: &str, new: &str) -> String {
    let script = "dirdiff old new | dirsum -d 1 | dirtop -q -d 1 --format csv | sed 1d | cut -d, -f 2,8-";
    with_week(old, new, script).ok().text().trim_end().into()
}

#[test]
fn a_recall_is_judged_on_the_lines_of_one_directory() {
    let old = "4 4096 /g/a/ state=migrated";
    for (why, new, expected) in [
        ("all", "4 4096 /g/a/ state=premigrated", "4,4,0,0"),
        ("by reading", "4 4096 /g/a/ state=premigrated used=2026-12", "4,4,0,0"),
        ("a part", "1 1024 /g/a/ state=migrated; 3 3072 /g/a/ state=premigrated", "3,3,0,0"),
        ("beside new data", "4 4096 /g/a/ state=premigrated; 9 9216 /g/a/ used=2026-12", "13,4,0,0"),
        ("the rest is gone", "3 3072 /g/a/ state=premigrated", "3,3,0,1024"),
        ("after a move", "4 4096 /g/b/ state=premigrated", "4,4,0,0"),
        ("another directory", "4 4096 /g/b/ ext=h5", "4,0,0,4096"),
        ("another kind", "4 4096 /g/a/ ext=h5", "4,0,0,4096"),
        ("another owner", "4 4096 /g/a/ user=bob", "4,0,0,4096"),
        ("new data of about that size", "4 5120 /g/a/ used=2026-12", "5,0,0,4096"),
    ] {
        assert_eq!(parts(old, new), expected, "{why}");
    }
    assert_eq!(parts("4 4096 /g/a/", old), "-4,0,4,0");
    let named = |size, tags| format!("1 {size} /g/a/ file=log {tags}");
    assert_eq!(parts(&named(4096, "state=migrated"), &named(5120, "used=2026-12")), "5,4,0,0");
}

const OLD: &str =
    "1 9437184 /g/a/old/ file=x state=migrated; 1 7340032 /g/b/ file=y state=migrated; 2 2048 /g/c/";
const NEW: &str = "1 9437184 /g/a/new/ file=z used=2026-12; 1 7340032 /g/b/ file=y state=premigrated; \
                   2 2048 /g/c/ state=migrated";

#[test]
fn every_view_of_a_change_shows_the_part_that_is_tape() {
    let shows = |command: &str, expected: &[&str]| {
        let ran = with_week(OLD, NEW, command).exits(0);
        let text = Vec::from_iter(ran.text().split_whitespace()).join(" ");
        expected.iter().for_each(|part| assert!(text.contains(part), "{part} is not in {text}"));
    };
    let lost = "# No longer here: 9.0 MiB that was on tape only, in /g/a/old/";
    shows(
        "dirtop --before old new",
        &["RECALLED MIGRATED", "7.0 MiB - ann 2020-01 /g/b/", "- 2.0 KiB ann 2020-01 /g/c/", lost],
    );
    shows(
        "dirdiff --by user old new | dirtop -d 0 --format json",
        &[r#""recalled_kb":7168,"migrated_kb":2"#],
    );
    shows(
        "dirtop --before old --by ext -d 0 --format json new",
        &[r#""recalled_kb":7168"#, r#""gone_from_tape":[{"#],
    );
    shows(
        "dirtop --before old --format prometheus new",
        &[r#"dirflame_recalled_bytes{path="/g/b/"} 7340032"#],
    );
    shows("dirdiff --grown old new | dirtop --format csv", &["/g/b/,7168,0,0,7168,,,7168,0,0"]);
    shows("dirdiff --shrunk old new | dirtop --format csv", &["/g/c/,2,0,0,2,,,0,2,0"]);
    shows(
        "dir2folded --before old new",
        &[
            "# recalled 7168 KB in /g/b/ 0 0",
            "# migrated 2 KB in /g/c/ 0 0",
            "# lost 9216 KB in /g/a/old/ 0 0",
        ],
    );
}

#[test]
fn plain_subtraction_marks_nothing() {
    let script = r"lines() { awk -F '\t' '$2 + 0'; }
        cat old <(dirdiff --no-moves old new) | lines | dirsum | lines | cmp - <(lines < new)";
    with_week(OLD, NEW, script).ok();
}
