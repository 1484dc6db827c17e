//! folded2svg's pictures in Chromium, used with a mouse and a keyboard.

mod browser;
mod common;

use browser::{Browser, CTRL, Point};
use serde_json::{Value, json};

/// `tiny/` and all in it are too narrow for the top level.
const DISK: &str = "\
/;gpfs/;home/ 1073741824
/;gpfs/;proj/ 1024
/;gpfs/;proj/;Logs/ 1024
/;gpfs/;proj/;Logs/;old.logs/ 2147482624
/;gpfs/;proj/;small/ 1073676288
/;gpfs/;proj/;small/;tiny/ 31744
/;gpfs/;proj/;small/;tiny/;a/;b/;logs/ 32768
";

fn open(options: &str, input: impl AsRef<[u8]>) -> Option<Browser> {
    let mut browser = Browser::start()?;
    browser.show(common::sh(&format!("folded2svg {options}"), input).ok().stdout);
    Some(browser)
}

const LABELS: &str = "[...document.querySelectorAll('#plot text')]";

fn labels(browser: &mut Browser) -> Vec<String> {
    serde_json::from_value(browser.eval(&format!("{LABELS}.map(label => label.textContent).sort()"))).unwrap()
}

fn has_label(browser: &mut Browser, text: &str) -> bool {
    labels(browser).iter().any(|label| label == text)
}

/// A point on the last box that is labelled with this name.
fn place_of(browser: &mut Browser, name: &str) -> Point {
    browser.middle_of(&format!("{LABELS}.findLast(label => label.firstChild.data === {})", json!(name)))
}

fn click_on(browser: &mut Browser, name: &str) {
    let point = place_of(browser, name);
    browser.click(point);
}

/// Its lines, with `|` between cells.
fn tooltip_of(browser: &mut Browser, name: &str) -> Value {
    let point = place_of(browser, name);
    browser.move_to(point);
    let area = browser.eval("document.querySelector('#tooltip').getBoundingClientRect().toJSON()");
    let bottom = browser.eval("document.documentElement.getBoundingClientRect().bottom");
    assert!(area["height"].as_f64() > Some(0.0) && area["bottom"].as_f64() <= bottom.as_f64(), "{area}");
    let lines = "[...document.querySelectorAll('#tooltip h1, #tooltip tr')]";
    browser
        .eval(&format!("{lines}.map(line => [...line.childNodes].map(cell => cell.textContent).join('|'))"))
}

fn is_highlighted(browser: &mut Browser, name: &str) -> bool {
    let (x, y) = place_of(browser, name);
    browser.eval(&format!("getComputedStyle(document.elementFromPoint({x}, {y})).fill"))
        == "rgb(217, 92, 242)"
}

fn search(browser: &mut Browser, text: &str) -> String {
    browser.hold(CTRL);
    browser.press("f");
    browser.hold(0);
    browser.type_text(text);
    browser.text("#matched")
}

fn reload(browser: &mut Browser) {
    let url = browser.eval("location.href");
    browser.open_url(url.as_str().unwrap());
}

#[test]
fn zooming_reveals_hidden_frames_and_can_be_undone() {
    let Some(mut browser) = open("--countname kb", DISK) else { return };
    let browser = &mut browser;
    let top_level = labels(browser);
    assert!(!top_level.iter().any(|label| label.starts_with("tiny/")));

    click_on(browser, "small/");
    assert_eq!(browser.text("#location"), "/gpfs/proj/small/");
    assert!(!has_label(browser, "home/ 1.0 TiB"));
    browser.eval("location.hash += ';tiny/'");
    browser.settle();
    assert!(has_label(browser, "tiny/ 63.0 MiB") && has_label(browser, "logs/ 32.0 MiB"));
    // The picture has grown, so that the deeper frames stay clear of the controls.
    assert!(place_of(browser, "logs/").1 > browser.middle_of("document.querySelector('#search')").1 + 16.0);

    click_on(browser, "b/");
    assert_eq!(browser.eval("location.hash"), "#zoom=/;gpfs/;proj/;small/;tiny/;a/;b/");
    let path = browser.middle_of("document.querySelector('#location')");
    browser.click(path);
    assert_eq!(browser.eval("getSelection().toString()"), "/gpfs/proj/small/tiny/a/b/");

    browser.eval("new Promise(done => { addEventListener('hashchange', () => done()); history.back() })");
    assert_eq!(browser.text("#location"), "/gpfs/proj/small/tiny/");
    click_on(browser, "proj/");
    assert!(has_label(browser, "Logs/ 2.0 TiB"));
    let reset = browser.middle_of("document.querySelector('#reset')");
    browser.click(reset);
    assert_eq!(labels(browser), top_level);
    browser.assert_no_errors();
}

#[test]
fn a_click_reveals_a_frame_that_the_plain_picture_lacks() {
    let input = "big 950000\nsmall 45000\nsmall;hidden 5000\n";
    for options in ["--minwidth 1%", "--minwidth 1% --inverted"] {
        let Some(mut browser) = open(options, input) else { return };
        assert_eq!(labels(&mut browser), ["all 1,000,000", "big 950,000", "small"]);
        click_on(&mut browser, "small");
        assert_eq!(labels(&mut browser), ["all 1,000,000", "hidden 5,000", "small 50,000"]);
        let expected =
            ["Function: hidden", "Total|5,000 samples|0.50%|10.00% of this zoom", "Own|5,000 samples|0.50%"];
        assert_eq!(tooltip_of(&mut browser, "hidden"), json!(expected));
        browser.assert_no_errors();
    }
}

#[test]
fn tooltips_give_the_path_the_total_and_the_own_share() {
    let Some(mut browser) = open("--countname kb --detail 0", DISK) else { return };
    let expected = [
        "/gpfs/proj/small/",
        "Total|1.0 TiB|1,073,740,800 kb|25.00%",
        "Own|1023.9 GiB|1,073,676,288 kb|25.00%",
        "Too small to show|63.0 MiB|64,512 kb|<0.01%",
    ];
    assert_eq!(tooltip_of(&mut browser, "small/"), json!(expected));
    assert_eq!(search(&mut browser, "logs"), "Matched: at least 2.0 TiB (50.00%)");
    browser.move_to((600.0, 5.0));
    assert_eq!(browser.eval("document.querySelector('#tooltip').hidden"), true);

    browser.show(common::sh("folded2svg --nametype Job:", "a 18446744073709551615.25 1.5\n").ok().stdout);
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
fn search_counts_hidden_frames_and_nested_matches_once() {
    let Some(mut browser) = open("--countname kb", DISK) else { return };
    let browser = &mut browser;
    let top_level = labels(browser);
    assert_eq!(search(browser, "logs/$"), "Matched: 2.0 TiB (50.00%)");
    assert_eq!(browser.eval("document.querySelector('#matched').title"), "2.0 TiB, 2,147,516,416 kb");
    assert!(is_highlighted(browser, "Logs/") && !is_highlighted(browser, "home/"));
    assert_eq!(search(browser, "LOGS"), "Matched: 0 B (0.00%)");
    assert_eq!(search(browser, "("), "Not a regular expression");
    assert_eq!(search(browser, "^b/"), "Matched: 32.0 MiB (<0.01%)");
    let tick = browser.middle_of("document.querySelector('#plot .matches')");
    assert_eq!(tick.0, 895.5);

    click_on(browser, "proj/");
    assert_eq!(search(browser, "sm.+l|home"), "Matched: 1.0 TiB (33.33% of this zoom)");
    reload(browser);
    assert_eq!(browser.text("#location"), "/gpfs/proj/");
    assert_eq!(browser.text("#matched"), "Matched: 1.0 TiB (33.33% of this zoom)");

    browser.press("Escape");
    assert_eq!((labels(browser), browser.text("#matched")), (top_level, String::new()));
    assert!(!is_highlighted(browser, "small/"));
    assert_eq!(browser.eval("location.hash"), "");

    browser.press("/");
    browser.type_text("home/");
    assert_eq!(browser.eval("location.hash"), "#search=home/");
    browser.eval("location.hash = 'zoom=/;gpfs/;removed/;%zz&nth=9'");
    browser.settle();
    assert_eq!(browser.text("#location"), "/gpfs/");
    browser.assert_no_errors();
}

#[test]
fn awkward_names_stay_text_through_zoom_search_and_links() {
    let names: [(&[u8], &str); 7] = [
        (b"]]>", "]]>"),
        (b"</script><script>alert(1)</script>", "</script><script>alert(1)</script>"),
        (b"<img src=x onerror=alert(1)>", "<img src=x onerror=alert(1)>"),
        (b"\"'`${x}&search=%41+#", "\"'`${x}&search=%41+#"),
        (b"\x00\x1b\t\xff\xef\xbf\xbf", r"\x00\x1b\x09\xff\xef\xbf\xbf"),
        ("  é😀\u{2028}\u{85} ".as_bytes(), "  é😀\u{2028}\u{85} "),
        (b"__proto__", "__proto__"),
    ];
    let input = [&names.map(|name| name.0).join(&b';'), &b" 1\n"[..]].concat();
    let Some(mut browser) = open("", input) else { return };
    for (depth, (_, name)) in names.iter().enumerate() {
        assert_eq!(tooltip_of(&mut browser, name)[0], format!("Function: {name}"));
        click_on(&mut browser, name);
        reload(&mut browser);
        assert_eq!(browser.text("#location"), names.map(|name| name.1)[..=depth].join(";"));
    }
    browser.press("Escape");
    assert_eq!(search(&mut browser, "]]>|</script>"), "Matched: 1 samples (100.00%)");
    assert_eq!(browser.eval("document.querySelectorAll('script, img').length"), 1);
    browser.assert_no_errors();
}

#[test]
fn a_link_tells_repeated_stacks_of_a_flame_chart_apart() {
    let Some(mut browser) = open("--flamechart", "m;f 1\nm 1\nm;f 2\n") else { return };
    assert!((600.0..640.0).contains(&place_of(&mut browser, "f").0));
    click_on(&mut browser, "f");
    reload(&mut browser);
    assert_eq!(labels(&mut browser), ["all 4", "f 2", "m 4"]);
    browser.assert_no_errors();
}

#[test]
fn the_script_draws_what_the_plain_picture_shows() {
    // 1280 KiB is 1.25 MiB, where two ways of rounding part.
    let input = "/;a/ 1000 1280\n/;b/;c/ 2560 1792.5\n/;d/ 1023.96 1023.96\n";
    let Some(mut browser) = Browser::start() else { return };
    let describe = format!(
        "{LABELS}.map(label => {{
            const [x, y] = ['x', 'y'].map(name => Number(label.getAttribute(name)));
            return [label.textContent, x, y, getComputedStyle(document.elementFromPoint(x, y)).fill].join();
        }}).sort()"
    );
    for options in ["--countname kb", "--countname bytes --inverted --sort size --height 25 --fontsize 10"] {
        let svg = common::sh(&format!("folded2svg {options}"), input).ok().stdout;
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
fn the_deepest_and_the_widest_graphs_work() {
    let deep = format!("{}top 1\n", "f;".repeat(4096));
    let Some(mut browser) = open("", deep) else { return };
    assert_eq!(search(&mut browser, "top"), "Matched: 1 samples (100.00%)");
    click_on(&mut browser, "top");
    assert_eq!(browser.text("#location").len(), 2 * 4096 + 3);

    browser.show(common::sh("seq -f 'a;%.0f 1' 150000 | folded2svg --detail 150000", "").ok().stdout);
    assert_eq!(search(&mut browser, "7$"), "Matched: 15,000 samples (10.00%)");
    browser.assert_no_errors();
}
