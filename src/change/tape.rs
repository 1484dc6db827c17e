//! Tells data that went to tape, or came back, from data that was written or deleted.
//!
//! It is judged once, on the lines of one directory, and those lines get the tag [`TAG`]. Reports only add them up.
//! The net sums of a subtree would take new data beside a deletion on tape for a recall.

use std::collections::BTreeMap;

pub use crate::dirs::tags::{CHANGE as TAG, GONE, MIGRATED, RECALLED};
use crate::dirs::{LineTags, Sums, tags};

/// The part of a change in KB that only came back from tape, and the part that only went there.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct TapeChange {
    pub recalled_kb: i128,
    pub migrated_kb: i128,
    /// The apparent size of what was on tape only and is no longer here. The change in KB does not show it.
    pub gone_bytes: i128,
}

impl TapeChange {
    /// Adds a line of a diff. One without [`TAG`] adds nothing.
    pub fn add_line(&mut self, &[kb, _, bytes]: &Sums, line_tags: &[u8]) {
        match tags::value_of(line_tags, TAG) {
            Some(RECALLED) => self.recalled_kb += i128::from(kb),
            Some(MIGRATED) => self.migrated_kb -= i128::from(kb),
            Some(GONE) => self.gone_bytes -= i128::from(bytes),
            _ => {}
        }
    }

    pub fn absorb(&mut self, other: &TapeChange) {
        self.recalled_kb += other.recalled_kb;
        self.migrated_kb += other.migrated_kb;
        self.gone_bytes += other.gone_bytes;
    }

    /// What this adds to the space on disk.
    pub fn net_kb(&self) -> i128 {
        self.recalled_kb - self.migrated_kb
    }
}

/// The tags of a line of a diff, and its sums.
pub type DiffLine = (Vec<u8>, Sums);

/// Gives [`TAG`] to what was recalled or migrated among the lines of one directory. A line may be split for that.
pub fn mark(lines: &mut Vec<DiffLine>) {
    if !lines.iter().any(is_on_tape) {
        return;
    }
    // Most files are recalled by being read, which changes their last use. So that may differ where the files are
    // plainly the same: they have one name, or their count and size have stayed to the byte.
    for group in groups(lines, &["pool", "state", "used"]) {
        let [tape, disk] = totals(lines, &group);
        if tape[1] != 0 && tape[1..] == disk.map(|sum| -sum)[1..] {
            group.iter().for_each(|&at| lines[at].0 = marked(&lines[at].0, direction(tape[1])));
        } else if LineTags::parse(&lines[group[0]].0).file.is_some() {
            mark_part(lines, &group);
        }
    }
    for group in groups(lines, &["state"]) {
        mark_part(lines, &group);
    }
    lines.retain(|line| line.1 != [0; 3]);
    let is_unexplained = |line: &&mut DiffLine| is_on_tape(line) && tags::value_of(&line.0, TAG).is_none();
    let rest = Vec::from_iter(lines.iter_mut().filter(is_unexplained));
    if rest.iter().map(|line| i128::from(line.1[2])).sum::<i128>() < 0 {
        rest.into_iter().for_each(|line| line.0 = marked(&line.0, GONE));
    }
}

fn is_on_tape(line: &DiffLine) -> bool {
    LineTags::parse(&line.0).is_on_tape_only()
}

/// The positions of the unmarked lines that differ only in the `ignored` tags.
fn groups(lines: &[DiffLine], ignored: &[&str]) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (at, (line_tags, _)) in lines.iter().enumerate() {
        if tags::value_of(line_tags, TAG).is_none() && tags::value_of(line_tags, "state").is_some() {
            let counts = |word: &(&[u8], &[u8])| !ignored.iter().any(|name| name.as_bytes() == word.0);
            groups.entry(Vec::from_iter(tags::words(line_tags).filter(counts))).or_default().push(at);
        }
    }
    groups.into_values().collect()
}

/// The change of a group on tape only, and on disk.
fn totals(lines: &[DiffLine], group: &[usize]) -> [[i128; 3]; 2] {
    [true, false].map(|on_tape| {
        let side = || group.iter().map(|&at| &lines[at]).filter(move |line| is_on_tape(line) == on_tape);
        [0, 1, 2].map(|column| side().map(|line| i128::from(line.1[column])).sum())
    })
}

/// Splits off as much as one side of a group has lost and the other has gained.
fn mark_part(lines: &mut Vec<DiffLine>, group: &[usize]) {
    let [tape, disk] = totals(lines, group);
    let sign = tape[1].signum();
    let sides = [(true, sign), (false, -sign)].map(|(on_tape, sign)| {
        let side = group.iter().copied().filter(|&at| is_on_tape(&lines[at]) == on_tape);
        side.max_by_key(|&at| sign * i128::from(lines[at].1[2])).map(|at| (at, sign))
    });
    let [Some(one), Some(other)] = sides else { return };
    let [files, bytes] = [1, 2].map(|column| {
        let [a, b] = [one, other].map(|(at, sign)| sign * i128::from(lines[at].1[column]));
        a.min(b).min(sign * tape[column]).min(-sign * disk[column])
    });
    if files <= 0 || bytes <= 0 {
        return;
    }
    for (at, own_sign) in [one, other] {
        let (line_tags, sums) = &mut lines[at];
        let kb = i128::from(sums[0]) * bytes / i128::from(sums[2]).abs();
        let part = [kb, own_sign * files, own_sign * bytes].map(|sum| sum as i64);
        *sums = [0, 1, 2].map(|column| sums[column] - part[column]);
        let part = (marked(line_tags, direction(sign)), part);
        lines.push(part);
    }
}

/// The word for a change in the number of files on tape only.
fn direction(files: i128) -> &'static [u8] {
    if files < 0 { RECALLED } else { MIGRATED }
}

fn marked(line_tags: &[u8], value: &[u8]) -> Vec<u8> {
    let mut words = Vec::from_iter(tags::words(line_tags));
    crate::dirs::insert_in_order(&mut words, (TAG.as_bytes(), value));
    let mut text = Vec::new();
    words.into_iter().for_each(|(name, value)| tags::push_spelled_word(&mut text, name, value));
    text
}
