//! Counts of requests by latency, size and operation, in bounded memory, and those counts as text bars or TSV.

use std::collections::BTreeMap;

use super::pairing::BlockRequest;
use crate::cli::{Output, Result};
use crate::text::units::with_commas;
use crate::trace::time::{duration_text, to_three_digits};

/// The lower bounds of the size buckets, in bytes. They are those of perf-tools' bitesize.
const SIZE_EDGES: [u64; 5] = [0, 1 << 10, 8 << 10, 64 << 10, 128 << 10];
const BAR_WIDTH: u64 = 40;

/// A lower bound, an upper one that is not included, and the count of the values between them.
type Bucket = (u64, Option<u64>, u64);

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
    by_operation: [u64; 5],
    errors: u64,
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
    fn latency_buckets(&self) -> impl Iterator<Item = Bucket> {
        (0..).zip(&self.by_latency).map(|(bits, &count)| ((1_u64 << bits) / 2, Some(1_u64 << bits), count))
    }

    fn size_buckets(&self) -> impl Iterator<Item = Bucket> {
        (0..SIZE_EDGES.len()).map(|at| (SIZE_EDGES[at], SIZE_EDGES.get(at + 1).copied(), self.by_size[at]))
    }

    /// The least latency, in nanoseconds, that `percent` of the requests do not exceed.
    fn percentile(&self, percent: u64) -> Option<u64> {
        let rank = (self.by_latency.iter().sum::<u64>() * percent).div_ceil(100);
        let mut seen = 0;
        self.by_rounded_latency.iter().find_map(|(&nanos, count)| {
            seen += count;
            (seen >= rank).then_some(nanos)
        })
    }

    /// `keys` are the cells that stand before the count, each with its tab.
    pub fn write_rows(&self, out: &mut Output, keys: &str) -> Result<()> {
        let latencies = self.latency_buckets().map(|bucket| ("latency", bucket));
        let sizes = self.size_buckets().map(|bucket| ("size", bucket));
        latencies.chain(sizes).try_for_each(|(kind, (lower, upper, count))| {
            let upper = upper.map_or("inf".into(), |upper| upper.to_string());
            writeln!(out, "{kind}\t{lower}\t{upper}\t{keys}{count}")
        })
    }

    /// `start` names the event that latencies count from.
    pub fn write_text(&self, out: &mut Output, start: &str) -> Result<()> {
        let [reads, writes, flushes, discards, others] = self.by_operation;
        let total: u64 = self.by_operation.iter().sum();
        let counts = [
            ("count", total, true),
            ("reads", reads, true),
            ("writes", writes, true),
            ("flushes", flushes, true),
            ("discards", discards, false),
            ("other", others, false),
            ("errors", self.errors, true),
        ];
        let shown = counts.into_iter().filter(|&(_, count, always)| always || count > 0);
        let shown = Vec::from_iter(shown.map(|(name, count, _)| format!("{name} {}", with_commas(count))));
        writeln!(out, "{}", shown.join("  "))?;

        if let [Some(median), Some(tail), Some(most)] =
            [50, 99, 100].map(|percent| self.percentile(percent).map(duration_text))
        {
            writeln!(out, "latency from {start}:  p50 {median}  p99 {tail}  max {most}")?;
            let buckets = self.latency_buckets().skip_while(|&(.., count)| count == 0);
            write_bars(out, "latency (us)", 1, &Vec::from_iter(buckets))?;
        }
        write_bars(out, "size (KiB)", 1024, &Vec::from_iter(self.size_buckets()))
    }
}

fn write_bars(out: &mut Output, heading: &str, unit: u64, buckets: &[Bucket]) -> Result<()> {
    let most = buckets.iter().map(|&(.., count)| count).fold(1, u64::max);
    writeln!(out, "\n{heading:>24} {:>11}", "count")?;
    buckets.iter().try_for_each(|&(lower, upper, count)| {
        let upper = upper.map_or("and up".into(), |upper| format!("to {}", with_commas(upper / unit)));
        let range = format!("{} {upper}", with_commas(lower / unit));
        // Rounded up, so that a single slow request shows.
        let bar = "#".repeat((count * BAR_WIDTH).div_ceil(most) as usize);
        writeln!(out, "{range:>24} {:>11} |{bar}", with_commas(count))
    })
}
