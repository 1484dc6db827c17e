//! Seeded random trees give what du and find give.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, FileType, Mode, mknodat};

use super::FUNCTIONS;
use crate::common::{Rng, model, sh_with};

fn plant(top: &Path, rng: &mut Rng) {
    fs::create_dir(top).unwrap();
    let (mut directories, mut files) = (vec![top.to_owned()], Vec::<PathBuf>::new());
    for _ in 0..1500 {
        // Half of all entries go into the first few directories, which become wide.
        let choices = if rng.below(2) == 0 { directories.len() } else { directories.len().min(3) };
        let mut name = model::name(rng);
        name.truncate(255);
        let path = directories[rng.below(choices)].join(OsStr::from_bytes(&name));
        if path.symlink_metadata().is_ok() {
            continue;
        }
        match rng.below(12) {
            0 | 1 => {
                fs::create_dir(&path).unwrap();
                directories.push(path);
            }
            2 if !files.is_empty() => fs::hard_link(rng.pick(&files), &path).unwrap(),
            3 => std::os::unix::fs::symlink(rng.pick(&directories), &path).unwrap(),
            4 => mknodat(CWD, &path, FileType::Fifo, Mode::RUSR, 0).unwrap(),
            5 => File::create(&path).unwrap().set_len(rng.below(1 << 33) as u64).unwrap(),
            _ => {
                fs::write(&path, vec![1; rng.below(10_000)]).unwrap();
                files.push(path);
            }
        }
    }
}

#[test]
fn sums_are_dus_and_fields_are_finds() {
    let script = r#"
        dirwalk -q t > list
        cmp <(entries --print0 list | sort -z) <(find $PWD/t -print0 | sort -z)
        cmp <(grep -av '^#' list | sed 's/ atime=[0-9]*//; s/ btime=.*//' | sort) \
            <(find t -printf '%i %D 0  %s %M %k nlink=%n uid=%U gid=%G mtime=%Ts\n' | sort)
        read -r kb files _ < <(gpfs-list2dir list | dirsum -d 0)
        echo $kb $files > ours; echo $(du_kb t) $(du_kb --inodes t) > theirs; cmp ours theirs
        ((files > 1000))"#;
    for (seed, setting) in
        ["OPTIONS=", "OPTIONS=-j1", "OPTIONS='-xj 256'", "ulimit -Sn 12", "ulimit -n 20"].iter().enumerate()
    {
        let folder = tempfile::tempdir().unwrap();
        plant(&folder.path().join("t"), &mut Rng::new(seed as u64));
        let walk = format!("dirwalk() ({setting}; exec dirwalk $OPTIONS \"$@\")");
        sh_with(folder.path(), &format!("set -e; export LC_ALL=C; {FUNCTIONS}\n{walk}\n{script}"), "").ok();
    }
}
