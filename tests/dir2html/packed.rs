//! dir2html on a packed scan: the same page as from the text.

use super::report::{random_lines, tagged_scan};
use crate::common::sh;

#[test]
fn a_packed_scan_gives_the_page_that_its_text_gives() {
    let script = "cd $TMP; dirsum > scan; dirpack --frame-size 300 scan > packed
        for options in '' '--detail '{0,5,40} '--detail 5 --outline 50' '--detail 4 --under /fs'; do
            dir2html -q $options scan > text.html; dir2html -q $options packed | cmp - text.html
        done
        dir2html -q --split user -o text scan; dir2html -q --split user -o parts packed; diff -r text parts";
    for seed in 0..4 {
        sh(script, tagged_scan(&random_lines(seed, 400))).ok().prints("");
    }
}
