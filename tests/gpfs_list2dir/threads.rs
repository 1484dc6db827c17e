//! The output, the messages and the exit status do not depend on the threads, nor on how a pipe delivers the bytes.

use crate::common::{Ran, Rng, model, sh, sh_with};
use bstr::ByteSlice;

/// Enough to fill several blocks, of which the main thread takes the first by itself.
const RECORDS: usize = 14_000;

/// Runs `command` on `input` in many ways, checks that they all agree, and gives the result.
fn agreed(command: &str, input: &[u8]) -> Ran {
    assert!(input.len() > 3 << 19, "the input must reach the workers");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("input"), input).unwrap();
    let run = |script: String| sh_with(folder.path(), &script, "");
    let first = run(format!("{command} -j 1 < $TMP/input"));
    for script in [
        format!("{command} -j 2 < $TMP/input"),
        format!("{command} -j 7 < $TMP/input"),
        format!("dd bs=997 status=none < $TMP/input | {command} -j 1"),
        format!("dd bs=61 status=none < $TMP/input | {command} -j 3"),
    ] {
        let other = run(script.clone());
        assert_eq!((other.code, &other.stderr), (first.code, &first.stderr), "{script}");
        assert!(other.stdout == first.stdout, "{script}");
    }
    first
}

/// A list in the layout of our policy, in which every fifth record is one more name of an earlier file.
fn policy_list(files: &[model::File]) -> Vec<Vec<u8>> {
    let record = |(at, file): (usize, &model::File)| {
        let inode = if at % 5 == 4 { at / 25 * 5 } else { at };
        let (model::File { size, kb, .. }, nlink) = (&files[inode], 1 + usize::from(inode % 5 == 0));
        let time = format!("202{}-0{}-11 01:02:03.000000", inode % 7, 1 + inode % 3);
        let show = format!(
            "{inode} 1 0  {size} -rw-r--r-- {kb} nlink={nlink} uid={} gid=0 atime={time} mtime={time} misc=FAu \
             pool=p{} fileset=root -- ",
            inode % 4,
            inode * 2 / RECORDS
        );
        [show.as_bytes(), model::record(0, file).split_once_str(" -- ").unwrap().1].concat()
    };
    files.iter().enumerate().map(record).collect()
}

#[test]
fn whole_lists_give_the_sums_of_a_naive_model() {
    let files = model::files(&mut Rng::new(1), RECORDS);
    let mut expected = model::Dirs::new();
    let mut first_names = std::collections::BTreeMap::new();
    for (at, file) in files.iter().enumerate() {
        let (inode, dir) = (if at % 5 == 4 { at / 25 * 5 } else { at }, model::spell(&file.dir));
        let first: &mut String = first_names.entry(inode).or_insert(dir.clone());
        *first = dir.min(first.clone());
    }
    first_names
        .iter()
        .for_each(|(&at, dir)| model::credit(&mut expected, dir, [files[at].kb, 1, files[at].size]));
    let list = policy_list(&files).concat();
    for options in
        ["", "--tag all --files-over 1M --now 2027-01-01", "--show '{size} {mode} {kb} nlink={nlink}'"]
    {
        let ran = agreed(&format!("gpfs-list2dir {options}"), &list).ok();
        sh("grep -v '^#' | cut -f1-4 | dirsum", &ran.stdout).ok().prints(&model::text(&expected));
    }
}

#[test]
fn short_records_and_a_cut_last_one_count_alike_wherever_a_block_ends() {
    // Each record has 32 bytes, so the first list ends just where a block does.
    let record =
        |at: usize| format!("1 1 0  3 -rw-r--r-- 2 -- /{}/{:03}\n", ["a", "#", "b"][at / 5 % 3], at % 1000);
    let whole: String = (0..4 << 14).map(record).collect();
    assert_eq!(whole.len(), 2 << 20);
    for (input, code) in [(&whole[..], 0), (&whole[..whole.len() - 1], 1), (&(whole.clone() + "1 1"), 1)] {
        let ran = agreed("gpfs-list2dir", input.as_bytes()).exits(code);
        sh("grep -v '^#' | dirsum -d 0", &ran.stdout).ok().prints("131072→65536→196608→/\n");
    }
}

#[test]
fn damage_and_a_log_among_the_records_keep_their_places() {
    let mut rng = Rng::new(2);
    let files = model::files(&mut rng, RECORDS);
    let mut lines = policy_list(&files);
    let extra = lines[0].split_once_str(" -- ").unwrap().0.to_str().unwrap().to_owned() + " -- /extra";
    let strays = [
        "[W] a warning\n".to_owned(),
        "\n\nchatter\n# a comment\n".into(),
        "1 1 0  torn -- /g/torn\n".into(),
        format!("{extra}/a\0/nul\n"),
        format!("{extra}/cut{extra}/joined\n"),
        format!("[I] 50% done\r<2> {extra}/after-progress\n"),
    ];
    let mut expected: Vec<Vec<u8>> =
        files.iter().map(|file| [&file.dir[..], &file.name, b"\0"].concat()).collect();
    for (stray, at) in strays.iter().cycle().zip((1..RECORDS).step_by(997)) {
        lines[at].extend(stray.bytes());
        if stray.contains("after-progress") {
            expected[at].extend(b"/extra/after-progress\0");
        }
    }
    let input = [b"[I] Loaded\n", &lines.concat()[..], extra.as_bytes()].concat();
    let ran = agreed("gpfs-list2files --print0", &input).exits(1).says("stdin:4: mmapplypolicy: [W]");
    assert!(ran.says("stdin:11986: mmapplypolicy: [W]").stdout == expected.concat());
    // Only the workers see the pool p1.
    let selecting = "--now 2027-01-01 --older 1y --where pool=p1 --where pool=p2 --exclude 'b*' --under /";
    for command in ["gpfs-list2files", "gpfs-list2dir --by user --tag ext,used"] {
        let ran =
            agreed(&format!("{command} {selecting}"), &input).exits(1).says("no record has the pool \"p2\"");
        assert!(ran.stdout.len() > 10_000 && !ran.stderr.contains("\"p1\""));
    }
}

#[test]
fn half_a_raw_name_is_held_back_wherever_the_pieces_end() {
    let padding = "n".repeat(100);
    let line = |at| format!("f /g/{padding}{at}\n{}", if at % 3 == 0 { "rest\n" } else { "" });
    let input: String = (0..15_000).map(line).collect();
    let expected: String =
        (0..15_000).filter(|at| at % 3 != 0).map(|at| format!("/g/{padding}{at}\0")).collect();
    let ran = agreed("gpfs-list2files --record '{type} {path}' --print0", input.as_bytes()).exits(1);
    assert!(ran.stdout == expected);
}

#[test]
fn what_only_a_worker_sees_is_still_reported() {
    let padding = "n".repeat(80);
    let bulk = |show: &str, end: &str| format!("1 1 0  {show} -- /g/{padding}{end}").repeat(16_000);
    let plain = bulk("1 -rw-r--r-- 2", "\n");
    agreed("gpfs-list2dir", format!("{plain}1 1 0  1 -rw-r--r-- 2 -- /g/%C3%A9\n").as_bytes())
        .exits(0)
        .prints("32002→16001→16001→/g/\n")
        .says("look percent-encoded");
    agreed("gpfs-list2dir", (bulk("", " with more padding\n") + &plain).as_bytes())
        .exits(1)
        .says("without sizes: 16000");
    agreed("gpfs-list2dir", bulk("1 -rw-r--r-- 2", "/.\r\n").as_bytes())
        .ok()
        .prints("32000→16000→16000→/g/\n");
    let chosen = |list| format!("WEIGHT(0) LIST '{list}' /g/{padding} SHOW( 1 -rw-r--r-- 2)\n");
    agreed("gpfs-list2dir", (chosen("x").repeat(16_000) + &chosen("y")).as_bytes())
        .prints_marked("32002→16001→16001→/g/\n")
        .says("two lists");
}

#[test]
fn links_count_under_their_first_name_whether_or_not_the_inodes_come_in_order() {
    // Each name sorts before the last. The second is longer than the first, and the third shorter again.
    let names = ["c/x.a", "b/a rather long name.bb", "a/z.c", "a/y.d"];
    let record = |inode: usize, name: &str| {
        let show = "5 -rw-r--r-- 8 4";
        format!("{inode} 1 0  {show} -- /gpfs/fs0/some/way/down/{}/{name}\n", inode % 3)
    };
    let in_order = Vec::from_iter((0..9000).flat_map(|inode| names.map(|name| record(inode, name))));
    let mut half_shuffled = in_order.clone();
    Rng::new(1).shuffle(&mut half_shuffled[18_002..]);
    let line = |top| format!("24000→3000→15000→/gpfs/fs0/some/way/down/{top}/a/→ext=d\n");
    for records in [in_order, half_shuffled] {
        let command = "gpfs-list2dir --show '{size} {mode} {kb} {nlink}' --tag ext --now 2026-01-01";
        let lines = agreed(command, records.concat().as_bytes()).exits(0).stdout;
        sh("dirsum | grep -v '^#'", lines).ok().prints(&[0, 1, 2].map(line).concat());
    }
}

#[test]
fn a_list_with_percent_escapes_gives_what_its_template_gives() {
    let encode = |text: &[u8]| -> String {
        let is_exempt = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte);
        let spell =
            |&byte: &u8| if is_exempt(byte) { char::from(byte).into() } else { format!("%{byte:02X}") };
        text.iter().map(spell).collect()
    };
    let mut records =
        Vec::from_iter(policy_list(&model::files(&mut Rng::new(5), RECORDS)).iter().map(|record| {
            let (id, rest) = record.strip_suffix(b"\n").unwrap().split_once_str("  ").unwrap();
            let (show, path) = rest.split_once_str(" -- ").unwrap();
            format!("{}  {} -- {}\n", id.as_bstr(), encode(show), encode(path))
        }));
    let oddities = [("root", "a%20--%20b"), ("root", "%"), ("\n", "%00\n"), ("\n", "%2\n"), ("%3D", "=")];
    for (record, (usual, odd)) in records[RECORDS - 100..].iter_mut().step_by(7).zip(oddities) {
        *record = record.replace(usual, odd);
    }
    let (list, command) = (records.concat(), "gpfs-list2dir --tag all --now 2026-12-31");
    let layout = "{size} {mode} {kb} nlink={nlink} uid={uid} gid={gid} atime={atime} mtime={mtime} \
                  misc={misc} pool={pool} fileset={fileset}";
    let by_template = sh(&format!("{command} --show '{layout}'"), &list).exits(1).says("NUL byte");
    let quick = agreed(command, list.as_bytes()).exits(1);
    assert_eq!(quick.stderr, by_template.stderr);
    assert!(quick.stdout == by_template.stdout && quick.text().contains(r"fileset=a\x20--\x20b"));
}
