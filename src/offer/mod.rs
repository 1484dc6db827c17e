//! The rules of what is cold, and of what may be offered for deletion, as far as a subtree itself tells. People act
//! on them, so every rule errs toward keeping.
//!
//! Reports apply them for one age, and add what depends on the question. The [`stepper`] applies them for every age
//! at once, when a scan is packed.

mod evidence;
mod files;
pub mod reasons;
pub mod stepper;

pub use evidence::{Evidence, IdleLimits};
pub use files::Files;
