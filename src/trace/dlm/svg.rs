//! The timeline as a picture: plain SVG of the whole trace, and a script that zooms, pans and explains.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::contention::holders;
use super::json;
use super::lane::{self, CALLBACK_MARK, HOLD_BAND, Lane, REFUSAL_MARK, Scale, WAIT_BAND};
use super::mode::Mode;
use super::timeline::{Outcome, Resource, Timeline};
use crate::filter::markup::{Xml, fit, legible, width_in_ems};
use crate::filter::units::with_commas;
use crate::filter::{Output, Result};
use crate::trace::time::{micros_text, seconds_text};

const STYLE: &str = include_str!("timeline.css");
const SCRIPT: &str = include_str!("timeline.js");

/// In pixels.
const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 14.0;
const FONT_SIZE: f64 = 12.0;
const TEXT_ROW: f64 = 18.0;
/// The legend and the time axis, which stay in view.
const RULER_HEIGHT: f64 = 54.0;
const NAME_WIDTH: f64 = 190.0;
const MOST_NODE_WIDTH: f64 = 150.0;
const RESOURCE_PADDING: f64 = 4.0;
const LEAST_RESOURCE_HEIGHT: f64 = 42.0;
const TICK_SPACING: f64 = 110.0;

/// `incomplete` is the reason that it is, if it is.
pub fn write(out: &mut Output, timeline: &Timeline, incomplete: Option<&str>) -> Result<()> {
    let scale = scale_of(timeline);
    let mut remarks = vec![("remark", summary(timeline, scale))];
    if timeline.nodes.len() > 1 {
        let clocks = timeline
            .nodes
            .iter()
            .map(|node| format!("{} {}", node.name, node.offset.text().replace("+-", "±")));
        remarks.push(("remark", format!("Clocks: {}", Vec::from_iter(clocks).join(";  "))));
    }
    remarks
        .extend(incomplete.map(|reason| ("warning", format!("Incomplete: {}", legible(reason.as_bytes())))));
    let ruler_top = 36.0 + TEXT_ROW * remarks.len() as f64;
    let plot_top = ruler_top + RULER_HEIGHT;
    let plot_bottom = plot_top + timeline.resources.iter().map(height_of).sum::<f64>();
    let height = plot_bottom + MARGIN;

    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">"#
    )?;
    writeln!(out, "<style><![CDATA[\n{STYLE}]]></style>")?;
    writeln!(out, r#"<rect class="paper" width="100%" height="100%"/>"#)?;
    writeln!(out, r#"<text class="heading" x="{MARGIN}" y="27">DLM locks</text>"#)?;
    for (row, (class, remark)) in remarks.iter().enumerate() {
        write_label(out, class, (MARGIN, 47.0 + TEXT_ROW * row as f64), remark, WIDTH)?;
    }

    let ticks = ticks(scale);
    let grid = String::from_iter(ticks.iter().map(|(x, _)| format!("M{x:.1} {plot_top}V{plot_bottom}")));
    writeln!(out, r#"<path id="grid" d="{grid}"/>"#)?;
    let shows_lockspace =
        timeline.resources.iter().any(|other| other.lockspace != timeline.resources[0].lockspace);
    let mut top = plot_top;
    for resource in &timeline.resources {
        writeln!(out, r#"<g class="resource" transform="translate(0 {top})">"#)?;
        write_names(out, resource, shows_lockspace)?;
        write_lanes(out, resource, timeline, scale)?;
        top += height_of(resource);
        writeln!(out, r#"<line class="rule" x2="100%" y1="{0}" y2="{0}"/></g>"#, height_of(resource) - 0.5)?;
    }
    write_ruler(out, ruler_top, scale, &ticks)?;

    let settings = [
        ("nodes", json::strings(timeline.nodes.iter().map(|node| node.name.as_str()))),
        ("extents", {
            let extents = timeline
                .nodes
                .iter()
                .map(|node| [node.first_event, node.last_event].map(|time| time - scale.start));
            format!("{:?}", Vec::from_iter(extents))
        }),
        ("modes", json::strings(Mode::ALL.map(Mode::name))),
        ("outcomes", json::strings(Outcome::NAMES)),
        ("origin", scale.start.to_string()),
        ("length", scale.length.to_string()),
        ("left", scale.left.to_string()),
        ("margin", MARGIN.to_string()),
        ("rulerTop", ruler_top.to_string()),
        ("rulerHeight", RULER_HEIGHT.to_string()),
        ("plotBottom", plot_bottom.to_string()),
        ("laneHeight", lane::HEIGHT.to_string()),
        ("holdBand", format!("[{},{}]", HOLD_BAND.top, HOLD_BAND.height)),
        ("waitBand", format!("[{},{}]", WAIT_BAND.top, WAIT_BAND.height)),
        ("callbackMark", json::string(CALLBACK_MARK)),
        ("refusalMark", json::string(REFUSAL_MARK)),
        ("markSpacing", lane::MARK_SPACING.to_string()),
        ("tickSpacing", TICK_SPACING.to_string()),
        ("leastLabelled", lane::LEAST_LABELLED.to_string()),
    ];
    let settings = settings.map(|(key, value)| format!("\"{key}\":{value}")).join(",");
    writeln!(out, r#"<metadata id="settings">{{{}}}</metadata>"#, Xml(&settings))?;
    writeln!(out, "<script><![CDATA[\n{SCRIPT}]]></script>\n</svg>")
}

fn scale_of(timeline: &Timeline) -> Scale {
    let spans = || timeline.resources.iter().flat_map(|resource| &resource.spans);
    let start = spans().map(|span| span.start).min().unwrap_or_default();
    let end = spans().map(|span| span.end).max().unwrap_or_default();
    let node_ems = timeline.nodes.iter().map(|node| width_in_ems(&node.name)).fold(0.0, f64::max);
    let left = MARGIN + NAME_WIDTH + (node_ems * FONT_SIZE).ceil().min(MOST_NODE_WIDTH) + MARGIN;
    Scale { start, length: (end - start).max(1), left, width: WIDTH - MARGIN - left }
}

fn summary(timeline: &Timeline, scale: Scale) -> String {
    let (shown, all) = (timeline.resources.len(), timeline.resource_count);
    let waits = timeline.resources.iter().map(|resource| resource.waits().count()).sum::<usize>();
    format!(
        "{}{} over {}, the most waited-for first. {} waited {} in all.",
        if shown < all { format!("{} of ", with_commas(shown)) } else { String::new() },
        counted(all, "resource"),
        micros_text(scale.length as u128),
        counted(waits, "request"),
        micros_text(timeline.resources.iter().map(Resource::waited).sum())
    )
}

fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", with_commas(count), if count == 1 { "" } else { "s" })
}

fn height_of(resource: &Resource) -> f64 {
    let lanes = HashSet::<_>::from_iter(resource.spans.iter().map(|span| span.node)).len();
    (lanes as f64 * lane::HEIGHT + 2.0 * RESOURCE_PADDING).max(LEAST_RESOURCE_HEIGHT)
}

/// Text that is cut to `width` has the whole of it as a tooltip.
fn write_label(out: &mut Output, class: &str, (x, y): (f64, f64), text: &str, width: f64) -> Result<()> {
    let shown = fit(text, width / FONT_SIZE).unwrap_or_default();
    write!(out, r#"<text class="{class}" x="{x}" y="{y}">{}"#, Xml(&shown))?;
    if shown != text {
        write!(out, "<title>{}</title>", Xml(text))?;
    }
    writeln!(out, "</text>")
}

fn write_names(out: &mut Output, resource: &Resource, shows_lockspace: bool) -> Result<()> {
    let (title, lockspace) = (resource.title(), resource.lockspace);
    writeln!(out, "<desc>{} in lockspace {lockspace}</desc>", Xml(&title))?;
    write_label(out, "name", (MARGIN, 19.0), &title, NAME_WIDTH - 16.0)?;
    let place = if shows_lockspace { format!(" in {lockspace}") } else { String::new() };
    writeln!(
        out,
        r#"<text class="total" x="{MARGIN}" y="34">waited {}{place}</text>"#,
        micros_text(resource.waited())
    )
}

fn write_lanes(out: &mut Output, resource: &Resource, timeline: &Timeline, scale: Scale) -> Result<()> {
    let holders = holders(&resource.spans);
    let mut lanes = BTreeMap::new();
    for (span, holders) in resource.spans.iter().zip(&holders) {
        let new_lane = || Lane { node: span.node, spans: Vec::new(), callbacks: Vec::new() };
        lanes.entry(span.node).or_insert_with(new_lane).spans.push((span, holders));
    }
    for callback in &resource.callbacks {
        lanes.entry(callback.node).and_modify(|lane| lane.callbacks.push(callback));
    }
    for (row, lane) in lanes.values().enumerate() {
        writeln!(
            out,
            r#"<g class="lane" transform="translate(0 {})">"#,
            RESOURCE_PADDING + row as f64 * lane::HEIGHT
        )?;
        let name = &timeline.nodes[usize::from(lane.node)].name;
        write_label(out, "node", (scale.left - 8.0, 15.0), name, MOST_NODE_WIDTH)?;
        write!(out, "<g>")?;
        lane.write_shapes(out, scale, &timeline.nodes)?;
        write!(out, "</g>\n<metadata>")?;
        lane.write_data(out, scale.start)?;
        writeln!(out, "</metadata></g>")?;
    }
    Ok(())
}

/// Round times, with where they are.
fn ticks(scale: Scale) -> Vec<(f64, String)> {
    let least = (scale.length as f64 * TICK_SPACING / scale.width).ceil() as i64;
    let power = 10_i64.pow(least.ilog10());
    let step =
        [1, 2, 5].into_iter().map(|factor| factor * power).find(|&step| step >= least).unwrap_or(10 * power);
    let spare_zeros = step.ilog10().min(6) as usize;
    let times = ((scale.start - 1).div_euclid(step) + 1..).map(|index| index * step);
    let tick = |time| {
        let text = seconds_text(time);
        (scale.x(time), text[..text.len() - spare_zeros].trim_end_matches('.').to_owned())
    };
    times.take_while(|&time| time <= scale.start + scale.length).map(tick).collect()
}

fn write_ruler(out: &mut Output, top: f64, scale: Scale, ticks: &[(f64, String)]) -> Result<()> {
    writeln!(out, r#"<g id="ruler" transform="translate(0 {top})">"#)?;
    writeln!(out, r#"<rect class="paper" width="100%" height="{RULER_HEIGHT}"/>"#)?;
    let (hold, wait) = ("m0 10h18v12h-18z", "m0 13h18v6h-18z");
    let (callback, refusal) = (format!("m12 11{CALLBACK_MARK}"), format!("m12-5{REFUSAL_MARK}"));
    let modes = Mode::ALL[1..].iter().chain(&Mode::ALL[..1]);
    let holds = modes.map(|&mode| (format!("mode{}", mode as usize), hold, mode.name()));
    let others = [
        ("wait", wait, "waiting"),
        ("callback", &callback, "blocking callback"),
        ("refusal", &refusal, "refused or deadlock"),
        ("doubt", hold, "release not seen"),
        ("silent", hold, "outside the node's trace"),
    ];
    writeln!(out, r#"<g id="legend"><text x="{MARGIN}" y="20">Held:</text>"#)?;
    let mut x = MARGIN + 38.0;
    for (class, shape, meaning) in
        holds.chain(others.map(|(class, shape, meaning)| (class.into(), shape, meaning)))
    {
        writeln!(
            out,
            r#"<path class="{class}" d="M{x} 0{shape}"/><text x="{}" y="20">{meaning}</text>"#,
            x + 23.0
        )?;
        x += (40.0 + width_in_ems(meaning) * FONT_SIZE * 0.85).round();
    }
    writeln!(out, r#"</g><text class="node" x="{}" y="46">seconds</text>"#, scale.left - 8.0)?;
    write!(out, r#"<g id="ticks">"#)?;
    for (x, label) in ticks {
        write!(
            out,
            r#"<text x="{:.1}" y="46">{label}</text><path d="M{x:.1} 36V{RULER_HEIGHT}"/>"#,
            x + 4.0
        )?;
    }
    writeln!(out, r#"</g><line class="edge" x2="100%" y1="{0}" y2="{0}"/></g>"#, RULER_HEIGHT - 0.5)
}
