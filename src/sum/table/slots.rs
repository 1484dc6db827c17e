//! A hash table of 32-bit numbers, whose keys are kept elsewhere.

use hashbrown::HashTable;

use crate::text::cache::prefetch;

/// With the hash in the slot, neither a failed probe nor growing the table has to fetch a key.
struct Slot {
    hash: u32,
    number: u32,
}

/// Finds numbers by a 32-bit hash. The caller compares the keys in full.
#[derive(Default)]
pub struct Slots {
    table: HashTable<Slot>,
    /// Where hashbrown's control bytes start; its slots run downward from there. hashbrown has no
    /// prefetch, so this is a guess at its layout. If that changes, look-ups get slower, and a test fails.
    /// Without the hints that it allows, `dirsum` took 8% more CPU time on shuffled lines.
    controls_address: usize,
}

/// hashbrown takes the bucket from a hash's low bits, and the control byte from its high ones.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Slots {
    pub fn with_capacity(capacity: usize) -> Slots {
        Slots { table: HashTable::with_capacity(capacity), controls_address: 0 }
    }

    pub fn clear(&mut self) {
        self.table.clear();
    }

    pub fn size(&self) -> usize {
        self.table.allocation_size()
    }

    /// The most memory that it holds while `more` are added. Growing needs the old table and the new one.
    pub fn peak_size(&self, more: usize) -> usize {
        self.table.allocation_size() * if self.table.len() + more > self.table.capacity() { 3 } else { 1 }
    }

    /// The first number with this hash that `is_match` accepts.
    #[inline]
    pub fn find(&self, hash: u32, is_match: impl Fn(u32) -> bool) -> Option<u32> {
        self.table
            .find(widen(hash), |slot| slot.hash == hash && is_match(slot.number))
            .map(|slot| slot.number)
    }

    #[inline]
    pub fn insert(&mut self, hash: u32, number: u32) {
        let entry = self.table.insert_unique(widen(hash), Slot { hash, number }, |slot| widen(slot.hash));
        self.controls_address =
            std::ptr::from_ref(entry.get()).addr() + (entry.bucket_index() + 1) * size_of::<Slot>();
    }

    /// Starts to fetch what a look-up of this hash will read.
    #[inline]
    pub fn prefetch(&self, hash: u32) {
        let bucket = hash as usize & (self.table.num_buckets() - 1);
        let controls = std::ptr::without_provenance::<u8>(self.controls_address);
        // A probe reads 16 control bytes, and most entries are within a slot or two of their own bucket.
        prefetch(controls.wrapping_add(bucket));
        prefetch(controls.wrapping_add(bucket + 15));
        prefetch(controls.cast::<Slot>().wrapping_sub(bucket + 1));
        prefetch(controls.cast::<Slot>().wrapping_sub(bucket + 4));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guess_at_the_layout_of_hashbrown_holds() {
        let mut slots = Slots::with_capacity(100);
        let buckets = slots.table.num_buckets();
        for number in 0..50 {
            // No two of these hashes share their low bits, so each gets the bucket that they name.
            let hash = number * 0x0101_0101;
            slots.insert(hash, number);
            let slot = slots.table.find(widen(hash), |slot| slot.number == number).unwrap();
            let bucket = hash as usize % buckets;
            assert_eq!(
                std::ptr::from_ref(slot).addr(),
                slots.controls_address - (bucket + 1) * size_of::<Slot>()
            );
        }
        // What follows the slots is one control byte for each, and a copy of the first 8 or 16.
        let controls = slots.size() - buckets * size_of::<Slot>();
        assert!([buckets + 8, buckets + 16].contains(&controls), "{controls} bytes for {buckets} buckets");
    }
}
