//! Answers the browser's requests, one at a time.
//!
//! `scans` reads a scan with the options of a question, and makes the diff of two. `rows` makes one scan's rows for
//! each view, and `file_list` adds what the list of files knows. `tables` puts the new scan's rows beside their
//! change. `lookups` has the requests that need no table.

mod file_list;
mod lookups;
mod rows;
mod scans;
mod tables;

use std::collections::VecDeque;
use std::sync::Arc;

use rows::RowsInquiry;
pub use scans::Scans;

use super::marks::MarkedContents;
use super::question::{Filter, Question};
use super::table::{RowOrder, RowTable, SortKey, SortedRows};
use super::view::View;
use crate::cli::{Error, Result};

/// The tables that are kept for going back take at most this much, besides one that is larger by itself.
const CACHE_BYTES: usize = 8 << 20;

#[derive(Clone, PartialEq)]
pub enum ScanRequest {
    /// Where the tree first branches.
    Start,
    List(Question, RowOrder),
    /// The first of these directories that the scan has. Each comes with the name of a row to go to.
    Locate(Vec<(Vec<u8>, Option<Vec<u8>>)>),
    /// Asks for all that a marked path holds. The filters are those of the screen on which it was marked.
    Measure(Vec<u8>, Vec<Filter>),
}

pub enum Reply {
    Start(Vec<u8>),
    /// The rows, or why there can be none.
    Listed(Question, std::result::Result<SortedRows, String>),
    /// One of the candidates, or why there is none.
    Located(std::result::Result<(Vec<u8>, Option<Vec<u8>>), String>),
    Measured(Vec<u8>, MarkedContents),
    /// The comparison with the old scan has ended. The text is its error, if it failed.
    Compared(Option<String>),
    /// A question has found the scan incomplete, for this reason and with these warnings.
    Incomplete(String, Vec<String>),
}

pub struct Answerer {
    pub scans: Scans,
    /// Recent tables, the latest first.
    cache: VecDeque<(Question, Arc<RowTable>)>,
}

impl Answerer {
    pub fn new(scans: Scans) -> Self {
        Answerer { scans, cache: VecDeque::new() }
    }

    /// Hands `send` the reply, and perhaps a draft before it. A request that is cancelled may get none.
    pub fn answer(&mut self, request: ScanRequest, send: &mut dyn FnMut(Reply)) {
        let reply = match request {
            ScanRequest::Start => Reply::Start(lookups::first_branch(&mut self.scans).unwrap_or_default()),
            ScanRequest::Locate(candidates) => {
                let mut present = candidates.into_iter().filter_map(|candidate| {
                    let exists = lookups::exists(&mut self.scans, &candidate.0).map_err(text_of);
                    exists.map(|exists| exists.then_some(candidate)).transpose()
                });
                Reply::Located(present.next().unwrap_or(Err("The scan has no such path.".into())))
            }
            ScanRequest::Measure(path, filters) => {
                let contents =
                    lookups::marked_contents(&mut self.scans, &path, &filters).unwrap_or_else(|error| {
                        MarkedContents {
                            surprise: Some(format!("could not be measured: {}", text_of(error))),
                            ..MarkedContents::default()
                        }
                    });
                Reply::Measured(path, contents)
            }
            ScanRequest::List(question, order) => {
                let table = self.table(&question, order, send).map_err(text_of);
                Reply::Listed(question, table.map(|table| SortedRows::sorted(table, order)))
            }
        };
        self.scans.incomplete.drain(..).for_each(&mut *send);
        if !self.scans.is_cancelled() {
            send(reply);
        }
    }

    fn table(
        &mut self,
        question: &Question,
        order: RowOrder,
        send: &mut dyn FnMut(Reply),
    ) -> Result<Arc<RowTable>> {
        if let Some(at) = self.cache.iter().position(|(known, _)| known == question) {
            self.cache.make_contiguous()[..=at].rotate_right(1);
            return Ok(self.cache[0].1.clone());
        }
        // The sums of large directories are in the index, but their owners take some reading.
        // There is no draft of many rows.
        let draft = RowsInquiry { question, is_draft: true, on_many_rows: &mut || Err(Error::Done) };
        if question.view == View::Directories
            && order.key != SortKey::Used
            && !question.is_compared
            && self.scans.has_quick_sums(&question.filters)
            && let Ok(draft) = tables::make(draft, &mut self.scans)
            && !self.scans.is_cancelled()
        {
            send(Reply::Listed(question.clone(), Ok(SortedRows::sorted(draft.into(), order))));
        }
        // Two tables of millions of rows must not be in memory at once.
        let mut make_room = || {
            self.cache.retain(|(_, table)| table.size() <= CACHE_BYTES);
            Ok(())
        };
        let inquiry = RowsInquiry { question, is_draft: false, on_many_rows: &mut make_room };
        let table = Arc::new(tables::make(inquiry, &mut self.scans)?);
        self.cache.push_front((question.clone(), table.clone()));
        let (mut room, mut room_for_large) = (CACHE_BYTES, 1_usize);
        self.cache.retain(|(_, table)| {
            let (room, size) =
                if table.size() > CACHE_BYTES { (&mut room_for_large, 1) } else { (&mut room, table.size()) };
            room.checked_sub(size).map(|left| *room = left).is_some()
        });
        Ok(table)
    }
}

fn text_of(error: Error) -> String {
    match error {
        Error::Usage(text) | Error::Failed(text) => text,
        Error::Reported | Error::Done => "the scan could not be read".into(),
    }
}
