//! The choices that decide how a graph looks, and the measures that follow from them.

use super::count::Unit;
use super::palette::{Background, ChangeColours, PALETTES, Palette};
use super::scene::FrameOrder;

/// The space around the picture, in pixels.
pub const MARGIN: f64 = 10.0;
/// The space between a box's edge and its label, in pixels.
pub const LABEL_PADDING: f64 = 3.0;

/// The width below which a frame is not drawn until a zoom widens it.
#[derive(Clone, Copy)]
pub enum MinWidth {
    Pixels(f64),
    Percent(f64),
}

/// How to draw a graph. Lengths are in pixels, and all text is [`legible`](crate::render::markup::legible).
pub struct Look {
    pub title: String,
    pub subtitle: String,
    pub notes: String,
    /// What a tooltip puts before a frame's name.
    pub name_type: Option<String>,
    pub unit: Unit,
    pub width: f64,
    /// Whether the script must keep `width`. Otherwise it fills the window.
    pub has_fixed_width: bool,
    pub row_height: f64,
    /// Whether the script must keep `row_height`. Otherwise it makes rows taller on a touch screen.
    pub has_fixed_row_height: bool,
    pub min_width: MinWidth,
    pub font: String,
    pub font_size: f64,
    pub palette: Palette,
    pub change_colours: ChangeColours,
    pub background: Background,
    /// Whether the root is at the top.
    pub is_inverted: bool,
    /// Whether the stacks were reversed, so that a line of directories no longer spells a path.
    pub is_reversed: bool,
    pub order: FrameOrder,
    /// How many frames to carry beyond those that the top level shows.
    pub detail: usize,
}

/// The measures are flamegraph.pl's, so that the same options give the same frames.
impl Default for Look {
    fn default() -> Look {
        let (_, (palette, background)) = PALETTES[0];
        Look {
            title: String::new(),
            subtitle: String::new(),
            notes: String::new(),
            name_type: None,
            unit: Unit::named("samples".into()),
            width: 1200.0,
            has_fixed_width: false,
            row_height: 16.0,
            has_fixed_row_height: false,
            min_width: MinWidth::Pixels(0.1),
            font: "Verdana".into(),
            font_size: 12.0,
            palette,
            change_colours: ChangeColours::USUAL,
            background,
            is_inverted: false,
            is_reversed: false,
            order: FrameOrder::Name,
            detail: 100_000,
        }
    }
}

impl Look {
    /// The width of the root's box.
    pub fn plot_width(&self) -> f64 {
        self.width - 2.0 * MARGIN
    }

    /// The least share of the full width that a frame needs to be drawn.
    pub fn min_share(&self) -> f64 {
        match self.min_width {
            MinWidth::Pixels(pixels) => pixels / self.plot_width(),
            MinWidth::Percent(percent) => percent / 100.0,
        }
    }

    pub fn box_height(&self) -> f64 {
        (self.row_height - 1.0).max(1.0)
    }

    /// The distance from the top of a box to the baseline of its label.
    pub fn baseline(&self) -> f64 {
        (self.box_height() / 2.0 + 0.35 * self.font_size).floor()
    }
}
