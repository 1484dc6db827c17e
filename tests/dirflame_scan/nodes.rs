//! What changes when several nodes take part: work folders, batches, names, and verdicts on the whole scan.

use super::{FUNCTIONS, can_mount};
use crate::common::{Ran, sh};

const SHARDS: &str = "dirflame-scan work $TMP/tree -L 0 -N all -B 3";
const DEFERRED: &str = "dirflame-scan --defer work $TMP/tree -L 0";
/// Records the batch size and the two work folders that the stand-in was given.
const SPY: &str = r#"export STAND_IN_HOOK='echo $batch_size $local_work $global_work | sed "s,$TMP/,,g; s/dirflame[^ ]*/new/g" >> seen'
    export TMPDIR=$TMP/tmp"#;

/// Runs `script` beside a tree of 9 directories, each with one file.
fn in_tree(script: &str) -> Ran {
    sh(
        &format!("{FUNCTIONS}cd $TMP; mkdir -p work tmp bin tree/{{1..9}}; touch tree/{{1..9}}/f\n{script}"),
        "",
    )
}

#[test]
fn shards_are_large_and_work_files_stay_out_of_tmp_unless_the_user_says() {
    let scan = "dirflame-scan work $TMP/tree -L 0 > /dev/null";
    in_tree(&format!("{SPY}; {scan} && {scan} -B5 -s $TMP/bin -g $TMP/tmp && cat seen"))
        .ok()
        .prints("1000000 work/new work/new\n5 bin tmp\n");
}

#[test]
fn the_nodes_find_a_work_folder_whose_name_is_a_word_of_m4() {
    in_tree("mkdir dnl; dirflame-scan dnl $TMP/tree -L 0 | dirsum -d 0 --tag none --where type=f | cut -f2")
        .ok()
        .prints("9\n");
}

#[test]
fn no_node_is_sent_to_a_disk_that_it_cannot_see() {
    if !can_mount() {
        return;
    }
    let scan = |file_system: &str, setting: &str, nodes: &str| {
        in_tree(&format!("{SPY}; {setting} on {file_system} {DEFERRED} {nodes} > /dev/null && cat seen"))
    };
    let local = "STAND_IN_LOCAL_DISK=$TMP/work";
    scan("xfs", local, "").ok().prints("100 work/new work/new\n");
    scan("xfs", local, "-N localhost").ok().prints("100 work/new work/new\n");
    scan("xfs", local, "-N all").exits(0).prints("100 tmp\n").says("-s and -g name others");
    scan("xfs", local, "-N all -s $TMP/tmp -g $TMP/bin").ok().prints("100 tmp bin\n");
    scan("gpfs", "", "-N all").ok().prints("100 work/new work/new\n");
}

#[test]
fn exemptions_are_judged_over_the_whole_scan() {
    for route in [SHARDS, DEFERRED, "dirflame-scan $TMP/tree"] {
        let scan = |names: &str| {
            in_tree(&format!(
                r"{route} -- --exclude-from=<(printf '%s\n' $TMP/tree/{names}) --where type=f | dirsum --tag none -d 0 2> /dev/null | cut -f2"
            ))
        };
        scan("{1,9}").ok().prints("7\n");
        let ran = scan("{1,renamed}").prints_marked("8\n").says("renamed\" matches no record");
        assert_eq!(ran.stderr.matches("matches no record").count(), 1, "{ran:#?}");
    }
}

#[test]
fn a_bad_file_of_exemptions_is_refused_before_the_scan() {
    in_tree(&format!(
        r"{SPY}; printf 'a\tb\n' > exempt; {SHARDS} -- --exclude-from exempt; [[ ! -e seen ]] && exit 2"
    ))
    .refuses("exempt:1");
}

#[test]
fn other_verdicts_are_given_once_for_all_batches() {
    let options = "-- --under-from <(printf '%s\\n' $TMP/tree/{1..9} /gone) --tag used";
    let ran = in_tree(&format!("touch -d 2099-01-01 tree/[19]/f; {SHARDS} {options} > /dev/null")).exits(0);
    let ran = ran.says("after the scan: 2, such as").says("no record is under /gone/");
    assert_eq!(ran.stderr.matches("no record is under").count(), 1, "{ran:#?}");
}

#[test]
fn a_node_without_names_makes_the_scan_incomplete() {
    if !can_mount() {
        return;
    }
    // Every system has a name for uid 1, and reading the size as a uid gives the files that owner.
    let scan = format!(
        "for f in tree/*/f; do echo > $f; done; {SHARDS} -- --tag none --show '{{uid}} {{mode}} {{kb}}' --where type=f"
    );
    in_tree(&format!("{scan} --by user")).exits(0);
    in_tree(&format!("export STAND_IN_NAMELESS=2; {scan} --by user"))
        .exits(1)
        .says("user 1 is \"1\" on one node");
    in_tree(&format!("export STAND_IN_NAMELESS=1; {} --nouser", scan.replace("-N all", "-N localhost")))
        .exits(1)
        .says("disagree on the names");
}

#[test]
fn more_records_than_chosen_can_be_accepted() {
    for route in [SHARDS, DEFERRED] {
        let scan = format!("ln tree/1/f tree/link; STAND_IN_LINKS_ONCE=1 {route}");
        in_tree(&scan).exits(1).says("hard-linked file only once, which is harmless, and --allow-extra");
        in_tree(&format!("{scan} --allow-extra")).ok();
    }
    in_tree(&format!("STAND_IN_LOSE=1 {SHARDS} --allow-extra")).exits(1).says("a batch was lost");
}

#[test]
fn a_reader_that_leaves_stops_the_scan() {
    // A scan that was not stopped would sleep, and then end with another status.
    // systemd has SIGPIPE ignored.
    let hang = "trap '' PIPE; export STAND_IN_HOOK='sleep 100'; fake dirwalk 'sleep 100'";
    for route in
        [SHARDS, &format!("{DEFERRED} --keep-list work/list"), "dirflame-scan --keep-list work/list tree"]
    {
        in_tree(&format!("{hang}; {route} | true; echo $?; ls -A work"))
            .prints("141\n")
            .says("stopped by SIGPIPE");
    }
}

#[test]
fn the_exec_programs_pass_nothing_as_whole_when_their_reader_has_left() {
    let script = r"seq -f '%g 1 0  1 -rw-r--r-- 8 -- /g/n' 100000 > batch
        dirflame-print LIST batch | head -n 1 > /dev/null && echo whole
        gpfs-list2dir --print-policy $(type -P dirflame-print) > policy; touch tree/1/{1..3000}
        mmapplypolicy $TMP/tree -P policy -I yes -m 1 -B 1000 | head -n 40 > /dev/null && echo whole
        touch work/{options,head}; echo damaged >> batch; mkfifo closed; exec 5<> closed 6> closed 5<&-
        dirflame-shard LIST batch work >&6 2>&6; dirsum work/*.dirs > /dev/null 2>&1 && echo whole; echo checked";
    in_tree(script).prints("checked\n");
}
