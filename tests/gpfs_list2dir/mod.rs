//! The shapes of a list, SHOW layouts, hard links and transcripts.

mod exclusions;
mod joins;
mod layouts;
mod logs;
mod places;
mod policy;
pub mod recipes;
mod selection;
mod tags;
mod threads;
mod walk_list;

use crate::common::{Rng, sh};

const SUMMED: &str = "gpfs-list2dir | dirsum";
const WITH_NLINK: &str = "gpfs-list2dir --show '{size} {mode} {kb} {nlink}'";

fn list(paths: &[&str]) -> String {
    paths.iter().map(|path| format!("123456789012 1741777000 0  10 -rw-r--r-- 4 -- {path}\n")).collect()
}

fn transcript(chosen: usize, rest: &str) -> String {
    format!(
        "[I] GPFS Current Data Pool Utilization in KB and %\nsystem   10   900   1.1%\n\
         /* a comment -- with the separator */\nRULE 'r' LIST 'x' SHOW('1 2 3 -- ')\n\
         [I] Inodes scan: 2 files, 0 directories, 0 other objects, 0 'skipped' files and/or errors.\n\
         \x20Rule# Hit_Cnt KB_Hit Chosen KB_Chosen KB_Ill Rule\n\
         \x20    0    9   9   0   0   0   RULE 'not -- these' LIST 'x' EXCLUDE WHERE(.)\n\
         \x20    1    9   9   7   9   0   RULE 'a LIST ' MIGRATE FROM POOL 'system' TO POOL 'cold'\n\
         \x20    2    9   9   {chosen}   9   0   RULE 'r' LIST 'x' DIRECTORIES_PLUS SHOW(.)\n\n{rest}"
    )
}

#[test]
fn a_record_goes_to_the_directory_that_holds_it() {
    for (path, parent) in [
        ("/top", "/"),
        ("/", "/"),
        ("/.", "/"),
        ("/g/fs/.", "/g/"),
        ("/g/fs//./", "/g/"),
        ("//g/./fs//file", "/g/fs/"),
        ("/g/../x/file", "/g/../x/"),
        (".", "./"),
        ("file", "./"),
        ("d/file", "./d/"),
        ("./d/file", "./d/"),
        ("key:/file", "./key:/"),
        ("/g/a -- b/c -- d", "/g/a -- b/"),
        (r"/g/a\\nb\nc\qd\/file", r"/g/a\x5cnb\x0ac\x5cqd\x5c/"),
        ("/g/100%25 or 5%/file", "/g/100%25 or 5%/"),
    ] {
        // The second record, if it is long enough, takes the fast path.
        sh(SUMMED, list(&[path, path])).ok().prints(&format!("8→2→20→{parent}\n"));
    }
}

#[test]
fn a_cr_is_a_line_end_only_in_a_crlf_list() {
    sh(SUMMED, list(&["/g/fs/.\r", "/g/fs/\r"])).ok().prints("8→2→20→/g/\n");
    sh(SUMMED, list(&["/g/fs/a", "/g/fs/\r", "/g/fs/.\r"])).ok().prints("12→3→30→/g/fs/\n");
}

#[test]
fn spacing_does_not_matter_in_a_known_layout() {
    let path = "/g/a-directory-whose-name-makes-the-line-long-enough-for-the-fast-path/";
    let heads = [
        "1 2 0  5 -rw-r--r-- 8",
        "1 2 0 5 -rw-r--r-- 8",
        "1 2 0    5  -rwsr-x--T+  8 ",
        " 1  2  0  5 lrwxrwxrwx 8",
        "<12> 1 2 0  5 -rw-r--r-- 8",
    ];
    let input: String = heads.iter().map(|head| format!("{head} -- {path}f\n")).collect();
    sh(SUMMED, input).ok().prints(&format!("40→5→25→{path}\n"));
}

#[test]
fn a_torn_or_wrong_record_is_skipped_and_reported() {
    let path = "/g/a-directory-whose-name-makes-the-line-long-enough-for-the-fast-path/";
    for head in [
        "1 2 0  5 -rw-r3 4 0  5 -rw-r--r-- 8",
        "1 2 0  5 -rw-r--r-- 8 9",
        "1 2 0  5 root-owned 8",
        "1 2 0  -5 -rw-r--r-- 8",
        "1 2 0  5x -rw-r--r-- 8",
        "1 2 0  9223372036854775808 -rw-r--r-- 8",
        "1 2 0  5 -rw-r--r-- 99999999999999999999",
        "1 2  5 -rw-r--r-- 8",
        "1 x 0  5 -rw-r--r-- 8",
        "1 2 0 ",
    ] {
        let good = format!("1 2 0  5 -rw-r--r-- 8 -- {path}f\n");
        sh(SUMMED, format!("{good}{head} -- {path}f\n{good}"))
            .prints_marked(&format!("16→2→10→{path}\n"))
            .says("gpfs-list2dir: stdin:2: ");
    }
    sh(SUMMED, list(&["/g/f", "", "/g/\0\0/f"]))
        .prints_marked("4→1→10→/g/\n")
        .says(":2: the path is missing")
        .says(":3: the path holds a NUL");
}

#[test]
fn templates() {
    for (template, show) in [
        ("{uid}:{size}:{kb}", "not a number:6546:16"),
        ("{_} {_} {_} {size} {kb}", "1000 100   root 6546 16 and more"),
        ("{kb} * {size} * {uid} * {fileset} * {atime}", "16 * 6546 * 1000 * my set * 2026-01-15 10:00:00"),
        ("{atime}:{size}:{mtime} {kb}", "2026-01-15 10:00:00.5:6546:2026-01-15 10:00:00 +0100 16"),
        ("{mtime} {size} {kb}", "1768478400 6546 16"),
        ("|size={size}|kballoc={kb}|", "|size=6546|kballoc=16|access=x|"),
        ("m={misc} s={size} a={kb}", "m= s=6546 a=16"),
        ("{pool}--{size}--{kb}", "a-b--6546--16"),
    ] {
        sh(&format!("gpfs-list2dir --show '{template}'"), format!("1 1 0  {show} -- /g/n\n"))
            .ok()
            .prints("16→1→6546→/g/\n");
    }
    for (template, cause) in [
        ("{size", "has no }"),
        ("{bytes}", "no field \"bytes\""),
        ("{size}{kb}", "needs some text"),
        ("{kb} {kb}", "twice"),
        ("size kb", "no {field}"),
    ] {
        sh(&format!("gpfs-list2dir --show '{template}'"), "").refuses(cause);
    }
}

#[test]
fn a_missing_size_is_derived_per_record_with_one_warning() {
    let input = "1 1 0  1 -- /g/a\n2 1 0  1025 -- /g/b\n";
    let ran = sh("gpfs-list2dir -q --show '{size}'", input).exits(0).prints("3→2→1026→/g/\n").says("no {kb}");
    assert_eq!(ran.stderr.lines().count(), 1);
    sh("gpfs-list2dir --show '{kb}'", input).exits(0).prints("1026→2→1050624→/g/\n").says("no {size}");
}

#[test]
fn columns_are_never_guessed() {
    for show in ["16 6546", "16 root 6546", "7 6546 -rw-r--r-- 16", "6546 -rw-r--r-- 16 1"] {
        sh("gpfs-list2dir", format!("1 1 0  {show} -- /g/n\n")).refuses("--show").says(show);
    }
}

#[test]
fn records_without_a_show_are_counted_and_never_pass_for_empty_files() {
    let bare = "1 1 0   -- /g/a\n1 1 0 -- /g/b\n";
    sh(SUMMED, bare).exits(0).prints("0→2→0→/g/\n").says("sizes are 0");
    sh(SUMMED, bare.to_owned() + &list(&["/g/c"])).prints_marked("4→3→10→/g/\n").says("without a SHOW");
    sh("gpfs-list2dir --by uid", bare).refuses("{uid}");
}

#[test]
fn each_file_has_its_own_layout_and_escapes() {
    let script = r"gpfs-list2dir <(echo '1 1 0  1%20-rw-r--r--%202 -- %2Fa%20b%2Ff') - | dirsum";
    let own =
        "1 1 0  5 -rw-r--r-- 8 nlink=1 uid=0 gid=0 atime=x mtime=y misc=F pool=p fileset=f s -- /a%20b/f\n";
    sh(script, own).ok().prints("2→1→1→/a b/\n8→1→5→/a%20b/\n");
}

#[test]
fn a_hard_link_counts_in_the_directory_that_sorts_first_in_any_order() {
    let mut records = [
        "9 1 0  100 -rw-r--r-- 8 3 -- /g/a/x\n",
        "9 1 0  100 -rw-r--r-- 8 3 -- /g/a-b/x\n",
        "9 1 0  101 -rw-r--r-- 8 3 -- /g/a-b/grew-meanwhile\n",
        "9 2 0  20 -rw-r--r-- 2 2 -- /g/z/other-generation\n",
        "9 1 7  30 -rw-r--r-- 3 2 -- /g/z/in-a-snapshot\n",
        "5 1 0  1 drwxr-xr-x 1 2 -- /g/d/one\n",
        "5 1 0  1 drwxr-xr-x 1 2 -- /g/d/two\n",
    ];
    for seed in 0..8 {
        Rng::new(seed).shuffle(&mut records);
        sh(&format!("{WITH_NLINK} | dirsum"), records.concat())
            .exits(0)
            .says("inode 9 differ in size")
            .prints("8→1→100→/g/a-b/\n2→2→2→/g/d/\n5→2→50→/g/z/\n");
    }
    let unchanged = records.into_iter().filter(|record| !record.contains("grew")).collect::<String>();
    sh(&format!("{WITH_NLINK} | dirsum -d 0"), unchanged).ok().prints("15→5→152→/\n");
    sh(&format!("{WITH_NLINK} --links each | dirsum -d 0"), records.concat()).ok().prints("31→7→353→/\n");
    sh("gpfs-list2dir --links once", list(&["/g/n"])).refuses("{nlink}");
}

#[test]
fn a_transcripts_chatter_is_skipped_and_its_warnings_are_passed_on() {
    let records =
        "<1> 1 1 0  1 -rw-r--r-- 8 -- /g/a\n[I] 50% dispatched.\r<2> 2 1 0  2 -rw-r--r-- 8 -- /g/b\n";
    sh(SUMMED, transcript(2, records)).ok().prints("16→2→3→/g/\n");
    sh(SUMMED, transcript(2, records).replace('\n', "\r\n")).ok().prints("16→2→3→/g/\n");
    sh("gpfs-list2dir -q", transcript(2, records) + "<3> [W] Attention\n").exits(0).says("[W] Attention");
    sh(SUMMED, transcript(1, records)).exits(0).says("chose 1 files, but 2 records arrived");
}

#[test]
fn a_transcript_tells_when_files_are_missing() {
    for (chosen, chatter, cause) in [
        (2, "", "chose 2 files, but 1 records arrived"),
        (1, "<2> [E:5] Input/output error\n", "Input/output error"),
        (1, "[X] Terminated\n", "Terminated"),
        (1, "\t10 'skipped' files and/or errors.\n", "10 'skipped'"),
        (1, "  3 9 9 0 9 0 RULE LIST 'unused'\n  4 9 9 1 9 0 RULE LIST 'y'\n", "two lists, \"x\" and \"y\""),
        (1, "<1> 2 1 0  1 -rw-r\n", "cut short"),
        (1, "<1> 2 1", "cut short"),
        (1, "<1> # incomplete: a batch could not be printed\n", "could not be printed"),
    ] {
        sh(SUMMED, transcript(chosen, &(list(&["/g/a"]) + chatter)))
            .prints_marked("4→1→10→/g/\n")
            .says(cause);
    }
}

#[test]
fn the_log_of_a_deferred_scan_checks_its_list() {
    let script = "cat > $TMP/log; gpfs-list2dir $TMP/log <(echo '1 1 0  1 -rw-r--r-- 8 -- /g/a')";
    sh(script, transcript(1, "")).ok().prints("8→1→1→/g/\n");
    sh(script, transcript(2, "")).prints_marked("8→1→1→/g/\n");
    sh(script, "").exits(0).prints("8→1→1→/g/\n").says("log has no records");
}

#[test]
fn one_scan_given_twice_is_noticed() {
    let records = list(&["/g/a"; 100]);
    let script = |edit| {
        format!("cat > $TMP/pipe; grep ^123 $TMP/pipe | sed '{edit}' | gpfs-list2dir $TMP/pipe - | dirsum")
    };
    sh(&script(""), transcript(100, &records)).exits(0).prints("800→200→2000→/g/\n").says("it counts twice");
    sh(&script("1s/ 10 / 11 /"), transcript(100, &records)).ok().prints("800→200→2001→/g/\n");
}

#[test]
fn records_that_ran_together_are_noticed_and_still_counted() {
    let joined = list(&["/g/a/cut"]).trim_end().to_owned() + &list(&["/g/b/f"]);
    sh("gpfs-list2dir | cut -f1-3", list(&["/g/f"]) + &joined)
        .exits(0)
        .prints("4→1→10\n4→1→10\n")
        .says("stdin:2: the path looks as if it holds another record");
    sh(SUMMED, list(&["/g/1 2 3 4 -- /f"])).ok().prints("4→1→10→/g/1 2 3 4 -- /\n");
}

#[test]
fn chosen_lines_count_once_beside_candidates_and_records() {
    let candidate = "/g/5 'skipped'/f\tRULE 'r' LIST 'x' WEIGHT(inf) SHOW( 10 -rw-r--r-- 4)\n";
    let chosen = "WEIGHT(inf) LIST 'x' /g/a SHOW(b)/f SHOW( 10 -rw-r--r-- 4)\n";
    let record = &list(&["/g/a SHOW(b)/f"]);
    for lines in [[candidate, chosen, ""], [candidate, chosen, record], [record, candidate, chosen]] {
        sh(SUMMED, transcript(1, &lines.concat())).ok().prints("4→1→10→/g/a SHOW(b)/\n");
    }
    sh(SUMMED, [record, chosen, chosen].concat()).prints_marked("4→1→10→/g/a SHOW(b)/\n");
    let linked = "WEIGHT(0) LIST 'x' /g/f SHOW( 1 -rw-r--r-- 4 2)\n".repeat(2);
    sh(WITH_NLINK, &linked).exits(0).prints("8→2→2→/g/\n").says("no inode numbers");
    sh(&format!("{WITH_NLINK} --links once"), &linked).refuses("no inode numbers");
}

#[test]
fn input_without_records_says_how_to_get_them() {
    for input in ["", "# only a comment\n", &transcript(3, "")] {
        sh("gpfs-list2dir", input).refuses("-I defer");
    }
    sh("gpfs-list2dir", "50a1:000fffffffffffff:10:1:100:0:10003:200:7!d/a.txt:6!system\n")
        .refuses("-I prepare");
    sh("gpfs-list2dir", list(&["/g/a", "/g/b"]).replace('\n', "\0")).refuses("-0");
    sh("gpfs-list2dir -0", "").refuses("the command that lists the files");
    sh("gpfs-list2dir -0", list(&["/g/a", "/g/b"])).refuses("leave out -0");
}

#[test]
fn a_refused_transcript_is_read_to_its_end_so_that_tee_saves_it() {
    let input = transcript(400_000, &"1 1 0  16 6546 -- /g/n\n".repeat(400_000));
    let script = "tee $TMP/saved | gpfs-list2dir > /dev/null; echo ${PIPESTATUS[*]}; wc -c < $TMP/saved";
    sh(script, &input).prints(&format!("0 2\n{}\n", input.len())).says("--show");
}

#[test]
fn the_policy_only_lists() {
    sh("gpfs-list2dir --print-policy | cmp - scripts/dirflame.policy", "").ok();
    let script = "gpfs-list2dir --print-policy /opt/print | grep -o \"^RULE.*\"";
    sh(script, "")
        .ok()
        .prints("RULE EXTERNAL LIST 'dirflame' EXEC '/opt/print'\nRULE 'everything' LIST 'dirflame'\n");
    sh("cd /; gpfs-list2dir --print-policy=print | grep -o 'EXEC.*'", "")
        .exits(0)
        .prints("EXEC '/print'\n")
        .says("is not a program");
    sh("gpfs-list2dir --print-policy scripts/install", "").ok();
    sh("gpfs-list2dir --print-policy \"/it's\"", "").refuses("cannot quote");
}
