//! The policy and the EXEC scripts, driven by the stand-in for mmapplypolicy.

mod common;

use common::{Ran, need, sh};

/// 40 directories with awkward names, and what `find` says that they hold.
const TREE: &str = r#"
    cd $TMP; mkdir tree shared
    for n in {1..20}; do
        dir=tree/$n/$'a -- b\\n\n\xe9;'$n; mkdir -p "$dir"; seq $((n * 500)) > "$dir/file"; echo > tree/$n/small
    done
    sync -f tree
    find $TMP/tree -printf '%i 0 0 %s %M %k -- %p\0' | gpfs-list2dir -0 | dirsum > expected
"#;
const SCAN: &str = "dirflame-scan shared $TMP/tree -N all -m 2 -B 7";

fn in_tree(script: &str) -> Ran {
    sh(&format!("{TREE}\n{script}"), "")
}

/// Runs a scan, and prints its exit status, whether its sums are right, and its mark.
fn verdict(script: &str) -> Ran {
    in_tree(&format!(
        "{script} > got; echo $?; grep -v '^#' got | cmp -s - expected && echo right; grep '^#' got; ls -A shared"
    ))
}

#[test]
fn every_route_gives_the_sums_of_find() {
    for route in [
        "gpfs-list2dir --print-policy $ROOT/scripts/dirflame-print > policy
         mmapplypolicy $TMP/tree -P policy -I yes -N all -m 2 -B 7 | gpfs-list2dir | dirsum",
        "mmapplypolicy $TMP/tree -P $ROOT/scripts/dirflame.policy -I defer -f scan > log
         gpfs-list2dir log scan.list.dirflame | dirsum",
        "mmapplypolicy $TMP/tree -P $ROOT/scripts/dirflame.policy -I test -L 2 | gpfs-list2dir | dirsum",
        SCAN,
    ] {
        verdict(route).prints("0\nright\n");
    }
}

#[test]
fn a_batch_that_cannot_be_printed_leaves_the_mark() {
    sh("dirflame-print TEST /gpfs/fs0", "").ok().prints("");
    sh("dirflame-print LIST /no/such/batch", "").prints_marked("\n");
    sh("dirflame-print MIGRATE /dev/null", "").exits(2);
}

#[test]
fn a_retried_batch_counts_once() {
    verdict(&format!("STAND_IN_RETRY=2 {SCAN}")).prints("0\nright\n");
}

#[test]
fn an_earlier_runs_shards_stay_out() {
    let script = format!(
        r"mkdir shared/dirflame.earlier; printf '9\t9\t9\t/old/\n' | tee shared/old.dirs > shared/dirflame.earlier/old.dirs
          {SCAN} | cmp - expected"
    );
    in_tree(&script).exits(0);
}

#[test]
fn missed_files_make_the_merge_incomplete() {
    verdict(&format!("STAND_IN_LOSE=3 {SCAN}"))
        .prints("1\n# incomplete: fewer records arrived than mmapplypolicy chose\n");
    verdict(&format!("STAND_IN_SKIPPED=10 {SCAN}"))
        .prints("1\nright\n# incomplete: mmapplypolicy skipped files\n");
}

#[test]
fn a_killed_batch_leaves_the_mark_until_a_retry_succeeds() {
    let script = r#"
        cd $TMP; mkdir run killer; : > run/options
        printf '#!/bin/sh\nkill -9 $PPID\n' > killer/dirsum; chmod +x killer/dirsum
        echo '1 1 0  1 -rw-r--r-- 8 -- /g/n' > batch
        for path in killer:$PATH $PATH killer:$PATH; do
            PATH=$path dirflame-shard LIST batch run
            dirsum run/*.dirs
        done"#;
    sh(script, "").prints("# incomplete: a batch failed\n8→1→1→/g/\n8→1→1→/g/\n");
}

#[test]
fn batches_that_fail_fail_the_scan() {
    let ran = in_tree(&format!("{SCAN} -- --show 'no such {{size}}'")).exits(1);
    assert!(ran.text().starts_with("# incomplete: a batch failed; "), "{ran:#?}");
    in_tree(&format!("{SCAN} -- --by owner")).refuses("--by takes");
    in_tree(&format!("{SCAN} -- --by user $ROOT/tests/data/sample.list")).refuses("and no file");
    in_tree(&format!("{SCAN} -P /etc/migrate.policy")).refuses("-P and -I");
    in_tree(&format!("{SCAN} --no-such-option 1")).refuses("no batch was summed");
}

#[test]
fn options_reach_every_batch() {
    in_tree(&format!("{SCAN} -- --by pool --where type=f --newer 1y | dirsum -d 0 | cut -f2,4"))
        .exits(0)
        .prints("40→system:/\n");
    in_tree(&format!("{SCAN} -- --where user=rot")).exits(0).prints("").says("no record was selected");
}

#[test]
fn parallel_splits_a_saved_list() {
    if need("parallel").is_some() {
        let script = "export HOME=$TMP
            parallel --pipepart -a tests/data/sample.list --block 20k 'gpfs-list2dir | dirsum' | dirsum > $TMP/merged &&
            gpfs-list2dir tests/data/sample.list | dirsum | cmp - $TMP/merged";
        sh(script, "").exits(0);
    }
}
