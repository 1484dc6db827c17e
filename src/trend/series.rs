//! One subtree's values over the scans, and the part of their changes that only came from tape or went there.

use std::ops::AddAssign;

/// Only the scans that have the subtree take memory. On a scratch file system most directories live for
/// days, so a year of daily scans would otherwise be nearly all zeros.
#[derive(Clone, Default)]
pub struct Series {
    /// Sorted by scan, with at most one point for each.
    points: Vec<SeriesPoint>,
}

/// Packing makes a point 20 bytes instead of 32.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct SeriesPoint {
    scan: u32,
    value: i128,
}

impl Series {
    pub fn add(&mut self, scan: usize, value: i128) {
        match self.find(scan) {
            Ok(at) => self.points[at].value += value,
            Err(_) if value == 0 => {}
            Err(at) => self.points.insert(at, SeriesPoint { scan: scan as u32, value }),
        }
    }

    /// A scan that lacks the subtree gives 0.
    pub fn value_in(&self, scan: usize) -> i128 {
        self.find(scan).map_or(0, |at| self.points[at].value)
    }

    fn find(&self, scan: usize) -> Result<usize, usize> {
        self.points.binary_search_by_key(&scan, |point| point.scan as usize)
    }

    pub fn sum(&self) -> i128 {
        self.points().map(|(_, value)| value).sum()
    }

    /// Each scan that has the subtree, with the value there.
    pub fn points(&self) -> impl Iterator<Item = (usize, i128)> {
        self.points.iter().map(|point| (point.scan as usize, point.value))
    }
}

impl AddAssign for Series {
    fn add_assign(&mut self, other: Series) {
        other.points().for_each(|(scan, value)| self.add(scan, value));
    }
}

/// All that a trend knows of one row.
#[derive(Clone, Default)]
pub struct Track {
    pub sizes: Series,
    /// The KB that were recalled, and migrated, between each scan and the one before.
    pub recalled: Series,
    pub migrated: Series,
}

impl Track {
    pub fn add(&mut self, other: &Track, sign: i128) {
        let pairs = [
            (&mut self.sizes, &other.sizes),
            (&mut self.recalled, &other.recalled),
            (&mut self.migrated, &other.migrated),
        ];
        for (own, more) in pairs {
            more.points().for_each(|(scan, value)| own.add(scan, sign * value));
        }
    }

    /// The change from the first scan to the one with this number.
    pub fn change_until(&self, scan: usize) -> i128 {
        self.sizes.value_in(scan) - self.sizes.value_in(0)
    }

    /// The sizes as they would have been if every recall and migration had come before the first scan.
    pub fn sizes_without_tape(&self, scan_count: usize) -> Vec<i128> {
        let mut later = 0;
        let mut sizes = Vec::from_iter((0..scan_count).rev().map(|scan| {
            let size = self.sizes.value_in(scan) + later;
            later += self.recalled.value_in(scan) - self.migrated.value_in(scan);
            size
        }));
        sizes.reverse();
        sizes
    }
}
