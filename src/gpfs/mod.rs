//! Reads what mmapplypolicy writes, and lists like it, and hands each file to [`crate::files`].
//!
//! A [`ListScan`] goes through the input. At the start of each file it settles the layout, the escapes and the
//! line ends. From then on, worker threads take the ordinary records, and leave every other line to the main
//! thread: the log, the damaged lines, and the records that need a message.
//!
//! A record passes through three modules: `record` splits the line, `decoder` undoes the escapes and reads the fields through a
//! [`Template`] or the `fast_path`, and `worker` gives the entry to a handler. Most records need no decoding,
//! and `plain` reads those straight from the input.

mod decoder;
pub mod du;
mod escapes;
mod fast_path;
mod field_text;
mod joined;
mod layout;
mod options;
mod outlet;
mod parts;
mod plain;
pub mod policy;
mod preview;
mod provenance;
mod record;
mod scan;
pub mod stated;
mod template;
pub mod transcript;
pub mod walk_list;
mod worker;

pub use escapes::Escape;
pub use joined::check_path;
pub use layout::warn_of_missing_times;
pub use options::{LinkCounting, ListOptions, SummingOptions};
pub use outlet::{ListStore, Outlet};
pub use parts::{ListParts, comments_of_part};
pub use provenance::{Provenance, ScanTime};
pub use scan::ListScan;
pub use template::Template;
