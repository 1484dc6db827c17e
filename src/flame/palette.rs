//! The colours of frames and of the background. A frame's colour is the same on every run.

use std::fmt;

use bstr::ByteSlice;
use hashbrown::HashSet;

use super::count::Count;
use super::name::{is_in_java_package, split_annotation};
use super::scene::Frame;
use super::tree::{FrameTree, ROOT};

/// A colour, as `0xrrggbb`. It is shown as `#rrggbb`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rgb(u32);

impl Rgb {
    fn channels(self) -> [f64; 3] {
        [16, 8, 0].map(|shift| f64::from((self.0 >> shift) & 0xff))
    }

    fn towards(self, other: Rgb, share: f64) -> Rgb {
        let pairs = self.channels().into_iter().zip(other.channels());
        Rgb(pairs.fold(0, |rgb, (from, to)| rgb << 8 | (from + (to - from) * share).round() as u32))
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "#{:06x}", self.0)
    }
}

/// A range of colours, all light enough for black text.
#[derive(Clone, Copy, PartialEq)]
pub struct Hue(Rgb, Rgb);

impl Hue {
    fn shade(self, number: u32) -> Rgb {
        self.0.towards(self.1, f64::from(number) / f64::from(SHADES - 1))
    }
}

/// Each hue has only this many shades, because the script draws one path for each colour.
const SHADES: u32 = 24;
const HOT: Hue = Hue(Rgb(0xf2704e), Rgb(0xfdd160));
const MEM: Hue = Hue(Rgb(0x3fbf9a), Rgb(0xb4e672));
const IO: Hue = Hue(Rgb(0x8e92e8), Rgb(0xaed2f7));
const RED: Hue = Hue(Rgb(0xee6a62), Rgb(0xfba396));
const GREEN: Hue = Hue(Rgb(0x55bd62), Rgb(0xa5e494));
const BLUE: Hue = Hue(Rgb(0x6c9cf0), Rgb(0xabcdfb));
const AQUA: Hue = Hue(Rgb(0x47bfc7), Rgb(0x9ce8e2));
const YELLOW: Hue = Hue(Rgb(0xd6bd38), Rgb(0xf5e678));
const PURPLE: Hue = Hue(Rgb(0xb083e0), Rgb(0xdcb8f5));
const ORANGE: Hue = Hue(Rgb(0xf08d2e), Rgb(0xfdbd6e));
const GREY: Rgb = Rgb(0xcfcbc6);
const UNCHANGED: Rgb = Rgb(0xe6e4e1);

/// How a frame's name decides its colour.
#[derive(Clone, Copy, PartialEq)]
pub enum Palette {
    /// One hue for all frames, whose shades mean nothing.
    Plain(Hue),
    Java,
    Js,
    Perl,
    /// Blocked stacks, then `--`, then the stacks that woke them.
    Chain,
}

/// Each palette, with the background that goes with it.
pub const PALETTES: [(&str, (Palette, Background)); 15] = [
    ("hot", (Palette::Plain(HOT), YELLOW_PAPER)),
    ("mem", (Palette::Plain(MEM), GREEN_PAPER)),
    ("io", (Palette::Plain(IO), BLUE_PAPER)),
    ("wakeup", (Palette::Plain(AQUA), BLUE_PAPER)),
    ("chain", (Palette::Chain, BLUE_PAPER)),
    ("java", (Palette::Java, YELLOW_PAPER)),
    ("js", (Palette::Js, YELLOW_PAPER)),
    ("perl", (Palette::Perl, YELLOW_PAPER)),
    ("red", (Palette::Plain(RED), GREY_PAPER)),
    ("green", (Palette::Plain(GREEN), GREY_PAPER)),
    ("blue", (Palette::Plain(BLUE), GREY_PAPER)),
    ("aqua", (Palette::Plain(AQUA), GREY_PAPER)),
    ("yellow", (Palette::Plain(YELLOW), GREY_PAPER)),
    ("purple", (Palette::Plain(PURPLE), GREY_PAPER)),
    ("orange", (Palette::Plain(ORANGE), GREY_PAPER)),
];

/// One entry of a legend: a colour, and what it means.
pub type LegendEntry = (Rgb, &'static str);

impl Palette {
    /// What the hues of the `drawn` colours mean. It is empty for a palette in which they mean nothing.
    pub fn legend(self, drawn: &HashSet<Rgb>) -> Vec<LegendEntry> {
        let native = [(YELLOW, "C++"), (ORANGE, "kernel"), (RED, "other native code")];
        let hues = match self {
            Palette::Plain(_) => Vec::new(),
            Palette::Java => [&[(GREEN, "Java"), (AQUA, "inlined")], &native[..]].concat(),
            Palette::Js => [&[(GREEN, "JavaScript"), (AQUA, "built-in")], &native[..]].concat(),
            Palette::Perl => [&[(GREEN, "Perl")], &native[..]].concat(),
            Palette::Chain => vec![(BLUE, "blocked"), (AQUA, "waker")],
        };
        let is_drawn = |(hue, _): &(Hue, _)| (0..SHADES).any(|shade| drawn.contains(&hue.shade(shade)));
        hues.into_iter().filter(is_drawn).map(|(hue, meaning)| (hue.shade(SHADES / 3), meaning)).collect()
    }

    fn hue(self, name: &[u8], annotation: Option<u8>, is_waker: bool) -> Hue {
        let has = |text: &str| name.contains_str(text);
        match (self, annotation) {
            (Palette::Plain(hue), _) => hue,
            (Palette::Chain, _) if is_waker || annotation == Some(b'w') => AQUA,
            (Palette::Chain, _) => BLUE,
            (_, Some(b'k')) => ORANGE,
            (Palette::Java, Some(b'j')) => GREEN,
            (Palette::Java, Some(b'i')) => AQUA,
            (Palette::Java, _) if is_in_java_package(name) || has(":::") => GREEN,
            (Palette::Js, Some(b'j')) if has("/") => GREEN,
            (Palette::Js, Some(b'j')) => AQUA,
            _ if has("::") => YELLOW,
            (Palette::Js, _) if has("/") && has(".js") => GREEN,
            (Palette::Js, _) if has(":") => AQUA,
            (Palette::Perl, _) if has("Perl") || has(".pl") => GREEN,
            _ => RED,
        }
    }

    fn colour(self, name: &[u8], is_waker: bool) -> Rgb {
        if matches!(name, b"-" | b"--") {
            return GREY;
        }
        let (name, annotation) = split_annotation(name);
        // FNV-1a, then a multiplication that spreads its last byte over the high bits.
        let hash = name
            .iter()
            .fold(0x811c_9dc5u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        self.hue(name, annotation, is_waker).shade((hash.wrapping_mul(0x9e37_79b1) >> 16) % SHADES)
    }
}

/// The strongest colours of a differential graph.
#[derive(Clone, Copy)]
pub struct ChangeColours {
    pub grew: Rgb,
    pub shrank: Rgb,
}

impl ChangeColours {
    pub const USUAL: Self = ChangeColours { grew: Rgb(0xf5564a), shrank: Rgb(0x4f8df5) };
    pub const NEGATED: Self = ChangeColours { grew: Self::USUAL.shrank, shrank: Self::USUAL.grew };

    pub fn legend(self, drawn: &HashSet<Rgb>) -> Vec<LegendEntry> {
        let strengths = || (1..=SHADES).map(|shade| f64::from(shade) / f64::from(SHADES));
        let is_drawn =
            |colour| strengths().any(|strength| drawn.contains(&UNCHANGED.towards(colour, strength)));
        let grew = "grew (the stronger the colour, the more of the box changed)";
        let shrank = (self.shrank, "shrank (the stronger the colour, the more of the box changed)");
        match (is_drawn(self.grew), is_drawn(self.shrank)) {
            (true, true) => vec![(self.grew, "grew"), shrank],
            (true, false) => vec![(self.grew, grew)],
            (false, has_shrunk) => Vec::from_iter(has_shrunk.then_some(shrank)),
        }
    }

    /// The strength is the change's share of the frame, and not of the whole graph, so that colours stay
    /// useful at any zoom. The square root keeps a change of a few percent visible.
    fn colour(self, old: Count, new: Count) -> Rgb {
        let share = old.abs_diff(new) as f64 / old.max(new) as f64;
        let strength = (share.sqrt() * f64::from(SHADES)).ceil() / f64::from(SHADES);
        UNCHANGED.towards(if new > old { self.grew } else { self.shrank }, strength)
    }
}

/// The colour of each frame of a scene.
pub fn paint(tree: &FrameTree, frames: &[Frame], palette: Palette, change: ChangeColours) -> Vec<Rgb> {
    // The depth of the `--` frame that the current frame is under, if there is one.
    let mut divider_depth = None;
    let colour_of = |frame: &Frame| {
        let name = tree.name(frame.node);
        divider_depth = divider_depth.filter(|&depth| depth < frame.depth);
        divider_depth = divider_depth.or((name == b"--").then_some(frame.depth));
        match tree.old_count(frame.node) {
            Some(old) => change.colour(old, tree.count(frame.node)),
            None if frame.node == ROOT => GREY,
            None => palette.colour(name, divider_depth.is_some()),
        }
    };
    frames.iter().map(colour_of).collect()
}

/// The colours at the picture's top and bottom, with a gradient between them.
#[derive(Clone, Copy)]
pub struct Background {
    pub top: Rgb,
    pub bottom: Rgb,
}

const YELLOW_PAPER: Background = Background { top: Rgb(0xfffefb), bottom: Rgb(0xfdf6dd) };
const BLUE_PAPER: Background = Background { top: Rgb(0xfcfdff), bottom: Rgb(0xe6edfb) };
const GREEN_PAPER: Background = Background { top: Rgb(0xfcfefc), bottom: Rgb(0xe7f4e4) };
pub const GREY_PAPER: Background = Background { top: Rgb(0xffffff), bottom: Rgb(0xf5f5f5) };

impl Background {
    /// Reads the value of `--bgcolors`.
    pub fn parse(text: &str) -> Option<Background> {
        match text {
            "yellow" => Some(YELLOW_PAPER),
            "blue" => Some(BLUE_PAPER),
            "green" => Some(GREEN_PAPER),
            "grey" | "gray" => Some(GREY_PAPER),
            _ => {
                let is_hex = |hex: &&str| hex.len() == 6 && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
                let flat = Rgb(u32::from_str_radix(text.strip_prefix('#').filter(is_hex)?, 16).ok()?);
                Some(Background { top: flat, bottom: flat })
            }
        }
    }

    /// A colour for text that can be read on it.
    pub fn ink(self) -> Rgb {
        let [red, green, blue] = self.top.channels();
        if 0.3 * red + 0.59 * green + 0.11 * blue < 128.0 { Rgb(0xf4f4f4) } else { Rgb(0x24211e) }
    }
}
