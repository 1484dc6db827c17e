//! dirbrowse: its state and keys without a terminal, and the real tool on a pseudo-terminal.

mod change;
mod driver;
mod files;
mod keys;
mod marks;
mod pty;
mod same_figures;
mod screens;
mod terminal;

use std::path::Path;

use tempfile::TempDir;

use crate::common::sh_with;

/// A small site, as `KB DIRECTORY OWNER MONTH [TAG]...`.
const SITE: &str = "\
    0 /g/ root 2026-12 type=d
    0 /g/fs/ root 2026-12 type=d
    9000000 /g/fs/bio/run1/ ann 2026-12 ext=bam file=reads.bam
    300 /g/fs/bio/run1/ ann 2026-12 ext=log
    5000000 /g/fs/bio/old/ ann 2021-03 ext=bam
    700000 /g/fs/bio/old/guest/ bob 2020-01 ext=txt
    2000000 /g/fs/geo/maps/ bob 2026-11 ext=tif
    400000 /g/fs/geo/2019/ bob 2019-06 ext=tif
    60000 /g/fs/home/ann/ ann 2026-10 ext=txt
    8000 /g/fs/home/ann/.ccache/ ann 2026-12 ext=txt
    1000 /g/fs/home/cy/ cy 2026-12 ext=txt
";

/// The text of a tagged scan. Each row has one entry, whose apparent size is its KB even if it is on tape.
fn scan_text(date: &str, rows: &str) -> String {
    let mut text = format!(
        "# dirs 2 begin\n# scan: btime=yes files_over=1073741824 time={date}T00:00:00Z top=\\x2fg\\x2f\n"
    );
    for row in rows.lines().filter(|row| !row.trim().is_empty()) {
        let words = Vec::from_iter(row.split_ascii_whitespace());
        let [size, path, user, used, ref others @ ..] = words[..] else { panic!("{row}") };
        let mut tags = std::collections::BTreeMap::from([("ext", ""), ("state", "resident"), ("type", "f")]);
        tags.extend([("used", used), ("user", user)]);
        tags.extend(others.iter().map(|tag| tag.split_once('=').unwrap()));
        let kb = if tags["state"] == "migrated" { "0" } else { size };
        let tags = Vec::from_iter(tags.iter().map(|(name, value)| format!("{name}={value}"))).join(" ");
        text += &format!("{kb}\t1\t{}\t{path}\t{tags}\n", size.parse::<u64>().unwrap() * 1024);
    }
    text + "# dirs 2 end\n"
}

/// Small frames give even a small scan an index with several levels.
fn pack(folder: &Path, name: &str, text: impl AsRef<[u8]>) {
    sh_with(folder, &format!("dirsum | dirpack --frame-size 300 > $TMP/{name}"), text);
}

/// A folder in which these rows are the packed file `scan`.
fn folder_with(rows: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    pack(folder.path(), "scan", scan_text("2026-12-24", rows));
    folder
}
