//! What changed between two scans.

pub mod diff;
pub mod moves;
pub mod tape;
