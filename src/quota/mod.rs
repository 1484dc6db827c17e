//! Quotas: who is near a limit, what they can free, and the mail that tells them.
//!
//! [`read()`] gives the [`Quotas`] of a file, and a caller narrows them to those that it wants. An [`Inquiry`] joins
//! them with the scans, and gives an [`Assessment`]: a [`Standing`] for each quota. [`Advice`] puts one of those
//! in plain words. [`formats`] and [`mail`] write them.

mod advice;
mod assess;
mod balance;
mod forecast;
pub mod formats;
mod growth;
mod holders;
pub mod mail;
mod model;
pub mod read;
mod savings;
mod scans;
mod standing;

pub use advice::{Advice, Group, Item, Section};
pub use assess::{DEFAULT_AGE, Inquiry, TAGS, assess_opened};
pub use model::{Allowance, Grace, Kind, Quota, Quotas};
pub use read::{read, read_footer};
pub use scans::some_names;
pub use standing::{Assessment, Standing};
