//! Lists that were cut and joined, or that cannot be joined: no result may be wrong without a word.

use crate::common::{sh, sh_with};

const COLD_FILES: &str = "gpfs-list2files --older 1y --now 2026-12-25 --print0";

/// A record in each known layout, and in the usual one with ESCAPE, for a file that was last used on `date`.
fn known_records(inode: u32, size: u32, date: &str, path: &str) -> [String; 4] {
    let (short, time) = (format!("{size} -rw-r--r-- {size}"), format!("{date} 00:00:00.000000"));
    let own = format!("{short} nlink=1 uid=0 gid=0 atime={time} mtime={time} misc=F pool=data fileset=root");
    let (with_btime, encoded) =
        (own.replace(" misc", &format!(" btime={time} misc")), own.replace(' ', "%20"));
    [short, own, with_btime, encoded].map(|show| format!("{inode} 1 0  {show} -- {path}\n"))
}

fn cold_and_hot() -> impl Iterator<Item = (String, String)> {
    known_records(1, 8, "2020-01-01", "/g/cold/x").into_iter().zip(known_records(
        2,
        999,
        "2026-12-20",
        "/g/hot/y",
    ))
}

/// Enough directories to bring the next line to the workers.
fn padding() -> String {
    "9 1 0  1 drwxr-xr-x 8 -- /g/padding/of/some/length\n".repeat(20_000)
}

#[test]
fn every_cut_of_a_known_layout_is_reported() {
    for (cold, hot) in cold_and_hot() {
        // A stump of one digit only makes another inode number, which nothing can tell.
        let joined: Vec<String> = (2..cold.len()).map(|cut| cold[..cut].to_owned() + &hot).collect();
        let folder = tempfile::tempdir().unwrap();
        for (at, line) in joined.iter().enumerate() {
            std::fs::write(folder.path().join(format!("{at:03}")), cold.clone() + line).unwrap();
        }
        let script = r#"for list in $TMP/*; do
            gpfs-list2files --print0 $list 2> /dev/null | tr '\0' ' '; printf '%s ' "${PIPESTATUS[0]}"
            messages=$(gpfs-list2dir $list 2>&1 > /dev/null); echo "$? ${messages:+said}"
        done"#;
        let ran = sh_with(folder.path(), script, "").ok();
        assert_eq!(ran.text().lines().count(), joined.len());
        for (outcome, line) in ran.text().lines().zip(&joined) {
            // Any user can make such a path, so for sums it is only a warning.
            let status_of_sums = u8::from(line.matches(" -- ").count() == 1);
            assert_eq!(outcome, format!("/g/cold/x 1 {status_of_sums} said"), "{line}");
        }
    }
}

#[test]
fn a_hot_file_does_not_take_the_times_of_a_stump() {
    for (cold, hot) in cold_and_hot().skip(1) {
        let joined = cold[..cold.len() - 14].to_owned() + &hot;
        sh(COLD_FILES, &joined).exits(1).prints("").says("stdin:1: the record was cut short");
        sh(COLD_FILES, joined.clone() + &cold).exits(1).prints("/g/cold/x\0");
        sh("gpfs-list2dir", cold.repeat(5000) + &joined).prints_marked("40000→5000→40000→/g/cold/\n");
    }
}

#[test]
fn an_unknown_layout_with_many_numbers_is_not_taken_for_a_join() {
    sh("gpfs-list2dir", "1 1 0  0 0 1 5 -rw-r--r-- 8 -- /g/a\n").refuses("has no layout that is known");
}

#[test]
fn a_given_layout_does_not_swallow_a_record() {
    let script = "gpfs-list2dir --show '{size} {kb}'";
    sh(script, "1 1 0  5 8 -- /g/a\n1 1 0  5 82 1 0  999 999 -- /h/b\n").prints_marked("8→1→5→/g/\n");
    sh(script, "1 1 0  5 8 1 0 7 7 -- /g/a\n").ok().prints("8→1→5→/g/\n");
}

#[test]
fn a_joined_record_is_reported_even_if_its_stump_is_left_out() {
    let of_directory = "1 1 0  1 drwxr-xr-x 8 -- /g/di2 1 0  1 -rw-r--r-- 8 -- /g/b/x.nc\n";
    sh("gpfs-list2files --print0", padding() + of_directory)
        .exits(1)
        .prints("")
        .says("stdin:20001: the path");
    let of_small_file = "1 1 0  1 -rw-r--r-- 8 -- /g/di2 1 0  9999 -rw-r--r-- 8 -- /g/b/x.nc\n";
    sh("gpfs-list2dir --larger 100", padding() + of_small_file).exits(0).says("stdin:20001: the path");
}

#[test]
fn a_name_before_unread_text_is_not_printed() {
    let raw = "gpfs-list2files --record '{type} {size} {path}' --print0";
    for before in [String::new(), "d 1 /g/padding/of/some/length\n".repeat(40_000)] {
        let list = before + "f 1 /g/a\nf 1 /g/keep\nme";
        sh(&format!("gzip | head -c -8 | {raw}"), &list).exits(1).prints("/g/a\0").says("half a name");
        sh(raw, list + &"e".repeat(1 << 20) + "\nf 1 /g/b\n").exits(1).prints("/g/a\0/g/b\0");
    }
    sh(&format!("{raw} <(printf 'f 1 /g/a\\nf 1 /g/b\\nc' | gzip | head -c -8) -"), "f 1 /g/d\n")
        .exits(1)
        .prints("/g/a\0/g/d\0");
}

#[test]
fn records_of_different_forms_are_not_written_as_one_list() {
    let [short, own, _, encoded] = known_records(1, 8, "2020-01-01", "/g/a");
    let run = |first: &str, second: &str| {
        sh(&format!("gpfs-list2files --records - <(printf %s '{second}')"), first)
    };
    for (first, difference) in [
        (&encoded, "other escapes"),
        (&short, "another layout"),
        (&own.replace('\n', "\r\n"), "other line ends"),
    ] {
        run(first, &own)
            .exits(2)
            .prints(&format!("{first}# incomplete: gpfs-list2files failed\n"))
            .says(difference);
    }
    run(&own, &own).ok().prints(&own.repeat(2));
}

#[test]
fn a_message_that_ran_into_a_path_is_reported() {
    let record = |path: &str| format!("1 1 0  5 -rw-r--r-- 8 -- {path}\n");
    for before in ["[I] start\n".to_owned(), "[I] start\n".to_owned() + &padding()] {
        for message in [
            "[I] 2026-12-25@10:00:00.000 Policy execution. 1 files dispatched.",
            "[I] Summary of Rule Applicability and File Choices:",
            "[E] Error on gpfs_iopen(/g,7): Stale file handle",
        ] {
            let log = before.clone() + &record(&format!("/g/ke{message}\nep")) + &record("/g/[E] x/n");
            sh("gpfs-list2files --print0", &log).exits(1).prints("/g/[E] x/n\0").says("holds another line");
            sh("gpfs-list2dir", &log).exits(0).says("if two lines have run together");
        }
    }
    sh("gpfs-list2files --print0", record("/g/[A] Not a log.")).ok().prints("/g/[A] Not a log.\0");
}
