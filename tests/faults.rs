//! Hostile sizes and broken input, under `ulimit -v` and a timeout: the right answer, or a clear message.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use crate::common::tools::{DIRS, LIST, TOOLS, Tool};
use crate::common::{Ran, Rng, model, run, sh};

/// Runs `producer | command`, with only the command held to `megabytes` of address space.
fn limited(producer: &str, megabytes: u32, command: &str, stdin: &str) -> Ran {
    sh(
        &format!("set +o pipefail; {{ {producer}; }} | (ulimit -v {megabytes}000; timeout 300 {command})"),
        stdin,
    )
}

fn direct(command: &str, stdin: &[u8]) -> Ran {
    let mut words = command.split(' ');
    let mut program = Command::new(crate::common::bin_dir().join(words.next().unwrap()));
    program.args(words);
    run(program, stdin)
}

#[test]
fn a_huge_line_is_skipped_and_never_held() {
    for Tool { command, sample, .. } in TOOLS {
        limited("cat; head -c 300M /dev/zero; echo", 200, command, sample).exits(1).says("longer than 1 MiB");
    }
    let line = |length: usize| format!("1\t1\t1\t/{}/\n", "a".repeat(length - 8));
    sh("dirsum", line(1 << 20)).ok().prints(&line(1 << 20));
    sh("dirsum", line(10) + &line((1 << 20) + 1)).prints_marked(&line(10));
}

#[test]
fn nesting_is_followed_to_4096_levels_and_no_further() {
    let path = |depth: usize| format!("/{}", "d/".repeat(depth));
    let list = |depth| format!("1 1 0  1 -rw-r--r-- 1 -- /f\n2 1 0  2 -rw-r--r-- 2 -- {}f\n", path(depth));
    let dirs = |depth| format!("1\t1\t1\t/\n2\t1\t2\t{}\n", path(depth));
    sh("gpfs-list2dir | tac | dirsum -S 0 --min 1K", list(4096)).ok().prints(&dirs(4096));
    sh("dir2folded | folded2svg --countname kb | grep -c '<title>d/'", dirs(4096)).ok().prints("4096\n");
    for depth in [4097, 100_000] {
        limited("cat", 200, "gpfs-list2dir", &list(depth)).exits(0).prints(&dirs(4096)).says("4,096 levels");
    }
    for Tool { command, .. } in TOOLS.iter().filter(|tool| tool.sample == DIRS) {
        limited("cat", 200, command, &dirs(4096)).exits(0);
        limited("cat", 200, command, &dirs(100_000)).exits(1).says("4,096 levels");
    }
}

#[test]
fn running_out_of_memory_is_a_message_and_spilling_is_the_cure() {
    let wide = r"seq -f '1 1 1 /%0200.0f/' 400000 | tr ' ' '\t'";
    limited(wide, 60, "dirsum", "").refuses("dirsum: out of memory").says("-S");
    limited(wide, 60, "dirtop", "").exits(2).says("dirtop: out of memory");
    limited(wide, 60, "dirsum -S 8M -T $TMP -r | head -n 1", "").ok().prints("400000→/\n");
    let linked = "seq -f '%.0f 1 0  1 -rw-r--r-- 1 2 -- /g/f' 1500000";
    let list2dir = "gpfs-list2dir --show '{size} {mode} {kb} {nlink}'";
    limited(linked, 30, list2dir, "").refuses("--links each");
    limited(linked, 30, &format!("{list2dir} --links each"), "").ok().prints("1500000→1500000→1500000→/g/\n");
    limited(linked, 120, list2dir, "").ok().prints("1500000→1500000→1500000→/g/\n");
}

#[test]
fn input_cut_inside_a_line_never_passes_for_whole() {
    for cut in 1..LIST.len() {
        let ran = direct("gpfs-list2dir", &LIST.as_bytes()[..cut]);
        let is_whole = LIST.as_bytes()[cut - 1] == b'\n';
        assert_eq!(
            (ran.code == Some(0), ran.text().contains("# incomplete")),
            (is_whole, !is_whole),
            "{ran:#?}"
        );
    }
    for cut in 1..DIRS.len() {
        let ran = direct("dirsum", &DIRS.as_bytes()[..cut]);
        let is_whole = b"/\n".contains(&DIRS.as_bytes()[cut - 1]);
        assert_eq!(ran.stderr.is_empty(), DIRS.as_bytes()[cut - 1] == b'\n', "{ran:#?}");
        assert_eq!(
            (ran.code == Some(0), ran.text().contains("# incomplete")),
            (is_whole, !is_whole),
            "{ran:#?}"
        );
    }
}

#[test]
fn a_transcript_cut_anywhere_before_its_last_record_is_not_whole() {
    let transcript =
        format!("[I] Summary:\n  0 3 9 3 9 0 RULE 'r' LIST 'x'\n{}", LIST.replace("489", "<1> 489"));
    for cut in 0..=transcript.len() {
        let ran = direct("gpfs-list2dir", &transcript.as_bytes()[..cut]);
        assert_eq!(ran.code == Some(0), cut == transcript.len(), "{ran:#?}");
    }
}

#[test]
fn random_bytes_are_refused() {
    let mut rng = Rng::new(1);
    let noise: Vec<u8> = (0..200_000).map(|_| rng.below(256) as u8).collect();
    for tool in &TOOLS {
        let ran = direct(tool.command, &noise).says(tool.name());
        assert!(matches!(ran.code, Some(1 | 2)) && !ran.stderr.contains("internal error"), "{ran:#?}");
    }
}

fn mutated(rng: &mut Rng, sample: &str) -> Vec<u8> {
    const NUMBERS: [&[u8]; 4] = [b"-", b"0", b"9223372036854775807", b"99999999999999999999"];
    let mut bytes = sample.as_bytes().to_vec();
    for _ in 0..=rng.below(4) {
        let start = rng.below(bytes.len() + 1);
        let end = bytes.len().min(start + rng.below(6));
        let other = &sample.as_bytes()[rng.below(sample.len())..];
        let insertion = match rng.below(4) {
            0 => vec![rng.below(256) as u8],
            1 => rng.pick(&model::PIECES).to_vec(),
            2 => rng.pick(&NUMBERS).to_vec(),
            _ => other[..other.len().min(rng.below(40))].to_vec(),
        };
        bytes.splice(start..end, insertion);
    }
    bytes
}

/// The quick, seeded kin of the targets in `tests/fuzz`.
#[test]
fn mutated_input_never_crashes_and_dirs_stay_well_formed() {
    for tool in &TOOLS {
        for seed in 0..150 {
            let ran = direct(tool.command, &mutated(&mut Rng::new(seed), tool.sample));
            assert!(
                matches!(ran.code, Some(0..=2)) && !ran.stderr.contains("internal error"),
                "seed {seed}: {ran:#?}"
            );
            assert!(ran.code == Some(0) || !ran.stderr.is_empty(), "seed {seed}: {ran:#?}");
            if matches!(tool.name(), "gpfs-list2dir" | "dirsum") && ran.code == Some(0) {
                direct("dirsum", &ran.stdout).ok().prints(&model::text(&model::parse(ran.text())));
            }
        }
    }
}

#[test]
fn mutated_templates_are_refused_or_read() {
    let record = b"1 1 0  s=6546 2026-01-15 10:00:00|16 my set -- /g/n\n";
    for seed in 0..300 {
        let mut template = mutated(&mut Rng::new(seed), "s={size} {atime}|{kb} {fileset}");
        template.retain(|&byte| byte != 0);
        let mut command = Command::new(crate::common::bin_dir().join("gpfs-list2dir"));
        command.args(["--by", "age,fileset", "--show"]).arg(OsStr::from_bytes(&template));
        let ran = run(command, record);
        assert!(
            matches!(ran.code, Some(0 | 2)) && !ran.stderr.contains("internal error"),
            "seed {seed}: {ran:#?}"
        );
    }
}

#[test]
fn an_empty_file_is_no_whole_scan_but_an_empty_pipe_is() {
    for tool in ["dirsum", "dirtop", "dir2folded", "diranon", "dir2html", "dirdiff /dev/null"] {
        let operand = if tool.starts_with("dirdiff") { "-" } else { "" };
        sh(&format!(": > $TMP/scan; {tool} $TMP/scan"), "").exits(1).says("the file is empty");
        sh(&format!(": > $TMP/scan; {tool} {operand} < $TMP/scan"), "").exits(1).says("the file is empty");
        sh(&format!(": | {tool} {operand}"), "").exits(0);
    }
}
