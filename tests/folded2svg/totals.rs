//! The counts of frames, and the ways in which lines are read and merged.

use std::collections::BTreeMap;

use serde_json::json;

use super::*;
use crate::common::need;

#[test]
fn any_order_of_lines_gives_the_true_totals_and_the_same_bytes() {
    // Sorting whole lines would split `a` around `a-b` and `a b`.
    let names = ["a", "a-b", "a b", "ab", "abcdefgh", "abcdefghi"];
    for seed in 0..20 {
        let mut rng = Rng::new(seed);
        let mut lines = random_lines(&mut rng, &names, 10 + 20 * seed as usize);
        let mut sums = BTreeMap::<Vec<&str>, usize>::new();
        for (stack, count) in &lines {
            let stack: Vec<&str> = stack.split(';').collect();
            (0..=stack.len()).for_each(|depth| *sums.entry(stack[..depth].to_vec()).or_default() += count);
        }
        let expected = Vec::from_iter(sums.iter().map(|(stack, sum)| format!("{}={sum}", stack.join(";"))));
        assert_eq!(totals(&draw("", folded(&lines)).ok()), expected.join(" "), "seed {seed}");

        // Many frames tie at the limit of --detail.
        let pruned = |lines: &[_]| draw("--minwidth 5% --detail 30", folded(lines)).ok().stdout;
        let shuffled = pruned(&lines);
        lines.sort_by(|one, other| one.0.split(';').cmp(other.0.split(';')));
        assert_eq!(pruned(&lines), shuffled, "seed {seed}");
        let half = lines.len() / 2;
        rng.shuffle(&mut lines[half..]);
        assert_eq!(pruned(&lines), shuffled, "seed {seed}");
    }
}

#[test]
fn each_frame_has_the_value_that_flamegraph_pl_gives_it() {
    let Some(peer) = need("flamegraph.pl") else { return };
    let lines = random_lines(&mut Rng::new(1), &["proj/", "proj-old/", "Run 2/", "données/", "#x/"], 3000);
    let one_count = folded(&lines);
    let two_counts = one_count.replace("/ 1\n", "/ 0\n").replace('\n', " 3\n");
    let cases = [
        ("", &one_count),
        ("--reverse --inverted", &one_count),
        ("--minwidth=2 --width=900", &one_count),
        ("--total 99999 --factor 4 --minwidth 0", &one_count),
        ("--negate", &two_counts),
    ];
    for (options, input) in cases {
        let theirs = sh(&format!("perl {} {options}", peer.display()), input).ok();
        let parsing = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = Document::parse_with_options(theirs.text(), parsing).unwrap();
        let tooltips = document.descendants().filter(|node| node.has_tag_name("title"));
        let boxes: Vec<_> = tooltips
            .map(|node| (all_text(node), number(node.next_sibling_element().unwrap(), "y")))
            .collect();
        let root_y = boxes.iter().find(|(tooltip, _)| tooltip.starts_with("all (")).unwrap().1;
        let describe = |(tooltip, y): &(String, f64)| {
            let name_and_value = tooltip.split_once(" samples").unwrap().0.replace(',', "");
            format!("{} {name_and_value}", (root_y - y).abs() / 16.0)
        };
        let mut expected: Vec<String> = boxes.iter().map(describe).collect();

        let describe = |frame: &Frame| {
            let name = if frame.depth == 0 { "all" } else { frame.stack.rsplit(';').next().unwrap() };
            format!("{} {name} ({}", frame.depth, frame.samples())
        };
        let mut ours: Vec<String> =
            frames(&draw(&format!("-q {options}"), input).ok()).iter().map(describe).collect();
        expected.sort();
        ours.sort();
        assert!(ours.len() > 100);
        assert_eq!(ours, expected, "{options}");
    }
}

#[test]
fn lines_as_people_and_tools_write_them() {
    let input = "\u{feff}# note 9\r\n\r\n#\n#a;b 1\r\n#a;b\t2 \nc;;d   .5\nc; 1.\n 4\nnothing 0\n";
    assert_eq!(totals(&draw("", input).ok()), "=8.5 #a=3 #a;b=3 c=1.5 c;=0.5 c;;d=0.5");
    let files = "echo 'a 1' >$TMP/1; echo 'b 4' >$TMP/2; folded2svg $TMP/1 - $TMP/2";
    assert_eq!(totals(&sh(files, "a 2\n").ok()), "=7 a=3 b=4");
}

#[test]
fn sums_are_exact() {
    assert_eq!(totals(&draw("", "a 0.1\na 0.2\nb 0.29999999999999993\n").ok()), "=0.6 a=0.3 b=0.3");
    let largest = "a 18446744073709551615\n".repeat(2);
    assert_eq!(totals(&draw("", &largest).ok()), "=36893488147419103230 a=36893488147419103230");
    draw("--factor 1e19", &largest).exits(2).prints("").says("the total is too large");
}

#[test]
fn total_and_factor() {
    let drawn = frames(&draw("--total 4000 --factor 1e-3", "a 1000\n").ok());
    assert_eq!((&*drawn[0].facts, &*drawn[1].facts), ("4 samples, 100.00%", "1 samples, 25.00%"));
    assert_eq!(drawn[1].width, 294.0);
    let ran = draw("--total 2", "a 3\n").exits(0).says("--total 2 is ignored: the input adds up to more, 3");
    assert_eq!(totals(&ran), "=3 a=3");
    assert!(frames(&draw("--total 10", "a 1 3\n").ok())[0].facts.ends_with("; +2"));
}

#[test]
fn orders_and_directions() {
    let input = "m;z 2\nm;z 3\nm 4\nm;a 1\nm;z 1\n";
    assert_eq!(totals(&draw("--sort name", input).ok()), "=11 m=11 m;a=1 m;z=6");
    assert_eq!(totals(&draw("--sort size", input).ok()), "=11 m=11 m;z=6 m;a=1");
    assert_eq!(totals(&draw("--reverse", input).ok()), "=11 a=1 a;m=1 m=4 z=6 z;m=6");
    let chart = draw("--flamechart --width 130", input).ok();
    assert_eq!(totals(&chart), "=11 m=11 m;z=5 m;a=1 m;z=1");
    assert_eq!(Vec::from_iter(frames(&chart).iter().map(|frame| frame.x)), [10.0, 10.0, 10.0, 100.0, 110.0]);
}

#[test]
fn narrow_frames_are_carried_largest_first_and_not_drawn() {
    let input = "wide 890\nten 100\nten;x 0\nsix 6\nthree 3\none 1\n";
    for options in ["--minwidth 10%", "--minwidth 100 --width 1020"] {
        assert_eq!(totals(&draw(options, input).ok()), "=1000 ten=100 wide=890");
    }
    let carried = |detail| data(&draw(&format!("--minwidth 10% {detail}"), input).ok(), "names");
    assert_eq!(carried("--detail 0"), json!(["all", "ten", "wide"]));
    assert_eq!(carried("--detail 2"), json!(["all", "six", "ten", "three", "wide"]));
    assert_eq!(carried(""), json!(["all", "one", "six", "ten", "three", "wide"]));

    // In a differential graph, a frame that was large counts as large.
    let ran = draw("--minwidth 10% --detail 2", "wide 1 900\ngone;deep 5000 0\nsix 6 6\n").ok();
    assert_eq!(data(&ran, "names"), json!(["all", "gone", "deep", "wide"]));
}

#[test]
fn input_is_differential_only_if_every_line_is() {
    let two = "a;Run 2 16\na;Run 3 1\na;Run 2 4\nb;  7\t5\n";
    let ran = draw("", two).ok();
    assert_eq!(totals(&ran), "=26 a=21 a;Run=21 b=5");
    assert_eq!(frames(&ran)[3].facts, "5 samples, 19.23%; was 7 samples; -2");
    assert_eq!(totals(&draw("--no-diff", two).ok()), "=26 a=21 a;Run 2=20 a;Run 3=1 b=5 b;  7=5");

    let mixed = format!("{two}a 1\n");
    for options in ["", "--reverse", "--flamechart"] {
        let guessed = draw(options, &mixed).exits(0).says("stdin:5: this line has one count");
        assert_eq!(guessed.stdout, draw(&format!("--no-diff {options}"), &mixed).ok().stdout);
    }
    assert_eq!(totals(&draw("", "Run 2 16\na 1\n").ok()), "=17 Run 2=16 a=1");
    let forced = draw("--diff", &mixed).exits(1).says("stdin:5: --diff needs two counts a line");
    assert_eq!(totals(&forced), totals(&ran));
}

#[test]
fn it_draws_what_dir2folded_writes() {
    let script = r"printf '4\t1\t0\t/Run 2/\n9\t1\t0\t/gone/\n' >$TMP/old
        dir2folded --before $TMP/old | folded2svg --countname kb";
    let drawn = frames(&sh(script, "6\t1\t0\t/Run 2/\n2\t1\t0\t/a;b/\n").ok());
    let labels: Vec<&str> = drawn[1..].iter().map(|frame| &*frame.label).collect();
    assert_eq!(labels, ["/ 8.0 KiB (-5.0 KiB)", "Run 2/ 6.0 KiB (+2.0 KiB)", "a;b/ 2.0 KiB (+2.0 KiB)"]);
}
