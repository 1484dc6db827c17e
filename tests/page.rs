//! The scripts that the pages share, each tried in an SVG and in an HTML document.

use crate::browser::Browser;
use dirflame::render::json;
use dirflame::render::page::STYLE;
use dirflame::text::units::{human_size, with_commas};
use dirflame::trace::time::micros_text;
use serde_json::json;

const SCRIPT: &str = dirflame::page_script!();

/// Runs `check` on a tall page of each kind, which has the shared scripts and holds `data`.
fn in_both_kinds_of_page(data: impl serde::Serialize, check: impl Fn(&mut Browser)) {
    let Some(mut browser) = Browser::start() else { return };
    let mut text = Vec::new();
    json::push_for_page(&mut text, &data);
    let data =
        format!(r#"<script type="application/json" id="data">{}</script>"#, str::from_utf8(&text).unwrap());
    browser.show(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="900" height="3000"><style>{STYLE}</style>{data}<script><![CDATA[{SCRIPT}]]></script></svg>"#
    ));
    check(&mut browser);
    browser.show_html(format!(
        r#"<!doctype html><meta charset="utf-8"><style>{STYLE}</style><body style="height: 3000px">{data}<script>{SCRIPT}</script>"#
    ));
    check(&mut browser);
    browser.assert_no_errors();
}

#[test]
fn data_arrives_unchanged() {
    let every_early_character = String::from_iter('\0'..'\u{200}');
    let names =
        ["</script><!--", "]]>&amp;", "\u{fffe}\u{ffff}\u{2028}𝄞", "\\u0041\r\n", &every_early_character];
    let numbers = ((1u64 << 53) - 1, (1u64 << 53) + 1, -0.25, None::<bool>);
    in_both_kinds_of_page(json!({"names": names, "numbers": numbers}), |browser| {
        let numbers = json!([9007199254740991u64, "9007199254740993", -0.25, null]);
        assert_eq!(browser.eval("readData('data')"), json!({"names": names, "numbers": numbers}));
    });
}

#[test]
fn numbers_are_spelled_as_in_rust() {
    // Steps of 1/64 include the exact ties, and the last ones lie around the change of unit.
    let amounts =
        (0..200).chain(65_490..65_540).map(|step| f64::from(step) / 64.0).chain([1.05, 1.15, 1023.95]);
    let sizes =
        Vec::from_iter(amounts.flat_map(|amount| (0..8).map(move |power| amount * 1024f64.powi(power))));
    let sizes = Vec::from_iter(sizes.iter().flat_map(|&size| [size, -size - 1.0]));
    let counts = [0, 999, 1000, -999, -123_456, 1_234_567, i64::MAX];
    in_both_kinds_of_page((&sizes, counts), |browser| {
        let expected = Vec::from_iter(sizes.iter().copied().map(human_size));
        assert_eq!(browser.eval("readData('data')[0].map(humanSize)"), json!(expected));
        assert_eq!(
            browser.eval("readData('data')[1].map(BigInt).map(withCommas)"),
            json!(counts.map(with_commas))
        );
        let micros = [0, 85, 999, 1000, 1455, 1465, 999_499, 999_500, 12_000_000, 1_234_567_890];
        assert_eq!(browser.eval(&format!("{micros:?}.map(durationText)")), json!(micros.map(micros_text)));
        let others = "[percent(1, 8), percent(1n, 99999n), percent(0, 0), percent(1, 8, 0), counted(1n, 'file'), counted(1000, 'file')]";
        assert_eq!(
            browser.eval(others),
            json!(["12.50%", "<0.01%", "0.00%", "12%", "1 file", "1,000 files"])
        );
    });
}

#[test]
fn back_undoes_a_pushed_state_but_not_a_replaced_one() {
    in_both_kinds_of_page(0, |browser| {
        browser.open_fragment("#path=/c++");
        browser.eval("var shown = []; followUrlState(state => shown.push(state.get('path')))");
        browser.eval("writeUrlState({path: '/a'}, 'push')");
        browser.eval("writeUrlState({path: '/a b&c=#%;å', empty: '', absent: undefined}, 'replace')");
        assert_eq!(browser.fragment(), "#path=/a%20b%26c%3D%23%25;%C3%A5");
        browser.back();
        browser.forward();
        assert_eq!(browser.eval("shown"), json!(["/c++", "/c++", "/a b&c=#%;å"]));
    });
}

#[test]
fn the_tooltip_stays_in_a_scrolled_window_and_off_its_anchor() {
    in_both_kinds_of_page(0, |browser| {
        browser.eval("scrollTo(0, 1000)");
        let mut place_for = |anchor: &str| {
            browser
                .eval(&format!("showTooltip({anchor}, tooltipHeading('<b>'), tooltipTable([['Own', '1']]))"));
            assert_eq!(browser.text("#tooltip"), "<b>Own1");
            let area = browser.eval("tooltipBox.getBoundingClientRect().toJSON()");
            ["left", "top", "right", "bottom"].map(|side| area[side].as_f64().unwrap().round())
        };
        assert_eq!(place_for("{left: 100, top: 180, bottom: 200}")[..2], [100.0, 204.0]);
        let [.., right, bottom] = place_for("{left: 1270, top: 880, bottom: 895}");
        assert!((1250.0..1280.0).contains(&right) && bottom == 876.0, "{right} {bottom}");
        browser.eval("hideTooltip()");
        assert_eq!(browser.eval("tooltipBox.offsetHeight"), 0);
    });
}

#[test]
fn the_tooltip_leaves_the_controls_clear_and_takes_a_tap() {
    in_both_kinds_of_page(0, |browser| {
        browser.be_phone(980, 400);
        browser.eval(
            "var taps = [];
             addEventListener('click', ({target}) => taps.push(target.closest('#tooltip') !== null));
             var host = document.body ?? document.documentElement;
             host.append(document.body ? htmlElement('div', {class: 'keep-clear', style: 'height: 100px'})
                 : svgElement('rect', {class: 'keep-clear', width: 9, height: 100}));
             showTooltip({left: 0, top: 150, bottom: 250}, 'line\\n'.repeat(90))",
        );
        let is_clear = "(({top, bottom}) => top >= 100 && bottom <= innerHeight + 1)(tooltipBox.getBoundingClientRect())";
        assert_eq!(browser.eval(is_clear), true);
        let middle = browser.middle_of("tooltipBox");
        browser.tap(middle);
        assert_eq!(browser.eval("[taps, tooltipBox.hidden]"), json!([[true], true]));
    });
}
