//! The policy that `gpfs-list2dir --print-policy` prints.

use crate::common::{need, sh};
use crate::gpfs_list2files::held_report;
use dirflame::gpfs::policy;

/// The policy that `dirflame-scan` gives mmapplypolicy.
fn policy_with(exec: &str, opts: &str) -> String {
    policy::text(Some(exec.as_ref()), Some(opts.as_ref()), &held_report()).unwrap()
}

#[test]
fn the_policy_only_lists() {
    sh("gpfs-list2dir --print-policy | cmp - scripts/dirflame.policy", "").ok();
    sh("grep ^RULE", policy_with("/opt/print", "/run/1")).ok().prints(
        "RULE EXTERNAL LIST 'dirflame' EXEC '/opt/print' OPTS '/run/1'\nRULE 'everything' LIST 'dirflame'\n",
    );
}

#[test]
fn a_relative_exec_becomes_absolute_and_is_checked() {
    sh("cd /; gpfs-list2dir --print-policy=print | grep -o 'EXEC.*'", "")
        .exits(0)
        .prints("EXEC '/print'\n")
        .says("is not a program");
    sh("gpfs-list2dir --print-policy scripts/install", "").ok();
}

#[test]
fn every_policy_shows_the_creation_time_after_the_mtime() {
    let names =
        |options| sh(&format!("gpfs-list2dir {options} --print-policy | grep -o '.time=' | xargs"), "");
    names("").ok().prints("atime= mtime= btime=\n");
    names("--tag all").ok().prints("atime= mtime= btime=\n");
}

#[test]
fn an_attribute_that_is_null_costs_no_file() {
    let script = "cd $TMP; mkdir tree; printf 12345 > tree/file; touch -d 2001-02-03 tree/file
        gpfs-list2dir --tag all --print-policy > policy
        STAND_IN_NULL='POOL_NAME FILESET_NAME MISC_ATTRIBUTES CREATION_TIME' \
            mmapplypolicy $TMP/tree -P policy -I defer -f scan > log
        gpfs-list2dir -q --where type=f --tag pool,fileset,state,used log scan.list.dirflame | grep -v '^#' | cut -f3,5";
    sh(script, "").ok().prints("5→fileset=_ pool=_ state=resident used=2001-02\n");
}

#[test]
fn m4_leaves_every_path_as_it_was_given() {
    if need("m4").is_none() {
        return;
    }
    // `dumpdef` lists every macro that this m4 has.
    let macros = sh("m4 <<< dumpdef 2>&1 | cut -d: -f1", "").ok();
    let of_macros = macros.text().split_whitespace().map(|name| format!("/opt/{name}/x"));
    let others = ["/opt/a[1]/x", "/opt/[[a]b]", "/opt/len(x)", "/opt/#1/dnl", "/opt/3dnl", "/opt/$1,x"];
    assert!(macros.text().contains("divert"), "{macros:#?}");
    for path in of_macros.chain(others.map(String::from)) {
        sh("sed '1i changequote([,])' | m4 | grep -o 'EXEC.*'", policy_with(&path, &path))
            .ok()
            .prints(&format!("EXEC '{path}' OPTS '{path}'\n"));
    }
}

#[test]
fn a_path_that_cannot_be_quoted_is_refused() {
    for path in ["\"/it's\"", "'/a`b'", "'/a[b'", "'/a]b['", r"$'/a\nb'", r"$'/\xe9'"] {
        sh(&format!("gpfs-list2dir --print-policy {path}"), "").refuses("cannot quote");
    }
}
