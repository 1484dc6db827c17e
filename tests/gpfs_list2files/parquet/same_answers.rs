//! Whatever is skipped, a selection gives the rows, messages and status that the text gives.

use super::{Listed, list_of, list2files, random_tree, sorted_lines, spelled, write_parquet};
use crate::common::Rng;

const OPTIONS: [&str; 36] = [
    "--all",
    "--name=thesis*",
    "--name=*.nc",
    "--name=*a*",
    "--name=?",
    "--name=*\\x0a*",
    "--name=*\\\\*",
    "--name=*\\xc3*",
    "--name=*x0*",
    "--iname=*FINAL*",
    "--iname=pr\u{fc}f*",
    "--iname=kelvin",
    "--perm=-4000",
    "--perm=/o+w",
    "--perm=600",
    "--larger=1K",
    "--larger=1T",
    "--smaller=1K",
    "--older=30d",
    "--newer=30d",
    "--nouser",
    "--where=user=root",
    "--where=user=4000002",
    "--where=user!=0",
    "--where=user=nobody-at-all",
    "--where=uid=4000003",
    "--where=gid!=77",
    "--where=type=d",
    "--where=state=migrated",
    "--where=state!=resident",
    "--where=fileset=set 1",
    "--where=ext=nc",
    "--where=ext!=tex",
    "--exclude=a",
    "--exclude=/g/mistyped",
    "--columns=dir,name,type,perm,uid,group,inode,generation,atime,mtime,btime,state,pool,fileset,scanned",
];

fn random_option(rng: &mut Rng, tree: &[Listed]) -> Vec<u8> {
    let dirs = Vec::from_iter(tree.iter().filter(|entry| entry.mode.starts_with('d')));
    match rng.below(20) {
        0..3 => [&b"--under="[..], &spelled(&rng.pick(&dirs).path)].concat(),
        3 => {
            [&b"--under="[..], &spelled(&rng.pick(tree).path), *rng.pick(&[&b""[..], b"/", b"-no"])].concat()
        }
        _ => rng.pick(&OPTIONS).as_bytes().into(),
    }
}

#[test]
fn random_selections_of_random_lists() {
    let (folder, mut with_rows) = (tempfile::tempdir().unwrap(), 0);
    for seed in 0..8 {
        let rng = &mut Rng::new(seed);
        let tree = random_tree(rng, 300);
        std::fs::write(folder.path().join("text"), list_of(&tree)).unwrap();
        write_parquet(rng, folder.path(), "parquet", &tree);
        for round in 0..40 {
            let mut options = Vec::from_iter((0..rng.below(4)).map(|_| random_option(rng, &tree)));
            options
                .extend(OPTIONS.get(round + 40 * (seed as usize / 2)).map(|alone| alone.as_bytes().into()));
            let [text, parquet] = ["text", "parquet"].map(|file| {
                let last = ["--escape=backslash".into(), file.into()];
                list2files(folder.path(), &[&options[..], &last].concat(), b"")
            });
            let [expected, found] = [&text, &parquet].map(|ran| (ran.code, &ran.stderr, sorted_lines(ran)));
            assert_eq!(found, expected, "seed {seed}: {}", parquet.command);
            with_rows += usize::from(!text.stdout.is_empty());
        }
    }
    assert!(with_rows > 150, "{with_rows}");
}
