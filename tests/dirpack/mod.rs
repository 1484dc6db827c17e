//! dirpack, and what every reader makes of its files.

mod damage;
mod packing;
pub mod random_scans;
mod same_answers;
mod split;
