//! The input is dirs. Summing it again changes nothing, and neither does spilling.
#![no_main]

use dirflame_fuzz::{check_dirs, dirsum};

libfuzzer_sys::fuzz_target!(|dirs: &[u8]| {
    let Some(summed) = dirsum(dirs, &[], u64::MAX) else { return };
    check_dirs(&summed);
    assert_eq!(dirsum(dirs, &[], 0).as_ref(), Some(&summed));
    assert_eq!(dirsum(&summed, &[], u64::MAX), Some(summed));
});
