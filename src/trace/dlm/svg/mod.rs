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
use captions::Captions;
use lane::{Lane, TimeScale};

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

/// What both views are made from.
struct LockPicture<'a> {
    timeline: &'a Timeline,
    /// Those of each resource.
    lanes: Vec<Vec<Lane<'a>>>,
    captions: Captions,
    legend: Vec<legend::LockLegendEntry>,
    scale: TimeScale,
}

/// Writes the picture. If events are missing, `incomplete` says why, and is shown as a warning.
pub fn write(out: &mut Output, timeline: &Timeline, incomplete: Option<&str>) -> Result<()> {
    let picture = LockPicture {
        timeline,
        lanes: timeline.resources.iter().map(Lane::all_of).collect(),
        captions: Captions::new(timeline, incomplete),
        legend: legend::entries(timeline),
        scale: still::time_scale(timeline),
    };
    still::write(out, &picture)?;
    data::write(out, &picture)?;
    writeln!(out, "<script><![CDATA[\n{SCRIPT}]]></script>\n</svg>")
}
