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
    let paths = [
        "u/.local/share/Trash/files/",
        "u/.Trash-1000/",
        "u/Trash/",
        "u/.Trashy/",
        "u/x.local/share/Trash/",
        "u/.Trash-/",
        "u/.Trash-do-not-delete/",
    ];
    rows("", &paths.map(|path| (path, NEW)))
        .ok()
        .prints("u/.Trash-1000/,1,trash\nu/.local/share/Trash/,1,trash\n");
}

#[test]
fn a_cache_that_no_program_runs_from_is_offered_while_in_use() {
    let caches = [
        ".apptainer/cache/",
        ".cache/ccache/",
        ".cache/pip/",
        ".cache/thumbnails/",
        ".ccache/",
        ".npm/_cacache/",
        ".singularity/cache/",
        "src/__pycache__/",
    ];
    let kept = [".cache/", ".cache/robot/", ".npm/_npx/", "src/cache/", "my.cache/pip/", ".cache/pip2/"];
    let lines = Vec::from_iter(caches.iter().chain(&kept).map(|&path| (path, NEW)));
    rows("", &lines).ok().prints(&String::from_iter(caches.map(|path| format!("{path},1,cache\n"))));
}

#[test]
fn a_cache_that_programs_run_from_is_offered_only_when_idle() {
    let caches = [".cache/huggingface/hub/", ".cache/torch/", ".cache/uv/", ".conda/pkgs/", "forge/pkgs/"];
    let kept = [".cache/huggingface/", ".cache/robot/", "src/pkgs/", ".conda/envs/", "forge/x/pkgs/"];
    let at = |tags| {
        Vec::from_iter(
            caches.iter().chain(&kept).map(|&path| (path, tags)).chain([("forge/conda-meta/", NEW)]),
        )
    };
    rows("", &at(IDLE)).ok().prints(&String::from_iter(caches.map(|path| format!("{path},1,cache\n"))));
    rows("", &at(NEW)).ok().prints("");
}

#[test]
fn a_conda_environment_is_idle_and_holds_nothing_else() {
    let named = format!("file=results.h5 {IDLE}");
    let lines = [
        ("idle/conda-meta/", IDLE),
        ("idle/pkgs/", IDLE),
        ("idle/lib/", &named),
        ("idle/x86_64-conda-linux-gnu/", IDLE),
        ("used/conda-meta/", IDLE),
        ("used/lib/deep/", NEW),
        ("thesis/conda-meta/", IDLE),
        ("thesis/data/", IDLE),
        ("paper/conda-meta/", IDLE),
        ("paper/", &named),
        ("plain/lib/", IDLE),
        ("undated/conda-meta/", "type=f used= user=ann"),
        // September is not wholly 90 days old on the tenth of December.
        ("lately/conda-meta/", "type=f used=2026-09 user=ann"),
    ];
    rows("", &lines).ok().prints("idle/,4,environment\n");
}

#[test]
fn a_project_does_not_become_an_environment_when_its_data_is_out_of_sight() {
    let input = scan(&[
        ("thesis/conda-meta/", IDLE),
        ("thesis/conda-meta/", IDLE),
        ("thesis/data/", "type=f used=2026-05 user=bob"),
    ]);
    let reclaim = "dirtop -q --reclaim 1y --format paths";
    sh(&format!("dirsum --min 2K | {reclaim}"), &input).exits(0).prints("");
    sh(&format!("dirsum | dirpack --split user -o $TMP/o; {reclaim} $TMP/o/ann.dirs.zst"), &input)
        .ok()
        .prints("");
    sh(&format!("grep -v /data/ | {reclaim}"), &input).ok().prints("/g/thesis/\n");
}

#[test]
fn node_modules_are_offered_only_with_an_idle_project() {
    let lines = [
        ("web/node_modules/a/", IDLE),
        ("web/node_modules/a/__pycache__/", IDLE),
        ("web/a/__pycache__/", IDLE),
        ("web/src/", IDLE),
        ("live/node_modules/a/node_modules/", IDLE),
        ("live/node_modules/b/", NEW),
        ("app/node_modules/a/", IDLE),
        ("app/node_modules/a/__pycache__/", IDLE),
        ("app/src/", NEW),
        ("node/lib/node_modules/npm/node_modules/", IDLE),
        ("old/node_modules/", OLD),
        ("web_node_modules/", IDLE),
    ];
    rows("", &lines).ok().prints(
        "app/node_modules/a/__pycache__/,1,cache\nold/,1,cold\nweb/a/__pycache__/,1,cache\nweb/node_modules/,2,environment\n",
    );
}

#[test]
fn without_access_times_no_software_is_called_unused() {
    let lines =
        [("env/conda-meta/", IDLE), (".cache/uv/", IDLE), ("web/node_modules/", IDLE), (".ccache/", IDLE)];
    let input = scan(&lines).replace("btime=", "atime=no btime=");
    sh("dirtop -q --reclaim 1y --format paths", input).exits(0).prints("/g/.ccache/\n");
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
        "core.tar.001",
        "encore",
        "core1",
    ];
    let tags = names.map(|name| format!("file={name} {IDLE}"));
    let mut lines = Vec::from_iter(tags.iter().map(|tags| ("run/", &tags[..])));
    lines.extend([
        ("src/core/", IDLE),
        ("src/", "ext=core type=f used=2026-05 user=ann"),
        ("run/", "file=core.7 type=f used=2026-11 user=ann"),
    ]);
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
        ("old/.ccache/", OLD),
        ("old/", &core),
        ("u/", NEW),
        ("u/.ccache/old/", OLD),
        ("u/.ccache/.Trash-1/", NEW),
        ("u/__pycache__/", OLD),
        ("u/env/conda-meta/", OLD),
    ];
    rows("", &lines)
        .ok()
        .prints("old/,2,cold\nu/.ccache/,2,cache\nu/__pycache__/,1,cache\nu/env/,1,environment\n");
}

#[test]
fn what_belongs_to_the_file_system_stays_with_all_above_it() {
    let core = format!("file=core {OLD}");
    for name in [
        ".snapshots",
        ".snapshot",
        ".zfs",
        ".afm",
        ".ptrash",
        ".pconflicts",
        ".SpaceMan",
        ".ltfsee",
        ".mmbackupCfg",
    ] {
        let inside = ["old/deep/NAME/", "old/deep/NAME/x/.ccache/", ".ccache/NAME/"]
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
        (".ccache/", NEW),
        (".ccache/b/.snapshots/s/", others),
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
        ("bob/.ccache/", "type=f used=2026-12 user=bob"),
    ];
    rows("--where user=ann", &lines)
        .prints("shared/,1,cold\n")
        .says("\"/g/shared/\" also holds others' data");
}

#[test]
fn no_row_holds_what_is_excluded() {
    let lines = [(".ccache/keep/", NEW), (".ccache/a/", NEW), ("old/keep/", OLD), ("old/a/", OLD)];
    rows("--exclude keep", &lines).ok().prints("old/a/,1,cold\n");
}

#[test]
fn no_row_is_above_what_was_asked_for() {
    rows("--under /g/.ccache/a", &[(".ccache/a/", NEW), (".ccache/x/", NEW)]).ok().prints("");
}

#[test]
fn the_table_sums_each_reason_whatever_the_limit() {
    let tape = format!("state=migrated {OLD}");
    let input = scan(&[("a/", &tape), ("a/", OLD), ("b/", OLD), (".ccache/", NEW)]);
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
    after("dirsum --tag none").exits(2).says("when its files were last used");
    after("sed '$d'").exits(1).says("may hold newer files");
    after("dirsum -d 2").exits(0).says("warning: the scan is pruned");
    for option in ["--cold 1y", "-d 1", "--own", "--files", "--by user"] {
        sh(&format!("dirtop --reclaim 1y {option}"), &input).exits(2).says("cannot go with");
    }
}
