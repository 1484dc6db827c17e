//! folded2svg's plain SVG, its messages and its exit codes. The script is tested in folded2svg_browser.rs.

mod common;

use std::collections::BTreeMap;

use common::{Ran, Rng, need, sh};
use roxmltree::{Document, Node};

#[derive(Debug)]
struct Frame {
    /// Empty for the root.
    stack: String,
    depth: usize,
    /// What its tooltip has in brackets.
    facts: String,
    label: String,
    fill: String,
    x: f64,
    y: f64,
    width: f64,
}

fn draw(options: &str, input: impl AsRef<[u8]>) -> Ran {
    sh(&format!("folded2svg {options}"), input)
}

fn by_id<'a>(document: &'a Document, id: &str) -> Option<Node<'a, 'a>> {
    document.descendants().find(|node| node.attribute("id") == Some(id))
}

fn all_text(node: Node) -> String {
    node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

fn text_of(ran: &Ran, id: &str) -> Option<String> {
    by_id(&Document::parse(ran.text()).unwrap(), id).map(all_text)
}

fn number(node: Node, attribute: &str) -> f64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

/// The boxes as drawn. Each one's stack comes from its row, and it must lie within its parent.
fn frames(ran: &Ran) -> Vec<Frame> {
    let document = Document::parse(ran.text()).unwrap_or_else(|error| panic!("{error}: {ran:#?}"));
    let plot = by_id(&document, "plot").unwrap();
    let (mut frames, mut line_of_descent) = (Vec::<Frame>::new(), Vec::new());
    for rect in plot.children().filter(|node| node.has_tag_name("rect")) {
        let tooltip = all_text(rect);
        let (name, facts) = tooltip.strip_suffix(')').unwrap().rsplit_once(" (").unwrap();
        let [x, y, width] = ["x", "y", "width"].map(|attribute| number(rect, attribute));
        let depth = frames.first().map_or(0.0, |root| (root.y - y).abs() / number(plot, "data-row-height"));
        let depth = depth as usize;
        line_of_descent.truncate(depth);
        let stack = line_of_descent.last().map_or(String::new(), |&at: &usize| {
            let parent = &frames[at];
            assert!(parent.x <= x && x + width <= parent.x + parent.width + 1.02, "{name} in {parent:?}");
            if depth == 1 { name.into() } else { format!("{};{name}", parent.stack) }
        });
        let label = rect.next_sibling_element().filter(|next| next.has_tag_name("text"));
        let (label, fill) = (label.map(all_text).unwrap_or_default(), rect.attribute("fill").unwrap().into());
        line_of_descent.push(frames.len());
        frames.push(Frame { stack, depth, facts: facts.into(), label, fill, x, y, width });
    }
    frames
}

impl Frame {
    fn samples(&self) -> String {
        self.facts.split_once(" samples").unwrap().0.replace(',', "")
    }

    fn hue(&self) -> &'static str {
        let [red, green, blue] =
            [1, 3, 5].map(|at| f64::from(u8::from_str_radix(&self.fill[at..][..2], 16).unwrap()));
        if red.max(green).max(blue) - red.min(green).min(blue) < 12.0 {
            return "grey";
        }
        match (3f64.sqrt() * (green - blue)).atan2(2.0 * red - green - blue).to_degrees() {
            -15.0..15.0 => "red",
            15.0..42.0 => "orange",
            42.0..70.0 => "yellow",
            70.0..165.0 => "green",
            -170.0..-110.0 => "blue",
            -110.0..-15.0 => "purple",
            _ => "aqua",
        }
    }
}

/// `=3 a=3 a;b=1`: each frame's stack and total, from the left.
fn totals(ran: &Ran) -> String {
    Vec::from_iter(frames(ran).iter().map(|frame| format!("{}={}", frame.stack, frame.samples()))).join(" ")
}

fn hues(options: &str, input: &str) -> String {
    Vec::from_iter(frames(&draw(options, input).ok())[1..].iter().map(Frame::hue)).join(" ")
}

fn random_lines(rng: &mut Rng, names: &[&str], count: usize) -> Vec<(String, usize)> {
    let mut line = || {
        let stack: Vec<&str> = (0..1 + rng.below(5)).map(|_| *rng.pick(names)).collect();
        (stack.join(";"), 1 + rng.below(9))
    };
    (0..count).map(|_| line()).collect()
}

fn folded(lines: &[(String, usize)]) -> String {
    lines.iter().map(|(stack, count)| format!("{stack} {count}\n")).collect()
}

#[test]
fn boxes_are_placed_and_labelled() {
    let input = "/;b/ 1048576\n/;a/;deep/ 1536\n/;a/ 3144192\n";
    let ran = draw("--countname kbytes --width 420 --height 20", input).ok();
    let drawn = frames(&ran);
    let boxes: Vec<_> =
        drawn.iter().map(|it| (&*it.stack, it.x, drawn[0].y - it.y, it.width, &*it.label)).collect();
    let expected = [
        ("", 10.0, 0.0, 399.0, "all 4.0 GiB"),
        ("/", 10.0, 20.0, 399.0, "/ 4.0 GiB"),
        ("/;a/", 10.0, 40.0, 299.0, "a/ 3.0 GiB"),
        ("/;a/;deep/", 10.0, 60.0, 0.15, ""),
        ("/;b/", 310.0, 40.0, 99.0, "b/ 1.0 GiB"),
    ];
    assert_eq!(boxes, expected);
    assert_eq!(drawn[3].facts, "1.5 MiB, 1,536 kbytes, 0.04%");
    assert_eq!(text_of(&ran, "summary").unwrap(), "Total: 4.0 GiB, 4,194,304 kbytes");

    let inverted = frames(&draw("--inverted", "a 1\n").ok());
    assert_eq!(inverted[1].y - inverted[0].y, 16.0);
}

#[test]
fn a_label_loses_its_size_and_then_its_end() {
    let label = |count| frames(&draw("--total 1180", format!("checkpoints {count}\n")).ok()).remove(1).label;
    assert_eq!([200, 100, 50, 15].map(label), ["checkpoints 200", "checkpoints", "chec…", ""]);
}

#[test]
fn only_units_of_size_read_as_sizes() {
    let facts = |unit| frames(&draw(&format!("--countname {unit}"), "a 1536\n").ok()).remove(1).facts;
    assert_eq!(facts("KB"), "1.5 MiB, 1,536 KB, 100.00%");
    assert_eq!(facts("bytes"), "1.5 KiB, 1,536 bytes, 100.00%");
    assert_eq!(facts("files"), "1,536 files, 100.00%");
    draw("", "/;a/ 1\n").exits(0).says("note: for sizes such as 1.4 TiB, pass --countname kb");
    draw("-q", "/;a/ 1\n").ok();
}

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
    let carried = |detail| text_of(&draw(&format!("--minwidth 10% {detail}"), input).ok(), "names").unwrap();
    assert_eq!(carried("--detail 0"), "all\nten\nwide\n");
    assert_eq!(carried("--detail 2"), "all\nsix\nten\nthree\nwide\n");
    assert_eq!(carried(""), "all\none\nsix\nten\nthree\nwide\n");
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
fn differential_colours_count_the_subtree() {
    let input = "a 10 10\na;new 0 50\nb 10 10\nb;gone 50 0\nc;down 20 10\nc;up 10 20\n";
    assert_eq!(hues("", input), "red red blue grey blue red");
    assert_eq!(hues("--negate", input), "blue blue red grey red blue");
    let drawn = frames(&draw("--countname kb", input).ok());
    assert_eq!(drawn[1].facts, "60.0 KiB, 60 kb, 60.00%; was 10.0 KiB, 10 kb; +50.0 KiB");
    assert_eq!((&*drawn[1].label, &*drawn[4].label), ("a 60.0 KiB (+50.0 KiB)", "c 30.0 KiB (no change)"));
    // Less green is more red: all of `new` changed, most of `a`, and half of `up`.
    let green = |at: usize| &drawn[at].fill[3..5];
    assert!(green(2) < green(1) && green(1) < green(6));
}

#[test]
fn it_draws_what_dir2folded_writes() {
    let script = r"printf '4\t1\t0\t/Run 2/\n9\t1\t0\t/gone/\n' >$TMP/old
        dir2folded --before $TMP/old | folded2svg --countname kb";
    let drawn = frames(&sh(script, "6\t1\t0\t/Run 2/\n2\t1\t0\t/a;b/\n").ok());
    let labels: Vec<&str> = drawn[1..].iter().map(|frame| &*frame.label).collect();
    assert_eq!(labels, ["/ 8.0 KiB (-5.0 KiB)", "Run 2/ 6.0 KiB (+2.0 KiB)", r"a\x3bb/ 2.0 KiB (+2.0 KiB)"]);
}

#[test]
fn palettes() {
    let java = "a_[j];b_[i];c_[k];Lorg/x/Y;C::f;libc;- 1\n";
    assert_eq!(hues("--colors java", java), "green aqua orange green yellow red grey");
    assert_eq!(frames(&draw("", java).ok())[3].stack, "a;b;c");
    let js = "/a/b.js:1;x/y_[j];push_[j];Stub:Call;v8::f;read_[k];libc 1\n";
    assert_eq!(hues("--color=js", js), "green green aqua aqua yellow orange red");
    assert_eq!(
        hues("--colors perl", "Perl_run;a.pl;C::f;read_[k];libc 1\n"),
        "green green yellow orange red"
    );
    assert_eq!(hues("--colors chain", "a;--;b 1\na;c;d_[w] 1\n"), "blue grey aqua blue aqua");
    let plain = ["red", "green", "blue", "aqua", "yellow", "purple", "orange"].map(|name| (name, name));
    for (palette, hue) in plain.into_iter().chain([("mem", "green"), ("io", "blue"), ("wakeup", "aqua")]) {
        assert_eq!(hues(&format!("--colors {palette}"), "a;b;c;d;e 1\n"), [hue; 5].join(" "), "{palette}");
    }
    let hot = frames(&draw("--hash", "a;b;a 1\n").ok());
    assert!(hot[1].fill == hot[3].fill && hot[1].fill != hot[2].fill);
    assert!(hot[1..].iter().all(|frame| matches!(frame.hue(), "red" | "orange" | "yellow")));
}

#[test]
fn headings_fonts_and_background() {
    let options =
        "--title=T --subtitle S --notes '<N>' --fonttype 'DejaVu Sans' --fontsize 9.5 --bgcolors '#102030'";
    let ran = draw(options, "a 1\n").ok();
    assert_eq!(["title", "subtitle", "notes"].map(|id| text_of(&ran, id).unwrap()), ["T", "S", "<N>"]);
    let document = Document::parse(ran.text()).unwrap();
    let style =
        ["font-family", "font-size", "color"].map(|name| document.root_element().attribute(name).unwrap());
    assert_eq!(style, ["DejaVu Sans, sans-serif", "9.5", "#f4f4f4"]);
    assert!(
        by_id(&document, "paper")
            .unwrap()
            .children()
            .all(|stop| stop.attribute("stop-color") == Some("#102030"))
    );

    let title = |options| text_of(&draw(options, "a 1\n").ok(), "title").unwrap();
    assert_eq!(["", "--inverted", "--flamechart"].map(title), ["Flame Graph", "Icicle Graph", "Flame Chart"]);
}

#[test]
fn names_and_options_stay_text() {
    let input = b"]]>;</script>;\"'&amp;;\x00\x1b\r\t.;\xff\xc3;\xef\xbf\xbe\xe2\x80\xae\xc3\xa9 1\n";
    let flags = ["title", "subtitle", "notes", "nametype", "fonttype", "countname"];
    let ran = draw(&flags.map(|flag| format!(r#"--{flag} $'"><script>]]>&\x01\xff'"#)).join(" "), input).ok();
    let stack = r#"]]>;</script>;"'&amp;;\x00\x1b\x0d\x09.;\xff\xc3;\xef\xbf\xbe\xe2\x80\xaeé"#;
    assert_eq!(frames(&ran)[7].stack, stack);
    assert_eq!(text_of(&ran, "title").unwrap(), r#""><script>]]>&\x01\xff"#);
    let document = Document::parse(ran.text()).unwrap();
    assert_eq!(document.descendants().filter(|node| node.has_tag_name("script")).count(), 1);
    // The only addresses are the names of XML namespaces.
    assert!(ran.text().split("://").skip(1).all(|rest| rest.starts_with("www.w3.org/")));
}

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
    assert_eq!(text_of(&ran, "frames").unwrap().lines().count(), 1002);
    let ran = sh("seq -f 'a;%.0f 1' 10000000 | (ulimit -v 30000; folded2svg)", "");
    ran.exits(2).prints("").says("folded2svg: out of memory; make the input smaller");
}

#[test]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    draw(">/dev/full", "a 1\n").exits(2).says("cannot write the output: No space left on device");
    sh("seq -f '%.0f 1' 20000 | folded2svg --minwidth 0 | head -c 5", "").ok().prints("<?xml");
}
