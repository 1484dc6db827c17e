mod advice;
mod change;
mod formats;
mod mail;
mod random_scans;
mod recipes;
mod reports;
mod scans;
mod tables;

use crate::common::{Ran, sh_with};

const HEADER: &str = "mmrepquota::HEADER:version:reserved:reserved:filesystemName:quotaType:id:name:blockUsage:\
    blockQuota:blockLimit:blockInDoubt:blockGrace:filesUsage:filesQuota:filesLimit:filesInDoubt:filesGrace:\
    remarks:quota:defQuota:fid:filesetname:\n";

/// The fields for space or files, if nothing is used and nothing limited.
const FREE: &str = "0:0:0:0:none";

/// A row of `mmrepquota -Y`. `owner` is the type, id and name; `space` and `files` are usage, soft limit, hard
/// limit, in doubt and grace.
fn row(owner: &str, space: &str, files: &str) -> String {
    format!("mmrepquota::0:1:::fs0:{owner}:{space}:{files}:e:on:off:::\n")
}

fn report(rows: &[String]) -> String {
    format!("{HEADER}{}", rows.concat())
}

/// The same row as a quota within a fileset.
fn within(fileset: &str, row: String) -> String {
    row.replace("off:::", &format!("off:7:{fileset}:"))
}

const NEW: &str = "used=2026-12";
const OLD: &str = "used=2020-01";

/// A scan of `/g/` on a day of December 2026. Each line is KB, files, a directory beneath `/g/`, and tags.
fn scan_on(day: u32, lines: &[(u64, u64, &str, &str)]) -> String {
    let line = |(kb, files, path, tags): &(u64, u64, &str, &str)| {
        format!("{kb}\t{files}\t{}\t/g/{path}\ttype=f {tags}\n", kb * 1000)
    };
    format!(
        "# dirs 2 begin\n# scan: btime=yes time=2026-12-{day:02}T00:00:00Z top=\\x2fg\\x2f\n\
         0\t1\t0\t/g/\tfileset= type=d used=2026-12 user=\n0\t1\t0\t/g/\tfileset= type=f used=2026-12 user=\n\
         {}# dirs 2 end\n",
        String::from_iter(lines.iter().map(line))
    )
}

fn scan(lines: &[(u64, u64, &str, &str)]) -> String {
    scan_on(10, lines)
}

/// Runs a script in a folder that has these files.
fn with_files(files: &[(&str, &str)], script: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    sh_with(folder.path(), &format!("cd $TMP; {script}"), "")
}

/// Some columns of the CSV, without its header.
fn columns(fields: &str, options: &str, quotas: &str, scan: Option<&str>) -> Ran {
    let files = if scan.is_some() { "quotas scan" } else { "quotas" };
    with_files(
        &[("quotas", quotas), ("scan", scan.unwrap_or_default())],
        &format!("dirquota --format csv {options} {files} | cut -d, -f{fields} | sed 1d"),
    )
}
