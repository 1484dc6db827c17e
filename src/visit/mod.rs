//! What a report is written against: the [`walk`] through a scan, and the [`digest`] that lets it pass over a subtree.

pub mod digest;
pub mod walk;
