//! The input is the blocks of a packed scan, with the bytes FF FE after each: first the text, and then the index.
//! They get right checksums, since no mutation would. No question may panic or take much memory.
#![no_main]

use dirflame::dirs::Column;
use dirflame::pack::container;
use dirflame::pack::container::{BlockKind, BlockWriter};
use dirflame::rank::{Query, Rows, rank, reclaim};
use dirflame::scan::Reader;
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::sum::Builder;
use dirflame_fuzz::{dirsum, filter};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let packed = filter(b"", |_, _, out| {
        container::write_begin(out)?;
        let mut writer = BlockWriter::new(1, out);
        for (at, block) in bstr::ByteSlice::split_str(input, b"\xff\xfe").enumerate() {
            writer.add(if at == 0 { BlockKind::Text } else { BlockKind::Index }, block.into())?;
        }
        writer.finish(true).map(drop)
    })
    .unwrap();
    dirsum(&packed, &[b"--where", b"user=a"], u64::MAX);
    dirsum(&packed, &[b"--under", b"/a/b", b"--by", b"ext"], u64::MAX);
    filter(&packed, |files, report, _| {
        let mut read = ReadOptions::keeping(KeptTags::Only(&["file", "type", "used", "user"]));
        read.threads = 1;
        let (scan, summary) = Reader::new(&read, report).open_scan(files, Builder::new(report))?;
        let at_depth = Rows::AtDepth { depth: 1, skips_unchanged: false };
        [
            Rows::Places,
            Rows::Own,
            Rows::Files,
            at_depth,
            Rows::Cold(reclaim::Rules::new(1 << 25, &summary, &read), None),
            Rows::Reclaim(reclaim::Rules::new(0, &summary, &read)),
        ]
        .into_iter()
        .try_for_each(|rows| rank(&scan, &Query { rows, value: Column::Kb, limit: 2 }).map(drop))
    });
});
