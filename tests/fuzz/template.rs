//! The first line is a template for `--show`, and the others are SHOW texts.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut lines = input.split(|&byte| byte == b'\n');
    let template = lines.next().unwrap_or_default();
    let list: Vec<u8> = lines.flat_map(|show| [b"1 1 0  ", show, b" -- /d/f\n"].concat()).collect();
    dirflame_fuzz::check_list(&list, &[b"--now=@0", b"--tag=all", b"--show", template]);
});
