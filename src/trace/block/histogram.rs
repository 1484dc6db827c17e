//! Counts of requests by latency, size and operation, in bounded memory.

use std::collections::BTreeMap;

use super::pairing::BlockRequest;
use crate::trace::time::to_three_digits;

/// The lower bounds of the size buckets, in bytes. They are those of perf-tools' bitesize.
const SIZE_EDGES: [u64; 5] = [0, 1 << 10, 8 << 10, 64 << 10, 128 << 10];

/// Counts the values from `lower` up to, but not including, `upper`.
pub struct Bucket {
    pub lower: u64,
    pub upper: Option<u64>,
    pub count: u64,
}

/// The requests of one group in one interval.
#[derive(Default)]
pub struct Histogram {
    /// Indexed by the bit length of the latency in microseconds.
    by_latency: Vec<u64>,
    /// Counts by latency in nanoseconds, for the percentiles. Rounding to the three digits that are shown
    /// leaves at most 900 entries for each power of ten.
    by_rounded_latency: BTreeMap<u64, u64>,
    by_size: [u64; SIZE_EDGES.len()],
    /// The counts are in the order of `Operation::ALL`.
    pub by_operation: [u64; 5],
    pub errors: u64,
}

impl Histogram {
    /// Counts a request. It has no latency if the trace has no completions.
    pub fn add(&mut self, request: &BlockRequest, latency_nanos: Option<u64>) {
        self.by_size[SIZE_EDGES.partition_point(|&edge| edge <= request.bytes) - 1] += 1;
        self.by_operation[request.operation as usize] += 1;
        self.errors += u64::from(request.failed);
        if let Some(nanos) = latency_nanos {
            let bucket = (nanos / 1000).checked_ilog2().map_or(0, |log| log as usize + 1);
            self.by_latency.resize(self.by_latency.len().max(bucket + 1), 0);
            self.by_latency[bucket] += 1;
            *self.by_rounded_latency.entry(to_three_digits(nanos)).or_default() += 1;
        }
    }

    /// The latency buckets in microseconds, from 0 to the last one that is not empty.
    pub fn latency_buckets(&self) -> impl Iterator<Item = Bucket> {
        let bucket =
            |(index, &count)| Bucket { lower: (1_u64 << index) / 2, upper: Some(1_u64 << index), count };
        self.by_latency.iter().enumerate().map(bucket)
    }

    pub fn size_buckets(&self) -> impl Iterator<Item = Bucket> {
        let bucket = |(index, &count): (usize, _)| Bucket {
            lower: SIZE_EDGES[index],
            upper: SIZE_EDGES.get(index + 1).copied(),
            count,
        };
        self.by_size.iter().enumerate().map(bucket)
    }

    /// The least latency, in nanoseconds, that `percent` of the requests do not exceed.
    pub fn percentile(&self, percent: u64) -> Option<u64> {
        let rank = (self.by_latency.iter().sum::<u64>() * percent).div_ceil(100);
        let mut seen = 0;
        self.by_rounded_latency.iter().find_map(|(&nanos, count)| {
            seen += count;
            (seen >= rank).then_some(nanos)
        })
    }
}
