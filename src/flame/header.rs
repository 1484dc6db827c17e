//! The lines above the plain picture: title, warning, legend, total, and how to read the graph.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::changes;
use super::look::{Look, MARGIN};
use super::merged::Remark;
use super::name::shown;
use super::palette::{LegendEntry, Rgb};
use super::scene::Frame;
use super::tree::{FrameTree, ROOT};
use crate::cli::{Output, Result};
use crate::render::markup::{Xml, fit, legible, width_in_ems};
use crate::text::calendar::{Date, format_time};
use crate::text::units::human_size;

/// As a multiple of the font size.
const TITLE_SIZE: f64 = 1.5;
/// The distance between two lines of the header, as a multiple of the font size.
const ROW_HEIGHT: f64 = 1.8;

const HINT: &str =
    "The width of a box is its share of the total. Open this file in a browser to zoom and search.";

/// What the header says. The script builds its own header from the public parts.
pub struct Header<'a> {
    look: &'a Look,
    /// The warning that the input was incomplete.
    pub banner: Option<String>,
    pub legend: Vec<LegendEntry>,
    /// Which scans were compared, and whether they are parts.
    pub scope: String,
    /// The lines about what only moved, and about tape, each with its id.
    pub transfers: Vec<(&'static str, String)>,
    /// The lines that name what changed in a differential graph, each with its id.
    changes: Vec<(&'static str, String)>,
    summary: String,
}

enum HeaderRow<'a> {
    Title,
    Banner(&'a str),
    Legend,
    Text { id: &'static str, text: &'a str },
}

impl<'a> Header<'a> {
    pub fn new(
        tree: &FrameTree,
        frames: &[Frame],
        fills: &[Rgb],
        look: &'a Look,
        incomplete: Option<&str>,
    ) -> Self {
        let (total, old_total) = (tree.count(ROOT), tree.old_count(ROOT));
        let change =
            old_total.map(|old| format!("; was {}; {}", look.unit.brief(old), look.unit.change(old, total)));
        let boxes = frames.iter().zip(fills).filter(|(frame, _)| tree.count(frame.node) > 0);
        let drawn = HashSet::from_iter(boxes.map(|(_, &fill)| fill));
        Header {
            look,
            banner: incomplete.map(|reason| format!("Incomplete: {}", legible(reason.as_bytes()))),
            legend: if old_total.is_some() {
                look.change_colours.legend(&drawn)
            } else {
                look.palette.legend(&drawn)
            },
            scope: scope(&tree.remarks),
            transfers: lines_of_transfers(&tree.remarks, look),
            changes: lines_of_changes(tree, frames, look),
            summary: format!("Total: {}{}", look.unit.full(total), change.unwrap_or_default()),
        }
    }

    fn rows(&self) -> impl Iterator<Item = HeaderRow<'_>> {
        let subtitle = &self.look.subtitle;
        let rows = [
            Some(HeaderRow::Title),
            (!subtitle.is_empty()).then_some(HeaderRow::Text { id: "subtitle", text: subtitle }),
            (!self.scope.is_empty()).then_some(HeaderRow::Text { id: "scope", text: &self.scope }),
            self.banner.as_deref().map(HeaderRow::Banner),
            Some(HeaderRow::Text { id: "hint", text: HINT }),
            (!self.legend.is_empty()).then_some(HeaderRow::Legend),
        ];
        let changes =
            self.changes.iter().chain(&self.transfers).map(|(id, text)| HeaderRow::Text { id, text });
        rows.into_iter()
            .flatten()
            .chain(changes)
            .chain([HeaderRow::Text { id: "summary", text: &self.summary }])
    }

    /// The distance from the top of the picture to the first row of boxes, in pixels.
    pub fn height(&self) -> f64 {
        (MARGIN + self.look.font_size * (ROW_HEIGHT * self.rows().count() as f64 + 0.5)).round()
    }

    pub fn write(&self, out: &mut Output) -> Result<()> {
        let em = self.look.font_size;
        for (number, row) in self.rows().enumerate() {
            let top = MARGIN + em * ROW_HEIGHT * number as f64;
            let line = TextStyle { baseline: top + 1.25 * em, size: em, indent: 0.0, fill: "currentColor" };
            match row {
                HeaderRow::Title => self.write_line(
                    out,
                    "title",
                    &self.look.title,
                    TextStyle { size: TITLE_SIZE * em, ..line },
                )?,
                HeaderRow::Text { id, text } => self.write_line(out, id, text, line)?,
                HeaderRow::Banner(text) => {
                    let (y, width, height) = (top + 1.0, self.look.plot_width(), ROW_HEIGHT * em - 2.0);
                    let place = format!(r#"x="{MARGIN}" y="{y:.1}" width="{width}" height="{height:.1}""#);
                    writeln!(out, r##"<rect {place} rx="3" fill="#b3261e"/>"##)?;
                    self.write_line(
                        out,
                        "incomplete",
                        text,
                        TextStyle { indent: em / 2.0, fill: "#fff", ..line },
                    )?;
                }
                HeaderRow::Legend => {
                    write!(
                        out,
                        r#"<text id="legend" x="{MARGIN}" y="{:.1}" fill="currentColor">"#,
                        line.baseline
                    )?;
                    for (colour, meaning) in &self.legend {
                        write!(out, r#"<tspan fill="{colour}">■</tspan> {meaning}   "#)?;
                    }
                    writeln!(out, "</text>")?;
                }
            }
        }
        Ok(())
    }

    /// Text that is too long is cut, and given whole in a tooltip.
    fn write_line(&self, out: &mut Output, id: &str, text: &str, line: TextStyle) -> Result<()> {
        let TextStyle { baseline, size, indent, fill } = line;
        let shown = fit(text, (self.look.plot_width() - 2.0 * indent) / size).unwrap_or_default();
        let x = MARGIN + indent;
        write!(out, r#"<text id="{id}" x="{x}" y="{baseline:.1}" font-size="{size}" fill="{fill}">"#)?;
        if shown != text {
            write!(out, "<title>{}</title>", Xml(text))?;
        }
        writeln!(out, "{}</text>", Xml(&shown))
    }
}

/// The place and style of a line of text. Lengths are in pixels.
struct TextStyle {
    baseline: f64,
    size: f64,
    indent: f64,
    fill: &'static str,
}

fn lines_of_changes(tree: &FrameTree, frames: &[Frame], look: &Look) -> Vec<(&'static str, String)> {
    let largest = |heading, sign| line_of(heading, changes::describe_largest(tree, frames, look, sign), look);
    let lines = [
        ("gains", largest("Largest gains", 1)),
        ("drops", largest("Largest losses", -1)),
        ("losses", line_of(changes::loss_heading(tree), changes::describe_losses(tree, frames, look), look)),
    ];
    lines.into_iter().filter_map(|(id, line)| Some((id, line?))).collect()
}

fn scope(remarks: &[Remark]) -> String {
    let sentences = remarks.iter().filter_map(|remark| match remark {
        Remark::Compared { old, new } => {
            let date = |time| Date::of(time).to_string();
            let spell = if date(*old) == date(*new) { format_time } else { date };
            Some(format!("The change from {} to {}.", spell(*old), spell(*new)))
        }
        Remark::Part(tags) => Some(format!("Only a part of a scan: {}.", shown(tags))),
        _ => None,
    });
    Vec::from_iter(BTreeSet::from_iter(sentences)).join(" ")
}

fn lines_of_transfers(remarks: &[Remark], look: &Look) -> Vec<(&'static str, String)> {
    let mut kinds = [
        ("moved", "Probably moved, and not counted as a change", Vec::new()),
        ("recalled", "Gains that only came back from tape", Vec::new()),
        ("migrated", "Losses that only went to tape", Vec::new()),
        ("lost", "Was on tape only, and is no longer here", Vec::new()),
    ];
    for remark in remarks {
        match remark {
            Remark::Moved { kb, from, to } => {
                kinds[0].2.push((kb, format!("{} to {}", shown(from), shown(to))))
            }
            Remark::Recalled { kb, path } => kinds[1].2.push((kb, shown(path))),
            Remark::Migrated { kb, path } => kinds[2].2.push((kb, shown(path))),
            Remark::Lost { kb, path } => kinds[3].2.push((kb, shown(path))),
            Remark::Compared { .. } | Remark::Part(_) => {}
        }
    }
    let line = |(id, heading, mut items): (_, _, Vec<(&u64, String)>)| {
        items.sort_by(|one, other| other.0.cmp(one.0).then_with(|| one.1.cmp(&other.1)));
        let items = items.iter().map(|(kb, text)| format!("{text} ({})", human_size(**kb as f64 * 1024.0)));
        Some((id, line_of(heading, items, look)?))
    };
    kinds.into_iter().filter_map(line).collect()
}

/// A heading with the first item, and as many more as fit. Without items there is no line.
fn line_of(heading: &str, mut items: impl Iterator<Item = String>, look: &Look) -> Option<String> {
    const MORE: &str = ", and more";
    let ems = look.plot_width() / look.font_size;
    let mut line = format!("{heading}: {}", items.next()?);
    for item in items {
        let longer = format!("{line}, {item}");
        if width_in_ems(&longer) + width_in_ems(MORE) > ems {
            return Some(line + MORE);
        }
        line = longer;
    }
    Some(line)
}
