//! What mmapplypolicy writes, and how it becomes dirs.
//!
//! A [`Scan`] sorts lines into records and chatter. Its tally reads each record's SHOW through a
//! [`Template`], asks the [`Selection`] and the [`Grouping`] about it, and credits it to its directory.

mod attributes;
mod credit;
mod group;
mod layout;
mod ledger;
mod links;
mod names;
pub mod policy;
mod record;
mod scan;
mod select;
mod short_cut;
mod tally;
mod template;
pub mod transcript;

pub use group::Grouping;
pub use links::LinkCounting;
pub use record::Escape;
pub use scan::Scan;
pub use select::Selection;
pub use tally::Options;
pub use template::Template;
