//! The lines above the plain picture: title, warning, legend, total, and how to read the graph.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::changes;
use super::look::{Look, MARGIN};
use super::merged::{Remark, TAPE_VERBS};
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
    /// Every line, with its id. The legend's has no text.
    rows: Vec<(&'static str, String)>,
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
        let legend = if old_total.is_some() {
            look.change_colours.legend(&drawn)
        } else {
            look.palette.legend(&drawn)
        };
        let banner = incomplete.map(|reason| format!("Incomplete: {}", legible(reason.as_bytes())));
        let (scope, transfers) = (scope(&tree.remarks), lines_of_transfers(&tree.remarks, look));
        let unless_empty = |text: &String| (!text.is_empty()).then(|| text.clone());
        let largest =
            |heading, sign| line_of(heading, changes::describe_largest(tree, frames, look, sign), look);
        let rows = [
            ("title", Some(look.title.clone())),
            ("subtitle", unless_empty(&look.subtitle)),
            ("scope", unless_empty(&scope)),
            ("incomplete", banner.clone()),
            ("hint", Some(HINT.into())),
            ("legend", (!legend.is_empty()).then(String::new)),
            ("gains", largest("Largest gains", 1)),
            ("drops", largest("Largest losses", -1)),
            (
                "losses",
                line_of(changes::loss_heading(tree), changes::describe_losses(tree, frames, look), look),
            ),
        ];
        let mut rows = Vec::from_iter(rows.into_iter().filter_map(|(id, text)| Some((id, text?))));
        rows.extend_from_slice(&transfers);
        rows.push(("summary", format!("Total: {}{}", look.unit.full(total), change.unwrap_or_default())));
        Header { look, banner, legend, scope, transfers, rows }
    }

    /// The distance from the top of the picture to the first row of boxes, in pixels.
    pub fn height(&self) -> f64 {
        (MARGIN + self.look.font_size * (ROW_HEIGHT * self.rows.len() as f64 + 0.5)).round()
    }

    pub fn write(&self, out: &mut Output) -> Result<()> {
        let em = self.look.font_size;
        for (number, &(id, ref text)) in self.rows.iter().enumerate() {
            let top = MARGIN + em * ROW_HEIGHT * number as f64;
            let (baseline, size) = (top + 1.25 * em, if id == "title" { TITLE_SIZE * em } else { em });
            let (mut indent, mut fill) = (0.0, "currentColor");
            if id == "legend" {
                write!(out, r#"<text id="legend" x="{MARGIN}" y="{baseline:.1}" fill="{fill}">"#)?;
                for (colour, meaning) in &self.legend {
                    write!(out, r#"<tspan fill="{colour}">■</tspan> {meaning}   "#)?;
                }
                writeln!(out, "</text>")?;
                continue;
            }
            if id == "incomplete" {
                let (y, width, height) = (top + 1.0, self.look.plot_width(), ROW_HEIGHT * em - 2.0);
                let place = format!(r#"x="{MARGIN}" y="{y:.1}" width="{width}" height="{height:.1}""#);
                writeln!(out, r##"<rect {place} rx="3" fill="#b3261e"/>"##)?;
                (indent, fill) = (em / 2.0, "#fff");
            }
            // Text that is too long is cut, and given whole in a tooltip.
            let shown = fit(text, (self.look.plot_width() - 2.0 * indent) / size).unwrap_or_default();
            let x = MARGIN + indent;
            write!(out, r#"<text id="{id}" x="{x}" y="{baseline:.1}" font-size="{size}" fill="{fill}">"#)?;
            if shown != *text {
                write!(out, "<title>{}</title>", Xml(text))?;
            }
            writeln!(out, "{}</text>", Xml(&shown))?;
        }
        Ok(())
    }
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
    let headings = [
        "Probably moved, and not counted as a change",
        "Gains that only came back from tape",
        "Losses that only went to tape",
        "Was on tape only, and is no longer here",
    ];
    let line = |(id, heading): (&'static str, &str)| {
        let mut items = Vec::from_iter(remarks.iter().filter_map(|remark| match remark {
            Remark::Moved { kb, from, to } if id == "moved" => {
                Some((kb, format!("{} to {}", shown(from), shown(to))))
            }
            Remark::Tape { verb, kb, path } if id == *verb => Some((kb, shown(path))),
            _ => None,
        }));
        items.sort_by(|one, other| other.0.cmp(one.0).then_with(|| one.1.cmp(&other.1)));
        let items = items.iter().map(|(kb, text)| format!("{text} ({})", human_size(**kb as f64 * 1024.0)));
        Some((id, line_of(heading, items, look)?))
    };
    ["moved"].into_iter().chain(TAPE_VERBS).zip(headings).filter_map(line).collect()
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
