//! The first line is a template for `--record`, and the others are records.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(end) = input.iter().position(|&byte| byte == b'\n') else { return };
    dirflame_fuzz::check_list(&input[end + 1..], &[b"--now=@0", b"--tag=all", b"--record", &input[..end]]);
});
