//! The page's main path in Firefox.

use super::*;
use crate::browser::Firefox;

#[test]
fn a_reader_points_zooms_searches_and_shares_a_link() {
    let Some(mut firefox) = Firefox::start() else { return };
    let input = "/;home/ 1024 1024\n/;proj/;logs/ 1024 2048\n/;proj/;run/ 4096 1024\n";
    firefox.show(crate::common::sh("folded2svg --countname kb", input).ok().stdout);
    assert_eq!([firefox.text("#gains .path"), firefox.text("#drops .path")], ["/proj/logs/", "/proj/run/"]);
    let proj = firefox.middle_of(&format!("{LABELS}.find(label => label.firstChild.data === 'proj/')"));
    firefox.move_to(proj);
    assert!(firefox.text("#tooltip:not([hidden])").starts_with("/proj/Old5.0 MiB"));
    firefox.click(proj);
    assert_eq!(firefox.text("#location"), "/proj/");

    // An expression with a repeat runs in a worker.
    firefox.type_text("/lo+gs");
    firefox.eval(
        "new Promise(done => { const look = () => document.querySelector('#matched').ariaBusy === 'true' \
         ? requestAnimationFrame(look) : done(); look() })",
    );
    assert!(firefox.text("#matched").starts_with("Matched: 2.0 MiB (66.67% of this zoom)"));
    firefox.press("Enter");
    assert_eq!(firefox.text("#tooltip:not([hidden]) .heading"), "/proj/logs/");
    assert_eq!(firefox.fragment(), "#zoom=/;proj/&search=lo%2Bgs");
    firefox.back();
    assert_eq!(firefox.text("#location"), "");

    firefox.open_fragment("#zoom=/proj/run&search=[r");
    assert_eq!(firefox.text("#location"), "/proj/run/");
    assert!(firefox.text("#reading").ends_with("no regular expression: unterminated character class."));
    firefox.assert_no_errors();
}
