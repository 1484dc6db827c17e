//! The input is a list, or a log with records in it.
#![no_main]

libfuzzer_sys::fuzz_target!(|list: &[u8]| {
    let ending: &[u8] = if list.ends_with(b"\0") { b"-0" } else { b"-q" };
    dirflame_fuzz::check_list(list, &[ending]);
    dirflame_fuzz::check_list(
        list,
        &[ending, b"--now=@0", b"--by=uid,age,size", b"--tag=ext,file,fileset,used"],
    );
});
