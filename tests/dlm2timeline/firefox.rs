//! The page's main path in Firefox.

use super::page::{assert_has, shape};
use super::{EDGE, picture};
use crate::browser::Firefox;

#[test]
fn a_reader_points_steps_searches_and_shares_a_link() {
    let Some(mut firefox) = Firefox::start() else { return };
    firefox.show(picture(EDGE));
    firefox.settle();
    let wait = shape("busy", 1, ".wait");
    let point = firefox.middle_of(&wait);
    firefox.move_to(point);
    assert_has(&firefox.text("#tooltip:not([hidden])"), "Held by node1 in EX for 319 ms");
    firefox.type_text("++");
    firefox.settle();
    assert!((firefox.middle_of(&wait).0 - point.0).abs() < 5.0);
    assert_has(&firefox.fragment(), "#from=");

    firefox.click_on("#next-deadlock");
    assert_eq!(firefox.text("#status"), "Deadlock 1 of 1");
    let link = firefox.fragment();
    firefox.type_text("/exit");
    assert_eq!(firefox.texts(".resource:not([hidden]) .name"), ["exiter"]);
    firefox.open_fragment(&link);
    firefox.settle();
    let mark = firefox.middle_of(&shape("deadlock", 1, ".deadlock"));
    firefox.move_to(mark);
    assert_has(&firefox.text("#tooltip:not([hidden])"), "Deadlock: this conversion and another");
    firefox.assert_no_errors();
}
