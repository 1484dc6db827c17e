//! The first line is the template, and the others are SHOW texts.
#![no_main]

use dirflame::gpfs::{Options, Template};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut lines = input.split(|&byte| byte == b'\n');
    let text = lines.next().unwrap_or_default();
    let Ok(template) = Template::parse(text) else { return };
    let mut options = Options { template: Some(template), now: Some(0), ..Options::default() };
    for (field, key) in
        [("{atime}", "age"), ("{uid}", "uid"), ("{gid}", "gid"), ("{pool}", "pool"), ("{fileset}", "fileset")]
    {
        if String::from_utf8_lossy(text).contains(field) {
            options.grouping.add(key.as_bytes()).unwrap();
        }
    }
    let list: Vec<u8> = lines.flat_map(|show| [b"1 1 0  ", show, b" -- /d/f\n"].concat()).collect();
    dirflame_fuzz::check_list(&list, options, b'\n');
});
