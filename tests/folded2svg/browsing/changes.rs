//! The largest gains and losses of a differential graph.

use super::*;

/// `shrunk/` lost 90%, in two parts. `home/` changed only through `ann/`, and `proj/` in several places.
const CHANGED: &str = "\
/;g/;home/;ann/ 1000 1600
/;g/;home/;bob/ 5000 5000
/;g/;proj/;new/ 0 300
/;g/;proj/;shrunk/;a/ 600 60
/;g/;proj/;shrunk/;b/ 400 40
/;g/;proj/;trimmed/ 9000 8500
/;g/;tmp/ 200 0
";

#[test]
fn the_largest_gains_and_losses_are_listed_for_each_zoom() {
    let Some(mut browser) = open("--countname files", CHANGED) else { return };
    let browser = &mut browser;
    assert_eq!(browser.texts("#gains .path"), ["/g/home/ann/", "/g/proj/new/"]);
    assert_eq!(browser.texts("#drops .path"), ["/g/proj/", "/g/proj/shrunk/", "/g/proj/trimmed/", "/g/tmp/"]);
    assert_eq!(browser.texts("#drops li:nth-child(2) button > *"), ["-900", "/g/proj/shrunk/", "was 1,000"]);
    assert_eq!(browser.eval("byId('drops').checkVisibility()"), true);

    browser.click_on("#drops li:nth-child(2) button");
    assert_eq!(browser.text("#location"), "/g/proj/shrunk/");
    assert_eq!([browser.texts("#drops b"), browser.texts("#gains b")].concat(), ["-540", "-360"]);
    browser.back();
    // What is gone has no box to zoom to.
    browser.click_on("#drops li:last-child button");
    assert_eq!(browser.text("#location"), "/g/");

    browser.show(crate::common::sh("folded2svg", "a 1\n").ok().stdout);
    assert_eq!(browser.eval("byId('changes').checkVisibility()"), false);
    browser.assert_no_errors();
}

#[test]
fn the_plain_picture_names_them_too() {
    let ran = crate::folded2svg::draw("--countname files", CHANGED).ok();
    let line = |id| crate::folded2svg::text_of(&ran, id).unwrap();
    assert_eq!(line("gains"), "Largest gains: /g/home/ann/ (+600), /g/proj/new/ (+300)");
    let losses = "/g/proj/ (-1,100), /g/proj/shrunk/ (-900), /g/proj/trimmed/ (-500), /g/tmp/ (-200)";
    assert_eq!(line("drops"), format!("Largest losses: {losses}"));
}
