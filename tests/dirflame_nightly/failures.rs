//! Bad nights. Each follows a good one, whose scan is the only one that the archive may keep.

use super::{FIRST_NOON, SETTING, in_setting};
use crate::common::{Ran, need, sh};
use crate::dirflame_scan::can_mount;

/// `bad_night [OPTION]...` prints the exit status, that in the metrics, and the last success there.
/// It also prints any change to the scans or to the usage in the metrics, and any draft that is left.
const AFTER_A_GOOD_NIGHT: &str = r#"
    night 2026-03-01 || exit; touch tree/b
    kept() { fingerprint; grep -v dirflame_nightly_ archive/dirflame.prom; ls archive/.dirflame-nightly; }
    kept > before
    bad_night() {
        night 2026-03-02 --days 1 --months 0 "$@"
        echo $? $(gauge exit_status) $(gauge last_success_timestamp_seconds); kept | diff before -
    }
"#;

fn after_a_good_night(script: &str) -> Ran {
    in_setting(&format!("{AFTER_A_GOOD_NIGHT}\n{script}"))
}

fn outcome(status: u8) -> String {
    format!("{status} {status} {FIRST_NOON}\n")
}

#[test]
fn a_failed_night_replaces_nothing() {
    for (script, cause) in [
        ("rm -r tree; bad_night", "failed, and replaces nothing"),
        ("bad_night -- --no-such-option", "failed, and replaces nothing"),
        ("bad_night --work work --no-such-option 1", "failed, and replaces nothing"),
        ("fake dirpack 'head -c 20; kill -9 $$'; bad_night", "failed, and replaces nothing"),
        ("fake dirpack 'head -c 20; kill -9 $$'; bad_night --file-days 0", "failed, and replaces nothing"),
        ("fake gpfs-list2files 'exit 2'; bad_night", "failed, and replaces nothing"),
        (r#"fake dirpack "$(type -P dirpack) | head -c -40"; bad_night"#, "replaces nothing"),
        ("mv tree other; ln -s other tree; bad_night", "but the last good one was of"),
        ("bad_night --work work -L 0 -S monday", "but the last good one was of"),
        ("rm tree/*; bad_night", "is it mounted?"),
    ] {
        after_a_good_night(script).prints(&outcome(2)).says(cause);
    }
}

#[test]
fn an_incomplete_night_replaces_nothing() {
    if need("zstd").is_none() {
        return;
    }
    for script in [
        "STAND_IN_SKIPPED=1 bad_night --keep-list --work work",
        "STAND_IN_HOOK=false bad_night --work work",
        // Root can read anything, unless it gives up its capabilities.
        r#"((EUID)) || WRAPPER='setpriv --bounding-set -all --inh-caps -all'
        mkdir -m 0 tree/closed; bad_night --keep-list; rmdir tree/closed"#,
    ] {
        after_a_good_night(script).prints(&outcome(1)).says("is incomplete, and replaces nothing");
    }
}

#[test]
fn a_first_night_that_fails_gives_the_alert_something_to_fire_on() {
    in_setting("rm -r tree; night 2026-03-01; echo $?; scans; gauge last_success_timestamp_seconds")
        .prints("2\ndirflame.prom\n0\n");
}

#[test]
fn a_full_disk_shows_in_the_metrics_night_after_night() {
    if !can_mount() {
        return;
    }
    let script = format!(
        "{SETTING}\nmkdir archive; mount -t tmpfs -o size=1M none archive\n{AFTER_A_GOOD_NIGHT}
        fill() {{ cat /dev/zero >> archive/filler 2> /dev/null; }}
        fill; bad_night; fill; bad_night; rm archive/filler; night 2026-03-03; echo $?; files"
    );
    sh("unshare -rm bash -o pipefail", script)
        .prints(&(outcome(2).repeat(2) + "0\n2\n"))
        .says("No space left");
}

#[test]
fn an_unmounted_file_system_with_a_stray_folder_replaces_nothing_until_that_is_accepted() {
    if !can_mount() {
        return;
    }
    for options in ["", "--work work -L 0"] {
        let script = format!(
            "{SETTING}\nmkdir tree/stray; mount -t tmpfs none tree; touch tree/{{x,y}}\n{AFTER_A_GOOD_NIGHT}
            umount tree; bad_night {options}; rm archive/latest.dirs.zst; night 2026-03-03 {options}; night 2026-03-04; files"
        );
        sh("unshare -rm bash -o pipefail", script)
            .prints(&(outcome(2) + "1\n"))
            .says("but was on tmpfs mounted at")
            .says("remove the link archive/latest.dirs.zst");
    }
}

#[test]
fn the_lock_is_one_that_a_cluster_shares() {
    if need("python3").is_none() {
        return;
    }
    after_a_good_night(
        r#"mkfifo held done; python3 -c 'import fcntl; f = open("archive/.dirflame-nightly/lock", "a"); fcntl.lockf(f, fcntl.LOCK_EX); open("held", "w").close(); open("done").read()' &
        cat held; night 2026-03-02; echo $?; : > done"#,
    )
    .prints("2\n")
    .says("another run is still at work");
}

#[test]
fn a_second_run_does_nothing_while_the_first_is_at_work() {
    after_a_good_night(
        "mkfifo begun go; STAND_IN_HOOK='echo > $TMP/begun; read < $TMP/go' night 2026-03-02 --work work -L 0 &
        read < begun; cp archive/dirflame.prom metrics; night 2026-03-03; echo $?; cmp metrics archive/dirflame.prom
        echo > go; wait $!; echo $?; scans; files",
    )
    .prints("2\n0\n2026-03-01.dirs.zst 2026-03-01.parquet 2026-03-02.dirs.zst 2026-03-02.parquet dirflame.prom latest.dirs.zst latest.parquet\n2\n")
    .says("another run is still at work");
}

/// The process that hangs sends the signal itself. If it started later, it would miss ours, and we would wait for it.
#[test]
fn a_signal_stops_a_scan_that_hangs() {
    after_a_good_night(
        r#"echo 'echo $$ > pid; exec "$@"' > note-pid
        WRAPPER='sh note-pid' STAND_IN_HOOK='sh -c "kill -TERM $(< pid); exec sleep 600"' bad_night --work work -L 0
        ls -A work; flock --nonblock archive/.dirflame-nightly echo free"#,
    )
    .prints(&(outcome(2) + "free\n"))
    .says("dirflame-nightly: stopped by SIGTERM");
}

#[test]
fn after_a_kill_the_scan_stops_and_clears_up_before_the_lock_is_free() {
    after_a_good_night(
        r#"echo 'echo $$ > pid; exec "$@"' > note-pid
        WRAPPER='sh note-pid' STAND_IN_HOOK='sh -c "kill -KILL $(< pid); exec sleep 600"' night 2026-03-02 --work work -L 0
        flock --timeout 300 archive/.dirflame-nightly ls -A work; kept | diff before -"#,
    )
    .exits(0)
    .prints("");
}

/// Has strace bring `fault` on a night at each step in turn. A step is a system call of dirflame-nightly's own that
/// starts a program or changes a folder. After each, all must be whole, and the next night must work.
fn fail_at_each_step(fault: &str) {
    if need("zstd").and(need("strace")).is_none() {
        return;
    }
    let script = format!(
        r#"set -e; options='--keep-list --days 1 --months 0 --file-days 1'; ((EUID)) || options+=' --publish pub'
        mkdir pub; night 2026-03-01 $options; mkdir good; mv archive pub good; touch tree/b
        restore() {{ rm -rf archive pub; cp -a good/* .; }}
        restore; WRAPPER='strace -o log -e trace=/^(clone|rename|symlink|fsync|mkdir|unlink$)' night 2026-03-02 $options
        for step in $(awk -F '(' '/^[a-z]/ {{ print $1 ":{fault}:when=" ++count[$1] }}' log); do
            restore; (WRAPPER="strace -o log -e inject=$step" night 2026-03-02 $options || true) 2> /dev/null
            flock --timeout 300 archive/.dirflame-nightly true
            for scan in archive/2*.dirs.zst; do dirsum -q $scan > /dev/null; done
            for list in archive/latest.{{list.zst,parquet}}; do gpfs-list2files -q $list > /dev/null; done
            count=$(files); echo $count
            # The metrics may lag behind the scan, but must never claim a success that was not published.
            success=$(gauge last_success_timestamp_seconds); ((success == {FIRST_NOON} || (success && count == 2)))
            # A user's scan and list are of one night.
            ((EUID)) || (($(files ../pub/user/root) == $(gpfs-list2files -q pub/user/root.parquet | wc -l)))
            night 2026-03-03 $options
            [[ $(scans) == '2026-03-03.dirs.zst 2026-03-03.parquet dirflame.prom latest.dirs.zst latest.list.zst latest.parquet' ]]
            [[ $(ls -A archive/.dirflame-nightly) == $'lock\nmount\nspare' ]]
            ((EUID)) || (($(ls -d pub/.dirflame-nightly/*/ | wc -l) == 1))
        done | sort -u"#
    );
    in_setting(&script).ok().prints("1\n2\n");
}

#[test]
fn a_kill_at_any_step_leaves_whole_scans_and_the_next_night_works() {
    fail_at_each_step("signal=KILL");
}

#[test]
fn so_does_a_request_to_stop() {
    fail_at_each_step("signal=TERM");
}

#[test]
fn so_does_a_full_disk() {
    fail_at_each_step("error=ENOSPC");
}
