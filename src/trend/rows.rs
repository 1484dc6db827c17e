//! The rows that a report shows, and the sentences that all formats share.

use std::cmp::Reverse;

use super::growth::{self, FEWEST_STEADY_SCANS, FORECAST_YEARS, Outlook, STEP_FACTOR};
use super::history::History;
use super::series::Track;
use crate::change::tape::TapeChange;
use crate::dirs::moved::Move;
use crate::dirs::scan_line::{PART, SELECT, ScanLines};
use crate::dirs::{Column, path};
use crate::rank::formats::counted;
use crate::rank::largest::Largest;
use crate::text::calendar::Date;
use crate::text::escape::printable;
use crate::text::units::{DAY, human_size, with_commas};

const MOST_NAMED_MOVES: usize = 3;

/// Which subtrees get a row.
#[derive(Clone, Copy)]
pub enum TrendRanking {
    /// Those that gained most from the first scan to the last. The rate would miss one that grew in a single step.
    Growth,
    /// Those that were largest in any scan, all at one depth. As many that gained most are then the [`Trend::gainers`].
    Size,
}

/// One series of a report. Its numbers are in the unit of the column.
pub struct TrendRow {
    pub path: Vec<u8>,
    /// It leaves out recalls and migrations.
    pub rate_per_day: f64,
    track: Track,
    scan_count: usize,
}

impl TrendRow {
    fn new(path: &[u8], track: Track, times: &[i64]) -> TrendRow {
        let rate_per_day = growth::rate_per_day(times, &track.sizes_without_tape(times.len()));
        TrendRow { path: path.into(), rate_per_day, track, scan_count: times.len() }
    }

    /// The row's value in each scan.
    pub fn values(&self) -> Vec<i128> {
        (0..self.scan_count).map(|scan| self.track.sizes.value_in(scan)).collect()
    }

    pub fn now(&self) -> i128 {
        self.track.sizes.value_in(self.scan_count - 1)
    }

    pub fn change(&self) -> i128 {
        self.track.change_until(self.scan_count - 1)
    }

    /// How much of the change only came from tape, or went there.
    pub fn tape(&self) -> TapeChange {
        TapeChange {
            recalled_kb: self.track.recalled.sum(),
            migrated_kb: self.track.migrated.sum(),
            gone_bytes: 0,
        }
    }
}

/// When the total will reach a capacity.
pub struct Forecast {
    /// In the unit of the column.
    pub capacity: f64,
    pub outlook: Outlook,
    /// The outlook by the mean rate, if that fills the capacity at least twice as soon. The median passes
    /// over growth that comes in rare steps, and must not be the only word on it.
    pub full_at_mean_rate: Option<i64>,
    /// Clean-ups lower the usual rate, and nothing says that there will be another in time.
    pub since_clean_up: Option<Regrowth>,
}

/// Steady growth since the latest clean-up.
pub struct Regrowth {
    /// The time of the first scan after the clean-up.
    pub since: i64,
    pub rate_per_day: f64,
    pub full_at: i64,
}

/// A report, ready to be written. In every scan, the rows and `other` add up to `total`.
pub struct Trend {
    pub column: Column,
    pub times: Vec<i64>,
    pub rows: Vec<TrendRow>,
    /// With [`TrendRanking::Size`], the subtrees that gained most, whether or not they are among the rows.
    pub gainers: Vec<TrendRow>,
    /// All that has no row, unless that is nothing.
    pub other: Option<TrendRow>,
    pub total: TrendRow,
    pub forecast: Option<Forecast>,
    /// What has probably moved from one row to another, the largest first.
    pub moves: Vec<Move>,
    /// Those of the latest scan.
    pub scan_lines: ScanLines,
    /// How many scans were left out because they are incomplete or empty.
    pub left_out: usize,
}

impl Trend {
    /// `capacity` is in bytes, or in files if that is the column.
    pub fn new(
        history: History,
        column: Column,
        ranking: TrendRanking,
        most: usize,
        capacity: Option<u64>,
    ) -> Trend {
        let History { times, cut, tracks, mut moves, scan_lines, left_out } = history;
        let (mut total, mut opened_row) = (Track::default(), Track::default());
        let opened_path = path::at_depth(&cut.opened, cut.depth);
        let is_in_opened = |path: &[u8]| !opened_path.is_empty() && path.starts_with(opened_path);
        for (path, track) in &tracks {
            total.add(track, 1);
            if is_in_opened(path) {
                opened_row.add(track, 1);
            }
        }
        let subtrees =
            || tracks.iter().map(|(path, track)| (&path[..], track)).filter(|row| cut.is_row(row.0));
        let gainers = top_rows(subtrees().collect(), &times, TrendRanking::Growth, most);
        let (rows, gainers) = match ranking {
            TrendRanking::Growth => (gainers, Vec::new()),
            TrendRanking::Size => {
                let whole = subtrees().filter(|row| !is_in_opened(row.0)).chain([(opened_path, &opened_row)]);
                let largest = top_rows(whole.collect(), &times, TrendRanking::Size, most);
                (largest, gainers.into_iter().filter(|row| row.change() > 0).collect())
            }
        };
        let mut rest = total.clone();
        rows.iter().for_each(|row| rest.add(&row.track, -1));
        let has_rest = rest.sizes.points().any(|(_, size)| size != 0);
        let other = has_rest.then(|| TrendRow::new(b"(other)", rest, &times));
        let total = TrendRow::new(b"(total)", total, &times);
        moves.sort_by_key(|moved| Reverse(moved.kb));
        let forecast =
            capacity.map(|capacity| Forecast::new(capacity as f64 / unit_of(column), &total, &times));
        Trend { column, times, rows, gainers, other, total, forecast, moves, scan_lines, left_out }
    }

    /// The rows, then the rest and the total.
    pub fn all_rows(&self) -> impl Iterator<Item = &TrendRow> {
        self.rows.iter().chain(&self.other).chain([&self.total])
    }

    pub fn first_time(&self) -> i64 {
        self.times[0]
    }

    pub fn last_time(&self) -> i64 {
        self.times[self.times.len() - 1]
    }

    /// A number in the unit of the column, as people read it: `1.4 TiB` or `12,345`.
    pub fn amount(&self, number: f64) -> String {
        match self.column {
            Column::Files if number.abs() < 10.0 && number.fract() != 0.0 => format!("{number:.1}"),
            Column::Files => with_commas(number.round() as i128),
            _ => human_size(number * unit_of(self.column)),
        }
    }

    /// [`Trend::amount`] with its unit, which the column of a table would name in its heading.
    pub fn amount_in_words(&self, number: f64) -> String {
        self.amount(number) + if self.column == Column::Files { " files" } else { "" }
    }

    /// [`Trend::amount`] with a plus sign before a gain.
    pub fn signed_amount(&self, number: f64) -> String {
        format!("{}{}", if number > 0.0 { "+" } else { "" }, self.amount(number))
    }

    /// For example, "12 scans from 2026-01-01 to 2026-03-19 (77 days)".
    pub fn describe_period(&self) -> String {
        let (first, last) = (self.first_time(), self.last_time());
        let mut text = format!(
            "{} scans from {} to {} ({})",
            self.times.len(),
            Date::of(first),
            Date::of(last),
            duration(first, last)
        );
        if self.left_out > 0 {
            text += &format!(", and {} left out as incomplete", self.left_out);
        }
        text
    }

    /// How fast the total grows, such as "usually +1.2 TiB a day". It claims no usual rate where there is none.
    pub fn describe_rate(&self) -> String {
        let rate = self.signed_amount(self.total.rate_per_day);
        match self.unsteady_rates() {
            Some([least, greatest]) => format!("between {least} and {greatest} a day"),
            None if self.is_rough() => format!("{rate} a day on average"),
            None => format!("usually {rate} a day"),
        }
    }

    /// The total's least and greatest rate, if it has no usual one.
    pub fn unsteady_rates(&self) -> Option<[String; 2]> {
        let values = self.total.track.sizes_without_tape(self.times.len());
        Some(growth::unsteady_rates(&self.times, &values)?.map(|rate| self.signed_amount(rate)))
    }

    /// Such as "39.0 TiB recalled", if some of a row's change only came from tape or went there.
    pub fn describe_tape(&self, row: &TrendRow) -> Option<String> {
        let TapeChange { recalled_kb, migrated_kb, .. } = row.tape();
        let parts =
            [(recalled_kb, "recalled"), (migrated_kb, "migrated")].into_iter().filter(|part| part.0 != 0);
        let parts = Vec::from_iter(parts.map(|(kb, word)| format!("{} {word}", self.amount(kb as f64))));
        (!parts.is_empty()).then(|| parts.join(" and "))
    }

    /// What the scans were limited to, without full stops.
    pub fn describe_scope(&self) -> Vec<String> {
        let words = |(name, start)| Some(format!("{start} {}", self.scan_lines.describe(name)?));
        [(PART, "Part:"), (SELECT, "Selected by")].into_iter().filter_map(words).collect()
    }

    /// Sentences on the recalls, the migrations and the largest moves.
    pub fn describe_non_growth(&self) -> Vec<String> {
        let tape = self.describe_tape(&self.total).map(|tape| format!("The rates leave out {tape}."));
        let mut sentences = Vec::from_iter(tape);
        for Move { from, to, kb, .. } in self.moves.iter().take(MOST_NAMED_MOVES) {
            let (from, to, size) = (printable(from), printable(to), human_size(*kb as f64 * 1024.0));
            sentences
                .push(format!("{from} ({size}) probably moved to {to}, and counts there in every scan."));
        }
        if self.moves.len() > MOST_NAMED_MOVES {
            let more = with_commas(self.moves.len() - MOST_NAMED_MOVES);
            sentences.push(format!("Smaller moves count so too: {more} more, which --format json lists."));
        }
        sentences
    }

    /// How the rates were found.
    pub fn describe_method(&self) -> String {
        match (self.times.len(), growth::pair_distance(&self.times)) {
            (_, None) => {
                "the median of the rates over quarters of the period, weighted by the time between scans"
                    .into()
            }
            (2, _) => "the change between the two scans".into(),
            (3, _) => "the mean of two rates; it takes four scans to pass over a clean-up".into(),
            (_, Some(1)) => "the median of the rates between each scan and the next".into(),
            (_, Some(distance)) => {
                format!("the median of the rates between each scan and the one {distance} scans later")
            }
        }
    }

    /// The forecast in one sentence, and one more for each other rate that gives another date.
    pub fn describe_forecast(&self) -> Vec<String> {
        let Some(forecast) = &self.forecast else { return Vec::new() };
        let capacity = self.amount_in_words(forecast.capacity);
        let rate = self.amount_in_words(self.total.rate_per_day);
        let mut sentences = vec![match forecast.outlook {
            Outlook::AlreadyFull => format!("The total has already reached {capacity}."),
            Outlook::FullAt(time) => format!(
                "At {rate} a day, the total reaches {capacity} on {}, {} after the last scan.",
                Date::of(time),
                duration(self.last_time(), time)
            ),
            Outlook::Distant => {
                format!("At {rate} a day, the total does not reach {capacity} within {FORECAST_YEARS} years.")
            }
            Outlook::NotGrowing => format!("The total is not growing toward {capacity}."),
        }];
        sentences.extend(forecast.full_at_mean_rate.map(|time| {
            format!("But it also rose in steps; if they recur, its mean rate fills it on {}.", Date::of(time))
        }));
        if let Some(Regrowth { since, rate_per_day, full_at }) = forecast.since_clean_up
            && forecast.outlook.full_at().map(Date::of) != Some(Date::of(full_at))
        {
            let (since, rate, day) = (Date::of(since), self.amount_in_words(rate_per_day), Date::of(full_at));
            sentences.push(format!(
                "Since a clean-up before {since} it has grown by {rate} a day, which fills it on {day}."
            ));
        }
        if self.is_rough() && forecast.outlook != Outlook::AlreadyFull {
            sentences.push(format!("With only {} scans, this forecast is rough.", self.times.len()));
        }
        sentences
    }

    pub fn is_rough(&self) -> bool {
        self.times.len() < FEWEST_STEADY_SCANS
    }
}

/// The first `most` subtrees in a ranking. Ties go to the one that is larger now, and then by path.
fn top_rows(
    subtrees: Vec<(&[u8], &Track)>,
    times: &[i64],
    ranking: TrendRanking,
    most: usize,
) -> Vec<TrendRow> {
    let (mut largest, last) = (Largest::new(most), times.len() - 1);
    for (index, (path, track)) in subtrees.iter().enumerate() {
        let Some(greatest) = track.sizes.points().map(|(_, size)| size).filter(|&size| size != 0).max()
        else {
            continue;
        };
        let score = match ranking {
            TrendRanking::Growth => track.change_until(last),
            TrendRanking::Size => greatest,
        };
        largest.offer((score, track.sizes.value_in(last), Reverse(path), index));
    }
    let chosen = largest.into_descending().into_iter().map(|(.., index)| subtrees[index]);
    chosen.map(|(path, track)| TrendRow::new(path, track.clone(), times)).collect()
}

impl Forecast {
    fn new(capacity: f64, total: &TrendRow, times: &[i64]) -> Forecast {
        let outlook_at = |rate| Outlook::new(times[times.len() - 1], capacity - total.now() as f64, rate);
        let values = total.track.sizes_without_tape(times.len());
        let mean_rate = growth::mean_rate_per_day(times, &values);
        let rises_in_steps = mean_rate >= STEP_FACTOR * total.rate_per_day;
        let full_at_mean_rate = outlook_at(mean_rate).full_at().filter(|_| rises_in_steps);
        let regrowth = |(since, rate_per_day)| {
            Some(Regrowth { since, rate_per_day, full_at: outlook_at(rate_per_day).full_at()? })
        };
        let since_clean_up = growth::growth_since_clean_up(times, &values).and_then(regrowth);
        Forecast { capacity, outlook: outlook_at(total.rate_per_day), full_at_mean_rate, since_clean_up }
    }
}

/// The bytes, or files, that 1 in this column stands for.
pub fn unit_of(column: Column) -> f64 {
    if column == Column::Kb { 1024.0 } else { 1.0 }
}

/// Days are counted between the dates, as the reader would count them.
fn duration(from: i64, to: i64) -> String {
    let (seconds, day) = (to - from, DAY as i64);
    let (count, unit) = match seconds {
        _ if seconds >= day => (to.div_euclid(day) - from.div_euclid(day), "day"),
        3600.. => ((seconds + 1800) / 3600, "hour"),
        _ => (seconds, "second"),
    };
    counted(count.into(), unit)
}
