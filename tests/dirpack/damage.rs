//! A packed file that is cut or damaged gives the right answer or an incomplete one, and never a wrong one.

use std::ops::Range;

use super::random_scans;
use crate::common::{Rng, sh, sh_with};

const END_FRAME_SIZE: usize = 64;
const QUESTIONS: [&str; 8] = [
    "dirtop",
    "dirtop --by user -d 1",
    "dirtop --cold 1y --where user=ann",
    "dirsum -d 2 --older 1y",
    "dirsum",
    "dirtop --by ext",
    "dirtop --reclaim 1y -n 2",
    "dir2folded --min-share 5",
];

/// Where the frames of text are, by dirs(5).
pub fn text_frames(file: &[u8]) -> Vec<Range<usize>> {
    let number = |at: usize, size: usize| {
        file[at..at + size].iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte))
    };
    let [texts, indexes] = [20, 12].map(|from_end| number(file.len() - from_end, 8));
    let table = file.len() - END_FRAME_SIZE - 16 * (texts + indexes);
    (0..texts)
        .map(|at| table + 16 * at)
        .map(|entry| number(entry, 8)..number(entry, 8) + number(entry + 8, 4))
        .collect()
}

fn packed_scan(lines: usize) -> Vec<u8> {
    sh("dirpack --frame-size 1500", random_scans::whole(&mut Rng::new(3), lines).text).ok().stdout.into()
}

/// Asks each file one of the questions, and gives how many answers were whole. Those must be right.
fn count_whole_answers(good: &[u8], files: impl Iterator<Item = Vec<u8>>) -> usize {
    let folder = tempfile::tempdir().unwrap();
    let ask = |bytes: &[u8], question: &str| {
        std::fs::write(folder.path().join("p"), bytes).unwrap();
        sh_with(folder.path(), &format!("ulimit -v 600000; {question} -j 1 $TMP/p"), "")
    };
    let right = QUESTIONS.map(|question| ask(good, question).exits(0).stdout);
    let is_whole = |(number, bytes): &(usize, Vec<u8>)| {
        let ran = ask(bytes, QUESTIONS[number % QUESTIONS.len()]);
        assert!(
            matches!(ran.code, Some(0..=2))
                && !ran.stderr.contains("internal error")
                && !ran.stderr.contains("memory"),
            "file {number}: {ran:?}"
        );
        assert!(
            ran.code != Some(0) || ran.stdout == right[number % QUESTIONS.len()],
            "file {number}: {ran:?}"
        );
        ran.code == Some(0)
    };
    files.enumerate().filter(is_whole).count()
}

#[test]
fn no_cut_passes_as_whole() {
    let good = packed_scan(25);
    assert_eq!(count_whole_answers(&good, (1..good.len()).map(|length| good[..length].to_vec())), 0);
}

#[test]
fn a_flipped_bit_gives_the_right_answer_or_an_incomplete_one() {
    let (good, rng) = (packed_scan(120), &mut Rng::new(4));
    // Every byte of both ends gets its turn, since each of those is a field of its own.
    let middle = Vec::from_iter((0..700).map(|_| rng.below(good.len())));
    let places = Vec::from_iter((0..40).chain(good.len() - 160..good.len()).chain(middle));
    let flipped = places.iter().map(|&at| {
        let mut bytes = good.clone();
        bytes[at] ^= 1 << rng.below(8);
        bytes
    });
    let whole = count_whole_answers(&good, flipped);
    assert!(whole > places.len() / 10 && whole < places.len(), "{whole} answers were whole");
}

#[test]
fn an_index_of_a_later_version_is_passed_over() {
    let good = packed_scan(120);
    let (mut later, length) = (good.clone(), good.len());
    later[length - 36] = 3;
    let mut checksum = flate2::Crc::new();
    checksum.update(&later[length - END_FRAME_SIZE + 8..length - 4]);
    later[length - 4..].copy_from_slice(&checksum.sum().to_le_bytes());
    // To a reader of version 2 the table may then be anything.
    later[length - END_FRAME_SIZE - 16..length - END_FRAME_SIZE].fill(0xff);
    assert_eq!(count_whole_answers(&good, QUESTIONS.iter().map(|_| later.clone())), QUESTIONS.len());
}
