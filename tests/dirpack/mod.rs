//! dirpack, and what every reader makes of its files.

mod random_scans;
mod same_answers;
