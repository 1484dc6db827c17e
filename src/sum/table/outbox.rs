//! One thread's lines on their way to the shards.

use std::sync::Arc;

use super::parcel::Parcel;
use super::route::Router;
use crate::dirs::SumsLine;

/// Packs each line into the open parcel for its shard. It shares only the router with other threads.
pub struct Outbox {
    router: Arc<Router>,
    open: Vec<Parcel>,
    /// The shard of the last line.
    last_shard: usize,
    /// The parcels that are ready to be delivered, each with the number of its shard.
    pub(super) closed: Vec<(usize, Parcel)>,
    /// Empty parcels. The last one is used first.
    pub(super) spare: Vec<Parcel>,
}

impl Outbox {
    pub(super) fn new(router: Arc<Router>) -> Outbox {
        let open = (0..router.shard_count()).map(|_| Parcel::default()).collect();
        Outbox { router, open, last_shard: 0, closed: Vec::new(), spare: Vec::new() }
    }

    #[inline(never)]
    pub fn push(&mut self, entry: SumsLine) {
        self.push_inlined(entry);
    }

    /// [`Outbox::push`] without the call, for the parser's inner loop.
    #[inline(always)]
    pub fn push_inlined(&mut self, mut entry: SumsLine) {
        // A directory's lines for different tags mostly come together.
        if !entry.tags.is_empty()
            && let last = &self.open[self.last_shard]
            && last.has_room_for(&entry)
            && last.ends_with_path(entry.path)
        {
            entry.path = b"";
        } else {
            self.last_shard = self.router.shard_of(entry.path);
            if !self.open[self.last_shard].has_room_for(&entry) {
                self.replace_parcel(self.last_shard).make_room_for(entry.path.len() + entry.tags.len());
            }
        }
        self.open[self.last_shard].push(&entry);
    }

    #[inline(never)]
    fn replace_parcel(&mut self, shard: usize) -> &mut Parcel {
        let empty = self.spare.pop().unwrap_or_default();
        let full = std::mem::replace(&mut self.open[shard], empty);
        self.closed.extend((!full.is_empty()).then_some((shard, full)));
        &mut self.open[shard]
    }

    /// Closes the open parcels too, so that the next delivery empties this outbox.
    pub fn close_all(&mut self) {
        self.closed.extend(
            self.open.iter_mut().map(std::mem::take).enumerate().filter(|(_, parcel)| !parcel.is_empty()),
        );
    }
}
