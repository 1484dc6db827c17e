//! A picture that is written from the top down. Lengths are in pixels.

use crate::render::markup::{Xml, fit, legible, width_in_ems};

pub const FONT_SIZE: f64 = 12.0;
/// How many times as wide as its estimate a bold text can be.
const BOLD_WIDENING: f64 = 1.1;
/// A longer paragraph, such as a selection of many paths, is cut.
const LONGEST_PARAGRAPH_EMS: f64 = 300.0;

/// A kind of paragraph: its CSS classes, its font size, and how many times as wide as its estimate its text can be.
pub struct ChartStyle(&'static str, f64, f64);

impl ChartStyle {
    pub const TITLE: Self = Self("title", 20.0, BOLD_WIDENING);
    pub const HEADING: Self = Self("heading", 14.0, BOLD_WIDENING);
    pub const LEAD: Self = Self("lead", 14.0, 1.0);
    pub const MUTED_LEAD: Self = Self("lead muted", 14.0, 1.0);
    pub const ALARM: Self = Self("lead alarm", 14.0, BOLD_WIDENING);
    pub const FOOTNOTE: Self = Self("muted", FONT_SIZE, 1.0);
}

/// The SVG elements so far, and the room that they take.
pub struct ChartSheet {
    /// Whether it is for a phone, where names stand under a plot and not beside it.
    pub is_narrow: bool,
    pub width: f64,
    pub margin: f64,
    /// Where the next part goes.
    pub bottom: f64,
    pub elements: String,
}

impl ChartSheet {
    pub fn wide() -> ChartSheet {
        ChartSheet { is_narrow: false, width: 1100.0, margin: 24.0, bottom: 18.0, elements: String::new() }
    }

    pub fn narrow() -> ChartSheet {
        ChartSheet { is_narrow: true, width: 380.0, margin: 10.0, bottom: 6.0, elements: String::new() }
    }

    pub fn right(&self) -> f64 {
        self.width - self.margin
    }

    pub fn add(&mut self, element: &str) {
        self.elements.extend([element, "\n"]);
    }

    /// `text` must be [`legible`].
    pub fn add_text(&mut self, class: &str, (x, y): (f64, f64), text: &str) {
        self.add(&format!(r#"<text class="{class}" x="{x:.1}" y="{y:.1}">{}</text>"#, Xml(text)));
    }

    /// Adds any text at the bottom, on as many lines as it needs.
    pub fn add_paragraph(&mut self, ChartStyle(class, font_size, widening): ChartStyle, text: &str) {
        let text = fit(&legible(text.as_bytes()), LONGEST_PARAGRAPH_EMS).unwrap_or_default();
        let ems = (self.right() - self.margin) / font_size / widening;
        for line in wrapped(&text, ems) {
            self.bottom += 1.5 * font_size;
            self.add_text(class, (self.margin, self.bottom - 0.35 * font_size), &line);
        }
    }
}

/// Breaks text at spaces into lines of at most `ems`. A word that is longer loses its end.
fn wrapped(text: &str, ems: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if width_in_ems(&format!("{line} {word}")) <= ems => line.extend([" ", word]),
            _ => lines.extend(fit(word, ems)),
        }
    }
    lines
}
