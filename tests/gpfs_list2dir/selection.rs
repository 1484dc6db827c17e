//! `--by`, and the options that choose records.

use crate::common::sh;

/// Each file has a directory to itself. Now is 2026-01-15, and uid 4000000 has no name.
const FILES: [(&str, &str); 5] = [
    (
        "new",
        "4095 -rw-r--r-- 1 nlink=1 uid=0 gid=0 atime=2026-01-14 12:00:00.000000 mtime=2020-01-01 00:00:00.000000 misc=FAu pool=system fileset=root",
    ),
    (
        "year",
        "4096 -rw-r--r-- 2 nlink=1 uid=4000000 gid=0 atime=2020-01-01 00:00:00 mtime=2025-01-15 00:00:00 misc=FMu pool=data fileset=a:b/c d",
    ),
    (
        "nearly",
        "1048576 -rw-r--r-- 4 nlink=1 uid=4000000 gid=4000000 atime=2025-01-15 00:00:01.000000 mtime=2020-01-01 00:00:00 misc=FVMu pool=data fileset=root",
    ),
    (
        "dir",
        "65536 drwxr-xr-x 8 nlink=2 uid=0 gid=0 atime=2025-12-16 00:00:00 mtime=2025-12-16 00:00:00 misc=D2u pool=system fileset=root",
    ),
    (
        "link",
        "1073741824 lrwxrwxrwx 16 nlink=1 uid=0 gid=0 atime=1999-01-01 00:00:00 mtime=1969-01-01 00:00:00 misc= pool=system fileset=root",
    ),
];

fn list() -> String {
    FILES
        .iter()
        .enumerate()
        .map(|(inode, (dir, show))| format!("{inode} 1 0  {show} -- /{dir}/f\n"))
        .collect()
}

#[test]
fn selections() {
    for (options, kept) in [
        ("--older 1y", "link year"),
        ("--newer 1y", "dir nearly new"),
        ("--older 30d --newer 1y", "dir nearly"),
        ("--older 1y --older 36h", "link year"),
        ("--newer 12h --newer 1y --now '2026-01-14 23:59:59'", "new"),
        ("--smaller 4K", "new"),
        ("--larger 4k --smaller 1MiB", "dir year"),
        ("--where user=root", "dir link new"),
        ("--where user=4000000 --where group!=root", "nearly"),
        ("--where uid=4000000 --where gid=0", "year"),
        ("--where type=d --where type=l", "dir link"),
        ("--where type!=d --where type!=l", "nearly new year"),
        ("--where pool=system --where type=f", "new"),
        ("--where 'fileset=a:b/c d'", "year"),
        ("--where state=migrated", "nearly"),
        ("--where state=premigrated", "year"),
        ("--where state=resident", "dir link new"),
    ] {
        let script =
            format!("gpfs-list2dir --now 2026-01-15 {options} | dirsum | cut -d/ -f2 | paste -sd' '");
        sh(&script, list()).ok().prints(&format!("{kept}\n"));
    }
    sh("gpfs-list2dir --where pool=tape", list()).exits(0).prints("").says("no record matches");
}

#[test]
fn a_value_that_never_occurs_is_noted() {
    let files = |options| sh(&format!("gpfs-list2dir {options} | dirsum -d 0 | cut -f2"), list());
    files("--where pool!=Data").exits(0).prints("5\n").says("no record has the pool \"Data\"");
    files("--where user=root --where user=rot").exits(0).prints("3\n").says("no record has the user \"rot\"");
    files("--where type=d --where pool!=data --where user=0 --where user=root").ok().prints("1\n");
}

#[test]
fn keys() {
    for (keys, totals) in [
        ("user", "6→4000000:/\n25→root:/\n"),
        ("uid,group", "25→0:root:/\n4→4000000:4000000:/\n2→4000000:root:/\n"),
        ("gid --by pool", "2→0:data:/\n25→0:system:/\n4→4000000:data:/\n"),
        ("fileset", "2→a\\x3ab\\x2fc d:/\n29→root:/\n"),
        ("age", "1→0-under-30d:/\n8→1-under-90d:/\n4→2-under-1y:/\n2→3-under-3y:/\n16→4-older:/\n"),
        ("size", "1→0-under-4K:/\n2→1-under-64K:/\n8→2-under-1M:/\n4→3-under-1G:/\n16→4-larger:/\n"),
    ] {
        sh(&format!("gpfs-list2dir --now 2026-01-15 --by {keys} | dirsum -d 0 | cut -f1,4"), list())
            .ok()
            .prints(totals);
    }
    sh("gpfs-list2dir --show '{uid} {size} {kb}' --by uid | dirsum", "1 1 0  7 1 1 -- d/f\n")
        .ok()
        .prints("1→1→1→7:./d/\n");
}

#[test]
fn ages_count_from_the_scan_or_else_the_file_or_else_the_clock() {
    let script = "gpfs-list2dir --older 1y | dirsum -d 0 | cut -f1";
    let header = "[I] Loaded\nEvaluating policy rules with CURRENT_TIMESTAMP = 2026-01-15@00:00:00 UTC\n";
    sh(script, header.to_owned() + &list())
        .exits(0)
        .prints("18\n")
        .says("CURRENT_TIMESTAMP, 2026-01-15 00:00:00 UTC");
    let saved =
        format!("cat > $TMP/list; touch -d '2010-01-01 UTC' $TMP/list; < $TMP/list TZ=Asia/Tokyo {script}");
    sh(&saved, list()).exits(0).prints("16\n").says("mtime, 2010-01-01 00:00:00 UTC");
    sh("gpfs-list2dir --older 20y | cut -f1", list()).exits(0).says("the clock");
}

#[test]
fn one_time_alone_is_used_with_a_warning() {
    let script = "gpfs-list2dir --show '{size} {kb} {mtime}' --now 2026-01-15 --older 1y";
    sh(script, "1 1 0  1 1 1000000000.5 -- /a/f\n2 1 0  1 1 1768000000 -- /b/f\n")
        .exits(0)
        .prints("1→1→1→/a/\n")
        .says("no {atime}");
    sh(script, "1 1 0  1 1 1000000000 -- /a/f\n2 1 0  1 1 01/02/2020 -- /b/f\n")
        .prints_marked("1→1→1→/a/\n")
        .says("{mtime} is not a time");
}

#[test]
fn an_option_names_the_field_that_it_lacks() {
    for (options, cause) in [
        ("--by user", "--by user needs {uid}"),
        ("--by age", "{atime} or {mtime}"),
        ("--where state=migrated", "{misc}"),
        ("--show '{kb}' --larger 1G", "{size}"),
        ("--by owner", "not \"owner\""),
        ("--by uid,uid", "twice"),
        ("--where pool", "FIELD=VALUE"),
        ("--where colour=red", "the fields are"),
        ("--where uid=root", "whole number"),
        ("--where type=x", "the types are f, d, l"),
        ("--where state=cold", "premigrated"),
        ("--older 6m", "an age such as"),
        ("--now 20260115", "a date such as"),
    ] {
        sh(&format!("gpfs-list2dir {options}"), "1 1 0  1 -rw-r--r-- 8 -- /g/n\n").refuses(cause);
    }
}
