//! Histograms as text bars, or as TSV.

use super::Options;
use super::fields::{Device, Operation};
use super::histogram::{Bucket, Histogram};
use crate::cli::{Output, Result};
use crate::text::units::with_commas;
use crate::trace::time::{duration_text, seconds_text};

const BAR_WIDTH: u64 = 40;

/// The requests that share a histogram. A field is None when the options do not split by it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct HistogramKey {
    pub device: Option<Device>,
    pub operation: Option<Operation>,
}

/// Writes histograms one after another, in the format that the options ask for.
pub struct HistogramWriter<'a> {
    options: &'a Options,
    out: &'a mut Output,
    /// True until the first histogram has been written.
    pub is_empty: bool,
}

impl<'a> HistogramWriter<'a> {
    pub fn new(options: &'a Options, out: &'a mut Output) -> Self {
        HistogramWriter { options, out, is_empty: true }
    }

    /// Writes one histogram. `start` is when its interval began, in microseconds.
    pub fn write(&mut self, start: Option<i64>, group: HistogramKey, histogram: &Histogram) -> Result<()> {
        let keys = [
            ("time", start.map(seconds_text)),
            ("device", group.device.map(|device| device.to_string())),
            ("type", group.operation.map(|operation| operation.name().to_owned())),
        ];
        let keys = Vec::from_iter(keys.into_iter().filter_map(|(name, value)| Some((name, value?))));
        if self.options.tsv { self.write_rows(&keys, histogram) } else { self.write_text(&keys, histogram) }?;
        self.is_empty = false;
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        self.out.flush()
    }

    /// Ends the output. If requests are missing, `incomplete` says why, and text output ends with that mark.
    pub fn finish(mut self, incomplete: Option<String>) -> Result<()> {
        let options = self.options;
        let is_split = options.by_device || options.by_type || options.interval_micros.is_some();
        if self.is_empty && !is_split {
            self.write(None, HistogramKey::default(), &Histogram::default())?;
        } else if self.is_empty && options.tsv {
            self.write_header()?;
        }
        match incomplete {
            Some(reason) if !options.tsv => {
                self.out.end_line().and_then(|()| self.out.write_mark(Some(&reason)))
            }
            _ => Ok(()),
        }
    }

    fn write_header(&mut self) -> Result<()> {
        let column = |present, name| if present { name } else { "" };
        let time = column(self.options.interval_micros.is_some(), "time\t");
        let device = column(self.options.by_device, "device\t");
        let operation = column(self.options.by_type, "type\t");
        writeln!(self.out, "kind\tlower\tupper\t{time}{device}{operation}count")
    }

    fn write_rows(&mut self, keys: &[(&str, String)], histogram: &Histogram) -> Result<()> {
        if self.is_empty {
            self.write_header()?;
        }
        let keys = String::from_iter(keys.iter().flat_map(|(_, value)| [value, "\t"]));
        let latencies = histogram.latency_buckets().map(|bucket| ("latency", bucket));
        let sizes = histogram.size_buckets().map(|bucket| ("size", bucket));
        latencies.chain(sizes).try_for_each(|(kind, Bucket { lower, upper, count })| {
            let upper = upper.map_or("inf".into(), |upper| upper.to_string());
            writeln!(self.out, "{kind}\t{lower}\t{upper}\t{keys}{count}")
        })
    }

    fn write_text(&mut self, keys: &[(&str, String)], histogram: &Histogram) -> Result<()> {
        if !self.is_empty {
            self.out.end_line()?;
        }
        if !keys.is_empty() {
            let title = Vec::from_iter(keys.iter().map(|(name, value)| format!("{name} {value}")));
            writeln!(self.out, "== {} ==", title.join(", "))?;
        }
        let [reads, writes, flushes, discards, others] = histogram.by_operation;
        let total: u64 = histogram.by_operation.iter().sum();
        let counts = [
            ("count", total, true),
            ("reads", reads, true),
            ("writes", writes, true),
            ("flushes", flushes, true),
            ("discards", discards, false),
            ("other", others, false),
            ("errors", histogram.errors, true),
        ];
        let shown = counts.into_iter().filter(|&(_, count, always)| always || count > 0);
        let shown = Vec::from_iter(shown.map(|(name, count, _)| format!("{name} {}", with_commas(count))));
        writeln!(self.out, "{}", shown.join("  "))?;

        if let [Some(median), Some(tail), Some(most)] =
            [50, 99, 100].map(|percent| histogram.percentile(percent).map(duration_text))
        {
            let start = if self.options.from_insert { "insert" } else { "issue" };
            writeln!(self.out, "latency from {start}:  p50 {median}  p99 {tail}  max {most}")?;
            let buckets = histogram.latency_buckets().skip_while(|bucket| bucket.count == 0);
            self.write_bars("latency (us)", 1, &Vec::from_iter(buckets))?;
        }
        self.write_bars("size (KiB)", 1024, &Vec::from_iter(histogram.size_buckets()))
    }

    fn write_bars(&mut self, heading: &str, unit: u64, buckets: &[Bucket]) -> Result<()> {
        let most = buckets.iter().map(|bucket| bucket.count).fold(1, u64::max);
        writeln!(self.out, "\n{heading:>24} {:>11}", "count")?;
        buckets.iter().try_for_each(|bucket| {
            let lower = with_commas(bucket.lower / unit);
            let upper = bucket.upper.map_or("up".into(), |upper| with_commas(upper / unit));
            let range = format!("{lower} {} {upper}", if bucket.upper.is_some() { "to" } else { "and" });
            // Rounded up, so that a single slow request shows.
            let bar = "#".repeat((bucket.count * BAR_WIDTH).div_ceil(most) as usize);
            writeln!(self.out, "{range:>24} {:>11} |{bar}", with_commas(bucket.count))
        })
    }
}
