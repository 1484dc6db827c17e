//! What a report is written against: the [`walk`] through a scan, and the [`digest`] and [`steps`] that let it pass
//! over a subtree.

pub mod digest;
pub mod steps;
pub mod walk;
