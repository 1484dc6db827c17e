//! The recipes in the manual pages of the tools that read lists run as they are printed.

use std::path::Path;

use crate::common::{ROOT, Ran, need, sh_with, skip};

/// A tree with a cold project, a project with one new file, and a hard link.
const TREE: &str = r#"
    cd $TMP; mkdir -p tree/projects/{cold/'run 1',mixed} tree/scratch; cd tree
    head -c 300K /dev/urandom > projects/cold/big.nc; ln projects/cold/big.nc scratch/link.nc
    for name in 'cold/run 1/-x' cold/core.7 mixed/core mixed/old mixed/new; do echo data > "projects/$name"; done
    truncate -s 2M projects/cold/core.7
    ln -s big.nc projects/cold/new-link
    find . -type f ! -name new -exec touch -d '3 years ago' {} +; sync -f ."#;

/// The tree's list, in the layout of our policy, and its tagged scan.
const LIST: &str = r#"
    find $TMP/tree -printf '%i 1 0  %s %M %k nlink=%n uid=%U gid=%G atime=%A@ mtime=%T@ misc=F pool=p fileset=f -- %p\n' |
        zstd > scan.list.zst
    gpfs-list2dir -q --tag all scan.list.zst | dirsum > scan.dirs"#;

/// The command in the section of a page whose title starts with `title`, for the tree in `$TMP`.
pub fn recipe(page: &str, title: &str) -> String {
    let page = std::fs::read_to_string(Path::new(ROOT).join("man").join(page)).unwrap();
    let section = page.split_once(&format!("\n.Ss {title}")).unwrap().1;
    let text = section.split_once(".Bd -literal -offset indent\n").unwrap().1.split_once("\n.Ed").unwrap().0;
    let command = text.replace("\\-", "-").replace("\\(aq", "'").replace("\\e", "\\");
    ["/home", "/lustre/fs0", "/gpfs/fs0"]
        .iter()
        .fold(command, |command, top| command.replace(top, "$TMP/tree"))
}

/// The recipes that act on files become their owners.
pub fn is_root() -> bool {
    let is_root = rustix::process::geteuid().is_root();
    if !is_root {
        skip("root");
    }
    is_root && need("setpriv").is_some()
}

/// Runs `script` beside a new tree, and fails on any warning.
fn run(script: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    sh_with(folder.path(), TREE, "").ok();
    let ran = sh_with(folder.path(), &format!("set -e; cd $TMP\n{script}"), "").exits(0);
    assert!(!ran.stderr.contains("warning"), "{ran:#?}");
    ran
}

/// Checks that a scan is whole, has the total that `du` gives, and knows the files' kinds.
fn check_scan(file: &str) -> String {
    format!(
        "diff <(grep -v '^#' {file} | cut -f1-4 | dirsum -d 0 | cut -f1) <(du -sk tree | cut -f1)
         grep -c \"cold/\text=nc group=$(id -gn) type=f used=20..-.. user=$(id -un)$\" {file}; tail -n 1 {file}"
    )
}

#[test]
fn find_gives_a_tagged_scan() {
    run(&format!("{}\n{}", recipe("dirflame-list.5", "Any file system"), check_scan("home.dirs")))
        .prints("1\n# dirs 2 end\n");
}

/// The stand-in for `lfs find` refuses any directive that Lustre 2.16 lacks, and leaves the rest to `find`.
#[test]
fn lfs_find_gives_a_tagged_scan() {
    let stand_in = r#"lfs() {
        [[ $1 == find && $3 == --printf && $4 =~ ^(%([sbkmyUGpiMnug]|[ATCW]@)\ ?)+\\n$ ]] && find "$2" -printf "${4/\%W@/0}"
    }"#;
    let recipe = recipe("dirflame-list.5", "Lustre 2.16");
    run(&format!("{stand_in}\n{recipe}\n{}", check_scan("lustre.dirs"))).prints("1\n# dirs 2 end\n");
}

#[test]
fn a_sites_own_layout() {
    let ran = run(&format!(
        "echo '1 1 0  s=5 a=8 u=0 -- /g/a' > site.list\n{}",
        recipe("gpfs-list2dir.1", "A site's")
    ));
    assert!(ran.text().contains("root:/g/"), "{ran:#?}");
}

#[test]
fn the_largest_files_and_the_core_dumps() {
    if need("zstd").is_none() {
        return;
    }
    let names = |title| run(&format!("{LIST}\n{} | sed 's,.*/,,'", recipe("gpfs-list2files.1", title)));
    assert!(names("The largest").text().starts_with("big.nc\n"));
    names("Core dumps").prints("core.7\n");
}

#[test]
fn the_archive_holds_the_old_files_of_the_cold_subtrees() {
    if need("tar").and(need("zstd")).is_none() || !is_root() {
        return;
    }
    let recipe = recipe("gpfs-list2files.1", "Archive");
    run(&format!("{LIST}\n{recipe}\ntar -tf cold/0.tar | sed 's,.*/tree/,,' | LC_ALL=C sort"))
        .prints("projects/cold/big.nc\nprojects/cold/core.7\nprojects/cold/run 1/-x\n");
}

#[test]
fn the_archive_neither_recalls_files_nor_renews_their_access_times() {
    if need("tar").and(need("zstd")).is_none() || !is_root() {
        return;
    }
    let special = r"(cd tree/projects/cold; mkdir -p ../held/{.SpaceMan,.ltfsee,.snapshots}
        touch -d '3 years ago' on-tape also-on-tape at-home ../held/{.SpaceMan,.ltfsee,.snapshots}/f)";
    let list = LIST.replace(
        "zstd >",
        "sed '/on-tape$/s/misc=F/&M/; /.on-tape$/{/also/!s/misc=F/&V/}; /at-home$/s/misc=F/&P/' | zstd >",
    );
    let recipe = recipe("gpfs-list2files.1", "Archive");
    let check =
        "tar -tf cold/0.tar | sed 's,.*/,,' | LC_ALL=C sort; find tree/projects/cold -type f -atime -1";
    run(&format!("{special}\n{list}\n{recipe}\n{check}")).prints("-x\nbig.nc\ncore.7\n");
}

#[test]
fn a_swapped_directory_does_not_lead_the_archive_to_a_secret() {
    if need("tar").and(need("zstd")).is_none() || !is_root() {
        return;
    }
    let swap = "mkdir -m 700 private; echo secret > private/-x; rm -r tree/projects/cold/run*; ln -s $TMP/private 'tree/projects/cold/run 1'";
    let recipe = recipe("gpfs-list2files.1", "Archive");
    let script = format!(
        "chmod 755 .; chown -hR 4000001 tree/projects; {LIST}\n{swap}\ncat > archive <<'END'\n{recipe}\nEND
         bash archive || echo failed; tar -tf cold/4000001.tar 2> /dev/null | sed 's,.*/,,' | sort"
    );
    run(&script).prints("failed\nbig.nc\ncore.7\n");
}
