//! What dirflame-scan does with its folder and its list, and when it is stopped.

use super::FUNCTIONS;
use crate::common::{Ran, need, sh};

const SCAN: &str = "dirflame-scan --defer work $TMP/tree -L 0";

/// Runs `script` beside a tree with one file of 5 bytes under two names, and an empty folder to work in.
fn in_tree(script: &str) -> Ran {
    sh(
        &format!(
            "{FUNCTIONS}cd $TMP; umask 022; mkdir tree work; printf 12345 > tree/a; ln tree/a tree/b\n{script}"
        ),
        "",
    )
}

#[test]
fn a_hard_linked_file_counts_once() {
    in_tree(&format!("{SCAN} -- --tag none --where type=f | cut -f2,3")).ok().prints("1→5\n");
}

#[test]
fn mmapplypolicy_works_in_a_private_folder_unless_told_otherwise() {
    let script = format!(
        r#"export STAND_IN_HOOK='for f in $local_work $global_work ${{prefix%/*}}; do stat -c "%a %n" $f; done >> seen'
           mkdir own; {SCAN} > /dev/null && {SCAN} -s own -g$TMP/own > /dev/null
           sed "s,$TMP/,,; s/dirflame.*/new/" seen; ls -A work"#
    );
    in_tree(&script)
        .ok()
        .prints("700 work/new\n700 work/new\n700 work/new\n755 own\n755 own\n700 work/new\n");
}

#[test]
fn a_failed_scan_does_not_fall_back_on_an_old_list() {
    let script = format!(
        "{SCAN} --keep-list work/scan.list.dirflame > /dev/null; cp work/scan.list.dirflame old
         {SCAN} --keep-list work/scan.list.dirflame --no-such-option 1; echo $?
         cmp old work/scan.list.dirflame; ls -A work"
    );
    in_tree(&script)
        .prints("# incomplete: dirflame-scan failed\n2\nscan.list.dirflame\n")
        .says("wrote no list");
}

#[test]
fn the_kept_list_is_private_and_compressed_by_its_suffix() {
    for (suffix, program) in [("txt", "cat"), ("gz", "gzip"), ("zst", "zstd"), ("xz", "xz"), ("bz2", "bzip2")]
    {
        if need(program).is_some() {
            let unpack = if program == "cat" { "cat".into() } else { format!("{program} -d") };
            let script = format!(
                "{SCAN} --keep-list=list.{suffix} -- --tag none > sums || exit
                 {unpack} < list.{suffix} | gpfs-list2dir | dirsum | cmp - sums && stat -c %a list.*"
            );
            in_tree(&script).ok().prints("600\n");
        }
    }
}

#[test]
fn the_kept_list_of_an_incomplete_scan_says_so() {
    let script = format!("STAND_IN_SKIPPED=1 {SCAN} --keep-list list > /dev/null 2>&1; gpfs-list2dir list");
    in_tree(&script).exits(1).says("mmapplypolicy skipped files");
}

#[test]
fn the_sums_survive_a_list_that_cannot_be_saved() {
    let script = format!(
        "fake gzip 'exit 1'; {SCAN} --keep-list work/list.gz -- --tag none --where type=f | cut -f2,3; echo $?; ls -A work"
    );
    in_tree(&script).prints("1→5\n# incomplete: dirflame-scan failed\n2\n").says("cannot save the list");
}

#[test]
fn a_mistake_is_refused_before_the_scan_starts() {
    for (command, cause) in [
        (format!("{SCAN} --keep-list no/such/list"), "cannot write no/such/list"),
        (format!("{SCAN} --keep-list tree"), "not a regular file"),
        (format!("ln -s tree/a link; {SCAN} --keep-list link"), "not a regular file"),
        (format!("{SCAN} --keep-list"), "needs a value"),
        (format!("{SCAN} -f list"), "--keep-list"),
        (format!("{SCAN} -Iyes"), "-P and -I"),
        (format!("{SCAN} -M LIST=DELETE"), "-M could rewrite"),
        (format!("{SCAN} --snapshots"), "is for a walk"),
        (format!("{SCAN} --allow-skipped few"), "whole number"),
        (format!("{SCAN} -- --tag owner"), "--tag"),
        (format!("{SCAN} -- --under-from missing"), "cannot copy missing"),
        ("dirflame-scan work $TMP/tree --keep-list list".into(), "needs --defer"),
        ("dirflame-scan --defer $TMP/tree".into(), "FILE_SYSTEM"),
        ("dirflame-scan --defer work -N all".into(), "FILE_SYSTEM"),
        ("dirflame-scan --defer missing $TMP/tree".into(), "not a folder"),
    ] {
        let script =
            format!("export STAND_IN_HOOK='touch work/ran'; {command}; status=$?; ls -A work; exit $status");
        in_tree(&script).refuses(cause);
    }
}

#[test]
fn a_stage_that_fails_or_is_killed_fails_the_scan() {
    in_tree(&format!("{SCAN} -- --show '{{size}}' --by user")).exits(2).says("--by user needs");
    let script = format!(r#"fake dirsum 'printf "8\t1\t5\t/cut"; kill -9 $$'; {SCAN}; echo $?; ls -A work"#);
    in_tree(&script).prints("8→1→5→/cut\n# incomplete: dirflame-scan failed\n2\n");
}

/// Starts `command`, which must write to the FIFO `ready` when it hangs, and signals dirflame-scan alone.
/// Prints the exit status, the output, and what is left in the folder to work in.
fn signalled(command: &str, signal: &str) -> Ran {
    // Without job control, bash would start a background job with SIGINT and SIGQUIT ignored.
    // `cat` ends only when every process of the scan has, since they all hold its FIFO open.
    in_tree(&format!(
        "mkfifo ready alive; cat alive & set -m
         {command} > got 9> alive & scan=$!
         set +m; read -r < ready; kill -s {signal} $scan; wait $scan; echo $?
         wait; grep . got; ls -A work"
    ))
}

/// The child itself says that it is ready. A signal that reaches it between bash's fork and its exec can be
/// lost, and the scan then waits half a minute before it kills the child.
const HANG: &str = r#"sh -c "echo > ready; exec sleep 1000" & wait"#;
const STOPPED: &str = "# incomplete: dirflame-scan was stopped\n";

#[test]
fn a_signal_stops_mmapplypolicy_and_leaves_only_the_mark() {
    for route in [&format!("{SCAN} --keep-list work/list"), "dirflame-scan work $TMP/tree"] {
        for (signal, status) in [("HUP", 129), ("INT", 130), ("QUIT", 131), ("PIPE", 141), ("TERM", 143)] {
            signalled(&format!("STAND_IN_HOOK='{HANG}' {route}"), signal)
                .prints(&format!("{status}\n{STOPPED}"))
                .says(&format!("stopped by SIG{signal}"));
        }
    }
}

#[test]
fn the_folder_is_removed_only_after_mmapplypolicy_has_ended() {
    let hook = format!(r#"trap "sleep 0.5; mkdir -p $local_work/late; exit" TERM; {HANG}"#);
    signalled(&format!("STAND_IN_HOOK='{hook}' {SCAN}"), "TERM").prints(&format!("143\n{STOPPED}"));
}

#[test]
fn a_signal_while_the_list_is_saved_leaves_no_part_of_it() {
    let command = format!("fake gzip 'echo part; {HANG}'\n{SCAN} --keep-list work/list.gz --save work/scan");
    signalled(&command, "TERM").prints("143\n");
}

#[test]
fn a_kill_stops_mmapplypolicy_too() {
    // The stand-in's bash catches the signal, and would lose one that came just before its exec.
    let hook = r#"exec sh -c "echo > ready; exec sleep 1000""#;
    let script = format!(
        "mkfifo ready alive; cat alive & STAND_IN_HOOK='{hook}' {SCAN} 9> alive & scan=$!
         read -r < ready; kill -KILL $scan; wait 2> /dev/null; echo ended"
    );
    in_tree(&script).prints("ended\n");
}

#[test]
fn a_signal_that_the_caller_ignores_stays_ignored() {
    let script =
        format!("trap '' HUP; STAND_IN_HOOK='kill -HUP $PPID' {SCAN} -- --tag none --where type=f | cut -f2");
    in_tree(&script).ok().prints("1\n");
}

#[test]
fn spills_go_to_the_work_folder() {
    let script =
        format!(r#"fake dirsum 'cat > /dev/null; echo $TMPDIR'; {SCAN} | sed "s,$TMP/,,; s/\..*//""#);
    in_tree(&script).ok().prints("work/dirflame\n");
}

#[test]
fn the_manuals_examples_run_and_a_snapshot_gets_the_live_paths() {
    let page = std::fs::read_to_string(format!("{}/man/dirflame-scan.1", crate::common::ROOT)).unwrap();
    let page =
        page.replace("\\-", "-").replace("\\(aq", "'").replace("\\e", "\\").replace("/gpfs/fs0/tmp", "work");
    let examples = page.split(".Bd -literal -offset indent\n").skip(1);
    let examples: String = examples.map(|rest| rest.split_once(".Ed\n").unwrap().0).collect();
    let script = format!(
        "set -e; export STAND_IN_TREE=$TMP/tree; kb=$(du -sk tree | cut -f1)
         mmrepquota() {{
             echo mmrepquota::HEADER:version:::filesystemName:quotaType:id:name:blockUsage:blockQuota:blockLimit:blockInDoubt:blockGrace:filesUsage:filesQuota:filesLimit:filesInDoubt:filesGrace:
             echo mmrepquota::0:1:::fs0:FILESET:0:root:$kb:0:900:0:none:2:0:0:0:none:
         }}
         {{\n{examples}}} | sed \"s/,$kb,$kb$/ agrees/\"
         for scan in first scan monday climate nodes; do dirsum $scan.dirs* | grep type=f | cut -f4; done
         grep -q monday monday.dirs && exit 1; grep -q time=2026-12-21T02 monday.dirs"
    );
    in_tree(&script).exits(0).prints(&format!(
        "name,used_kb,scanned_kb\nroot agrees\n{}/gpfs/fs0/projects/climate/\n/gpfs/fs0/\n",
        "/gpfs/fs0/\n".repeat(3)
    ));
}

#[test]
fn a_terminal_that_stops_background_writers_does_not_stop_the_scan() {
    if need("script").is_some() {
        let script = format!(
            "timeout 100 script -qec 'stty tostop; {SCAN} -- --tag none --where type=f' /dev/null | cut -f2,3"
        );
        in_tree(&script).ok().prints("1→5\n");
    }
}
