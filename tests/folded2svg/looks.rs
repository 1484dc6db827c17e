//! Labels, colours and the header.

use super::*;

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
    // Three hold data, and one is the script.
    assert_eq!(document.descendants().filter(|node| node.has_tag_name("script")).count(), 4);
    // The only addresses are the names of XML namespaces.
    assert!(ran.text().split("://").skip(1).all(|rest| rest.starts_with("www.w3.org/")));
}

#[test]
fn a_java_label_loses_its_package_before_its_method() {
    let label = |name: &str, count| {
        frames(&draw("--colors java --total 1180", format!("{name} {count}\n")).ok()).remove(1).label
    };
    let labels = [150, 70, 50].map(|count| label("io/netty/channel/Pipeline:::fireRead", count));
    assert_eq!(labels, ["…/Pipeline:::fireRead", "fireRead", "fire…"]);
    assert_eq!(label("app.Store.put(java.lang.String)_[j]", 70), "put(jav…");
    assert_eq!(label("tcp_sendmsg_locked.isra.0_[k]", 70), "tcp_se…");
}

#[test]
fn a_palette_whose_hues_have_a_meaning_has_a_legend() {
    let legend = |palette| {
        text_of(&draw(&format!("--colors {palette}"), "a_[j];b_[i];c::d;e_[k];f 1\n").ok(), "legend")
    };
    assert_eq!(
        legend("java").unwrap().trim_end(),
        "■ Java   ■ inlined   ■ C++   ■ kernel   ■ other native code"
    );
    assert_eq!(
        ["js", "perl", "chain", "hot"].map(|palette| legend(palette).is_some()),
        [true, true, true, false]
    );
}

#[test]
fn the_header_gives_the_change_and_names_what_is_gone() {
    let input =
        "/;kept/ 900 800\n/;kept/;old/;a/ 1024 0\n/;kept/;old/;b/ 1024 0\n/;emptied/ 5124 4\n/;x/ 1 0\n";
    let ran = draw("--countname kb", input).ok();
    assert_eq!(text_of(&ran, "summary").unwrap(), "Total: 804.0 KiB, 804 kb; was 7.9 MiB; -7.1 MiB");
    let largest = "Gone or nearly gone: /emptied/ (-5.0 MiB, 4.0 KiB left)";
    assert_eq!(text_of(&ran, "losses").unwrap(), format!("{largest}, /kept/old/ (-2.0 MiB), /x/ (-1.0 KiB)"));
    let narrow = draw("--countname kb --width 520", input).ok();
    assert_eq!(text_of(&narrow, "losses").unwrap(), format!("{largest}, and more"));
    assert_eq!(text_of(&draw("", "a 100 1\nb 0 1\n").ok(), "losses"), None);
    let pruned = draw("-q", "# merged earlier 0 0\n/;a/ 1 1\n/;b/ 1 0\n").ok();
    assert_eq!(text_of(&pruned, "losses").unwrap(), "Gone, nearly gone or pruned: /b/ (-1)");
    // What is gone has no box, however narrow a box may be.
    assert_eq!(totals(&draw("--minwidth 0", "a 1 1\nb 1 0\n").ok()), "=1 a=1");
}
