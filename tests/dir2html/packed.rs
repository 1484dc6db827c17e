//! dir2html on a packed scan: the same page as from the text, without reading what it does not show.

use super::report::{random_lines, tagged_scan};
use crate::common::{sh, sh_with};

#[test]
fn a_packed_scan_gives_the_page_that_its_text_gives() {
    let script = "cd $TMP; dirsum > scan; dirpack --frame-size 300 scan > packed
        for options in '' '--detail '{0,2,3,5,8,13,40} '--detail 5 --outline 50' '--detail 4 --under /fs'; do
            dir2html -q $options scan > text.html; dir2html -q $options packed | cmp - text.html
        done
        dir2html -q --split user -o text scan; dir2html -q --split user -o parts packed; diff -r text parts";
    for seed in 0..4 {
        sh(script, tagged_scan(&random_lines(seed, 400))).ok().prints("");
    }
}

#[test]
fn a_subtree_that_is_too_small_to_be_shown_is_not_read() {
    let lines = (0..3000).map(|number| {
        let (project, used) = (number / 1000, 2020 + number % 7);
        format!("{0}→{0}→{0}→/fs/p{project}/d{number:04}/→type=f used={used}-06 user=u7\n", 9 - project)
    });
    let folder = tempfile::tempdir().unwrap();
    let run = |script: &str, input: &str| sh_with(folder.path(), &format!("cd $TMP; {script}"), input);
    run("tee scan | dirpack --frame-size 4000 > packed", &tagged_scan(&String::from_iter(lines))).ok();
    let mut packed = std::fs::read(folder.path().join("packed")).unwrap();
    let frames = Vec::from_iter(memchr::memmem::find_iter(&packed, b"\x28\xb5\x2f\xfd"));
    // Damage to a frame shows whether it was read.
    let is_in_p2 = |&&start: &&usize| {
        let mut text = Vec::new();
        let decoder = zstd::Decoder::new(&packed[start..]).unwrap();
        std::io::copy(&mut decoder.single_frame(), &mut text).is_ok()
            && text.windows(5).any(|name| name == b"d2500")
    };
    let damaged = frames.iter().rfind(is_in_p2).unwrap() + 30;
    packed[damaged] ^= 1;
    std::fs::write(folder.path().join("packed"), packed).unwrap();
    run("dir2html --detail 3 packed | cmp - <(dir2html --detail 3 scan)", "").ok();
    run("dir2html packed", "").exits(1).says("damaged");
}
