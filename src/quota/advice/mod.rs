//! Advice for a scientist who is not an admin: where they stand, by when they must act, and what would help.
//!
//! It is plain data, for a page, and [`Advice::text`] lays it out for a terminal or a mail. Every string is
//! printable, but is not escaped for markup. It gives no command, and names nothing that holds others' data.

mod position;
mod remedy;

use super::standing::ScanFacts;
use super::{Assessment, Standing};
use crate::dirs::Column;
use crate::text::calendar::Date;
use crate::text::units::{human_size, with_commas};
pub use remedy::{Group, Item, Remedy};

/// Mail is commonly wrapped at this width, which leaves room for quoting it.
const TEXT_WIDTH: usize = 72;

/// The advice on one quota, in the order in which it is read. The texts are whole sentences.
pub struct Advice {
    /// One line, such as `Project climate is at 92% of its storage quota`.
    pub headline: String,
    /// Paragraphs on the usage, and on what happens when.
    pub position: Vec<String>,
    /// One for space and one for files, where those are over the goal. The fuller comes first.
    pub remedies: Vec<Remedy>,
    /// Paragraphs on what to mind before deleting.
    pub cautions: Vec<String>,
}

impl Advice {
    pub fn new(standing: &Standing, assessment: &Assessment) -> Advice {
        let remedies = remedy::all(standing, assessment);
        let lists_rows = remedies.iter().any(|remedy| !remedy.groups.is_empty());
        Advice {
            headline: position::headline(&standing.quota),
            position: position::paragraphs(standing, assessment.is_kept_table),
            cautions: assessment.scan.iter().filter(|_| lists_rows).map(caution).collect(),
            remedies,
        }
    }

    /// Plain text that ends with a newline. Only a path makes a line too long.
    pub fn text(&self) -> String {
        let mut blocks = vec![format!("{}\n", self.headline)];
        blocks.extend(self.position.iter().map(|paragraph| wrapped(paragraph)));
        for Remedy { opening, groups, closing } in &self.remedies {
            blocks.push(wrapped(opening));
            let items = || groups.iter().flat_map(|group| &group.items);
            let width = items().map(|item| item.amount.len()).max().unwrap_or(0);
            for Group { explanation, items } in groups {
                let mut block = wrapped(explanation);
                for Item { amount, path, remarks } in items {
                    block += &format!("  {amount:>width$}  {path}\n");
                    block.extend(remarks.iter().map(|remark| format!("  {:width$}  ({remark})\n", "")));
                }
                blocks.push(block);
            }
            blocks.extend(closing.iter().map(|paragraph| wrapped(paragraph)));
        }
        blocks.extend(self.cautions.iter().map(|paragraph| wrapped(paragraph)));
        blocks.join("\n")
    }
}

fn caution(scan: &ScanFacts) -> String {
    let date = scan.time.map_or(String::new(), |time| format!(" of {}", Date::of(time)));
    let mut text = format!(
        "These are suggestions from a scan{date}, and nothing has been deleted. \
         Look at each before you delete it, since it may have been used since."
    );
    if scan.is_doubtful {
        text += " The scan may also have missed some files.";
    }
    if scan.lacks_creation_times {
        text += " Data that was copied here recently, with its old dates, can look unused.";
    }
    text
}

/// KiB as a size, or a number of files.
fn amount_in_words(column: Column, amount: u128) -> String {
    match column {
        Column::Files => format!("{} {}", with_commas(amount), if amount == 1 { "file" } else { "files" }),
        _ => human_size(amount as f64 * 1024.0),
    }
}

fn wrapped(paragraph: &str) -> String {
    let mut lines = vec![String::new()];
    for word in paragraph.split(' ') {
        let line = lines.last_mut().expect("there is a first line");
        // A size is not parted from its unit.
        let is_unit = word.trim_end_matches([',', '.']).ends_with("iB");
        if line.is_empty() {
            *line += word;
        } else if is_unit || line.chars().count() + 1 + word.chars().count() <= TEXT_WIDTH {
            *line += &format!(" {word}");
        } else {
            lines.push(word.into());
        }
    }
    lines.join("\n") + "\n"
}
