//! Spells the scan lines of a tagged scan: when each list was made, of which tree, and what it could tell.
//!
//! The next tool needs the time before the sums, but most lists show their top only by their last record.
//! So a line with the time goes first, and the same line with the top follows the list's sums.

use crate::dirs::scan_line::{SELECT, ScanLine};
use crate::files::{Extent, Fields, Query};

/// The scan lines of one input file.
#[derive(Default)]
pub struct Provenance {
    /// The line of each layout that the file has had, without a top.
    lines: Vec<ScanLine>,
    /// How many of the scan lines in the list's own heads have been passed on.
    passed_on: usize,
    pub extent: Extent,
}

impl Provenance {
    /// The lines to write when a layout with these fields has been settled. `heads` are the list's own so far.
    pub fn begin(&mut self, query: &Query, fields: Fields, time: i64, heads: &[ScanLine]) -> Vec<u8> {
        let (line, mut text) = (query.scan_line(time, fields), Vec::new());
        if heads.is_empty() {
            line.push_to(&mut text);
        }
        self.lines.push(line);
        self.pass_on(query, heads, &mut text);
        text
    }

    fn pass_on(&mut self, query: &Query, heads: &[ScanLine], text: &mut Vec<u8>) {
        let Some(own) = self.lines.last() else { return };
        for head in &heads[std::mem::replace(&mut self.passed_on, heads.len())..] {
            let mut line = own.clone();
            (line.time, line.top) = (query.given_now().or(head.time).or(own.time), head.top.clone());
            line.record_options(SELECT, &Vec::from_iter(head.get(SELECT).map(Vec::from)));
            line.push_to(text);
        }
    }

    /// The lines to write when the file has ended.
    pub fn end(mut self, query: &Query, heads: &[ScanLine]) -> Vec<u8> {
        let mut text = Vec::new();
        self.pass_on(query, heads, &mut text);
        for top in self.extent.spelled_tops().into_iter().filter(|_| heads.is_empty()) {
            self.lines.iter().for_each(|line| line.with_top(top.clone()).push_to(&mut text));
        }
        text
    }
}
