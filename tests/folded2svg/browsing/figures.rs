//! The figures in labels, tooltips and the header.

use super::*;

#[test]
fn tooltips_give_the_path_the_total_and_the_own_share() {
    let Some(mut browser) = open("--countname kb --detail 0", DISK) else { return };
    let expected = [
        "/gpfs/proj/small/",
        "Total|1.0 TiB|1,073,740,800 kb|25.00%",
        "Own, or pruned|1023.9 GiB|1,073,676,288 kb|25.00%",
        "Too small to show|63.0 MiB|64,512 kb|<0.01%",
    ];
    assert_eq!(tooltip_of(&mut browser, "small/"), json!(expected));
    assert_eq!(
        search(&mut browser, "logs"),
        "Matched: at least 2.0 TiB (50.00%); 63.0 MiB is in parts too small to search"
    );
    browser.move_to((600.0, 5.0));
    assert_eq!(browser.eval("document.querySelector('#tooltip').hidden"), true);

    browser
        .show(crate::common::sh("folded2svg --nametype Job:", "a 18446744073709551615.25 1.5\n").ok().stdout);
    let expected = [
        "Job: a",
        "Old|18,446,744,073,709,551,615.25 samples",
        "New|1.5 samples|100.00%",
        "Change|-18,446,744,073,709,551,613.75 samples|-100.00%",
        "Own|1.5 samples|100.00%",
    ];
    assert_eq!(tooltip_of(&mut browser, "a"), json!(expected));
    browser.assert_no_errors();
}

#[test]
fn the_script_draws_what_the_plain_picture_shows() {
    // 1280 KiB is 1.25 MiB, where two ways of rounding part.
    let input = "/;a/ 1000 1280\n/;b/;c/ 2560 1792.5\n/;d/ 1023.96 1023.96\n";
    let Some(mut browser) = Browser::start() else { return };
    let describe = format!(
        "{LABELS}.map(label => {{
            const corner = new DOMPoint(label.x.baseVal[0].value, label.y.baseVal[0].value);
            const {{x, y}} = corner.matrixTransform(label.getScreenCTM());
            const belowTop = y - Math.min(...[...document.querySelectorAll('#plot :is(rect, path[fill])')]
                .map(box => box.getBoundingClientRect().top));
            const fill = getComputedStyle(document.elementFromPoint(x, y)).fill;
            return [label.textContent, x.toFixed(1), belowTop.toFixed(1), fill].join();
        }}).sort()"
    );
    for options in ["--countname kb", "--countname bytes --inverted --sort size --height 25 --fontsize 10"] {
        let svg = crate::common::sh(&format!("folded2svg --width 1200 {options}"), input).ok().stdout;
        let [plain, scripted] = [false, true].map(|has_scripts| {
            browser.allow_scripts(has_scripts);
            browser.show(&svg);
            assert_eq!(browser.eval("document.querySelector('#search') !== null"), has_scripts);
            browser.eval(&describe)
        });
        assert_eq!(plain.as_array().unwrap().len(), 6);
        assert_eq!(plain, scripted);
    }
    browser.assert_no_errors();
}

#[test]
fn what_was_merged_upstream_is_neither_own_nor_searched() {
    let lines = ["/;big/ 3072\n", "/;home/ 1024\n", "# merged 1000 into /home/ 0\n"];
    let Some(mut browser) = Browser::start() else { return };
    for input in [lines.concat(), [lines[2], lines[1], lines[0]].concat()] {
        browser.show(crate::common::sh("folded2svg --countname kb", input).ok().stdout);
        let expected =
            ["Own, or pruned|24.0 KiB|24 kb|0.59%", "Too small to show|1000.0 KiB|1,000 kb|24.41%"];
        assert_eq!(tooltip_of(&mut browser, "home/").as_array().unwrap()[2..], expected);
        assert_eq!(search(&mut browser, "u1042"), "No match; 1000.0 KiB is in parts too small to search");
        assert_eq!(search(&mut browser, "home"), "Matched: 1.0 MiB (25.00%)");
    }
    assert!(browser.text("#summary").ends_with("4,096 kb; 1000.0 KiB of it is in parts too small to show"));
    click_on(&mut browser, "home/");
    let summary = "Total: 1.0 MiB, 1,024 kb (25.00% of all); 1000.0 KiB of it is in parts too small to show";
    assert_eq!(browser.text("#summary"), summary);

    // The comment outlives its line, and is scaled like any count.
    let input = "/;a/ 5\n# merged 9 into /a/ 0\n# merged 9 into /b/ 0\n";
    browser.show(crate::common::sh("folded2svg --countname kb --factor 2", input).ok().stdout);
    assert_eq!(search(&mut browser, "x"), "No match; 10.0 KiB is in parts too small to search");

    browser.show(crate::common::sh("folded2svg --countname kb", "/;a/ 5\n# merged earlier 0\n").ok().stdout);
    assert_eq!(tooltip_of(&mut browser, "a/")[2], "Own, or pruned|5.0 KiB|5 kb|100.00%");
    assert_eq!(search(&mut browser, "x"), "No match; what was pruned from the scan cannot be searched");
    browser.assert_no_errors();
}

#[test]
fn a_differential_graph_names_what_is_gone() {
    let input = "\
/;home/ 1024 2048
/;home/;emptied/ 3076 4
/;proj/ 2048 1024
/;proj/;run1/;a/ 4096 0
/;proj/;run1/;b/ 1024 0
/;proj/;run2/ 1 1020
/;tmp/ 2 0
/;var/ 1 0
";
    let Some(mut browser) = open("--countname kb", input) else { return };
    let browser = &mut browser;
    assert_eq!(browser.text("#summary"), "Total: 4.0 MiB, 4,096 kb; was 11.0 MiB; -7.0 MiB");
    let losses =
        "/proj/run1/ (-5.0 MiB), /home/emptied/ (-3.0 MiB, 4.0 KiB left), /tmp/ (-2.0 KiB), and 1 more";
    assert_eq!(browser.text("#losses"), format!("Gone or nearly gone: {losses}"));
    assert_eq!(
        tooltip_of(browser, "proj/").as_array().unwrap()[5..],
        ["Gone or nearly gone", "run1/|-5.0 MiB"]
    );
    assert_eq!(search(browser, "run"), "Matched: 1020.0 KiB (24.90%); was 5.0 MiB; -4.0 MiB");
    assert_eq!(search(browser, "run1"), "Matched: 0 B (0.00%); was 5.0 MiB; -5.0 MiB");
    browser.press("Enter");
    assert_eq!(selected(browser), "/proj/");
    click_on(browser, "proj/");
    assert_eq!(browser.text("#losses"), "Gone or nearly gone: run1/ (-5.0 MiB)");
    browser.assert_no_errors();
}

#[test]
fn a_java_label_keeps_its_method() {
    let input =
        "io/netty/channel/Pipeline:::fireRead 100\nio/netty/Other:::writeAndFlushEverything 60\nrest 1020\n";
    let Some(mut browser) = open("--colors java --width 1200", input) else { return };
    let labels = labels(&mut browser);
    assert!(labels[2].starts_with("write") && labels[2].ends_with('…'), "{labels:?}");
    assert!(labels[3].starts_with('…') && labels[3].ends_with(":::fireRead"), "{labels:?}");
    assert_eq!(browser.texts("#legend span"), ["Java", "other native code"]);
}

#[test]
fn the_legend_has_only_the_colours_of_the_picture() {
    let Some(mut browser) = Browser::start() else { return };
    let kinds = "a_[j];b_[i];c::d;e_[k];f 1\n";
    for (options, input, expected) in [
        ("--colors java", kinds, &["Java", "inlined", "C++", "kernel", "other"][..]),
        ("--colors chain", "a;b 1\n", &["blocked"]),
        ("", "a 1 2\nb 2 2\ngone 1 0\nc 1 9\n", &["grew"]),
        ("", "a 2 1\n", &["shrank"]),
        ("", "a 2 1\nb 1 2\n", &["grew", "shrank"]),
    ] {
        browser.show(crate::common::sh(&format!("folded2svg {options}"), input).ok().stdout);
        let legend = browser.texts("#legend span");
        assert_eq!(Vec::from_iter(legend.iter().filter_map(|text| text.split(' ').next())), expected);
    }
}

#[test]
fn a_plain_scan_may_have_been_pruned_so_nothing_is_called_a_directorys_own() {
    let script = "dirsum -d 1 | dir2folded | folded2svg --countname kb";
    let Some(mut browser) = Browser::start() else { return };
    browser.show(crate::common::sh(script, "1\t1\t0\t/a/\n7\t1\t0\t/a/sub/\n").ok().stdout);
    assert_eq!(tooltip_of(&mut browser, "a/")[2], "Own, or pruned|8.0 KiB|8 kb|100.00%");
}
