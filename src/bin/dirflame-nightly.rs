//! A file system → an archive of nightly scans, and a part for each user.

use std::process::ExitCode;

use dirflame::cli::Tool;
use dirflame::{cli, job, sniff};

static TOOL: Tool = Tool {
    name: "dirflame-nightly",
    usage: "\
Usage: dirflame-nightly [OPTION]... ARCHIVE FILE_SYSTEM [DIRFLAME-SCAN_OPTION]...
Scan a file system into ARCHIVE/YYYY-MM-DD.dirs.zst and .parquet, link latest.* to them, and
write the metrics dirflame.prom. A night that fails or is incomplete replaces no scan.

      --work DIR         scan with mmapplypolicy, which works in DIR; without it, with dirwalk
      --days N           keep the last N scans (default 14)
      --months N         and the first scan of each of the last N months (default 24)
      --file-days N      keep the last N lists of every file (default 2)
      --keep-list        save the list as text too, as ARCHIVE/latest.list.zst
      --publish DIR      give each user their own part, as DIR/user/NAME.dirs.zst and .parquet
      --readers TABLE    and DIR/fileset/NAME.* to those whom TABLE names; its columns are
                         fileset, and user or group
",
    example: "dirflame-nightly --work /gpfs/fs0/tmp --publish /gpfs/fs0/usage /var/lib/dirflame/fs0 /gpfs/fs0 -L 0",
    reads: sniff::DIRS,
    writes_mark: false,
    memory_advice: "it needs little itself, so see what else fills the memory",
};

fn main() -> ExitCode {
    cli::main(&TOOL, |_, report, _| job::nightly::run(&Vec::from_iter(std::env::args_os().skip(1)), report))
}
