//! What `gpfs-list2files` prints, and above all what it must never print.

mod defaults;
mod find;
mod labels;
pub mod parquet;
mod purge;
mod split;

use crate::common::sh;
use bstr::ByteSlice;
use dirflame::cli::{Report, Tool};

const PATHS: &str = r"gpfs-list2files --print0 | tr '\0' '|'";
const RAW: &str = "gpfs-list2files --record '{type} {size} {path}' --print0";

/// For a test that calls the library. It keeps the messages, and prints none.
pub fn held_report() -> Report {
    let reads = dirflame::sniff::LIST;
    let tool = Tool { name: "test", usage: "", example: "", reads, writes_mark: false, memory_advice: "" };
    Report::in_background(Box::leak(tool.into()), Default::default())
}

fn list(paths: &[&str]) -> String {
    paths.iter().map(|path| format!("123456789012 1741777000 0  10 -rw-r--r-- 4 -- {path}\n")).collect()
}

#[test]
fn the_table_has_a_dash_for_what_the_layout_lacks() {
    let own = "7 1 0  5 -rw-r--r-- 8 nlink=2 uid=0 gid=0 atime=2024-02-29 23:59:59.900000 \
               mtime=2020-01-01 00:00:00.000000 misc=FAu pool=data fileset=root -- ";
    sh("gpfs-list2files", format!("{own}/g/b\\\\\\n\tå\n{own}/g/a\n"))
        .ok()
        .prints("8→5→2024-02-29→root→/g/b\\x5c\\x0a\\x09å\n8→5→2024-02-29→root→/g/a\n");
    sh("gpfs-list2files", list(&["/g/a"])).ok().prints("4→10→-→-→/g/a\n");
    sh("gpfs-list2files --show '{kb}:{user}:'", "1 1 0  8:a b: -- /g/a\n").ok().prints("8→-→-→a b→/g/a\n");
    sh("gpfs-list2files", "1 1 0   -- /g/a\n").ok().prints("-→-→-→-→/g/a\n");
}

#[test]
fn directories_are_printed_only_when_asked_for() {
    let input = "1 1 0  1 drwxr-xr-x 1 -- /d\n2 1 0  1 -rw-r--r-- 1 -- /f\n3 1 0  1 lrwxrwxrwx 1 -- /l\n";
    for (options, paths) in [
        ("", "/f/l"),
        ("--where type!=f", "/l"),
        ("--name d --name f", "/f"),
        ("--where type=d", "/d"),
        ("--where type=d --where type=l", "/d/l"),
    ] {
        sh(&format!(r"gpfs-list2files --print0 {options} | tr -d '\0'"), input).ok().prints(paths);
    }
    for (options, input) in [("--show '{size} {_}'", input), ("", "1 1 0   -- /d\n")] {
        sh(&format!("gpfs-list2files --print0 {options}"), input)
            .exits(2)
            .prints("")
            .says("{mode} or {type}");
    }
    sh("gpfs-list2files --print0 --records", input).exits(2).prints("").says("cannot go together");
}

#[test]
fn each_kind_of_escape_is_undone() {
    sh(PATHS, list(&[r"/g/a\\n\n%41", "/g/b"])).ok().prints("/g/a\\n\n%41|/g/b|");
    sh(PATHS, "1 1 0  1%20-rw-r--r--%201 -- %2Fg%2Fa%0A%25\\n\n").ok().prints("/g/a\n%\\n|");
    sh(PATHS, "1 1 0  1%20-rw-r--r--%201 -- /g/a%00/b\n1 1 0  1%20-rw-r--r--%201 -- /g/c\n")
        .exits(1)
        .prints("/g/c|")
        .says("holds a NUL");
}

#[test]
fn a_list_cut_at_any_byte_gives_only_its_whole_records() {
    let whole = list(&["/g/project/one", "/g/project/a -- b/two", "/g/project/three"]);
    for style in ["", "--print0", "--records"] {
        let script = format!("gpfs-list2files {style}");
        let all = sh(&script, &whole).ok().stdout;
        let outputs: Vec<&[u8]> = all.split_inclusive(|&byte| byte == 0 || byte == b'\n').collect();
        for cut in (1..whole.len()).filter(|&cut| !whole[..cut].ends_with('\n')) {
            let ran = sh(&script, &whole[..cut]);
            let (printed, _mark) = ran.stdout.split_once_str("# incomplete").unwrap_or((&ran.stdout, b""));
            assert_eq!(printed, outputs[..whole[..cut].matches('\n').count()].concat(), "{ran:#?}");
            assert_ne!(ran.code, Some(0), "{ran:#?}");
        }
    }
}

#[test]
fn a_stump_that_another_line_was_joined_to_is_not_printed() {
    for joined in [&list(&["/g/b"])[..], "# incomplete: a batch failed\n"] {
        let input = list(&["/g/a"]) + list(&["/g/cut"]).trim_end() + joined + &list(&["/g/c"]);
        sh(PATHS, input)
            .exits(1)
            .prints("/g/a|/g/c|")
            .says("stdin:2: the path looks as if it holds another line");
    }
}

#[test]
fn a_cr_at_the_end_of_a_name_is_kept_even_in_the_first_record() {
    sh(PATHS, list(&["/g/Icon\r", "/h/Icon\r", "/g/a", "/i/Icon\r"]))
        .exits(0)
        .prints("/g/Icon\r|/h/Icon\r|/g/a|/i/Icon\r|")
        .says("a part of their names");
    sh(PATHS, list(&["/g/a\r", "/g/b\r"])).exits(0).prints("/g/a|/g/b|").says("taken for a part of CRLF");
    sh(r"tr '\n' '\0' | gpfs-list2files -0 --print0", list(&["/g/a\r"])).ok().prints("/g/a\r\0");
}

#[test]
fn the_first_part_of_a_raw_name_with_a_newline_is_not_printed() {
    for rest in ["and the rest", "", "# so", "f but no size /x"] {
        sh(RAW, format!("f 1 /g/a\nf 1 /g/precious\n{rest}\nf 1 /g/c\n"))
            .exits(1)
            .prints("/g/a\0/g/c\0")
            .says("stdin:2: the next line may be the rest of this name");
    }
    sh(RAW, "f 1 /g/a\nf 1 /g/cu").exits(1).prints("/g/a\0");
    sh(RAW, "f 1 /g/a\nd 1 /g/d\nand the rest\n").exits(1).prints("/g/a\0");
}

#[test]
fn a_record_that_lfs_find_has_cut_is_not_printed() {
    let long = format!("f 1 /g/{}", "n".repeat(2000));
    sh(RAW, format!("f 1 /g/a\nf 1 /g/b\n{}f 1 /g/c\n", &long[..1023]))
        .exits(1)
        .prints("/g/a\0")
        .says("another line");
    sh(RAW, format!("{long}\n")).ok().prints(&format!("{}\0", &long[4..]));
}

#[test]
fn records_go_on_as_they_came_and_take_the_mark_along() {
    let input = "<2> 1 1 0  1%20-rw-r--r--%208 -- %2Fg%2Fa.nc\n2 1 0  1%20-rw-r--r--%208 -- %2Fg%2Fb\n";
    sh("gpfs-list2files --records", input).ok().prints(input);
    let script = "gpfs-list2files --records --name '*.nc' | gpfs-list2dir";
    sh(script, input).ok().prints("8→1→1→/g/\n");
    sh(script, input.trim_end()).prints_marked("8→1→1→/g/\n").says("gpfs-list2dir: warning");
    sh("gpfs-list2files --records - <(echo '1 1 0  1 2 -- /g/c') | gpfs-list2dir", input)
        .says("gpfs-list2files failed");
    sh(r"tr '\n' '\0' | gpfs-list2files -0 --records | gpfs-list2dir -0", list(&["/g/a", "/g/b"]).trim_end())
        .prints_marked("4→1→10→/g/\n");
}

#[test]
fn the_log_is_checked_here_too() {
    let log = "[I] Summary:\n  0 3 9 3 9 0 RULE 'r' LIST 'x'\n";
    sh(PATHS, log.to_owned() + &list(&["/g/a"])).exits(1).prints("/g/a|").says("chose 3 files");
}
