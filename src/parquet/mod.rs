//! A list of files as Parquet. dirflame-list(5) describes the format.
//!
//! A [`Writer`] takes the rows that a scan of a list prints, has the `sorter` order them, and encodes each row group in
//! `group`. A [`List`] is a file that is open for reading. A `pass` over it turns rows into entries, which are then
//! selected and printed as those of a text are; its `sieve`s only spare it the rows that cannot be selected.
//!
//! The `parquet` crate reads and writes the footer and the pages' headers. The pages' content is coded here, in
//! `encoding` and `chunk`: the crate's decoders trust the lengths in a file, and take four times as long for names.

mod answer;
mod before;
mod chunk;
mod encoding;
mod footer;
mod group;
mod join;
mod list;
mod pass;
mod sieve;
mod sorter;
mod writer;

pub use answer::{answer, starts_with_parquet};
pub use before::{FileChange, compare};
pub use list::List;
pub use pass::ListReach;
pub use sorter::SortOptions;
pub use writer::{GROUP_ROWS, Writer};
