//! Input as numbered lines, the threads that work through it, and the files that a run creates.

pub mod folder;
mod input;
mod lines;
pub mod parallel;
mod source;
mod splitter;
pub mod temporary;
pub mod threads;
pub mod zstd_frames;

pub use input::Input;
pub use lines::{LinePosition, Lines};
pub use splitter::PADDING;
