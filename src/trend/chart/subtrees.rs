//! The panels of the rows that gained most and of the largest rows: a line for each, with its name and figures.

use hashbrown::HashMap;

use super::axes::AmountAxis;
use super::plot::{Plot, Point, draw_series, spread};
use super::sheet::{ChartSheet, ChartStyle, FONT_SIZE};
use crate::dirs::path;
use crate::dirs::scan_line::BY;
use crate::render::markup::{Xml, fit_both_ends, legible, width_in_ems};
use crate::trend::rows::{Trend, TrendRow};

/// The palette of Okabe and Ito, which stays distinct with all common kinds of colour blindness.
/// Its yellow is left out, as it is too faint on white. Lines past these are dashed.
pub const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000"];
const LABEL_HEIGHT: f64 = 18.0;

struct Panel<'a> {
    trend: &'a Trend,
    rows: &'a [TrendRow],
    /// Each row's place in the cycle of [`COLOURS`].
    pens: Vec<usize>,
    /// Whether the lines show the change since the first scan, and not the size.
    shows_change: bool,
    /// The directory that holds all rows, so that their labels need not repeat it. Keys leave it empty.
    parent: &'a [u8],
}

pub fn draw(trend: &Trend, sheet: &mut ChartSheet) {
    let (gainers, largest) = (&trend.gainers, &trend.rows);
    // A row that is in both panels has the same colour in both.
    let gain_ranks = HashMap::<_, _>::from_iter(gainers.iter().map(|row| &row.path).zip(0..));
    let kept = Vec::from_iter(largest.iter().map(|row| gain_ranks.get(&row.path).copied()));
    let mut free = (0..).filter(|&pen| !kept.contains(&Some(pen)));
    let pens = kept.iter().filter_map(|pen| pen.or_else(|| free.next())).collect();

    let panel =
        |rows, pens, shows_change| Panel { trend, rows, pens, shows_change, parent: shared_parent(rows) };
    panel(gainers, (0..gainers.len()).collect(), true).draw(sheet);
    panel(largest, pens, false).draw(sheet);
}

fn shared_parent(rows: &[TrendRow]) -> &[u8] {
    let mut parent = rows.first().map_or(&[][..], |row| path::parent(&row.path));
    while rows.iter().any(|row| !row.path.starts_with(parent)) {
        parent = path::parent(parent);
    }
    parent
}

impl Panel<'_> {
    fn heading(&self, sheet: &ChartSheet) -> String {
        let parent = shortened(self.parent, if sheet.is_narrow { 24.0 } else { 40.0 });
        match (self.shows_change, self.parent, self.trend.scan_lines.describe(BY).as_deref()) {
            (true, [], None) => "Grew most".into(),
            (true, [], Some(keys)) => format!("Grew most, by {keys}"),
            (true, ..) => format!("Grew most (all are in {parent})"),
            (false, [], keys) => format!("Largest by {}", keys.unwrap_or("size")),
            (false, ..) => format!("Largest directories (all are in {parent})"),
        }
    }

    fn draw(&self, sheet: &mut ChartSheet) {
        if self.rows.is_empty() {
            return;
        }
        sheet.bottom += 20.0;
        sheet.add_paragraph(ChartStyle::HEADING, &self.heading(sheet));
        let (plot, lines) = self.add_plot(sheet);
        let line_ends = Vec::from_iter(lines.iter().map(|points| points[points.len() - 1].1));
        // Only the labels move apart. Each is joined to the end of its line, which may lie on another.
        let label_ys = spread(&line_ends, LABEL_HEIGHT, &plot);
        let mut from_top = Vec::from_iter(0..self.rows.len());
        from_top.sort_by(|&one, &other| label_ys[one].total_cmp(&label_ys[other]));

        let headings_y = if sheet.is_narrow { next_line(sheet) } else { plot.top - 20.0 };
        draw_figures(["Now", "Change", "Per day"].map(String::from), "muted end", headings_y, sheet);
        for (number, index) in (1..).zip(from_top) {
            let (row, pen, y) = (&self.rows[index], self.pens[index], label_ys[index]);
            let colour = COLOURS[pen % COLOURS.len()];
            let class = if pen < COLOURS.len() { "row" } else { "row dashed" };
            sheet.add(&format!(r#"<g class="{class}"><title>{}</title>"#, Xml(&legible(&row.path))));
            draw_series(&lines[index], colour, sheet);
            let (from, to) = (plot.right + 5.0, plot.right + if sheet.is_narrow { 16.0 } else { 24.0 });
            sheet.add(&format!(
                r#"<path stroke="{colour}" d="M{from} {:.1}L{to} {y:.1}"/>"#,
                line_ends[index]
            ));
            let mut place = (to, y);
            if sheet.is_narrow {
                // There is no room for names beside the plot, so a number leads to the list under it.
                sheet.add_text("strong", (to + 2.0, y + 4.0), &number.to_string());
                let y = next_line(sheet);
                sheet.add_text("strong end", (sheet.margin + 14.0, y + 4.0), &number.to_string());
                place = (sheet.margin + 18.0, y);
            }
            let (x, y) = place;
            sheet.add(&format!(r#"<polyline stroke="{colour}" points="{x},{y:.1} {},{y:.1}"/>"#, x + 12.0));
            self.draw_label(&row.path[self.parent.len()..], row, "", (x + 17.0, y), sheet);
            sheet.add("</g>");
        }
        // The rest has no line, since the sum of thousands of small subtrees could flatten all the others.
        if let (Some(other), false) = (&self.trend.other, self.shows_change) {
            let place = match sheet.is_narrow {
                true => (sheet.margin + 35.0, next_line(sheet)),
                false => (plot.right + 41.0, plot.bottom + 33.0),
            };
            self.draw_label(b"All else (not drawn)", other, "muted", place, sheet);
        }
        for row in self.rows {
            if let Some(tape) = self.trend.describe_tape(row) {
                let name = shortened(&row.path[self.parent.len()..], 24.0);
                sheet
                    .add_paragraph(ChartStyle::FOOTNOTE, &format!("* The change of {name} includes {tape}."));
            }
        }
    }

    /// Adds the axes, and gives the points of each row's line.
    fn add_plot(&self, sheet: &mut ChartSheet) -> (Plot, Vec<Vec<Point>>) {
        let amounts_of = |row: &TrendRow| {
            let values = row.values();
            let base = if self.shows_change { values[0] } else { 0 };
            Vec::from_iter(values.into_iter().map(|value| (value - base) as f64))
        };
        let (trend, amounts) = (self.trend, Vec::from_iter(self.rows.iter().map(amounts_of)));
        let mut axis = AmountAxis::new(amounts.iter().flatten().copied(), trend.column);
        if self.shows_change {
            axis.subject = "Change since the first scan";
        }
        let right = if sheet.is_narrow { sheet.right() - 28.0 } else { 620.0 };
        let height = (self.rows.len() as f64 * 1.5 * LABEL_HEIGHT).max(240.0);
        let plot = Plot::add(sheet, right, height, trend.first_time()..trend.last_time(), axis);
        let line_of = |amounts: &Vec<f64>| {
            trend.times.iter().zip(amounts).map(|(&time, &amount)| plot.point(time, amount)).collect()
        };
        let lines = amounts.iter().map(line_of).collect();
        (plot, lines)
    }

    /// A name and the row's figures. On a narrow sheet, a long name gets a line to itself.
    fn draw_label(
        &self,
        name: &[u8],
        row: &TrendRow,
        class: &str,
        (x, mut y): Point,
        sheet: &mut ChartSheet,
    ) {
        let ems_beside_figures = (sheet.right() - 3.0 * number_width(sheet) - x) / FONT_SIZE + 1.0;
        let ems = if sheet.is_narrow { (sheet.right() - x) / FONT_SIZE } else { ems_beside_figures };
        let name = shortened(name, ems);
        sheet.add_text(class, (x, y + 4.0), &name);
        if sheet.is_narrow && width_in_ems(&name) > ems_beside_figures - 1.0 {
            y = next_line(sheet);
        }
        let figures = [
            self.trend.amount(row.now() as f64),
            self.trend.signed_amount(row.change() as f64) + self.trend.describe_tape(row).map_or("", |_| "*"),
            self.trend.signed_amount(row.rate_per_day),
        ];
        draw_figures(figures, &format!("{class} end"), y, sheet);
    }
}

/// Takes room for a label at the bottom of the sheet, and gives the height of its middle.
fn next_line(sheet: &mut ChartSheet) -> f64 {
    sheet.bottom += LABEL_HEIGHT;
    sheet.bottom - LABEL_HEIGHT / 2.0
}

fn number_width(sheet: &ChartSheet) -> f64 {
    if sheet.is_narrow { 80.0 } else { 84.0 }
}

fn draw_figures(figures: [String; 3], class: &str, middle: f64, sheet: &mut ChartSheet) {
    for (text, columns_after) in figures.iter().zip([2.0, 1.0, 0.0]) {
        sheet.add_text(class, (sheet.right() - columns_after * number_width(sheet), middle + 4.0), text);
    }
}

/// A path or a key that fits in `ems`.
fn shortened(path: &[u8], ems: f64) -> String {
    fit_both_ends(&legible(path.strip_suffix(b":/").unwrap_or(path)), ems)
}
