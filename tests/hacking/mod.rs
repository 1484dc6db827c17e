//! dirflame-hacking(7) is true of the source: its example compiles, and its files exist.

#[expect(dead_code, reason = "it is a program of its own")]
mod dirlevels;

use std::path::Path;

use crate::common::ROOT;

const PAGE: &str = include_str!("../../man/dirflame-hacking.7");

#[test]
fn the_example_is_the_one_that_is_compiled() {
    assert!(PAGE.replace("\\-", "-").replace("\\e", "\\").contains(include_str!("dirlevels.rs")));
}

#[test]
fn the_files_that_it_names_exist() {
    let words = Vec::from_iter(PAGE.split_whitespace());
    let paths = Vec::from_iter(words.windows(2).filter(|pair| pair[0].ends_with("Pa")).map(|pair| pair[1]));
    let exists = |path: &str| ["", "src"].iter().any(|top| Path::new(ROOT).join(top).join(path).exists());
    assert!(paths.len() > 30);
    assert_eq!(Vec::from_iter(paths.into_iter().filter(|path| !exists(path))), [""; 0]);
}
