//! The picture: plain SVG of the top level, then the data and the script that replace it in a browser.

use super::count::Count;
use super::header::Header;
use super::look::{LABEL_PADDING, Look, MARGIN};
use super::name::split_annotation;
use super::palette::{self, Background, Rgb};
use super::scene::{self, Frame};
use super::tree::{FrameTree, ROOT};
use super::{name, script_data};
use crate::cli::{Output, Result};
use crate::render::markup::{Xml, width_in_ems};
use crate::render::page;

const STYLE: &str = include_str!("flame.css");
const SCRIPT: &str = crate::page_script!(
    "frames.js",
    "amounts.js",
    "labels.js",
    "changes.js",
    "header.js",
    "plot.js",
    "details.js",
    "matching.js",
    "search.js",
    "navigation.js",
    "keyboard.js",
    "main.js",
);

/// Writes the whole SVG file. The tree's total must not be zero.
/// `incomplete` is the text of the input's mark, if it had one. It is drawn as a banner.
pub fn write(out: &mut Output, tree: &FrameTree, look: &Look, incomplete: Option<&str>) -> Result<()> {
    let total = tree.count(ROOT);
    debug_assert!(total > 0);
    // The small allowance lets a frame of exactly the least width be drawn, however the product is rounded.
    let least_drawn = ((total as f64 * look.min_share() * (1.0 - 1e-12)) as Count).clamp(1, total);
    let frames = scene::compose(tree, least_drawn, look.detail, look.order);
    let fills = palette::paint(tree, &frames, look.palette, look.change_colours);
    let drawn = || frames.iter().zip(&fills).filter(|(frame, _)| tree.count(frame.node) >= least_drawn);

    let header = Header::new(tree, &frames, &fills, look, incomplete);
    let rows = drawn().map(|(frame, _)| frame.depth + 1).max().unwrap_or(0);
    let picture = Picture { tree, look, top: header.height(), rows };
    picture.write_start(out)?;
    writeln!(out, r#"<g id="plain">"#)?;
    header.write(out)?;
    writeln!(out, r#"<g id="plot">"#)?;
    for (frame, &fill) in drawn() {
        picture.write_frame(out, frame, fill)?;
    }
    writeln!(out, "</g></g>")?;
    page::write_data(out, "settings", &script_data::settings(tree, &frames, look, &header, rows))?;
    script_data::write_frames(out, tree, &frames, &fills, look.palette)?;
    writeln!(out, "<script><![CDATA[\n{SCRIPT}]]></script>\n</svg>")
}

/// The plain picture, which is all that shows where scripts do not run.
struct Picture<'a> {
    tree: &'a FrameTree,
    look: &'a Look,
    /// Where the header ends and the frames begin, in pixels.
    top: f64,
    rows: usize,
}

impl Picture<'_> {
    fn write_start(&self, out: &mut Output) -> Result<()> {
        let Look { width, font_size, background, .. } = self.look;
        let height = self.top + self.rows as f64 * self.look.row_height + MARGIN;
        let (font, ink, Background { top, bottom }) = (Xml(&self.look.font), background.ink(), background);
        let (title, shared_style) = (Xml(&self.look.title), page::STYLE);
        writeln!(
            out,
            r#"<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{font}, sans-serif" font-size="{font_size}" color="{ink}" xml:space="preserve">
<title>{title}</title>
<style><![CDATA[
{shared_style}{STYLE}]]></style>
<linearGradient id="paper" x2="0" y2="1"><stop stop-color="{top}"/><stop offset="1" stop-color="{bottom}"/></linearGradient>
<rect width="100%" height="100%" fill="url(#paper)"/>"#
        )?;
        if !self.look.notes.is_empty() {
            writeln!(out, r#"<desc id="notes">{}</desc>"#, Xml(&self.look.notes))?;
        }
        Ok(())
    }

    fn write_frame(&self, out: &mut Output, frame: &Frame, fill: Rgb) -> Result<()> {
        let (tree, look) = (self.tree, self.look);
        let share_of = |count: Count| count as f64 / tree.count(ROOT) as f64;
        let (count, old_count) = (tree.count(frame.node), tree.old_count(frame.node));
        let (x, room) =
            (MARGIN + share_of(frame.start) * look.plot_width(), share_of(count) * look.plot_width());
        let row = if look.is_inverted { frame.depth } else { self.rows - 1 - frame.depth };
        let (y, height) = (self.top + row as f64 * look.row_height, look.box_height());
        // A sliver has no width to spare for a gap.
        let width = if room > LABEL_PADDING { room - 1.0 } else { room };
        let name = name::shown(split_annotation(tree.name(frame.node)).0);

        write!(out, r#"<rect x="{x:.2}" y="{y}" width="{width:.2}" height="{height}" fill="{fill}">"#)?;
        let (amount, percent) = (look.unit.full(count), 100.0 * share_of(count));
        write!(out, "<title>{} ({}, {percent:.2}%", Xml(&name), Xml(&amount))?;
        if let Some(old) = old_count {
            write!(out, "; was {}; {}", Xml(&look.unit.full(old)), look.unit.change(old, count))?;
        }
        write!(out, ")</title></rect>")?;

        let ems = (width - 2.0 * LABEL_PADDING) / look.font_size;
        if let Some(label) =
            name::fit_label(&name, name::method_start(tree.name(frame.node), look.palette), ems)
                .filter(|_| look.font_size <= look.row_height)
        {
            write!(out, r#"<text x="{:.2}" y="{}">{}"#, x + LABEL_PADDING, y + look.baseline(), Xml(&label))?;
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
