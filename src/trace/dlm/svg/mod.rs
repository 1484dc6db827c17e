//! The timeline as one SVG file, which holds two views of it.
//!
//! A viewer that runs no scripts shows the still picture of the whole trace. In a browser the script
//! replaces that with a page that fits the window, and can be zoomed and searched. Both views take their
//! words from [`captions`] and [`legend`], and their shapes from [`lane`].
//!
//! | script | job |
//! |---|---|
//! | `model.js` | reads what [`data`] wrote |
//! | `view.js` | the times in view, and how times are spelled |
//! | `layout.js` | builds the page's elements |
//! | `draw.js` | draws the axis and the lanes |
//! | `explain.js` | finds what is under the pointer, and words its tooltip |
//! | `navigate.js` | zooming and searching, and their record in the URL |
//! | `steps.js` | stepping through deadlocks, refusals and the longest waits |
//! | `input.js` | the mouse, touch and the keyboard; it starts the page |

mod captions;
mod data;
mod lane;
mod legend;
mod still;

use super::timeline::Timeline;
use crate::cli::{Output, Result};
use crate::render::markup::Xml;
use crate::render::page;
use captions::Captions;
use lane::Lane;
use still::Still;

const STYLE: &str = concat!(include_str!("still.css"), include_str!("page.css"));
const SCRIPT: &str = crate::page_script!(
    "model.js",
    "view.js",
    "layout.js",
    "draw.js",
    "explain.js",
    "navigate.js",
    "steps.js",
    "input.js"
);

/// Writes the picture. If events are missing, `incomplete` says why, and is shown as a warning.
pub fn write(out: &mut Output, timeline: &Timeline, incomplete: Option<&str>) -> Result<()> {
    let captions = Captions::new(timeline, incomplete);
    let lanes = Vec::from_iter(timeline.resources.iter().map(Lane::all_of));
    let still = Still::new(timeline, &lanes, &captions);
    let (width, height) = (still::WIDTH, still.height());

    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
    )?;
    writeln!(out, "<title>{}</title>", Xml(&captions.title))?;
    writeln!(out, "<style><![CDATA[\n{}{STYLE}]]></style>", page::STYLE)?;
    still.write(out)?;
    page::write_data(out, "timeline", &data::of(timeline, &lanes, &captions, still.scale))?;
    writeln!(out, "<script><![CDATA[\n{SCRIPT}]]></script>\n</svg>")
}
