//! Writes tests/data/sample.list: a made-up campus file system of 1,000 entries, as our own policy
//! would list it on 2026-12-25.
//!
//!     rustc --edition 2024 scripts/gensample.rs && ./gensample > tests/data/sample.list
//!
//! It has what an admin would look for: a log that has run away (wrf), a project that nobody has
//! touched for years (seismic), forgotten scratch data, core dumps, and some data on tape.

use std::collections::BTreeSet;

const RECORDS: usize = 1000;
const SCAN_DATE: (u64, u64, u64) = (2026, 12, 25);

/// One line for each set of like files. In a path, `{a,b}` stands for each of the choices, and `#` for
/// the file's number. COUNT is for each choice, and MIB is a file's usual size. USED is the range of
/// months before the scan in which the files were last read. STATE is the HSM state.
const CAMPUS: &str = "
    PATH                                                                  COUNT      MIB   UID  USED  STATE
    projects/climate/wrf/run-2026/rsl.error.log                               1  9400000 20001   0-0  disk
    projects/climate/wrf/run-2026/output/wrfout_d01_#.nc                     14   310000 20001   0-1  disk
    projects/climate/wrf/run-2026/namelist-#.txt                              3        0 20001   0-2  disk
    projects/climate/wrf/run-2024/{output,restart}/wrf_d02_#.nc               9   290000 20002 25-30  disk
    projects/climate/cmip6/{historical,ssp245,ssp585}/{tas,pr}/day_#.nc       7   260000 20002   2-9  disk
    projects/climate/era5/{2019,2020,2021}/era5_#.grib                        6   330000 20001 14-22  both
    projects/climate/era5/{2016,2017,2018}/era5_#.grib                        6   330000 20001 40-52  tape
    projects/climate/scripts/plot_#.py                                       16        0 20002  0-20  disk
    projects/genomics/raw/{2022,2023}/{lane1,lane2}/sample_#.fastq.gz         8   270000 20003 27-44  disk
    projects/genomics/raw/2026/{lane1,lane2}/sample_#.fastq.gz                8   280000 20004   1-4  disk
    projects/genomics/raw/{2019,2020}/sample_#.fastq.gz                       9   410000 20003 62-80  tape
    projects/genomics/aligned/{cohort-a,cohort-b}/sample_#.bam               12   300000 20004   0-7  disk
    projects/genomics/aligned/pilot/sample_#.bam                              8   280000 20003 15-20  disk
    projects/genomics/variants/chr#.vcf.gz                                   22    21000 20004   0-2  disk
    projects/seismic/{survey-2017,survey-2018}/{shots,stacks}/line_#.segy    10   300000 20005 66-90  disk
    projects/seismic/inversion/model_#.h5                                    11   340000 20005 62-70  disk
    projects/seismic/notes/field_#.pdf                                        6        4 20005 64-88  disk
    projects/cryo-em/{ribosome,spike}/movies/stack_#.mrc                     14   230000 20006   3-8  disk
    projects/cryo-em/{ribosome,spike}/refine/class_#.star                     8      900 20006   0-3  disk
    projects/cryo-em/test-grids/stack_#.mrc                                  10   250000 20007 16-22  both
    projects/astro/survey/{dr1,dr2}/tile_#.fits                              13   170000 20008  4-11  disk
    projects/astro/n-body/snapshot_#.h5                                       9   280000 20008 28-34  both
    projects/astro/n-body-2019/snapshot_#.h5                                  8   520000 20008 70-78  tape
    scratch/u20009/llm/checkpoints/step_#.pt                                 22   310000 20009   0-2  disk
    scratch/u20009/llm/tokens/shard_#.tar                                    12   190000 20009   0-0  disk
    scratch/u20009/llm/logs/train_#.log                                       9      300 20009   0-2  disk
    scratch/u20007/{md-run1,md-run2}/traj_#.xtc                               9   270000 20007 13-19  disk
    scratch/u20007/md-run2/crashes/core.41#                                   7   190000 20007 13-14  disk
    scratch/u20003/tmp/sort_#.bam                                            10   260000 20003 26-29  disk
    home/u20001/{thesis,figures}/draft_#.pdf                                  9       12 20001  0-14  disk
    home/u20002/Downloads/obs_#.tar.gz                                        5   120000 20002  8-30  disk
    home/u20004/notebooks/analysis_#.ipynb                                   18       30 20004  0-10  disk
    home/u20005/backup/laptop_#.tar                                           3   480000 20005 63-66  disk
    home/u20006/maps/density_#.mrc                                            7    60000 20006   1-6  disk
    home/u20008/papers/paper_#.tex                                           12        0 20008  0-40  disk
    apps/{gromacs-2021,wrf-4.2}/lib/lib#.so                                   8      160     0 30-50  disk
    apps/{gromacs-2026,relion-5}/lib/lib#.so                                  8      210     0   0-1  disk
";
/// Small files fill the list up to its length, as a Python environment fills any home directory.
const FILLER: &str = "home/u20009/.conda/envs/torch/module_#.py 1 0 20009 0-5 disk";

/// Seeded random numbers (a linear congruential generator), so that the list never changes.
struct Random(u64);

impl Random {
    fn between(&mut self, low: u64, high: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (self.0 >> 16) % (high - low + 1)
    }

    /// A time in the month that lies `months` before the scan, and never after the scan.
    fn time(&mut self, months: u64) -> String {
        let month = SCAN_DATE.0 * 12 + SCAN_DATE.1 - 1 - months;
        let day = self.between(if months == 0 { SCAN_DATE.2 - 5 } else { 1 }, SCAN_DATE.2 - 1);
        let (hour, minute) = (self.between(0, 23), self.between(0, 59));
        format!("{}-{:02}-{day:02} {hour:02}:{minute:02}:00.000000", month / 12, month % 12 + 1)
    }
}

/// A file or directory, with its path below the file system's top.
struct Entry<'a> {
    path: &'a str,
    mode: &'a str,
    bytes: u64,
    uid: u64,
    months_unused: u64,
    state: &'a str,
}

/// The list so far.
struct List {
    records: Vec<String>,
    directories: BTreeSet<String>,
    random: Random,
}

impl List {
    /// Adds the files of one line of [`CAMPUS`], numbered from `first`.
    fn add_files(&mut self, line: &str, first: u64) {
        let [pattern, count, mib, uid, used, state] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("a line needs six columns: {line}");
        };
        let number = |text: &str| text.parse::<u64>().expect("a number");
        let (newest, oldest) = used.split_once('-').expect("a range of months");
        for pattern in expand(pattern) {
            for index in first..first + number(count) {
                let usual = (number(mib) << 20).max(24_000);
                let spread = if pattern.contains('#') { usual / 2 } else { usual / 100 };
                let file = Entry {
                    path: &pattern.replace('#', &format!("{index:02}")),
                    mode: "-rw-rw----",
                    bytes: self.random.between(usual - spread, usual + spread),
                    uid: number(uid),
                    months_unused: self.random.between(number(newest), number(oldest)),
                    state,
                };
                self.add_ancestors(&file);
                self.add(&file);
            }
        }
    }

    fn add_ancestors(&mut self, file: &Entry) {
        let ends = [0].into_iter().chain(file.path.match_indices('/').map(|(at, _)| at));
        for (depth, end) in ends.enumerate() {
            let path = &file.path[..end];
            if self.directories.insert(path.into()) {
                let (uid, mode) = if depth < 2 { (0, "drwxr-xr-x") } else { (file.uid, "drwxrwx---") };
                self.add(&Entry { path, mode, bytes: 4096, uid, state: "disk", ..*file });
            }
        }
    }

    fn add(&mut self, entry: &Entry) {
        let Entry { path, mode, bytes, uid, months_unused, state } = *entry;
        let is_directory = mode.starts_with('d');
        // Directories live in their inode, and a migrated file leaves no blocks on disk.
        let kb = if is_directory || state == "tape" { 0 } else { bytes.div_ceil(16 << 10) * 16 };
        let misc = match state {
            _ if is_directory => "D2u",
            "tape" => "FMVu",
            "both" => "FMu",
            _ => "FAu",
        };
        let fileset = match path.split('/').collect::<Vec<_>>()[..] {
            ["projects", project, ..] => project,
            [area @ ("home" | "scratch"), ..] => area,
            _ => "root",
        };
        let pool = if is_directory || fileset == "home" { "system" } else { "data" };
        let gid = match uid {
            0 => 0,
            _ => 30_001 + (uid - 20_001) / 2,
        };
        let months_unchanged = months_unused + if months_unused == 0 { 0 } else { self.random.between(1, 4) };
        let (atime, mtime) = (self.random.time(months_unused), self.random.time(months_unchanged));
        let (inode, generation) = (65_536 + self.records.len(), self.random.between(1, 1 << 31));
        let links = if is_directory { 2 } else { 1 };
        self.records.push(format!(
            "{inode} {generation} 0  {bytes} {mode} {kb} nlink={links} uid={uid} gid={gid} atime={atime} \
             mtime={mtime} misc={misc} pool={pool} fileset={fileset} -- {}",
            format!("/gpfs/fs0/{path}").trim_end_matches('/')
        ));
    }
}

/// Each path that a pattern with `{a,b}` stands for.
fn expand(pattern: &str) -> Vec<String> {
    let Some((before, rest)) = pattern.split_once('{') else { return vec![pattern.into()] };
    let (choices, after) = rest.split_once('}').expect("a closing brace");
    choices.split(',').flat_map(|choice| expand(&format!("{before}{choice}{after}"))).collect()
}

fn main() {
    let mut list = List { records: Vec::new(), directories: BTreeSet::new(), random: Random(1) };
    CAMPUS.trim().lines().skip(1).for_each(|line| list.add_files(line, 1));
    let mut filler_number = 0;
    while list.records.len() < RECORDS {
        filler_number += 1;
        list.add_files(FILLER, filler_number);
    }
    assert_eq!(list.records.len(), RECORDS, "the campus has too many files");
    println!("{}", list.records.join("\n"));
}
