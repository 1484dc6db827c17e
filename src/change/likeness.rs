//! How alike a subtree that is gone and a new one are.
//!
//! A false move hides a deletion, so every rule errs toward unlike. Allocated space does not count, since a move to
//! another fileset or pool can change it.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use siphasher::sip::SipHasher13;

use super::spool::Spool;
use crate::cli::Result;
use crate::dirs::{LineTags, Sums, add_to, tags};
use crate::text::calendar::Month;
use crate::text::varint;

/// Of both subtrees, all but one part in this many must be alike.
const PARTS: i128 = 10;

/// Entries and bytes.
pub type Amount = [i128; 2];

/// Whether two sizes are near enough for their subtrees to be alike.
pub fn are_near(one: i128, other: i128) -> bool {
    (one - other).abs() * PARTS <= one.max(other)
}

/// It is the same in every run, so that the same moves are found.
pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = SipHasher13::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What a line says of its entries that a move would not change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entries {
    /// A digest of their type, extension, name and month of modification. The lowest bit says that there is a name.
    pub kind: u64,
    /// Their month of last use, or -1.
    month: i32,
    owner: u32,
    count: i64,
    bytes: i64,
}

impl Entries {
    const SIZE: usize = 32;

    /// Also says whether they may be regular files.
    pub fn of_line(&[_, count, bytes]: &Sums, line_tags: &[u8]) -> (Entries, bool) {
        let line = LineTags::parse(line_tags);
        let modified = tags::value_of(line_tags, "modified");
        let kind = digest([line.ext, line.file, modified, line.kind].map(Option::unwrap_or_default));
        let entries = Entries {
            kind: kind << 1 | u64::from(line.file.is_some()),
            month: line.used.and_then(Month::parse).map_or(-1, |month| month.0),
            owner: digest(line.owner()) as u32,
            count,
            bytes,
        };
        (entries, line.last_use().has_files())
    }

    fn push_to(&self, record: &mut Vec<u8>) {
        let middle = u64::from(self.month as u32) << 32 | u64::from(self.owner);
        for word in [self.kind, middle, self.count as u64, self.bytes as u64] {
            record.extend(word.to_le_bytes());
        }
    }

    fn read(bytes: &[u8; Self::SIZE]) -> Entries {
        let [kind, middle, count, bytes] = [0, 1, 2, 3].map(|at| u64::from_le_bytes(bytes.as_chunks().0[at]));
        Entries {
            kind,
            month: (middle >> 32) as i32,
            owner: middle as u32,
            count: count as i64,
            bytes: bytes as i64,
        }
    }
}

pub fn amount_of(lines: &[Entries]) -> Amount {
    lines
        .iter()
        .fold([0; 2], |[count, bytes], line| [count + i128::from(line.count), bytes + i128::from(line.bytes)])
}

/// The directories of the subtrees that only one scan has, in tree order.
#[derive(Default)]
pub struct Inventory {
    spool: Spool,
    /// How many directories it has.
    pub count: u64,
}

/// A subtree of an [`Inventory`].
pub struct SpoolStretch {
    pub records: Range<u64>,
    pub depth: usize,
    pub amount: Amount,
}

struct LikenessRecord<'a> {
    id: u64,
    depth: usize,
    name: &'a [u8],
    lines: &'a [[u8; Entries::SIZE]],
}

impl LikenessRecord<'_> {
    /// The depth counts from `top`.
    fn read(bytes: &[u8], top: usize) -> LikenessRecord<'_> {
        let mut next = 0;
        let [id, depth, length] = [(); 3].map(|()| varint::read(bytes, &mut next) as u64);
        let (name, lines) = bytes[next..].split_at(length as usize);
        LikenessRecord { id, depth: depth as usize - top, name, lines: lines.as_chunks().0 }
    }
}

/// What a comparison needs besides the subtrees.
pub struct Judge<'a> {
    pub inventory: &'a Inventory,
    /// Data with an earlier month of last use was not written between the scans.
    pub month_of_old_scan: Option<Month>,
    /// How many directories all comparisons have read.
    pub work: u64,
}

impl Inventory {
    pub fn end(&self) -> u64 {
        self.spool.end()
    }

    /// The lines are sorted.
    pub fn add(&mut self, id: u64, depth: usize, name: &[u8], lines: &[Entries]) -> Result<()> {
        self.count += 1;
        self.spool.push(|record| {
            [id, depth as u64, name.len() as u64].into_iter().for_each(|number| varint::push(record, number));
            record.extend_from_slice(name);
            lines.iter().for_each(|line| line.push_to(record));
        })
    }
}

impl Judge<'_> {
    /// The share of the bytes and of the entries that is alike, if it is enough for a move. `on_match` gets the ids
    /// of each two directories that have the same relative path.
    pub fn compare(
        &mut self,
        subtrees: [&SpoolStretch; 2],
        on_match: &mut dyn FnMut([u64; 2]),
    ) -> Result<Option<[f64; 2]>> {
        let [one, other] = subtrees.map(|subtree| self.inventory.spool.read(subtree.records.clone()));
        let (mut cursors, mut lines) = ([one?, other?], [Vec::new(), Vec::new()]);
        let (mut alike, mut seen) = ([0; 2], [[0; 2]; 2]);
        loop {
            let records = [0, 1].map(|side| {
                cursors[side].current().map(|bytes| LikenessRecord::read(bytes, subtrees[side].depth))
            });
            // All that came before is settled, so the deeper of two directories is in one that the other has left.
            let order = match &records {
                [None, None] => break,
                [Some(one), Some(other)] if one.depth > 0 => {
                    other.depth.cmp(&one.depth).then(one.name.cmp(other.name))
                }
                [one, other] => other.is_some().cmp(&one.is_some()),
            };
            let is_next = [order.is_le(), order.is_ge()];
            for side in 0..2 {
                let record = records[side].iter().filter(|_| is_next[side]);
                lines[side].clear();
                lines[side].extend(record.flat_map(|record| record.lines).map(Entries::read));
                add_to(&mut seen[side], &amount_of(&lines[side]));
            }
            if let (Ordering::Equal, [Some(one), Some(other)]) = (order, &records) {
                on_match([one.id, other.id]);
                add_to(&mut alike, &self.alike_in_directory(&lines[0], &lines[1]));
            }
            self.work += 1;
            for side in (0..2).filter(|&side| is_next[side]) {
                cursors[side].advance()?;
                if (0..2).any(|at| (seen[side][at] - alike[at]) * PARTS > subtrees[side].amount[at]) {
                    return Ok(None);
                }
            }
        }
        Ok(Some([1, 0].map(|at| alike[at] as f64 / seen[0][at].max(seen[1][at]).max(1) as f64)))
    }

    fn alike_in_directory(&self, one: &[Entries], other: &[Entries]) -> Amount {
        let mut alike = [0; 2];
        for (one, other) in matching_runs(one, other, |line| line.kind) {
            if amount_of(one) == amount_of(other) && are_related(one, other) {
                add_to(&mut alike, &amount_of(one));
                continue;
            }
            for (one, other) in matching_runs(one, other, |line| line.month) {
                let (a, b) = (amount_of(one), amount_of(other));
                // A line that has lost or gained files holds the rest still. But today's output of a job looks just
                // so beside yesterday's, so the bytes count only for data that is older than both scans.
                let is_old = self.month_of_old_scan.is_some_and(|month| (0..month.0).contains(&one[0].month));
                let is_part = a[0] != b[0] && (a[0] - b[0]).signum() * (a[1] - b[1]) >= 0;
                if a == b || is_part {
                    let [entries, bytes] = a.min(b);
                    add_to(&mut alike, &[entries, if a == b || is_old { bytes } else { 0 }]);
                }
            }
        }
        alike
    }
}

/// Files may be read or given away as they move. But of two without a name that have neither owner nor last use in
/// common, one was more likely deleted and the other made.
fn are_related(one: &[Entries], other: &[Entries]) -> bool {
    let owners = |lines: &[Entries]| hashbrown::HashSet::<_>::from_iter(lines.iter().map(|line| line.owner));
    one[0].kind & 1 == 1
        || matching_runs(one, other, |line| line.month).next().is_some()
        || !owners(one).is_disjoint(&owners(other))
}

/// For each key that both sorted lists have, the lines of each with that key.
fn matching_runs<'a, Key: Ord>(
    one: &'a [Entries],
    other: &'a [Entries],
    key: fn(&Entries) -> Key,
) -> impl Iterator<Item = (&'a [Entries], &'a [Entries])> {
    one.chunk_by(move |a, b| key(a) == key(b)).filter_map(move |run| {
        let from = &other[other.partition_point(|line| key(line) < key(&run[0]))..];
        let found = &from[..from.partition_point(|line| key(line) == key(&run[0]))];
        (!found.is_empty()).then_some((run, found))
    })
}
