//! Decides which completion belongs to which issue when several requests to one place are in flight.
//!
//! Such requests are normally paired first in, first out. But a trace can lack a completion with no
//! sign of the loss, and then that rule pairs every later request with the one before it:
//!
//! ```text
//! issued      100 s (completion lost)   110 s        120 s        130 s
//! completed                             110.0005 s   120.0005 s   130.0005 s
//! ```
//!
//! Each would read as 10 s. One completion cannot tell this from a real overlap, but the following
//! ones can: a real overlap drains, while a lost completion leaves a request over for good. So a
//! doubtful completion is held back, and is judged together with the next ones at its place.
//! All times are in nanoseconds, the earliest first.

/// How many completions are held back at one place before they are judged.
pub const MOST_HELD: usize = 16;
/// A request looks stale if it is this many times as old as the next one at its place. In a queue that
/// is kept full, the ratio averages 2 at most.
const STALE_RATIO: u64 = 8;
/// Most traces give times in microseconds, so a smaller age is only a rounding.
const LEAST_AGE: u64 = 1000;

/// Whether, at the time `now`, a request that began at `older` looks stale beside one from `newer`.
pub fn looks_stale(older: i64, newer: i64, now: i64) -> bool {
    now.abs_diff(older) / STALE_RATIO > now.abs_diff(newer).max(LEAST_AGE)
}

/// Whether a completion at the time `now` might not belong to the oldest of these issues.
pub fn is_doubtful(issues: &[i64], now: i64) -> bool {
    issues.windows(2).any(|pair| looks_stale(pair[0], pair[1], now))
}

/// For each completion, how many of the issues before its own have lost their completions.
/// Completion `i` thus belongs to issue `i + lost[i]`, and all zeros means first in, first out.
pub fn count_lost(issues: &[i64], completions: &[i64]) -> Vec<usize> {
    // An issue can have been lost only if it is still left over after every later completion.
    let mut left_over = vec![0; completions.len()];
    let mut fewest = usize::MAX;
    for (index, &now) in completions.iter().enumerate().rev() {
        let issued_by_now = issues.iter().filter(|&&issued| issued <= now).count();
        fewest = fewest.min(issued_by_now.saturating_sub(index + 1));
        left_over[index] = fewest;
    }
    let shows_loss = |index: usize| {
        let own = index + left_over[index];
        own > index && looks_stale(issues[own - 1], issues[own], completions[index])
    };

    // Half of the votes are enough for one loss, because a journal's flushes come in close pairs.
    // Several requests left over are more likely a deep queue, so then all completions must agree.
    let votes = (0..completions.len()).filter(|&index| shows_loss(index)).count();
    let mut lost = match left_over.first() {
        Some(1) if 2 * votes >= completions.len() => 1,
        Some(&several) if votes == completions.len() => several,
        _ => return vec![0; completions.len()],
    };
    let lost_before = |index| {
        if shows_loss(index) {
            lost = left_over[index];
        }
        lost
    };
    (0..completions.len()).map(lost_before).collect()
}
