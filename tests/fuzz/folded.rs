//! The first byte picks the options.
#![no_main]

use dirflame::flame::reader::{self, Options};
use dirflame::flame::scene::{self, FrameOrder};
use dirflame::flame::tree::ROOT;
use dirflame::io::Input;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choice, folded @ ..] = input else { return };
    let is_differential = [None, Some(true), Some(false)][usize::from(choice >> 2) % 3];
    let options = Options { is_differential, is_reversed: choice & 1 == 1, is_chart: choice & 2 == 2 };
    dirflame_fuzz::filter(folded, |files, report, _| {
        let tree = reader::read(Input::open(files, report)?, options, report)?;
        let order = if options.is_chart { FrameOrder::Time } else { FrameOrder::Size };
        for frame in scene::compose(&tree, tree.count(ROOT) / 4, 3, order) {
            assert!(frame.start + tree.count(frame.node) <= tree.count(ROOT));
            assert!(frame.left_out <= tree.count(frame.node));
        }
        Ok(())
    });
});
