//! On a real tree with awkward names, the selections are those of `find` and `du`, and `tar` gets just those files.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File, FileTimes};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use crate::common::{Rng, model, need, sh_with};
use bstr::{BString, ByteSlice};

/// It lies ahead of the clock, which gives the directories and symlinks their times.
const NOW: u64 = 2_100_000_000;
const MODES: [u32; 6] = [0o644, 0o600, 0o666, 0o4755, 0o2750, 0o1444];
const YEAR: u64 = 365 * 86_400;
const FIXED_NAMES: [&str; 10] = [
    "-rf",
    "--checkpoint=1",
    "*",
    "[a]",
    "a.nc",
    "A.NC",
    ".nc",
    "Icon\r",
    "\n",
    "1 2 0  5 -rw-r--r-- 8 -- x",
];

/// Makes `tree` in `folder`, with files of all ages and sizes, symlinks and hard links.
fn grow_tree(folder: &Path, rng: &mut Rng) {
    let mut dirs = ["tree", "tree/sub", "tree/sub/a", "tree/sub-old"].map(|dir| folder.join(dir)).to_vec();
    dirs.iter().for_each(|dir| fs::create_dir(dir).unwrap());
    let mut last_file = None;
    for _ in 0..400 {
        let mut name =
            if rng.below(4) == 0 { rng.pick(&FIXED_NAMES).as_bytes().to_vec() } else { model::name(rng) };
        name.truncate(200);
        let path = rng.pick(&dirs).join(OsStr::from_bytes(&name));
        match (rng.below(12), &last_file) {
            _ if path.symlink_metadata().is_ok() => {}
            (0 | 1, _) => dirs.extend(fs::create_dir(&path).map(|()| path)),
            (2, _) => std::os::unix::fs::symlink("..", path).unwrap(),
            (3, Some(target)) => fs::hard_link(target, path).unwrap(),
            _ => {
                let file = File::create(&path).unwrap();
                file.set_len(*rng.pick(&[0, 1023, 1024, 1025, 70_000])).unwrap();
                file.set_permissions(fs::Permissions::from_mode(*rng.pick(&MODES))).unwrap();
                let ages = [0, YEAR - 1, YEAR, YEAR + 1, 5 * YEAR];
                let [read, written] = [(); 2].map(|()| {
                    UNIX_EPOCH + Duration::new(NOW - rng.pick(&ages), *rng.pick(&[0, 500_000_000]))
                });
                file.set_times(FileTimes::new().set_accessed(read).set_modified(written)).unwrap();
                last_file = Some(path);
            }
        }
    }
}

/// The same tree as three lists: raw, with backslash escapes, and from `--record`. Each is a command that reads one.
fn list_tree(folder: &Path) -> [String; 3] {
    let script = r#"cd $TMP; find "$TMP/tree" -printf '%i 1 0  %s %M %k %n %A@ %T@ -- %p\0' > raw
        LC_ALL=C sed -z 's/\\/\\\\/g; s/\n/\\n/g' raw | tr '\0' '\n' > escaped
        find "$TMP/tree" -printf '%y\t%m\t%s\t%b\t%A@\t%T@\t%p\0' > whole"#;
    sh_with(folder, script, "").ok();
    let show = "--show '{size} {mode} {kb} {nlink} {atime} {mtime}'";
    let record = r"--record '{type}\t{perm}\t{size}\t{blocks}\t{atime}\t{mtime}\t{path}'";
    [format!("-0 {show} raw"), format!("--escape backslash {show} escaped"), format!("-0 {record} whole")]
        .map(|reading| format!("gpfs-list2files -q --now {NOW} --print0 {reading}"))
}

fn paths(folder: &Path, command: &str) -> Vec<BString> {
    let ran = sh_with(folder, &format!("cd $TMP; export LC_ALL=C; {command}"), "").ok();
    ran.stdout.split_str("\0").filter(|path| !path.is_empty()).map(BString::from).collect()
}

#[test]
fn each_selection_is_that_of_find() {
    // Ages go by whole seconds, which is all that Parquet keeps.
    let limit = format!("{}.999999999", NOW - YEAR);
    let old = format!("-type f ! -newerat @{limit} ! -newermt @{limit}");
    let new = format!(r"-type f \( -newerat @{limit} -o -newermt @{limit} \)");
    let cases = [
        ("", "! -type d"),
        ("--where type=d", "-type d"),
        ("--where type=l", "-type l"),
        ("--where type=f --older 1y", &old),
        ("--where type=f --newer 1y", &new),
        ("--larger 1K --smaller 1025", "! -type d -size 1024c"),
        ("--name '*.nc' --name '-*'", r"! -type d \( -name '*.nc' -o -name '-*' \)"),
        (r"--name '*[\\%]*[!a-z]'", r"! -type d -name '*[\\%]*[!a-z]'"),
        (r"--name '\*' --name '[[]a]'", r"! -type d \( -name '\*' -o -name '[[]a]' \)"),
        (r"--name $'*\n*' --name $'*\r'", r"! -type d \( -name $'*\n*' -o -name $'*\r' \)"),
        ("--iname '*.nC' --iname 'RUN [0-9]*'", r"! -type d \( -iname '*.nC' -o -iname 'RUN [0-9]*' \)"),
        ("--perm 644", "! -type d -perm 644"),
        ("--perm -4000", "! -type d -perm -4000"),
        ("--all --perm /o+w,g+s", "-perm /o+w,g+s"),
        ("--perm -u=rw,go=r --perm /a+x", "! -type d -perm -u=rw,go=r -perm /a+x"),
        ("--under $TMP/tree/sub", r#"! -type d -path "$TMP/tree/sub/*""#),
        ("--exclude '* *' --exclude sub", r"\( -name '* *' -o -name sub \) -prune -o ! -type d"),
        ("--exclude '*/sub/a*'", "-path '*/sub/a*' -prune -o ! -type d"),
    ];
    for seed in 0..3 {
        let folder = tempfile::tempdir().unwrap();
        grow_tree(folder.path(), &mut Rng::new(seed));
        let readers = list_tree(folder.path());
        for (options, expression) in cases {
            let expected = paths(folder.path(), &format!("find $TMP/tree {expression} -print0"));
            assert!(!expected.is_empty(), "{expression}");
            for reader in &readers {
                assert_eq!(
                    paths(folder.path(), &format!("{reader} {options}")),
                    expected,
                    "seed {seed}: {options}"
                );
            }
        }
    }
}

#[test]
fn each_exclusion_is_that_of_du() {
    let folder = tempfile::tempdir().unwrap();
    grow_tree(folder.path(), &mut Rng::new(7));
    let [reader, ..] = list_tree(folder.path());
    let all_types = "--where type=f --where type=d --where type=l";
    for pattern in
        ["sub", "'sub?old'", "sub/a", "'tree/*/a.nc'", "$TMP/tree/sub", "ub/a", "'[[:punct:]][a-z][a-z]'"]
    {
        let by_du = paths(folder.path(), &format!("du -0 -a -l --exclude {pattern} $TMP/tree | cut -z -f2-"));
        let ours = paths(folder.path(), &format!("{reader} {all_types} --exclude {pattern} 2> messages"));
        let messages = std::fs::read_to_string(folder.path().join("messages")).unwrap();
        let warning =
            "gpfs-list2files: warning: --exclude \"ub/a\" matches no record; spell it as the input does\n";
        assert_eq!(messages, if pattern == "ub/a" { warning } else { "" });
        assert_eq!(BTreeSet::from_iter(ours), BTreeSet::from_iter(by_du), "{pattern}");
    }
}

#[test]
fn tar_archives_exactly_the_selected_files_and_rm_removes_them() {
    if need("tar").is_none() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    grow_tree(folder.path(), &mut Rng::new(9));
    let [_, reader, _] = list_tree(folder.path());
    let sorted = |command: &str| BTreeSet::from_iter(paths(folder.path(), command));
    let large = sorted("find $TMP/tree ! -type d -size +1023c -printf '%P\\0'");
    let others = sorted(r"find $TMP/tree \( -type d -o -size -1024c \) -printf '%P\0'");
    assert!(large.len() > 100 && others.len() > 100);
    let archive = format!(
        "{reader} --larger 1K | tar --null -T - -cf a.tar 2> /dev/null; mkdir x; tar -C x -xmf a.tar"
    );
    assert_eq!(sorted(&format!("set -e; {archive}; find x/$TMP/tree ! -type d -printf '%P\\0'")), large);
    assert_eq!(
        sorted(&format!("{reader} --larger 1K | xargs -0 rm; find $TMP/tree -printf '%P\\0'")),
        others
    );
}
