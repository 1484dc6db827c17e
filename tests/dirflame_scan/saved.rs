//! `--save`.

use super::FUNCTIONS;
use crate::common::{Ran, need, sh};

/// `counts NAME` prints how many files the saved scan and its list have.
fn in_tree(script: &str) -> Ran {
    let setting = r#"cd -P $TMP; umask 022; mkdir tree work out; printf 12345 > tree/a
        counts() { echo $(dirsum -d 0 --tag none --where type=f $1.dirs.zst | grep -v '#' | cut -f2) $(gpfs-list2files -q $1.parquet | wc -l); }"#;
    sh(&format!("{FUNCTIONS}{setting}\n{script}"), "")
}

const ROUTES: [&str; 2] = ["dirflame-scan $PWD/tree", "dirflame-scan --defer work $PWD/tree -L 0"];

#[test]
fn it_writes_a_private_scan_and_list_of_one_time_and_nothing_else() {
    for route in ROUTES {
        in_tree(&format!(
            r#"{route} --save out/s; stat -c '%a %n' out/*; ls -A out work | wc -l; counts out/s
            dirsum out/s.dirs.zst | grep -c "time=$(gpfs-list2files -q --columns scanned out/s.parquet) ""#
        ))
        .ok()
        .prints("600 out/s.dirs.zst\n600 out/s.parquet\n5\n1 1\n1\n");
    }
}

#[test]
fn a_selection_holds_for_both_and_the_scans_own_name_may_be_given() {
    for route in ROUTES {
        in_tree(&format!(
            "touch tree/b; {route} --save s.dirs.zst -- --exclude-from <(echo $PWD/tree/b) --files-over=1 --links each; counts s"
        ))
        .ok()
        .prints("1 1\n");
    }
}

#[test]
fn a_scan_that_is_saved_in_its_own_tree_does_not_list_its_drafts() {
    in_tree("cd tree; dirflame-scan --save s .; counts s").ok().prints("1 1\n");
}

#[test]
fn where_a_draft_cannot_be_linked_it_is_copied() {
    if need("strace").is_some() {
        in_tree("strace -o log -e inject=linkat:error=ENOENT dirflame-scan --save out/s tree; counts out/s; stat -c %a out/*")
            .ok()
            .prints("1 1\n600\n600\n");
    }
}

#[test]
fn a_failed_scan_leaves_the_earlier_one() {
    for failure in ["rm -r tree", "fake dirpack 'kill -9 $$'", "fake gpfs-list2dir 'exit 2'", "ulimit -f 0"] {
        in_tree(&format!(
            "dirflame-scan --save out/s tree; touch tree/b; ({failure}; dirflame-scan --save out/s tree; echo $?); counts out/s; ls -A out"
        ))
        .prints("2\n1 1\ns.dirs.zst\ns.parquet\n");
    }
}

#[test]
fn what_is_less_than_whole_is_saved_beside_the_earlier_one() {
    let scan = "dirflame-scan --defer work $PWD/tree -L 0 --save out/s";
    in_tree(&format!(
        "export STAND_IN_SKIPPED=1; {scan}; echo $?; touch tree/b; {scan}; echo $?; counts out/s; counts out/s.incomplete"
    ))
    .prints("1\n1\n1 1\n2 2\n")
    .says("this one is saved as out/s.incomplete.dirs.zst");
    in_tree(&format!(
        "{scan}; touch tree/b; (fake gpfs-list2files 'exit 2'; {scan}; echo $?); counts out/s; ls out"
    ))
    .prints("2\n1 1\ns.dirs.zst\ns.incomplete.dirs.zst\ns.parquet\n")
    .says("the sums were saved all the same");
}

#[test]
fn summing_on_the_nodes_gives_no_list_and_says_that_an_earlier_one_is_stale() {
    let scan = "dirflame-scan work $PWD/tree -L 0 --save out/s";
    in_tree(&format!("{scan}; ls out")).ok().prints("s.dirs.zst\n");
    in_tree(&format!("dirflame-scan --save out/s tree; {scan}"))
        .exits(0)
        .says("s.parquet is from an earlier scan");
}

#[test]
fn a_name_that_cannot_be_written_is_refused_before_the_scan() {
    for (name, cause) in
        [("out/", "the start of a file's name"), ("no/such", "cannot write no/such.dirs.zst")]
    {
        in_tree(&format!("STAND_IN_HOOK='echo ran >&3' {} --save {name} 3>&1", ROUTES[1]))
            .exits(2)
            .prints("")
            .says(cause);
    }
}
