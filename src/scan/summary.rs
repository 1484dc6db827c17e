//! What a reader knows of a scan once it has read it, and how two scans differ.

use std::collections::BTreeSet;
use std::time::SystemTime;

use crate::cli::{Output, Result};
use crate::dirs::moved::Move;
use crate::dirs::scan_line::{BY, Overlap, PART, PRUNED, SCOPE, SELECT, ScanLines};
use crate::dirs::tags::LEFT_OUT;
use crate::dirs::{Census, comment, ordered};
use crate::text::calendar::format_time;
use crate::text::escape::quote;
use crate::text::units::format_size;

/// Everything about a scan but its sums.
#[derive(Clone, Default)]
pub struct Summary {
    /// Whether the input had a begin line or a tag.
    pub is_format_2: bool,
    /// How many begin lines the input had. Shards that were joined with `cat` have one each.
    pub begin_lines: u64,
    /// The scan lines as the input had them.
    pub input_scan_lines: ScanLines,
    /// The scan lines with the reader's own options added. These are the ones to show and pass on.
    pub scan_lines: ScanLines,
    pub census: Census,
    /// In a diff, the moves that it does not count as change. Those outside `--under` are left out.
    pub moves: Vec<Move>,
    /// What ages count from: `--now`, else the earliest scan time, else the clock.
    pub now: i64,
    /// Whether the reader's own `--under` named some directories.
    pub has_under: bool,
    /// The months that the reader's options made of their ages, in sentences.
    pub months: Vec<String>,
    /// Whether this scan had no mark, no damaged line and no cut.
    pub is_complete: bool,
    /// The last file of the scan, as messages name it, and its mtime if it is a regular file.
    pub file_name: String,
    pub file_modified: Option<SystemTime>,
}

impl Summary {
    /// Writes the begin line, unless that is out already, and the scan lines. For format 1 it writes nothing.
    pub fn write_head(&self, out: &mut Output) -> Result<()> {
        if self.is_format_2 {
            comment::begin_dirs(out)?;
            self.scan_lines.write(out)?;
        }
        Ok(())
    }

    /// The warning for scans that were added up although they seem to be of one tree.
    pub(super) fn overlap(&self) -> Option<String> {
        let Overlap { top, earliest, latest } = self.input_scan_lines.overlap()?;
        let harm = top.map_or("if they are of one tree, it".into(), |top| quote(&top));
        let (earliest, latest) = (format_time(earliest), format_time(latest));
        Some(format!(
            "scans of {earliest} and {latest} are added up, and {harm} counts more than once; \
             give one scan, or compare them with dirdiff or dirtrend"
        ))
    }

    /// Says so if both scans record their tops, and no directory was scanned in both.
    pub fn shares_no_top_with(&self, new: &Summary) -> Option<String> {
        let [old_tops, new_tops] = [self, new].map(|side| side.input_scan_lines.tops());
        let is_shared = |top| new_tops.holding(top).or(new_tops.first_inside(top)).is_some();
        let is_unknown = [self, new].iter().any(|side| side.input_scan_lines.has_unknown_top());
        let [old, new] = [old_tops.iter().next()?, new_tops.iter().next()?].map(quote);
        (!is_unknown && !old_tops.iter().any(is_shared))
            .then(|| format!("the scans are of different trees (old: {old}; new: {new})"))
    }

    /// Why comparing `self`, the old scan, with a new one may mislead. Each reason is a whole warning.
    pub fn unlikeness(&self, new: &Summary) -> Vec<String> {
        let mut reasons = Vec::new();
        match (self.census.lines, new.census.lines) {
            (0, 1..) => reasons.push("the old scan is empty, so everything shows as new".into()),
            (1.., 0) => reasons.push("the new scan is empty, so everything shows as gone".into()),
            (0, 0) => reasons.push("both scans are empty".into()),
            _ => {
                // A scan has `file` only if it has large files, and `left_out` only if it passed over something.
                let tag_names = |side: &Summary| {
                    let names = side.census.lines_by_tag.keys();
                    joined(names.filter(|name| !["file", LEFT_OUT].contains(&name.as_str())).cloned())
                };
                let key_counts =
                    |side: &Summary| joined(side.census.all_key_counts().iter().map(usize::to_string));
                let word = |name| {
                    [self, new].map(|side| side.input_scan_lines.describe(name).unwrap_or("none".into()))
                };
                // Format 1 has no scan line, so there only the number of keys can be compared.
                let knows_keys = self.is_format_2 && new.is_format_2 && word(BY)[0] != word(BY)[1];
                let aspects = [
                    if knows_keys {
                        ("keys", word(BY))
                    } else {
                        ("the number of keys", [self, new].map(key_counts))
                    },
                    ("tags", [self, new].map(tag_names)),
                    ("part", word(PART)),
                    ("scope", word(SCOPE)),
                    ("selection", word(SELECT)),
                    ("pruning", word(PRUNED)),
                ];
                reasons.extend(aspects.iter().filter(|(_, [old, new])| old != new).map(|(aspect, [old, new])| {
                    format!("the scans differ in {aspect} (old: {old}; new: {new}), so some changes may not be real")
                }));
                reasons.extend(self.shares_no_top_with(new));
                let sizes = [self, new].map(|side| side.input_scan_lines.naming_sizes());
                if sizes[0] != sizes[1] && sizes.iter().all(|sizes| !sizes.is_empty()) {
                    let [old, new] = sizes.map(|sizes| joined(sizes.into_iter().map(format_size)));
                    reasons.push(format!(
                        "the scans name files from different sizes (old: {old}; new: {new}), so a file that did \
                         not change may show as new or gone; scan with the same --files-over"
                    ));
                }
            }
        }
        if let [Some(old), Some(new)] = [self, new].map(|side| side.input_scan_lines.earliest_time())
            && old > new
        {
            let (old, new) = (format_time(old), format_time(new));
            reasons.push(format!(
                "the old scan ({old}) is later than the new one ({new}), so growth shows as loss"
            ));
        }
        reasons
    }
}

fn joined(items: impl Iterator<Item = String>) -> String {
    let items: BTreeSet<String> = ordered(items);
    if items.is_empty() { "none".into() } else { Vec::from_iter(items).join(", ") }
}
