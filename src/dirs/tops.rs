//! The *top* of a scan is the directory that holds all that was scanned. Nothing is known of what is beside it.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::path;

/// The earliest and the latest time of some scans. It is empty if none of them has a time.
#[derive(Clone, Copy, Default)]
pub struct Period(pub Option<(i64, i64)>);

impl Period {
    pub fn at(time: Option<i64>) -> Period {
        Period(time.map(|time| (time, time)))
    }

    pub fn start(self) -> Option<i64> {
        self.0.map(|(start, _)| start)
    }

    pub fn include(&mut self, other: Period) {
        self.0 = self.0.into_iter().chain(other.0).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }
}

/// Directories in the canonical spelling, without keys. None lies in another: the outer one stands for both.
/// That is what keeps the many shards of one scan to a single top.
#[derive(Clone, Default)]
pub struct Tops(BTreeMap<Vec<u8>, Period>);

impl Tops {
    pub(crate) fn add(&mut self, top: &[u8], mut period: Period) {
        let top = self.holding(top).unwrap_or(top).to_vec();
        while let Some(inner) = self.first_inside(&top).map(Vec::from) {
            period.include(self.0.remove(&inner).unwrap_or_default());
        }
        self.0.insert(top, period);
    }

    pub fn absorb(&mut self, other: &Tops) {
        other.with_periods().for_each(|(top, period)| self.add(top, period));
    }

    /// The top that `dir` is, or lies in. Any keys before `dir` are passed over.
    pub fn holding(&self, dir: &[u8]) -> Option<&[u8]> {
        let dir = path::split_keys(dir).1;
        // Byte order is tree order, and tops do not nest, so only the nearest one before `dir` can hold it.
        let (before, _) = self.0.range::<[u8], _>((Bound::Unbounded, Bound::Included(dir))).next_back()?;
        dir.starts_with(before).then_some(before)
    }

    /// The first top that is `dir`, or lies in it.
    pub fn first_inside(&self, dir: &[u8]) -> Option<&[u8]> {
        let dir = path::split_keys(dir).1;
        let (next, _) = self.0.range::<[u8], _>((Bound::Included(dir), Bound::Unbounded)).next()?;
        next.starts_with(dir).then_some(next)
    }

    /// Whether a top lies deeper in `dir`, so that only a part of `dir` was scanned.
    pub fn lie_below(&self, dir: &[u8]) -> bool {
        self.holding(dir).is_none() && self.first_inside(dir).is_some()
    }

    /// The tops, in byte order.
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.0.keys().map(Vec::as_slice)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn with_periods(&self) -> impl Iterator<Item = (&[u8], Period)> {
        self.0.iter().map(|(top, &period)| (&top[..], period))
    }
}
