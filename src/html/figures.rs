//! Figures, names and tables as HTML. Figures are spelled as `script/words.js` spells them.

use crate::breakdown::extract::{OLD, PairTotals, TAPE};
use crate::render::markup::Xml;
use crate::text::escape::excerpt;
use crate::text::units::{human_size, with_commas};

/// Text from the input is cut to this many characters where it is only a heading or a remark.
const LONGEST_TEXT: usize = 400;

/// For each of the columns of [`TAPE`], its unit in bytes and what is said after the amount.
pub const TAPE_PARTS: [(u128, &str); 3] = [(1024, "recalled"), (1024, "migrated"), (1, "gone from tape")];

/// Text from the input as HTML, cut short if it is very long.
pub fn short(text: &str) -> String {
    Xml(&excerpt(text.as_bytes(), LONGEST_TEXT)).to_string()
}

pub fn bytes(bytes: u128) -> String {
    human_size(bytes as f64)
}

pub fn kb(kb: u128) -> String {
    bytes(kb * 1024)
}

/// A table cell's count of files. On a phone, the style sheet puts "file" or "files" after it.
pub fn files(count: u128) -> String {
    if count == 1 { r#"<span class="one">1</span>"#.into() } else { with_commas(count) }
}

/// `12.5%`. A part that would round to zero is `<0.1%`, so that it is not taken for nothing.
pub fn share(part: u128, whole: u128) -> String {
    let percent = percent(part, whole);
    if part > 0 && percent < 0.05 { "&lt;0.1%".into() } else { format!("{percent:.1}%") }
}

pub fn percent(part: u128, whole: u128) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

/// The change on disk, as `+1.4 TiB`, `−20.0 MiB` or a dash, and below it the parts that have to do with tape.
pub fn change(totals: &PairTotals) -> String {
    let amount = kb(totals[0].abs_diff(totals[OLD]));
    let figure = match totals[0].cmp(&totals[OLD]) {
        std::cmp::Ordering::Greater => format!(r#"<span class="up">+{amount}</span>"#),
        std::cmp::Ordering::Less => format!(r#"<span class="down">−{amount}</span>"#),
        std::cmp::Ordering::Equal => r#"<span class="faint">–</span>"#.into(),
    };
    let parts = totals[TAPE..].iter().zip(TAPE_PARTS).filter(|(sum, _)| **sum > 0);
    figure
        + &String::from_iter(
            parts.map(|(sum, (unit, words))| format!("<small>{} {words}</small>", bytes(sum * unit))),
        )
}

/// A cell's HTML with the number that the index sorts it by.
pub fn sortable(number: impl std::fmt::Display, html: String) -> String {
    format!(r#"<data value="{number}">{html}</data>"#)
}

/// A remark after a name, or nothing if there are no words.
pub fn badge(class: &str, words: &str) -> String {
    if words.is_empty() { String::new() } else { format!(r#" <span class="badge {class}">{words}</span>"#) }
}

/// A bar that is filled to `part` of `whole`. `colour` is a class of the style sheet, or empty.
pub fn bar(part: u128, whole: u128, colour: &str) -> String {
    let width = percent(part, whole);
    format!(r#"<span class="bar"><span class="{colour}" style="width:{width:.1}%"></span></span>"#)
}

/// A bar with the share in figures beside it.
pub fn share_bar(part: u128, whole: u128) -> String {
    format!(
        r#"<span class="with-bar">{}<span class="percent">{}</span></span>"#,
        bar(part, whole, ""),
        share(part, whole)
    )
}

/// A column of a table: whether it applies, its class in the style sheet, its heading, and the HTML of a row's cell.
pub type FigureColumn<'a, Row> = (bool, &'static str, &'a str, &'a dyn Fn(&Row) -> String);

/// A table of as many rows as end within its first `room` bytes, and the number of those rows.
pub fn table<Row>(columns: &[FigureColumn<Row>], rows: &[Row], room: usize) -> (String, usize) {
    let columns = || columns.iter().filter(|(applies, ..)| *applies);
    let headings = columns().map(|(_, class, heading, _)| format!(r#"<th class="{class}">{heading}</th>"#));
    let mut html = format!("<table><thead><tr>{}</tr></thead><tbody>\n", String::from_iter(headings));
    let mut shown = 0;
    for row in rows {
        let cells = columns().map(|(_, class, _, cell)| format!(r#"<td class="{class}">{}</td>"#, cell(row)));
        let row = format!("<tr>{}</tr>\n", String::from_iter(cells));
        if html.len() + row.len() >= room {
            break;
        }
        (html, shown) = (html + &row, shown + 1);
    }
    (html + "</tbody></table>", shown)
}
