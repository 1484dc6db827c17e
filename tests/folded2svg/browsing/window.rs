//! How the page fits a window or a phone.

use super::*;

fn root_width(browser: &mut Browser) -> f64 {
    browser.eval("document.querySelector('#plot path[fill]').getBoundingClientRect().width").as_f64().unwrap()
}

#[test]
fn the_graph_fills_the_window_unless_it_has_a_width() {
    let Some(mut browser) = open("--title '<fs0>'", "a 1\n") else { return };
    assert_eq!(browser.eval("document.title"), "<fs0>");
    assert!(browser.text("#hint").contains("Click one to zoom in"));
    for width in [1900, 700] {
        browser.resize(width, 600);
        browser.settle();
        let margins = f64::from(width) - root_width(&mut browser);
        assert!((20.0..40.0).contains(&margins), "{margins}");
    }
    browser.show(crate::common::sh("folded2svg --width 1000", "a 1\n").ok().stdout);
    assert_eq!(root_width(&mut browser), 979.0);
    assert_eq!(browser.requests(), [""; 0]);
}

#[test]
fn a_link_into_a_tall_graph_opens_on_its_boxes_with_the_controls_in_view() {
    let tower = Vec::from_iter((0..300).map(|depth| format!("f{depth}")));
    let input = format!("{} 1\nlow;leaf 1\n", tower.join(";"));
    for options in ["", "--inverted"] {
        let Some(mut browser) = open(options, &input) else { return };
        for (zoom, names) in [
            (String::new(), ["all", "f20"]),
            ("low".into(), ["low", "leaf"]),
            (tower[..=150].join(";"), ["f150", "f170"]),
        ] {
            browser.open_fragment(&format!("#zoom={zoom}"));
            for name in names {
                let place = place_of(&mut browser, name);
                assert!(is_in_view(&mut browser, place), "{options} {name} {place:?}");
            }
        }
        let field = browser.middle_of("document.querySelector('#search')");
        let before = place_of(&mut browser, "f160");
        click_on(&mut browser, "f160");
        assert_eq!(place_of(&mut browser, "f160").1, before.1);
        browser.eval("document.querySelector('#scroller').scrollBy(0, 500)");
        assert_eq!(place_of(&mut browser, "f160").1, before.1 - 500.0);
        assert_eq!(browser.middle_of("document.querySelector('#search')"), field);
        assert!((0.0..100.0).contains(&field.1));
    }
}

#[test]
fn a_phone_gets_readable_rows_that_a_finger_can_use() {
    let Some(mut browser) = Browser::start() else { return };
    let browser = &mut browser;
    browser.be_phone(390, 800);
    browser.show(crate::common::sh("folded2svg --countname kb", DISK).ok().stdout);
    assert_eq!(browser.eval("[innerWidth, visualViewport.scale]"), json!([390, 1]));
    assert!(browser.text("#hint").contains("Tap one"));
    let (home, gpfs) = (place_of(browser, "home/"), place_of(browser, "gpfs/"));
    assert_eq!(gpfs.1 - home.1, 28.0);

    browser.tap(home);
    assert_eq!(browser.text("#location"), "/gpfs/home/");
    let home = place_of(browser, "home/");
    browser.tap(home);
    assert_eq!(selected(browser), "/gpfs/home/");
    assert_eq!(
        browser.eval("document.querySelector('#tooltip table').getBoundingClientRect().right <= 390"),
        true
    );
    let up = browser.middle_of("document.querySelector('#up')");
    browser.tap(up);
    assert_eq!(browser.text("#location"), "/gpfs/");
    browser.assert_no_errors();
}

#[test]
fn a_second_tap_in_the_same_place_finds_the_same_box() {
    // In the first graph the zoom lengthens the header, and in the second it reveals more rows.
    let wraps = "/;big/;a/ 2000 3000\n/;home/ 1024 1024\n/;home/;u/ 1000 2100\n";
    let deepens = "/;big/ 9000\n/;home/ 4000\n/;home/;a/;b/;c/;d/ 900\n";
    let Some(mut browser) = Browser::start() else { return };
    let browser = &mut browser;
    browser.be_phone(390, 800);
    for (options, input) in [("", wraps), ("--inverted", wraps), ("--minwidth 10%", deepens)] {
        browser.show(crate::common::sh(&format!("folded2svg --countname kb {options}"), input).ok().stdout);
        // Where a line wraps depends on the fonts, so a style stands in for that.
        if input == wraps {
            let style = "header { height: 220px } header:has(#up:enabled) { height: 240px }";
            browser.eval(&format!("document.querySelector('style').append('{style}')"));
        }
        let heights = "header.offsetHeight + plot.height.baseVal.value";
        let (home, before) = (place_of(browser, "home/"), browser.eval(heights));
        browser.tap(home);
        assert_ne!(browser.eval(heights), before);
        assert!((place_of(browser, "home/").1 - home.1).abs() < 1.0, "{options}");
        browser.tap(home);
        assert_eq!([browser.text("#location"), selected(browser)], ["/home/"; 2], "{options}");
    }
    browser.assert_no_errors();
}
