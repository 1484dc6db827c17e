//! Summaries: the sums of a subtree for each set of tags, which can stand in for its lines.

use hashbrown::HashMap;

use crate::dirs::last_use::LastUse;
use crate::dirs::{Sums, format, tags};
use crate::text::calendar::Month;

/// A reader holds a whole summary, of about 100 bytes a line.
const MOST_LINES: usize = 250_000;
/// Bounds the memory for the distinct sets of tags, at about 150 bytes each.
const MOST_SETS: usize = 1_000_000;

/// Which tags a summary has. In a brief view, lines that differ only in `used` are one line with the latest
/// month, which is all that most questions need.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    BriefCoarse,
    /// The tags of [`COARSE_TAGS`]. Each has few values in any one subtree, so these summaries are short.
    Coarse,
    BriefFine,
    /// All tags but `file`.
    Fine,
}

/// A value for each [`View`].
pub type ByView<T> = [T; 4];

impl View {
    pub const ALL: ByView<View> = [View::BriefCoarse, View::Coarse, View::BriefFine, View::Fine];

    pub fn of(is_fine: bool, has_months: bool) -> View {
        View::ALL[2 * usize::from(is_fine) + usize::from(has_months)]
    }

    /// A summary is kept only if it has this many times fewer lines than `cost`, the lines that a reader would need
    /// without it. So all summaries together are a small part of the scan, and yet a subtree without one is quick to
    /// sum from its parts. A smaller gain will do where `cost` is so high that a person would notice the wait. The
    /// numbers keep a scan with 20,000 extensions within a fifth more than zstd alone makes of it.
    fn least_gain(self, cost: u64) -> u64 {
        match (self, cost) {
            (View::BriefCoarse | View::Coarse, ..250_000) => 12,
            (View::BriefFine, ..12_000) | (View::Fine, _) => 24,
            _ => 3,
        }
    }

    /// The coarse view that a fine one equals in a scan that has only coarse tags.
    pub fn coarse_twin(self) -> Option<View> {
        (self as usize).checked_sub(2).map(|at| View::ALL[at])
    }
}

/// One line of a summary in the making.
#[derive(Clone, Copy)]
pub struct Row {
    pub set: u32,
    /// In a brief view, the month that takes the place of the set's empty `used`.
    pub latest: LastUse,
    pub sums: Sums,
}

pub const COARSE_TAGS: [&str; 10] =
    ["fileset", "gid", "group", "left_out", "pool", "state", "type", "uid", "used", "user"];

/// Makes the summaries of one view during a walk.
///
/// Each open directory owns a [`Span`] of one stack of rows. The rows of a directory that is left simply
/// become its parent's, so a small directory costs nothing.
#[derive(Default)]
pub struct Summariser {
    numbers: HashMap<Box<[u8]>, u32>,
    /// The text of each set, by its number.
    sets: Vec<Box<[u8]>>,
    rows: Vec<Row>,
    /// For each set, where its row is while a span is summed. It is only a guess, and is checked.
    positions: Vec<usize>,
    /// How often [`Summariser::start_again`] has dropped the sets.
    era: u32,
}

/// A directory's share of the stack.
#[derive(Default)]
pub struct Span {
    start: usize,
    /// If this differs from the summariser's era, rows have been dropped, and the directory can have no summary.
    era: u32,
    is_too_long: bool,
    /// The summary cannot have fewer lines than this.
    least_lines: usize,
    /// How many lines a reader needs for the subtree without a summary of its own.
    cost: u64,
}

impl Span {
    pub fn add_cost(&mut self, lines: u64) {
        self.cost += lines;
    }
}

impl Summariser {
    pub fn number_of(&mut self, set: &[u8]) -> u32 {
        *self.numbers.entry_ref(set).or_insert_with(|| {
            self.sets.push(set.into());
            self.positions.push(0);
            self.sets.len() as u32 - 1
        })
    }

    pub fn known_number_of(&self, set: &[u8]) -> Option<u32> {
        self.numbers.get(set).copied()
    }

    pub fn sets(&self) -> &[Box<[u8]>] {
        &self.sets
    }

    pub fn is_full(&self) -> bool {
        self.sets.len() >= MOST_SETS
    }

    pub fn is_half_full(&self) -> bool {
        self.sets.len() >= MOST_SETS / 2
    }

    /// Forgets every set. That costs the open directories their summaries, but no later one.
    pub fn start_again(&mut self) {
        *self = Summariser { era: self.era + 1, ..Summariser::default() };
    }

    pub fn open(&self) -> Span {
        Span { start: self.rows.len(), era: self.era, ..Span::default() }
    }

    #[inline]
    pub fn add(&mut self, span: &mut Span, row: Row) {
        span.cost += 1;
        self.rows.push(row);
        self.keep_short(span);
    }

    /// Hands the rows of a directory that is left to its parent.
    #[inline]
    pub fn close(&mut self, span: Span, parent: &mut Span) {
        parent.cost += span.cost;
        parent.is_too_long |= span.is_too_long;
        parent.least_lines = parent.least_lines.max(span.least_lines);
        self.keep_short(parent);
    }

    #[inline]
    fn keep_short(&mut self, span: &mut Span) {
        if span.era != self.era {
            self.rows.clear();
        } else if span.is_too_long {
            self.rows.truncate(span.start);
        } else if self.rows.len() - span.start > 2 * span.least_lines + 4096 {
            self.sum(span);
        }
    }

    /// Leaves one row for each set.
    fn sum(&mut self, span: &mut Span) {
        let mut end = span.start;
        for at in span.start..self.rows.len() {
            let row = self.rows[at];
            let position = &mut self.positions[row.set as usize];
            if (span.start..end).contains(position) && self.rows[*position].set == row.set {
                let summed = &mut self.rows[*position];
                summed.sums.iter_mut().zip(row.sums).for_each(|(sum, more)| *sum += more);
                summed.latest.absorb(row.latest);
            } else {
                (self.rows[end], *position) = (row, end);
                end += 1;
            }
        }
        self.rows.truncate(end);
        span.least_lines = end - span.start;
        span.is_too_long = span.least_lines > MOST_LINES;
    }

    /// The summary of the innermost open directory, if it is worth keeping. Its lines all have the path `/`.
    pub fn summary(&mut self, view: View, span: &mut Span) -> Option<Vec<u8>> {
        let gain = view.least_gain(span.cost);
        let pays = |span: &Span| !span.is_too_long && span.least_lines as u64 * gain <= span.cost;
        if span.era != self.era || !pays(span) {
            return None;
        }
        self.sum(span);
        if !pays(span) {
            return None;
        }
        span.cost = span.least_lines as u64;
        // Sorted lines compress better.
        let rows = &mut self.rows[span.start..];
        rows.sort_unstable_by_key(|row| &self.sets[row.set as usize]);
        let (mut text, mut dated) = (Vec::new(), Vec::new());
        for Row { set, latest, sums } in rows {
            let mut set = &self.sets[*set as usize][..];
            if let Some(month) = latest.month().map(Month::text) {
                dated.clear();
                for (name, value) in tags::words(set) {
                    tags::push_spelled_word(&mut dated, name, if name == b"used" { &month } else { value });
                }
                set = &dated;
            }
            format::push_line(&mut text, sums, b"/", set);
        }
        Some(text)
    }
}
