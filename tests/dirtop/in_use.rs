//! Nothing that is offered for deletion is in use, whatever was done to the scan on its way to dirtop.

use crate::common::{Rng, sh_with};

const PROTECTED: [&str; 4] = [".snapshots/", ".afm/", ".zfs/", ".mmSharedTmpDir/"];
const OFFERED_WHILE_IN_USE: [&str; 3] = [".cache/pip/", "__pycache__/", ".Trash-7/"];
const OTHER_NAMES: [&str; 12] = [
    "a/",
    "b/",
    "c/",
    "d/",
    "e/",
    "lib/",
    "pkgs/",
    "conda-meta/",
    "node_modules/",
    ".cache/uv/",
    ".cache/",
    "envs/",
];
/// The scan is of 2026-12-10, so these are unused for a year, for 90 days, for 30 days, and not at all.
const MONTHS: [&str; 4] = ["2020-01", "2026-05", "2026-10", "2026-12"];

/// What is really on the disk.
#[derive(Default)]
struct Disk {
    /// Each file's directory, its name if the scan has that, its place in [`MONTHS`] and its user.
    files: Vec<(String, &'static str, usize, &'static str)>,
    directories: Vec<String>,
    /// The directories that the scan did not enter.
    unseen: Vec<String>,
}

impl Disk {
    fn random(rng: &mut Rng) -> Disk {
        let mut disk = Disk { directories: vec!["/g/".into()], ..Disk::default() };
        for _ in 0..60 {
            let names: &[&str] = match rng.below(16) {
                0 => &PROTECTED,
                1 | 2 => &OFFERED_WHILE_IN_USE,
                _ => &OTHER_NAMES,
            };
            let mut path = rng.pick(&disk.directories).clone();
            for name in rng.pick(names).split_inclusive('/') {
                path += name;
                if !disk.directories.contains(&path) {
                    disk.directories.push(path.clone());
                    let month = *rng.pick(&[0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3]);
                    let (file, user) =
                        (*rng.pick(&["", "", "", "core.12"]), *rng.pick(&["ann", "ann", "bob"]));
                    disk.files.push((path.clone(), file, month, user));
                }
            }
        }
        disk.unseen = (0..3).map(|number| format!("{}mount{number}/", rng.pick(&disk.directories))).collect();
        disk
    }

    /// A scan of limited scope has only the entry of a directory that it did not enter. Any other has a guard.
    fn scan(&self, is_limited: bool) -> String {
        let scope = if is_limited { " scope=--maxdepth" } else { "" };
        let mut text =
            format!("# dirs 2 begin\n# scan: btime=yes{scope} time=2026-12-10T00:00:00Z top=\\x2fg\\x2f\n");
        for path in self.directories[1..].iter().chain(&self.unseen) {
            let parent = &path[..=path.trim_end_matches('/').rfind('/').unwrap()];
            text += &format!("0\t1\t0\t{parent}\ttype=d used=2026-12 user=ann\n");
        }
        for (path, file, month, user) in &self.files {
            let file = if file.is_empty() { String::new() } else { format!("file={file} ") };
            text += &format!("4\t1\t9\t{path}\t{file}type=f used={} user={user}\n", MONTHS[*month]);
        }
        for path in self.unseen.iter().filter(|_| !is_limited) {
            text += &format!("0\t0\t0\t{path}\tleft_out=protected type=f used= user=\n");
        }
        text + "4\t1\t9\t/g/\ttype=f used=2026-12 user=ann\n# dirs 2 end\n"
    }

    /// Why a row must not be deleted for the reason that it gives.
    fn objection(&self, row: &str, reason: &str) -> Option<String> {
        let newest_allowed = match reason {
            "cold" => 0,
            "core" => 2,
            "trash" | "cache" if OFFERED_WHILE_IN_USE.iter().any(|name| row.ends_with(name)) => 3,
            _ => 1,
        };
        let is_protected = |path: &&String| PROTECTED.iter().any(|name| path.contains(name));
        let touches = |path: &&String| path.starts_with(row) || row.starts_with(*path);
        let must_stay = self.directories.iter().filter(is_protected).chain(&self.unseen).find(touches);
        let newer = self.files.iter().filter(|file| file.2 > newest_allowed);
        let in_use = newer.map(|(path, file, ..)| format!("{path}{file}")).find(|path| path.starts_with(row));
        must_stay.cloned().or(in_use)
    }
}

/// Each of these makes `scan` of `whole`.
const ROUTES: [&str; 9] = [
    "cp whole scan",
    "dirpack --frame-size 1 whole > scan",
    "dirpack --frame-size 600 whole > scan",
    "dirsum --min 20K whole > scan",
    "dirsum -d 3 whole | dirpack --frame-size 1 > scan",
    "dirsum --tag type,used whole > scan",
    "dirpack --split user --frame-size 1 -o parts whole; cp parts/ann.dirs.zst scan",
    "dirsum --min 12K --tag type,used,user parts/ann.dirs.zst > scan",
    "dirpack --split type -o kinds parts/ann.dirs.zst; cp kinds/f.dirs.zst scan",
];

#[test]
fn no_row_holds_what_is_in_use_protected_or_unseen() {
    let mut row_counts = [0; ROUTES.len()];
    for seed in 0..24 {
        let (disk, folder) = (Disk::random(&mut Rng::new(seed)), tempfile::tempdir().unwrap());
        let run =
            |script: &str, input: &str| sh_with(folder.path(), &format!("set -e; cd $TMP; {script}"), input);
        run("dirsum > whole", &disk.scan(seed % 3 == 2)).ok();
        for (route, row_count) in ROUTES.iter().zip(&mut row_counts) {
            let script = format!(
                "{route}; top() {{ dirtop -n all --format csv \"$@\" scan | grep ^/ || [ $? = 1 ]; }}
                 top --reclaim 1y; {{ top --cold 1y; top --cold 1y -d 3; top --cold 1y --where type=f; }} | sed 's/$/,cold/'"
            );
            for row in run(&script, "").exits(0).text().lines() {
                let (path, reason) = (row.split(',').next().unwrap(), row.rsplit(',').next().unwrap());
                assert_eq!(disk.objection(path, reason), None, "seed {seed}, {route}: {row}");
                *row_count += 1;
            }
        }
        let cold = "cold() { dirtop -q --cold 1y -n all --format csv | cut -d, -f2-4 | sort; }";
        run(&format!("{cold}; cmp <(cold < whole) <(diranon whole | cold)"), "").exits(0);
    }
    assert!(row_counts.iter().all(|&count| count > 20), "{row_counts:?}");
}
