//! A packed scan gives the stdout, messages and status that its text gives.

use std::fs;

use super::random_scans;
use crate::common::{Ran, Rng, sh_with};

/// Both files are called `scan`, each in a folder of its own, since messages name the file.
fn ask(folder: &std::path::Path, kind: &str, question: &str) -> Ran {
    sh_with(folder, &format!("cd $TMP/{kind}; {question} scan"), "")
}

fn check_seeds(seeds: std::ops::Range<u64>) {
    let mut answered = 0;
    for seed in seeds.clone() {
        let (rng, folder) = (&mut Rng::new(seed), tempfile::tempdir().unwrap());
        let lines = *rng.pick(&[30, 400, 1500]);
        let (scan, folder) = (random_scans::any(rng, lines), folder.path());
        let frame_size = rng.pick(&[1, 300, 1000, 6000]);
        let pack = format!(
            "cd $TMP; mkdir text packed; tee text/scan | dirpack -q --frame-size {frame_size} > packed/scan
             sed -e '/^#/!{{n;d}}' -e s/2026-12-20T/2026-12-13T/ text/scan | dirsum > earlier
             touch -r text/scan packed/scan; zstd -dc packed/scan"
        );
        assert_eq!(sh_with(folder, &pack, &scan.text).stdout, fs::read(folder.join("text/scan")).unwrap());
        for _ in 0..25 {
            let question = random_scans::question(rng, &scan);
            let [text, packed] = ["text", "packed"].map(|kind| ask(folder, kind, &question));
            let context = format!("seed {seed}, frames of {frame_size}: {question}");
            assert_eq!(packed.stderr, text.stderr, "{context}");
            assert_eq!(packed.stdout, text.stdout, "{context}");
            assert_eq!(packed.code, text.code, "{context}");
            answered += u64::from(text.code == Some(0));
        }
    }
    assert!(answered > 12 * (seeds.end - seeds.start), "only {answered} questions got an answer");
}

/// `PACK_SEEDS=1000` searches for longer.
#[test]
fn random_questions_get_the_answers_of_the_text() {
    check_seeds(0..std::env::var("PACK_SEEDS").map_or(24, |count| count.parse().unwrap()));
}
