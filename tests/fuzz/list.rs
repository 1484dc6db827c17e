#![no_main]

use dirflame::gpfs::Options;

libfuzzer_sys::fuzz_target!(|list: &[u8]| {
    let terminator = if list.ends_with(b"\0") { 0 } else { b'\n' };
    dirflame_fuzz::check_list(list, Options::default(), terminator);
    let mut options = Options::default();
    options.grouping.add(b"uid,fileset,age,size").unwrap();
    options.now = Some(0);
    dirflame_fuzz::check_list(list, options, terminator);
});
