//! DuckDB and pyarrow read our file, and we read theirs.

use std::fs;

use super::damage::whole_answer;
use super::{list_of, list2files, random_tree, sorted_lines};
use crate::common::{Ran, Rng, sh, sh_with, skip};

pub fn has_peers() -> bool {
    let has_both = sh("python3 -c 'import duckdb, pyarrow'", "").code == Some(0);
    if !has_both {
        skip("duckdb and pyarrow for python3");
    }
    has_both
}

#[test]
fn every_value_survives_the_way_there_and_back() {
    if !has_peers() {
        return;
    }
    let (folder, rng) = (tempfile::tempdir().unwrap(), &mut Rng::new(1));
    let (folder, mut tree) = (folder.path(), random_tree(rng, 600));
    // A negative creation time stands for none.
    tree.iter_mut().step_by(3).for_each(|entry| entry.times[2] = -1);
    let options = ["--format=parquet", "--escape=backslash", "--group-rows=200"];
    fs::write(folder.join("p"), list2files(folder, &options, &list_of(&tree)).ok().stdout).unwrap();
    sh_with(folder, "cd $TMP; python3 $ROOT/tests/gpfs_list2files/parquet/peers.py", "").exits(0);
    let theirs = sh_with(folder, "cd $TMP; ls *.parquet", "").ok();
    assert_eq!(theirs.text().lines().count(), 8);
    let columns =
        "--columns=path,type,perm,bytes,kb,uid,gid,inode,generation,user,atime,mtime,btime,state,fileset";
    for selection in
        [&["--all"][..], &["--larger=1K", "--where=user!=root", "--perm=/o+r", "--name=*a*", "--under=/g"]]
    {
        let ask = |file| list2files(folder, &[selection, &[columns, file]].concat(), b"").ok();
        let ours = ask("p");
        assert!(sorted_lines(&ours).len() > 20);
        theirs
            .text()
            .lines()
            .for_each(|file| assert_eq!(sorted_lines(&ask(file)), sorted_lines(&ours), "{file}"));
    }
    // Nothing can tell what is right in a file without checksums, but nothing may panic.
    let bare = fs::read(folder.join("bare")).unwrap();
    assert!(whole_answer(folder, &bare).is_some());
    for at in 0..bare.len() {
        for byte in [0, 0xff, bare[at] ^ 1 << (at % 8)] {
            whole_answer(folder, &[&bare[..at], &[byte], &bare[at + 1..]].concat());
        }
    }
}

#[test]
fn a_path_and_a_size_are_enough_and_a_column_of_the_wrong_kind_is_named() {
    if !has_peers() {
        return;
    }
    let with = |rows: &str, options: &str, command: &str| -> Ran {
        let write = "import duckdb, sys; duckdb.sql(sys.stdin.read())";
        sh(
            &format!("cd $TMP; python3 -c '{write}'; {command}"),
            format!("copy ({rows}) to 'p' (format parquet{options})"),
        )
    };
    let two = r"from values ('/s3/b/y\x41', 4096), ('/s3/a/x', 8192) t(Path, Bytes)";
    with(two, "", "gpfs-list2files -q --all --records p | gpfs-list2dir 2> /dev/null | dirsum")
        .ok()
        .prints("8→1→8192→/s3/a/\n4→1→4096→/s3/b/\n");
    with(two, "", "gpfs-list2files -q --format parquet p > q; gpfs-list2files --columns dir,name q")
        .ok()
        .prints("/s3/a/→x\n/s3/b/→y\\x5cx41\n");
    with(two, "", "gpfs-list2files --before p p").exits(2).says("sort it first");
    with(two, ", compression gzip", "gpfs-list2files p").exits(2).says("neither zstd nor snappy");
    let dated = "select '/a' dir, 'b' as name, 1 bytes, 4000000000::uinteger uid, date '2020-02-03' mtime";
    with(dated, "", "gpfs-list2files --columns path,uid,mtime p")
        .ok()
        .prints("/a/b→4000000000→2020-02-03T00:00:00Z\n");
    with(
        "from values ('/a', 1), ('/b', null), (null, 3), ('/d', -4) t(path, bytes)",
        "",
        "gpfs-list2files --columns bytes p",
    )
    .exits(1)
    .prints("1\n")
    .says("a row has no valid");
    with("select '/a' path, '1' bytes", "", "gpfs-list2files p")
        .exits(2)
        .says("the column bytes must be an integer");
    with("select '/a' path, 1 size", "", "gpfs-list2files p").exits(2).says("it needs the column bytes");
}
