//! Writes a made-up mmapplypolicy list to stdout, and its totals to stderr as `KB FILES BYTES`.
//!
//!     rustc -O --edition 2024 genlist.rs && ./genlist RECORDS runs|shuffled [policy|varied]
//!
//! 12 records in 100 are directories. In `runs` order, about eight files of a directory follow each
//! other, as they do in inode order; `shuffled` has no locality. The SHOW is size, mode and KB, or with
//! `policy` that of our own policy. `varied` is `policy` with 20,000 more extensions, most of them rare,
//! and with a few files that are large enough for a scan to name.
//! A directory's path is computed from its number, so any size of list streams in constant memory.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

const AREAS: [&str; 3] = ["projects", "scratch", "archive"];
const GROUPS: [&str; 11] = [
    "climate",
    "genomics",
    "cryo-em",
    "astro",
    "materials",
    "neuro",
    "fusion",
    "ocean",
    "vision",
    "seismic",
    "speech",
];
const NAMES: [&str; 13] = [
    "run",
    "frames",
    "ensemble",
    "checkpoints",
    "aligned",
    "staging",
    "restart",
    "calibration",
    "conda-env",
    "snapshots",
    "tiles",
    "sweep",
    "preprocessed",
];
const ENDINGS: [&str; 7] = ["nc", "h5", "bam", "mrc", "tar.zst", "csv", "pt"];
const RUN_LENGTH: u64 = 8;
const FAMILY_SIZE: u64 = 4;

/// A well-mixed number for each pair of numbers (the finaliser of MurmurHash3).
fn mix(number: u64, purpose: u64) -> u64 {
    let mut mixed = number.wrapping_mul(31).wrapping_add(purpose + 1);
    for factor in [0xff51_afd7_ed55_8ccd, 0xc4ce_b9fe_1a85_ec53] {
        mixed = (mixed ^ (mixed >> 33)).wrapping_mul(factor);
    }
    mixed ^ (mixed >> 33)
}

fn pick(choices: &[&'static str], number: u64) -> &'static str {
    choices[(number % choices.len() as u64) as usize]
}

/// Appends a directory's path, and gives its group. The first `groups` directories are the groups' own.
fn push_path(path: &mut Vec<u8>, dir: u64, groups: u64) -> io::Result<u64> {
    if dir < groups {
        write!(path, "/gpfs/fs0/{}/{}", pick(&AREAS, dir), pick(&GROUPS, dir))?;
        if dir >= (AREAS.len() * GROUPS.len()) as u64 {
            write!(path, "-{dir}")?;
        }
        return Ok(dir);
    }
    let eldest = dir - (dir - groups) % FAMILY_SIZE;
    let group = push_path(path, mix(eldest, 0) % eldest, groups)?;
    write!(path, "/{}-{}", pick(&NAMES, mix(dir, 1)), (dir - groups) % 10_000)?;
    Ok(group)
}

fn write_list(records: u64, run_length: u64, has_policy_show: bool, is_varied: bool) -> io::Result<()> {
    let dirs = records * 12 / 100;
    let groups = (dirs / 12).clamp(1, 800);
    let mut out = BufWriter::with_capacity(1 << 20, io::stdout().lock());
    let (mut path, mut run_path, mut run_group, mut run_dir) = (Vec::new(), Vec::new(), 0, 0);
    let (mut total_kb, mut total_bytes) = (0, 0);
    for record in 0..records {
        path.clear();
        let dirs_listed = record * 12 / 100;
        let (size, mode, group) = if (record + 1) * 12 / 100 > dirs_listed {
            // Multiplying by a prime above any count of directories shuffles them.
            let dir = u128::from(dirs_listed) * 4_294_967_311 % u128::from(dirs);
            (4096, "drwxrwx---", push_path(&mut path, dir as u64, groups)?)
        } else {
            if run_path.is_empty() || mix(record, 2).is_multiple_of(run_length) {
                run_path.clear();
                run_dir = mix(record, 3) % dirs;
                run_group = push_path(&mut run_path, run_dir, groups)?;
            }
            path.extend_from_slice(&run_path);
            write!(path, "/part-{record:07}.{}", pick(&ENDINGS, mix(run_dir, 4)))?;
            if is_varied && mix(record, 10).is_multiple_of(10) {
                write!(path, "{}", mix(record, 11) % (1 + mix(record, 12) % 2_857))?;
            }
            // A directory's files are alike in size. A short list gets large ones, to be worth a picture.
            let is_large = records < 10_000 || (is_varied && mix(run_dir, 13).is_multiple_of(1_000));
            let bits = if is_large { 34 + mix(run_dir, 5) % 5 } else { 8 + mix(run_dir, 5) % 22 };
            (mix(record, 6) % (1 << bits), "-rw-rw----", run_group)
        };
        // Small files and directories live in their inode.
        let kb = if size <= 4096 { 0 } else { size.div_ceil(16 << 10) * 16 };
        write!(out, "{} {} 0  {size} {mode} {kb}", 65_536 + record, mix(record, 7) >> 33)?;
        if has_policy_show {
            let (year, month, day) = (2021 + mix(run_dir, 8) % 6, 1 + mix(run_dir, 9) % 12, 1 + record % 28);
            let time = format!("{year}-{month:02}-{day:02} 09:30:00.000000");
            let (uid, gid) = (20_001 + group, 30_001 + group % GROUPS.len() as u64);
            write!(out, " nlink=1 uid={uid} gid={gid} atime={time} mtime={time} misc=FAu pool=data")?;
            write!(out, " fileset={}", pick(&AREAS, group))?;
        }
        for part in [b" -- ", &path[..], b"\n"] {
            out.write_all(part)?;
        }
        (total_kb, total_bytes) = (total_kb + kb, total_bytes + size);
    }
    out.flush()?;
    writeln!(io::stderr(), "{total_kb}\t{records}\t{total_bytes}")
}

fn main() -> io::Result<ExitCode> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    if let [records, order @ ("runs" | "shuffled"), show @ ..] =
        &args.iter().map(String::as_str).collect::<Vec<_>>()[..]
        && let (Ok(records @ 100..), [] | ["policy" | "varied"]) = (records.parse(), show)
    {
        write_list(
            records,
            if *order == "runs" { RUN_LENGTH } else { 1 },
            !show.is_empty(),
            *show == ["varied"],
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    eprintln!("usage: genlist RECORDS runs|shuffled [policy|varied]; RECORDS is at least 100");
    Ok(ExitCode::from(2))
}
