//! What holds for a listed file, whatever the list looked like: selection, keys, tags, hard links and output.
//!
//! A reader of lists turns each record into an [`Entry`], and gives it to a [`Handler`]. The handler asks
//! the [`Selection`] whether the entry counts, and then either adds it to its directory's sums or prints it.
//! Each thread has a handler of its own, and all of them share one [`FileQuery`], which holds the user's options.
//! A handler prints no messages, so that their order never depends on the threads.

mod column;
mod entry;
mod extent;
mod field;
mod findings;
mod future_times;
mod links;
mod location;
mod names;
mod pending;
mod permissions;
mod print;
mod query;
pub mod row;
mod selection;
mod split;
mod sum;
mod tagger;
mod values;

pub use crate::select::paths::Glob;
pub use column::{FileColumn, UNKNOWN_TIME};
pub use entry::{Attributes, Entry, FileId, PathCheck, Refusal, SHORTENED, SizedEntry, split_name};
pub use extent::Extent;
pub use field::{Field, Fields, Need};
pub use future_times::FutureTimes;
pub use location::{LastDirectory, Location};
pub use names::Lookups;
pub use permissions::PermissionTest;
pub use print::{Difference, Style};
pub use query::{Action, FileQuery, Handler};
pub use selection::Selection;
pub use split::{Split, split_off_labelled};
pub use sum::{SumOptions, Unwritten};
pub use values::{Values, state};
