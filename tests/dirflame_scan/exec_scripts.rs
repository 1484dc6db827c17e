//! dirflame-scan and the EXEC programs, driven by the stand-in for mmapplypolicy.

use super::FUNCTIONS;
use crate::common::{Ran, need, sh};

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
const DEFERRED: &str = "dirflame-scan --defer shared $TMP/tree";

fn in_tree(script: &str) -> Ran {
    sh(&format!("{TREE}\n{script}"), "")
}

/// Runs a scan, and prints its exit status, whether its sums are right, its mark, and what it left behind.
fn verdict(script: &str) -> Ran {
    in_tree(&format!(
        "{script} > got; echo $?; dirsum --tag none got 2> /dev/null | grep -v '^#' > sums
         cmp -s sums expected && echo right; grep '^# inc' got; ls -A shared"
    ))
}

#[test]
fn every_route_gives_the_sums_of_find() {
    for route in [
        "gpfs-list2dir --print-policy $(type -P dirflame-print) > policy
         mmapplypolicy $TMP/tree -P policy -I yes -N all -m 2 -B 7 | gpfs-list2dir | dirsum",
        "mmapplypolicy $TMP/tree -P $ROOT/scripts/dirflame.policy -I defer -f scan > log
         gpfs-list2dir log scan.list.dirflame | dirsum",
        "mmapplypolicy $TMP/tree -P $ROOT/scripts/dirflame.policy -I test -L 2 | gpfs-list2dir | dirsum",
        SCAN,
        DEFERRED,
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
          {SCAN} -- --tag none | cmp - expected"
    );
    in_tree(&script).exits(0);
}

#[test]
fn missed_files_make_the_result_incomplete() {
    let too_few = "1\n# incomplete: fewer records arrived than mmapplypolicy chose\n";
    verdict(&format!("STAND_IN_LOSE=3 {SCAN}")).prints(too_few);
    verdict(&format!("STAND_IN_HOOK='sed -i 1d $prefix.list.*' {DEFERRED}")).prints(too_few);
}

#[test]
fn both_routes_check_the_log_and_the_exit_status() {
    for route in [SCAN, DEFERRED] {
        for (fault, reason) in [
            ("STAND_IN_SKIPPED=10", "mmapplypolicy skipped files"),
            (r"STAND_IN_SAY='[I] 5%\r[E] lost\r[I] 6%\n'", "mmapplypolicy reported an error"),
            ("STAND_IN_NO_SUMMARY=1", "the count of records cannot be checked"),
            ("STAND_IN_HOOK='exit 7'", "mmapplypolicy failed"),
        ] {
            verdict(&format!("{fault} {route}")).prints(&format!("1\nright\n# incomplete: {reason}\n"));
        }
        for allowance in ["--allow-skipped 10", "-- --allow-skipped=10"] {
            verdict(&format!("STAND_IN_SKIPPED=10 {route} {allowance}"))
                .prints("0\nright\n")
                .says("10 'skipped'");
        }
    }
}

#[test]
fn hours_of_progress_messages_do_not_spoil_the_log() {
    let hook = r#"printf "[I] %s files scanned.\r" {1..50000} >&2"#;
    verdict(&format!("STAND_IN_HOOK='{hook}' {DEFERRED} 2> /dev/null")).prints("0\nright\n");
}

#[test]
fn level_0_hides_the_log_and_still_checks_it() {
    verdict(&format!("{SCAN} -L 0")).ok().prints("0\nright\n");
    verdict(&format!(r"STAND_IN_SAY='[E] lost\n' {DEFERRED} -L0")).says("[E] lost");
    in_tree(&format!("{DEFERRED} -L 0 --no-such-option 1")).refuses("Unknown option");
}

#[test]
fn a_tagged_scan_is_one_block_with_one_time_on_both_routes() {
    let script = format!(
        "{SCAN} > shards && {DEFERRED} > deferred || exit
         diff <(grep -v '^#' shards) <(grep -v '^#' deferred) && dirsum --tag none shards | cmp - expected
         grep -c 'fileset=root.*type=f used=' deferred
         grep -h '^#' shards deferred | sed 's/time=[-0-9T:]*Z top=.*x2ftree.x2f$/time top/'"
    );
    in_tree(&script).exits(0).prints(&format!(
        "40\n{}",
        "# dirs 2 begin\n# scan: btime=yes files_over=1073741824 time top\n# dirs 2 end\n".repeat(2)
    ));
    for route in [SCAN, DEFERRED] {
        let script = format!("{route} -- --tag user --now 2026-01-15 | grep '^# scan' | sed 's/ top=.*//'");
        in_tree(&script)
            .exits(0)
            .prints("# scan: btime=yes time=2026-01-15T00:00:00Z\n")
            .says("CREATION_TIME");
    }
}

#[test]
fn a_scan_of_limited_scope_records_that_on_both_routes() {
    for route in [SCAN, DEFERRED] {
        let script = format!(
            "for options in '--scope fileset' '--maxdepth=3' '--scope filesystem'; do
                 {route} -L 0 $options | grep '^# scan' | sed -n 's/.* scope=\\([^ ]*\\).*/\\1/p'
             done"
        );
        in_tree(&script).ok().prints("--scope\\x20fileset\n--maxdepth\\x203\n");
    }
}

#[test]
fn cdpath_does_not_redirect_a_relative_folder() {
    let script = format!("mkdir -p other/shared; export CDPATH=$TMP/other; {SCAN}");
    verdict(&script).prints("0\nright\n").says("policy rules from /");
    verdict(&format!("export CDPATH=.; {DEFERRED}")).prints("0\nright\n");
}

#[test]
fn a_work_folder_may_have_a_name_that_m4_knows() {
    verdict("mkdir dnl; dirflame-scan dnl $TMP/tree").prints("0\nright\n");
}

#[test]
fn a_killed_batch_leaves_the_mark_until_a_retry_succeeds() {
    let script = r#"
        cd $TMP; mkdir run; touch run/{options,head}; usual=$PATH; fake dirsum 'kill -9 $PPID'; killer=$PATH
        echo '1 1 0  1 -rw-r--r-- 8 -- /g/n' > batch
        for path in $killer $usual $killer; do
            PATH=$path dirflame-shard LIST batch run
            PATH=$usual dirsum run/*.dirs
        done"#;
    sh(&format!("{FUNCTIONS}{script}"), "").prints("# incomplete: a batch failed\n8→1→1→/g/\n8→1→1→/g/\n");
}

#[test]
fn batches_that_fail_fail_the_scan() {
    let ran = in_tree(&format!("{SCAN} -- --tag none --show 'no such {{size}}'")).exits(1);
    assert!(ran.text().starts_with("# incomplete: a batch failed; "), "{ran:#?}");
    in_tree(&format!("{SCAN} -- --by owner")).refuses("--by takes");
    in_tree(&format!("{SCAN} -- --by user $ROOT/tests/data/sample.list")).refuses("and no file");
    in_tree(&format!("{SCAN} -P /etc/migrate.policy")).refuses("-P and -I");
    in_tree(&format!("{SCAN} --no-such-option 1")).refuses("no batch was summed");
}

#[test]
fn options_reach_every_batch() {
    in_tree(&format!("{SCAN} -- --by pool --where type=f --newer 1y | dirsum --tag none -d 0 | cut -f2,4"))
        .exits(0)
        .prints("40→system:/\n");
    let subtree = "--under-from <(echo $TMP/tree/7/) --where type=f | dirsum --tag none -d 0 | cut -f2";
    for route in [SCAN, DEFERRED] {
        in_tree(&format!("{route} -- {subtree}")).exits(0).prints("2\n");
    }
}

#[test]
fn a_note_is_shown_once_if_it_holds_for_every_batch() {
    let notes = |options| in_tree(&format!("{SCAN} -L 0 -- {options} > /dev/null")).exits(0).stderr;
    assert_eq!(notes("--where 'pool!=Sytem'"), "dirflame-scan: note: no record has the pool \"Sytem\"\n");
    assert!(notes("--where user=rot").contains("no record matches"));
    // Most batches have no such file, but one has.
    assert_eq!(notes("--under $TMP/tree/7 --name small"), "");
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
