//! `--reclaim`: each reason, and the near misses that must be kept.

use crate::common::{Ran, sh};

const NEW: &str = "type=f used=2026-12 user=ann";
/// Unused for 90 days, but not for a year.
const IDLE: &str = "type=f used=2026-05 user=ann";
const OLD: &str = "type=f used=2020-01 user=ann";

/// A scan of `/g/`, which is in use. Each line has 1 KB, in a directory beneath that.
fn scan(lines: &[(&str, &str)]) -> String {
    let lines = String::from_iter(lines.iter().map(|(path, tags)| format!("1\t1\t900\t/g/{path}\t{tags}\n")));
    format!(
        "# dirs 2 begin\n# scan: btime=yes time=2026-12-10T00:00:00Z top=\\x2fg\\x2f\n\
         0\t1\t0\t/g/\ttype=d used=2026-12 user=0\n1\t1\t1\t/g/\t{NEW}\n{lines}# dirs 2 end\n"
    )
}

/// Each row as its path, KB and reason, sorted by path. The packed scan must give the same.
fn rows(options: &str, lines: &[(&str, &str)]) -> Ran {
    let question = format!("dirtop -q --reclaim 1y -n all --format csv {options}");
    let script = format!(
        "cd $TMP; dirsum | tee text | dirpack --frame-size 1 > packed
         {question} text > answer && cmp answer <({question} packed 2> /dev/null) &&
         sed -n 's,^/g/,,p' answer | cut -d, -f1,2,8 | LC_ALL=C sort"
    );
    sh(&script, scan(lines)).exits(0)
}

#[test]
fn trash() {
    let paths =
        ["u/.local/share/Trash/files/", "u/.Trash-1000/", "u/Trash/", "u/.Trashy/", "u/x.local/share/Trash/"];
    rows("", &paths.map(|path| (path, NEW)))
        .ok()
        .prints("u/.Trash-1000/,1,trash\nu/.local/share/Trash/,1,trash\n");
}

#[test]
fn cache() {
    let caches = [
        ".apptainer/cache/",
        ".cache/",
        ".ccache/",
        ".conda/pkgs/",
        ".npm/",
        ".singularity/cache/",
        "forge/pkgs/",
        "src/__pycache__/",
    ];
    let kept = [
        "forge/conda-meta/",
        "src/cache/",
        "src/pkgs/",
        "my.cache/",
        ".cache2/",
        ".conda/envs/",
        "forge/x/pkgs/",
    ];
    let lines = Vec::from_iter(caches.iter().chain(&kept).map(|&path| (path, NEW)));
    rows("", &lines).ok().prints(&String::from_iter(caches.map(|path| format!("{path},1,cache\n"))));
}

#[test]
fn environment() {
    let lines = [
        ("idle/conda-meta/", IDLE),
        ("idle/pkgs/", IDLE),
        ("used/conda-meta/", IDLE),
        ("used/lib/deep/", NEW),
        ("web/node_modules/a/", IDLE),
        ("live/node_modules/a/", IDLE),
        ("live/node_modules/b/", NEW),
        ("plain/lib/", IDLE),
        ("undated/conda-meta/", "type=f used= user=ann"),
        // September is not wholly 90 days old on the tenth of December.
        ("lately/conda-meta/", "type=f used=2026-09 user=ann"),
    ];
    rows("", &lines).ok().prints("idle/,2,environment\nweb/node_modules/,1,environment\n");
}

#[test]
fn core() {
    let names = [
        "core",
        "core.812",
        "core.node7.x.812",
        "core.",
        "core.c",
        "core.812.txt",
        "core..1",
        "encore",
        "core1",
    ];
    let tags = names.map(|name| format!("file={name} {NEW}"));
    let mut lines = Vec::from_iter(tags.iter().map(|tags| ("run/", &tags[..])));
    lines.extend([("src/core/", NEW), ("src/", "ext=core type=f used=2026-12 user=ann")]);
    rows("", &lines).ok().prints("run/core,1,core\nrun/core.812,1,core\nrun/core.node7.x.812,1,core\n");
}

#[test]
fn cold() {
    let lines = [("old/a/", OLD), ("old/b/", OLD), ("mixed/", OLD), ("mixed/new/", NEW), ("idle/", IDLE)];
    rows("", &lines).ok().prints("old/,2,cold\n");
}

#[test]
fn the_topmost_match_counts_and_then_the_first_reason() {
    let core = format!("file=core {OLD}");
    let lines = [
        ("old/.cache/", OLD),
        ("old/", &core),
        ("u/", NEW),
        ("u/.cache/old/", OLD),
        ("u/.cache/.Trash-1/", NEW),
        ("u/.npm/", OLD),
        ("u/env/conda-meta/", OLD),
    ];
    rows("", &lines).ok().prints("old/,2,cold\nu/.cache/,2,cache\nu/.npm/,1,cache\nu/env/,1,environment\n");
}

#[test]
fn what_belongs_to_the_file_system_stays_with_all_above_it() {
    let core = format!("file=core {OLD}");
    for name in [".snapshots", ".snapshot", ".SpaceMan", ".ltfsee", ".mmbackupCfg"] {
        let inside = ["old/deep/NAME/", "old/deep/NAME/x/.cache/", ".cache/NAME/"]
            .map(|path| path.replace("NAME", name));
        let lines = [
            (&inside[0][..], &core[..]),
            (&inside[1], OLD),
            (&inside[2], NEW),
            ("old/", OLD),
            ("old/a/", OLD),
        ];
        rows("", &lines).ok().prints("old/a/,1,cold\n");
        rows(&format!("--under /g/{}", inside[1]), &lines).ok().prints("");
    }
}

#[test]
fn a_snapshot_counts_even_where_the_owner_has_nothing() {
    let others = "type=f used=2020-01 user=root";
    let lines = [
        ("old/a/", OLD),
        ("old/b/c/.snapshots/s/", others),
        (".cache/", NEW),
        (".cache/b/.snapshots/s/", others),
    ];
    rows("--where user=ann", &lines).ok().prints("old/a/,1,cold\n");
}

#[test]
fn an_owners_row_is_judged_on_everyones_files_and_says_when_it_is_shared() {
    let lines = [
        ("busy/", OLD),
        ("busy/", "type=f used=2026-12 user=bob"),
        ("shared/", OLD),
        ("shared/bob/", "type=f used=2020-01 user=bob"),
        ("bob/.cache/", "type=f used=2026-12 user=bob"),
    ];
    rows("--where user=ann", &lines)
        .prints("shared/,1,cold\n")
        .says("\"/g/shared/\" also holds others' data");
}

#[test]
fn no_row_holds_what_is_excluded() {
    let lines = [(".cache/keep/", NEW), (".cache/pip/", NEW), ("old/keep/", OLD), ("old/a/", OLD)];
    rows("--exclude keep", &lines).ok().prints("old/a/,1,cold\n");
}

#[test]
fn no_row_is_above_what_was_asked_for() {
    rows("--under /g/.cache/pip", &[(".cache/pip/", NEW), (".cache/x/", NEW)]).ok().prints("");
}

#[test]
fn the_table_sums_each_reason_whatever_the_limit() {
    let tape = format!("state=migrated {OLD}");
    let input = scan(&[("a/", &tape), ("a/", OLD), ("b/", OLD), (".cache/", NEW)]);
    let ran = sh("dirtop --reclaim 1y -n 1", input).exits(0).says("the limit leaves 1 of 3 rows");
    let lines = Vec::from_iter(ran.text().lines());
    assert!(lines[0].contains("  REASON  PATH") && lines[1].ends_with("  cold    /g/a/"), "{ran:#?}");
    let expected = [
        "# /g/a/ has 900 B on tape.",
        "# To reclaim: 4.0 KiB and 4 files in 3 rows. Cold is last used before 2025-12.",
        "#   cache: 1.0 KiB and 1 file in 1 row; a file with a hard link elsewhere frees nothing.",
        "#   cold: 3.0 KiB and 3 files in 2 rows.",
    ];
    assert_eq!(lines[3..7], expected);
}

#[test]
fn it_refuses_and_warns_as_cold_does() {
    let input = scan(&[("a/b/", OLD)]);
    let after = |first: &str| sh(&format!("{first} | dirtop --reclaim 1y"), &input);
    after("dirsum --where user=ann")
        .exits(2)
        .says("--reclaim cannot judge this input: the scan holds only a selection");
    after("dirsum --tag none").exits(2).says("the tags type and used");
    after("sed '$d'").exits(1).says("may hold newer files");
    after("dirsum -d 2").exits(0).says("warning: the scan is pruned");
    for option in ["--cold 1y", "-d 1", "--own", "--files", "--by user"] {
        sh(&format!("dirtop --reclaim 1y {option}"), &input).exits(2).says("cannot go with");
    }
}
