//! dirtrend's SVG chart, checked by its geometry.

use super::series::{block, series};
use crate::common::sh;
use roxmltree::{Document, Node};

pub fn chart(options: &str, scans: &str) -> String {
    sh(&format!("dirtrend --format svg {options}"), scans).ok().text().to_owned()
}

fn with_text<'a>(document: &'a Document, text: &str) -> Node<'a, 'a> {
    let is_it = |node: &Node| node.has_tag_name("text") && node.text() == Some(text);
    document.descendants().find(is_it).unwrap_or_else(|| panic!("no {text:?} in {}", document.input_text()))
}

/// The group that holds the chart in one of its two layouts, `wide` or `narrow`.
fn layout<'a>(document: &'a Document, id: &str) -> Node<'a, 'a> {
    document.descendants().find(|node| node.attribute("id") == Some(id)).unwrap()
}

fn of_class<'a>(document: &'a Document, class: &str) -> Vec<Node<'a, 'a>> {
    let has_class =
        |node: &Node| node.attribute("class").is_some_and(|all| all.split(' ').any(|one| one == class));
    layout(document, "wide").descendants().filter(has_class).collect()
}

/// All the numbers in an attribute.
fn numbers(node: Node, attribute: &str) -> Vec<f64> {
    let words = node.attribute(attribute).unwrap().split([' ', ',', 'M', 'L', 'H']);
    words.filter(|word| !word.is_empty()).map(|word| word.parse().unwrap()).collect()
}

#[test]
fn the_forecast_meets_the_capacity_above_its_date() {
    let svg = chart("--capacity 600K", &series([100, 200, 300]));
    let document = Document::parse(&svg).unwrap();
    let [from_x, from_y, to_x, to_y] = numbers(of_class(&document, "forecast")[0], "d")[..] else {
        panic!("{svg}")
    };
    let (x_of, y_of) = (
        |text| numbers(with_text(&document, text), "x")[0],
        |text| numbers(with_text(&document, text), "y")[0],
    );
    assert_eq!((from_x, to_x), (x_of("2026-01-03"), x_of("2026-01-06")));
    // A tick's text has its baseline 4 pixels beneath the tick.
    assert_eq!((from_y + 4.0, to_y + 4.0), (y_of("300"), y_of("600")));
    assert_eq!(numbers(of_class(&document, "capacity")[0], "d")[1], to_y);
    for text in ["Space allocated (KiB)", "Date (UTC)", "Capacity: 600.0 KiB", "Forecast: full on 2026-01-06"]
    {
        with_text(&document, text);
    }
}

#[test]
fn a_shrinking_total_has_a_capacity_and_no_forecast() {
    let svg = chart("--capacity 600K", &series([300, 200, 100]));
    let document = Document::parse(&svg).unwrap();
    assert_eq!((of_class(&document, "capacity").len(), of_class(&document, "forecast").len()), (1, 0));
    with_text(&document, "The total is not growing toward 600.0 KiB.");
}

#[test]
fn the_largest_rows_get_labels_that_do_not_overlap() {
    // The smaller a directory is, the more it grows.
    let scan = |day: u16| {
        let line = |n: i64| (10_000 + n * (10 - i64::from(day)), format!("/g/<{n}>&/"));
        block(day, &(1..=30).map(line).collect::<Vec<_>>())
    };
    for (options, count) in [("", 7), ("-n all", 30)] {
        let svg = chart(options, &(scan(1) + &scan(2)));
        let document = Document::parse(&svg).unwrap();
        assert_eq!(of_class(&document, "row").len(), count);
        let label_y = |n| numbers(with_text(&document, &format!("<{n}>&/")), "y")[0];
        let ys: Vec<f64> = (1..=30).rev().take(count).map(label_y).collect();
        assert!(ys.windows(2).all(|pair| pair[1] - pair[0] > 17.0), "{ys:?}");
        assert_eq!(svg.contains("All else"), count < 30);
    }
}

#[test]
fn extreme_series_stay_inside_the_picture() {
    let years_apart = |year: &str| series([5, 9]).replace("2026-01-02", year);
    for scans in [
        series([0, 0]),
        series([1, 1]),
        series([-50, 20]),
        series([1, 9_000_000_000_000_000]),
        series([5, 9]).replace("02T00:00:00", "01T00:00:01"),
        years_apart("9999-01-01"),
        years_apart("1970-01-01"),
    ] {
        for options in
            ["", "--capacity 1", "--capacity 15E", "--capacity 1M --value files", "-n 0 --value bytes"]
        {
            let svg = chart(options, &scans);
            let document = Document::parse(&svg).unwrap();
            let paper = |id| layout(&document, id).first_element_child().unwrap();
            let size_of = |id| ["width", "height"].map(|side| numbers(paper(id), side)[0]);
            assert_eq!(numbers(document.root_element(), "viewBox")[2..], size_of("wide"));
            for id in ["wide", "narrow"] {
                let [width, height] = size_of(id);
                let is_inside =
                    |point: &[f64]| (0.0..width).contains(&point[0]) && (0.0..height).contains(&point[1]);
                for node in layout(&document, id).descendants().filter(|node| node.has_attribute("points")) {
                    assert!(numbers(node, "points").chunks(2).all(is_inside), "{options}: {svg}");
                }
            }
            assert!(!svg.contains("NaN") && svg.len() < 20_000, "{options}: {svg}");
        }
    }
}

#[test]
fn a_date_axis_has_two_dates_or_more() {
    for last in ["01-01T00:00:05", "01-01T04:30:00", "01-09T00:00:00", "02-27T00:00:00", "12-31T00:00:00"] {
        let scans =
            series([5, 9]).replace("01-01T00:00:00", "01-01T00:00:01").replace("01-02T00:00:00", last);
        let svg = chart("-n 0", &scans);
        let document = Document::parse(&svg).unwrap();
        for id in ["wide", "narrow"] {
            let is_tick = |node: &Node| node.attribute("d").is_some_and(|path| path.ends_with("v5"));
            assert!(layout(&document, id).descendants().filter(is_tick).count() >= 2, "{last}: {svg}");
        }
    }
}
