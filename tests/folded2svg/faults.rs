//! Damaged input, wrong usage and limits.

use super::*;

#[test]
fn the_mark_is_shown() {
    let ran =
        draw("", "# incomplete: a <node> failed\na 1\n").exits(1).says("the input is marked incomplete");
    assert_eq!(text_of(&ran, "incomplete").unwrap(), "Incomplete: a <node> failed");
    assert_eq!(text_of(&draw("", "a 1\n").ok(), "incomplete"), None);
    let only_mark = draw("", "# incomplete: dirsum failed\n").exits(2).prints("");
    only_mark.says("the input has no stacks, and is incomplete: dirsum failed");
}

#[test]
fn damaged_lines_are_named_and_skipped() {
    let ran = draw("", "a 1\nb\nc -1\nd 1,5\ne 1e3\nf 18446744073709551616\ng .\nh 2\n")
        .exits(1)
        .says("stdin:2: the line does not end in a space and a count: \"b\"; line skipped")
        .says("stdin:3: the count is negative")
        .says("stdin:4: the count must be plain digits")
        .says("stdin:5: the count must be plain digits")
        .says("stdin:6: the count does not fit in 64 bits")
        .says("stdin:7: the line does not end");
    assert_eq!(totals(&ran), "=3 a=1 h=2");
    assert_eq!(text_of(&ran, "incomplete").unwrap(), "Incomplete: damaged lines were skipped");
}

#[test]
fn unusable_input_and_wrong_usage_name_the_cause() {
    let cases = [
        ("", "", "nothing to draw: the input has no stacks"),
        ("", "a 0\nb 0.0\n", "nothing to draw: every count is 0"),
        ("", "a 5 0\n", "every new count is 0"),
        ("--factor 1e-12", "a 1\n", "--factor makes every count 0"),
        ("", "16\t1\t120\t/gpfs/Run 2/\n", "this is not folded stacks: it looks like dirs"),
        ("--cp", "a 1\n", "flamegraph.pl's --cp is not supported"),
        ("--nameattr=f", "a 1\n", "flamegraph.pl's --nameattr is not supported"),
        ("--bogus", "a 1\n", "unknown option \"--bogus\""),
        ("--colors pink", "a 1\n", "--colors takes one of hot, mem,"),
        ("--bgcolors '#+12345'", "a 1\n", "--bgcolors takes"),
        ("--width 20", "a 1\n", "--width takes a number of pixels from 100"),
        ("--fontsize nan", "a 1\n", "--fontsize takes"),
        ("--minwidth=-1%", "a 1\n", "--minwidth takes"),
        ("--factor 0", "a 1\n", "--factor takes a number above 0"),
        ("--flamechart --sort size", "a 1\n", "drop --sort"),
    ];
    for (options, input, message) in cases {
        draw(options, input).exits(2).prints("").says(message);
    }
}

#[test]
fn input_cut_inside_any_line_is_never_taken_for_whole() {
    for input in ["a;b 123\n# note\nRun 2;c 45\n# incomplete: x\n", "a;b 12 34\na;c 56 78\n"] {
        for end in (1..input.len()).filter(|&end| !input[..end].ends_with('\n')) {
            let ran = draw("", &input[..end]);
            match ran.code {
                Some(1) => assert!(text_of(&ran, "incomplete").is_some(), "{ran:#?}"),
                _ => assert!(!input[..end].contains('\n') && ran.exits(2).stdout.is_empty()),
            }
        }
    }
    assert_eq!(
        totals(&draw("", "a 1\nb 2").exits(1).says("stdin:2: the last line has no newline")),
        "=3 a=1 b=2"
    );
    // The torn line does not turn the old counts into names.
    assert_eq!(totals(&draw("", "a 1 2\nb 3").exits(1)), "=2 a=2");
}

#[test]
fn random_bytes_give_a_well_formed_picture_or_a_message() {
    let pieces: [&[u8]; 16] = [
        b"a", b"b/", b";", b";", b" ", b" 1", b" 0", b".5", b" 2\n", b" 3\n", b"\n", b"#", b"\r", b"<",
        b"\xff", b"_[k]",
    ];
    let options = ["", "--reverse", "--flamechart --factor 0.3", "--diff", "--minwidth 30% --detail 2"];
    let mut pictures = 0;
    for seed in 0..150 {
        let mut rng = Rng::new(seed);
        let input: Vec<u8> = match seed % 10 {
            0 => (0..50_000).map(|_| rng.below(256) as u8).collect(),
            _ => (0..rng.below(60)).flat_map(|_| rng.pick(&pieces).iter().copied()).collect(),
        };
        let ran = draw(options[rng.below(options.len())], input);
        assert!(!ran.stderr.contains("internal error"), "seed {seed}: {ran:#?}");
        if ran.code == Some(2) {
            ran.prints("").says("folded2svg: ");
        } else {
            assert_eq!(frames(&ran)[0].width, 1179.0, "seed {seed}");
            pictures += 1;
        }
    }
    assert!(pictures > 75);
}

#[test]
fn limits_of_depth_and_length() {
    let line = |frames: usize| format!("{} 1\n", vec!["f"; frames].join(";"));
    let ran = draw("", [4097, 4098, 100_000].map(line).concat()).exits(1);
    let ran = ran.says("stdin:2: the stack is more than 4,096 levels deep").says("stdin:3: the stack");
    let drawn = frames(&ran);
    assert_eq!((drawn.len(), &*drawn[0].samples()), (4098, "1"));

    let long =
        "{ echo 'a 1'; head -c 300M /dev/zero | tr '\\0' x; echo ' 1'; } | (ulimit -v 100000; folded2svg)";
    assert_eq!(totals(&sh(long, "").exits(1).says("stdin:2: the line is longer than 1 MiB")), "=1 a=1");
}

#[test]
fn very_many_children_keep_their_total_or_run_out_of_memory_clearly() {
    let ran = sh("seq -f 'a;%.0f 1' 300000 | folded2svg --detail 1000", "").ok();
    assert_eq!(totals(&ran), "=300000 a=300000");
    assert_eq!(data(&ran, "frames")["frameCount"], 1002);
    let ran = sh("seq -f 'a;%.0f 1' 10000000 | (ulimit -v 30000; folded2svg)", "");
    ran.exits(2).prints("").says("folded2svg: out of memory; make the input smaller");
}

#[test]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    draw(">/dev/full", "a 1\n").exits(2).says("cannot write the output: No space left on device");
    sh("seq -f '%.0f 1' 20000 | folded2svg --minwidth 0 | head -c 5", "").ok().prints("<?xml");
}
