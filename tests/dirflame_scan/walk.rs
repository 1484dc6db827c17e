//! dirflame-scan with one operand, which walks.

use super::{FUNCTIONS, can_mount};
use crate::common::{Ran, need, sh};

/// Runs `script` beside a tree with files of 5 and 3 bytes.
fn in_tree(script: &str) -> Ran {
    sh(
        &format!(
            "{FUNCTIONS}cd $TMP; mkdir -p tree/sub bin out; printf 12345 > tree/a; printf 123 > tree/sub/b\n{script}"
        ),
        "",
    )
}

#[test]
fn it_is_the_pipeline_of_dirwalk() {
    let script = "dirflame-scan tree -- --now 2099-01-01 > got || exit
        dirwalk -x tree | gpfs-list2dir --tag all --now 2099-01-01 | dirsum | cmp - got
        dirflame-scan -j2 tree --exclude sub -- --tag=none --where type=f | cut -f2,3";
    in_tree(script).ok().prints("1→5\n");
}

#[test]
fn the_kept_list_gives_the_same_sums() {
    if need("zstd").is_some() {
        let script = "dirflame-scan --keep-list out/list.zst tree -- --tag none > got || exit
            gpfs-list2dir out/list.zst | dirsum | cmp - got; stat -c '%a %n' out/*";
        in_tree(script).ok().prints("600 out/list.zst\n");
    }
}

#[test]
fn the_sums_survive_a_list_that_cannot_be_saved() {
    let scan = "dirflame-scan --keep-list out/list.gz tree -- --tag none --where type=f | cut -f2,3; echo $?; ls out";
    in_tree(&format!("fake gzip 'exit 1'; {scan}"))
        .prints("1→5\n1→3\n# incomplete: dirflame-scan failed\n2\n")
        .says("cannot save the list");
}

#[test]
fn a_walk_that_is_cut_short_is_incomplete() {
    let ran = in_tree(r"dirwalk tree > whole; fake dirwalk 'sed \$d whole'; dirflame-scan tree").exits(1);
    assert!(ran.text().contains("# incomplete: "), "{ran:#?}");
}

#[test]
fn a_mistake_is_refused_and_keeps_the_old_list() {
    for (arguments, cause) in [
        ("missing", "missing is not a directory"),
        ("tree -N all", "or one DIR to walk"),
        ("tree -- --tag owner", "--tag"),
        ("tree -- tree/a", "and no file"),
        ("--defer out tree -j 2", "-j is for a walk"),
    ] {
        in_tree(&format!("dirflame-scan {arguments}")).refuses(cause);
    }
    in_tree("echo old > out/list; dirflame-scan --keep-list out/list -j many tree > got; echo $?; cat out/*")
        .prints("2\nold\n");
}

#[test]
fn on_gpfs_it_points_to_the_policy() {
    if can_mount() {
        in_tree("on gpfs dirflame-scan tree").exits(0).says("--defer WORK_DIR tree");
    }
}

#[test]
fn snapshots_count_only_on_request() {
    let count = "| dirsum -d 0 --tag none --where type=f | cut -f2";
    in_tree(&format!(
        "mv tree/sub tree/.zfs; dirflame-scan -q tree {count}; dirflame-scan --snapshots tree {count}"
    ))
    .ok()
    .prints("1\n2\n");
}
