//! Bad nights. Each follows a good one, whose scan is the only one that the archive may keep.

use super::{FIRST_NOON, SETTING, in_setting};
use crate::common::{Ran, need, sh, skip};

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
        (
            "dirpack() { head -c 20; return 137; }; export -f dirpack; bad_night",
            "failed, and replaces nothing",
        ),
        ("dirpack() { command dirpack | head -c -40; }; export -f dirpack; bad_night", "replaces nothing"),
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
        r#"((EUID)) || dirflame-nightly() { setpriv --bounding-set -all --inh-caps -all dirflame-nightly "$@"; }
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
    if sh("unshare -rm mount -t tmpfs none $TMP", "").code != Some(0) {
        return skip("the right to mount in a user namespace");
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
fn a_second_run_does_nothing_while_the_first_is_at_work() {
    after_a_good_night(
        "mkfifo begun go; STAND_IN_HOOK='echo > $TMP/begun; read < $TMP/go' night 2026-03-02 --work work -L 0 &
        read < begun; cp archive/dirflame.prom metrics; night 2026-03-03; echo $?; cmp metrics archive/dirflame.prom
        echo > go; wait $!; echo $?; scans; files",
    )
    .prints("2\n0\n2026-03-01.dirs.zst 2026-03-02.dirs.zst dirflame.prom latest.dirs.zst\n2\n")
    .says("another run is still at work");
}

#[test]
fn a_signal_stops_a_scan_that_hangs() {
    after_a_good_night(
        r#"echo '[[ $0 != */dirflame-nightly ]] || export NIGHTLY=$$' > note-pid
        BASH_ENV=$TMP/note-pid STAND_IN_HOOK='kill -TERM $NIGHTLY; sleep 600' bad_night --work work -L 0
        ls -A work; flock --nonblock archive/.dirflame-nightly/lock echo free"#,
    )
    .prints(&(outcome(2) + "free\n"))
    .says("stopped by a signal");
}

/// Bash reads this before the script. It sends the script `$SIGNAL` before step number `$STEP`, where a step is
/// anything that starts a program, waits for one or opens a file.
const KILLER: &str = r#"
    unset BASH_ENV; set -T; steps=0
    count_step() {
        [[ $BASHPID == $$ && ($1 == @(exec|wait|'"${command[@]}"') || ${STEP_KIND-$(type -t -- "$1")} == file) ]] || return 0
        ((++steps != STEP)) || { echo "$1" >> $TMP/stopped-before; kill -s $SIGNAL $$; }
    }
    trap 'count_step "${BASH_COMMAND%% *}"' DEBUG
    # That trap cannot see the commands of the script's EXIT trap.
    for name in cat chmod mv rm; do eval "$name() { STEP_KIND=file count_step $name; command $name \"\$@\"; }"; done
"#;

/// Stops a night before each of its steps in turn. After each, it prints the files in the latest scan.
fn stop_at_each_step(signal: &str) {
    if need("zstd").is_none() {
        return;
    }
    let script = format!(
        r#"{SETTING}
        cat > killer; set -e; options='--keep-list --days 1 --months 0'
        night 2026-03-01 $options; mv archive good; touch tree/b stopped-before
        for ((step = 1; step == $(wc -l < stopped-before) + 1; step++)); do
            rm -rf archive; cp -a good archive
            (BASH_ENV=killer STEP=$step SIGNAL={signal} night 2026-03-02 $options || true) 2> /dev/null
            flock --timeout 300 archive/.dirflame-nightly/lock true
            dirsum -q archive/2*.dirs.zst > /dev/null; gpfs-list2files -q archive/latest.list.zst > /dev/null
            count=$(files); echo $count
            # The metrics may lag behind the scan, but must never claim a success that was not published.
            success=$(gauge last_success_timestamp_seconds); ((success == {FIRST_NOON} || (success && count == 2)))
            night 2026-03-03 $options
            [[ $(scans) == '2026-03-03.dirs.zst dirflame.prom latest.dirs.zst latest.list.zst' ]]
            [[ $(ls archive/.dirflame-nightly) == $'lock\nspare' ]]
        done | uniq
        grep -xE 'flock|dirpack|wait|dirtop|sync|mv' stopped-before | xargs"#
    );
    sh(&script, KILLER).ok().prints("1\n2\nflock dirpack wait wait dirtop sync mv mv mv sync mv\n");
}

#[test]
fn a_kill_at_any_step_leaves_whole_scans_and_the_next_night_works() {
    stop_at_each_step("KILL");
}

#[test]
fn so_does_a_request_to_stop() {
    stop_at_each_step("TERM");
}
