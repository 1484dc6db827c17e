//! dirtop on dirs of format 2, by example. `dirtop_model.rs` tests the same rules on random scans.

use crate::common::{Ran, need, sh};
use serde_json::{Value, json};

/// The word `btime` shows that the scan is not one of the older kind, of which `--cold` warns.
const TIME: &str = "btime=yes time=2026-12-25T02:00:00Z";
const LINES: &str = "\
0→1→4096→/g/old/→type=d used=2026-12 user=root
3072→1→3145728→/g/old/→file=a\\x20b.nc type=f used=2019-03 user=u1
1024→2→2048→/g/old/sub/→type=f used=2020-05 user=u2
2048→1→1024→/g/new/→type=f used=2026-11 user=u2
";

/// A whole scan with these words in its scan line.
fn scan(words: &str, lines: &str) -> String {
    format!("# dirs 2 begin\n# scan: {words}\n{lines}# dirs 2 end\n").replace('→', "\t")
}

fn cold_paths(options: &str, input: &str) -> Ran {
    sh(&format!("dirtop -q --cold 1y --now 2026-12-25 --format paths {options}"), input)
}

#[test]
fn the_table_has_owner_last_use_time_and_selection() {
    sh("dirtop -n 2 --where type=f", scan(TIME, LINES)).ok().prints(concat!(
        "       SIZE  SHARE             FILES       MEAN  MAIN OWNER  LAST USED  PATH (in all: 6.0 MiB, 4 files)\n",
        "    4.0 MiB  66.7%  ##########     3    1.0 MiB  u1          2020-05    /g/old/\n",
        "    2.0 MiB  33.3%  #####          1    1.0 KiB  u2          2026-11    /g/new/\n",
        "# Scan of 2026-12-25 02:00:00 UTC.\n",
        "# Selection: --where type=f\n",
    ));
    sh("dirtop --files", scan(TIME, LINES)).ok().prints(concat!(
        "       SIZE  SHARE             FILES   APPARENT  OWNER  LAST USED  PATH (in all: 6.0 MiB, 5 files)\n",
        "    3.0 MiB  50.0%  ##########     1    3.0 MiB  u1     2019-03    /g/old/a b.nc\n",
        "    3.0 MiB  50.0%                 4    7.0 KiB  u2     2026-11    (other)\n",
        "# Scan of 2026-12-25 02:00:00 UTC.\n",
    ));
    sh("dirtop -q --cold 1y | grep cold", scan(TIME, LINES))
        .ok()
        .prints("# Wholly cold: 4.0 MiB in 1 subtree, last used before 2025-12.\n");
}

#[test]
fn format_1_gets_no_caption() {
    sh("dirtop --under /a -d 1 | wc -l", "1\t1\t1\t/a/\n").ok().prints("2\n");
}

#[test]
fn csv_and_json_leave_the_unknown_empty() {
    let input = scan(TIME, "2→1→1→/a/→ext=nc\n1→1→1→/b/→uid=-1,2 used=2020-01\n");
    sh("dirtop --format csv", input.clone() + "# incomplete: lost\n").exits(1).prints(
        "path,kb,files,bytes,subtree_kb,owner,last_used\n/a/,2,1,1,2,,\n/b/,1,1,1,1,\"\\x2d1,2\",2020-01\n\
         # incomplete: lost,0,0,0,0,,\n",
    );
    let report: Value =
        serde_json::from_slice(&sh("dirtop --format json --under /a", input).ok().stdout).unwrap();
    let expected = json!({
        "value": "kb", "complete": true, "time": "2026-12-25T02:00:00Z", "select": "--under /a/",
        "total": {"kb": 2, "files": 1, "bytes": 1},
        "rows": [{"path": "/a/", "kb": 2, "files": 1, "bytes": 1, "subtree_kb": 2, "owner": null, "last_used": null}],
    });
    assert_eq!(report, expected);
}

#[test]
fn a_diff_is_signed_and_a_loss_never_has_a_plus() {
    let [small, large] = ["1→1→1→/a/→user=u\n", "9→3→9→/a/→user=u\n"].map(|lines| scan(TIME, lines));
    let run = |old: &str, new: &str, script: &str| {
        sh(&format!("cat > $TMP/new; printf %s '{old}' | dirdiff - $TMP/new {script}"), new)
    };
    let sizes = "| dirtop | awk 'NR == 2 { print $1, substr($4, 1, 1), $5 }'";
    run(&small, &large, sizes).ok().prints("+8.0 # +2\n");
    run(&small, &large, &format!("--grown {sizes}")).ok().prints("+8.0 # +2\n");
    run(&large, &small, sizes).ok().prints("-8.0 - -2\n");
    run(&large, &small, &format!("--shrunk {sizes}")).ok().prints("-8.0 - -2\n");
    run(&large, &small, "--shrunk | dirtop --format json | grep -o '\"negated\":true,\"total\":{\"kb\":8'")
        .ok();

    let joined = scan("before=", "1→1→1→/a/\n") + &scan("before= negated=yes", "2→1→1→/b/\n");
    assert!(!sh("dirtop", joined).exits(0).says("joins losses").text().contains('+'));
}

#[test]
fn prometheus_has_labels_keys_and_the_time() {
    let script = r#"dirtop -q --format prometheus --label 'fs=a "b"\' --by user,type -d 0 -n 1"#;
    sh(&format!("{script} | grep -E '^dirflame_(files|scan)'"), scan(TIME, LINES)).ok().prints(concat!(
        r#"dirflame_files{fs="a \"b\"\\",user="u1",type="f",path="/"} 1"#,
        "\n",
        r#"dirflame_files{fs="a \"b\"\\",path="(other)"} 4"#,
        "\n",
        r#"dirflame_scan_complete{fs="a \"b\"\\"} 1"#,
        "\n",
        r#"dirflame_scan_timestamp_seconds{fs="a \"b\"\\"} 1798164000"#,
        "\n",
    ));
    sh("dirtop --format prometheus --by user | grep ^dirflame_files", "1\t1\t1\tlab:/a/\tuser=u\n")
        .ok()
        .prints("dirflame_files{user=\"u\",path=\"lab:/a/\"} 1\n");
    sh("dirtop --format prometheus | grep -v '^#'", scan(TIME, ""))
        .ok()
        .prints("dirflame_scan_complete 1\ndirflame_scan_timestamp_seconds 1798164000\n");
    if need("promtool").is_some() {
        sh(&format!("{script} | promtool check metrics"), scan(TIME, LINES)).ok();
    }
}

#[test]
fn options_that_cannot_go_together_are_refused() {
    for (options, cause) in [
        ("--cold 1y --own", "new ones beneath"),
        ("--cold 1y --by user", "use --where"),
        ("--cold 1y --files", "--files --older"),
        ("--own --files", "only one"),
        ("--own -d 1", "only one"),
        ("--files -d 1", "only one"),
        ("--label a=b", "--format prometheus"),
        ("--format prometheus --label a", "NAME=VALUE"),
        ("--format prometheus --label $'a=b\\nc'", "NAME=VALUE"),
        ("--format prometheus --label =b", "a label's name"),
        ("--format prometheus --label 1a=b", "a label's name"),
        ("--format prometheus --label __name__=b", "a label's name"),
        ("--format prometheus --label path=b", "already"),
        ("--format prometheus --by user --label user=b", "already"),
    ] {
        sh(&format!("dirtop {options}"), scan(TIME, LINES)).exits(2).says(cause).prints("");
    }
}

#[test]
fn files_says_when_none_is_named() {
    sh("dirtop --files --format paths", "1\t1\t1\t/a/\n").exits(0).prints("").says("--tag file");
}

#[test]
fn cold_refuses_what_it_cannot_judge() {
    let old = "1→1→1→/g/old/→type=f used=2010-01\n";
    for (words, line, cause) in [
        ("select=x", "", "selection"),
        ("before=", "", "diff"),
        ("", "-1→-1→-1→/g/gone/→type=f used=2010-01\n", "diff"),
        ("", "1→1→1→u:/g/old/→type=f used=2026-12\n", "keys"),
        ("", "1→1→1→/g/old/→type=f\n", "--tag all"),
        ("", "1→1→1→/g/old/→used=2010-01\n", "--tag all"),
        ("", "1→1→1→/g/old/\n", "--tag all"),
        ("", "1→1→1→./old/→type=f used=2026-12\n", "relative"),
    ] {
        cold_paths("", &scan(&format!("{TIME} {words}"), &format!("{old}{line}")))
            .exits(2)
            .says(cause)
            .prints("");
    }
}

#[test]
fn cold_warns_when_lines_may_be_missing() {
    let whole = scan(TIME, LINES);
    cold_paths("", &whole).ok().prints("/g/old/\n");
    cold_paths("", &LINES.replace('→', "\t")).exits(0).prints("/g/old/\n").says("may hold newer files");
    cold_paths("", &whole.replace("# dirs 2 end\n", ""))
        .prints_marked("/g/old/\n")
        .says("may hold newer files");
    cold_paths("", &(whole + &scan("pruned=x", ""))).exits(0).says("pruned in different ways");
}

#[test]
fn cold_parts_at_a_whole_month_counted_from_the_scan() {
    let lines = "1→1→1→/a/→type=f used=2018-11\n1→1→1→/b/→type=f used=2018-12\n1→1→1→/c/→type=f used=\n";
    sh("dirtop --cold 1y --format paths", scan("time=2019-12-25T00:00:00Z", lines))
        .exits(0)
        .prints("/a/\n")
        .says("before 2018-12");
}

#[test]
fn no_cold_row_is_above_what_was_seen() {
    let input = scan(
        TIME,
        "1→1→1→/g/→type=d used=2026-12\n2→1→1→/g/p/a/→type=f used=2010-01\n1→1→1→/g/p/b/→type=f used=2010-01\n",
    );
    for (options, rows) in
        [("", "/g/p/\n"), ("--under /g", "/g/p/\n"), ("--under /g/p/b", "/g/p/b/\n"), ("-d 1", "")]
    {
        cold_paths(options, &input).ok().prints(rows);
    }
    // Pruning has moved the files to `/g/`, of which the scan saw only a part.
    sh("dirsum -d 1 | dirtop --cold 1y --format paths", &input).exits(0).prints("").says("found no subtree");
    sh("dirsum --min 2K | dirtop -q --cold 1y --format paths", &input).ok().prints("/g/p/\n");
}

#[test]
fn cold_rows_of_the_sample_hold_no_newer_file() {
    let count = |selection: &str| -> usize {
        let script = format!(
            "list='-q --now 2026-12-25 tests/data/sample.list'
             gpfs-list2dir --tag all $list | dirtop -q --cold 2y -n all --format paths > $TMP/cold
             gpfs-list2files --under-from $TMP/cold --where type=f {selection} $list | wc -l"
        );
        sh(&script, "").ok().text().trim().parse().unwrap()
    };
    assert!(count("--older 2y") > 0);
    assert_eq!(count("--newer 2y"), 0);
}
