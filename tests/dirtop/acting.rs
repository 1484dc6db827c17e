//! No right sum under a label that would mislead someone who deletes by it.

use crate::common::{Ran, sh};

/// A scan of `top` on a day of December 2026. Each line is KB, a directory, and tags; a file of 1 KB has 1,000 bytes.
fn scan(day: u32, top: &str, lines: &[(i64, &str, &str)]) -> String {
    let top_word = top.replace('/', "\\x2f");
    let head = format!("# dirs 2 begin\n# scan: btime=yes time=2026-12-{day:02}T00:00:00Z top={top_word}\n");
    let lines = lines.iter().map(|(kb, path, tags)| format!("{kb}\t1\t{}\t{path}\t{tags}\n", kb * 1000));
    format!(
        "{head}0\t1\t0\t{top}\tstate= type=d used=2026-12 user=0\n{}# dirs 2 end\n",
        String::from_iter(lines)
    )
}

const OLD: &str = "state=resident type=f used=2020-01 user=ann";
const NEW: &str = "state=resident type=f used=2026-12 user=ann";

fn cold_paths(options: &str, input: &str) -> Ran {
    sh(&format!("dirtop -q --cold 2y --format paths {options}"), input)
}

#[test]
fn a_cold_row_lies_within_the_top_of_one_scan() {
    let both =
        scan(10, "/fs/p/a/", &[(8, "/fs/p/a/", OLD)]) + &scan(10, "/fs/home/", &[(8, "/fs/home/", NEW)]);
    cold_paths("", &both).ok().prints("/fs/p/a/\n");
    sh("dirsum | dirpack --frame-size 1 > $TMP/p; dirtop -q --cold 2y --format paths $TMP/p", &both)
        .ok()
        .prints("/fs/p/a/\n");
    let snapshots = both.replace("\\x2f\n", "\\x2f.snapshots\\x2fmonday\\x2f\n");
    cold_paths("", &snapshots).ok().prints("/fs/p/a/\n");

    let older = sh("sed 's/btime=yes //; s/ top=.*//' | dirsum", &both).ok();
    cold_paths("", older.text()).exits(0).says("does not record its top").prints("/fs/p/\n");
    cold_paths("--under /fs/p/a", older.text()).ok().prints("/fs/p/a/\n");
}

#[test]
fn cold_doubts_a_scan_without_directories_or_creation_times() {
    let whole = scan(10, "/g/", &[(8, "/g/a/", OLD), (8, "/g/b/", NEW)]);
    cold_paths("", &whole.replace("type=d", "type=l"))
        .exits(0)
        .says("warning: the scan has no entry of type d");
    sh("dirtop --cold 2y", whole.replace("btime=yes", "btime=no"))
        .says("note: the scan has no creation times");
    assert!(!sh("dirtop --cold 2y", &whole).exits(0).stderr.contains("creation"));
}

#[test]
fn a_cold_row_says_what_else_it_holds() {
    let lines = [
        (8, "/g/a/", OLD),
        (90, "/g/a/x/", "state=resident type=f used=2019-01 user=bob"),
        (4, "/g/b/", OLD),
        (1, "/g/c/", NEW),
    ];
    let tape = "0\t1\t214748364800\t/g/b/\tstate=migrated type=f used=2020-01 user=ann\n";
    let input = scan(10, "/g/", &lines) + tape;
    sh("dirtop -q --cold 2y --where user=ann | grep '^# /'", &input)
        .ok()
        .prints("# /g/a/ also holds others' data.\n# /g/b/ has 200.0 GiB on tape.\n");
    let json = sh("dirtop -q --cold 2y --where user=ann --format json | grep -o 'last_used.*'", &input).ok();
    assert!(
        json.text().contains(r#""holds_unselected":true}"#)
            && json.text().contains(r#""tape_bytes":214748364800}"#)
    );
    cold_paths("--where user=ann", &input)
        .says(r#"warning: "/g/a/" also holds others' data"#)
        .prints("/g/a/\n/g/b/\n");
    cold_paths("--where state=resident", &input).says(r#""/g/b/" also holds data that is not selected"#);
    sh("dirtop --cold 2y --format csv", &input).exits(0).says(r#"note: "/g/b/" has 200.0 GiB on tape"#);
}

#[test]
fn no_cold_row_holds_what_is_excluded() {
    let named = "file=thesis.tar state=resident type=f used=2020-01 user=ann";
    let lines = [(8, "/g/a/keep/", OLD), (4, "/g/a/junk/", OLD), (2, "/g/b/", named), (1, "/g/b/c/", OLD)];
    let input = scan(10, "/g/", &lines);
    cold_paths("", &input).ok().prints("/g/\n");
    cold_paths("--exclude /g//a/keep/ --exclude '*.tar'", &input).ok().prints("/g/a/junk/\n/g/b/c/\n");
    cold_paths("--exclude /g/a/kept", &input).exits(0).says(r#"warning: --exclude "/g/a/kept" matches no"#);
    cold_paths("--exclude-from <(echo /g/a/kept)", &input).exits(1).says("mistyped or renamed");
    sh("dirsum --exclude keep | tee $TMP/s | dirsum --tag none -d 0; dirtop --cold 1y $TMP/s", &input)
        .exits(2)
        .says("only a selection")
        .prints("7→4→7000→/\n");
    sh("dirsum --exclude keep", "1\t1\t1\t/a/keep/\n2\t1\t1\t/a/\n").ok().prints("2→1→1→/a/\n");
}

#[test]
fn scans_of_one_tree_are_not_added_up_without_a_word() {
    let on = |day, top| scan(day, top, &[(8, top, OLD)]);
    sh("dirtop", on(3, "/g/") + &on(10, "/g/a/")).exits(0).says(r#""/g/" counts more than once"#);
    sh("dirtop", on(3, "/g/b/") + &on(10, "/g/a/")).ok();
}

#[test]
fn ages_show_their_months() {
    let input = scan(10, "/g/", &[(8, "/g/", OLD), (8, "/g/", NEW)]);
    sh("dirtop --by age -d 0 | tail -1", &input).ok().prints(
        "# Ages are whole months: 0-under-30d from 2026-11, 1-under-90d from 2026-09, \
         2-under-1y from 2025-12, 3-under-3y from 2023-12.\n",
    );
    sh("dirtop -q --newer 30d | tail -1", &input).ok().prints("# --newer keeps 2026-11 and later months.\n");
    for flag in ["--older", "--newer"] {
        sh(&format!("dirsum -q {flag} 29d"), &input).exits(0).says(&format!("warning: {flag} under 30 days"));
    }
}

#[test]
fn a_file_that_may_have_crossed_the_naming_size_is_not_called_new() {
    let compare = |old: &str, new: &str, format: &str| {
        let scan = "s() { echo \"1 1 0  $(($1 * 1024)) -rw-r--r-- $1 -- /g/log\" | gpfs-list2dir -q --tag file --now $2 $3; }";
        sh(&format!("{scan}; dirdiff <(s {old}) <(s {new}) | dirtop -q --files --format {format}"), "")
    };
    compare("1048000 2026-12-18", "1049000 2026-12-25", "csv")
        .exits(0)
        .says(r#"warning: "/g/log" is named in only one scan"#);
    assert!(
        compare("5 2026-12-18", "9000000 2026-12-25", "table")
            .ok()
            .text()
            .contains("up to 1.0 GiB in the other")
    );
    assert!(
        !compare("2000000 2026-12-18", "9000000 2026-12-25", "table").ok().text().contains("only one scan")
    );
    compare("500000 2026-12-18", "500000 2026-12-25 --files-over=100M", "table").says("(old: 1G; new: 100M)");
}

#[test]
fn a_scan_that_is_cut_in_its_begin_line_is_not_whole() {
    for length in 1.."# dirs 2 begin".len() {
        sh("dirtop", &"# dirs 2 begin"[..length]).exits(1).says("cut short");
    }
}
