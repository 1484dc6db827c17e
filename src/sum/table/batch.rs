//! Lines go into a table a few dozen at a time, so that their cache misses overlap.

use crate::cli::MAX_DEPTH;
use crate::dirs::format::Entry;

/// Enough look-ups at once to keep the memory system busy, and few enough to stay in the L1 cache.
pub const BATCH_LINES: usize = 64;
/// A batch closes early at this many bytes of text, which bounds what one batch can add to a table.
pub const BATCH_BYTES: usize = 16 << 10;
/// A frame takes two bytes or more, and a batch's last path may run past the batch's limit.
pub const MOST_DIRECTORIES_IN_BATCH: usize = BATCH_BYTES / 2 + MAX_DEPTH + BATCH_LINES;

/// Hands `entries` to `take` in batches that a table can add.
#[inline]
pub fn for_each_batch<'a, E>(
    entries: impl Iterator<Item = Entry<'a>>,
    mut take: impl FnMut(&[Entry<'a>]) -> Result<(), E>,
) -> Result<(), E> {
    let mut batch = [Entry::default(); BATCH_LINES];
    let (mut count, mut bytes) = (0, 0);
    for entry in entries {
        (batch[count], count) = (entry, count + 1);
        bytes += entry.path.len() + entry.tags.len();
        if count == BATCH_LINES || bytes >= BATCH_BYTES {
            take(&batch[..count])?;
            (count, bytes) = (0, 0);
        }
    }
    if count > 0 { take(&batch[..count]) } else { Ok(()) }
}
