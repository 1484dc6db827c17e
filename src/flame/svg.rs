//! The picture: plain SVG of the top level, then the data and the script that take over in a browser.

use super::count::Count;
use super::detail;
use super::palette::{self, Background, ChangeColours, Palette, Rgb, split_annotation};
use super::scene::{self, Frame, Order};
use super::tree::{ROOT, Tree};
use super::unit::Unit;
use crate::filter::markup::{Xml, fit, legible, width_in_ems};
use crate::filter::{Output, Result};

const STYLE: &str = include_str!("flame.css");
const SCRIPT: &str = include_str!("flame.js");

/// In pixels.
const MARGIN: f64 = 10.0;
const LABEL_PADDING: f64 = 3.0;
/// In ems.
const TITLE_SIZE: f64 = 1.5;
const HEADER_ROW: f64 = 2.0;

#[derive(Clone, Copy)]
pub enum MinWidth {
    Pixels(f64),
    Percent(f64),
}

/// All of its text is [`legible`].
pub struct Look {
    pub title: String,
    pub subtitle: String,
    pub notes: String,
    pub name_type: Option<String>,
    pub unit: Unit,
    pub width: f64,
    pub row_height: f64,
    pub min_width: MinWidth,
    pub font: String,
    pub font_size: f64,
    pub palette: Palette,
    pub change_colours: ChangeColours,
    pub background: Background,
    pub is_inverted: bool,
    pub is_reversed: bool,
    pub order: Order,
    /// How many frames to carry beyond those that the top level shows.
    pub detail: usize,
}

/// The tree's total is not zero. `incomplete` is the reason that it is, if it is.
pub fn write(out: &mut Output, tree: &Tree, look: &Look, incomplete: Option<&str>) -> Result<()> {
    let (total, plot_width) = (tree.count(ROOT), look.width - 2.0 * MARGIN);
    let min_share = match look.min_width {
        MinWidth::Pixels(pixels) => pixels / plot_width,
        MinWidth::Percent(percent) => percent / 100.0,
    };
    // A frame of just the least width is drawn, however the product is rounded.
    let least_drawn = ((total as f64 * min_share * (1.0 - 1e-12)) as Count).min(total);
    let frames = scene::compose(tree, least_drawn, look.detail, look.order);
    let fills = palette::paint(tree, &frames, look.palette, look.change_colours);
    let drawn = || frames.iter().zip(&fills).filter(|(frame, _)| tree.count(frame.node) >= least_drawn);

    let header = header_rows(tree, look, incomplete);
    let picture = Picture {
        tree,
        look,
        plot_width,
        min_share,
        top: (MARGIN + look.font_size * (HEADER_ROW * header.len() as f64 + 0.5)).round(),
        rows: drawn().map(|(frame, _)| frame.depth + 1).max().unwrap_or(0),
    };
    picture.write_start(out)?;
    for (number, row) in header.iter().enumerate() {
        picture.write_header_row(out, row, MARGIN + look.font_size * HEADER_ROW * number as f64)?;
    }
    picture.write_plot_start(out)?;
    for (frame, &fill) in drawn() {
        picture.write_frame(out, frame, fill)?;
    }
    writeln!(out, "</g>")?;
    detail::write(out, tree, &frames, &fills)?;
    writeln!(out, "<script><![CDATA[\n{SCRIPT}]]></script>\n</svg>")
}

enum HeaderRow {
    Title,
    Subtitle,
    Incomplete(String),
    Legend,
    /// The script puts its controls in this row.
    Summary(String),
}

fn header_rows(tree: &Tree, look: &Look, incomplete: Option<&str>) -> Vec<HeaderRow> {
    let rows = [
        Some(HeaderRow::Title),
        (!look.subtitle.is_empty()).then_some(HeaderRow::Subtitle),
        incomplete.map(|reason| HeaderRow::Incomplete(format!("Incomplete: {}", legible(reason.as_bytes())))),
        tree.old_count(ROOT).map(|_| HeaderRow::Legend),
        Some(HeaderRow::Summary(format!("Total: {}", look.unit.full(tree.count(ROOT))))),
    ];
    rows.into_iter().flatten().collect()
}

struct Picture<'a> {
    tree: &'a Tree,
    look: &'a Look,
    plot_width: f64,
    min_share: f64,
    /// Where the header ends and the frames begin.
    top: f64,
    rows: usize,
}

impl Picture<'_> {
    fn write_start(&self, out: &mut Output) -> Result<()> {
        let Look { width, font_size, background, .. } = self.look;
        let height = self.top + self.rows as f64 * self.look.row_height + MARGIN;
        let (font, ink, Background { top, bottom }) = (Xml(&self.look.font), background.ink(), background);
        writeln!(
            out,
            r#"<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{font}, sans-serif" font-size="{font_size}" color="{ink}" xml:space="preserve">
<style><![CDATA[
{STYLE}]]></style>
<linearGradient id="paper" x2="0" y2="1"><stop stop-color="{top}"/><stop offset="1" stop-color="{bottom}"/></linearGradient>
<rect width="100%" height="100%" fill="url(#paper)"/>"#
        )?;
        if !self.look.notes.is_empty() {
            writeln!(out, r#"<desc id="notes">{}</desc>"#, Xml(&self.look.notes))?;
        }
        Ok(())
    }

    fn write_header_row(&self, out: &mut Output, row: &HeaderRow, top: f64) -> Result<()> {
        let (em, width) = (self.look.font_size, self.plot_width);
        let (height, baseline) = (HEADER_ROW * em, top + 1.35 * em);
        let line = |out: &mut Output, id: &str, text: &str, size: f64, indent: f64, style: &str| {
            let shown = fit(text, (width - 2.0 * indent) / size).unwrap_or_default();
            let x = MARGIN + indent;
            write!(out, r#"<text id="{id}" x="{x}" y="{baseline:.1}" font-size="{size}" {style}>"#)?;
            if shown != text {
                write!(out, "<title>{}</title>", Xml(text))?;
            }
            writeln!(out, "{}</text>", Xml(&shown))
        };
        let plain = r#"fill="currentColor""#;
        match row {
            HeaderRow::Title => line(out, "title", &self.look.title, TITLE_SIZE * em, 0.0, plain),
            HeaderRow::Subtitle => line(out, "subtitle", &self.look.subtitle, em, 0.0, plain),
            HeaderRow::Incomplete(text) => {
                let (y, height) = (top + 1.0, height - 2.0);
                let place = format_args!(r#"x="{MARGIN}" y="{y}" width="{width}" height="{height}""#);
                writeln!(out, r##"<rect {place} rx="3" fill="#b3261e"/>"##)?;
                line(out, "incomplete", text, em, em / 2.0, r##"fill="#fff""##)
            }
            HeaderRow::Legend => {
                let ChangeColours { grew, shrank } = self.look.change_colours;
                writeln!(
                    out,
                    r#"<text id="legend" x="{MARGIN}" y="{baseline:.1}" {plain}><tspan fill="{grew}">■</tspan> grew   <tspan fill="{shrank}">■</tspan> shrank   (the stronger the colour, the more of the frame changed)</text>"#
                )
            }
            HeaderRow::Summary(text) => line(
                out,
                "summary",
                text,
                em,
                0.0,
                &format!(r#"{plain} data-top="{top}" data-height="{height}""#),
            ),
        }
    }

    /// The attributes tell the script how to draw the same way.
    fn write_plot_start(&self, out: &mut Output) -> Result<()> {
        let (look, tree) = (self.look, self.tree);
        write!(out, r#"<g id="plot""#)?;
        let numbers = [
            ("margin", MARGIN),
            ("padding", LABEL_PADDING),
            ("top", self.top),
            ("width", self.plot_width),
            ("rows", self.rows as f64),
            ("row-height", look.row_height),
            ("box-height", self.box_height()),
            ("baseline", self.baseline()),
            ("min-share", self.min_share),
            ("unit-bytes", look.unit.bytes.unwrap_or(0).into()),
            ("inverted", look.is_inverted.into()),
            ("reversed", look.is_reversed.into()),
            ("differential", tree.old_count(ROOT).is_some().into()),
        ];
        for (name, number) in numbers {
            write!(out, r#" data-{name}="{number}""#)?;
        }
        if let Some(name_type) = &look.name_type {
            write!(out, r#" data-name-type="{}""#, Xml(name_type))?;
        }
        writeln!(out, r#" data-unit="{}">"#, Xml(&look.unit.name))
    }

    fn box_height(&self) -> f64 {
        (self.look.row_height - 1.0).max(1.0)
    }

    /// Of a label, from the top of its box.
    fn baseline(&self) -> f64 {
        (self.box_height() / 2.0 + 0.35 * self.look.font_size).floor()
    }

    fn write_frame(&self, out: &mut Output, frame: &Frame, fill: Rgb) -> Result<()> {
        let (tree, look) = (self.tree, self.look);
        let share_of = |count: Count| count as f64 / tree.count(ROOT) as f64;
        let (count, old_count) = (tree.count(frame.node), tree.old_count(frame.node));
        let (x, room) = (MARGIN + share_of(frame.start) * self.plot_width, share_of(count) * self.plot_width);
        let row = if look.is_inverted { frame.depth } else { self.rows - 1 - frame.depth };
        let (y, height) = (self.top + row as f64 * look.row_height, self.box_height());
        // A sliver has no width to spare for a gap.
        let width = if room > LABEL_PADDING { room - 1.0 } else { room };
        let name = legible(split_annotation(tree.name(frame.node)).0);

        write!(out, r#"<rect x="{x:.2}" y="{y}" width="{width:.2}" height="{height}" fill="{fill}">"#)?;
        let (amount, percent) = (look.unit.full(count), 100.0 * share_of(count));
        write!(out, "<title>{} ({}, {percent:.2}%", Xml(&name), Xml(&amount))?;
        if let Some(old) = old_count {
            write!(out, "; was {}; {}", Xml(&look.unit.full(old)), look.unit.change(old, count))?;
        }
        write!(out, ")</title></rect>")?;

        let ems = (width - 2.0 * LABEL_PADDING) / look.font_size;
        if let Some(label) = fit(&name, ems).filter(|_| look.font_size <= look.row_height) {
            write!(out, r#"<text x="{:.2}" y="{}">{}"#, x + LABEL_PADDING, y + self.baseline(), Xml(&label))?;
            let size = format!(" {}", look.unit.brief(count));
            let with_change = old_count.map(|old| format!("{size} ({})", look.unit.change(old, count)));
            let fits = |note: &String| width_in_ems(&name) + width_in_ems(note) <= ems;
            if let Some(note) = with_change.into_iter().chain([size]).find(fits) {
                write!(out, "<tspan>{note}</tspan>")?;
            }
            write!(out, "</text>")?;
        }
        out.end_line()
    }
}
