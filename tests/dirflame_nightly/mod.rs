//! dirflame-nightly, with the real tools and a clock that the tests set.

mod failures;
mod publishing;
mod retention;

use crate::common::{Ran, need, sh};
use crate::dirflame_scan::FUNCTIONS;

/// `night DAY [OPTION]...` scans `tree` into `archive` at noon of that day, in UTC, under any `$WRAPPER`.
/// `scans` prints the names in the archive on one line, and `files` how many files a scan holds.
/// `gauge NAME` prints one of the tool's own metrics, and `fingerprint` the contents of all scans and lists.
const SETTING: &str = r#"
    cd -P $TMP; umask 022; export LC_ALL=C; mkdir tree work; printf 12345 > tree/a
    # The faketime command itself fails if a killed process with its number has left a semaphore.
    library=$(find /usr/lib /usr/lib64 -maxdepth 3 -name libfaketimeMT.so.1 -print -quit 2> /dev/null)
    clock=(LD_PRELOAD=$library FAKETIME_ONLY_CMDS=dirflame-nightly NO_FAKE_STAT=1 TZ=UTC
        FAKETIME_DONT_FAKE_MONOTONIC=1)
    at_noon() { $WRAPPER env "${clock[@]}" FAKETIME="$1 12:00:00" dirflame-nightly "${@:2}"; }
    night() { at_noon $1 archive $PWD/tree "${@:2}"; }
    scans() { local names=(archive/*); echo "${names[@]#*/}"; }
    files() { dirsum -d 0 --tag none --where type=f "archive/${1-latest}.dirs.zst" | cut -f2; }
    gauge() { sed -n "s/^dirflame_nightly_$1{.*} //p" archive/dirflame.prom; }
    fingerprint() { cksum archive/*.{zst,parquet}; }
"#;

/// Noon of 2026-03-01, the day of most tests' first scan.
const FIRST_NOON: u64 = 1_772_366_400;

const FIRST_NIGHT: &str =
    "2026-03-01.dirs.zst 2026-03-01.parquet dirflame.prom latest.dirs.zst latest.parquet\n";

fn in_setting(script: &str) -> Ran {
    need("faketime").expect("the tests of dirflame-nightly set its clock with faketime");
    sh(&format!("{FUNCTIONS}{SETTING}\n{script}"), "")
}

#[test]
fn a_night_publishes_a_private_scan_a_link_and_public_metrics() {
    in_setting(
        "night 2026-03-01; scans; readlink archive/latest.*; files
        stat -c %a archive archive/{2026-03-01.*,dirflame.prom}; ls archive/.dirflame-nightly
        gauge last_success_timestamp_seconds; gauge exit_status",
    )
    .ok()
    .prints(&format!(
        "{FIRST_NIGHT}2026-03-01.dirs.zst\n2026-03-01.parquet\n1\n755\n600\n600\n644\nlock\nmount\nspare\n{FIRST_NOON}\n0\n"
    ));
}

#[test]
fn the_scan_is_what_dirpack_makes_of_it() {
    if need("zstd").is_some() {
        in_setting(
            "night 2026-03-01; zstd -dc < archive/latest.dirs.zst | dirpack | cmp - archive/latest.dirs.zst",
        )
        .ok();
    }
}

#[test]
fn a_second_run_on_one_day_replaces_the_first() {
    in_setting("night 2026-03-01; touch tree/b; night 2026-03-01; scans; files")
        .ok()
        .prints(&format!("{FIRST_NIGHT}2\n"));
}

#[test]
fn options_reach_the_scan() {
    in_setting(
        "touch tree/{b,c}; night 2026-03-01 -j 2 --exclude b; files; night 2026-03-01 -- --larger 1; files
        night 2026-03-01 --work=work -L 0 -- --exclude a; files; grep -c '^dirflame_.*fileset=\"root\"' archive/dirflame.prom >&2",
    )
    .exits(0)
    .prints("2\n1\n2\n");
}

#[test]
fn the_list_is_kept_from_a_walk_and_from_a_policy() {
    if need("zstd").is_none() {
        return;
    }
    for options in ["", "--work work -L 0"] {
        in_setting(&format!(
            "night 2026-03-01 --keep-list {options}; stat -c %a archive/latest.list.zst; ls -A work
            gpfs-list2files -q --print0 archive/latest.list.zst | xargs -0 cat"
        ))
        .ok()
        .prints("600\n12345");
    }
}

#[test]
fn the_list_of_every_file_is_kept_from_a_walk_and_from_a_policy() {
    for options in ["", "--work work -L 0"] {
        in_setting(&format!(
            "night 2026-03-01 {options}; gpfs-list2files -q --print0 archive/latest.parquet | xargs -0 cat"
        ))
        .ok()
        .prints("12345");
    }
}

#[test]
fn wrong_usage_is_named_and_makes_no_archive() {
    for (arguments, cause) in [
        ("archive", "wanted ARCHIVE and FILE_SYSTEM"),
        ("-j 2 archive tree", "before the options of the scan"),
        ("archive tree work", "work is one operand too many"),
        ("--days 0 archive tree", "--days takes a whole number from 1 up"),
        ("--days=2w archive tree", "--days takes"),
        ("archive tree --months", "--months takes"),
        ("--work '' archive tree", "--work needs a folder"),
        ("--file-days -1 archive tree", "--file-days takes"),
        ("archive tree --save x", "--save is set by"),
        ("--publish pub --readers table archive tree", "--readers needs"),
        ("--keep-list=list archive tree", "takes no value"),
    ] {
        in_setting(&format!("dirflame-nightly {arguments}; echo $? *")).prints("2 tree work\n").says(cause);
    }
}

#[test]
fn prometheus_accepts_the_metrics_whatever_the_file_system_is_called() {
    if need("promtool").is_none() {
        return;
    }
    in_setting(
        r#"name='a "b"\n€ *'; mv tree "$name"
        for options in '' --no-such-option; do
            dirflame-nightly "$name.archive" "$name" $options 2> /dev/null; echo $?
            promtool check metrics < "$name.archive/dirflame.prom"
            grep -v '^#' "$name.archive/dirflame.prom" | grep -cvF 'fs="a \"b\"\\n€ *"'
        done; true"#,
    )
    .ok()
    .prints("0\n0\n2\n0\n");
}

#[test]
fn the_manuals_alert_allows_one_bad_night_and_not_two() {
    if need("promtool").is_none() {
        return;
    }
    in_setting(
        r#"sed -n '/^\.Ed/d; /^groups:/,/summary:/s/\\-/-/g; /^groups:/,/summary:/p' $ROOT/man/dirflame-nightly.1 > rules.yml
        at_noon 1970-01-01 archive tree -- --now 2026-03-01
        read -r series value < <(grep '^dirflame_nightly_last_success' archive/dirflame.prom)
        cat > test.yml << END
rule_files: [rules.yml]
evaluation_interval: 1h
tests:
  - interval: 1h
    input_series: [{ series: '$series', values: '$value+0x100' }]
    alert_rule_test:
      - { alertname: DirflameScanIsOld, eval_time: 62h, exp_alerts: [] }
      - alertname: DirflameScanIsOld
        eval_time: 84h
        exp_alerts: [{ exp_labels: { fs: tree }, exp_annotations: { summary: No complete scan of tree for 60 hours } }]
END
        promtool test rules test.yml"#,
    )
    .exits(0);
}
