//! The folded format, and flame graphs drawn from it.

pub mod folded;
