#![no_main]

use dirflame::dirs::{Builder, Reader, Column, rank};

fn dirsum(dirs: &[u8], memory: u64) -> Option<Vec<u8>> {
    dirflame_fuzz::filter(dirs, |files, report, out| {
        // Narrow columns: where a sum is held at its limit, the order of additions shows.
        let columns = |sums: &[i64; 3]| sums.map(|sum| if memory == u64::MAX { sum } else { sum % 1000 });
        let tree =
            Reader::new(report).read_tree(files, Builder::with_limit(memory, None, report)?, columns)?;
        assert!(rank::largest_places(&tree, Column::Kb, 3)?.places.len() <= 3);
        tree.write(out)
    })
}

libfuzzer_sys::fuzz_target!(|dirs: &[u8]| {
    let Some(summed) = dirsum(dirs, u64::MAX) else { return };
    dirflame_fuzz::check_dirs(&summed);
    assert_eq!(dirsum(&summed, u64::MAX), Some(summed));
    assert_eq!(dirsum(dirs, 0), dirsum(dirs, 1 << 30));
});
