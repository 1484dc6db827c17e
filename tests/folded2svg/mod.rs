//! folded2svg's plain SVG, its messages and its exit codes. The script is tested in [`browsing`].

mod browsing;
mod faults;
mod looks;
mod totals;

use crate::common::{Ran, Rng, sh};
use roxmltree::{Document, Node};

/// A box of the plain picture.
#[derive(Debug)]
struct Frame {
    /// Empty for the root.
    stack: String,
    depth: usize,
    /// What its tooltip has in brackets.
    facts: String,
    label: String,
    fill: String,
    x: f64,
    y: f64,
    width: f64,
}

fn draw(options: &str, input: impl AsRef<[u8]>) -> Ran {
    sh(&format!("folded2svg {options}"), input)
}

fn by_id<'a>(document: &'a Document, id: &str) -> Option<Node<'a, 'a>> {
    document.descendants().find(|node| node.attribute("id") == Some(id))
}

fn all_text(node: Node) -> String {
    node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

fn text_of(ran: &Ran, id: &str) -> Option<String> {
    by_id(&Document::parse(ran.text()).unwrap(), id).map(all_text)
}

/// What the script is given under this id.
fn data(ran: &Ran, id: &str) -> serde_json::Value {
    serde_json::from_str(&text_of(ran, id).unwrap()).unwrap()
}

fn number(node: Node, attribute: &str) -> f64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

/// The boxes as drawn. Each one's stack comes from its row, and it must lie within its parent.
fn frames(ran: &Ran) -> Vec<Frame> {
    let document = Document::parse(ran.text()).unwrap_or_else(|error| panic!("{error}: {ran:#?}"));
    let plot = by_id(&document, "plot").unwrap();
    let row_height = data(ran, "settings")["rowHeight"].as_f64().unwrap();
    let (mut frames, mut line_of_descent) = (Vec::<Frame>::new(), Vec::new());
    for rect in plot.children().filter(|node| node.has_tag_name("rect")) {
        let tooltip = all_text(rect);
        let (name, facts) = tooltip.strip_suffix(')').unwrap().rsplit_once(" (").unwrap();
        let [x, y, width] = ["x", "y", "width"].map(|attribute| number(rect, attribute));
        let depth = frames.first().map_or(0.0, |root| (root.y - y).abs() / row_height);
        let depth = depth as usize;
        line_of_descent.truncate(depth);
        let stack = line_of_descent.last().map_or(String::new(), |&at: &usize| {
            let parent = &frames[at];
            assert!(parent.x <= x && x + width <= parent.x + parent.width + 1.02, "{name} in {parent:?}");
            if depth == 1 { name.into() } else { format!("{};{name}", parent.stack) }
        });
        let label = rect.next_sibling_element().filter(|next| next.has_tag_name("text"));
        let (label, fill) = (label.map(all_text).unwrap_or_default(), rect.attribute("fill").unwrap().into());
        line_of_descent.push(frames.len());
        frames.push(Frame { stack, depth, facts: facts.into(), label, fill, x, y, width });
    }
    frames
}

impl Frame {
    fn samples(&self) -> String {
        self.facts.split_once(" samples").unwrap().0.replace(',', "")
    }

    fn hue(&self) -> &'static str {
        let [red, green, blue] =
            [1, 3, 5].map(|at| f64::from(u8::from_str_radix(&self.fill[at..][..2], 16).unwrap()));
        if red.max(green).max(blue) - red.min(green).min(blue) < 12.0 {
            return "grey";
        }
        match (3f64.sqrt() * (green - blue)).atan2(2.0 * red - green - blue).to_degrees() {
            -15.0..15.0 => "red",
            15.0..42.0 => "orange",
            42.0..70.0 => "yellow",
            70.0..165.0 => "green",
            -170.0..-110.0 => "blue",
            -110.0..-15.0 => "purple",
            _ => "aqua",
        }
    }
}

/// `=3 a=3 a;b=1`: each frame's stack and total, from the left.
fn totals(ran: &Ran) -> String {
    Vec::from_iter(frames(ran).iter().map(|frame| format!("{}={}", frame.stack, frame.samples()))).join(" ")
}

fn hues(options: &str, input: &str) -> String {
    Vec::from_iter(frames(&draw(options, input).ok())[1..].iter().map(Frame::hue)).join(" ")
}

fn random_lines(rng: &mut Rng, names: &[&str], count: usize) -> Vec<(String, usize)> {
    let mut line = || {
        let stack: Vec<&str> = (0..1 + rng.below(5)).map(|_| *rng.pick(names)).collect();
        (stack.join(";"), 1 + rng.below(9))
    };
    (0..count).map(|_| line()).collect()
}

fn folded(lines: &[(String, usize)]) -> String {
    lines.iter().map(|(stack, count)| format!("{stack} {count}\n")).collect()
}
