//! Advice for a scientist who is not an admin: where they stand, by when they must act, what has grown, and
//! what would help.
//!
//! It is plain data, for a page, and [`Advice::text`] lays it out for a terminal or a mail. Every string is
//! printable, but is not escaped for markup. It gives no command, and offers nothing that holds others' data.

mod growth;
mod position;
mod remedy;

use super::standing::ScanFacts;
use super::{Assessment, Standing};
use crate::dirs::Column;
use crate::rank::formats::counted;
use crate::text::calendar::Date;
use crate::text::units::human_size;

/// Mail is commonly wrapped at this width, which leaves room for quoting it.
const TEXT_WIDTH: usize = 72;

/// The advice on one quota, in the order in which it is read. The texts are whole sentences.
pub struct Advice {
    /// One line, such as `Project climate is at 92% of its storage quota`.
    pub headline: String,
    /// Paragraphs on the usage, and on what happens when.
    pub position: Vec<String>,
    /// What has grown, and then what would help with space and with files, where those are over the goal.
    pub sections: Vec<Section>,
    /// Paragraphs on what to mind before deleting.
    pub cautions: Vec<String>,
}

/// A statement, and the lists that go with it.
pub struct Section {
    pub opening: String,
    pub groups: Vec<Group>,
    /// Paragraphs on what the lists would achieve, and on what else to do.
    pub closing: Vec<String>,
}

/// The paths that are listed for one reason.
pub struct Group {
    pub explanation: String,
    pub items: Vec<Item>,
}

pub struct Item {
    /// What the path has gained, or what deleting it frees, such as `1.2 TiB` or `40,000 files`.
    pub amount: String,
    pub path: String,
    /// Short clauses, such as `last used in 2019-03`.
    pub remarks: Vec<String>,
}

impl Advice {
    pub fn new(standing: &Standing, assessment: &Assessment) -> Advice {
        let remedies = remedy::all(standing, assessment);
        let lists_rows = remedies.iter().any(|remedy| !remedy.groups.is_empty());
        Advice {
            headline: position::headline(&standing.quota),
            position: position::paragraphs(standing, assessment),
            cautions: assessment.scan.iter().filter(|_| lists_rows).map(caution).collect(),
            sections: growth::section(standing, assessment.before).into_iter().chain(remedies).collect(),
        }
    }

    /// Plain text that ends with a newline. Only a path makes a line too long.
    pub fn text(&self) -> String {
        let mut blocks = vec![format!("{}\n", self.headline)];
        blocks.extend(self.position.iter().map(|paragraph| wrapped(paragraph)));
        for Section { opening, groups, closing } in &self.sections {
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
    let date = scan.lines.earliest_time().map_or(String::new(), |time| format!(" of {}", Date::of(time)));
    let mut text = format!(
        "These are suggestions from a scan{date}, and nothing has been deleted. \
         Look at each before you delete it, since it may have been used since."
    );
    if scan.is_doubtful {
        text += " The scan may also have missed some files.";
    }
    if scan.lines.lacks_access_times() {
        text += " This file system does not record reading, so what is unchanged may be read every day.";
    }
    if scan.lines.lacks_creation_times() {
        text += " Data that was copied here recently, with its old dates, can look old.";
    }
    text
}

/// KiB as a size, or a number of files.
fn amount_in_words(column: Column, amount: u128) -> String {
    match column {
        Column::Files => counted(amount as i128, "file"),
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
