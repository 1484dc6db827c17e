//! The input is a Parquet file. Start from other programs' files, which have no checksums, so that a mutation reaches
//! the pages. No question may panic or take much memory.
#![no_main]

use dirflame::files::{Action, FileQuery, Selection, Style};
use dirflame::gpfs::Outlet;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for larger in [None, Some(1024)] {
        dirflame_fuzz::filter(file, |files, report, out| {
            let mut selection = Selection::default();
            selection.larger = larger;
            let query =
                FileQuery::new(selection, Action::Print(Style::Records { terminator: b'\n' }), report)?;
            dirflame::parquet::answer(&files, &query, 1, report, Outlet::new(out, None, &query))
        });
    }
});
