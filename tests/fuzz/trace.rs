//! The first byte picks the options. The rest is trace text, and all three tools read it.
#![no_main]

use dirflame::flame::folded;
use dirflame::io::Input;
use dirflame::trace::{block, dlm, perf};
use dirflame_fuzz::filter;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choice, text @ ..] = input else { return };
    let is_set = |bit: u8| choice >> bit & 1 == 1;

    let stacks = filter(text, |files, report, out| {
        let (tid, source_lines, demangle, addresses) = (is_set(0), is_set(1), is_set(2), is_set(3));
        let options = perf::Options { tid, source_lines, demangle, addresses, ..Default::default() };
        perf::fold(Input::open(files, report)?, &options, report, out)
    });
    for line in str::from_utf8(&stacks.unwrap_or_default()).unwrap().split_terminator('\n') {
        assert!(folded::parse_line(line.as_bytes()).unwrap().is_some(), "{line}");
    }

    filter(text, |files, report, out| {
        let options = block::Options {
            from_insert: is_set(4),
            by_device: is_set(5),
            tsv: is_set(6),
            ..Default::default()
        };
        block::tally(Input::open(files, report)?, &options, report, out)
    });

    let events = filter(text, |files, report, out| {
        let timeline = dlm::load(&dlm::TraceFile::from_arguments(files), &[], report)?;
        if is_set(7) {
            dlm::perfetto::write(out, &timeline, report)
        } else {
            dlm::svg::write(out, &timeline, None)
        }
    });
    if let Some(events) = events.filter(|_| is_set(7)) {
        serde_json::from_slice::<serde_json::Value>(&events).unwrap();
    }
});
