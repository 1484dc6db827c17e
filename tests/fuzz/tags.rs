//! Each line of the input is a fifth column. However the valid lines are regrouped, all of them count.
#![no_main]

use dirflame::dirs::tags;
use dirflame_fuzz::{check_dirs, dirsum};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let columns: Vec<&[u8]> =
        input.split(|&byte| byte == b'\n').filter(|column| tags::respell(column).is_ok()).collect();
    let dirs: Vec<u8> =
        columns.iter().flat_map(|column| [b"1\t1\t1\t/a/b/\t", *column, b"\n"].concat()).collect();
    let summed = dirsum(&dirs, &[], u64::MAX).expect("every line is valid");
    assert_eq!(check_dirs(&summed), columns.len() as i128);
    for options in [&[&b"--by=a,file"[..], b"--tag=all"][..], &[b"--tag=a,b"], &[b"--tag=none"]] {
        let regrouped = dirsum(&dirs, options, 0);
        assert_eq!(regrouped, dirsum(&summed, options, u64::MAX));
        assert!(regrouped.is_none_or(|regrouped| check_dirs(&regrouped) == columns.len() as i128));
    }
});
