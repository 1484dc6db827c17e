//! A damaged file gives the right answer, an incomplete one, or a refusal. It runs in this process, to try every byte.

use std::fs::{self, File};
use std::path::Path;

use super::{WRITE_SAMPLE, random_tree, write_parquet};
use crate::common::{Rng, sh};
use crate::gpfs_list2files::held_report;
use dirflame::cli::Output;
use dirflame::files::{Action, FileQuery, Selection, Style};
use dirflame::gpfs::Outlet;

/// All that the file says, as records, unless it is refused or incomplete.
pub fn whole_answer(folder: &Path, bytes: &[u8]) -> Option<Vec<u8>> {
    let (input, output) = (folder.join("damaged"), folder.join("answer"));
    fs::write(&input, bytes).unwrap();
    let (report, mut out) = (held_report(), Output::to_file(File::create(&output).unwrap()));
    let mut query =
        FileQuery::new(Selection::default(), Action::Print(Style::Records { terminator: b'\n' }), &report)
            .unwrap();
    query.prints_all = true;
    dirflame::parquet::answer(&[input.into()], &query, 1, &report, Outlet::new(&mut out, None, &query))
        .ok()?;
    out.flush().unwrap();
    report.incomplete_reason().is_none().then(|| fs::read(output).unwrap())
}

#[test]
fn no_cut_and_no_flipped_bit_gives_a_wrong_answer() {
    let (folder, rng) = (tempfile::tempdir().unwrap(), &mut Rng::new(3));
    let tree = random_tree(rng, 3);
    write_parquet(rng, folder.path(), "whole", &tree);
    let whole = fs::read(folder.path().join("whole")).unwrap();
    let right = whole_answer(folder.path(), &whole).unwrap();
    for at in 0..whole.len() {
        assert_eq!(whole_answer(folder.path(), &whole[..at]), None, "cut at {at}");
        // The footer's length is the one thing that no checksum covers.
        for bit in (0..8).filter(|bit| at % 8 == *bit || at + 8 >= whole.len()) {
            let mut flipped = whole.clone();
            flipped[at] ^= 1 << bit;
            assert!(whole_answer(folder.path(), &flipped).is_none_or(|it| it == right), "bit {bit} at {at}");
        }
    }
}

#[test]
fn a_damaged_row_group_costs_only_its_own_rows() {
    let script = format!(
        "{WRITE_SAMPLE}; gpfs-list2files --format parquet --group-rows 100 p > small; head -c -1 small > cut
         printf X | dd of=small bs=1 seek=40 conv=notrunc status=none
         gpfs-list2files --all small > found; echo $?; gpfs-list2files --all p | tail -n 900 | cmp - found
         gpfs-list2files cut; echo $?"
    );
    sh(&script, "")
        .prints("1\n2\n")
        .says("small: cannot read all of rows 1 to 100")
        .says("cut: it lacks the end");
}

#[test]
fn an_incomplete_list_stays_incomplete() {
    let script = "cd $TMP; gpfs-list2files --format parquet 2> /dev/null > a; echo $?
        gpfs-list2files --format parquet a 2> /dev/null > b; echo $?; gpfs-list2files --columns path b";
    sh(script, "1 1 0  1 -rw-r--r-- 1 -- /a\n# incomplete: disk full\n")
        .exits(1)
        .prints("1\n1\n/a\n")
        .says("b: the input is marked incomplete: disk full");
}
