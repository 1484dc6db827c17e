//! What dirpack takes, refuses and writes.

use super::random_scans;
use crate::common::{Rng, need, sh};

#[test]
fn zstd_gives_any_accepted_text_back_byte_for_byte() {
    for (text, status) in [
        ("# only a remark\n", 0),
        ("1\t1\t1\t/a/\r\n2\t1\t1\t/b/\r\n", 0),
        ("1\t1\t1\t/a/\n# among the sums\n2\t1\t1\t/b/\n", 0),
        ("1\t1\t1\t/a/\n2\t1\t1\t/b/", 0),
        ("9223372036854775807\t1\t1\t/a/\n1\t1\t1\t/b/\n", 0),
        ("1\t1\t1\t/a/\n# incomplete: a test\n", 1),
    ] {
        sh("dirpack > $TMP/p; status=$?; zstd -dc $TMP/p; exit $status", text).exits(status).prints(text);
        let [plain, packed] = ["cat", "dirpack 2> /dev/null"]
            .map(|step| sh(&format!("{step} > $TMP/f; dirtop < $TMP/f"), text));
        assert_eq!(
            (packed.stdout, packed.stderr, packed.code),
            (plain.stdout, plain.stderr, plain.code),
            "{text:?}"
        );
    }
}

#[test]
fn a_run_that_fails_leaves_nothing_that_passes_as_whole() {
    let then_read = |command: &str| {
        format!("{command} > $TMP/p; echo $?; dirtop $TMP/p > /dev/null 2>&1 || echo not whole")
    };
    sh(&then_read("dirpack"), "1\t1\t1\t/b/\n1\t1\t1\t/a/\n").says("dirsum").prints("2\nnot whole\n");
    sh(&then_read("dirpack --frame-size 0"), "").says("--frame-size").prints("2\nnot whole\n");
    sh(&then_read("dirpack missing"), "").says("missing").prints("2\nnot whole\n");
    sh(&then_read("dirpack"), "1\t1\t1\t/a/\njunk\n").says("line skipped").prints("1\nnot whole\n");
    sh(&then_read("zstd | head -c -3 | dirpack"), "1\t1\t1\t/a/\n").prints("1\nnot whole\n");
}

#[test]
fn it_does_not_write_to_a_terminal() {
    let Some(_) = need("script") else { return };
    let ran = sh("script -qec 'dirpack tests/data/format-1.dirs' /dev/null", "").exits(2);
    assert!(ran.text().contains("not for a terminal"), "{ran:?}");
}

#[test]
fn the_file_does_not_depend_on_the_threads() {
    let scan = random_scans::whole(&mut Rng::new(1), 3000);
    sh(
        "cat > $TMP/s; cmp <(dirpack -j 1 --frame-size 2K $TMP/s) <(dirpack -j 3 --frame-size 2K $TMP/s)",
        scan.text,
    )
    .ok();
}

#[test]
fn joined_and_several_packed_files_add_up() {
    let script = "cd $TMP; dirpack --frame-size 1 > a; cat a a > both; dirsum -d 0 both; dirsum -d 0 a a; dirtop -d 0 --format csv a a";
    sh(script, "1\t1\t1\t/a/\n2\t1\t1\t/b/\n")
        .ok()
        .prints("6→4→4→/\n6→4→4→/\npath,kb,files,bytes,subtree_kb\n/,6,4,4,6\n");
}

/// The samples were packed by the commits that fixed their formats, and must never be made again.
#[test]
fn the_packed_samples_give_the_answers_of_their_text() {
    let questions =
        ["dirsum", "dirsum -d 3", "dirtop", "dirtop --by ext -d 0", "dirtop --older 1y", "dirtop --cold 1y"];
    for sample in ["tests/data/packed-1.dirs.zst", "tests/data/packed-2.dirs.zst"] {
        for question in questions.iter().chain(&["dirtop --files", "dirtop --reclaim 1y -n 3"]) {
            sh(&format!("cmp <({question} -q {sample}) <(zstd -dc {sample} | {question} -q)"), "").exits(0);
        }
    }
    sh("dirtop tests/data/packed-1.dirs.zst", "").exits(0).says("dirpack makes it quick again");
    sh("dirpack tests/data/packed-1.dirs.zst > $TMP/p; dirtop $TMP/p", "").ok();
}

#[test]
fn the_latest_sample_opens_by_its_index() {
    // Only a reader that uses the index can overlook damage in the text.
    let mut bytes = std::fs::read(format!("{}/tests/data/packed-2.dirs.zst", crate::common::ROOT)).unwrap();
    let frames = super::damage::text_frames(&bytes);
    bytes[frames[frames.len() / 2].start + 20] ^= 1;
    sh("cat > $TMP/p; dirsum --tag none -d 0 $TMP/p", &bytes)
        .ok()
        .prints("113640873440→1000→133613227130193→/\n");
    sh("dirsum --tag none -d 0", &bytes).exits(1);
}

/// A directory has 12,000 children, of which every thousandth is large. With its text damaged, a question is
/// answered whole only if it passes over most of them.
#[test]
fn rankings_pass_over_the_small_children_of_a_wide_directory() {
    let line = |child: usize| {
        let (kb, month) =
            (if child.is_multiple_of(1000) { 900_000 + child } else { 1 }, ["2020-01", "2026-12"][child % 2]);
        format!("{kb}\t1\t{}\t/g/d{child:05}/\ttype=f used={month} user=u{}\n", kb * 1024, child % 3)
    };
    let lines = String::from_iter((0..12_000).map(line));
    let text = format!(
        "# dirs 2 begin\n# scan: btime=yes time=2026-12-20T00:00:00Z top=\\x2fg\\x2f\n{lines}# dirs 2 end\n"
    );
    let mut packed: Vec<u8> = sh("dirpack --frame-size 4K", &text).ok().stdout.into();
    let frames = super::damage::text_frames(&packed);
    // This frame lies halfway between the last two large children, and after the rows that are counted.
    packed[frames[frames.len() * 21 / 24].start + 20] ^= 1;
    for question in [
        "dirtop -n 5",
        "dirtop -n 5 --by user",
        "dirtop -n 5 --own",
        "dirtop -n 5 -d 2",
        "dirtop -n 5 --cold 1y",
        "dirtop -n 5 --reclaim 1y",
        "dir2folded --min-share 1",
    ] {
        let [right, ran] =
            [text.as_bytes(), &packed].map(|input| sh(&format!("cat > $TMP/p; {question} $TMP/p"), input));
        assert_eq!((ran.code, ran.stdout), (Some(0), right.stdout), "{question}");
    }
    sh("cat > $TMP/p; dirtop -n 5 -d 2 $TMP/p", &packed).says("the limit leaves 5 of over 10,000 rows");
    sh("cat > $TMP/p; dirtop -n all --own $TMP/p", &packed).exits(1);
}

#[test]
fn input_without_a_line_is_refused_and_leaves_no_whole_scan() {
    sh("dirpack > $TMP/p; echo $?; dirtop $TMP/p", "")
        .exits(2)
        .says("the input is empty")
        .says("is missing")
        .prints("2\n");
    sh("dirpack --split user -o $TMP/o; status=$?; ls -A $TMP; exit $status", "")
        .exits(2)
        .says("the input is empty")
        .prints("");
}
