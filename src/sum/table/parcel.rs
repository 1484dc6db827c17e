//! Lines that wait for their table, packed back to back in a small block.
//!
//! ```text
//! usual line  path length: 12 bits, tags length: 12, KB: 40 | FILES: 16, BYTES: 48 | path | tags
//! any other   0: u64 | path length: u32, tags length: u32 | KB, FILES, BYTES: i64 | path | tags
//! ```
//!
//! A path is never empty, so a path length of 0 stands for the path of the line before. Only a line with tags
//! uses that, so the first word of a usual line is never 0.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::dirs::{SumsLine, path};
use crate::text::cache;

/// Each thread has one open parcel for each table, so this decides what a thread costs in memory.
const PARCEL_BYTES: usize = 4 << 10;
const LONGEST_HEADER: usize = 40;

/// Some lines for one table. The default one has no room, and takes no memory.
#[derive(Default)]
pub struct Parcel {
    bytes: Vec<u8>,
    /// Where the last path is in `bytes`.
    last_path: Range<u32>,
}

impl Parcel {
    /// Gives an empty parcel the usual room, or more if a line with so much path and tags needs it.
    pub fn make_room_for(&mut self, text_length: usize) {
        self.bytes.reserve_exact((LONGEST_HEADER + text_length).max(PARCEL_BYTES));
    }

    /// Empties it, to be used again.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.last_path = 0..0;
        self.bytes.shrink_to(PARCEL_BYTES);
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// How much memory it holds.
    pub fn size(&self) -> usize {
        self.bytes.capacity()
    }

    #[inline(always)]
    pub fn has_room_for(&self, entry: &SumsLine) -> bool {
        LONGEST_HEADER + entry.path.len() + entry.tags.len() <= self.bytes.capacity() - self.bytes.len()
    }

    /// Whether this is the path of the line that was pushed last.
    #[inline(always)]
    pub fn ends_with_path(&self, path: &[u8]) -> bool {
        path::equal(&self.bytes[self.last_path.start as usize..self.last_path.end as usize], path)
    }

    /// A line that has tags may leave its path empty, if [`Parcel::ends_with_path`] holds for it.
    #[inline(always)]
    pub fn push(&mut self, entry: &SumsLine) {
        debug_assert!(entry.path.len() + entry.tags.len() > 0);
        let [kb, files, bytes] = entry.sums.map(i64::cast_unsigned);
        let (path_length, tags_length) = (entry.path.len() as u64, entry.tags.len() as u64);
        if (path_length | tags_length) >> 12 | kb >> 40 | files >> 16 | bytes >> 48 == 0 {
            self.push_words([path_length | tags_length << 12 | kb << 24, files | bytes << 16]);
        } else {
            self.push_words([0, path_length | tags_length << 32, kb, files, bytes]);
        }
        if !entry.path.is_empty() {
            self.last_path = self.bytes.len() as u32..(self.bytes.len() + entry.path.len()) as u32;
            self.bytes.extend_from_slice(entry.path);
        }
        if !entry.tags.is_empty() {
            self.bytes.extend_from_slice(entry.tags);
        }
        // So many parcels are open that the CPU cannot foresee where the next line will be written.
        // Without these hints, `dirsum` took 19% more CPU time on shuffled lines.
        let end = self.bytes.as_ptr_range().end;
        (1..=3).for_each(|line| cache::prefetch(end.wrapping_add(line * cache::LINE)));
    }

    #[inline(always)]
    fn push_words<const N: usize>(&mut self, words: [u64; N]) {
        self.bytes.extend_from_slice(words.map(u64::to_ne_bytes).as_flattened());
    }
}

/// The parcels that wait for one table.
#[derive(Default)]
pub struct Queue {
    pub parcels: Vec<Parcel>,
    /// The memory of the parcels.
    pub size: usize,
}

impl Queue {
    /// Gives the queue's new size.
    pub fn push(&mut self, parcel: Parcel) -> usize {
        self.size += parcel.size();
        self.parcels.push(parcel);
        self.size
    }

    /// The lines of all the parcels. While one parcel is read, the next is fetched, without which `dirsum` took
    /// 21% more CPU time on shuffled lines.
    #[inline(always)]
    pub fn entries(&self) -> impl Iterator<Item = SumsLine<'_>> {
        let (mut later, mut rest, mut ahead) = (&self.parcels[..], &[][..], std::ptr::null::<u8>());
        let mut last_path = &[][..];
        std::iter::from_fn(
            #[inline(always)]
            move || {
                while rest.is_empty() {
                    rest = &later.split_off_first()?.bytes;
                    ahead = later.first().map_or(rest.as_ptr(), |next| next.bytes.as_ptr());
                }
                let (entry, after) = unpack(rest);
                cache::prefetch(ahead);
                cache::prefetch(ahead.wrapping_add(cache::LINE));
                (ahead, rest) = (ahead.wrapping_add(rest.len() - after.len()), after);
                last_path = select_unpredictable(entry.path.is_empty(), last_path, entry.path);
                Some(SumsLine { path: last_path, ..entry })
            },
        )
    }
}

/// The line that `bytes` start with, and what follows it.
#[inline(always)]
fn unpack(bytes: &[u8]) -> (SumsLine<'_>, &[u8]) {
    let word = |at: usize| u64::from_ne_bytes(bytes.as_chunks().0[at]);
    let (sums, [path_length, tags_length], text) = match (word(0), word(1)) {
        (0, lengths) => {
            ([word(2), word(3), word(4)], [lengths & 0xffff_ffff, lengths >> 32], &bytes[LONGEST_HEADER..])
        }
        (first, second) => {
            ([first >> 24, second & 0xffff, second >> 16], [first & 0xfff, first >> 12 & 0xfff], &bytes[16..])
        }
    };
    let (path, text) = text.split_at(path_length as usize);
    let (tags, after) = text.split_at(tags_length as usize);
    (SumsLine { sums: sums.map(u64::cast_signed), path, tags }, after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_comes_back_as_it_was() {
        let text = [b'a'; 70_000];
        let mut entries = Vec::new();
        let usual = SumsLine { sums: [2, 3, 4], path: b"/a/", tags: b"user=b" };
        for sum in (0..64).flat_map(|bit| [1i64 << bit, (1i64 << bit).wrapping_sub(1), -1 << bit]) {
            entries.extend([[sum, 3, 4], [2, sum, 4], [2, 3, sum]].map(|sums| SumsLine { sums, ..usual }));
        }
        for length in [1, 4095, 4096, 70_000] {
            entries.push(SumsLine { sums: [0; 3], path: &text[..length], tags: b"" });
            entries.push(SumsLine { tags: &text[..length], ..usual });
        }
        let mut queue = Queue::default();
        for some in entries.chunks(7).chain([&[][..]]) {
            let mut parcel = Parcel::default();
            for entry in some {
                let repeats_path = !entry.tags.is_empty() && parcel.ends_with_path(entry.path);
                parcel.push(&SumsLine { path: if repeats_path { b"" } else { entry.path }, ..*entry });
            }
            queue.push(parcel);
        }
        let parts = |entry: SumsLine| (entry.sums, entry.path.to_vec(), entry.tags.to_vec());
        assert!(queue.entries().map(parts).eq(entries.iter().copied().map(parts)));
    }
}
