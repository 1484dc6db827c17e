//! Answers the browser's requests, one at a time.
//!
//! `scans` reads a scan with the options of a question, `job` makes one scan's rows for each view, `change` corrects
//! the old scan's rows by the moves, and `tables` puts the two side by side. `lookups` has the requests that need no
//! table.

mod change;
mod job;
mod lookups;
mod scans;
mod tables;

use std::collections::VecDeque;
use std::sync::Arc;

pub use scans::Scans;

use super::listing::{Listing, Order, SortKey, Table};
use super::marks::Extent;
use super::question::{Filter, Question};
use super::view::View;
use crate::cli::{Error, Result};

/// The tables that are kept for going back take at most this much, besides one that is larger by itself.
const CACHE_BYTES: usize = 8 << 20;

#[derive(Clone, PartialEq)]
pub enum Request {
    /// Where the tree first branches.
    Start,
    List(Question, Order),
    /// The first of these directories that the scan has. Each comes with the name of a row to go to.
    Locate(Vec<(Vec<u8>, Option<Vec<u8>>)>),
    /// Asks for all that a marked path holds. The filters are those of the screen on which it was marked.
    Measure(Vec<u8>, Vec<Filter>),
}

pub enum Reply {
    Start(Vec<u8>),
    /// The rows, or why there can be none.
    Listed(Question, std::result::Result<Listing, String>),
    Located(Option<(Vec<u8>, Option<Vec<u8>>)>),
    Measured(Vec<u8>, Extent),
    /// The search for moves has ended. The text is its error or warning, if it had one.
    MovesFound(Option<String>),
    /// A question has found the scan incomplete, for this reason and with these warnings.
    Incomplete(String, Vec<String>),
}

pub struct Answerer {
    pub scans: Scans,
    /// Recent tables, the latest first.
    cache: VecDeque<(Question, Arc<Table>)>,
}

impl Answerer {
    pub fn new(scans: Scans) -> Self {
        Answerer { scans, cache: VecDeque::new() }
    }

    /// Hands `send` the reply, and perhaps a draft before it. A request that is cancelled may get none.
    pub fn answer(&mut self, request: Request, send: &mut dyn FnMut(Reply)) {
        let reply = match request {
            Request::Start => Reply::Start(lookups::first_branch(&mut self.scans).unwrap_or_default()),
            Request::Locate(candidates) => {
                let mut exists =
                    |directory: &[u8]| lookups::exists(&mut self.scans, directory).unwrap_or(false);
                Reply::Located(candidates.into_iter().find(|(directory, _)| exists(directory)))
            }
            Request::Measure(path, filters) => {
                let extent =
                    lookups::extent(&mut self.scans, &path, &filters).unwrap_or_else(|error| Extent {
                        surprise: Some(format!("could not be measured: {}", text_of(error))),
                        ..Extent::default()
                    });
                Reply::Measured(path, extent)
            }
            Request::List(question, order) => {
                let table = self.table(&question, order, send).map_err(text_of);
                Reply::Listed(question, table.map(|table| Listing::sorted(table, order)))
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
        order: Order,
        send: &mut dyn FnMut(Reply),
    ) -> Result<Arc<Table>> {
        if let Some(at) = self.cache.iter().position(|(known, _)| known == question) {
            self.cache.make_contiguous()[..=at].rotate_right(1);
            return Ok(self.cache[0].1.clone());
        }
        // The sums of large directories are in the index, but their owners take some reading.
        if question.view == View::Directories
            && order.key != SortKey::Used
            && self.scans.has_quick_sums(&question.filters)
            && let Ok(draft) = tables::draft(&mut self.scans, question)
            && !self.scans.is_cancelled()
        {
            send(Reply::Listed(question.clone(), Ok(Listing::sorted(draft.into(), order))));
        }
        // Two tables of millions of rows must not be in memory at once.
        let mut make_room = || {
            self.cache.retain(|(_, table)| table.size() <= CACHE_BYTES);
            Ok(())
        };
        let table = Arc::new(tables::make(&mut self.scans, question, &mut make_room)?);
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
