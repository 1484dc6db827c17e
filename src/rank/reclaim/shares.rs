//! How much each account has in the directories that the walk is inside of.

use crate::dirs::{Column, LineTags, Sums, Totals, add_to, widened};

/// One account's part of a row.
#[derive(Clone, Copy, Default)]
pub struct Share {
    pub sums: Totals,
    /// The apparent size of its files that are on tape only.
    pub bytes_on_tape: i128,
    /// The KB of its files that are on tape too.
    pub kb_premigrated: i128,
    /// How many of its lines are not directories' own entries. With fewer than the row has, it shares the row.
    pub(super) data_lines: u64,
}

impl Share {
    #[inline]
    pub(super) fn of_line(line: &LineTags, sums: &Sums) -> Share {
        let sums = widened(sums);
        Share {
            sums,
            bytes_on_tape: if line.is_on_tape_only() { Column::Bytes.of(&sums) } else { 0 },
            kb_premigrated: if line.is_premigrated() { Column::Kb.of(&sums) } else { 0 },
            data_lines: u64::from(!line.is_directory()),
        }
    }

    /// Whether deleting it would lose more on tape than it frees on disk.
    pub fn is_mostly_on_tape(&self) -> bool {
        self.bytes_on_tape > Column::Kb.of(&self.sums) * 1024
    }

    pub(super) fn absorb(&mut self, other: &Share) {
        add_to(&mut self.sums, &other.sums);
        self.bytes_on_tape += other.bytes_on_tape;
        self.kb_premigrated += other.kb_premigrated;
        self.data_lines += other.data_lines;
    }
}

/// A directory's part of a [`ShareStack`]: all from `start` on.
pub struct ShareSpan {
    start: usize,
    /// How many entries it had when they were last merged.
    merged: usize,
}

/// The shares of all open directories, each one's after its parent's. Those of a directory that is left simply
/// become its parent's, so a small directory costs nothing.
#[derive(Default)]
pub struct ShareStack(Vec<(usize, Share)>);

impl ShareStack {
    pub fn open(&self) -> ShareSpan {
        ShareSpan { start: self.0.len(), merged: 0 }
    }

    #[inline]
    pub fn add(&mut self, span: &mut ShareSpan, account: usize, share: &Share) {
        // The lines of a directory mostly have one user, group and fileset.
        match self.0[span.start..].iter_mut().rev().take(4).find(|entry| entry.0 == account) {
            Some(entry) => entry.1.absorb(share),
            None => {
                self.0.push((account, *share));
                self.keep_short(span);
            }
        }
    }

    #[inline]
    pub fn keep_short(&mut self, span: &mut ShareSpan) {
        if self.0.len() - span.start > 2 * span.merged + 64 {
            self.merged(span);
        }
    }

    /// Leaves one entry for each account, and gives them.
    pub fn merged(&mut self, span: &mut ShareSpan) -> &[(usize, Share)] {
        self.0[span.start..].sort_unstable_by_key(|entry| entry.0);
        let mut end = span.start;
        for at in span.start..self.0.len() {
            let entry = self.0[at];
            if end > span.start && self.0[end - 1].0 == entry.0 {
                self.0[end - 1].1.absorb(&entry.1);
            } else {
                self.0[end] = entry;
                end += 1;
            }
        }
        self.0.truncate(end);
        span.merged = end - span.start;
        &self.0[span.start..]
    }

    pub fn clear(&mut self, span: &ShareSpan) {
        self.0.truncate(span.start);
    }

    pub fn remove_account(&mut self, span: &ShareSpan, account: usize) {
        self.0.extract_if(span.start.., |entry| entry.0 == account).for_each(drop);
    }
}
